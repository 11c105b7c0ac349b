"""Taking and undoing single steps. Wherever one is interrupted, its file is whole in at least one place."""

import errno
import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from nbgui.core.base.atomic import atomic_write, new_file, rename_new
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.export.sorting.photos import file_digest
from nbgui.core.io.folders import library_of
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.journal import Step


def take(step: Step, content: bytes | None) -> None:
    """Take a step, with the `content` that it writes where it has no source to copy.

    Raises `OSError`, or `NbguiError` if the files are no longer as the plan found them.
    """
    source, target = step.source, step.target
    if step.action == "folder":
        Path(target).mkdir(exist_ok=True)
        return
    if step.before is not None:
        _require(bool(stamp_of(target)) and Path(target).read_bytes() == zlib.decompress(step.before))
    elif step.existed or step.action == "remove":
        _require(_are_twins(source, target))
    if step.action == "write":
        assert content is not None
        _write(target, content, replaces=step.before is not None)
    elif step.action == "move" and step.existed:
        _finish_move(source, target)
    else:
        if step.before is not None or step.existed or step.action == "remove":
            Path(target).unlink()
        if step.action == "move":
            move(source, target)
        elif step.action == "link":
            os.link(source, target)
        elif step.action == "copy":
            _copy(source, target) if source else _write(target, content or b"")


def undo(step: Step) -> Step | None:
    """Undo a step, and return the change that this made; or None if the step was never taken, or is undone already.

    Raises `OSError`, or `NbguiError` with the reason why the target must stay as it is.
    """
    source, target, done = step.source, step.target, None
    is_there = os.path.lexists(target)
    if step.action == "folder" or (step.existed and step.action == "copy" and is_there):
        return None
    if is_there and step.before is not None and Path(target).read_bytes() == zlib.decompress(step.before):
        return None
    if library_of(Path(target)) or (step.action == "move" and library_of(Path(source))):
        raise NbguiError(tr("it is in a library"))
    if step.action == "move":
        done = _move_back(step)
    elif step.action == "remove" or (step.existed and not is_there):
        if not is_there and step.before is None:
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            os.link(source, target) if step.existed else _copy(source, target)
            done = step._replace(action="link" if step.existed else "copy")
    elif is_there:
        if step.action != "write" and source and not stamp_of(source):
            raise NbguiError(tr("its original is gone"))
        if not (file_digest(target) == step.digest or (step.action != "write" and _are_twins(source, target))):
            raise NbguiError(tr("it has been changed since"))
        if step.action == "write" and step.before is not None:
            _write(target, zlib.decompress(step.before), replaces=True)
            return step
        Path(target).unlink()
        done = step._replace(action="remove")
    if step.before is not None and step.action != "write" and not os.path.lexists(target):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        _write(target, zlib.decompress(step.before))
        return done if step.action == "move" else step._replace(action="copy")
    return done


def is_blocked(step: Step) -> bool:
    """Return whether a file was moved, and another has taken its old place."""
    if step.action != "move" or not (os.path.lexists(step.source) and os.path.lexists(step.target)):
        return False
    was_never_moved = step.before is not None and Path(step.target).read_bytes() == zlib.decompress(step.before)
    return not (was_never_moved or _are_twins(step.source, step.target))


def move(source: str, target: str) -> None:
    """Move a file without replacing any. Between drives, the original goes only once the copy has been read back."""
    try:
        rename_new(Path(source), Path(target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy(source, target)
        _flush(target)
        if not _are_twins(source, target):
            Path(target).unlink()
            raise NbguiError(tr("its copy came out different, so the original was kept")) from None
        Path(source).unlink()


def are_separate(first: str, second: str) -> bool:
    """Return whether one file would outlast the removal of the other, which it does not as its link or alias."""
    one, other = Path(first), Path(second)
    if not one.samefile(other):
        return True
    is_alias = one.resolve().parent.samefile(other.parent) and one.resolve().name.casefold() == other.name.casefold()
    return other.stat().st_nlink > 1 and not is_alias


def _move_back(step: Step) -> Step | None:
    source, target = step.source, step.target
    back = step._replace(source=target, target=source)
    if os.path.lexists(source):
        if not os.path.lexists(target) or (step.existed and _are_twins(source, target)):
            return None
        if not _are_twins(source, target):
            raise NbguiError(tr("another file has taken its old place"))
        _finish_move(target, source)
        return back
    if not stamp_of(target):
        raise NbguiError(tr("it is no longer there"))
    Path(source).parent.mkdir(parents=True, exist_ok=True)
    _copy(target, source) if step.existed else move(target, source)
    return back


def _finish_move(source: str, target: str) -> None:
    """Remove a file whose twin is at the target."""
    with suppress(OSError):
        shutil.copystat(source, target)
    _flush(target)
    Path(source).unlink()


def _are_twins(first: str, second: str) -> bool:
    size = stamp_of(first)[:1]
    if not size or size != stamp_of(second)[:1] or not are_separate(first, second):
        return False
    return Path(first).samefile(second) or file_digest(first) == file_digest(second)


def _require(is_as_planned: bool) -> None:
    if not is_as_planned:
        raise NbguiError(tr("it has changed since the plan was made"))


def _copy(source: str, target: str) -> None:
    with Path(source).open("rb") as original, new_file(Path(target)) as copy:
        shutil.copyfileobj(original, copy, 2**20)
    with suppress(OSError):  # Memory cards and network drives may not keep dates or permissions.
        shutil.copystat(source, target)


def _write(target: str, content: bytes, replaces: bool = False) -> None:
    mode = Path(target).stat().st_mode if replaces else None
    with atomic_write(Path(target), tidy=False) if replaces else new_file(Path(target)) as file:
        file.write(content)
    if mode is not None:
        with suppress(OSError):
            Path(target).chmod(mode)


def _flush(path: str) -> None:
    """Wait until the file and its name are on the disk, and drop it from the cache so that it is read from there."""
    for name in (path, str(Path(path).parent)):
        with suppress(PermissionError):  # Windows opens no folder, nor a read-only file for writing.
            descriptor = os.open(name, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
            try:
                os.fsync(descriptor)
                if hasattr(os, "posix_fadvise"):
                    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
            except OSError as error:
                if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network drives cannot flush a folder.
                    raise
            finally:
                os.close(descriptor)
