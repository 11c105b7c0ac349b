"""Writing a file so that it is either wholly new or wholly as it was."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nbgui.core.base.errors import NbguiError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path`, or of what it links to, once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not path.is_file():
            raise NbguiError(f"Could not save {path}: it is a folder or a device, and not a file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise NbguiError(f"Could not save {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
