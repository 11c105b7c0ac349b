"""The filter that the views of the open pile share."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from nbgui.core.base.progress import Progress
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.pile.filters import AnswerFilter, FileFilter, Mask
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.project.provenance import Provenance
from nbgui.ui.session.workspace import Workspace

_CHANNEL = "pile filter"


class PileFiltering(QObject):
    """The filter in force. Its conditions on files are tested in the background, before it takes effect."""

    changed = Signal()
    """Another filter is in force."""
    surveyed = Signal()
    """`provenance` has been worked out again."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.provenance: Provenance | None = None
        self._files, self._answers = FileFilter(), AnswerFilter()
        self._passing_files: Mask | None = None
        self._surveyed_from: object = None

    @property
    def is_on(self) -> bool:
        return (self._files, self._answers) != (FileFilter(), AnswerFilter())

    @property
    def rule(self) -> Callable[[Rows, PilePredictions | None, Rows], Mask]:
        """A function like `AnswerFilter.passing` for the whole filter as it is now, which any thread may call."""
        return partial(_passing, self._answers, self._passing_files)

    def reset(self) -> None:
        """Drop the filter without a signal, for the pile has other pictures."""
        self._workspace.jobs.cancel(_CHANNEL)
        self._files, self._answers = FileFilter(), AnswerFilter()
        self.provenance = self._passing_files = self._surveyed_from = None

    def apply(self, files: FileFilter, answers: AnswerFilter, arrived: Rows = worklist.NO_ROWS) -> None:
        """Put a filter in force. With the present one, this takes in the photos' times that have been read since."""
        if (project := self._workspace.project) is None:
            return
        metadata = project.record.metadata
        known = self.provenance if self._surveyed_from is metadata else None

        def work(progress: Progress) -> tuple[Provenance, Mask]:
            provenance = known or Provenance.of(project, progress)
            return provenance, files.passing(project, provenance, arrived, progress)

        def take(found: tuple[Provenance, Mask]) -> None:
            is_other = (files, answers) != (self._files, self._answers)
            self._files, self._answers, self._surveyed_from = files, answers, metadata
            self.provenance, self._passing_files = found
            self.surveyed.emit()
            if is_other:
                self.changed.emit()

        self._workspace.jobs.start(_CHANNEL, work, take)


def _passing(
    answers: AnswerFilter, files: Mask | None, labels: Rows, predictions: PilePredictions | None, hidden: Rows
) -> Mask:
    mask = answers.passing(labels, predictions, hidden)
    return mask if files is None else mask & files
