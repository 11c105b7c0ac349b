"""Finding files in folders, in natural order and without hidden or system files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.naming import natural_key
from nbgui.core.io.picture_types import is_picture, is_unsupported

__all__ = ["contents", "find_pictures", "has_pictures", "is_picture", "picture_folders", "walk_files", "walk_pictures"]

_SYSTEM_NAMES = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "system volume information", "lost+found"}


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's files and its subfolders. A broken or circular link counts as a file, so it is reported."""
    try:
        with os.scandir(folder) as scan:
            entries = [entry for entry in scan if entry.name[0] != "." and entry.name.lower() not in _SYSTEM_NAMES]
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
    return filter(is_picture, walk_files(folder, progress))


def walk_files(folder: Path, progress: Progress = SILENT) -> Iterator[Path]:
    """Yield every file under the folder. A link that leads back up, or to a folder already walked, is not followed."""
    waiting, seen = [folder], set(folder.resolve().parents)
    while waiting:
        progress.step(tr("Looking for pictures"))
        current = waiting.pop()
        if current.resolve() not in seen:
            seen.add(current.resolve())
            files, subfolders = contents(current)
            yield from files
            waiting += reversed(subfolders)
