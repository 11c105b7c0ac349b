"""The session's current run and model, and their saving in the project's file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from nbgui.core.base.errors import NbguiError
from nbgui.core.models.model import Model, Run
from nbgui.core.project.runs import Trained, lacks_train_values, renamed, save_run, with_run, with_train_values
from nbgui.ui.session.workspace import Workspace

SAVE_RUN_CHANNEL = "keep model"

_RUNS_IN_MEMORY = 3
_SAVE_DELAY_MS = 4000


class CurrentRun(QObject):
    """The only holder of runs. Supervised and semi-supervised training both hand their result to `adopt`.

    A run is saved once it and the labels have not changed for a few seconds. A failure to save it is not reported,
    because it can always be trained again.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._recent: tuple[Trained, ...] = ()
        self._run: Run | None = None
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._save_timer.timeout.connect(self._save)
        workspace.labels_changed.connect(self._postpone_save)

    @property
    def run(self) -> Run | None:
        """The latest run, under the classes' present names."""
        return self._run

    @property
    def model(self) -> Model | None:
        """The model of `run`, or else that of the open model file."""
        return self._run.model if self._run else self._workspace.opened_model

    @property
    def recent(self) -> tuple[Trained, ...]:
        """The trainings that are still in memory. The current one is last."""
        return self._recent

    def reset(self, trained: Trained | None) -> None:
        """Start over with the run that a project was opened with, if any, and emit no signal.

        Training features that were too many to be saved with it are computed again in the background.
        """
        self._hold((trained,) if trained else ())
        self._workspace.jobs.cancel("saved values")
        if trained and lacks_train_values(trained.run):
            done = partial(self._restore_features, trained)
            self._workspace.jobs.start("saved values", partial(with_train_values, trained.run), done, failed=id)

    def adopt(self, trained: Trained) -> None:
        """Make that training the current one. Earlier supervised runs stay in memory, to be brought back at once."""
        workspace = self._workspace
        assert workspace.project is not None
        earlier = (each for each in self._recent if each.run is not trained.run and not each.run.pseudo_labelled)
        workspace.revise_quietly(with_run(workspace.project, trained.run))
        self._hold((*earlier, trained)[-_RUNS_IN_MEMORY:])
        self._save_timer.start()
        workspace.model_changed.emit()

    def clear(self) -> None:
        """Drop every run, for when the project can no longer be trained."""
        if self._hold(()):
            self._workspace.model_changed.emit()

    def update_class_names(self) -> None:
        """Give the current run the names that the classes have now."""
        if self._hold(self._recent):
            self._workspace.model_changed.emit()

    def flush(self, even_if_saved: bool = False) -> None:
        """Start saving the current run now, if it is waiting to be saved or `even_if_saved` is true."""
        if self._save_timer.isActive() or even_if_saved:
            self._save()

    def save_function(self) -> Callable[[], None]:
        """Return a function that saves the current run in the open project's file, from any thread."""
        recent, project = self._recent, self._workspace.project

        def save() -> None:
            with suppress(NbguiError, OSError):
                if recent and project:
                    save_run(replace(recent[-1], project=replace(recent[-1].project, file=project.file)))

        return save

    def _hold(self, recent: tuple[Trained, ...]) -> bool:
        """Set `recent`, and return whether `run` has changed."""
        before, project = self._run, self._workspace.project
        self._recent, self._run = recent, renamed(recent[-1], project) if recent and project else None
        return self._run is not before

    def _restore_features(self, trained: Trained, run: Run) -> None:
        if self._hold(tuple(replace(each, run=run) if each.run is trained.run else each for each in self._recent)):
            self._workspace.model_changed.emit()

    def _save(self) -> None:
        self._save_timer.stop()
        save = self.save_function()
        self._workspace.jobs.start(SAVE_RUN_CHANNEL, lambda _: save(), id, queue=True)

    def _postpone_save(self) -> None:
        if self._save_timer.isActive():
            self._save_timer.start()
