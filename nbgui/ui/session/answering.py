"""Classifying many of the user's files at once."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.export.answers import Answers
from nbgui.core.export.classifying import classify
from nbgui.core.io.options import ReadOptions
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.workspace import Workspace


class Answering(QObject):
    """The answers follow the model: a new one classifies the same files again."""

    changed = Signal()
    arrived = Signal()
    """The first answers for newly given files are in."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._paths: Sequence[Path] = ()
        self._options = ReadOptions()
        self._is_new = False
        self.answers: Answers | None = None
        workspace.opened.connect(self.clear)
        workspace.model_changed.connect(self._classify)
        # Queued, because a new model starts other jobs before it starts to classify again.
        workspace.jobs.changed.connect(self._drop_stale, Qt.ConnectionType.QueuedConnection)

    def classify(self, paths: Sequence[Path], options: ReadOptions = ReadOptions()) -> None:
        self._paths, self._options, self._is_new = paths, options, True
        if self._workspace.model is None:
            self._workspace.told.emit(Notice(tr("These will be classified as soon as there is a trained model.")))
        self._classify()

    def clear(self) -> None:
        self._paths, self.answers = (), None
        self._workspace.jobs.cancel("classify")
        self.changed.emit()

    def current(self) -> Callable[[Progress], Answers]:
        """A job's work that gives the present model's answers, whether or not they have been computed yet."""
        model, paths, options, shown = self._workspace.model, self._paths, self._options, self.answers

        def work(progress: Progress) -> Answers:
            if model is None or not paths:
                raise NbguiError(tr("There are no answers, because there is no trained model."))
            return shown if shown and shown.model is model else classify(model, paths, options, progress)

        return work

    def _classify(self) -> None:
        model, paths, options = self._workspace.model, self._paths, self._options
        if model is None or not paths:
            self._workspace.jobs.cancel("classify")
            return
        self._workspace.jobs.start(
            "classify",
            lambda progress: classify(model, paths, options, progress).in_memory(progress),
            self._show,
            title=tr("Classifying"),
            failed=self._fail,
        )

    def _show(self, answers: Answers) -> None:
        is_new, self._is_new = self._is_new, False
        self.answers = answers if answers.batches else None
        self.changed.emit()
        if is_new:
            self._workspace.told.emit(Notice.of_skipped(answers.skipped) if answers.skipped else None)
            if answers.batches:
                self.arrived.emit()

    def _fail(self, error: Exception) -> None:
        self._paths = ()
        self._workspace.report(error)

    def _drop_stale(self) -> None:
        """For when classifying again was cancelled, or there is no model left to do it."""
        if (
            self.answers
            and self.answers.model is not self._workspace.model
            and not self._workspace.jobs.busy("classify")
        ):
            self.answers = None
            self.changed.emit()
