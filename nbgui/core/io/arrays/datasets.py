"""Array files as labelled pictures or rows."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Frame
from nbgui.core.data.table import Table, with_kinds
from nbgui.core.io.arrays import cifar, looks
from nbgui.core.io.arrays.family import Family, Files, families, split_of
from nbgui.core.io.arrays.formats import read_variables, split_name
from nbgui.core.io.arrays.labels import as_vector, classify, name_values
from nbgui.core.io.arrays.layouts import ArrayLayout, choose_layout, sample_axis, tidy
from nbgui.core.io.arrays.roles import Contents
from nbgui.core.io.arrays.variables import ArrayReader, Variables, describe, dimensions, reading
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.io.part import Part, Parts

_CHUNK_VALUES = 2**19

Opener = Callable[[str], Variables]


@dataclass(frozen=True, eq=False)
class _Found:
    """One split's arrays, before they are interpreted."""

    contents: Contents
    variable: str
    array: NDArray
    labels: NDArray | None = None

    @property
    def where(self) -> str:
        return f"{self.variable} in {self.contents.file}"

    @property
    def count(self) -> int | None:
        return None if self.labels is None else len(self.labels)


@dataclass(frozen=True)
class _Form:
    """How the training pictures were read, which also settles a test set of the same sizes."""

    sizes: tuple[int, ...]
    layout: ArrayLayout | None
    levels: looks.Range | None = None


def open_folder(folder: Path, progress: Progress) -> Opener:
    return cache(lambda file: read_variables(folder / file, progress))


def open_archive(path: Path, progress: Progress) -> tuple[Family, Opener]:
    with reading(path.name, progress) as reader:
        files = cifar.read_archive(path, reader)
    found = [family for family in families(list(files)) if family.test]
    if not found:
        raise NbguiError(f"{path.name} is damaged, or is not a CIFAR-10 archive: it lacks training or test batches.")
    return found[0], files.__getitem__


def read_parts(family: Family, opener: Opener, options: ReadOptions, progress: Progress) -> Parts:
    """The training set and, unless the options name another, any test set in the same file or the same family."""
    ours, theirs = _contents(family.train.data[0], opener).splits(options)
    found = {"train": _labelled(ours, family.train, opener, options)}
    if options.test is None and (family.test or theirs):
        found["test"] = _test_split(family, opener, options)
    train, *test = _parts(found, family.train, opener, options, progress)
    if not test and options.test is None and split_of(ours.file) == "train":
        note = f"There is no test file beside {ours.file}, so accuracy is measured on samples held out from it."
        train = replace(train, dataset=replace(train.dataset, notes=(*train.dataset.notes, note)))
    return train, test[0] if test else None


def read_test(family: Family, opener: Opener, options: ReadOptions, progress: Progress) -> Part:
    """The test set or, where there is none, all the samples."""
    return _parts({"other": _test_split(family, opener, options)}, family.train, opener, options, progress)[0]


def read_source(file: str, opener: Opener, options: ReadOptions, progress: Progress, frame: Frame | None) -> Source:
    """A file's samples, or its test samples where it has both. Labels, if any fit, only help to find their axis."""
    ours, theirs = _contents(file, opener).splits(options)
    contents = ours if options.data_var else theirs or ours
    variable, array = contents.data(options)
    try:
        labels = contents.labels(variable, array, options)
    except AmbiguousError as error:
        labels = contents.labels(variable, array, error.readings[0].options)
    if labels is not None and sample_axis(tidy(array, len(labels)), len(labels)) is None:
        labels = None
    if frame and array.shape == frame.shape[:2] and not options.shape:
        array, labels = array[np.newaxis], None
    array = tidy(array, None if labels is None else len(labels))
    if frame and array.ndim == 2 and math.prod(frame.shape) in array.shape and options.read_as != "table":
        options = replace(options, shape=options.shape or "x".join(map(str, frame.shape)))
    return _source(_Found(contents, variable, array, labels), options, progress, "test")[0]


def _test_split(family: Family, opener: Opener, options: ReadOptions) -> _Found:
    files = family.test or family.train
    ours, theirs = _contents(files.data[0], opener).splits(ReadOptions())
    contents = theirs or ours
    return _labelled(contents, files, opener, contents.following(options))


def _parts(
    splits: dict[str, _Found], files: Files, opener: Opener, options: ReadOptions, progress: Progress
) -> list[Part]:
    """The splits of one data set, each under the prefix of its ids. They share class names and a layout."""
    found = list(splits.values())
    classified = [classify(each.labels, each.contents.file) for each in found if each.labels is not None]
    values = list(dict.fromkeys(value for _, each in classified for value in each))
    numeric = all(each.labels is not None and each.labels.dtype.kind != "U" for each in found)
    names = {}
    with suppress(NbguiError) if options.class_names else nullcontext():
        names = _class_names(values, found[0], files, opener) if numeric else {}
    parts, form = [], None
    for each, (labels, own), prefix in zip(found, classified, splits, strict=True):
        source, form, notes = _source(each, options, progress, prefix, form)
        samples = Samples(source, labels)
        if not own:
            raise NbguiError(f"Every label in {each.contents.file} is missing.")
        if missing := np.count_nonzero(labels < 0):
            samples = samples.take(np.flatnonzero(labels >= 0))
            notes += (f"Left out of {each.contents.file}, having no label: {missing} of {len(labels)}.",)
        classes = tuple(names.get(value, value) for value in own)
        parts.append(Part(Dataset("", classes, samples, None, "none", notes=notes), own if numeric else None))
    return parts


def _contents(file: str, opener: Opener) -> Contents:
    return Contents(file, opener(file), first=int(split_name(file)[1] == "mat"))


def _labelled(contents: Contents, files: Files, opener: Opener, options: ReadOptions) -> _Found:
    batches = [_batch(contents, files, opener, options)]
    batches += [_batch(_contents(file, opener), files, opener, options) for file in files.data[1:]]
    if len(batches) == 1:
        return batches[0]
    for batch in batches:
        if batch.array.shape != (batch.count, batches[0].array.shape[1]):
            raise NbguiError(f"{batch.where} is {dimensions(batch.array.shape)}, unlike a batch of CIFAR-10.")
    labels = np.concatenate([batch.labels for batch in batches if batch.labels is not None])
    return replace(batches[0], array=np.concatenate([batch.array for batch in batches]), labels=labels)


def _batch(contents: Contents, files: Files, opener: Opener, options: ReadOptions) -> _Found:
    """One file's samples, with labels from the same file or else from the one beside it."""
    variable, array = contents.data(options)
    labels, holder = None, contents
    if not (files.labels and options.label_var and not contents.following(options).label_var):
        labels = contents.labels(variable, array, options)
    if labels is None and files.labels:
        holder = _contents(files.labels, opener)
        labels = holder.labels("", array, options)
        if labels is None and isinstance(only := next(iter(holder.variables.values()), None), np.ndarray):
            labels = as_vector(only, holder.first)
    if labels is None and split_name(contents.file)[1] == "idx" and not files.labels:
        raise NbguiError(f"{contents.file} has no labels: its labels file must be in the same folder.")
    if labels is None:
        raise NbguiError(f"{holder.file} has no labels: it holds {describe(holder.variables)}.")
    array = tidy(array, len(labels))
    if sample_axis(array, len(labels)) is None:
        count = min((array.shape[0], array.shape[-1]), key=lambda size: abs(np.log(size / max(1, len(labels)))))
        elsewhere = "" if holder is contents else f" in {holder.file}"
        raise NbguiError(f"{contents.file} has {count} samples, but there are {len(labels)} labels{elsewhere}.")
    return _Found(contents, variable, array, labels)


def _class_names(values: Sequence[str], found: _Found, files: Files, opener: Opener) -> dict[str, str]:
    holder = found.contents
    names = holder.text("class names", [len(values)] if len(values) not in found.array.shape else [])
    if names is None and files.names:
        holder = _contents(files.names, opener)
        texts = [value for value in holder.variables.values() if isinstance(value, np.ndarray)]
        names = holder.text("class names", [value.size for value in texts])
        if names is None:
            raise NbguiError(f"{holder.file} has no class names: it holds {describe(holder.variables)}.")
    return name_values(values, names, holder.first, holder.file) if names and values else {}


def _source(
    found: _Found, options: ReadOptions, progress: Progress, prefix: str, like: _Form | None = None
) -> tuple[Source, _Form, tuple[str, ...]]:
    array = found.array
    axis = sample_axis(array, found.count) or 0
    sizes = tuple(np.delete(array.shape, axis))
    columns = found.contents.text("column names")
    if like and like.sizes == sizes and (not like.layout or like.layout.axis == axis):
        layout = like.layout
    elif columns and (len(columns),) == sizes and not (options.read_as or options.shape):
        layout = None
    else:
        # Only MATLAB flattens column by column, and a variable called Data follows CIFAR's rule.
        doubt = found.contents.first == 1 and found.variable.split(".")[-1].lower() != "data"
        layout = choose_layout(array, found.count, options, found.where, doubt_upright=doubt)
    if layout is None:
        return _table(found, axis, columns, options, progress), _Form(sizes, None), ()
    levels = looks.Range.of(array, progress)
    if like and like.levels:
        levels = levels.after(like.levels)
    note = f"Pixel values from {levels.black:.4g} to {levels.white:.4g} were scaled to run from black to white."
    count, (height, width, channels) = array.shape[layout.axis], layout.shape
    pixels = np.empty((count, height, width, min(channels, 3)), np.uint8)
    for rows in progress.batches("Arranging pictures", count, max(1, _CHUNK_VALUES // (height * width * channels))):
        pixels[rows] = looks.to_pixels(layout.pictures(array, rows), levels)
    return ArrayPictures(pixels, prefix), _Form(sizes, layout, levels), () if levels.is_usual else (note,)


def _table(found: _Found, axis: int, columns: list[str] | None, options: ReadOptions, progress: Progress) -> Table:
    ArrayReader(found.contents.file, progress).check(found.array.size * 8)
    rows = np.moveaxis(found.array, axis, 0)
    numbers = np.empty((len(rows), rows[0].size), order="F")
    for part in progress.batches("Arranging rows", len(rows), max(1, _CHUNK_VALUES // rows[0].size)):
        chunk = rows[part].reshape(-1, rows[0].size)
        numbers[part] = np.where(np.isfinite(chunk), chunk, np.nan)
    columns = columns or found.contents.text("column names", [rows[0].size])
    table = Table.from_numbers(numbers, columns if columns and len(columns) == rows[0].size else None)
    return with_kinds(table, options.columns)
