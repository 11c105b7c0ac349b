"""Finding files in folders, in natural order and without hidden files, system files or other programs' previews."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.companions import Photos
from nbgui.core.io.naming import natural_key
from nbgui.core.io.picture_types import PICTURE_SUFFIXES, RAW_SUFFIXES, is_picture, is_unsupported, suffix_of

_SYSTEM_NAMES = {
    *("__macosx", "__pycache__", "$recycle.bin", "system volume information", "lost+found", "network trash folder"),
    *("@eadir", "@__thumb", "@transcode", "@recycle", "#recycle", "@sharebin"),
    *("#snapshot", "@recently-snapshot", "~snapshot", "~snapsht"),
}
_LIGHTROOM_DATA = (".lrdata", ".lrcat-data")
_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_ORIGINALS = ("originals", "masters")
_COUNTED = PICTURE_SUFFIXES - RAW_SUFFIXES
"""Raw files may be companions, so they are counted only once they are in a project."""


def check_picture_count(count: int, where: str) -> None:
    if count > limits.PICTURES:
        text = tr("{name} has more than the limit of {limit:,} pictures.", name=where, limit=limits.PICTURES)
        raise NbguiError(text)


def library_of(path: Path) -> Path | None:
    """Return the Apple Photos or Lightroom library that the path lies in, if any. Nothing in one may be changed."""
    real = Path(os.path.realpath(path))
    return next(
        (each for each in (real, *real.parents) if each.name.lower().endswith(_LIBRARIES + _LIGHTROOM_DATA)), None
    )


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's files and its subfolders. A broken or circular link counts as a file, so it is reported."""
    names, subfolders = _listing(folder)
    return _paths(folder, names), subfolders


def _paths(folder: Path, names: list[str]) -> list[Path]:
    return [folder / name for name in sorted(names, key=natural_key)]


def _listing(folder: Path) -> tuple[list[str], list[Path]]:
    """Return the names of a folder's files, in no order, and its subfolders."""
    files, subfolders, own_name = [], [], folder.name.lower()
    try:
        with os.scandir(folder) as scan:
            entries = [entry for entry in scan if _is_listed(entry.name.lower(), own_name)]
    except OSError as error:
        raise NbguiError(
            tr("Cannot open the folder {folder}: {reason}.", folder=folder, reason=error.strerror)
        ) from error
    for entry in entries:
        try:
            if entry.is_file() or not Path(entry).exists():
                files.append(entry.name)
            elif entry.is_dir():
                subfolders.append(entry.name)
        except OSError:
            files.append(entry.name)
    return files, _paths(folder, subfolders)


def _is_listed(name: str, folder: str) -> bool:
    if folder.endswith(_LIBRARIES):
        return name in _ORIGINALS
    return name[0] != "." and name not in _SYSTEM_NAMES and not name.endswith(_LIGHTROOM_DATA)


def has_pictures(folder: Path) -> bool:
    """Return whether any picture under the folder may be readable. It is quick where the folder itself holds some."""

    def counts(path: Path) -> bool:
        return path.name[0] != "." and is_picture(path) and not is_unsupported(path)

    with suppress(OSError), os.scandir(folder) as scan:
        if any(entry.is_file() and counts(Path(entry)) for entry in scan):
            return True
    return any(map(counts, walk_files(folder)))


def picture_folders(folder: Path) -> list[Path]:
    """Return the subfolders that hold pictures, at any depth."""
    return [subfolder for subfolder in contents(folder)[1] if has_pictures(subfolder)]


def find_pictures(paths: Sequence[Path], progress: Progress = SILENT) -> list[Path]:
    """Return the paths, with each folder replaced by the pictures under it. Files are kept, whatever their type."""
    return [found for path in paths for found in (walk_pictures(path, progress) if path.is_dir() else [path])]


def walk_pictures(folder: Path, progress: Progress = SILENT) -> Iterator[Path]:
    """Yield the file that stands for each photo under the folder."""
    return (path for listing in walk_folders(folder, progress) for path in Photos.in_folders([listing]).pictures)


def walk_files(folder: Path, progress: Progress = SILENT) -> Iterator[Path]:
    return (path for listing in walk_folders(folder, progress) for path in _paths(*listing))


def walk_folders(folder: Path, progress: Progress = SILENT) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder with the names of its files, and refuse as soon as there are too many pictures.

    A link that leads back up, or to a folder already walked, is not followed.
    """
    waiting, seen, count, uncounted = [folder], set(folder.resolve().parents), 0, list[str]()
    while waiting:
        progress.step(tr("Looking for pictures"))
        current = waiting.pop()
        if current.resolve() not in seen:
            seen.add(current.resolve())
            files, subfolders = _listing(current)
            uncounted += files
            if count + len(uncounted) > limits.PICTURES:
                count, uncounted = count + sum(suffix_of(name) in _COUNTED for name in uncounted), []
                check_picture_count(count, folder.name)
            yield current, files
            waiting += reversed(subfolders)
