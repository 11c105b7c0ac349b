"""The session's current run and model, and their saving in the project's file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from nbgui.core.base.errors import NbguiError
from nbgui.core.models.model import Model, Run
from nbgui.core.project.runs import Trained, lacks_values, renamed, save_run, with_run, with_values
from nbgui.ui.session.workspace import Workspace

CHANNEL = "keep model"

_RUNS_IN_MEMORY = 3
_QUIET_MS = 4000


class CurrentRun(QObject):
    """The only holder of runs. Either strategy hands its result to `adopt`.

    A run is saved once it has stood for a few seconds. One that cannot be saved can always be trained again.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._recent: tuple[Trained, ...] = ()
        self._run: Run | None = None
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._save)
        workspace.labels_changed.connect(self._postpone)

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

    def start_afresh(self, trained: Trained | None) -> None:
        """Take the run that a project was opened with, and emit no signal.

        Training features that were too many to be saved with it are computed again in the background.
        """
        self._hold((trained,) if trained else ())
        self._workspace.jobs.cancel("saved values")
        if trained and lacks_values(trained.run):
            done = partial(self._complete, trained)
            self._workspace.jobs.start("saved values", partial(with_values, trained.run), done, failed=id)

    def adopt(self, trained: Trained) -> None:
        """Make that training the current one. Earlier supervised runs stay in memory, to be brought back at once."""
        workspace = self._workspace
        assert workspace.project is not None
        earlier = (each for each in self._recent if each.run is not trained.run and not each.run.pseudo_labelled)
        workspace.note(with_run(workspace.project, trained.run))
        self._hold((*earlier, trained)[-_RUNS_IN_MEMORY:])
        self._quiet.start()
        workspace.model_changed.emit()

    def clear(self) -> None:
        """Drop every run, for when the project can no longer be trained."""
        if self._hold(()):
            self._workspace.model_changed.emit()

    def follow_names(self) -> None:
        """Give the current run the names that the classes have now."""
        if self._hold(self._recent):
            self._workspace.model_changed.emit()

    def flush(self, even_if_saved: bool = False) -> None:
        """Start saving the current run now, if it is waiting to be saved."""
        if self._quiet.isActive() or even_if_saved:
            self._save()

    def saving(self) -> Callable[[], None]:
        """Return a function that saves the current run in the open project's file, from any thread."""
        recent, project = self._recent, self._workspace.project

        def save() -> None:
            with suppress(NbguiError, OSError):
                if recent and project:
                    save_run(replace(recent[-1], project=replace(recent[-1].project, file=project.file)))

        return save

    def _hold(self, recent: tuple[Trained, ...]) -> bool:
        """Keep those trainings, and return whether `run` has changed."""
        before, project = self._run, self._workspace.project
        self._recent, self._run = recent, renamed(recent[-1], project) if recent and project else None
        return self._run is not before

    def _complete(self, trained: Trained, run: Run) -> None:
        if self._hold(tuple(replace(each, run=run) if each.run is trained.run else each for each in self._recent)):
            self._workspace.model_changed.emit()

    def _save(self) -> None:
        self._quiet.stop()
        save = self.saving()
        self._workspace.jobs.start(CHANNEL, lambda _: save(), id, queue=True)

    def _postpone(self) -> None:
        if self._quiet.isActive():
            self._quiet.start()
