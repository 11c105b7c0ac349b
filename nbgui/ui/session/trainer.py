"""Keeping the model in step with the open project and the settings."""

from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QObject, QTimer, Signal

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import TEXTBOOK, NetworkSize, Settings
from nbgui.core.features.weights import needs_download
from nbgui.core.models import training
from nbgui.core.models.model import Run
from nbgui.core.project.project import Project
from nbgui.core.project.saved_run import Trained
from nbgui.ui.session.workspace import Workspace

_RUNS_IN_MEMORY = 3
_QUICK_SECONDS = 2.5
_SETTLE_MS = 120


class Trainer(QObject):
    """A pile is not trained here: its model comes through `show_run`."""

    adopted = Signal(object)
    """A `Trained` has become the current model; None where there is no model any more."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._trained: list[Trained] = []
        self._followed: Project | None = None
        self._activity = False, False
        self._trains_alike = lru_cache(maxsize=1)(Project.trains_like)  # Every panel asks, after each edit.
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.train)
        workspace.jobs.changed.connect(self._note_activity)

    @property
    def busy(self) -> bool:
        workspace = self._workspace
        about_to = workspace.is_labelling and not workspace.is_pile
        return about_to or self._settling.isActive() or workspace.jobs.busy("train")

    @property
    def data_is_trained(self) -> bool:
        """Whether the model was trained on the samples as they are now."""
        project = self._workspace.project
        if project is None or not self._trained:
            return False
        return project.is_pile or self._trains_alike(project, self._trained[-1].project)

    @property
    def up_to_date(self) -> bool:
        workspace = self._workspace
        return self.data_is_trained and (workspace.is_pile or self._trained[-1].settings == workspace.settings)

    def start_afresh(self, trained: Trained | None) -> None:
        """For a project that has just been opened, with the model that was saved in it. No signal is emitted."""
        self._settling.stop()
        self._trains_alike.cache_clear()
        self._trained, self._followed = [trained] if trained else [], self._workspace.project
        self._show_latest()

    def follow_edits(self) -> None:
        """Bring the model up to date with the project, where that is quick."""
        workspace, project = self._workspace, self._workspace.project
        if project is None or project is self._followed:
            return
        self._followed = project
        if not project.is_pile and not project.dataset.can_train:
            self._trained.clear()
            workspace.jobs.cancel("train")
        if self._trained or not project.is_pile:
            if self._show_latest():
                workspace.model_changed.emit()
            if not self.data_is_trained or self.busy:
                self._catch_up()
        self._note_activity()

    def set_settings(self, settings: Settings) -> None:
        workspace = self._workspace
        workspace.settings = settings
        if workspace.project is not None:
            workspace.note(workspace.project.with_settings(settings))
        self._catch_up()

    def choose_features(self, kind: str, network: NetworkSize | None = None) -> None:
        """Each kind has its own best settings, so those that the user did not choose start afresh."""
        workspace, start = self._workspace, self._workspace.settings
        if start == TEXTBOOK or (workspace.run and start == workspace.run.model.settings):
            start = workspace.default_settings()
        self.set_settings(start.with_features(kind, network))

    def bring_back(self, settings: Settings) -> None:
        """Show the run with those settings: from memory where it is recent, else by training again."""
        self.set_settings(settings)
        if not self.up_to_date:
            self.train()

    def train(self, *, may_download: bool = False) -> None:
        self._settling.stop()
        workspace = self._workspace
        project, settings = workspace.project, workspace.settings
        if project is None or project.is_pile or not project.dataset.can_train:
            return
        if not may_download and needs_download(settings):
            self._note_activity()
            workspace.weights_needed.emit()
            return

        def work(progress: Progress) -> Trained:
            split = project.with_split(progress)
            return Trained(training.train(split.dataset, settings, progress), split, settings)

        def done(trained: Trained) -> None:
            assert workspace.project is not None
            if sides := trained.project.record.held_out.changes_since(project.record.held_out):
                workspace.note(workspace.project.changed({"held_out": sides}))
            self._adopt(trained)
            if sides:
                workspace.dataset_changed.emit()

        workspace.jobs.start("train", work, done, title=tr("Training"))

    def show_run(self, run: Run | None) -> None:
        """Make a model that was trained elsewhere the current one. It is saved in the project shortly."""
        workspace = self._workspace
        if run is not None and workspace.project is not None:
            self._adopt(Trained(run, workspace.project, workspace.settings))
        elif workspace.model is not None:
            self._trained.clear()
            self._show_latest()
            self.adopted.emit(None)
            workspace.model_changed.emit()

    def _catch_up(self) -> None:
        """Drop training that is no longer wanted; then find a run that fits, or start one if it is quick."""
        workspace, project, settings = self._workspace, self._workspace.project, self._workspace.settings
        self._settling.stop()
        workspace.jobs.cancel("train")
        if project is not None and not project.is_pile and project.dataset.can_train:
            alike = [each for each in self._trained if settings in (each.settings, each.run.model.settings)]
            if fitting := [each for each in alike if project.trains_like(each.project)]:
                self._trained.remove(fitting[-1])
                self._adopt(replace(fitting[-1], settings=settings))
            elif (alike and alike[-1].run.seconds < _QUICK_SECONDS) or training.is_quick(project.dataset, settings):
                self._settling.start()
        self._note_activity()
        workspace.settings_changed.emit()

    def _adopt(self, trained: Trained) -> None:
        workspace = self._workspace
        assert workspace.project is not None
        self._trained = [*self._trained, trained][-(1 if workspace.is_pile else _RUNS_IN_MEMORY) :]
        workspace.note(workspace.project.with_run(trained.run))
        self._show_latest()
        self.adopted.emit(trained)
        workspace.model_changed.emit()

    def _show_latest(self) -> bool:
        """Point `run` and `model` at the latest training, under the present names; say whether they changed."""
        workspace, latest = self._workspace, self._trained[-1] if self._trained else None
        before, project = workspace.run, workspace.project
        workspace.run = project.rename(latest.run, latest.project) if project and latest else None
        workspace.model = workspace.run.model if workspace.run else None
        return workspace.run is not before

    def _note_activity(self) -> None:
        before, self._activity = self._activity, (self._workspace.jobs.busy("open"), self.busy)
        if before != self._activity:
            self._workspace.activity_changed.emit()
