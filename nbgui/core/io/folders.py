"""Finding files in folders, in natural order and without hidden files, system files or other programs' previews."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.companions import Photos
from nbgui.core.io.naming import natural_key
from nbgui.core.io.picture_types import is_picture, is_unsupported

_SYSTEM_NAMES = {
    *("__macosx", "__pycache__", "$recycle.bin", "system volume information", "lost+found", "network trash folder"),
    *("@eadir", "@__thumb", "@transcode", "@recycle", "#recycle", "@sharebin"),
    *("#snapshot", "@recently-snapshot", "~snapshot", "~snapsht"),
}
_LIGHTROOM_DATA = (".lrdata", ".lrcat-data")
_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_ORIGINALS = ("originals", "masters")


def library_of(path: Path) -> Path | None:
    """Return the Apple Photos or Lightroom library that the path lies in, if any. Nothing in one may be changed."""
    real = Path(os.path.realpath(path))
    return next(
        (each for each in (real, *real.parents) if each.name.lower().endswith(_LIBRARIES + _LIGHTROOM_DATA)), None
    )


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's files and its subfolders. A broken or circular link counts as a file, so it is reported."""
    try:
        with os.scandir(folder) as scan:
            entries = [entry for entry in scan if _is_listed(entry.name.lower(), folder.name.lower())]
    except OSError as error:
        raise NbguiError(
            tr("Cannot open the folder {folder}: {reason}.", folder=folder, reason=error.strerror)
        ) from error
    files, subfolders = [], []
    for entry in sorted(entries, key=lambda entry: natural_key(entry.name)):
        path = folder / entry.name
        try:
            if entry.is_dir():
                subfolders.append(path)
            elif entry.is_file() or not path.exists():
                files.append(path)
        except OSError:
            files.append(path)
    return files, subfolders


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
    return (path for _, files in walk_folders(folder, progress) for path in Photos.among(files).pictures)


def walk_files(folder: Path, progress: Progress = SILENT) -> Iterator[Path]:
    return (path for _, files in walk_folders(folder, progress) for path in files)


def walk_folders(folder: Path, progress: Progress = SILENT) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with its files. A link that leads back up, or to a folder already walked, is not followed."""
    waiting, seen = [folder], set(folder.resolve().parents)
    while waiting:
        progress.step(tr("Looking for pictures"))
        current = waiting.pop()
        if current.resolve() not in seen:
            seen.add(current.resolve())
            files, subfolders = contents(current)
            yield current, files
            waiting += reversed(subfolders)
