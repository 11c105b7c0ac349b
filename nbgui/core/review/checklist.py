"""Doubtful labels and duplicates as lists to work through, tied to keys so that they outlast edits."""

from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base import wording
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.models.model import Run
from nbgui.core.project.edits import Edits
from nbgui.core.project.overlay import sample_key
from nbgui.core.project.project import Project
from nbgui.core.review.doubts import find_doubts
from nbgui.core.review.duplicates import Duplicates, find_duplicates

_MOST_DOUBTS = 5000


@dataclass(frozen=True)
class Entry:
    """One picture to decide about. `label` and `suggested` are class keys."""

    row: int
    key: str
    label: str
    was_placed: bool
    remark: str
    where: str = ""
    suggested: str | None = None

    def decision(self, project: Project) -> str:
        """What the user has done about it since the check; empty where nothing."""
        target = project.edits.placed.get(self.key, self.label)
        if target is None:
            return "removed"
        if project.class_name(target) != project.class_name(self.label):
            return "accepted" if target == self.suggested else "moved"
        return "kept" if self.key in project.edits.kept else ""

    def kept_in(self, edits: Edits) -> Edits:
        """Marked as right, and back where it was if it has been moved or removed since the check."""
        placed = {key: target for key, target in edits.placed.items() if key != self.key}
        edits = replace(edits, placed=placed).keeping([self.key])
        return edits.placing([self.key], self.label) if self.was_placed else edits


@dataclass(frozen=True, eq=False)
class Checklist:
    pictures: Pictures
    entries: tuple[Entry, ...]
    summary: str
    alarming: bool = False

    @property
    def rows(self) -> Rows:
        return np.array([entry.row for entry in self.entries], np.intp)


def check_labels(project: Project, run: Run, progress: Progress = SILENT) -> tuple[Checklist, Checklist]:
    """The doubts and the duplicates of a run on the project as it is now."""
    dataset = run.dataset
    samples = dataset.all_pictures
    pictures, labels = samples.pictures, samples.labels
    keys = [project.class_keys[project.dataset.classes.index(name)] for name in dataset.classes]

    def entry(row: int, remark: str, where: str = "", suggested: str | None = None) -> Entry:
        key = sample_key(pictures, row)
        return Entry(row, key, keys[labels[row]], key in project.edits.placed, remark, where, suggested)

    kept = set(project.edits.kept)
    doubts = (
        entry(doubt.row, f"{wording.probability(doubt.doubt)} doubt", suggested=keys[doubt.suggested])
        for doubt in find_doubts(run, progress)[: _MOST_DOUBTS + len(kept)]
    )
    doubtful = tuple(each for each in doubts if each.key not in kept)[:_MOST_DOUBTS]
    groups = find_duplicates(dataset, progress)
    copies = tuple(
        entry(
            row,
            f"{'copy' if group.exact else 'near copy'} #{number}",
            "test set" if row >= len(dataset.train) else "training set",
        )
        for number, group in enumerate(groups, 1)
        for row in (*group.train_rows, *(len(dataset.train) + row for row in group.test_rows))
    )
    leaks = sum(bool(group.train_rows and group.test_rows) for group in groups)
    return (
        Checklist(pictures, doubtful, _about_doubts(run, len(doubtful))),
        Checklist(pictures, copies, _about_duplicates(groups, leaks), alarming=leaks > 0),
    )


def _about_doubts(run: Run, count: int) -> str:
    if not count:
        return "No label is in doubt."
    text = "Most doubtful first: each picture was judged by a model that had not seen it."
    if run.metrics and run.metrics.accuracy < 0.8:
        text += f" This model is right only {wording.percent(run.metrics.accuracy, 0)} of the time, so trust your eyes."
    return text


def _about_duplicates(groups: tuple[Duplicates, ...], leaks: int) -> str:
    if not groups:
        return "No picture is there twice."
    text = f"{wording.count(len(groups), 'group')} of copies."
    return f"{text} In both the training and the test set, which flatters the accuracy: {leaks:,}." if leaks else text
