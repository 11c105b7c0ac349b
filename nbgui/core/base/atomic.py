"""Writing a file so that it is either wholly new or wholly as it was."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr

_LOCKED = (5, 32, 33)  # Windows's codes for replacing a file that is open.
_TRIES = 6


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path`, or of what it links to, once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not path.is_file():
            raise NbguiError(tr("Could not save {path}: it is a folder or a device, and not a file.", path=path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _move(draft, target)
    except OSError as error:
        raise NbguiError(tr("Could not save {path}: {reason}.", path=path, reason=error.strerror or error)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _move(draft: Path, target: Path) -> None:
    """Windows replaces no file that is open. A virus scanner lets go in a moment; a spreadsheet must be closed."""
    for attempt in range(_TRIES):
        try:
            draft.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _LOCKED:
                raise
            time.sleep(0.05 * attempt)
    raise NbguiError(tr("Could not save {path}: it is read-only, or open in another program.", path=target))
