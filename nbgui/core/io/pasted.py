"""Files for pictures that arrive without one, so that they take the same route as all others."""

import hashlib
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.atomic import replacing
from nbgui.core.base.locations import cache_folder, user_folder
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.images import encode_png

_RECENT = 50


def store(content: bytes) -> Path:
    """A file in the cache, which holds the latest few."""
    folder = cache_folder() / "pasted"
    path = _write(folder, content)
    for old in sorted(folder.glob("Pasted *"), key=lambda file: file.stat().st_mtime_ns)[:-_RECENT]:
        old.unlink(missing_ok=True)
    return path


def keep(path: Path) -> Path:
    """A lasting copy of a stored picture; any other file stays where it is."""
    if path.parent != cache_folder() / "pasted" or not path.exists():
        return path
    return _write(user_folder() / "pasted", path.read_bytes())


def file_of(pictures: Pictures, row: int) -> Path:
    """The picture's own file or, for an array's row, a lasting one."""
    return pictures.path(row) or _write(user_folder() / "pasted", encode_png(pictures.view(row, limits.PICTURE_PIXELS)))


def _write(folder: Path, content: bytes) -> Path:
    path = folder / f"Pasted {hashlib.sha256(content).hexdigest()[:12]}.png"
    with replacing(path) as file:
        file.write(content)
    return path
