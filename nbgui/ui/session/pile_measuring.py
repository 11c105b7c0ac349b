"""Computing a pile's features in the background, and indexing them as they come."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.project import Project
from nbgui.ui.jobs import Jobs, let_window_draw

_STEP_SECONDS = 2.0
_GROWTH = 1.3
"""The factor by which the measured pictures grow between rebuilds of the index, so that all cost a few whole ones."""


class PileMeasuring(QObject):
    """The background jobs that extract a pile's features and rebuild its index, and their latest results."""

    advanced = Signal()
    """More pictures have been measured, or the work has stopped."""
    indexed = Signal()
    """`index` has been rebuilt."""
    files_read = Signal(object)
    """Files have been read; it carries their `PileFeatures.readings`."""
    _stepped = Signal(object, object)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._task: tuple[Project, Settings] | None = None
        self._indexing: PileFeatures | None = None
        self._was_running = False
        self.features: PileFeatures | None = None
        self.index: PileIndex | None = None
        self.first: Rows = worklist.NO_ROWS
        """The rows to measure before any other: those that the user has labelled."""
        self._stepped.connect(self._take_step, Qt.ConnectionType.QueuedConnection)
        jobs.changed.connect(self._note_stop)

    @property
    def running(self) -> bool:
        return self._jobs.busy("pile features") or self._jobs.busy("pile index")

    @property
    def settings(self) -> Settings | None:
        """The settings that the features were started with."""
        return self._task[1] if self._task else None

    @property
    def finished(self) -> bool:
        """Whether the index holds every picture that can be read."""
        return self.index is not None and self.index.features.finished

    @property
    def paused(self) -> bool:
        """Whether the work was cancelled or failed before its end, so that `resume` can continue it."""
        return self._task is not None and not self.running and not self.finished

    def start(self, project: Project, settings: Settings) -> None:
        self.stop()
        self._task = project, settings
        self.resume()

    def stop(self) -> None:
        """Cancel the jobs, and drop the features and the index."""
        self._task = self.features = self.index = self._indexing = None
        self._jobs.cancel("pile features", "pile index")

    def resume(self) -> None:
        task, begun = self._task, self.features
        if task is None:
            return

        def measure(progress: Progress) -> None:
            features = begun or PileFeatures.start(task[0].pictures, task[1], progress, task[0])
            if features.ready.any():
                self._stepped.emit(task, features)
            let_window_draw()
            while not features.finished:
                features = features.advanced(_STEP_SECONDS, self.first, progress)
                self._stepped.emit(task, features)

        self._jobs.start("pile features", measure, lambda _: None, title=tr("Measuring the pictures"))

    def _take_step(self, task: object, features: PileFeatures) -> None:
        if task is not self._task:
            return
        before, self.features = self._indexing, features
        self.files_read.emit(features.readings)
        if (
            before is None
            or features.finished
            or features.ready.sum() >= _GROWTH * before.ready.sum()
            or (features.ready[self.first] != before.ready[self.first]).any()
        ):
            self._indexing = features
            title = tr("Finding similar pictures") if features.finished else ""  # Until then, measuring has the bar.
            self._jobs.start("pile index", partial(PileIndex.of, features), self._take_index, title=title, latest=True)
        self.advanced.emit()

    def _take_index(self, index: PileIndex) -> None:
        self.index = index
        self.indexed.emit()
        self.advanced.emit()

    def _note_stop(self) -> None:
        if self._was_running != self.running:
            self._was_running = self.running
            self.advanced.emit()
