"""Opening a project, a data set or a model, in the background."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.io.model_file import MODEL_SUFFIX, load_model
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.models.model import Model
from nbgui.core.project.catalogue import ChangedPictures
from nbgui.core.project.opening import open_project
from nbgui.core.project.picture_files import check_files
from nbgui.core.project.project import Project
from nbgui.core.project.runs import Trained, load_run
from nbgui.core.project.sources import MissingData
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.file_reader import FileReader
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.saver import Saver
from nbgui.ui.session.trainer import Trainer
from nbgui.ui.session.workspace import Workspace

_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class _Opened:
    """What was read: a project with its saved run, if it has one, or else the model of a model file."""

    project: Project | None = None
    trained: Trained | None = None
    model: Model | None = None


class Opener(QObject):
    """The part of the session that opens things, and reads the project again when its pictures are overwritten."""

    data_missing = Signal(str, str)
    """A project's array or table is not where it was. The arguments are the project's origin and a message."""
    ready = Signal()
    """Opening has finished, and its other signals have all been emitted."""

    def __init__(self, workspace: Workspace, trainer: Trainer, saver: Saver, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._trainer, self._saver, self._runs = workspace, trainer, saver, runs
        self.reader = FileReader(workspace, saver)
        workspace.outdated.connect(self.reread)
        QGuiApplication.instance().applicationStateChanged.connect(self._check_files)  # type: ignore[union-attr]

    def open(
        self,
        origin: str,
        options: ReadOptions | None = None,
        *,
        settings: Settings | None = None,
        remember: bool = True,
        otherwise: Callable[[], object] | None = None,
    ) -> None:
        """Open a path or another origin, such as a sample's name, in the background, and train if that is needed.

        `settings` replace the project's own, and `remember` lists it among the recent files. If opening fails, whatever
        was open stays open and `otherwise` is called, unless the user is asked how to read the data.
        """
        workspace = self._workspace
        weights = workspace.default_settings().weights

        def load(progress: Progress) -> _Opened:
            if origin.lower().endswith(MODEL_SUFFIX):
                return _Opened(model=load_model(origin, weights))
            project = _read(origin, options, progress, unsaved)
            return _Opened(project, load_run(project, weights))

        def loaded(opened: _Opened) -> None:
            if remember:
                name = opened.project.origin if opened.project else str(Path(origin).resolve())
                workspace.preferences.note_opened(name)
            self._make_current(opened, Path(origin).stem, settings)

        def failed(error: Exception) -> None:
            if isinstance(error, AmbiguousError) and error.readings:
                workspace.ambiguous.emit(origin, error)
                return
            if isinstance(error, MissingData):
                self.data_missing.emit(origin, str(error))
            else:
                workspace.report(error)
            if otherwise:
                otherwise()

        if otherwise is None and remember:
            workspace.notified.emit(None)
        self._saver.save()
        self._runs.flush()
        unsaved = self._saver.unsaved_projects
        workspace.jobs.start("open", load, loaded, title=tr("Opening"), failed=failed)

    def open_dataset(self, dataset: Dataset, settings: Settings | None = None) -> None:
        """Open a data set that is already in memory and has no file."""
        self._workspace.jobs.cancel("open")
        self._workspace.notified.emit(None)
        self._make_current(_Opened(Project.of(dataset)), "", settings)

    def reread(self) -> None:
        """Read the open project again, to pick up files that have come, gone or moved."""
        if (project := self._workspace.project) and project.origin:
            self.open(project.origin, settings=self._workspace.settings, remember=False)

    def change_files(self, work: Callable[[Progress], _Result], title: str, done: Callable[[_Result], object]) -> None:
        """Run a job that may move the open project's pictures, and follow them however it ends.

        It always ends with a notice: from `done`, of an error, or that it was stopped.
        """
        workspace, ended = self._workspace, list[Callable[[], object]]()
        stopped = Notice(tr("Stopped. Nothing is lost: sort again to go on, or undo the sort."), "warning")

        def run(progress: Progress) -> None:
            try:
                ended.append(partial(done, work(progress)))
            except Cancelled:
                pass
            except Exception as error:
                ended.append(partial(workspace.report, error))

        def follow() -> None:
            if not workspace.jobs.is_running("save"):
                workspace.jobs.changed.disconnect(follow)
                self._saver.synchronise()
                ended[0]() if ended else workspace.notified.emit(stopped)
                self.reader.start()

        workspace.jobs.cancel("digests", "check")
        self._saver.save()
        workspace.jobs.start("save", run, lambda _: None, title=title, queue=True)
        workspace.jobs.changed.connect(follow)

    def _check_files(self, state: Qt.ApplicationState) -> None:
        """Look for overwritten pictures when the user comes back from another program."""
        workspace = self._workspace

        def failed(error: Exception) -> None:
            if isinstance(error, ChangedPictures) and not workspace.jobs.busy("open"):
                self.reread()

        if state == Qt.ApplicationState.ApplicationActive and workspace.project and len(workspace.project.record.files):
            workspace.jobs.start("check", partial(check_files, workspace.project), lambda _: None, failed=failed)

    def _make_current(self, opened: _Opened, title: str, settings: Settings | None) -> None:
        """Put what was read in place of what is open, emit the signals, and train if no run fits it."""
        workspace = self._workspace
        workspace.leaving.emit()
        self._runs.flush()
        workspace.jobs.cancel("train", "digests", "check")
        if project := self._saver.switch_to(opened.project):
            chosen = settings or workspace.default_settings(project.settings)
            workspace.set_opened(project.with_settings(chosen), project.name, chosen)
        elif opened.model is not None:
            workspace.set_opened(opened.model, title, opened.model.settings)
        self._trainer.reset()
        self._runs.reset(opened.trained)
        workspace.opened.emit()
        for signal in (workspace.dataset_changed, workspace.model_changed, workspace.settings_changed):
            signal.emit()
        if project is not None and (notice := Notice.from_opening(project)):
            workspace.notified.emit(notice)
        self.ready.emit()
        if not self._trainer.data_is_trained or (settings and not self._trainer.up_to_date):
            self._trainer.train()
        self.reader.start()


def _read(origin: str, options: ReadOptions | None, progress: Progress, unsaved: list[Project]) -> Project:
    project = open_project(origin, options, progress, quick=True, unsaved=unsaved)
    with suppress(NbguiError):  # The saver tries again, and says so once there is work to lose.
        project = project.save(timeout=1)
    return project
