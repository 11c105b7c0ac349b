"""Files for pictures that arrive without one, so that they take the same route as all others."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.locations import cache_folder
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.images import encode_png

_RECENT = 50


def store(content: bytes) -> Path:
    """Write a pasted picture to the cache, which keeps only the latest `_RECENT`, and return its path."""
    folder = cache_folder() / "pasted"
    path = write(folder, content)
    for old in sorted(folder.glob("Pasted *"), key=lambda file: file.stat().st_mtime_ns)[:-_RECENT]:
        old.unlink(missing_ok=True)
    return path


def keep(path: Path, folder: Path) -> Path:
    """Return a lasting copy in `folder` of a picture that `store` wrote. Any other path is returned as it is."""
    if path.parent != cache_folder() / "pasted" or not path.exists():
        return path
    return write(folder, path.read_bytes())


def files_of(pictures: Pictures, rows: Sequence[int], folder: Path) -> list[Path]:
    """Return the pictures' own files or, for an array's rows, new ones written in `folder`."""
    return [pictures.path(row) or write(folder, encode_png(pictures.view(row, limits.PICTURE_PIXELS))) for row in rows]


def write(folder: Path, content: bytes) -> Path:
    """Write a file in `folder`, named after the hash of its content, and return its path."""
    path = folder / f"Pasted {hashlib.sha256(content).hexdigest()[:12]}.png"
    with atomic_write(path) as file:
        file.write(content)
    return path
