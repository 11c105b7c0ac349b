"""Keeping the current model in the project's file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer

from nbgui.core.base.errors import NbguiError
from nbgui.core.project.saved_run import Trained, lacks_values, missing_values, save_run
from nbgui.ui.session.workspace import Workspace

CHANNEL = "keep model"

_QUIET_MS = 4000


class ModelKeeper(QObject):
    """A model is saved once it has stood for a few seconds. One that cannot be saved can always be trained again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._current: Trained | None = None
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._start)
        workspace.labels_changed.connect(self._postpone)

    def keep(self, trained: Trained | None) -> None:
        self._current = trained
        self._quiet.start()

    def take_up(self, trained: Trained | None) -> None:
        """For the model that a project was opened with. Features too many to be saved with it are computed again."""
        self._current, jobs = trained, self._workspace.jobs
        jobs.cancel("saved values")

        def complete(values: dict[str, NDArray]) -> None:
            assert trained is not None and isinstance(trained.run.train_values, dict)
            trained.run.train_values.update(values)

        if trained and not trained.project.is_pile and lacks_values(trained.run):
            jobs.start("saved values", lambda progress: missing_values(trained.run, progress), complete, failed=id)

    def flush(self, even_if_saved: bool = False) -> None:
        if self._quiet.isActive() or even_if_saved:
            self._start()

    def saving(self) -> Callable[[], None]:
        """A function that saves the current model in the open project's file, from any thread."""
        trained, project = self._current, self._workspace.project

        def save() -> None:
            with suppress(NbguiError, OSError):
                if trained and project:
                    save_run(replace(trained, project=replace(trained.project, file=project.file)))

        return save

    def _start(self) -> None:
        self._quiet.stop()
        save = self.saving()
        self._workspace.jobs.start(CHANNEL, lambda _: save(), id, queue=True)

    def _postpone(self) -> None:
        if self._quiet.isActive():
            self._quiet.start()
