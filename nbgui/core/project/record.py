"""`Record`, the state that a project stores, with its parts and `Changes` to it. `store.py` keeps it in a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, TypedDict, cast

from nbgui.core.base.settings import Settings
from nbgui.core.data.conventions import Conventions
from nbgui.core.io.metadata import Metadata
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Run
from nbgui.core.project.edits import EditChanges, Edits
from nbgui.core.project.persistent_map import PersistentMap

FACTS = "project"
"""The kind under which a project file stores the record's single values."""
ADDED = ("added", "added unlabelled")
"""The roles of pictures from no source. Such a picture counts only while the edits give it a place."""

Stamp = tuple[int, ...]
"""A file's size, `mtime`, file number and `ctime`. Older projects and packs store only the first few of these."""


@dataclass(frozen=True)
class DataSource:
    """A folder, a data file or a bundled sample that the project reads."""

    path: str
    """An absolute path, or a bundled sample's name."""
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
    """The file's absolute path."""
    stamp: Stamp = ()
    digest: str = ""
    """The SHA-256 of its content; empty until it has been computed."""
    label: str | None = None
    """The key of the class that its source gave it."""
    role: str = "train"
    """How it joined the project: `train`; `test`, for a test set that came with the data; or one of `ADDED`."""
    decodes: bool = False
    """Whether it is known to be a readable picture."""
    broken: bool = False
    """Whether it is known to be unreadable."""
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
        """Return the run's summary, or None if it was not tested."""
        if (metrics := run.metrics) is None:
            return None
        settings, count = replace(run.model.settings, weights=None), len(run.dataset.train)
        return cls(settings, count, metrics.accuracy, metrics.interval, metrics.calibration_error, run.seconds)


class Offer(NamedTuple):
    """A picture's turn as a candidate for a class, and the state of the pile then."""

    class_key: str
    turn: int
    unjudged: int
    """How many pictures it was chosen from."""
    ranked: int
    """How many were unjudged or judged. Pictures that have not been measured yet are neither."""
    catalogued: int
    """How many entries the catalogue had."""


class Facts(TypedDict, total=False):
    """New values for some of the fields of `Record` that hold a single value."""

    name: str
    sources: tuple[DataSource, ...]
    options: ReadOptions
    settings: Settings
    is_pile: bool
    classes: tuple[str, ...]
    class_column: str | None
    conventions: Conventions | None
    draws: int


@dataclass(frozen=True, kw_only=True)
class Changes:
    """New values for some entries of a `Record`, field by field. The value `ABSENT` removes an entry."""

    facts: Facts = field(default_factory=Facts)
    files: Mapping[str, PictureFile] = field(default_factory=dict)
    metadata: Mapping[str, Metadata] = field(default_factory=dict)
    held_out: Mapping[str, bool] = field(default_factory=dict)
    check: Mapping[str, int] = field(default_factory=dict)
    pools: Mapping[str, str] = field(default_factory=dict)
    offers: Mapping[str, Offer] = field(default_factory=dict)
    runs: Mapping[str, RunSummary] = field(default_factory=dict)
    view: Mapping[str, Any] = field(default_factory=dict)
    edits: EditChanges = field(default_factory=EditChanges)

    @classmethod
    def from_kinds(cls, kinds: Mapping[str, Mapping[str, Any]]) -> "Changes":
        """Undo `by_kind`. An unknown kind raises `TypeError`."""
        maps: dict[str, Any] = {kind: each for kind, each in kinds.items() if kind in _MAPS}
        edits = EditChanges(**{kind: each for kind, each in kinds.items() if kind not in (FACTS, *_MAPS)})
        return cls(facts=cast(Facts, kinds.get(FACTS, {})), edits=edits, **maps)

    def by_kind(self) -> dict[str, Mapping[str, Any]]:
        """Return the entries under the names of their kinds in a project file."""
        return {FACTS: self.facts, **{name: getattr(self, name) for name in _MAPS}, **vars(self.edits)}

    def __bool__(self) -> bool:
        return any(self.by_kind().values())

    @property
    def holds_work(self) -> bool:
        """Whether any of them is the user's own work, which could not be computed again."""
        return bool(self.edits or self.check)

    @property
    def alters_dataset(self) -> bool:
        """Whether they concern the labels, the split or the spot check."""
        facts = "is_pile" in self.facts or "options" in self.facts
        return bool(facts or self.held_out or self.check or self.pools or replace(self.edits, kept={}))

    def without(self, others: "Changes") -> "Changes":
        """Return those of the changes whose entries `others` leave alone."""
        taken, kinds = others.by_kind(), self.by_kind().items()
        return Changes.from_kinds({kind: {k: each[k] for k in each if k not in taken[kind]} for kind, each in kinds})


@dataclass(frozen=True)
class Record:
    """Everything that a project stores, apart from its model."""

    name: str = ""
    sources: tuple[DataSource, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    """The training settings, without `weights`, which is a path on one computer."""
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
    metadata: PersistentMap[Metadata] = field(default_factory=PersistentMap)
    """Sample key → what its file says of its camera and time, once that has been read."""
    held_out: PersistentMap[bool] = field(default_factory=PersistentMap)
    """Sample key → whether it is set aside for testing, once that has been decided."""
    check: PersistentMap[int] = field(default_factory=PersistentMap)
    """Sample key → its turn in the spot check's draw, from 1."""
    pools: PersistentMap[str] = field(default_factory=PersistentMap)
    """The first turn of each draw → the pictures that it could have taken, from `Originals.encode_mask`."""
    offers: PersistentMap[Offer] = field(default_factory=PersistentMap)
    """Sample key → the last time that Find offered it."""
    runs: PersistentMap[RunSummary] = field(default_factory=PersistentMap)
    view: PersistentMap[Any] = field(default_factory=PersistentMap)
    """The state of the window, as JSON values."""
    edits: Edits = field(default_factory=Edits)

    def paths(self) -> list[str]:
        """Return every file, folder and bundled sample that the project reads."""
        test = [] if self.options.test in (None, "none") else [str(self.options.test)]
        return [*(each.path for each in self.sources), *test, *(file.path for _, file in self.files.items())]

    def changed(self, changes: Changes) -> "Record":
        """Return the record with the changes applied."""
        maps = {name: getattr(self, name).updated(getattr(changes, name)) for name in _MAPS}
        edits = self.edits.changed(changes.edits) if changes.edits else self.edits
        return replace(self, **changes.facts, **maps, edits=edits)

    def changes_since(self, earlier: "Record") -> Changes:
        """Return the changes that turn `earlier` into this record."""
        facts = {name: getattr(self, name) for name in Facts.__annotations__}
        return Changes(
            facts=cast(Facts, {name: value for name, value in facts.items() if value != getattr(earlier, name)}),
            edits=self.edits.changes_since(earlier.edits),
            **{name: getattr(self, name).changes_since(getattr(earlier, name)) for name in _MAPS},
        )


_MAPS = tuple(each.name for each in fields(Changes) if each.name not in ("facts", "edits"))
