"""Copying pictures into one folder for each answer."""

import itertools
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.images import encode_png
from nbgui.core.models.final_labels import FinalLabels

UNSURE = "Unsure"

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|\Z)", re.IGNORECASE)


def sort_into_folders(
    pictures: Pictures, final: FinalLabels, target: Path, least_confidence: float, progress: Progress = SILENT
) -> Counter[str]:
    """Copy each picture under its label or `UNSURE`, and count by folder. Nothing is overwritten or copied twice."""
    folders, unsure = _folder_names(final.classes), final.unsure(least_confidence)
    counts: Counter[str] = Counter()
    for row in range(len(pictures)):
        progress.step(tr("Copying pictures"), row, len(pictures))
        folder = UNSURE if unsure[row] else folders[final.labels[row]]
        try:
            _copy(pictures, row, target / folder)
        except OSError as error:
            raise NbguiError(
                tr_count(
                    "Stopped after {count:,} picture, at {name}: {reason}.",
                    "Stopped after {count:,} pictures, at {name}: {reason}.",
                    row,
                    name=pictures.name(row),
                    reason=error.strerror,
                )
            ) from error
        counts[folder] += 1
    return counts


def _folder_names(classes: Sequence[str]) -> list[str]:
    """Names that every file system takes, and that differ even where it ignores letter case."""
    taken = {UNSURE.casefold()}
    folders = []
    for name in classes:
        plain = _FORBIDDEN.sub("_", name)[:60].strip(" .") or "_"
        plain = f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain
        folders.append(next(choice for choice in _numbered(plain) if choice.casefold() not in taken))
        taken.add(folders[-1].casefold())
    return folders


def _numbered(stem: str, suffix: str = "") -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem} ({number}){suffix}" for number in itertools.count(2))


def _copy(pictures: Pictures, row: int, folder: Path) -> None:
    source = pictures.path(row)
    content = source.read_bytes() if source else encode_png(pictures.view(row, limits.PICTURE_PIXELS))
    original = source or Path(f"{pictures.name(row)}.png")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _numbered(original.stem, original.suffix):
        copy = folder / name
        try:
            file = copy.open("xb")
        except FileExistsError:
            if copy.is_file() and copy.stat().st_size == len(content) and copy.read_bytes() == content:
                return
            continue
        try:
            with file:
                file.write(content)
        except OSError:
            copy.unlink()
            raise
        if source:
            with suppress(OSError):  # Memory cards and network drives may not keep dates or permissions.
                shutil.copystat(source, copy)
        return
