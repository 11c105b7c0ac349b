"""The labels, split, data set and missing pictures that a project's edits give. Most are computed on first use."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nbgui.core.base.language import tr_count
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Dataset
from nbgui.core.project.catalogue import file_names, successors
from nbgui.core.project.classes import EditedLabels
from nbgui.core.project.datasets import PictureSplit, table_dataset
from nbgui.core.project.edits import UNLABELLED_PLACE
from nbgui.core.project.labels import REMOVED
from nbgui.core.project.originals import Originals
from nbgui.core.project.record import ADDED, Changes, Record
from nbgui.core.project.spot_checks import Draw, stored_draws


class Absences(NamedTuple):
    """The missing and the overwritten pictures, of which the user must be told."""

    missing: dict[str, int]
    """Sample key → label, for the pictures that have gone. An unreadable file counts only if it has a class."""
    withheld: dict[str, str]
    """The key of each labelled picture that was overwritten → the key of what its file holds now.

    The label stays with the old content until the user keeps it for the new one, or decides otherwise about that.
    """
    unconfirmed: list[str]
    """The keys of new contents in files whose labels come from a folder or a table, until the user confirms those."""

    @property
    def questioned(self) -> set[str]:
        """The keys of all the new contents about which the user has yet to decide."""
        return {*self.withheld.values(), *self.unconfirmed}


@dataclass(frozen=True, eq=False)
class ProjectSamples:
    """A project's samples under one state of its edits. Later states share it until a change concerns the samples."""

    originals: Originals
    edited: EditedLabels
    _record: Record

    @classmethod
    def of(cls, originals: Originals, record: Record) -> "ProjectSamples":
        return cls(originals, EditedLabels.of(originals, record.edits), record)

    def after(self, changes: Changes, record: Record) -> "ProjectSamples":
        """Return the samples of the `record` that those changes gave, recomputing no more than they require."""
        if not (changes.alters_dataset or (changes.edits.kept and self.originals.absent)):
            return self
        edits = changes.edits
        edited = (
            None if edits.names or edits.merged or edits.rejected else self.edited.after(self.originals, edits.placed)
        )
        return ProjectSamples(self.originals, edited, record) if edited else ProjectSamples.of(self.originals, record)

    @cached_property
    def split(self) -> PictureSplit:
        return PictureSplit(self.originals, self.edited, self._record)

    @cached_property
    def dataset(self) -> Dataset:
        return table_dataset(self.originals.base, self.edited) if self.originals.base.is_table else self.split.dataset()

    @cached_property
    def descriptions(self) -> tuple[tuple[int, str], ...]:
        """Pairs of a class and its words. A merged class has those of all its parts."""
        edits, label_of = self._record.edits, self.edited.label_of
        pairs = (
            (label_of.get(key, REMOVED), text or edits.names.get(key, key)) for key, text in edits.described.items()
        )
        return tuple(sorted({pair for pair in pairs if pair[0] >= 0}))

    @cached_property
    def check_rows(self) -> Rows:
        return self.originals.located(sorted(self._record.check.items(), key=lambda entry: entry[1]))[0]

    @cached_property
    def draws(self) -> tuple[Draw, ...]:
        """The draws of the spot check."""
        return stored_draws(self.originals, self._record, self.edited.labels)

    @cached_property
    def absences(self) -> Absences:
        files, edits, found = self._record.files, self._record.edits, Absences({}, {}, [])
        for key in self.originals.absent:
            if (file := files.get(key)) is None:
                continue
            given = None if file.role in ADDED else UNLABELLED_PLACE if file.label is None else file.label
            label = self.edited.label_of.get(edits.placed.get(key, given), REMOVED)
            if label == REMOVED or file.successor == key or (label < 0 and file.broken):
                continue
            later = successors(files, key) if file.successor else []
            if not later:
                found.missing[key] = label
            elif any(edits.placed.get(each, UNLABELLED_PLACE) != UNLABELLED_PLACE for each in later):
                continue
            elif edits.has_label(key) and later[-1] in self.originals.rows_by_id:
                found.withheld[key] = later[-1]
            elif edits.has_label(key) or (label >= 0 and files[later[-1]].broken):
                found.missing[key] = label
            elif file.label and later[-1] in self.originals.rows_by_id and not any(map(edits.kept.get, later)):
                found.unconfirmed.append(later[-1])
        questioned = set(found.withheld.values())
        return found._replace(unconfirmed=[key for key in dict.fromkeys(found.unconfirmed) if key not in questioned])

    @property
    def changed_files(self) -> tuple[str, ...]:
        return tuple(self._record.files[key].path for key in self.absences.withheld.values())

    @property
    def changed_warning(self) -> str:
        """Sentences about the overwritten pictures; empty where there are none."""
        withheld, others = self.changed_files, [self._record.files[key].path for key in self.absences.unconfirmed]
        held_back = tr_count(
            "{count:,} picture has changed since you labelled it, so its label is held back: {names}.",
            "{count:,} pictures have changed since you labelled them, so their labels are held back: {names}.",
            len(withheld),
            names=file_names(withheld),
        )
        to_check = tr_count(
            "The content of {count:,} picture has changed, so check its label: {names}.",
            "The content of {count:,} pictures has changed, so check their labels: {names}.",
            len(others),
            names=file_names(others),
        )
        return " ".join([held_back] * bool(withheld) + [to_check] * bool(others))
