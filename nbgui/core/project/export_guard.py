"""The check that every export passes first, so that a result never replaces a file that it was made from."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.folders import library_of, walk_pictures
from nbgui.core.io.loading import data_files
from nbgui.core.io.locating import locate
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_folders import takes_labels_from
from nbgui.core.project.packs import is_pack, unpacking_folder
from nbgui.core.project.project import Project

_Name = str | os.PathLike[str]
_IsTarget = Callable[[_Name], bool]
_ANSWERS = "input,row,label,confidence,".encode("utf-8-sig")


def guard_export(target: _Name | None, *, project: Project | None = None, inputs: Iterable[_Name | None] = ()) -> None:
    """Raise `NbguiError` if writing to `target` would replace a file that is being read.

    Files are compared as `os.path.samefile` does, so links and letter case hide nothing. Where `target` does not
    exist, no other file is looked at.

    Parameters
    ----------
    target : path or None
        The file that is about to be written. None passes.
    project : Project, optional
        Its file, the pack that it came from, its pictures and the files of its data are protected.
    inputs : iterable of paths, optional
        Other files to protect, such as `Dataset.inputs`. A folder stands for its pictures and their table of labels.
        None is ignored.
    """
    if target is not None and (library := library_of(Path(target))):
        raise NbguiError(tr("Nothing may be written inside the library {name}: choose another folder.", name=library))
    if target is None or not os.path.isfile(real := Path(os.path.realpath(target))):  # noqa: PTH113  # Path's may raise.
        return
    is_target = partial(_has_status, real.stat())
    if project and (_project_reads(project, is_target) or _is_unpacked_from(project, real)):
        raise NbguiError(tr("{path} is part of the project: choose another name.", path=target))
    if any(_input_reads(Path(name), real, is_target) for name in filter(None, inputs)):
        raise NbguiError(tr("{path} is also an input: choose another name for the result.", path=target))


def _has_status(status: os.stat_result, name: _Name) -> bool:
    try:
        return os.path.samestat(status, os.stat(name))  # noqa: PTH116  # Much faster than Path.
    except (OSError, ValueError):
        return False


def _input_reads(path: Path, target: Path, is_target: _IsTarget) -> bool:
    """Return whether the target is that file, or one of that folder's pictures, or the table that labels them.

    Earlier answers in the folder read like such a table, and may be replaced.
    """
    with suppress(NbguiError, OSError):  # Reading the input says what is wrong with it.
        if not path.is_dir():
            return is_target(path)
        if any(map(is_target, walk_pictures(path))):
            return True
        with target.open("rb") as file:
            return not file.read(64).startswith(_ANSWERS) and takes_labels_from(path, is_target, ReadOptions())
    return False


def _project_reads(project: Project, is_target: _IsTarget) -> bool:
    """Return whether the target is the project's file or one that the project reads.

    Only pictures in the catalogue count, so a picture that was exported among them since may be exported again.
    """
    options = project.options
    data = [(each.path, options) for each in project.record.sources if not (each.holds_files and each.unlabelled)]
    if options.test not in (None, "none"):
        data.append((str(options.test), replace(options, labels_from=None)))
    return (
        (project.file is not None and is_target(project.file.path))
        or any(map(is_target, project.record.paths()))
        or any(_data_reads(name, its_options, is_target) for name, its_options in data)
    )


def _data_reads(data: str, options: ReadOptions, is_target: _IsTarget) -> bool:
    try:
        if files := data_files(data):
            return any(map(is_target, files))
        return takes_labels_from(locate(Path(data)).path, is_target, options)
    except NbguiError:  # The data has gone, or reading it says what is wrong.
        return False


def _is_unpacked_from(project: Project, pack: Path) -> bool:
    """Return whether the project came from that pack. Only the name of the project's folder records that."""
    return is_pack(pack) and project.origin.startswith(str(unpacking_folder(pack)))
