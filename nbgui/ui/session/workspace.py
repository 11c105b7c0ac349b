"""The data set or model that is open, the settings, and the training that joins them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QColor

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.features.weights import weights_ready
from nbgui.core.io.model_file import MODEL_SUFFIX, load_model
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.models import training
from nbgui.core.models.model import Model, Run
from nbgui.core.models.table.model import TableModel
from nbgui.core.project.project import Project, open_project
from nbgui.ui.jobs import Jobs
from nbgui.ui.preferences import Preferences
from nbgui.ui.remedies import with_controls
from nbgui.ui.session.notice import Notice
from nbgui.ui.theme import class_colour

_RUNS_IN_MEMORY = 3
_QUICK_SECONDS = 2.5
_SETTLE_MS = 120


@dataclass(frozen=True, eq=False)
class _Trained:
    run: Run
    project: Project
    settings: Settings


class Workspace(QObject):
    opened = Signal()
    """Another data set or model has taken the place of the last. The other signals follow."""
    dataset_changed = Signal()
    model_changed = Signal()
    settings_changed = Signal()
    activity_changed = Signal()
    """Opening or training has started or ended."""
    told = Signal(object)
    """A `Notice`, or None to take the last one away."""
    crashed = Signal(object)
    ambiguous = Signal(str, object)
    """What was being opened, and the `AmbiguousError` with its readings."""
    weights_needed = Signal()

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.report)
        self.project: Project | None = None
        self.run: Run | None = None
        self.model: Model | None = None
        self.title = ""
        self.settings = self.default_settings()
        self._trained: list[_Trained] = []
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.train)
        self._activity = False, False
        self.jobs.changed.connect(self._note_activity)

    @property
    def dataset(self) -> Dataset | None:
        """With the user's edits. `run.dataset` is the one that the model was trained on."""
        return None if self.project is None else self.project.dataset

    @property
    def classes(self) -> tuple[str, ...]:
        holder = self.dataset or self.model
        return () if holder is None else holder.classes

    @property
    def is_table(self) -> bool:
        return self.dataset.is_table if self.dataset else isinstance(self.model, TableModel)

    @property
    def needs_examples(self) -> bool:
        return self.dataset is not None and not self.dataset.can_train

    @property
    def training(self) -> bool:
        return self._settling.isActive() or self.jobs.busy("train")

    @property
    def data_is_trained(self) -> bool:
        """Whether the model was trained on the samples as they are now."""
        if self.project is None or not self._trained:
            return False
        return not self.project.edits.changes_training(self._trained[-1].project.edits)

    @property
    def up_to_date(self) -> bool:
        return self.data_is_trained and self._trained[-1].settings == self.settings

    def colours(self, names: Sequence[str]) -> list[QColor]:
        """A class has the colour of its place in the data set, even in a model that lacks some classes."""
        places = {name: place for place, name in enumerate(self.classes)}
        return [class_colour(places.get(name, len(places) + index)) for index, name in enumerate(names)]

    def why_no_results(self) -> str:
        if self.run is not None:
            return "This data set was not tested."
        if self.model is not None:
            how = "Type a row on the right" if self.is_table else "Drop pictures or a folder here"
            return f"A saved model holds no samples. {how} to get an answer."
        if self.dataset is None:
            return "Opening…" if self.jobs.busy("open") else "Open a data set or a sample, or drop one here."
        if self.needs_examples:
            return "Give at least two classes some examples."
        return "Training…" if self.training else "Press Train to see results."

    def default_settings(self) -> Settings:
        folder = self.preferences.get("weights")
        return Settings(weights=folder if folder and weights_ready(folder) else None)

    def report(self, error: Exception) -> None:
        if isinstance(error, NbguiError):
            self.told.emit(Notice(with_controls(error), "bad"))
        elif isinstance(error, MemoryError):
            self.told.emit(Notice("There is not enough memory for that. Try a smaller working size.", "bad"))
        else:
            self.crashed.emit(error)

    def open(
        self,
        origin: str,
        options: ReadOptions | None = None,
        *,
        settings: Settings | None = None,
        remember: bool = True,
        otherwise: Callable[[], object] | None = None,
    ) -> None:
        """Open a data set or a model. If that fails, whatever was open stays open, and `otherwise` is called."""
        weights = self.default_settings().weights

        def load(progress: Progress) -> Project | Model:
            if origin.lower().endswith(MODEL_SUFFIX):
                return load_model(origin, weights)
            return open_project(origin, options, progress)

        def loaded(opened: Project | Model) -> None:
            if remember:
                name = opened.origin if isinstance(opened, Project) else str(Path(origin).resolve())
                self.preferences.note_opened(name)
            self._replace(opened, Path(origin).stem, settings)

        def failed(error: Exception) -> None:
            if isinstance(error, AmbiguousError) and error.readings:
                self.ambiguous.emit(origin, error)
            else:
                self.report(error)
                if otherwise:
                    otherwise()

        if otherwise is None and remember:
            self.told.emit(None)
        self.jobs.start("open", load, loaded, title="Opening", failed=failed)

    def open_dataset(self, dataset: Dataset, settings: Settings | None = None) -> None:
        """Open data that has no file."""
        self.jobs.cancel("open")
        self.told.emit(None)
        self._replace(Project.of(dataset), "", settings)

    def revise(self, project: Project) -> None:
        """Take the open project's next state, save it, and bring the model up to date where that is quick."""
        self.project = project
        self._save()
        self.dataset_changed.emit()
        if not project.dataset.can_train:
            self._trained.clear()
            self.jobs.cancel("train")
        if self._show_latest():
            self.model_changed.emit()
        if not self.data_is_trained or self.training:
            self._catch_up()

    def set_settings(self, settings: Settings) -> None:
        self.settings = settings
        self._catch_up()

    def choose_features(self, kind: str) -> None:
        """Each kind has its own best settings, so the advanced ones start afresh."""
        self.set_settings(replace(self.default_settings(), features=kind, fit=self.settings.fit))

    def bring_back(self, settings: Settings) -> None:
        """Show the run with those settings: from memory where it is recent, else by training again."""
        self.set_settings(settings)
        if not self.up_to_date:
            self.train()

    def train(self, *, may_download: bool = False) -> None:
        self._settling.stop()
        project, settings = self.project, self.settings
        if project is None or not project.dataset.can_train:
            return
        if settings.features == "pretrained" and not may_download and not weights_ready(settings.weights):
            self._note_activity()
            self.weights_needed.emit()
            return
        self.jobs.start(
            "train",
            lambda progress: training.train(project.dataset, settings, progress),
            lambda run: self._adopt(_Trained(run, project, settings)),
            title="Training",
        )

    def _replace(self, opened: Project | Model, title: str, settings: Settings | None) -> None:
        self._settling.stop()
        self.jobs.cancel("train")
        self._trained.clear()
        self.run = None
        if isinstance(opened, Project):
            self.project, self.model, self.title = opened, None, opened.dataset.name
            self.settings = settings or self.default_settings()
        else:
            self.project, self.model, self.title, self.settings = None, opened, title, opened.settings
        for signal in (self.opened, self.dataset_changed, self.model_changed, self.settings_changed):
            signal.emit()
        if self.dataset is not None and self.dataset.skipped:
            self.told.emit(Notice.of_skipped(self.dataset.skipped))
        self.train()

    def _catch_up(self) -> None:
        """Drop training that is no longer wanted; then find a run that fits, or start one if it is quick."""
        self._settling.stop()
        self.jobs.cancel("train")
        if self.project is not None and self.project.dataset.can_train:
            alike = [each for each in self._trained if self.settings in (each.settings, each.run.model.settings)]
            fitting = [each for each in alike if not self.project.edits.changes_training(each.project.edits)]
            if fitting:
                self._trained.remove(fitting[-1])
                self._adopt(replace(fitting[-1], settings=self.settings))
            elif any(each.run.seconds < _QUICK_SECONDS for each in alike[-1:]) or training.is_quick(
                self.project.dataset, self.settings
            ):
                self._settling.start()
        self._note_activity()
        self.settings_changed.emit()

    def _adopt(self, trained: _Trained) -> None:
        assert self.project is not None
        self._trained = [*self._trained, trained][-_RUNS_IN_MEMORY:]
        self.project = self.project.with_run(trained.run)
        self._save(quietly=True)
        self._show_latest()
        self.model_changed.emit()

    def _show_latest(self) -> bool:
        """Point `run` and `model` at the latest training, under the present names; say whether they changed."""
        before, latest = self.run, self._trained[-1] if self._trained else None
        self.run = self.project.rename(latest.run, latest.project) if self.project and latest else None
        self.model = self.run.model if self.run else None
        return self.run is not before

    def _note_activity(self) -> None:
        before, self._activity = self._activity, (self.jobs.busy("open"), self.training)
        if before != self._activity:
            self.activity_changed.emit()

    def _save(self, quietly: bool = False) -> None:
        try:
            if self.project is not None:
                self.project.save()
        except NbguiError as error:
            if not quietly:
                self.told.emit(Notice(f"{error} Your changes will be lost when you close this data set.", "bad"))
