"""The `.nbproject` file: a SQLite database of a record's entries. `docs/stored-files.md` describes it."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.project.encoding import Encoding
from nbgui.core.project.migrations import FORMAT_VERSION, Row, upgraded
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.record import FACTS, Changes, Facts, Record

PROJECT_SUFFIX = ".nbproject"
BUSY_TIMEOUT = 30.0
"""How many seconds to wait, by default, while another program writes to the file."""

_APPLICATION_ID = int.from_bytes(b"nbgu")
_SCHEMA = (
    "CREATE TABLE entries (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT, revision INTEGER NOT NULL, "
    "PRIMARY KEY (kind, key))",
    "CREATE INDEX entries_by_revision ON entries (revision)",
    "CREATE TABLE blobs (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
)
_ROWS_AT_ONCE = 200
_UPSERT = (
    "INSERT INTO entries VALUES {} "
    "ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value, revision = excluded.revision"
)
_LATEST = "SELECT coalesce(max(revision), 0) FROM entries"
_ALL_ROWS = "SELECT kind, key, value FROM entries ORDER BY rowid"
_IDENTITY = "identity"
_SIDE_FILES = ("-journal", "-wal", "-shm")
_DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)


class DamagedProject(NbguiError):
    """Raised when a file is not a project, or cannot be understood."""


class BusyProject(NbguiError):
    """Raised when another window or command has the file locked for longer than the caller waits."""


class ReplacedProject(NbguiError):
    """Raised when another project has been saved under the file's name, so that its keys stand for other pictures."""


def file_stem_for(origin: str) -> str:
    """Return the file name, with no suffix, under which the work on a data set is kept in the user's folder."""
    return hashlib.sha256(origin.encode(errors="surrogatepass")).hexdigest()[:24]


def automatic_folder() -> Path:
    return user_folder().resolve() / "projects"


@dataclass(frozen=True)
class ProjectFile:
    """A project's database. Each access is one transaction and leaves the file closed, so programs can share it."""

    path: Path
    """The file's absolute path, with links resolved."""
    identity: str = ""
    """A random text that tells this project from any other saved at that path. Where it is empty, any will do."""

    @classmethod
    def automatic(cls, origin: str) -> "ProjectFile":
        """Return the file in which the work on a data set is kept until the user saves it elsewhere."""
        return cls(automatic_folder() / f"{file_stem_for(origin)}{PROJECT_SUFFIX}")

    @property
    def is_automatic(self) -> bool:
        return self.path.parent == automatic_folder()

    def identified(self) -> "ProjectFile":
        """Return the file with the identity that it has now. An automatic project goes by its path alone."""
        if self.is_automatic:
            return self
        with ProjectFile(self.path)._transaction(BUSY_TIMEOUT) as database:
            return replace(self, identity=_identity(database))

    def read(self, since: int = 0, timeout: float = BUSY_TIMEOUT, kind: str = "%") -> tuple[Changes, int]:
        """Return the entries written after the revision `since`, of one `kind` or of all, and the latest revision."""
        with self._transaction(timeout) as database:
            query = "SELECT kind, key, value FROM entries WHERE revision > ? AND kind LIKE ? ORDER BY +rowid"
            rows, latest = database.execute(query, (since, kind)).fetchall(), database.execute(_LATEST).fetchone()[0]
            version = _version(database)
        kinds: dict[str, dict[str, object]] = {}
        encoding = self._encoding()
        try:
            rows = list(upgraded(rows, version))
            # One call parses a column several times as fast as one call a row would.
            keys, values = (json.loads(f"[{','.join(row[column] or 'null' for row in rows)}]") for column in (1, 2))
            for (each, _, text), key, stored in zip(rows, keys, values, strict=True):
                if not isinstance(key, str) or (text is None and each == FACTS):
                    raise TypeError(key)
                kinds.setdefault(each, {})[key] = ABSENT if text is None else encoding.decode(each, key, stored)
            Record().changed(changes := Changes.from_kinds(kinds))  # This refuses entries that a record does not have.
            return changes, int(latest)
        except (*_DAMAGE, NbguiError) as error:
            raise self._damaged() from error

    def facts(self) -> Facts:
        """Read only the record's single values."""
        return self.read(kind=FACTS)[0].facts

    def write(self, changes: Changes, timeout: float = BUSY_TIMEOUT) -> int:
        """Store the changes, all or none, and return their revision."""
        rows = self._rows(changes)
        with self._transaction(timeout, writing=True) as database:
            revision = database.execute(_LATEST).fetchone()[0] + 1
            _upsert(database, rows, revision)
        return revision

    def read_blob(self, name: str) -> bytes | None:
        with self._transaction(BUSY_TIMEOUT) as database:
            found = database.execute("SELECT CAST(content AS BLOB) FROM blobs WHERE name = ?", (name,)).fetchone()
        return found and found[0]

    def write_blobs(self, blobs: Mapping[str, bytes | None]) -> None:
        """Store the bytes under their names, all or none. None removes a blob."""
        with self._transaction(BUSY_TIMEOUT, writing=True) as database:
            for name, content in blobs.items():
                database.execute("DELETE FROM blobs WHERE name = ?", (name,))
                if content is not None:
                    database.execute("INSERT INTO blobs VALUES (?, ?)", (name, content))

    def create(self, record: Record, blobs: dict[str, bytes] | None = None) -> "ProjectFile":
        """Write a whole new project, at revision 1, in place of any that is there; and return it with its identity."""
        created = replace(self, identity="" if self.is_automatic else uuid.uuid4().hex)
        content = created.content(record, blobs)
        with atomic_write(self.path) as file:
            file.write(content)
            file.flush()
            # SQLite would apply a crashed writer's journal to the new file. Opening the old file uses it up.
            with suppress(NbguiError), ProjectFile(self.path)._transaction(BUSY_TIMEOUT):
                pass
            for suffix in _SIDE_FILES:
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
        return created

    def content(self, record: Record, blobs: dict[str, bytes] | None = None) -> bytes:
        """Return the bytes of a new project file at this path."""
        changes = record.changes_since(Record())
        changes.facts["name"] = record.name  # So that even an empty project has a revision.
        try:
            with TemporaryDirectory() as folder:
                with closing(sqlite3.connect(draft := Path(folder, "project"), isolation_level=None)) as database:
                    database.executescript("PRAGMA auto_vacuum = FULL; PRAGMA synchronous = OFF; BEGIN")
                    _create_schema(database, self.identity)
                    _upsert(database, self._rows(changes), 1)
                    database.executemany("INSERT INTO blobs VALUES (?, ?)", (blobs or {}).items())
                    database.execute("COMMIT")
                return draft.read_bytes()
        except (sqlite3.OperationalError, OSError) as error:
            raise NbguiError(tr("Could not save {path}: {reason}.", path=self.path, reason=error)) from error

    def _encoding(self) -> Encoding:
        return Encoding(None if self.is_automatic else self.path.parent)

    def _rows(self, changes: Changes) -> list[Row]:
        """Encode changes as rows. A removed entry gets one with no value, so that other windows learn of it."""
        encode, plain = self._encoding().encode, lru_cache(typed=True)(json.dumps)

        def stored(kind: str, key: str, value: object) -> str | None:
            if value is ABSENT:
                return None
            return plain(value) if kind in vars(changes.edits) else json.dumps(encode(kind, key, value))

        return [
            (kind, json.dumps(key), stored(kind, key, each[key]))
            for kind, each in changes.by_kind().items()
            for key in each
        ]

    @contextmanager
    def _transaction(self, timeout: float, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            creates = writing and self.is_automatic
            if creates:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            elif not self.path.is_file():
                raise sqlite3.OperationalError(tr("there is no such file"))
            # The host is left empty, so that a Windows network path can follow it.
            address = "file:" + ("//" if self.path.drive.startswith("\\\\") else "") + self.path.as_uri()[5:]
            address += "?mode=rwc" if creates else "?mode=rw"
            with (
                ExitStack() as afterwards,
                closing(sqlite3.connect(address, timeout=timeout, isolation_level=None, uri=True)) as database,
            ):
                database.execute("PRAGMA trusted_schema = OFF")
                database.execute("PRAGMA synchronous = FULL")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._check(database, creates)
                if writing and _version(database) < FORMAT_VERSION:
                    # Closing any handle of a file gives up all of a process's locks on it, so this one stays open.
                    self._upgrade(database, afterwards.enter_context(self.path.open("rb")).read())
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

    def _check(self, database: sqlite3.Connection, may_create: bool) -> None:
        """Refuse a file that is foreign, newer or replaced. An empty database gets its tables if `may_create`.

        Only our own tables are accepted, so no trigger or view of someone else's is ever run.
        """
        schema = {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")}
        if may_create and not schema:
            _create_schema(database)
            return
        ours = database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
        if ours and _version(database) > FORMAT_VERSION:
            raise NbguiError(tr("{name} was saved by a newer nbgui: upgrade to open it.", name=self.path.name))
        if not ours or schema != set(_SCHEMA) or _version(database) < 1:
            raise self._damaged()
        if self.identity and self.identity != _identity(database):
            raise ReplacedProject(tr("Another project has been saved as {path}.", path=self.path))

    def _upgrade(self, database: sqlite3.Connection, content: bytes) -> None:
        """Migrate the database, after keeping its `content` beside it for the release that wrote it."""
        version, rows = _version(database), database.execute(_ALL_ROWS).fetchall()
        try:
            pairs = zip(rows, upgraded(rows, version), strict=True)
            changes = [(new[2], *new[:2]) for old, new in pairs if new != old]
        except _DAMAGE as error:
            raise self._damaged() from error
        names = (f"{self.path.name}.v{version}" + f" ({number})" * (number > 1) for number in count(1))
        copy = next(
            each for each in map(self.path.with_name, names) if not each.exists() or each.read_bytes() == content
        )
        with atomic_write(copy) as file:
            file.write(content)
        database.execute("REPLACE INTO blobs VALUES (?, ?)", (_IDENTITY, _identity(database).encode()))
        database.executemany("UPDATE entries SET value = ? WHERE kind = ? AND key = ?", changes)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _damaged(self) -> DamagedProject:
        return DamagedProject(tr("{name} is damaged, or is not an nbgui project.", name=self.path.name))


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _identity(database: sqlite3.Connection) -> str:
    """Return the stored identity. Version 1 has none, and goes by its first rows until it is upgraded."""
    if stored := database.execute("SELECT CAST(content AS TEXT) FROM blobs WHERE name = ?", (_IDENTITY,)).fetchone():
        return stored[0]
    return hashlib.sha256(ascii(database.execute(f"{_ALL_ROWS} LIMIT 200").fetchall()).encode()).hexdigest()[:32]


def _upsert(database: sqlite3.Connection, rows: list[Row], revision: int) -> None:
    """Insert or update the rows.

    A statement takes many, because each gives up the GIL, which is slow to come back while other threads work.
    """
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        values = [value for row in part for value in (*row, revision)]
        database.execute(_UPSERT.format(", ".join(["(?, ?, ?, ?)"] * len(part))), values)


def _create_schema(database: sqlite3.Connection, identity: str = "") -> None:
    for statement in (
        *_SCHEMA,
        f"PRAGMA application_id = {_APPLICATION_ID}",
        f"PRAGMA user_version = {FORMAT_VERSION}",
    ):
        database.execute(statement)
    database.execute("INSERT INTO blobs VALUES (?, ?)", (_IDENTITY, (identity or uuid.uuid4().hex).encode()))
