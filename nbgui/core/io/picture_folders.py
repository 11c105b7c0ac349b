"""A folder with one subfolder of pictures for each class, perhaps under folders for training and for test."""

from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Dataset, Samples, Skipped
from nbgui.core.io.file_pictures import Known, open_pictures
from nbgui.core.io.folders import contents, has_pictures, is_picture, walk_pictures
from nbgui.core.io.naming import Name
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.part import Part, Parts, check_classes


def read_parts(root: Path, options: ReadOptions, progress: Progress, known: Known) -> Parts:
    """The training set and, unless the options name another, its test set. Ids are paths under `root`."""
    train, test, unused = _splits(root)
    if options.test is not None:
        return _part(train, root, progress, known), None
    return _part(train, root, progress, known, unused), _part(test, root, progress, known) if test else None


def read_test(root: Path, progress: Progress, known: Known) -> Part:
    """The test set or, where there is none, all the pictures. Ids are absolute, lest they be a training picture's."""
    train, test, _ = _splits(root)
    return _part(test or train, None, progress, known)


def class_folders(folder: Path) -> list[Path]:
    return [subfolder for subfolder in contents(folder)[1] if has_pictures(subfolder)]


def _splits(root: Path) -> tuple[Path, Path | None, tuple[str, ...]]:
    """The folders of training and of test classes, and a note on any left over. A class, too, may be called train."""
    folders = class_folders(root)
    splits = {folder: Name.of(folder.name).split for folder in sorted(folders, key=lambda folder: len(folder.name))}
    train, test, val = (
        next((folder for folder, split in splits.items() if split == wanted and class_folders(folder)), None)
        for wanted in ("train", "test", "val")
    )
    among_classes = len(folders) > 2 and sum(map(bool, splits.values())) == 1
    if train is None or among_classes:
        return root, None, ()
    test = test or val
    unused = ", ".join(f"{folder.name}/" for folder in folders if folder not in (train, test))
    return _unwrapped(train), test and _unwrapped(test), (f"Not used: {unused}.",) if unused else ()


def _unwrapped(folder: Path) -> Path:
    """Unpacking an archive often gives train/train/."""
    inner = class_folders(folder)
    return inner[0] if [each.name for each in inner] == [folder.name] and class_folders(inner[0]) else folder


def _part(folder: Path, root: Path | None, progress: Progress, known: Known, notes: tuple[str, ...] = ()) -> Part:
    classes = class_folders(folder)
    check_classes(len(classes), folder.name)
    label_of = {path: label for label, each in enumerate(classes) for path in walk_pictures(each, progress)}
    pictures, skipped = open_pictures(list(label_of), progress, root, known)
    if not len(pictures):
        cause = f" ({Path(skipped[0].input).name}: {skipped[0].reason})" if skipped else ""
        raise NbguiError(f"No picture in the class folders of {folder} can be read{cause}.")
    loose = tuple(Skipped(str(file), "it is in no class's folder") for file in contents(folder)[0] if is_picture(file))
    labels = np.array([label_of[pictures.path(row)] for row in range(len(pictures))], np.intp)
    names = tuple(legible(each.name) for each in classes)
    return Part(Dataset("", names, Samples(pictures, labels), None, "none", notes=notes, skipped=skipped + loose))
