"""Features kept on disk by the content of their pictures, so that they are computed once."""

import sqlite3
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from nbgui.core.base import limits
from nbgui.core.base.locations import cache_folder

_SCHEMA = """
    PRAGMA synchronous = OFF;  -- Whatever a power cut damages is noticed, and computed again.
    PRAGMA page_size = 4096;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS uses_by_time ON uses (time);
"""
_EVICTED_AT_ONCE = 64
_MARKED_AT_ONCE = 500
_CHECKSUM_BYTES = 4


def checksum(key: bytes, value: bytes) -> bytes:
    """Return the CRC to store before a cached value. It covers the key, so a misplaced value is noticed too."""
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(_CHECKSUM_BYTES)


def verified(key: bytes, stored: bytes) -> bytes | None:
    """Return the value that follows the checksum in `stored`, or None if either is damaged."""
    value = stored[_CHECKSUM_BYTES:]
    return value if stored[:_CHECKSUM_BYTES] == checksum(key, value) else None


class FeatureCache:
    """A least-recently-used cache in SQLite, of about `limits.CACHE_BYTES`. Several programs may share it.

    It is only a saving, so it never raises: a full or read-only disk means misses, and so does a damaged value.
    A damaged file is replaced.
    """

    def __init__(self, path: Path | None = None, *, is_limited: bool = True) -> None:
        self._path = path or cache_folder() / "features.sqlite"
        self._is_limited, self._opened_at = is_limited, time.time()
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._close()

    def reserve(self, keys: Sequence[bytes]) -> int:
        """Mark the keys as used, and return how many are present. While this is open, it evicts none of them."""
        present = 0
        for start in range(0, len(keys), _MARKED_AT_ONCE):
            marks = ", ".join("?" * len(part := keys[start : start + _MARKED_AT_ONCE]))
            present += len(
                self._run(f"UPDATE uses SET time = ? WHERE key IN ({marks}) RETURNING 1", time.time(), *part)
            )
        return present

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the values that are present and undamaged, by key."""
        marks = ", ".join("?" * len(keys))
        found = self._run(f"SELECT key, CAST(value AS BLOB) FROM features WHERE key IN ({marks})", *keys)
        return {key: value for key, stored in found if (value := verified(key, stored or b"")) is not None}

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        """Store the entries, as far as room can be made without evicting what has been used since it was opened."""
        self._run("BEGIN IMMEDIATE")
        while (is_full := self._is_limited and self._bytes() > limits.CACHE_BYTES) and self._evict():
            pass
        for key, value in () if is_full else entries:
            self._run("REPLACE INTO uses VALUES (?, ?)", key, time.time())
            self._run("REPLACE INTO features VALUES (?, ?)", key, checksum(key, value) + value)
        self._run("COMMIT")

    def _bytes(self) -> int:
        pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        return sum(size for (size,) in self._run(f"SELECT (page_count - freelist_count) * page_size FROM {pages}"))

    def _evict(self) -> bool:
        oldest = f"SELECT key FROM uses WHERE time < {self._opened_at!r} ORDER BY time LIMIT {_EVICTED_AT_ONCE}"
        self._run(f"DELETE FROM features WHERE key IN ({oldest})")
        return bool(self._run(f"DELETE FROM uses WHERE key IN ({oldest}) RETURNING key"))

    def _run(self, statement: str, *parameters: object) -> list[tuple]:
        try:
            if self._database is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(self._path, timeout=1, isolation_level=None)
                self._database.executescript(_SCHEMA)
            return self._database.execute(statement, parameters).fetchall()
        except (sqlite3.OperationalError, OSError):
            self._close()
        except sqlite3.DatabaseError:
            self._close()
            with suppress(OSError):
                self._path.unlink()
        return []

    def _close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
