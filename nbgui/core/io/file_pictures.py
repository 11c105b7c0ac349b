"""Pictures that stay in their files and are decoded when asked for."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.conventions import Conventions, shared_levels
from nbgui.core.data.dataset import Skipped
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.data.resizing import MINIATURE_SIDE, to_frame, working_side
from nbgui.core.io.deep_pictures import Span
from nbgui.core.io.images import Decoded, PictureError, decode, read_picture
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_types import is_unsupported

_THREADS = min(8, os.cpu_count() or 1)
_QUEUED = 256
_PROBED, _SURVEYED = 4, 100
_MAY_BE_DEEP = (".tif", ".tiff", ".png", ".pgm", ".pnm", ".jp2")
_CACHE_BYTES = 256 * 2**20

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Known:
    """What the caller knows about picture files already, so that they need not be opened."""

    readable: Callable[[Path], bool] = lambda path: False
    """A predicate that says whether the file at an absolute path may be assumed to decode."""
    conventions: Conventions | None = None
    """The conventions of a model, or of an earlier opening of the data set."""
    has_metadata: bool = False
    """Whether the caller keeps the files' metadata, and finds the events itself."""
    listed: Collection[str] = ()
    """The paths of pictures that the caller looks after. A folder that is read without labels leaves them out."""


NOTHING_KNOWN = Known()


class FilePictures(Pictures):
    """Picture files. A picture's id is its absolute path, or its path under `root` where that is given."""

    def __init__(
        self, paths: Sequence[Path | str], root: Path | None = None, conventions: Conventions = Conventions()
    ) -> None:
        """A path that is given as text must be absolute."""
        self.conventions = conventions
        self._paths = tuple(path if isinstance(path, str) else str(path.absolute()) for path in paths)
        self._root = root and root.absolute()
        self._prefix = os.path.join(self._root or "", "")  # noqa: PTH118

    def __len__(self) -> int:
        return len(self._paths)

    def read(self, rows: Rows, frame: Frame) -> Pixels:
        side = working_side(frame)

        def framed(path: Path) -> Pixels:
            if side == MINIATURE_SIDE:
                return to_frame(_MINIATURES.get(path, self.conventions).pixels, frame)
            return to_frame(decode(path, side, conventions=self.conventions), frame)

        pixels = np.empty((len(rows), *frame.shape), np.uint8)
        for place, picture in enumerate(_in_parallel(framed, [self.path(row) for row in rows], SILENT)):
            pixels[place] = picture
        return pixels

    def view(self, row: int, longest: int) -> Pixels:
        return decode(self.path(row), longest, longer=True, conventions=self.conventions)

    def id(self, row: int) -> str:
        path = self._paths[row]
        return path.removeprefix(self._prefix).replace(os.sep, "/") if self._root else path

    def name(self, row: int) -> str:
        return self._paths[row].rpartition(os.sep)[2]

    def digest(self, row: int) -> bytes:
        try:
            with self.path(row).open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            raise PictureError.from_system(self.path(row), error) from error

    def decoding_key(self, row: int) -> bytes:
        return repr(self.conventions).encode()

    def path(self, row: int) -> Path:
        return Path(self._paths[row])

    def only(self, wanted: Callable[[Path], bool]) -> "FilePictures":
        """Return the pictures whose absolute path satisfies `wanted`."""
        return FilePictures([path for path in self._paths if wanted(Path(path))], self._root, self.conventions)


def open_pictures(
    paths: Sequence[Path], progress: Progress = SILENT, root: Path | None = None, known: Known = NOTHING_KNOWN
) -> tuple[FilePictures, tuple[Skipped, ...]]:
    """Return the files that decode, in order, and the reason that each of the others does not."""
    conventions = known.conventions or Conventions()
    return _opened(paths, _examine(paths, known, progress), root, conventions)


def open_with_shared_levels(
    paths: Sequence[Path], options: ReadOptions, progress: Progress, root: Path | None, known: Known
) -> tuple[FilePictures, tuple[Skipped, ...]]:
    """Return what `open_pictures` does, with one black and one white for all the files of more than 8 bits.

    Unless the options or `known` give those, they come from the files that are examined, and a sample of the others.
    """
    examined = _examine(paths, known, progress)
    if levels := options.black_and_white:
        return _opened(paths, examined, root, Conventions(whole_levels=levels, float_levels=levels))
    if known.conventions:
        return _opened(paths, examined, root, known.conventions)
    trusted = [path for path in paths if path not in examined and path.suffix.lower() in _MAY_BE_DEEP]
    for count in (_PROBED, _SURVEYED):
        examined |= _examine(trusted[:: 1 + len(trusted) // count], NOTHING_KNOWN, progress)
        spans = [each for each in examined.values() if isinstance(each, Span)]
        if not spans:
            break
    return _opened(paths, examined, root, shared_levels(spans))


def _examine(paths: Sequence[Path], known: Known, progress: Progress) -> dict[Path, str | Span | None]:
    """Return, for each file not known to decode, why it cannot be read, or else its span if it has more than 8 bits."""

    def examine(path: Path) -> str | Span | None:
        try:
            return _MINIATURES.get(path.absolute(), known.conventions or Conventions()).span
        except PictureError as error:
            return error.reason

    unknown = [path for path in paths if not known.readable(path.absolute()) or is_unsupported(path)]
    return dict(zip(unknown, _in_parallel(examine, unknown, progress), strict=True))


def _opened(
    paths: Sequence[Path], examined: dict[Path, str | Span | None], root: Path | None, conventions: Conventions
) -> tuple[FilePictures, tuple[Skipped, ...]]:
    reasons = {path: reason for path, reason in examined.items() if isinstance(reason, str)}
    pictures = FilePictures([path for path in paths if path not in reasons], root, conventions)
    return pictures, tuple(Skipped(str(path), reason) for path, reason in reasons.items())


def _in_parallel(work: Callable[[Path], _Result], paths: Sequence[Path], progress: Progress) -> Iterator[_Result]:
    """Yield the result of `work` for each path, in order. Threads are enough: Pillow decodes without the GIL."""
    if len(paths) == 1:
        yield work(paths[0])
        return
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for start in range(0, len(paths), _QUEUED):
            futures = [pool.submit(work, path) for path in paths[start : start + _QUEUED]]
            for done, future in enumerate(futures, start):
                progress.step(tr("Reading pictures"), done, len(paths))
                while not wait([future], timeout=0.1).done:
                    progress.check()
                yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


class _MiniatureCache:
    """A cache of the latest pictures decoded at `MINIATURE_SIDE`, so that checking and training decode a file once."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Path, int, int, int, int], Decoded] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, path: Path, conventions: Conventions) -> Decoded:
        try:
            status = path.stat()
        except OSError as error:
            raise PictureError.from_system(path, error) from error
        # A file restored from a backup can have the size, the modification time and the number of the one it replaces.
        key = (path, status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns)
        kept = self._kept.get(key)
        if kept and (not kept.span or kept.levels == conventions.file_levels(*kept.span)):
            return kept
        decoded = read_picture(path, MINIATURE_SIDE, False, conventions)
        with self._lock:
            self._bytes += 0 if key in self._kept else decoded.pixels.nbytes
            self._kept[key] = decoded
            while self._bytes > _CACHE_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1].pixels.nbytes
        return decoded


_MINIATURES = _MiniatureCache()
