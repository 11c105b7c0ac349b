"""Batch prediction for the files in the Answers tab."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.export.answers import Answers
from nbgui.core.export.classifying import classify
from nbgui.core.io.images import PictureError
from nbgui.core.io.options import ReadOptions
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.workspace import Workspace


class Answering(QObject):
    """The holder of the predictions for files that the user asked to classify.

    They are kept up to date with the model and the user's labels: a new model classifies the same files again.
    """

    changed = Signal()
    """`answers` has been replaced or cleared."""
    arrived = Signal()
    """The first answers for newly given files are ready."""

    def __init__(self, workspace: Workspace, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._runs = workspace, runs
        self._paths: Sequence[Path] = ()
        self._options = ReadOptions()
        self._inputs_are_new = False
        self.answers: Answers | None = None
        workspace.opened.connect(self.clear)
        workspace.model_changed.connect(self._classify)
        workspace.dataset_changed.connect(self._classify)
        # Queued, because a new model starts other jobs before it starts to classify again.
        workspace.jobs.changed.connect(self._drop_stale, Qt.ConnectionType.QueuedConnection)

    @property
    def paths(self) -> Sequence[Path]:
        """The files and folders that the answers are for."""
        return self._paths

    @property
    def folder(self) -> Path | None:
        """The folder being classified; None unless it is the only input."""
        return self._paths[0] if len(self._paths) == 1 and self._paths[0].is_dir() else None

    def classify(self, paths: Sequence[Path], options: ReadOptions = ReadOptions()) -> None:
        """Classify files and folders in place of the last ones, in the background, as soon as there is a model."""
        self._paths, self._options, self._inputs_are_new = paths, options, True
        if self._runs.model is None:
            self._workspace.notified.emit(Notice(tr("These will be classified as soon as there is a trained model.")))
        self._classify()

    def resume(self, paths: Sequence[Path]) -> None:
        """Classify the files of an earlier session again, without emitting `arrived`."""
        self._paths, self._options = paths, ReadOptions()
        self._classify()

    def clear(self) -> None:
        self._paths, self.answers = (), None
        self._workspace.jobs.cancel("classify")
        self.changed.emit()

    def current(self) -> Callable[[Progress], Answers]:
        """Return a job function that gives the answers under the current model and labels, shown yet or not."""
        model, project = self._runs.model, self._workspace.project
        paths, options, shown = self._paths, self._options, None if self._inputs_are_new else self.answers

        def answers(progress: Progress) -> Answers:
            if model is None or not paths:
                raise NbguiError(tr("There are no answers, because there is no trained model."))
            if shown and shown.model is model:
                return shown
            if shown and model.input_frame:
                with suppress(PictureError):  # Then a file has gone, and classifying afresh skips it.
                    return shown.for_model(model, progress)
            return classify(model, paths, options, progress).in_memory(progress)

        return lambda progress: answers(progress).with_user_labels(project, progress)

    def _classify(self) -> None:
        if self._runs.model is None or not self._paths:
            self._workspace.jobs.cancel("classify")
        else:
            self._workspace.jobs.start(
                "classify", self.current(), self._show, title=tr("Classifying"), failed=self._fail
            )

    def _show(self, answers: Answers) -> None:
        is_new, self._inputs_are_new = self._inputs_are_new, False
        self.answers = answers if answers.batches else None
        self.changed.emit()
        if is_new:
            self._workspace.notified.emit(Notice.from_skipped(answers.skipped) if answers.skipped else None)
            if answers.batches:
                self.arrived.emit()

    def _fail(self, error: Exception) -> None:
        """Report the error, and go back to the files whose answers are on screen, so that those follow the model."""
        self._paths, self._inputs_are_new = [*map(Path, self.answers.inputs)] if self.answers else (), False
        self._workspace.report(error)

    def _drop_stale(self) -> None:
        """Drop an earlier model's answers, where classifying again was cancelled or there is no model left."""
        if self.answers and self.answers.model is not self._runs.model and not self._workspace.jobs.busy("classify"):
            self.answers = None
            self.changed.emit()
