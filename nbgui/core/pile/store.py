"""A pile's store on disk: its features, index and thumbnails. All of it can be computed again, so it may be deleted."""

import hashlib
import math
import mmap
import os
import shutil
import threading
import time
import weakref
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import cache_folder
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import byte_size
from nbgui.core.project.project import Project

KEY = np.dtype("S16")
"""The key of one picture's content, as it is decoded."""
_ENTRY = np.dtype([("key", KEY), ("checksum", "<u8")])
_ROWS_MAPPED_AT_ONCE = 256
"""Pages that are mapped count as the program's memory, so each map is closed after so many rows."""
_SETS_KEPT = 2
_DAYS_KEPT = 365


@dataclass(frozen=True)
class PileStore:
    """The folder of one pile in the cache."""

    folder: Path

    @classmethod
    def of(cls, project: Project | None) -> Self | None:
        """Return the project's store, or None if it has no file.

        It is named after the project's first picture, so a project that is moved or saved elsewhere keeps it.
        """
        if project is None or project.file is None or project.is_table or not len(project.pictures):
            return None
        first = next(((key, project.record.files[key].stamp[:1]) for key in project.record.files.first_keys()), None)
        name = ascii(first or project.originals.key_of(0))
        return cls(cache_folder() / "piles" / hashlib.sha256(name.encode()).hexdigest()[:24])

    def size(self) -> int:
        """Return how many bytes it takes."""
        total = 0
        for path in self.folder.rglob("*"):
            with suppress(OSError):
                total += path.stat().st_size
        return total

    def summary(self) -> str:
        """Return a sentence on its size, thumbnails included; nothing if it is empty."""
        return tr("Saved features take {size}.", size=byte_size(size)) if (size := self.size()) else ""

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def require_room(self, needed: int) -> None:
        """Raise `NbguiError` unless the store's disk has so many bytes free."""
        if needed > (free := shutil.disk_usage(self.folder).free):
            text = tr(
                "Measuring these pictures needs {needed} in {folder}, and that disk has {free} free. Make room, or "
                "set the environment variable NBGUI_HOME to a folder on another disk.",
                needed=byte_size(needed),
                folder=cache_folder(),
                free=byte_size(free),
            )
            raise NbguiError(text)

    def feature_set(self, name: str) -> Path:
        """Return the folder for one choice of features, and delete the sets and the stores that are long unused."""
        (folder := self.folder / name).mkdir(parents=True, exist_ok=True)
        for each in (folder, self.folder):
            os.utime(each)
        with suppress(OSError):
            sets = sorted((each for each in self.folder.iterdir() if each.is_dir()), key=os.path.getmtime)
            oldest = time.time() - _DAYS_KEPT * 86400
            stores = [each for each in self.folder.parent.iterdir() if each.stat().st_mtime < oldest]
            for each in {*sets[:-_SETS_KEPT], *stores} - {folder}:
                shutil.rmtree(each, ignore_errors=True)
        return folder


def content_keys(digests: bytes, decoding_key: bytes) -> NDArray:
    """Return the key of each of some SHA-256 digests, given end to end, for pictures that are decoded in one way."""
    mask = np.frombuffer(hashlib.sha256(decoding_key).digest()[: KEY.itemsize], np.uint8)
    return (np.frombuffer(digests, np.uint8).reshape(-1, 32)[:, : KEY.itemsize] ^ mask).view(KEY).ravel()


def content_key(digest: bytes, decoding_key: bytes) -> bytes:
    return content_keys(digest, decoding_key).tobytes()


def checksums(values: NDArray) -> NDArray[np.uint64]:
    """Return a 64-bit checksum of each row."""
    rows = np.ascontiguousarray(values)
    return np.array([zlib.crc32(row) << 32 | zlib.adler32(row) for row in rows], np.uint64)


class StoredValues:
    """A pile's feature matrix, in a file to which rows are only ever appended. Several programs may share it.

    A *slot* numbers a row of the file. A second file gives each slot's key and checksum, and is written after it.
    """

    def __init__(self, folder: Path, shape: tuple[int, int], dtype: np.dtype, recompute: Callable[[Rows], NDArray]):
        """Open the files in the folder. `recompute` gives the values of any rows that turn out to be damaged."""
        self.folder, self.shape, self.dtype, self._recompute = folder, shape, dtype, recompute
        self._row_bytes, self._lock = shape[1] * dtype.itemsize, threading.Lock()
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
        self._values, self._entries = (self._opened(folder / name, flags) for name in ("values", "entries"))
        self.slots = np.full(shape[0], -1, np.intp)
        self.checksums = np.zeros(shape[0], np.uint64)
        entries = np.fromfile(folder / "entries", _ENTRY, self._count())
        order = np.argsort(entries["key"], kind="stable")
        self._known, self._known_slots = entries[order], order

    def recognise(self, rows: Rows, keys: NDArray) -> NDArray[np.bool_]:
        """Give those rows the values that were stored under their keys, and return a mask of the ones that had any."""
        if not len(self._known):
            return np.zeros(len(rows), bool)
        places = (np.searchsorted(self._known["key"], keys, side="right") - 1).clip(0)
        found = (self._known["key"][places] == keys) & (keys != b"")
        self.slots[rows[found]] = self._known_slots[places[found]]
        self.checksums[rows[found]] = self._known["checksum"][places[found]]
        return found

    def append(self, rows: Rows, keys: Sequence[bytes], values: NDArray) -> None:
        """Store those rows' values. They are on the disk before their keys are, so a power cut damages none."""
        from filelock import FileLock

        entries = np.rec.fromarrays([np.array(keys, KEY), checksums(values)], dtype=_ENTRY)
        try:
            with self._lock, FileLock(self.folder / "lock"):
                first = self._count()
                _write_at(self._values, first * self._row_bytes, np.ascontiguousarray(values, self.dtype).tobytes())
                os.fsync(self._values)
                _write_at(self._entries, first * _ENTRY.itemsize, entries.tobytes())
        except OSError as error:
            raise NbguiError(tr("Could not save {path}: {reason}.", path=self.folder, reason=error.strerror)) from error
        self.slots[rows], self.checksums[rows] = first + np.arange(len(rows)), entries["checksum"]

    def __getitem__(self, rows: Rows) -> NDArray:
        values, slots = np.zeros((len(rows), self.shape[1]), self.dtype), self.slots[rows]
        present = np.flatnonzero((slots >= 0) & (slots < (count := self._count())))
        for places in np.array_split(present, math.ceil(len(present) / _ROWS_MAPPED_AT_ONCE)) if len(present) else ():
            with mmap.mmap(self._values, count * self._row_bytes, access=mmap.ACCESS_READ) as mapped:
                values[places] = np.frombuffer(mapped, self.dtype).reshape(count, -1)[slots[places]]
        if len(damaged := np.flatnonzero(checksums(values) != self.checksums[rows])):
            values[damaged] = self._recompute(rows[damaged])
            with self._lock, suppress(OSError):
                for slot in np.intersect1d(slots[damaged], slots[present]).tolist():
                    _write_at(self._entries, slot * _ENTRY.itemsize, bytes(_ENTRY.itemsize))
        return values

    def _count(self) -> int:
        sizes = os.fstat(self._values).st_size // self._row_bytes, os.fstat(self._entries).st_size // _ENTRY.itemsize
        return min(sizes)

    def _opened(self, path: Path, flags: int) -> int:
        weakref.finalize(self, os.close, descriptor := os.open(path, flags, 0o666))
        return descriptor


def _write_at(descriptor: int, offset: int, content: bytes) -> None:
    with open(descriptor, "r+b", closefd=False) as file:
        file.seek(offset)
        file.write(content)
