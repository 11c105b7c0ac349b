"""Loading array files as a training set, a test set or unlabelled samples to classify."""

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
    Opener,
    SplitArrays,
    class_names,
    file_variables,
    find_labelled,
    find_test,
    labelled_variables,
)
from nbgui.core.io.arrays.implied_labels import split_off_labels
from nbgui.core.io.arrays.label_arrays import encode_labels
from nbgui.core.io.arrays.layouts import normalise_axes, sample_axis
from nbgui.core.io.arrays.sources import convert_split, with_training_layout
from nbgui.core.io.arrays.variables import guarded_reader
from nbgui.core.io.formats import CIFAR_ARCHIVE, read_variables
from nbgui.core.io.join_splits import LoadedSplit, LoadedSplits
from nbgui.core.io.options import AmbiguousError, ReadOptions


def open_folder(folder: Path, progress: Progress) -> Opener:
    """Return a function that reads the variables of a file in `folder`, and caches them."""
    return cache(lambda file: read_variables(folder / file, progress))


def open_archive(path: Path, progress: Progress) -> tuple[Family, Opener]:
    """Read a CIFAR-10 archive into memory, and return its family of files and a function that gives their variables."""
    with guarded_reader(path.name, progress) as reader:
        files = CIFAR_ARCHIVE.read(path, reader)
    found = [family for family in families(list(files)) if family.test]
    if not found:
        raise NbguiError(
            tr("{name} is damaged, or is not a CIFAR-10 archive: it lacks training or test batches.", name=path.name)
        )
    return found[0], files.__getitem__


def read_splits(family: Family, opener: Opener, options: ReadOptions, progress: Progress) -> LoadedSplits:
    """Return the training set, and any test set in the same file or family unless `options.test` is set."""
    whole = labelled_variables(family.train, opener, options)
    train_variables, test_variables = whole.splits(options)
    found = {"train": find_labelled(train_variables, family.train, opener, options)}
    if options.test is None and (family.test or test_variables):
        found["test"] = find_test(family, opener, options)
    train, *test = _parts(found, family.train, opener, None, options, progress)
    notes = whole.notes + train.dataset.notes
    if len(family.train.data) == 1 and options.data_var is None:
        notes += whole.unused_note(
            [array for each in found.values() for array in (each.array, each.labels) if array is not None], options
        )
    if not test and options.test is None and split_of(train_variables.file) == "train":
        notes += (
            tr(
                "There is no test file beside {file}, so accuracy is measured on samples held out from it.",
                file=train_variables.file,
            ),
        )
    return replace(train, dataset=replace(train.dataset, notes=notes)), test[0] if test else None


def read_test(
    family: Family, opener: Opener, trained: Conventions, options: ReadOptions, progress: Progress
) -> LoadedSplit:
    """Return the family's test set or, if it has none, all its samples. `trained` is how the training set was read."""
    return _parts({"other": find_test(family, opener, options)}, family.train, opener, trained, options, progress)[0]


def read_source(
    file: str, opener: Opener, options: ReadOptions, progress: Progress, frame: Frame | None, trained: Conventions
) -> Source:
    """Return a file's samples to classify: only its test samples, if it holds both splits.

    Labels, if any fit, only help to find the sample axis. `frame` and `trained` are the model's.
    """
    train_variables, test_variables = file_variables(file, opener).splits(options)
    contents = train_variables if options.data_var else test_variables or train_variables
    variable, array = contents.find_samples(options)
    try:
        labels = contents.find_labels(variable, array, options)
    except AmbiguousError as error:
        labels = contents.find_labels(variable, array, error.readings[0].options)
    if labels is not None and sample_axis(normalise_axes(array, len(labels)), len(labels)) is None:
        labels = None
    length = math.prod(trained.sizes)
    if labels is None and length not in array.shape and length + 1 in array.shape:
        array, labels = (split_off_labels(array, options) or (array, None))[:2]
    if frame and array.shape in (frame.shape[:2], trained.sizes) and array.ndim == 2 and not options.shape:
        array, labels = array[np.newaxis], None
    array = normalise_axes(array, None if labels is None else len(labels))
    options = with_training_layout(options, array, trained)
    if frame and array.ndim == 2 and math.prod(frame.shape) in array.shape and options.read_as != "table":
        options = replace(options, shape=options.shape or "x".join(map(str, frame.shape)))
    return convert_split(SplitArrays(contents, variable, array, labels), options, progress, "test", trained).source


def _parts(
    splits: dict[str, SplitArrays],
    files: Files,
    opener: Opener,
    trained: Conventions | None,
    options: ReadOptions,
    progress: Progress,
) -> list[LoadedSplit]:
    """Read each split. They share class names and a layout, and each key prefixes its samples' ids."""
    found = list(splits.values())
    encoded = [encode_labels(each.labels, each.contents.file) for each in found if each.labels is not None]
    values = list(dict.fromkeys(value for _, each in encoded for value in each))
    numeric = all(each.labels is not None and each.labels.dtype.kind != "U" for each in found)
    names: dict[str, str] = {}
    with suppress(NbguiError) if options.class_names else nullcontext():
        names = class_names(values, found[0], files, opener) if numeric else {}
    names, name_notes = (names, ()) if names else sources.label_names(files.data[0], values)
    parts, first = [], None
    for each, (labels, own), prefix in zip(found, encoded, splits, strict=True):
        converted = convert_split(each, options, progress, prefix, first.conventions if first else trained, first)
        first, samples = first or converted, Samples(converted.source, labels)
        notes = each.notes + name_notes + converted.notes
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
        dataset = Dataset("", classes, samples, None, "none", notes=notes, conventions=converted.conventions)
        parts.append(LoadedSplit(dataset, own if numeric else None))
    return parts
