"""Files for pictures that arrive without one, so that they take the same route as all others."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.atomic import replacing
from nbgui.core.base.locations import cache_folder
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.images import encode_png

_RECENT = 50


def store(content: bytes) -> Path:
    """A file in the cache, which holds the latest few."""
    folder = cache_folder() / "pasted"
    path = write(folder, content)
    for old in sorted(folder.glob("Pasted *"), key=lambda file: file.stat().st_mtime_ns)[:-_RECENT]:
        old.unlink(missing_ok=True)
    return path


def keep(path: Path, folder: Path) -> Path:
    """A lasting copy of a stored picture, in that folder; any other file stays where it is."""
    if path.parent != cache_folder() / "pasted" or not path.exists():
        return path
    return write(folder, path.read_bytes())


def files_of(pictures: Pictures, rows: Sequence[int], folder: Path) -> list[Path]:
    """The pictures' own files or, for an array's rows, new ones in that folder."""
    return [pictures.path(row) or write(folder, encode_png(pictures.view(row, limits.PICTURE_PIXELS))) for row in rows]


def write(folder: Path, content: bytes) -> Path:
    """A file in that folder, named after its content."""
    path = folder / f"Pasted {hashlib.sha256(content).hexdigest()[:12]}.png"
    with replacing(path) as file:
        file.write(content)
    return path
