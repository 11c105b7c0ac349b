"""Finding one split's samples and labels among the variables of a family's files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.arrays.family import Family, Files
from nbgui.core.io.arrays.implied_labels import split_off_labels, with_classes_stacked
from nbgui.core.io.arrays.label_arrays import as_vector, name_values
from nbgui.core.io.arrays.layouts import sample_axis, tidy
from nbgui.core.io.arrays.roles import Contents
from nbgui.core.io.arrays.variables import Variables, describe, dimensions
from nbgui.core.io.formats import split_name
from nbgui.core.io.options import ReadOptions

Opener = Callable[[str], Variables]
"""Gives the variables of a file, by its name."""


@dataclass(frozen=True, eq=False)
class Found:
    """One split's arrays, before they are interpreted."""

    contents: Contents
    variable: str
    array: NDArray
    labels: NDArray | None = None
    notes: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        return tr("{variable} in {file}", variable=self.variable, file=self.contents.file)

    @property
    def count(self) -> int | None:
        return None if self.labels is None else len(self.labels)


def contents_of(file: str, opener: Opener) -> Contents:
    return Contents(file, opener(file), first=int(split_name(file)[1] == "mat"))


def labelled_contents(files: Files, opener: Opener, options: ReadOptions) -> Contents:
    """The variables of the first file. Unless labels are given or named, each may be one class."""
    contents = contents_of(files.data[0], opener)
    return contents if files.labels or options.data_var or options.label_var else with_classes_stacked(contents)


def find_test(family: Family, opener: Opener, options: ReadOptions) -> Found:
    """The family's test set or, where it has none, its training set."""
    files = family.test or family.train
    ours, theirs = labelled_contents(files, opener, options).splits(ReadOptions())
    contents = theirs or ours
    return find_labelled(contents, files, opener, contents.following(options))


def find_labelled(contents: Contents, files: Files, opener: Opener, options: ReadOptions) -> Found:
    batches = [_batch(contents, files, opener, options)]
    batches += [_batch(contents_of(file, opener), files, opener, options) for file in files.data[1:]]
    if len(batches) == 1:
        return batches[0]
    for batch in batches:
        if batch.array.shape != (batch.count, batches[0].array.shape[1]):
            raise NbguiError(
                tr(
                    "{where} is {sizes}, unlike a batch of CIFAR-10.",
                    where=batch.where,
                    sizes=dimensions(batch.array.shape),
                )
            )
    labels = np.concatenate([batch.labels for batch in batches if batch.labels is not None])
    return replace(batches[0], array=np.concatenate([batch.array for batch in batches]), labels=labels)


def _batch(contents: Contents, files: Files, opener: Opener, options: ReadOptions) -> Found:
    """One file's samples, with labels from the same file or else from the one beside it."""
    variable, array = contents.data(options)
    labels, holder = None, contents
    if not (files.labels and options.label_var and not contents.following(options).label_var):
        labels = contents.labels(variable, array, options)
    if labels is None and files.labels:
        holder = contents_of(files.labels, opener)
        labels = holder.labels("", array, options)
        if labels is None and isinstance(only := next(iter(holder.variables.values()), None), np.ndarray):
            labels = as_vector(only, holder.first)
    if labels is None and split_name(contents.file)[1] == "idx" and not files.labels:
        raise NbguiError(tr("{file} has no labels: its labels file must be in the same folder.", file=contents.file))
    if labels is None and not files.labels and (within := split_off_labels(array, options)):
        return Found(contents, variable, within[0], within[1], within[2:])
    if labels is None:
        raise NbguiError(
            tr("{file} has no labels: it holds {contents}.", file=holder.file, contents=describe(holder.variables))
        )
    array = tidy(array, len(labels))
    if sample_axis(array, len(labels)) is None:
        count = min((array.shape[0], array.shape[-1]), key=lambda size: abs(np.log(size / max(1, len(labels)))))
        raise NbguiError(
            tr(
                "{file} has {samples} samples, but there are {labels} labels in {holder}.",
                file=contents.file,
                samples=count,
                labels=len(labels),
                holder=holder.file,
            )
        )
    return Found(contents, variable, array, labels)


def class_names(values: Sequence[str], found: Found, files: Files, opener: Opener) -> dict[str, str]:
    """The name of each numeric label, where the file or one beside it lists names."""
    holder = found.contents
    names = holder.text("class names", [len(values)] if len(values) not in found.array.shape else [])
    if names is None and files.names:
        holder = contents_of(files.names, opener)
        texts = [value for value in holder.variables.values() if isinstance(value, np.ndarray)]
        names = holder.text("class names", [value.size for value in texts])
        if names is None:
            raise NbguiError(
                tr(
                    "{file} has no class names: it holds {contents}.",
                    file=holder.file,
                    contents=describe(holder.variables),
                )
            )
    return name_values(values, names, holder.first, holder.file) if names and values else {}
