"""Finding files in folders, in the order that people expect and without the litter."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.images import PICTURE_SUFFIXES

_LITTER = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "system volume information", "lost+found"}


def natural(text: str) -> tuple[list[str | int], str]:
    """A key that sorts "cat 2" before "Cat 10"."""
    pieces = re.split(r"(\d{1,18})", text.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], text


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's files and its subfolders. A broken link counts as a file, so that it is reported."""
    try:
        with os.scandir(folder) as scan:
            entries = [entry for entry in scan if entry.name[0] != "." and entry.name.lower() not in _LITTER]
        entries.sort(key=lambda entry: natural(entry.name))
        files = [folder / entry.name for entry in entries if entry.is_file() or not Path(entry).exists()]
        return files, [folder / entry.name for entry in entries if entry.is_dir()]
    except OSError as error:
        raise NbguiError(f"Cannot open the folder {folder}: {error.strerror}.") from error


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def has_pictures(folder: Path) -> bool:
    """Quick where the folder itself holds some, however many."""
    with suppress(OSError), os.scandir(folder) as scan:
        if any(is_picture(Path(entry.name)) and entry.name[0] != "." and entry.is_file() for entry in scan):
            return True
    return any(walk_pictures(folder))


def find_pictures(paths: Sequence[Path], progress: Progress = SILENT) -> list[Path]:
    """Files as they are given, and in each folder's place the pictures under it."""
    return [found for path in paths for found in (walk_pictures(path, progress) if path.is_dir() else [path])]


def walk_pictures(folder: Path, progress: Progress = SILENT) -> Iterator[Path]:
    """A link that leads back up, or to a folder already walked, is not followed."""
    waiting, seen = [folder], set(folder.resolve().parents)
    while waiting:
        progress.step("Looking for pictures")
        current = waiting.pop()
        if current.resolve() not in seen:
            seen.add(current.resolve())
            files, subfolders = contents(current)
            yield from filter(is_picture, files)
            waiting += reversed(subfolders)
