"""From whatever was named to the files of its data set, by their names alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nbgui.core.base.errors import NbguiError
from nbgui.core.io.arrays import cifar
from nbgui.core.io.arrays.family import Family, families, family_of, split_of
from nbgui.core.io.arrays.formats import is_archive, split_name
from nbgui.core.io.folders import contents, is_picture
from nbgui.core.io.naming import Name, title
from nbgui.core.io.options import NoClassesError
from nbgui.core.io.picture_folders import class_folders
from nbgui.core.io.tables.datasets import TABLE_SUFFIXES

_PICKLES = (".pkl", ".pickle", ".pkl.gz", ".pt", ".pth")


@dataclass(frozen=True)
class Location:
    """`path` is a folder of pictures, a table, an archive, or the first training file of a family of array files."""

    kind: Literal["pictures", "table", "archive", "arrays"]
    path: Path
    family: Family | None = None

    @property
    def title(self) -> str:
        """Files called only train_data.mat or the like go by their folder's name."""
        if self.kind == "pictures":
            return title(self.path.name)
        stem = split_name(self.path.name)[0] if self.family else self.path.stem.removesuffix(".tar")
        if self.family and (self.family.test or not Name.of(stem).subject):
            subject = " ".join(Name.of(stem).subject)
            folder = self.path.parents[self.path.parent.name == "raw"].name
            return title(subject if subject[:1].isalpha() and not stem.startswith("data_batch") else folder or stem)
        return title(stem)


def is_data_file(path: Path) -> bool:
    """Whether its name is that of an array file, an archive or a table."""
    return bool(split_name(path.name)[1]) or is_archive(path) or path.suffix.lower() in TABLE_SUFFIXES


def locate(path: Path) -> Location:
    return _locate_folder(path) if path.is_dir() else _locate_file(path)


def _locate_file(path: Path) -> Location:
    cifar.refuse_pickle(path.name)
    if split_name(path.name)[1]:
        family = family_of(path.name, _siblings(path))
        return Location("arrays", path.with_name(family.train.data[0]), family)
    if is_archive(path):
        return Location("archive", path)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return Location("table", path)
    if is_picture(path):
        raise NbguiError(f"{path.name} is one picture: a data set is a folder with a subfolder for each class.")
    if path.name.lower().endswith(_PICKLES):
        raise NbguiError(f"{path.name} is a pickle, which can run code and is never loaded: save it with numpy.savez.")
    if path.suffix.lower() in (".zip", ".gz", ".7z", ".rar"):
        raise NbguiError(f"{path.name} is packed: unpack it, and open what comes out.")
    raise NbguiError(f"{path.name} is not a data set: open a .mat, .npz, IDX or table file, or a folder of pictures.")


def _siblings(path: Path) -> list[str]:
    try:
        return [file.name for file in contents(path.parent)[0]]
    except NbguiError:  # A file can be readable in a folder that is not.
        return []


def _locate_folder(folder: Path) -> Location:
    files, subfolders = contents(folder)
    found = families([file.name for file in files])
    training = [family for family in found if split_of(family.train.data[0]) == "train"]
    training = [family for family in training if family.train.data == ("train_data.mat",)] or training
    if len(training) == 1:
        return Location("arrays", folder / training[0].train.data[0], training[0])
    classes = class_folders(folder)
    if len(classes) > 1:
        return Location("pictures", folder)
    if classes and not classes[0].is_symlink() and len(class_folders(classes[0])) > 1:
        return _locate_folder(classes[0])
    for file in files:
        cifar.refuse_pickle(file.name)
    others = [file.name for file in files if is_data_file(file) and not split_name(file.name)[1]]
    choices = [family.train.data[0] for family in training or found]
    choices = choices or [file.name for file in files if split_name(file.name)[1]]
    choices += [name for name in others if not name.lower().endswith(".txt")]
    if len(choices) > 1:
        shown = ", ".join(choices[:5]) + "…" * (len(choices) > 5)
        raise NbguiError(f"{folder} holds more than one data set: open one of {shown}.")
    if choices:
        return _locate_file(folder / choices[0])
    if classes:
        return Location("pictures", folder)
    if len(subfolders) == 1 and not subfolders[0].is_symlink():
        return _locate_folder(subfolders[0])
    if any(map(is_picture, files)):
        raise NoClassesError(f"{folder} holds pictures but no classes: put each class's pictures in a subfolder.")
    raise NbguiError(f"{folder} holds no data set: no train_data.mat, no IDX files and no subfolders of pictures.")
