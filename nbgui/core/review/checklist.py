"""Finding doubtful labels and duplicates, and recording what the user decides about each.

Both become checklists, whose entries are tied to sample keys so that they outlast edits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nbgui.core.base import wording
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.copies import find_copies
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.groups import count_by_class
from nbgui.core.data.pictures import Pictures
from nbgui.core.models.model import Run
from nbgui.core.models.training import predict_training
from nbgui.core.project.edits import EditChanges, Edits
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.project import Project

_MOST_DOUBTS = 5000
_TRUSTED_ACCURACY = 0.8


Decision = Literal["accepted", "kept", "moved", "removed"]


@dataclass(frozen=True)
class Doubt:
    """A possibly wrong label: a model that was not trained on the picture predicts another class."""

    row: int
    """The picture's row in `run.dataset.train`."""
    label: int
    suggested: int
    doubt: float
    """That model's probability that the label is wrong, from 0.5 to 1."""


def find_doubts(run: Run, progress: Progress = SILENT) -> tuple[Doubt, ...]:
    """Return the training samples whose held-out prediction differs from their label, most doubtful first.

    A class of one picture and its copies is never doubted: without them the class is unknown.
    """
    held_out, labels = predict_training(run, progress), run.dataset.train.labels
    suggested = held_out.labels
    groups = run.dataset.train.groups
    counts = run.dataset.counts if groups is None else count_by_class(groups, labels)
    rows = np.flatnonzero((suggested >= 0) & (suggested != labels) & (counts[labels] > 1))
    # Ranked in logarithms, because the worst doubts all round to 1.
    log_probability = held_out.log_probabilities[rows, labels[rows]]
    order = np.argsort(log_probability, kind="stable")
    rows, doubts = rows[order], -np.expm1(log_probability[order])
    return tuple(map(Doubt, rows.tolist(), labels[rows].tolist(), suggested[rows].tolist(), doubts.tolist()))


@dataclass(frozen=True)
class Duplicates:
    """Two or more copies of one picture. With rows in both sets, the test flatters the model."""

    train_rows: tuple[int, ...]
    test_rows: tuple[int, ...]
    exact: bool
    """Whether all have the very same content. Otherwise some were resized, recompressed or retouched."""


def find_duplicates(dataset: Dataset, progress: Progress = SILENT) -> tuple[Duplicates, ...]:
    """Return the groups of copies: first those in both sets, and exact before near ones. A table has none."""
    if dataset.is_table:
        return ()
    pictures, first_test = dataset.all_pictures.pictures, len(dataset.train)
    groups, found = _groups(find_copies(pictures, progress)), []
    for done, rows in enumerate(groups):
        progress.step(tr("Checking the copies"), done, len(groups))
        train, test = rows[rows < first_test], rows[rows >= first_test] - first_test
        found.append(Duplicates(tuple(train.tolist()), tuple(test.tolist()), _are_exact(pictures, rows, progress)))
    return tuple(sorted(found, key=lambda group: (not (group.train_rows and group.test_rows), not group.exact)))


def _groups(links: Rows) -> list[Rows]:
    """Return the groups of two or more rows that link to the same first copy, in order of their first rows."""
    rows = np.flatnonzero(np.bincount(links)[links] > 1)
    rows = rows[np.argsort(links[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(links[rows])) + 1) if len(rows) else []
    return sorted(groups, key=lambda group: group[0])


def _are_exact(pictures: Pictures, rows: Rows, progress: Progress) -> bool:
    first = pictures.digest(rows[0])
    for row in rows[1:]:
        progress.check()
        if pictures.digest(row) != first:
            return False
    return True


@dataclass(frozen=True, eq=False)
class Entry:
    """One picture on a checklist. `label` and `suggested` are class keys; only a doubt has a suggestion."""

    row: int
    key: str
    label: str
    was_placed: bool
    """Whether its label was in `Edits.placed` at the time of the check."""
    remark: str
    where: str = ""
    suggested: str | None = None

    def decision(self, project: Project) -> Decision | None:
        """Return what the user has done about the picture since the check, if anything."""
        target = project.edits.placed.get(self.key, self.label)
        if target is None:
            return "removed"
        if project.samples.edited.class_name(target) != project.samples.edited.class_name(self.label):
            return "accepted" if target == self.suggested else "moved"
        return "kept" if self.key in project.edits.kept else None


def kept_edits(project: Project, entries: Sequence[Entry]) -> Edits:
    """Return the edits with the entries' labels marked as right, undoing any move or removal since the check."""
    edits = project.edits
    moved = [each for each in entries if edits.placed.get(each.key, each.label) != each.label]
    changes = EditChanges(
        kept={each.key: True for each in entries},
        placed={each.key: each.label if each.was_placed else ABSENT for each in moved},
        advised={each.key: ABSENT for each in moved if edits.advised.get(each.key) == each.label},
        guessed={each.key: ABSENT for each in moved if not each.was_placed},
    )
    return edits.changed(changes)


def advised_edits(project: Project, targets: Mapping[Entry, str | None]) -> Edits:
    """Return the edits with the entries moved to those classes, or removed. A doubt's edit is marked as advised."""
    edits = project.placing({entry.key: into for entry, into in targets.items()})
    return edits.advising({entry.key: entry.label for entry in targets if entry.suggested})


def disputed(project: Project, run: Run, keys: Sequence[str]) -> dict[str, str]:
    """Return sample key → class key for those of the samples that the run's cross-validation got wrong."""
    evaluated = run.dataset.evaluated
    if run.dataset.evaluation != "cross-validation" or evaluated is None or run.predictions is None:
        return {}
    wrong = {evaluated.pictures.id(row) for row in np.flatnonzero(run.predictions.labels != evaluated.labels).tolist()}
    rows = {key: row for key in keys if (row := project.originals.row_of(key)) is not None}
    labelled = {key: row for key, row in rows.items() if project.labels[row] >= 0}
    return {
        key: project.samples.edited.keys[project.labels[row]]
        for key, row in labelled.items()
        if project.pictures.id(row) in wrong
    }


@dataclass(frozen=True, eq=False)
class Checklist:
    """A list of pictures for the user to review, with a summary to show above it."""

    pictures: Pictures
    entries: tuple[Entry, ...]
    summary: str
    alarming: bool = False
    """Whether to warn, because some copies are in both the training and the test set."""

    @property
    def rows(self) -> Rows:
        return np.array([entry.row for entry in self.entries], np.intp)


def check_doubts(project: Project, run: Run, progress: Progress = SILENT) -> Checklist:
    """Return the checklist of doubtful labels, for a supervised run on the project as it is now."""
    samples, kept, keys = run.dataset.all_pictures, set(project.edits.kept), _class_keys(project, run.dataset)

    def entry(doubt: Doubt) -> Entry:
        remark = tr("{share} doubt", share=wording.probability(doubt.doubt))
        return _entry(project, samples.pictures, doubt.row, keys[doubt.label], remark, suggested=keys[doubt.suggested])

    doubts = map(entry, find_doubts(run, progress)[: _MOST_DOUBTS + len(kept)])
    doubtful = tuple(each for each in doubts if each.key not in kept)[:_MOST_DOUBTS]
    return Checklist(samples.pictures, doubtful, _doubts_summary(run, len(doubtful)))


def check_duplicates(project: Project, dataset: Dataset, progress: Progress = SILENT) -> Checklist:
    """Return the checklist of copies in a data set of the project's labelled pictures."""
    samples, keys, groups = dataset.all_pictures, _class_keys(project, dataset), find_duplicates(dataset, progress)
    copies = tuple(
        _entry(
            project,
            samples.pictures,
            row,
            keys[samples.labels[row]],
            tr("copy #{number}", number=number) if group.exact else tr("near copy #{number}", number=number),
            tr("test set") if row >= len(dataset.train) else "" if project.is_pile else tr("training set"),
        )
        for number, group in enumerate(groups, 1)
        for row in (*group.train_rows, *(len(dataset.train) + row for row in group.test_rows))
    )
    leaks = sum(bool(group.train_rows and group.test_rows) for group in groups)
    return Checklist(samples.pictures, copies, _duplicates_summary(groups, leaks), alarming=leaks > 0)


def _class_keys(project: Project, dataset: Dataset) -> list[str]:
    return [project.samples.edited.keys[project.classes.index(name)] for name in dataset.classes]


def _entry(
    project: Project,
    pictures: Pictures,
    row: int,
    label: str,
    remark: str,
    where: str = "",
    suggested: str | None = None,
) -> Entry:
    key = project.originals.key_of(project.originals.rows_by_id[pictures.id(row)])
    return Entry(row, key, label, key in project.edits.placed, remark, where, suggested)


def _doubts_summary(run: Run, count: int) -> str:
    if not count:
        return tr("No label is in doubt.")
    if run.metrics and run.metrics.accuracy < _TRUSTED_ACCURACY:
        return tr(
            "Most doubtful first: each picture was judged by a model that had not seen it. "
            "This model is right only {accuracy} of the time, so trust your eyes.",
            accuracy=wording.percent(run.metrics.accuracy, 0),
        )
    return tr("Most doubtful first: each picture was judged by a model that had not seen it.")


def _duplicates_summary(groups: tuple[Duplicates, ...], leaks: int) -> str:
    if not groups:
        return tr("No picture is there twice.")
    if not leaks:
        return tr_count("{count:,} group of copies.", "{count:,} groups of copies.", len(groups))
    return tr_count(
        "{count:,} group of copies. In both the training and the test set, which flatters the accuracy: {leaks:,}.",
        "{count:,} groups of copies. In both the training and the test set, which flatters the accuracy: {leaks:,}.",
        len(groups),
        leaks=leaks,
    )
