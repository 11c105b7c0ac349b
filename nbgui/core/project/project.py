"""Opening a data set as the user left it, and changing it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Dataset, Samples, Skipped
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.file_pictures import FilePictures, open_pictures
from nbgui.core.io.folders import find_pictures
from nbgui.core.io.loading import dataset_key, load_dataset
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.pasted import keep
from nbgui.core.models.model import Run
from nbgui.core.project.edits import Edits
from nbgui.core.project.overlay import Overlay, resplit
from nbgui.core.project.record import DamagedRecord, Record, RunSummary, read_record, write_record

TAUGHT = "taught:"
"""Put before a name, this opens a data set that is nothing but the user's edits."""

_RUNS_KEPT = 50


@dataclass(frozen=True, eq=False)
class Project:
    """`origin` opens it again. It is empty for data that has no file, whose edits are not saved."""

    origin: str
    overlay: Overlay
    record: Record

    @classmethod
    def of(cls, dataset: Dataset) -> "Project":
        return cls("", Overlay(dataset), Record(""))

    @property
    def edits(self) -> Edits:
        return self.record.edits

    @property
    def dataset(self) -> Dataset:
        return self._applied[0]

    @property
    def class_keys(self) -> tuple[str, ...]:
        return self._applied[1]

    @cached_property
    def _applied(self) -> tuple[Dataset, tuple[str, ...]]:
        return self.overlay.apply(self.edits)

    def class_name(self, key: str | None) -> str | None:
        """The present name of a class, or of the one that it was merged into; None where it is gone."""
        final = key and self.edits.merged.get(key, key)
        return self.dataset.classes[self.class_keys.index(final)] if final in self.class_keys else None

    def edited(self, edits: Edits) -> "Project":
        return replace(self, record=replace(self.record, edits=edits))

    def with_run(self, run: Run) -> "Project":
        """With the run in the history, in place of an earlier one with the same settings."""
        if (summary := RunSummary.of(run)) is None:
            return self
        runs = {each.settings: each for each in (*self.record.runs, summary)}
        return replace(self, record=replace(self.record, runs=tuple(runs.values())[-_RUNS_KEPT:]))

    def rename(self, run: Run, trained_on: "Project") -> Run:
        """A run of an earlier state of this project, under the classes' present names."""
        keys = dict(zip(trained_on.dataset.classes, trained_on.class_keys, strict=True))
        names = dict(zip(self.class_keys, self.dataset.classes, strict=True))
        gone = {name: f"{name} (before)" if name in self.dataset.classes else name for name in run.model.classes}
        classes = tuple(names.get(keys[name], gone[name]) for name in run.model.classes)
        if classes == run.model.classes:
            return run
        return replace(run, dataset=replace(run.dataset, classes=classes), model=replace(run.model, classes=classes))

    def save(self) -> None:
        if self.origin:
            write_record(self.record)

    def checked_name(self, name: str, label: int | None = None) -> str:
        """The name, tidied, for that class or a new one; refused where it is empty or another's."""
        name = " ".join(name.split())
        classes = self.dataset.classes
        if not name:
            raise NbguiError("A class needs a name.")
        if any(other.casefold() == name.casefold() for index, other in enumerate(classes) if index != label):
            raise NbguiError(f"There is already a class called “{name}”. To join two, select both and choose Merge.")
        if label is None and len(classes) >= limits.CLASSES:
            raise NbguiError(f"A data set can have {limits.CLASSES} classes at most.")
        return name

    def unused_name(self, wish: str = "") -> str:
        taken = {name.casefold() for name in self.dataset.classes}
        numbered = (f"{wish or 'Class'} {number}" for number in range(2 if wish else 1, len(taken) + 3))
        return next(name for name in (wish, *numbered) if name.strip() and name.casefold() not in taken)


@dataclass(frozen=True, eq=False)
class Addition:
    """Picture files, checked and ready to be placed in a class."""

    overlay: Overlay
    keys: tuple[str, ...]
    outside: tuple[str, ...]
    """Those keys that are not the data set's own pictures."""
    skipped: tuple[Skipped, ...]


def prepare_addition(overlay: Overlay, paths: Sequence[Path], progress: Progress = SILENT) -> Addition:
    files = list(dict.fromkeys(keep(path).resolve() for path in find_pictures(paths, progress)))
    pictures, skipped = open_pictures([path for path in files if overlay.key_of(str(path)) is None], progress)
    overlay = overlay.with_pictures(pictures)
    keys = tuple(key for path in files if (key := overlay.key_of(str(path))) is not None)
    return Addition(overlay, keys, tuple(key for key in keys if Path(key).is_absolute()), skipped)


def open_project(data: str, options: ReadOptions | None = None, progress: Progress = SILENT) -> Project:
    """Load a data set and its edits. Without `options`, it is read as it was the last time."""
    key = data if data.startswith(TAUGHT) else dataset_key(data)
    notes: tuple[str, ...] = ()
    try:
        record = read_record(key)
    except DamagedRecord as error:
        record, notes = Record(key), (str(error),)
    if data.startswith(TAUGHT):
        nothing = Samples(FilePictures([]), np.empty(0, np.intp))
        base = Dataset(data.removeprefix(TAUGHT), (), nothing, None, "cross-validation", key)
    else:
        base, record = _load(data, record, options, progress)
    base, record = _pin_split(base, record)
    wanted = [Path(path) for path in record.edits.added if record.edits.placed.get(path) is not None]
    added, missing = open_pictures(wanted, progress)
    base = replace(base, notes=base.notes + notes, skipped=base.skipped + missing)
    project = Project(key, Overlay(base, () if base.is_table else (added,)), record)
    _ = project.overlay.places, project.dataset  # Cached here, so that the window's thread finds them ready.
    return project


def _load(data: str, record: Record, options: ReadOptions | None, progress: Progress) -> tuple[Dataset, Record]:
    if options is None and record.options != ReadOptions():
        try:
            return load_dataset(data, record.options, progress), record
        except NbguiError:
            pass  # The file has changed, and the remembered choices no longer fit it.
    options = options or ReadOptions()
    dataset = load_dataset(data, options, progress)
    named_anew = options.class_column != record.options.class_column
    if named_anew and _earlier_class(data, record, progress) != dataset.class_column:
        record = replace(record, edits=record.edits.without_class_edits(dataset.classes), runs=())
    return dataset, replace(record, options=options)


def _earlier_class(data: str, record: Record, progress: Progress) -> str | None:
    """The column whose classes the record's edits and runs are about."""
    try:
        return record.options.class_column or load_dataset(data, record.options, progress).class_column
    except NbguiError:
        return None


def _pin_split(base: Dataset, record: Record) -> tuple[Dataset, Record]:
    """A folder can gain and lose files, which would otherwise redraw its split."""
    pictures = base.train.source
    if base.evaluation in ("test", "none") or not isinstance(pictures, Pictures) or pictures.native is not None:
        return base, record
    if record.held_out:
        return resplit(base, record.held_out), record
    if base.test is not None and isinstance(held := base.test.source, Pictures):
        record = replace(record, held_out=tuple(held.id(row) for row in range(len(held))))
    return base, record
