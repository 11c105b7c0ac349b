"""Opening whatever the user names as a data set."""

import stat
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.locations import bundled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import joined
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Source
from nbgui.core.data.pictures import Frame
from nbgui.core.data.split import hold_out
from nbgui.core.io import picture_folders
from nbgui.core.io.archives import encoding_notes
from nbgui.core.io.arrays import datasets as arrays
from nbgui.core.io.arrays.family import Family
from nbgui.core.io.file_pictures import NOTHING_KNOWN, Known
from nbgui.core.io.formats import DATA_SUFFIXES, is_cifar_archive, is_data_file, is_packed_folder, is_zip, split_name
from nbgui.core.io.join_splits import LoadedSplit, LoadedSplits, join
from nbgui.core.io.locating import Location, locate, picture_root
from nbgui.core.io.metadata import with_events
from nbgui.core.io.naming import title
from nbgui.core.io.options import NoClassesError, ReadOptions
from nbgui.core.io.parquet_pictures import shards_of
from nbgui.core.io.tables import datasets as tables

__all__ = [
    "DATA_SUFFIXES",
    "SAMPLES",
    "data_files",
    "dataset_key",
    "is_data_file",
    "load_dataset",
    "load_or_unlabelled",
    "load_source",
    "load_unlabelled",
    "read_dataset",
]

SAMPLES = {
    "fashion": "Fashion-MNIST",
    "iris": translatable("Iris"),
    "iris15": translatable("Fifteen irises"),
    "tennis": translatable("Play tennis"),
}

Data = str | PathLike[str]
"""A file, a folder, or the name of a bundled sample."""


def load_dataset(
    data: Data, options: ReadOptions = ReadOptions(), progress: Progress = SILENT, known: Known = NOTHING_KNOWN
) -> Dataset:
    """Load a data set and, if no test set comes with it, hold out a stratified fifth or plan to cross-validate.

    Parameters
    ----------
    data : str or path-like
        A file or a folder, or else the name of a bundled sample: "fashion", "iris", "iris15" or "tennis".
    options : ReadOptions, default ReadOptions()
        How to read it, and what to test on. With `test="none"`, nothing is held out.
    progress : Progress, optional
        Receives progress reports, and can cancel the reading.
    known : Known, optional
        What is known about the picture files already, so that they need not be opened.

    Returns
    -------
    Dataset
        It has `classes`, `train`, `test`, `notes` and `skipped`. A split has `source` and `labels`, and `test` is
        None where there is no test set.

    Raises
    ------
    NbguiError
        If the data is missing, unreadable, ambiguous or without labels.
    """
    dataset = read_dataset(data, options, progress, known)
    return dataset if dataset.test is not None or options.test == "none" else hold_out(dataset, options.seed, progress)


def read_dataset(
    data: Data, options: ReadOptions = ReadOptions(), progress: Progress = SILENT, known: Known = NOTHING_KNOWN
) -> Dataset:
    """Load a data set with nothing held out: its evaluation is "none" unless a test set came with the data."""
    path = _path(data)
    if options.labels_from == "none":
        raise picture_folders.no_classes(path)
    location = locate(path, progress, options.encoding)
    train, test = _read(location, path, options, progress, known)
    key = _key(location)
    notes = tuple(note for note in train.dataset.notes if not (key in SAMPLES and _offers_class(note)))
    notes += encoding_notes(location.zip_file, options.encoding)
    name = tr(SAMPLES[key]) if key in SAMPLES else location.title
    train = replace(train, dataset=replace(train.dataset, name=name, key=key, notes=notes))
    locations = [location]
    if options.test not in (None, "none"):
        named = _path(str(options.test))
        locations.append(locate(named, progress, options.encoding))
        test = _read_test(locations[-1], named, train.dataset, options, progress, known)
    dataset = join(train, test) if test else train.dataset
    if options.class_column and not any(part and _takes_class_column(part.dataset, options) for part in (train, test)):
        ignored = tr(
            "The class column “{name}” had no effect: these classes come from no table.", name=options.class_column
        )
        dataset = replace(dataset, notes=(*dataset.notes, ignored))
    label_tables = (table for part in (train, test) if part for table in part.dataset.inputs)
    dataset = replace(dataset, inputs=(*(file for each in locations for file in _inputs(each)), *label_tables))
    if location.kind == "pictures" and not known.has_metadata:
        dataset = with_events(dataset, options, progress)
    return _renamed(dataset, options.class_names, len(train.dataset.classes))


def load_unlabelled(
    data: Data, progress: Progress = SILENT, known: Known = NOTHING_KNOWN, options: ReadOptions = ReadOptions()
) -> Dataset:
    """Return a data set with no classes, whose `unlabelled` holds every picture in a folder or a zip file."""
    path = _path(data)
    dataset = picture_folders.read_unlabelled(picture_root(path, progress, options.encoding), options, progress, known)
    dataset = replace(dataset, notes=dataset.notes + encoding_notes(path, options.encoding))
    return replace(dataset, name=title(path.name if path.is_dir() else path.stem), key=str(path))


def load_or_unlabelled(
    data: Data, options: ReadOptions = ReadOptions(), progress: Progress = SILENT, known: Known = NOTHING_KNOWN
) -> Dataset:
    """Load a data set as `read_dataset` does, but return pictures without classes as `unlabelled`, undecoded."""
    with suppress(NoClassesError):
        return read_dataset(data, options, progress, known)
    return load_unlabelled(dataset_key(data, options), progress, replace(known, readable=lambda path: True), options)


def load_source(
    data: Data,
    options: ReadOptions = ReadOptions(),
    progress: Progress = SILENT,
    frame: Frame | None = None,
    conventions: Conventions = Conventions(),
) -> Source:
    """Return the samples of one array or table file, which needs no labels. `frame` and `conventions` are a model's."""
    path = _path(data)
    if is_zip(path):
        raise NbguiError(tr("{name} is packed: unpack it, and open what comes out.", name=path.name))
    if is_packed_folder(path):
        return cast(Source, load_unlabelled(path, progress, Known(conventions=conventions)).unlabelled)
    if is_cifar_archive(path):
        family, opener = arrays.open_archive(path, progress)
        return arrays.read_source((family.test or family.train).data[0], opener, options, progress, frame, conventions)
    if split_name(path.name)[1]:
        opener = arrays.open_folder(path.parent, progress)
        return arrays.read_source(path.name, opener, options, progress, frame, conventions)
    return tables.read_source(path, options, progress, frame, conventions)


def dataset_key(data: Data, options: ReadOptions = ReadOptions()) -> str:
    """Return the `key` that the data set will have, without reading it. It can be opened by that text, too."""
    path = _path(data)
    return str(path) if options.labels_from == "none" or is_packed_folder(path) else _key(locate(path))


def data_files(data: Data) -> list[Path]:
    """Return the files that an array, a table or an archive is read from; none for a folder of pictures."""
    path = _path(data)
    if is_packed_folder(path):
        return shards_of(path)
    location = locate(path)
    return [] if location.kind == "pictures" and not location.zip_file else _inputs(location)


def _inputs(location: Location) -> list[Path]:
    if location.zip_file:
        return shards_of(location.zip_file)
    if family := location.family:
        names = (name for each in (family.train, family.test) if each for name in (*each.data, each.labels, each.names))
        return [location.path.with_name(name) for name in dict.fromkeys(names) if name]
    return [location.path]


def _path(data: Data) -> Path:
    """Return the absolute path of a file, a folder or a bundled sample.

    A linked file keeps its own name and folder, which say what it is and what belongs with it.
    """
    try:
        path = Path(data).expanduser()
        with suppress(FileNotFoundError, NotADirectoryError):
            if str(data):
                return path.resolve() if stat.S_ISDIR(path.stat().st_mode) else path.parent.resolve() / path.name
    except (OSError, ValueError, RuntimeError) as error:
        raise NbguiError(
            tr("Cannot open {name}: {reason}.", name=data, reason=getattr(error, "strerror", error))
        ) from error
    if str(data) in SAMPLES:
        return bundled("data", str(data))
    raise NbguiError(
        tr(
            "There is no file, folder or sample called {name}. The samples are {samples}.",
            name=data,
            samples=joined(SAMPLES),
        )
    )


def _key(location: Location) -> str:
    folder = location.path.parent
    is_sample = folder.name in SAMPLES and folder == bundled("data", folder.name)
    if is_sample and location.path.stem in (folder.name, "train_data"):
        return folder.name
    return str(location.zip_file or location.path)


def _read(location: Location, named: Path, options: ReadOptions, progress: Progress, known: Known) -> LoadedSplits:
    if location.kind == "pictures":
        return picture_folders.read_splits(location.path, options, progress, known)
    if location.kind == "table":
        return tables.read_splits(location.path, options, progress)
    family, opener = _open_arrays(location, progress)
    if options.test not in (None, "none"):
        family = family.only(named.name)
    elif options.test is None:
        family.check_complete()
    return arrays.read_splits(family, opener, options, progress)


def _read_test(
    location: Location, named: Path, training: Dataset, options: ReadOptions, progress: Progress, known: Known
) -> LoadedSplit:
    if location.kind == "pictures":
        known = replace(known, conventions=training.conventions)
        return picture_folders.read_test(location.path, options, progress, known)
    if location.kind == "table":
        return tables.read_test(location.path, training, options, progress)
    family, opener = _open_arrays(location, progress)
    return arrays.read_test(family.only(named.name), opener, training.conventions, options, progress)


def _open_arrays(location: Location, progress: Progress) -> tuple[Family, arrays.Opener]:
    if location.family:
        return location.family, arrays.open_folder(location.path.parent, progress)
    return arrays.open_archive(location.path, progress)


def _offers_class(note: str) -> bool:
    """Return whether the note is about which column is the class, which a bundled sample leaves in no doubt."""
    return any(remedy.option == "class_column" for remedy in getattr(note, "remedies", ()))


def _takes_class_column(dataset: Dataset, options: ReadOptions) -> bool:
    """Return whether the classes come from a column: one of a table, or the first or last of a matrix."""
    return bool(dataset.class_column) or (
        options.class_column in ("first", "last") and any(map(_offers_class, dataset.notes))
    )


def _renamed(dataset: Dataset, names: tuple[str, ...] | None, trained: int) -> Dataset:
    """Return the data set with its classes renamed. The names may stop short of those that only the test set has."""
    if names is None:
        return dataset
    if len(names) not in (trained, len(dataset.classes)):
        text = tr(
            "{given} class names are given, but {name} has {count} classes.",
            given=len(names),
            name=dataset.name,
            count=trained,
        )
        raise NbguiError(text, Remedy("class_names"))
    classes = (*(name.strip() for name in names), *dataset.classes[len(names) :])
    if len(set(classes) - {""}) < len(classes):
        raise NbguiError(tr("Each class needs a name of its own."), Remedy("class_names"))
    return replace(dataset, classes=classes)
