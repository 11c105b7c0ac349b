"""The `.nbproject` file: a SQLite database of a record's entries. `docs/stored-files.md` describes it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nbgui.core.base.atomic import replacing
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.project.edits import Changes
from nbgui.core.project.encoding import Encoding
from nbgui.core.project.ledger import ABSENT
from nbgui.core.project.record import EDITS, FACTS, Record

PROJECT_SUFFIX = ".nbproject"
FORMAT_VERSION = 1
PATIENCE = 30.0
"""How many seconds to wait, by default, while another program writes to the file."""

_APPLICATION_ID = int.from_bytes(b"nbgu")
_SCHEMA = (
    "CREATE TABLE entries (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT, revision INTEGER NOT NULL, "
    "PRIMARY KEY (kind, key))",
    "CREATE INDEX entries_by_revision ON entries (revision)",
    "CREATE TABLE blobs (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
)
_ROWS_AT_ONCE = 200
_PUT = (
    "INSERT INTO entries VALUES {} "
    "ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value, revision = excluded.revision"
)
_LATEST = "SELECT coalesce(max(revision), 0) FROM entries"
_DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)

_Row = tuple[str, str, str | None]
"""An entry's kind, key and value."""


class DamagedProject(NbguiError):
    """The file is not a project, or cannot be understood."""


class BusyProject(NbguiError):
    """Another window or command is using the file at this moment."""


def name_for(origin: str) -> str:
    """The name, with no suffix, under which the work on a data set is kept in the user's folder."""
    return hashlib.sha256(origin.encode(errors="surrogatepass")).hexdigest()[:24]


def automatic_folder() -> Path:
    return user_folder().resolve() / "projects"


@dataclass(frozen=True)
class ProjectFile:
    """Every method is one transaction, and leaves the file closed, so any number of programs can share it."""

    path: Path
    """Absolute, and through no link."""

    @classmethod
    def automatic(cls, origin: str) -> "ProjectFile":
        """Where the work on a data set is kept until the user saves it elsewhere."""
        return cls(automatic_folder() / f"{name_for(origin)}{PROJECT_SUFFIX}")

    @property
    def is_automatic(self) -> bool:
        return self.path.parent == automatic_folder()

    def read(self, since: int = 0, patience: float = PATIENCE, kind: str = "%") -> tuple[Changes, int]:
        """The entries written after the revision `since`, and the latest revision."""
        with self._transaction(patience) as database:
            query = "SELECT kind, key, value FROM entries WHERE revision > ? AND kind LIKE ? ORDER BY +rowid"
            rows, latest = database.execute(query, (since, kind)).fetchall(), database.execute(_LATEST).fetchone()[0]
        changes: Changes = {}
        encoding = self._encoding()
        try:
            for each, stored_key, text in rows:
                if not isinstance(key := json.loads(stored_key), str):
                    raise TypeError(key)
                absent = text is None and each != FACTS
                changes.setdefault(each, {})[key] = ABSENT if absent else encoding.decode(each, key, json.loads(text))
            Record().changed(changes if not since else {})
            return changes, int(latest)
        except (*_DAMAGE, NbguiError) as error:
            raise self._damaged() from error

    def write(self, changes: Changes, patience: float = PATIENCE) -> int:
        """Store the changes, all or none, and return their revision."""
        rows = self._rows(changes)
        with self._transaction(patience, writing=True) as database:
            revision = database.execute(_LATEST).fetchone()[0] + 1
            _put(database, rows, revision)
        return revision

    def read_blob(self, name: str) -> bytes | None:
        with self._transaction(PATIENCE) as database:
            found = database.execute("SELECT CAST(content AS BLOB) FROM blobs WHERE name = ?", (name,)).fetchone()
        return found and found[0]

    def write_blob(self, name: str, content: bytes | None) -> None:
        """None removes it."""
        with self._transaction(PATIENCE, writing=True) as database:
            database.execute("DELETE FROM blobs WHERE name = ?", (name,))
            if content is not None:
                database.execute("INSERT INTO blobs VALUES (?, ?)", (name, content))

    def create(self, record: Record, blobs: dict[str, bytes] | None = None) -> None:
        """Write a whole new file, at revision 1, in place of any that is there."""
        content = self.content(record, blobs)
        with replacing(self.path) as file:
            file.write(content)

    def content(self, record: Record, blobs: dict[str, bytes] | None = None) -> bytes:
        """The bytes that `create` writes."""
        changes = record.changes_since(Record())
        changes[FACTS] = {"name": record.name, **changes.get(FACTS, {})}
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            database.execute("PRAGMA auto_vacuum = FULL")
            _lay_out(database)
            _put(database, self._rows(changes), 1)
            database.executemany("INSERT INTO blobs VALUES (?, ?)", (blobs or {}).items())
            return database.serialize()

    def _encoding(self) -> Encoding:
        return Encoding(None if self.is_automatic else self.path.parent)

    def _rows(self, changes: Changes) -> list[_Row]:
        """A removed entry stays, with no value, so that other windows learn of its removal."""
        encode, plain = self._encoding().encode, lru_cache(typed=True)(json.dumps)

        def stored(kind: str, key: str, value: object) -> str | None:
            if value is ABSENT:
                return None
            return plain(value) if kind in EDITS else json.dumps(encode(kind, key, value))

        return [(kind, json.dumps(key), stored(kind, key, each[key])) for kind, each in changes.items() for key in each]

    @contextmanager
    def _transaction(self, patience: float, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            makes = writing and self.is_automatic
            if makes:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            elif not self.path.is_file():
                raise sqlite3.OperationalError(tr("there is no such file"))
            # The host is left empty, so that a Windows network path can follow it.
            address = "file:" + ("//" if self.path.drive.startswith("\\\\") else "") + self.path.as_uri()[5:]
            address += "?mode=rwc" if makes else "?mode=rw"
            with closing(sqlite3.connect(address, timeout=patience, isolation_level=None, uri=True)) as database:
                database.execute("PRAGMA trusted_schema = OFF")
                database.execute("PRAGMA synchronous = FULL")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._check(database, makes)
                yield database
                database.execute("COMMIT")
        except (sqlite3.OperationalError, sqlite3.DataError, OSError) as error:
            busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
            reason = tr("another program is using it") if busy else getattr(error, "strerror", None) or error
            if writing:
                message = tr("Could not save {path}: {reason}.", path=self.path, reason=reason)
            else:
                message = tr("Could not open {path}: {reason}.", path=self.path, reason=reason)
            raise (BusyProject if busy else NbguiError)(message) from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._damaged() from error

    def _check(self, database: sqlite3.Connection, may_lay_out: bool) -> None:
        """Only our own tables are accepted, so no trigger or view of someone else's is ever run."""
        schema = {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")}
        if may_lay_out and not schema:
            _lay_out(database)
            return
        ours = database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
        if ours and database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise NbguiError(tr("{name} was saved by a newer nbgui: upgrade to open it.", name=self.path.name))
        if not ours or schema != set(_SCHEMA):
            raise self._damaged()

    def _damaged(self) -> DamagedProject:
        return DamagedProject(tr("{name} is damaged, or is not an nbgui project.", name=self.path.name))


def _put(database: sqlite3.Connection, rows: list[_Row], revision: int) -> None:
    """Many rows to a statement: each one gives up the GIL, which is slow to come back while other threads work."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        values = [value for row in part for value in (*row, revision)]
        database.execute(_PUT.format(", ".join(["(?, ?, ?, ?)"] * len(part))), values)


def _lay_out(database: sqlite3.Connection) -> None:
    for statement in (
        *_SCHEMA,
        f"PRAGMA application_id = {_APPLICATION_ID}",
        f"PRAGMA user_version = {FORMAT_VERSION}",
    ):
        database.execute(statement)
