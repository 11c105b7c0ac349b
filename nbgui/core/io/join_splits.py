"""One split as a reader gives it, and the joining of a test set to a training set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.wording import joined
from nbgui.core.data.cells import category_key
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.data.table import Table


@dataclass(frozen=True, eq=False)
class LoadedSplit:
    """One split as a reader returns it, with all its samples in `dataset.train`.

    `values` are the classes' labels in the file, where those are numbers.
    """

    dataset: Dataset
    values: tuple[str, ...] | None = None


LoadedSplits = tuple[LoadedSplit, LoadedSplit | None]
"""A training set, and the test set that came with it."""


def check_classes(count: int, where: str, *remedies: Remedy) -> None:
    """Raise `NbguiError` if `count` is above the limit on classes. `where` names the data in the message."""
    if count > limits.CLASSES:
        raise NbguiError(
            tr(
                "{where} has {count:,} classes, and the limit is {limit:,}.",
                where=where,
                count=count,
                limit=limits.CLASSES,
            ),
            *remedies,
        )


def join(train: LoadedSplit, test: LoadedSplit) -> Dataset:
    """Return one data set of both splits. Classes match by name or value; those only in the test set come last."""
    ours, theirs = train.dataset, test.dataset
    source = _matching(ours.train.source, theirs.train.source)
    indexes = _match_classes(train, test)
    if not indexes:
        raise NbguiError(
            tr(
                "The test set shares no class with the training set: it has {theirs}, not {ours}.",
                theirs=_first_names(theirs.classes),
                ours=_first_names(ours.classes),
            )
        )
    classes = list(ours.classes)
    for label, name in enumerate(theirs.classes):
        if label not in indexes:
            indexes[label] = len(classes)
            classes.append(f"{name} (test)" if name in classes else name)
    check_classes(len(classes), ours.name)
    labels = np.array([indexes[label] for label in range(len(theirs.classes))], np.intp)[theirs.train.labels]
    return replace(
        ours,
        classes=tuple(classes),
        test=Samples(source, labels),
        evaluation="test",
        notes=tuple(dict.fromkeys(ours.notes + theirs.notes)),
        skipped=ours.skipped + theirs.skipped,
    )


def _match_classes(train: LoadedSplit, test: LoadedSplit) -> dict[int, int]:
    """Return the index of the training class for each test class that has one."""
    ours, theirs = train.dataset.classes, test.dataset.classes
    by_value = _match(train.values or ours, test.values or theirs)
    if not (train.values and test.values):
        return _match(ours, theirs) or by_value
    if train.values != ours and test.values != theirs and (by_name := _match(ours, theirs)):
        return by_name
    for step in (1, -1):
        shifted = tuple(f"{float(value) + step:g}" for value in train.values)
        if shifted == test.values and "0" in (train.values[0], test.values[0]):
            raise NbguiError(
                tr(
                    "The training labels count from {ours} and the test labels from {theirs}: "
                    "number the classes alike in both.",
                    ours=train.values[0],
                    theirs=test.values[0],
                )
            )
    return by_value


def _match(ours: Sequence[str], theirs: Sequence[str]) -> dict[int, int]:
    """Map indexes in `theirs` to those of the same names in `ours`.

    An exact match comes before one that differs in spelling, as "cat" does from "Cat", and "1" from "1.0".
    """
    loose = {category_key(name): index for index, name in enumerate(ours)}
    exact = {name: index for index, name in enumerate(ours)}
    indexes = (exact.get(name, loose.get(category_key(name))) for name in theirs)
    return {label: index for label, index in enumerate(indexes) if index is not None}


def _matching(ours: Source, theirs: Source) -> Source:
    """Return the test samples, or refuse them if unlike the training samples. Unnamed columns match by position."""
    if isinstance(ours, Table) and isinstance(theirs, Table):
        if ours.named and theirs.named:
            return theirs
        if len(ours.columns) == len(theirs.columns):
            pairs = zip(ours.columns, theirs.columns, strict=True)
            columns = tuple(replace(column, name=like.name, kind=like.kind) for like, column in pairs)
            return replace(theirs, columns=columns, named=ours.named)
    if isinstance(ours, Pictures) and isinstance(theirs, Pictures) and len({ours.native, theirs.native} - {None}) < 2:
        return theirs
    raise NbguiError(
        tr(
            "The test set does not match the training set: it has {theirs}, not {ours}.",
            theirs=_describe(theirs),
            ours=_describe(ours),
        )
    )


def _describe(source: Source) -> str:
    if isinstance(source, Table):
        return tr("rows of {count} values", count=len(source.columns))
    return (
        tr("pictures of {shape}", shape="×".join(map(str, source.native.shape)))
        if source.native
        else tr("picture files")
    )


def _first_names(names: Sequence[str]) -> str:
    return joined(names[:5]) + "…" * (len(names) > 5)
