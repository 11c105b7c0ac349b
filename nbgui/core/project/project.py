"""`Project`: a data set with the user's edits. Every change gives a new one, and `save` stores what has changed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import nearby
from nbgui.core.data.dataset import Dataset, Skipped
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.loading import SAMPLES
from nbgui.core.io.options import ReadOptions
from nbgui.core.project.catalogue import verified
from nbgui.core.project.edits import UNLABELLED_PLACE, EditChanges, Edits
from nbgui.core.project.labels import REMOVED, UNLABELLED
from nbgui.core.project.originals import Originals
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.record import Changes, Record, RunSummary
from nbgui.core.project.samples import ProjectSamples
from nbgui.core.project.spot_checks import Draw, storing
from nbgui.core.project.store import BUSY_TIMEOUT, ProjectFile


@dataclass(frozen=True, eq=False)
class Project:
    """One immutable state of a project. `new_project` and `load_project` make one.

    Attributes
    ----------
    classes : tuple of str
        The names of the classes.
    dataset : Dataset
        The labelled samples, to give to `train`.
    settings : Settings
        The settings that the project is trained with.
    missing : tuple of str
        The paths of the pictures that were not found. They keep their labels.
    changed_files : tuple of str
        The paths of the files that were overwritten after they were labelled. Their labels are held back.
    """

    origin: str
    """The text that `open_project` opens it by. Empty for data that has no file, whose edits are not saved."""
    record: Record
    samples: ProjectSamples
    file: ProjectFile | None = None
    saved: Record = field(default_factory=Record)
    """The record as the file is known to hold it."""
    revision: int = 0
    """The latest revision of the file that has been read."""
    opening_warnings: tuple[str, ...] = ()
    """The warnings that arose while it was opened. These are among the data set's notes too."""
    arrived: tuple[str, ...] = ()
    """The keys of the pictures that this opening found in its folders for the first time."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Project":
        """Return a project of data that has no file."""
        return cls("", record := Record(dataset.name), ProjectSamples.of(Originals.of(dataset), record))

    @property
    def name(self) -> str:
        """The name to show. A bundled sample's is stored in English, and translated here."""
        return tr(self.record.name) if self.record.name in SAMPLES.values() else self.record.name

    @property
    def path(self) -> Path | None:
        """The project file, if the user has chosen one."""
        return None if self.file is None or self.file.is_automatic else self.file.path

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
    def originals(self) -> Originals:
        return self.samples.originals

    @property
    def pictures(self) -> Pictures:
        """Every picture that was found, labelled or not. It is the same object until pictures are added."""
        return self.originals.pictures

    @property
    def labels(self) -> Rows:
        """For each of `pictures`, the index of its class, or `UNLABELLED`, `NONE_OF_THESE` or `REMOVED`."""
        return self.samples.edited.labels

    @property
    def classes(self) -> tuple[str, ...]:
        return self.samples.edited.classes

    @property
    def dataset(self) -> Dataset:
        return self.samples.dataset

    @property
    def check_rows(self) -> Rows:
        """The rows of the pictures drawn for the spot check, in the order drawn."""
        return self.samples.check_rows

    @property
    def is_table(self) -> bool:
        return self.originals.base.is_table

    @property
    def is_pile(self) -> bool:
        """Whether it began as pictures with no classes, to be sorted."""
        return self.record.is_pile

    @property
    def has_pile(self) -> bool:
        """Whether it is a pile, or some of its pictures came without a label or have none now."""
        came_without = (self.originals.given == UNLABELLED) & (self.labels != REMOVED)
        return self.is_pile or bool((came_without | (self.labels == UNLABELLED)).any())

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """The files that could not be read, each with its reason."""
        return self.originals.base.skipped

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(self.record.files[key].path for key in self.samples.absences.missing)

    @property
    def changed_files(self) -> tuple[str, ...]:
        return self.samples.changed_files

    @property
    def warnings(self) -> tuple[str, ...]:
        """The `opening_warnings`, and a sentence on any labels that are held back."""
        return tuple(filter(None, (*self.opening_warnings, self.samples.changed_warning)))

    def input(self, row: int) -> str:
        """Return a path that opens the picture from the working folder; for an array's picture, its id."""
        path = self.pictures.path(row)
        return self.pictures.id(row) if path is None else nearby(str(path))

    def counts(self) -> dict[str, int]:
        """Count the samples of each class.

        Returns
        -------
        dict of str to int
            Class name → its samples, for training and test together, missing pictures included.
        """
        dataset = self.dataset if self.is_table else None
        parts = [each.labels for each in (dataset.train, dataset.test) if each] if dataset else [self.labels]
        missing = np.array([*self.samples.absences.missing.values()], np.intp)
        counts = Counter(np.concatenate([*parts, missing]).tolist())
        return {name: counts[label] for label, name in enumerate(self.classes)}

    def sample_count(self) -> int:
        """Return how many samples there are, labelled or not, missing pictures included."""
        if self.is_table:
            return sum(self.counts().values())
        return int(np.count_nonzero(self.labels != REMOVED)) + len(self.samples.absences.missing)

    def changed(self, changes: Changes) -> "Project":
        """Return the project with those changes to its record."""
        record = self.record.changed(changes)
        return replace(self, record=record, samples=self.samples.after(changes, record))

    def edited(self, edits: Edits) -> "Project":
        """Return the project with those edits, and with the digests of the pictures that they label.

        Raises `ChangedPictures` if one of those was overwritten after the project was opened.
        """
        changes = edits.changes_since(self.edits)
        return self.changed(Changes(edits=changes, files=verified(self.originals.entries(self.record, changes.judged))))

    def labelled(self, rows: Iterable[int], label: int) -> "Project":
        """Return the project with those of `pictures` in a class, or `UNLABELLED`, `NONE_OF_THESE` or `REMOVED`."""
        return self.edited(self.labelling(rows, label))

    def labelling(self, rows: Iterable[int], label: int) -> Edits:
        """Return the edits that `labelled` applies."""
        questioned, ids = self.samples.absences.questioned, self.originals.pictures.ids
        again = (
            questioned | {ids[row] for row in self.samples.edited.rejected[:, 0].tolist()} if label < 0 else questioned
        )
        keys = (self.originals.key_of(row) for row in rows if self.labels[row] != label or ids[row] in again)
        return self.placing(dict.fromkeys(keys, self.samples.edited.place_of(label)))

    def placing(self, places: Mapping[str, str | None], edits: Edits | None = None) -> Edits:
        """Return the edits with samples, by key, in those places. A test picture that is moved leaves the test set."""
        edits, taken = edits or self.edits, {}
        for key in places:
            row = self.originals.row_of(key)
            if row is not None and self.record.held_out.get(key, self.originals.tested[row]):
                taken[key] = True
        # Taking a label off also takes back the user's "no".
        cleared = {key: ABSENT for key, into in places.items() if into == UNLABELLED_PLACE and key in edits.rejected}
        return edits.changed(EditChanges(placed=places, guessed=taken, rejected=cleared))

    def rejecting(self, rows: Iterable[int], label: int) -> Edits:
        """Return the edits with those of `pictures` marked as not of a class. Any that has the class loses it."""
        keys = {self.originals.key_of(row): self.labels[row] == label for row in rows}
        edits = self.placing({key: UNLABELLED_PLACE for key, has_it in keys.items() if has_it})
        parts = [key for key, each in self.samples.edited.label_of.items() if key and each == label]
        return edits.rejecting(dict.fromkeys(keys, parts))

    def with_check(self, rows: Sequence[int] | Rows, pool: NDArray[np.bool_] | None = None) -> "Project":
        """Return the project with those pictures drawn for the spot check from a pool: by default, the unlabelled."""
        draw = Draw(np.asarray(rows, np.intp), self.labels == UNLABELLED if pool is None else pool)
        return self.changed(storing(draw, self.originals, self.record)) if len(rows) else self

    def with_split(self, progress: Progress = SILENT) -> "Project":
        """Return the project with each newly labelled picture in the training or test set. This may read them all."""
        sides = {} if self.is_table else self.samples.split.decide(progress)
        return self.changed(Changes(held_out=sides)) if sides else self

    def with_settings(self, settings: Settings) -> "Project":
        """Return the project with those settings, less the folder of weights, which belongs to one computer."""
        return self.changed(Changes(facts={"settings": replace(settings, weights=None)}))

    @property
    def unsaved(self) -> Changes:
        """The changes that the project's file lacks."""
        return Changes() if self.file is None or self.record is self.saved else self.record.changes_since(self.saved)

    def save(self, timeout: float = BUSY_TIMEOUT) -> "Project":
        """Write the unsaved changes, and return the project marked as saved.

        Nothing else is written, so other windows' and commands' changes stay. A busy file is waited for, up to
        `timeout` seconds.
        """
        if self.file is None or not (changes := self.unsaved):
            return self
        if self.file.is_automatic and not self.file.path.exists():
            changes = self.record.changes_since(Record())
        revision = self.file.write(changes, timeout)
        return replace(self, saved=self.record, revision=self.revision + (revision == self.revision + 1))
