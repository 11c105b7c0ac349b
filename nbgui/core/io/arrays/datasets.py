"""Array files as labelled pictures or rows."""

import math
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Frame
from nbgui.core.io.arrays import sources
from nbgui.core.io.arrays.family import Family, Files, families, split_of
from nbgui.core.io.arrays.find_variables import (
    Found,
    Opener,
    class_names,
    contents_of,
    find_labelled,
    find_test,
    labelled_contents,
)
from nbgui.core.io.arrays.implied_labels import split_off_labels
from nbgui.core.io.arrays.label_arrays import classify
from nbgui.core.io.arrays.layouts import sample_axis, tidy
from nbgui.core.io.arrays.sources import arrange, as_trained
from nbgui.core.io.arrays.variables import reading
from nbgui.core.io.formats import CIFAR_ARCHIVE, read_variables
from nbgui.core.io.join_splits import Part, Parts
from nbgui.core.io.options import AmbiguousError, ReadOptions


def open_folder(folder: Path, progress: Progress) -> Opener:
    return cache(lambda file: read_variables(folder / file, progress))


def open_archive(path: Path, progress: Progress) -> tuple[Family, Opener]:
    with reading(path.name, progress) as reader:
        files = CIFAR_ARCHIVE.read(path, reader)
    found = [family for family in families(list(files)) if family.test]
    if not found:
        raise NbguiError(
            tr("{name} is damaged, or is not a CIFAR-10 archive: it lacks training or test batches.", name=path.name)
        )
    return found[0], files.__getitem__


def read_parts(family: Family, opener: Opener, options: ReadOptions, progress: Progress) -> Parts:
    """The training set and, unless the options name another, any test set in the same file or the same family."""
    whole = labelled_contents(family.train, opener, options)
    ours, theirs = whole.splits(options)
    found = {"train": find_labelled(ours, family.train, opener, options)}
    if options.test is None and (family.test or theirs):
        found["test"] = find_test(family, opener, options)
    train, *test = _parts(found, family.train, opener, None, options, progress)
    notes = whole.notes + train.dataset.notes
    if len(family.train.data) == 1 and options.data_var is None:
        notes += whole.unused_note(
            [array for each in found.values() for array in (each.array, each.labels) if array is not None], options
        )
    if not test and options.test is None and split_of(ours.file) == "train":
        notes += (
            tr(
                "There is no test file beside {file}, so accuracy is measured on samples held out from it.",
                file=ours.file,
            ),
        )
    return replace(train, dataset=replace(train.dataset, notes=notes)), test[0] if test else None


def read_test(family: Family, opener: Opener, trained: Conventions, options: ReadOptions, progress: Progress) -> Part:
    """The test set or, where there is none, all the samples."""
    return _parts({"other": find_test(family, opener, options)}, family.train, opener, trained, options, progress)[0]


def read_source(
    file: str, opener: Opener, options: ReadOptions, progress: Progress, frame: Frame | None, trained: Conventions
) -> Source:
    """A file's samples, or its test samples where it has both. Labels, if any fit, only help to find their axis."""
    ours, theirs = contents_of(file, opener).splits(options)
    contents = ours if options.data_var else theirs or ours
    variable, array = contents.data(options)
    try:
        labels = contents.labels(variable, array, options)
    except AmbiguousError as error:
        labels = contents.labels(variable, array, error.readings[0].options)
    if labels is not None and sample_axis(tidy(array, len(labels)), len(labels)) is None:
        labels = None
    length = math.prod(trained.sizes)
    if labels is None and length not in array.shape and length + 1 in array.shape:
        array, labels = (split_off_labels(array, options) or (array, None))[:2]
    if frame and array.shape in (frame.shape[:2], trained.sizes) and array.ndim == 2 and not options.shape:
        array, labels = array[np.newaxis], None
    array = tidy(array, None if labels is None else len(labels))
    options = as_trained(options, array, trained)
    if frame and array.ndim == 2 and math.prod(frame.shape) in array.shape and options.read_as != "table":
        options = replace(options, shape=options.shape or "x".join(map(str, frame.shape)))
    return arrange(Found(contents, variable, array, labels), options, progress, "test", trained).source


def _parts(
    splits: dict[str, Found],
    files: Files,
    opener: Opener,
    trained: Conventions | None,
    options: ReadOptions,
    progress: Progress,
) -> list[Part]:
    """The splits of one data set, each under the prefix of its ids. They share class names and a layout."""
    found = list(splits.values())
    classified = [classify(each.labels, each.contents.file) for each in found if each.labels is not None]
    values = list(dict.fromkeys(value for _, each in classified for value in each))
    numeric = all(each.labels is not None and each.labels.dtype.kind != "U" for each in found)
    names: dict[str, str] = {}
    with suppress(NbguiError) if options.class_names else nullcontext():
        names = class_names(values, found[0], files, opener) if numeric else {}
    names, named = (names, ()) if names else sources.label_names(files.data[0], values)
    parts, first = [], None
    for each, (labels, own), prefix in zip(found, classified, splits, strict=True):
        arranged = arrange(each, options, progress, prefix, first.conventions if first else trained, first)
        first, samples = first or arranged, Samples(arranged.source, labels)
        notes = each.notes + named + arranged.notes
        if not own:
            raise NbguiError(tr("Every label in {file} is missing.", file=each.contents.file))
        if missing := np.count_nonzero(labels < 0):
            samples = samples.take(np.flatnonzero(labels >= 0))
            notes += (
                tr(
                    "Left out of {file}, having no label: {count} of {total}.",
                    file=each.contents.file,
                    count=missing,
                    total=len(labels),
                ),
            )
        classes = tuple(names.get(value, value) for value in own)
        dataset = Dataset("", classes, samples, None, "none", notes=notes, conventions=arranged.conventions)
        parts.append(Part(dataset, own if numeric else None))
    return parts
