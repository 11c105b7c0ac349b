"""A data set as the user has left it. Every change gives a new `Project`, and `save` stores what has changed."""

import os
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.locations import user_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Dataset, Skipped
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.loading import SAMPLES
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Run
from nbgui.core.project.absences import Absences
from nbgui.core.project.catalogue import file_names, refuse_overwritten, with_digests
from nbgui.core.project.datasets import PictureSplit, table_dataset
from nbgui.core.project.edits import NO_CLASS, Changes, Edits
from nbgui.core.project.labels import REMOVED, UNLABELLED
from nbgui.core.project.overlay import EditedLabels, Overlay
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.record import ADDED, EDITS, FACTS, PictureFile, Record, RunSummary
from nbgui.core.project.store import PATIENCE, ProjectFile

_RUNS_KEPT = 50
_HASHED_AT_ONCE = 32 * 2**20
"""How many bytes of newly labelled files are hashed before the labels are stored. The others follow shortly."""
_PLACE_OF = {label: place for place, label in NO_CLASS.items()}


@dataclass(frozen=True, eq=False)
class Project:
    origin: str
    """The text that opens it again. Empty for data that has no file, whose edits are not saved."""
    overlay: Overlay
    record: Record
    labelling: EditedLabels
    file: ProjectFile | None = None
    saved: Record = field(default_factory=Record)
    """What the file is known to hold."""
    revision: int = 0
    """The latest revision of the file that has been read."""
    opening_warnings: tuple[str, ...] = ()
    """What went otherwise than the user expects when it was opened. These are among the data set's notes too."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Project":
        """For data that has no file."""
        overlay = Overlay.of(dataset)
        return cls("", overlay, Record(dataset.name), EditedLabels.of(overlay, Edits()))

    @property
    def name(self) -> str:
        """A bundled sample's is stored in English."""
        return tr(self.record.name) if self.record.name in SAMPLES.values() else self.record.name

    @property
    def path(self) -> Path | None:
        """The project file, if the user has chosen one."""
        return None if self.file is None or self.file.is_automatic else self.file.path

    @property
    def picture_folder(self) -> Path:
        """Where pictures that have no file of their own, such as pasted ones, are kept.

        Inside a folder that the project reads it is hidden, or it would be taken for a class.
        """
        if self.path is None:
            return user_folder().resolve() / "pasted"
        hidden = any(self.path.is_relative_to(source.path) for source in self.record.sources)
        return self.path.with_name(f"{'.' * hidden}{self.path.stem} pictures")

    @property
    def options(self) -> ReadOptions:
        return self.record.options

    @property
    def settings(self) -> Settings:
        return self.record.settings

    @property
    def edits(self) -> Edits:
        return self.record.edits

    @property
    def runs(self) -> tuple[RunSummary, ...]:
        return tuple(self.record.runs.values())

    @property
    def pictures(self) -> Pictures:
        """Every picture that was found, labelled or not. It is the same object until pictures are added."""
        return self.overlay.pictures

    @property
    def labels(self) -> Rows:
        """For each of `pictures`, the index of its class, or `UNLABELLED`, `NONE_OF_THESE` or `REMOVED`."""
        return self.labelling.labels

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labelling.classes

    @property
    def class_keys(self) -> tuple[str, ...]:
        return self.labelling.keys

    @property
    def is_table(self) -> bool:
        return self.overlay.base.is_table

    @property
    def is_pile(self) -> bool:
        """Whether it began as pictures with no classes, to be sorted."""
        return self.record.is_pile

    @property
    def has_pile(self) -> bool:
        """Whether some pictures came without a label, or have none now."""
        came_without = (self.overlay.given == UNLABELLED) & (self.labels != REMOVED)
        return self.is_pile or bool((came_without | (self.labels == UNLABELLED)).any())

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.overlay.base.skipped

    @property
    def missing(self) -> tuple[str, ...]:
        """The paths of the pictures that were not found. They keep their labels, and are not among `pictures`."""
        return tuple(self.record.files[key].path for key in self.missing_labels)

    @property
    def missing_labels(self) -> dict[str, int]:
        """The sample key and the label of each missing picture that the user has not removed."""
        return self._absences.missing

    @property
    def withheld_labels(self) -> dict[str, str]:
        """The key of each labelled picture that was overwritten → the key of what its file holds now."""
        return self._absences.withheld

    @property
    def changed_files(self) -> tuple[str, ...]:
        """The paths of the files that were overwritten after they were labelled. Their labels are held back."""
        return tuple(self.record.files[key].path for key in self.withheld_labels.values())

    @property
    def changed_warning(self) -> str:
        """A sentence about `changed_files`; empty where there are none."""
        if not (paths := self.changed_files):
            return ""
        return tr_count(
            "{count:,} picture has changed since you labelled it, so its label is held back: {names}.",
            "{count:,} pictures have changed since you labelled them, so their labels are held back: {names}.",
            len(paths),
            names=file_names(paths),
        )

    @property
    def warnings(self) -> tuple[str, ...]:
        """What went otherwise than the user expects, and which labels are held back."""
        return tuple(filter(None, (*self.opening_warnings, self.changed_warning)))

    @cached_property
    def dataset(self) -> Dataset:
        """The labelled samples, to train and test on."""
        return table_dataset(self.overlay.base, self.labelling) if self.is_table else self.split.dataset()

    @cached_property
    def split(self) -> PictureSplit:
        return PictureSplit(self.overlay, self.labelling, self.record)

    @property
    def check_rows(self) -> Rows:
        """The pictures drawn for the spot check, in the order drawn."""
        return self._check[0]

    @cached_property
    def drawn_before(self) -> Rows:
        """For each picture, how many of `check_rows` had been drawn when it got its label."""
        counts = np.zeros(len(self.labels), np.intp)
        rows, turns = self.overlay.located(self.edits.drawn_before.items())
        counts[rows] = np.searchsorted(self._check[1], turns, side="right")
        return counts

    def input(self, row: int) -> str:
        """A path that opens the picture from the working folder; for an array's picture, its id."""
        path = self.pictures.path(row)
        if path is None:
            return self.pictures.id(row)
        return str(path.relative_to(here) if path.is_relative_to(here := os.getcwd()) else path)  # noqa: PTH109

    def class_name(self, key: str | None) -> str | None:
        """The present name of a class, or of the one that it was merged into; None where it is gone."""
        label = self.labelling.label_of.get(key, REMOVED)
        return self.classes[label] if label >= 0 else None

    def label_name(self, pictures: Pictures, row: int) -> str | None:
        """The present class of a picture that was taken from this project, or from an earlier state of it."""
        own = self.overlay.rows_by_id.get(pictures.id(row))
        return None if own is None or self.labels[own] < 0 else self.classes[self.labels[own]]

    def keys_of(self, label: int) -> list[str]:
        """A class has several keys where two windows have each added one of the same name."""
        name, keys = self.classes[label], (key for key in self.labelling.label_of if key is not None)
        return [key for key in keys if key not in self.edits.merged and self.edits.names.get(key, key) == name]

    def place_of(self, label: int) -> str | None:
        """What `Edits.placed` holds for that label."""
        return self.class_keys[label] if label >= 0 else _PLACE_OF[label]

    def counts(self) -> dict[str, int]:
        """How many samples each class has, for training and test together, missing pictures included."""
        dataset = self.dataset if self.is_table else None
        parts = [each.labels for each in (dataset.train, dataset.test) if each] if dataset else [self.labels]
        counts = Counter(np.concatenate([*parts, np.array([*self.missing_labels.values()], np.intp)]).tolist())
        return {name: counts[label] for label, name in enumerate(self.classes)}

    def sample_count(self) -> int:
        """How many samples there are, labelled or not, missing pictures included."""
        if self.is_table:
            return sum(self.counts().values())
        return int(np.count_nonzero(self.labels != REMOVED)) + len(self.missing_labels)

    def changed(self, changes: Changes) -> "Project":
        """With those changes to the record. Only as much is worked out again as they need."""
        record, labelling = self.record.changed(changes), None
        if not changes.keys() & {"names", "merged"}:
            labelling = self.labelling.after(self.overlay, changes["placed"]) if "placed" in changes else self.labelling
        after = replace(self, record=record, labelling=labelling or EditedLabels.of(self.overlay, record.edits))
        if changes.keys() <= {FACTS, "view", "runs", "kept", "files"} and "dataset" in vars(self):
            vars(after)["dataset"] = self.dataset
        return after

    def edited(self, edits: Edits) -> "Project":
        changes = edits.changes_since(self.edits)
        return self.verified(changes.get("placed", ())).changed(changes)

    def verified(self, keys: Iterable[str]) -> "Project":
        """Return the project with the digests of those pictures, which are about to get a label.

        Raises `ChangedPictures` if any was overwritten after the project was opened: the user may have seen either
        content.
        """
        files = {
            key: self.record.files[key] for key in keys if key in self.overlay.rows_by_id and key in self.record.files
        }
        refuse_overwritten(files.values())
        unread = {key: file for key, file in files.items() if not file.digest}
        sizes = accumulate(sum(file.stamp[:1]) for file in unread.values())
        count = max(1, sum(size <= _HASHED_AT_ONCE for size in sizes))
        return self.with_digests(with_digests(dict(islice(unread.items(), count)))) if unread else self

    def check_files(self, progress: Progress = SILENT) -> None:
        """Raise `ChangedPictures` if any picture's file was overwritten after the project was opened."""
        files = self.record.files
        refuse_overwritten([files[key] for key in self.overlay.rows_by_id if key in files], progress)

    def labelled(self, rows: Iterable[int], label: int) -> "Project":
        """With those of `pictures` in that class, or `UNLABELLED`, `NONE_OF_THESE` or `REMOVED`."""
        return self.edited(self.labelling_rows(rows, label))

    def labelling_rows(self, rows: Iterable[int], label: int) -> Edits:
        """Return the edits that `labelled` applies."""
        keys = (self.overlay.key_of(row) for row in rows if self.labels[row] != label)
        return self.placing(dict.fromkeys(keys, self.place_of(label)))

    def placing(self, places: Mapping[str, str | None], edits: Edits | None = None) -> Edits:
        """The edits, with samples put in those places. A test picture that is given a place leaves the test set."""
        drawn_before, taken = {}, {}
        for key in places:
            if (row := self.overlay.row_of(key)) is not None:
                if self.labels[row] == UNLABELLED and self.record.draws:
                    drawn_before[key] = self.record.draws
                if self.record.held_out.get(key, self.overlay.tested[row]):
                    taken[key] = True
        return (edits or self.edits).changed({"placed": dict(places), "drawn_before": drawn_before, "guessed": taken})

    def with_check(self, rows: Sequence[int] | Rows) -> "Project":
        """With those pictures drawn for the spot check, after any drawn before."""
        first = self.record.draws + 1
        turns = {self.overlay.key_of(row): turn for turn, row in enumerate(rows, first)}
        return self.changed({"check": turns, FACTS: {"draws": self.record.draws + len(rows)}})

    def without_check(self) -> "Project":
        """For when unlabelled pictures have been added: an earlier draw says nothing of them."""
        return self.changed({"check": dict.fromkeys(self.record.check, ABSENT)})

    def with_split(self, progress: Progress = SILENT) -> "Project":
        """With a side of the split for each newly labelled picture. This may read every picture."""
        sides = {} if self.is_table else self.split.decide(progress)
        return self.changed({"held_out": sides}) if sides else self

    def with_digests(self, files: Mapping[str, PictureFile]) -> "Project":
        """With those entries of the catalogue, where each differs from the present one only in its digest."""
        known = self.record.files
        fitting = {key: file for key, file in files.items() if known.get(key) == file._replace(digest="")}
        return self.changed({"files": fitting})

    def keeping_withheld_labels(self) -> Edits:
        """Return the edits with each label that is held back given to what its file holds now."""
        edits, pairs = self.edits, self.withheld_labels.items()
        marks = {
            name: {new: entries[old] for old, new in pairs if old in entries}
            for name, entries in (("groups", edits.groups), ("guessed", edits.guessed), ("advised", edits.advised))
        }
        return self.placing({new: edits.placed[old] for old, new in pairs}, edits.changed(marks))

    def forgetting_absent(self) -> Edits:
        """Return the edits without the missing pictures and without the labels that are held back."""
        forgotten = dict.fromkeys(self.missing_labels) | dict.fromkeys(self.withheld_labels, ABSENT)
        return self.edits.changed({"placed": forgotten})

    def with_work_of(self, earlier: "Project") -> "Project":
        """With the unsaved edits, and the added pictures, of an earlier opening of the same project."""
        unsaved = earlier.unsaved
        work = {kind: each for kind, each in unsaved.items() if kind in (*EDITS, "check", "view")}
        added = {key: file for key, file in earlier.record.files.items() if file.role in ADDED}
        here, absent = self.overlay.rows_by_id, set(self.overlay.absent)
        late = {key: file for key, file in added.items() if key not in here and key not in absent}
        draws = {"draws": max(self.record.draws, earlier.record.draws)}
        return self.with_files(late).changed(work | {FACTS: draws})

    def with_files(self, files: Mapping[str, PictureFile]) -> "Project":
        """With those files in the catalogue, and after the other pictures."""
        if not files:
            return self
        record = self.record.changed({"files": dict(files)})
        overlay = self.overlay.with_files(list(files), record.files)
        return replace(self, overlay=overlay, record=record, labelling=EditedLabels.of(overlay, record.edits))

    def with_settings(self, settings: Settings) -> "Project":
        return self.changed({FACTS: {"settings": replace(settings, weights=None)}})

    def with_view(self, name: str, value: Any) -> "Project":
        return self.changed({"view": {name: value}})

    def with_run(self, run: Run) -> "Project":
        """With the run in the history, in place of an earlier one with the same settings and number of samples."""
        if (summary := RunSummary.of(run)) is None:
            return self
        runs, mark = self.record.runs, (summary.settings, summary.train_count)
        key = next((key for key, each in runs.items() if (each.settings, each.train_count) == mark), uuid.uuid4().hex)
        oldest = list({**runs, key: summary})[:-_RUNS_KEPT]
        return self.changed({"runs": {key: summary, **dict.fromkeys(oldest, ABSENT)}})

    def trains_like(self, other: "Project") -> bool:
        """Whether models trained on the two would differ in nothing but the names of their classes."""
        if self.overlay.base is not other.overlay.base or self.edits.merged != other.edits.merged:
            return False
        return not self.edits.changes_since(other.edits).keys() & {"placed", "advised", "guessed", "groups"}

    def rename(self, run: Run, trained_on: "Project") -> Run:
        """A run of an earlier state of this project, under the classes' present names."""
        keys = dict(zip(trained_on.classes, trained_on.class_keys, strict=True))
        names = dict(zip(self.class_keys, self.classes, strict=True))
        gone = {name: tr("{name} (before)", name=name) if name in self.classes else name for name in run.model.classes}
        classes = tuple(names.get(keys.get(name, ""), gone[name]) for name in run.model.classes)
        if classes == run.model.classes:
            return run
        return replace(run, dataset=replace(run.dataset, classes=classes), model=replace(run.model, classes=classes))

    @property
    def unsaved(self) -> Changes:
        return {} if self.file is None or self.record is self.saved else self.record.changes_since(self.saved)

    def save(self, patience: float = PATIENCE) -> "Project":
        """Store what has changed, and nothing else, so that other windows' and commands' changes stay."""
        if self.file is None or not (changes := self.unsaved):
            return self
        if self.file.is_automatic and not self.file.path.exists():
            changes = self.record.changes_since(Record())
        revision = self.file.write(changes, patience)
        after = replace(self, saved=self.record, revision=self.revision + (revision == self.revision + 1))
        vars(after).update({name: value for name, value in vars(self).items() if name not in vars(after)})
        return after

    def checked_name(self, name: str, label: int | None = None) -> str:
        """The name, tidied, for that class or a new one; refused where it is empty or another's."""
        name = " ".join(name.split())
        if not name:
            raise NbguiError(tr("A class needs a name."))
        if any(other.casefold() == name.casefold() for index, other in enumerate(self.classes) if index != label):
            raise NbguiError(tr("There is already a class called “{name}”. Two classes can be merged.", name=name))
        if label is None and len(self.classes) >= limits.CLASSES:
            raise NbguiError(tr("A data set can have {limit} classes at most.", limit=limits.CLASSES))
        return name

    def unused_name(self, wish: str = "") -> str:
        taken, numbers = {name.casefold() for name in self.classes}, range(1, len(self.classes) + 3)
        numbered = (f"{wish} {number + 1}" if wish else tr("Class {number}", number=number) for number in numbers)
        return next(name for name in (wish, *numbered) if name.strip() and name.casefold() not in taken)

    @cached_property
    def _check(self) -> tuple[Rows, list[int]]:
        return self.overlay.located(sorted(self.record.check.items(), key=lambda entry: entry[1]))

    @cached_property
    def _absences(self) -> Absences:
        return Absences.of(self.overlay, self.record, self.labelling)
