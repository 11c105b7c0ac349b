"""Copying pictures into one folder for each class."""

import itertools
import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.atomic import remove_abandoned_drafts, write_new
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.images import encode_png
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.project.project import Project

UNSURE = "Unsure"
NONE_OF_THESE = "None of these"
"""The folder for pictures that the user said are in no class."""

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|\Z)", re.IGNORECASE)
_LONGEST_FOLDER = 60


def sort_into_folders(
    pictures: Pictures, final: FinalLabels, target: Path, least_confidence: float, progress: Progress = SILENT
) -> Counter[str]:
    """Copy each picture into its label's folder or `UNSURE`, and return the count for each folder.

    Nothing is overwritten or copied twice.
    """
    folders, unsure = [*_folder_names(final.classes), NONE_OF_THESE], final.unsure(least_confidence)
    counts: Counter[str] = Counter()
    for row in range(len(pictures)):
        progress.step(tr("Copying pictures"), row, len(pictures))
        folder = UNSURE if unsure[row] else folders[final.labels[row]]
        try:
            if folder not in counts:
                remove_abandoned_drafts(target / folder)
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


def refuse_own_folder(project: Project | None, target: Path) -> None:
    """Refuse a target inside one of the project's folders, where the copies would be taken for new pictures."""
    for source in project.record.sources if project else ():
        if source.holds_files and Path(os.path.realpath(target)).is_relative_to(os.path.realpath(source.path)):
            raise NbguiError(
                tr(
                    "The copies would be taken for new pictures in {folder}: choose a folder outside it.",
                    folder=source.path,
                )
            )


def _folder_names(classes: Sequence[str]) -> list[str]:
    """Return a folder name for each class. They differ even where letter case and Unicode form are ignored."""
    taken = {_compared(UNSURE), _compared(NONE_OF_THESE)}
    folders = []
    for name in classes:
        choices = _numbered(_portable(name[:_LONGEST_FOLDER]))
        folders.append(next(choice for choice in choices if _compared(choice) not in taken))
        taken.add(_compared(folders[-1]))
    return folders


def _compared(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def _portable(name: str) -> str:
    """Return the name in a form that every file system takes, and that no system hides."""
    plain = _FORBIDDEN.sub("_", name).strip(" .") or "_"
    return f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain


def _numbered(stem: str, suffix: str = "") -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem} ({number}){suffix}" for number in itertools.count(2))


def _copy(pictures: Pictures, row: int, folder: Path) -> None:
    source = pictures.path(row)
    content = source.read_bytes() if source else encode_png(pictures.view(row, limits.PICTURE_PIXELS))
    original = Path(_portable(source.name if source else f"{pictures.name(row)}.png"))
    folder.mkdir(parents=True, exist_ok=True)
    for name in _numbered(original.stem, original.suffix):
        copy = folder / name
        if copy.is_file() and copy.stat().st_size == len(content) and copy.read_bytes() == content:
            return
        if os.path.lexists(copy):
            continue
        try:
            write_new(copy, content)
        except FileExistsError:
            continue
        if source:
            with suppress(OSError):  # Memory cards and network drives may not keep dates or permissions.
                shutil.copystat(source, copy)
        return
