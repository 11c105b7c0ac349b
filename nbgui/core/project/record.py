"""All that a project remembers. `store.py` keeps it in a file."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from nbgui.core.base.settings import Settings
from nbgui.core.data.conventions import Conventions
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Run
from nbgui.core.project.edits import Changes, Edits
from nbgui.core.project.persistent_map import PersistentMap

FACTS = "project"
"""In `Changes`, the name under which the record's single values go."""
ADDED = ("added", "added unlabelled")
"""The roles of pictures from no source. Such a picture counts only while the edits give it a place."""

Stamp = tuple[int, ...]
"""What `catalogue.stamp_of` returns. Older projects and packs store only its first numbers."""


@dataclass(frozen=True)
class DataSource:
    """A folder, a data file or a bundled sample that the project reads."""

    path: str
    """Absolute, or a sample's name."""
    unlabelled: bool = False
    """Whether to ignore the classes that it gives."""
    holds_files: bool = False
    """Whether its samples are picture files. The catalogue lists those, so the project opens without the source."""
    stamp: Stamp = ()
    digest: str = ""
    """`stamp` and `digest` cover all the files of an array, a table or a zip. A folder has neither."""


class PictureFile(NamedTuple):
    """An entry of the catalogue: one content, and the file in which it was last seen."""

    path: str
    """Absolute."""
    stamp: Stamp = ()
    digest: str = ""
    """The SHA-256 of its content; empty until it has been computed."""
    label: str | None = None
    """The key of the class that its source gave it."""
    role: str = "train"
    """`train`; `test`, for a test set that came with the data; or one of `ADDED`."""
    decodes: bool = False
    """Whether it is known to be a readable picture."""
    broken: bool = False
    """Whether it is known not to be one."""
    successor: str = ""
    """The key of the content that overwrote it, or its own key where it was retired without one.

    Such an entry is not missed. It stays, so that the content gets its label back if it returns.
    """


@dataclass(frozen=True)
class RunSummary:
    """One line of a project's history. Training again with `settings` brings the run back."""

    settings: Settings
    train_count: int
    accuracy: float
    interval: tuple[float, float]
    calibration_error: float
    seconds: float = field(compare=False)

    @classmethod
    def of(cls, run: Run) -> "RunSummary | None":
        if (metrics := run.metrics) is None:
            return None
        settings, count = replace(run.model.settings, weights=None), len(run.dataset.train)
        return cls(settings, count, metrics.accuracy, metrics.interval, metrics.calibration_error, run.seconds)


@dataclass(frozen=True)
class Record:
    name: str = ""
    sources: tuple[DataSource, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    """Without `weights`, which is a matter of one computer."""
    is_pile: bool = False
    classes: tuple[str, ...] = ()
    """The classes that the sources give, in the order in which they were first seen."""
    class_column: str | None = None
    """The column of a table that the edits and runs are about."""
    conventions: Conventions | None = None
    draws: int = 0
    """How many pictures have ever been drawn for the spot check."""
    files: PersistentMap[PictureFile] = field(default_factory=PersistentMap)
    """The catalogue: sample key → its file. A key stays the same when its file is renamed or moved."""
    held_out: PersistentMap[bool] = field(default_factory=PersistentMap)
    """Sample key → whether it is set aside for testing, once that has been decided."""
    check: PersistentMap[int] = field(default_factory=PersistentMap)
    """Sample key → its turn in the spot check's draw, from 1."""
    runs: PersistentMap[RunSummary] = field(default_factory=PersistentMap)
    view: PersistentMap[Any] = field(default_factory=PersistentMap)
    """The state of the window, as JSON values."""
    edits: Edits = field(default_factory=Edits)

    def paths(self) -> list[str]:
        """Every file, folder and bundled sample that the project reads."""
        test = [] if self.options.test in (None, "none") else [str(self.options.test)]
        return [*(each.path for each in self.sources), *test, *(file.path for _, file in self.files.items())]

    def changed(self, changes: Changes) -> "Record":
        ledgers = {name: getattr(self, name).updated(each) for name, each in changes.items() if name in _LEDGERS}
        edits = {name: each for name, each in changes.items() if name in EDITS}
        return replace(
            self, **changes.get(FACTS, {}), **ledgers, edits=self.edits.changed(edits) if edits else self.edits
        )

    def changes_since(self, earlier: "Record") -> Changes:
        """What `earlier.changed` needs to give this."""
        changes = {
            FACTS: {name: getattr(self, name) for name in _FACTS if getattr(self, name) != getattr(earlier, name)}
        }
        changes |= {name: getattr(self, name).changes_since(getattr(earlier, name)) for name in _LEDGERS}
        return {name: each for name, each in changes.items() if each} | self.edits.changes_since(earlier.edits)


EDITS = frozenset(each.name for each in fields(Edits))
_LEDGERS = ("files", "held_out", "check", "runs", "view")
_FACTS = tuple(each.name for each in fields(Record) if each.name not in (*_LEDGERS, "edits"))
