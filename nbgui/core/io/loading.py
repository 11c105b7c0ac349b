"""Opening whatever the user names as a data set."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.locations import bundled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Frame
from nbgui.core.data.split import hold_out
from nbgui.core.io import picture_folders
from nbgui.core.io.arrays import datasets
from nbgui.core.io.arrays.family import Family
from nbgui.core.io.arrays.formats import ARRAY_SUFFIXES, is_archive, split_name
from nbgui.core.io.file_pictures import NOTHING_KNOWN, FilePictures, Known, open_pictures
from nbgui.core.io.folders import walk_pictures
from nbgui.core.io.locating import Location, is_data_file, locate
from nbgui.core.io.naming import title
from nbgui.core.io.options import NoClassesError, ReadOptions
from nbgui.core.io.part import Part, Parts, join
from nbgui.core.io.tables.datasets import TABLE_SUFFIXES, read_table, read_table_dataset, read_test_table

__all__ = ["DATA_SUFFIXES", "SAMPLES", "dataset_key", "is_data_file", "load_dataset", "load_source", "load_unlabelled"]

SAMPLES = {"fashion": "Fashion-MNIST", "iris": "Iris", "iris15": "Fifteen irises", "tennis": "Play tennis"}
DATA_SUFFIXES = ARRAY_SUFFIXES | frozenset(TABLE_SUFFIXES)

_DEFAULTS = ReadOptions()


def load_dataset(
    data: str | PathLike[str],
    options: ReadOptions = _DEFAULTS,
    progress: Progress = SILENT,
    known: Known = NOTHING_KNOWN,
) -> Dataset:
    """The data set in a file or a folder, or else the bundled sample of that name."""
    dataset = read_dataset(data, options, progress, known)
    return dataset if dataset.test is not None or options.test == "none" else hold_out(dataset, options.seed, progress)


def load_or_unlabelled(
    data: str | PathLike[str],
    options: ReadOptions = _DEFAULTS,
    progress: Progress = SILENT,
    known: Known = NOTHING_KNOWN,
) -> Dataset:
    """As `read_dataset`; but pictures that have no classes come as `unlabelled`, at once and without being decoded."""
    with suppress(NoClassesError):
        if options.labels_from != "none":
            return read_dataset(data, options, progress, known)
    return load_unlabelled(data, progress, replace(known, readable=lambda path: True))


def data_files(data: str | PathLike[str]) -> list[Path]:
    """The files that an array, a table or an archive is read from; none for a folder of pictures."""
    location = locate(_path(data))
    if family := location.family:
        names = (name for each in (family.train, family.test) if each for name in (*each.data, each.labels, each.names))
        return [location.path.with_name(name) for name in dict.fromkeys(names) if name]
    return [] if location.kind == "pictures" else [location.path]


def read_dataset(
    data: str | PathLike[str],
    options: ReadOptions = _DEFAULTS,
    progress: Progress = SILENT,
    known: Known = NOTHING_KNOWN,
) -> Dataset:
    """As `load_dataset`, with nothing held out: the evaluation is "none" unless a test set came with the data."""
    path = _path(data)
    location = locate(path)
    train, test = _read(location, path, options, progress, known)
    key = _key(location)
    train = replace(train, dataset=replace(train.dataset, name=SAMPLES.get(key, location.title), key=key))
    if options.test not in (None, "none"):
        test = _read_test(_path(str(options.test)), train.dataset, options, progress, known)
    dataset = join(train, test) if test else train.dataset
    if options.class_column and location.kind != "table" and options.test in (None, "none"):
        note = "--class-column is for table files, and is ignored: these classes come from labels or folders."
        dataset = replace(dataset, notes=(*dataset.notes, note))
    return _renamed(dataset, options.class_names, len(train.dataset.classes))


def load_unlabelled(data: str | PathLike[str], progress: Progress = SILENT, known: Known = NOTHING_KNOWN) -> Dataset:
    """Every picture under a folder as `unlabelled`, whatever its subfolder, in a data set with no classes."""
    root = _path(data)
    pictures, skipped = open_pictures(list(walk_pictures(root, progress)), progress, root, known)
    nothing = Samples(FilePictures([]), np.empty(0, np.intp))
    return Dataset(
        title(root.name), (), nothing, None, "cross-validation", str(root), skipped=skipped, unlabelled=pictures
    )


def load_source(
    data: str | PathLike[str],
    options: ReadOptions = _DEFAULTS,
    progress: Progress = SILENT,
    frame: Frame | None = None,
    conventions: Conventions = Conventions(),
) -> Source:
    """The samples of one array or table file, which needs no labels. `frame` is the shape of picture to expect."""
    path = _path(data)
    if is_archive(path):
        family, opener = datasets.open_archive(path, progress)
        return datasets.read_source((family.test or family.train).data[0], opener, options, progress, frame)
    if split_name(path.name)[1]:
        return datasets.read_source(path.name, datasets.open_folder(path.parent, progress), options, progress, frame)
    return read_table(path, options, progress)


def dataset_key(data: str | PathLike[str], options: ReadOptions = _DEFAULTS) -> str:
    """The `key` that the data set will have, found without reading it. It can be opened by that text, too."""
    return str(_path(data)) if options.labels_from == "none" else _key(locate(_path(data)))


def _path(data: str | PathLike[str]) -> Path:
    """A linked file keeps its own name and folder, which say what it is and what belongs with it."""
    try:
        path = Path(data).expanduser()
        if str(data) and path.exists():
            return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    except (OSError, ValueError, RuntimeError) as error:
        raise NbguiError(f"Cannot open {data}: {getattr(error, 'strerror', error)}.") from error
    if str(data) in SAMPLES:
        return bundled("data", str(data))
    raise NbguiError(f"There is no file, folder or sample called {data}. The samples are {', '.join(SAMPLES)}.")


def _key(location: Location) -> str:
    folder = location.path.parent
    is_sample = folder.name in SAMPLES and folder == bundled("data", folder.name)
    return folder.name if is_sample and location.path.stem in (folder.name, "train_data") else str(location.path)


def _read(location: Location, named: Path, options: ReadOptions, progress: Progress, known: Known) -> Parts:
    if location.kind == "pictures":
        return picture_folders.read_parts(location.path, options, progress, known)
    if location.kind == "table":
        return Part(read_table_dataset(location.path, options, progress)), None
    family, opener = _open_arrays(location, progress)
    if options.test not in (None, "none"):
        family = family.only(named.name)
    elif options.test is None:
        family.check_complete()
    return datasets.read_parts(family, opener, options, progress)


def _read_test(named: Path, training: Dataset, options: ReadOptions, progress: Progress, known: Known) -> Part:
    location = locate(named)
    if location.kind == "pictures":
        return picture_folders.read_test(location.path, progress, known)
    if location.kind == "table":
        return Part(read_test_table(location.path, training, options, progress))
    family, opener = _open_arrays(location, progress)
    return datasets.read_test(family.only(named.name), opener, options, progress)


def _open_arrays(location: Location, progress: Progress) -> tuple[Family, datasets.Opener]:
    if location.family:
        return location.family, datasets.open_folder(location.path.parent, progress)
    return datasets.open_archive(location.path, progress)


def _renamed(dataset: Dataset, names: tuple[str, ...] | None, trained: int) -> Dataset:
    """The names may stop short of the classes that only the test set has."""
    if names is None:
        return dataset
    if len(names) not in (trained, len(dataset.classes)):
        raise NbguiError(f"--class-names gives {len(names)} names, but {dataset.name} has {trained} classes.")
    classes = (*(name.strip() for name in names), *dataset.classes[len(names) :])
    if len(set(classes) - {""}) < len(classes):
        raise NbguiError("--class-names must give each class a name of its own.")
    return replace(dataset, classes=classes)
