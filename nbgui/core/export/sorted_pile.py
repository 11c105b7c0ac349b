"""An answer for every picture of a project, as folders, a table or a model: what `nbgui sort` does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.answers_csv import write_final_labels
from nbgui.core.export.sorted_folders import refuse_own_folder, sort_into_folders
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Model
from nbgui.core.pile.answers import final_labels
from nbgui.core.pile.asking import guess_project, load_pile
from nbgui.core.pile.final_model import pile_run
from nbgui.core.pile.predictions import Guesses
from nbgui.core.pile.spot_check import Estimate, estimate_accuracy
from nbgui.core.project.api import Name
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.project import Project


@dataclass(frozen=True, eq=False)
class SortedPile:
    project: Project
    rows: Rows
    """The project's pictures that are neither removed nor broken."""
    labels: FinalLabels
    """For each of `rows`."""
    guesses: Guesses
    estimate: Estimate | None
    """None without a spot check."""
    model: Model | None
    """None until two classes have a label."""

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """The pictures that have no answer, because they are missing or cannot be read."""
        broken = self.guesses.index.features.broken.items()
        missing = (Skipped(path, tr("The file was not found.")) for path in self.project.missing)
        return *missing, *(Skipped(self.project.input(row), reason) for row, reason in broken)

    def records(self) -> Iterator[dict[str, Any]]:
        """The `answers` that `nbgui sort --json` prints."""
        return self.labels.records(self._inputs())

    def write_csv(self, path: Name) -> None:
        guard_export(path, project=self.project)
        write_final_labels(self._inputs(), self.labels, Path(path))

    def copy_to(self, folder: Name, unsure: float = 0.0, progress: Progress = SILENT) -> Counter[str]:
        """Copy the pictures into a folder for each class, and guesses below that confidence into `Unsure`."""
        refuse_own_folder(self.project, Path(folder))
        return sort_into_folders(self.project.pictures.take(self.rows), self.labels, Path(folder), unsure, progress)

    def _inputs(self) -> Iterator[str]:
        return map(self.project.input, self.rows.tolist())


def sort_pile(project: Project | Name, *, weights: str | None = None, progress: Progress = SILENT) -> SortedPile:
    """The user's label for each picture that has one, and the model's guess for the others. No guess is saved."""
    project = load_pile(project, progress)
    if not np.any(project.labels >= 0):
        raise NbguiError(tr("No picture has a class yet, so there is nothing to sort by. Label a few first."))
    guesses = guess_project(project, weights, progress)
    has_model = guesses.learnt is not None and guesses.learnt.classifier is not None
    run = pile_run(guesses, project.classes, project.name, progress) if has_model else None
    rows, labels = final_labels(guesses, project.classes, run, progress)
    estimate = estimate_accuracy(guesses, project.check_rows, project.drawn_before)
    return SortedPile(project, rows, labels, guesses, estimate, run.model if run else None)
