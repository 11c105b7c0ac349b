"""Supervised training in the window: keeping the model in step with the open project and the settings."""

from dataclasses import replace
from functools import lru_cache, partial

from PySide6.QtCore import QObject, QTimer

from nbgui.core.base.language import tr
from nbgui.core.base.settings import TEXTBOOK, NetworkSize, Settings
from nbgui.core.features.weights import needs_download
from nbgui.core.models import training
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes
from nbgui.core.project.runs import Trained, train_alike
from nbgui.core.strategies import Supervised
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.workspace import Workspace

_QUICK_SECONDS = 2.5
_DEBOUNCE_MS = 120


class Trainer(QObject):
    """The part of the session that decides when to train, and starts the job.

    It is idle while a pile is open, because `PileSession` retrains that after every label.
    """

    def __init__(self, workspace: Workspace, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._runs = workspace, runs
        self._followed: Project | None = None
        self._activity = False, False
        self._train_alike = lru_cache(maxsize=1)(train_alike)  # Every panel asks, after each edit.
        self._debounce = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce.timeout.connect(self.train)
        workspace.jobs.changed.connect(self._note_activity)

    @property
    def busy(self) -> bool:
        """Whether training is running or about to start."""
        about_to = self._workspace.is_labelling and self._project is not None
        return about_to or self._debounce.isActive() or self._workspace.jobs.busy("train")

    @property
    def data_is_trained(self) -> bool:
        """Whether the model was trained on the samples as they are now."""
        project, recent = self._project, self._runs.recent
        return bool(recent) and (project is None or self._train_alike(project, recent[-1].project))

    @property
    def up_to_date(self) -> bool:
        """Whether the model was trained on the present samples with the present settings."""
        return self.data_is_trained and (
            not self._project or self._runs.recent[-1].settings == self._workspace.settings
        )

    def reset(self) -> None:
        """Forget the last project, now that another has been opened."""
        self._debounce.stop()
        self._train_alike.cache_clear()
        self._followed = self._workspace.project

    def follow_edits(self) -> None:
        """Bring the model up to date with the project, where that is quick."""
        if self._workspace.project in (None, self._followed):
            return
        self._followed, project = self._workspace.project, self._project
        if project and not project.dataset.can_train:
            self._workspace.jobs.cancel("train")
            self._runs.clear()
        self._runs.update_class_names()
        if project and (not self.data_is_trained or self.busy):
            self._catch_up()
        self._note_activity()

    def set_settings(self, settings: Settings) -> None:
        """Store the settings in the project, and train with them where that is quick."""
        workspace = self._workspace
        workspace.settings = settings
        if workspace.project is not None:
            workspace.revise_quietly(workspace.project.with_settings(settings))
        self._catch_up()

    def choose_features(self, kind: str, network: NetworkSize | None = None) -> None:
        """Switch the kind of features. Settings that the user did not choose are reset: each kind has its own best."""
        workspace, start, run = self._workspace, self._workspace.settings, self._runs.run
        if start == TEXTBOOK or (run and start == run.model.settings):
            start = workspace.default_settings()
        self.set_settings(start.with_features(kind, network))

    def restore_run(self, settings: Settings) -> None:
        """Make a run with those settings current: from memory where it is recent, or else by training again."""
        self.set_settings(settings)
        if not self.up_to_date:
            self.train()

    def train(self, *, may_download: bool = False) -> None:
        """Train in the background. Unless `may_download`, missing weights emit `weights_needed` instead."""
        self._debounce.stop()
        workspace, project, settings = self._workspace, self._project, self._workspace.settings
        if project is None or not project.dataset.can_train:
            return
        if not may_download and needs_download(settings):
            self._note_activity()
            workspace.weights_needed.emit()
            return

        def done(trained: Trained) -> None:
            assert workspace.project is not None
            if held_out := trained.project.record.held_out.changes_since(project.record.held_out):
                workspace.revise_quietly(workspace.project.changed(Changes(held_out=held_out)))
            self._runs.adopt(trained)
            if held_out:
                workspace.dataset_changed.emit()

        workspace.jobs.start("train", partial(Supervised().train, project, settings), done, title=tr("Training"))

    @property
    def _project(self) -> Project | None:
        """The open project, unless it is a pile."""
        return None if self._workspace.is_pile else self._workspace.project

    def _catch_up(self) -> None:
        """Cancel any training; then reuse a recent run that matches, or schedule a new one if it would be quick."""
        workspace, project, settings = self._workspace, self._project, self._workspace.settings
        self._debounce.stop()
        workspace.jobs.cancel("train")
        if project is not None and project.dataset.can_train:
            alike = [each for each in self._runs.recent if settings in (each.settings, each.run.model.settings)]
            if fitting := [each for each in alike if train_alike(project, each.project)]:
                self._runs.adopt(replace(fitting[-1], settings=settings))
            elif (alike and alike[-1].run.seconds < _QUICK_SECONDS) or training.is_quick(project.dataset, settings):
                self._debounce.start()
        self._note_activity()
        workspace.settings_changed.emit()

    def _note_activity(self) -> None:
        """Emit `activity_changed` if opening or training has started or ended since the last call."""
        before, self._activity = self._activity, (self._workspace.jobs.busy("open"), self.busy)
        if before != self._activity:
            self._workspace.activity_changed.emit()
