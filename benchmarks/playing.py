"""A user who is played from the true labels, on a project that has no file and whose features are known."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from nbgui.core import Project
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.search import PAGE, Search, candidates, offering
from nbgui.core.pile.spot_check import CHECK_SIZE, draw_check
from nbgui.core.project.samples import ProjectSamples
from nbgui.core.strategies import SemiSupervised


@dataclass(frozen=True, eq=False)
class User:
    project: Project
    index: PileIndex
    truth: Rows

    @classmethod
    def of(
        cls, features: PileFeatures, truth: Rows, rows: Rows | None = None, seed: int = 0, classes: int | None = None
    ) -> Self:
        """Begin a pile of those rows of `features`. A row that comes twice is a copy. No picture is ever read."""
        rows = np.arange(len(truth)) if rows is None else rows
        copies = np.array([np.sum(rows[:place] == row) for place, row in enumerate(rows)])
        pictures = FilePictures([Path(f"{row}-{copy}.png") for row, copy in zip(rows, copies, strict=True)])
        settings, ready = replace(features.settings, seed=seed), np.ones(len(rows), bool)
        features = replace(features, pictures=pictures, values=features.values[rows], ready=ready, settings=settings)
        names = tuple(map(str, range(truth.max() + 1 if classes is None else classes)))
        dataset = Dataset("", names, Samples(FilePictures([]), rows[:0]), None, "none", unlabelled=pictures)
        return cls(Project.of(dataset), PileIndex.of(features), truth[rows])

    @cached_property
    def predictions(self) -> PilePredictions:
        return SemiSupervised(self.index).pile_predictions(self.project, self.project.settings)

    @property
    def share_right(self) -> float:
        return float(np.mean((self.predictions.answers == self.truth)[self.predictions.by_model]))

    def label(self, rows: Rows, labels: Rows | None = None) -> Self:
        project, labels = self.project, self.truth[rows] if labels is None else labels
        for label in np.unique(labels).tolist():
            project = project.labelled(rows[labels == label].tolist(), label)
        return replace(self, project=project)

    def follow_suggestions(self, count: int, at_once: int = 10) -> Self:
        for _ in range(count // at_once):
            self = self.label(suggest_rows(self.predictions, at_once))
        return self

    def check(self, seed: int) -> Self:
        rows, pool, _ = draw_check(self.project.labels, self.project.samples.draws, CHECK_SIZE, seed)
        return replace(self, project=self.project.with_check(rows, pool)).label(rows)

    def find(self, label: int, count: int = PAGE) -> Self:
        """Answer yes or no for one page of candidates."""
        rows, _ = candidates(self.index, Search.of(self.project, label), None, count)
        project = self.project.changed(offering(self.project, label, self.index, rows))
        project = project.labelled(rows[self.truth[rows] == label].tolist(), label)
        return replace(self, project=project.edited(project.rejecting(rows[self.truth[rows] != label].tolist(), label)))

    def moved_to(self, other: "User") -> "User":
        """Carry the work over to a pile with other pictures, as opening the project again does."""
        record = self.project.record
        return replace(other, project=Project("", record, ProjectSamples.of(other.project.originals, record)))


def with_rare_class(truth: Rows, label: int, seed: int, count: int = 40) -> Rows:
    """Return the rows of a pile in which that class is cut to `count` random pictures."""
    dropped = np.random.default_rng([seed, label]).permutation(np.flatnonzero(truth == label))[count:]
    return np.setdiff1d(np.arange(len(truth)), dropped)
