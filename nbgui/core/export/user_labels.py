"""Finding, among the pictures that were classified, those that the user has labelled."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.project.catalogue import is_overwritten
from nbgui.core.project.labels import NONE_OF_THESE, is_labelled
from nbgui.core.project.project import Project

_PASTED = "Pasted "
"""The start of the name of the file that an array's picture gets when it joins a data set."""

_Key = TypeVar("_Key", bound=Hashable)


def user_labels(project: Project | None, source: Source, progress: Progress = SILENT) -> list[str | None]:
    """Return each picture's class in the project, "" for "none of these", or None; an empty list for a table.

    A picture is recognised by its path, or else by its content where all the copies of that have one label.
    """
    if project is None or project.is_table or not isinstance(source, Pictures):
        return []
    labelled = np.flatnonzero(is_labelled(project.labels)).tolist()
    rows = np.array([row for row in labelled if not _is_overwritten(project, row)], np.intp)
    names = cast(list[str], label_names(project, rows))
    match = _match_files if source.native is None else _match_pixels
    found = match(source, project.pictures.take(rows), names, progress)
    return [found.get(row) for row in range(len(source))]


def label_names(project: Project, rows: Rows) -> list[str | None]:
    """Return the class of each of those pictures of the project, "" for "none of these", or None for no label."""
    names = dict(enumerate(project.classes)) | {NONE_OF_THESE: ""}
    return [names.get(label) for label in project.labels[rows].tolist()]


def _is_overwritten(project: Project, row: int) -> bool:
    file = project.record.files.get(project.pictures.id(row))
    return file is not None and is_overwritten(file)


def _match_files(new: Pictures, known: Pictures, names: list[str], progress: Progress) -> dict[int, str]:
    def places(pictures: Pictures) -> dict[int, tuple[Path, int]]:
        files = (row for row in range(len(pictures)) if pictures.path(row))
        return _keys(files, lambda row: _path_and_size(cast(Path, pictures.path(row))), progress)

    def digests(pictures: Pictures, files: Mapping[int, tuple[Path, int]]) -> dict[int, bytes]:
        return _keys((row for row, (_, size) in files.items() if size in sizes), pictures.digest, progress)

    new_files, known_files = places(new), places(known)
    found = _join(new_files, known_files, names)
    rest = {row: place for row, place in new_files.items() if row not in found}
    sizes = {size for _, size in rest.values()} & {size for _, size in known_files.values()}
    return found | _join(digests(new, rest), digests(known, known_files), names)


def _match_pixels(new: Pictures, known: Pictures, names: list[str], progress: Progress) -> dict[int, str]:
    rows = (row for row in range(len(known)) if not known.path(row) or known.name(row).startswith(_PASTED))
    if not (known_keys := _keys(rows, lambda row: _pixel_digest(known, row), progress)):
        return {}
    return _join(_keys(range(len(new)), lambda row: _pixel_digest(new, row), progress), known_keys, names)


def _path_and_size(path: Path) -> tuple[Path, int]:
    return path.resolve(), path.stat().st_size


def _pixel_digest(pictures: Pictures, row: int) -> tuple[tuple[int, ...], bytes]:
    pixels = pictures.view(row, limits.PICTURE_PIXELS)
    return pixels.shape, hashlib.sha256(pixels.tobytes()).digest()


def _keys(rows: Iterable[int], key: Callable[[int], _Key], progress: Progress) -> dict[int, _Key]:
    """Return each row's key, leaving out the pictures whose files cannot be read."""
    keys = {}
    for row in rows:
        progress.check()
        with suppress(OSError, NbguiError):
            keys[row] = key(row)
    return keys


def _join(new: Mapping[int, _Key], known: Mapping[int, _Key], names: list[str]) -> dict[int, str]:
    """Return the class of each new row whose key is that of known rows, if those are all of one class."""
    classes = defaultdict(set)
    for row, key in known.items():
        classes[key].add(names[row])
    return {row: name for row, key in new.items() if len(classes[key]) == 1 for name in classes[key]}
