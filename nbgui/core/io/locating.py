"""Finding which files make up the data set that a path names, by their names alone."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import joined
from nbgui.core.io.annotations import ANNOTATION_SUFFIXES
from nbgui.core.io.arrays import cifar
from nbgui.core.io.arrays.family import Family, families, family_of, split_of
from nbgui.core.io.folders import contents, picture_folders, walk_pictures
from nbgui.core.io.formats import (
    AUXILIARY_SUFFIXES,
    ZIP,
    is_cifar_archive,
    is_data_file,
    is_packed_folder,
    is_table,
    is_zip,
    split_name,
)
from nbgui.core.io.labelling.from_paths import is_container
from nbgui.core.io.labelling.from_tables import possible_tables
from nbgui.core.io.naming import Name, title
from nbgui.core.io.parquet_pictures import holds_pictures, shards_of
from nbgui.core.io.picture_types import is_picture

_PICKLES = (".pkl", ".pickle", ".pkl.gz", ".pt", ".pth")
_ILLUSTRATIONS = 5
"""The most pictures beside a data file that are taken for illustrations, and not for the data."""


@dataclass(frozen=True)
class Location:
    """Where a data set lies, and what kind it is.

    `path` is a folder of pictures, a table, a CIFAR archive, or the first training file of a family of arrays.
    """

    kind: Literal["pictures", "table", "archive", "arrays"]
    path: Path
    family: Family | None = None
    zip_file: Path | None = None
    """The archive that `path` was unpacked from, if any."""

    @property
    def title(self) -> str:
        """The data set's name on screen. Files called only train_data.mat or the like go by their folder's name."""
        if self.zip_file:
            return title(self.zip_file.stem)
        if self.kind == "pictures":
            return title(self.path.name)
        stem = split_name(self.path.name)[0] if self.family else self.path.stem.removesuffix(".tar")
        if self.family and (self.family.test or not Name.of(stem).subject):
            subject = " ".join(Name.of(stem).subject)
            folder = self.path.parents[self.path.parent.name == "raw"].name
            return title(subject if subject[:1].isalpha() and not stem.startswith("data_batch") else folder or stem)
        return title(stem)


def locate(path: Path, progress: Progress = SILENT, encoding: str | None = None) -> Location:
    """Return the location of the data set that a file or a folder stands for. An archive is unpacked first.

    `encoding` is that of the names in a zip.
    """
    if is_zip(path) and not path.is_dir():
        return replace(_locate_folder(picture_root(path, progress, encoding), progress), zip_file=path)
    found = _locate_folder(path, progress) if path.is_dir() else _locate_file(path)
    if found.kind == "table" and holds_pictures(found.path):
        return Location("pictures", picture_root(first := shards_of(found.path)[0], progress), zip_file=first)
    return found


def picture_root(path: Path, progress: Progress, encoding: str | None = None) -> Path:
    """Return the path itself or, for an archive, the folder it unpacks to, inside any folders that only wrap it."""
    if not is_packed_folder(path):
        return path
    folder = ZIP.read(path, progress, encoding)
    while True:
        files, subfolders = contents(folder)
        if files or len(subfolders) != 1:
            return folder
        folder = subfolders[0]


def _locate_file(path: Path) -> Location:
    cifar.refuse_pickle(path.name)
    if split_name(path.name)[1]:
        family = family_of(path.name, _siblings(path))
        return Location("arrays", path.with_name(family.train.data[0]), family)
    if is_cifar_archive(path):
        return Location("archive", path)
    if is_table(path):
        return Location("table", path)
    if is_picture(path):
        raise NbguiError(
            tr("{name} is one picture: a data set is a folder with a subfolder for each class.", name=path.name)
        )
    if path.name.lower().endswith(_PICKLES):
        raise NbguiError(
            tr("{name} is a pickle, which can run code and is never loaded: save it with numpy.savez.", name=path.name)
        )
    if path.suffix.lower() in (*ZIP.suffixes, ".gz", ".bz2", ".xz", ".7z", ".rar"):
        raise NbguiError(tr("{name} is packed: unpack it, and open what comes out.", name=path.name))
    raise NbguiError(
        tr("{name} is not a data set: open a .mat, .npz, IDX or table file, or a folder of pictures.", name=path.name)
    )


def _siblings(path: Path) -> list[str]:
    try:
        return [file.name for file in contents(path.parent)[0]]
    except NbguiError:  # A file can be readable in a folder that is not.
        return []


def _locate_folder(folder: Path, progress: Progress) -> Location:
    files, subfolders = contents(folder)
    found = families([file.name for file in files])
    training = [family for family in found if split_of(family.train.data[0]) == "train"]
    training = [family for family in training if family.train.data == ("train_data.mat",)] or training
    main = [family for family in training if not _is_auxiliary(family.train.data[0])]
    if len(main) == 1:
        return Location("arrays", folder / main[0].train.data[0], main[0])
    pictured = picture_folders(folder)
    if len(pictured) == 1 and _is_wrapper(files, pictured[0]):
        return _locate_folder(pictured[0], progress)
    if len(pictured) > 1:
        return Location("pictures", folder)
    for file in files:
        cifar.refuse_pickle(file.name)
    choices = _data_files(files, training or found)
    pictures = sum(1 for _ in zip(range(_ILLUSTRATIONS + 1), walk_pictures(folder, progress), strict=False))
    only_labels = all(is_table(Path(name)) or _is_auxiliary(name) for name in choices)
    if (pictures > _ILLUSTRATIONS and only_labels) or (pictures and (not choices or _lists_labels(choices))):
        return Location("pictures", folder)
    if len(choices) > 1:
        shown = joined(choices[:5]) + "…" * (len(choices) > 5)
        raise NbguiError(tr("{folder} holds more than one data set: open one of {files}.", folder=folder, files=shown))
    if choices:
        return _locate_file(folder / choices[0])
    if len(subfolders) == 1 and not subfolders[0].is_symlink():
        return _locate_folder(subfolders[0], progress)
    raise NbguiError(tr("{folder} holds no data set: no pictures, no arrays and no table.", folder=folder))


def _is_wrapper(files: list[Path], inner: Path) -> bool:
    """Return whether the data set is in `inner`, the only subfolder with pictures, and needs none of the `files`."""
    if inner.is_symlink() or sum(map(is_picture, files)) > _ILLUSTRATIONS:
        return False
    deeper = picture_folders(inner)
    tables = [table.name for table in possible_tables(files, inner.parent)]
    if any(file.suffix.lower() in (*ANNOTATION_SUFFIXES, ".yaml", ".yml") for file in files) or _has_annotations(
        inner.parent
    ):
        return False
    if len(deeper) > 1:
        parts = all(
            is_container(each.name) or (Name.of(each.name).split and not picture_folders(each)) for each in deeper
        )
        return not (tables and (parts or _lists_labels(tables)))
    return not any(map(is_data_file, files)) and bool(deeper or possible_tables(contents(inner)[0], inner))


def _has_annotations(folder: Path) -> bool:
    return any(each.name.lower() in ("annotations", "labels") for each in contents(folder)[1])


def _data_files(files: list[Path], found: list[Family]) -> list[str]:
    """Return the names of the files that could each be the folder's data set."""
    names = [family.train.data[0] for family in found] or [file.name for file in files if split_name(file.name)[1]]
    names += [file.name for file in files if is_data_file(file) and not split_name(file.name)[1]]
    later_shards = {each.name for file in files[:200] if holds_pictures(file) for each in shards_of(file)[1:]}
    names = [name for name in names if not name.lower().endswith(".txt") and name not in later_shards]
    names = [name for name in names if not _is_auxiliary(name)] or names
    training = [name for name in names if Name.of(Path(name).stem).split == "train"]
    return training if len(training) == 1 else names


def _is_auxiliary(name: str) -> bool:
    return name.lower().endswith(AUXILIARY_SUFFIXES)


def _lists_labels(names: list[str]) -> bool:
    """Return whether any of the files is a table whose name says that it labels something else."""
    paths = [path for path in map(Path, names) if is_table(path)]
    return any(Name.of(path.stem).content == "labels" or "annotation" in path.stem.lower() for path in paths)
