"""Writing a file so that it is either wholly new or wholly as it was, even if the program is killed.

On Linux a draft has no name until it is complete, so it vanishes with its writer. Where that cannot be had, a draft
is a hidden file with a lock file beside it. The system releases the lock when the writer ends, and that tells an
abandoned draft from one that is being written.
"""

import errno
import os
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr

if sys.platform != "win32":
    import fcntl

_PREFIX = ".nbgui-"
_OPEN_FILES = Path("/proc/self/fd")
_LOCKED = (5, 32, 33)  # Windows's codes for replacing a file that is open.
_TRIES = 6


@contextmanager
def atomic_write(path: Path, *, tidy: bool = True) -> Iterator[BinaryIO]:
    """Yield a file to write, which atomically replaces `path`, or its link's target, once complete and on the disk.

    Without `tidy`, `remove_abandoned_drafts` is left to the caller.
    """
    target = Path(os.path.realpath(path))
    try:
        if path.exists() and not path.is_file():
            raise NbguiError(tr("Could not save {path}: it is a folder or a device, and not a file.", path=path))
        target.parent.mkdir(parents=True, exist_ok=True)
        if tidy:
            remove_abandoned_drafts(target.parent)
        if unnamed := _open_unnamed(target.parent):
            with unnamed:
                yield unnamed
                _sync(unnamed)
                try:
                    _link(unnamed, target)
                except FileExistsError:  # A link replaces nothing, so the draft needs a name for a moment.
                    with _draft_path(target.parent) as draft:
                        _link(unnamed, draft)
                        _move(draft, target)
        else:
            with _draft_path(target.parent) as draft:
                with draft.open("xb") as file:
                    yield file
                    _sync(file)
                _move(draft, target)
    except OSError as error:
        raise NbguiError(tr("Could not save {path}: {reason}.", path=path, reason=error.strerror or error)) from error


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a file to write, which gets its name once it is complete. Raises `FileExistsError` if that is taken.

    This is for many files in a row: it does not wait for the disk, and leaves `remove_abandoned_drafts` to the caller.
    """
    if unnamed := _open_unnamed(path.parent):
        with unnamed:
            yield unnamed
            unnamed.flush()
            _link(unnamed, path)
        return
    with _draft_path(path.parent) as draft:
        with draft.open("xb") as file:
            yield file
        rename_new(draft, path)


def rename_new(source: Path, target: Path) -> None:
    """Rename a file within one drive. Raises `FileExistsError` where a plain rename would replace another file."""
    try:
        os.link(source, target)
    except OSError as error:  # Memory cards have no hard links.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target)) from error
        source.rename(target)
    else:
        source.unlink()


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts that killed writers left in the folder. Those of running writers stay."""
    for lock in folder.glob(f"{_PREFIX}*.lock"):
        with suppress(OSError), ExitStack() as held:
            if sys.platform != "win32":  # Windows refuses to delete a file that its writer has open.
                fcntl.flock(held.enter_context(lock.open("r+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            lock.unlink()
            lock.with_suffix(".part").unlink()


@contextmanager
def _draft_path(folder: Path) -> Iterator[Path]:
    """Yield an unused name for a draft, which is locked until the block ends and then deleted."""
    draft = folder / f"{_PREFIX}{uuid.uuid4().hex}.part"
    lock = draft.with_suffix(".lock")
    try:
        with lock.open("xb") as held:
            if sys.platform != "win32":
                with suppress(OSError):  # On a drive that has no locks, no draft is taken for abandoned.
                    fcntl.flock(held, fcntl.LOCK_EX)
            yield draft
    finally:
        for path in (draft, lock):
            with suppress(OSError):
                path.unlink()


def _open_unnamed(folder: Path) -> BinaryIO | None:
    """Return a new, nameless file in the folder, or None where the system or the drive cannot make one."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _link(unnamed: BinaryIO, path: Path) -> None:
    # Older Pythons follow the link only when given a folder's descriptor, which an absolute path leaves unused.
    os.link(_OPEN_FILES / str(unnamed.fileno()), path, src_dir_fd=unnamed.fileno(), follow_symlinks=True)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _move(draft: Path, target: Path) -> None:
    """Rename the draft to `target`, with a few tries.

    Windows replaces no file that is open. A virus scanner lets go in a moment; a spreadsheet must be closed.
    """
    for attempt in range(_TRIES):
        try:
            draft.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _LOCKED:
                raise
            time.sleep(0.05 * attempt)
    raise NbguiError(tr("Could not save {path}: it is read-only, or open in another program.", path=target))
