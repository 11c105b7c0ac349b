"""Pictures that stay in their files and are decoded when asked for."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Skipped
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.data.resizing import MINIATURE_SIDE, to_frame, working_side
from nbgui.core.io.images import PictureError, decode

_THREADS = min(8, os.cpu_count() or 1)
_QUEUED = 256
_MEMO_BYTES = 256 * 2**20

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Known:
    """What the caller knows about picture files already, so that they need not be opened."""

    readable: Callable[[Path], bool] = lambda path: False
    """Whether to take the file at that absolute path on trust."""
    conventions: Conventions | None = None
    """Those of an earlier opening. Without them, a few trusted files are opened to find their intensity scale."""


NOTHING_KNOWN = Known()


class FilePictures(Pictures):
    """Picture files. A picture's id is its absolute path, or its path under `root` where that is given."""

    def __init__(
        self, paths: Sequence[Path], root: Path | None = None, conventions: Conventions = Conventions()
    ) -> None:
        self.conventions = conventions
        self._paths = tuple(path.absolute() for path in paths)
        self._root = root and root.absolute()

    def __len__(self) -> int:
        return len(self._paths)

    def read(self, rows: Rows, frame: Frame) -> Pixels:
        side = working_side(frame)

        def framed(path: Path) -> Pixels:
            return to_frame(_MINIATURES.get(path) if side == MINIATURE_SIDE else decode(path, side), frame)

        pixels = np.empty((len(rows), *frame.shape), np.uint8)
        for place, picture in enumerate(_in_parallel(framed, [self._paths[row] for row in rows], SILENT)):
            pixels[place] = picture
        return pixels

    def view(self, row: int, longest: int) -> Pixels:
        return decode(self._paths[row], longest, longer=True)

    def id(self, row: int) -> str:
        path = self._paths[row]
        return path.relative_to(self._root).as_posix() if self._root else str(path)

    def name(self, row: int) -> str:
        return self._paths[row].name

    def digest(self, row: int) -> bytes:
        try:
            with self._paths[row].open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            raise PictureError.from_system(self._paths[row], error) from error

    def path(self, row: int) -> Path:
        return self._paths[row]


def open_pictures(
    paths: Sequence[Path], progress: Progress = SILENT, root: Path | None = None, known: Known = NOTHING_KNOWN
) -> tuple[FilePictures, tuple[Skipped, ...]]:
    """The files that decode, in order, and the reason that each of the others does not."""
    unknown = [path for path in paths if not known.readable(path.absolute())]
    faults = dict(zip(unknown, _in_parallel(_fault, unknown, progress), strict=True))
    pictures = FilePictures([path for path in paths if not faults.get(path)], root, known.conventions or Conventions())
    return pictures, tuple(Skipped(str(path), fault) for path, fault in faults.items() if fault)


def _fault(path: Path) -> str | None:
    try:
        _MINIATURES.get(path.absolute())
    except PictureError as error:
        return error.reason
    return None


def _in_parallel(work: Callable[[Path], _Result], paths: Sequence[Path], progress: Progress) -> Iterator[_Result]:
    """Results in order. Threads are enough, because Pillow decodes without the GIL."""
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for start in range(0, len(paths), _QUEUED):
            futures = [pool.submit(work, path) for path in paths[start : start + _QUEUED]]
            for done, future in enumerate(futures, start):
                progress.step("Reading pictures", done, len(paths))
                while not wait([future], timeout=0.1).done:
                    progress.check()
                yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


class _Miniatures:
    """The latest pictures decoded at `MINIATURE_SIDE`, so that checking a file and training on it decode it once."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Path, int, int, int], Pixels] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, path: Path) -> Pixels:
        try:
            status = path.stat()
        except OSError as error:
            raise PictureError.from_system(path, error) from error
        key = (path, status.st_size, status.st_mtime_ns, status.st_ino)
        if (pixels := self._kept.get(key)) is not None:
            return pixels
        pixels = decode(path, MINIATURE_SIDE)
        with self._lock:
            if self._kept.setdefault(key, pixels) is pixels:
                self._bytes += pixels.nbytes
            while self._bytes > _MEMO_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1].nbytes
        return pixels


_MINIATURES = _Miniatures()
