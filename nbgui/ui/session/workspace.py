"""The open project or model, its settings, and the signals that say when the session changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QColor

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.features.weights import weights_ready
from nbgui.core.models.model import Model
from nbgui.core.models.table.model import TableModel
from nbgui.core.project.catalogue import ChangedPictures
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes
from nbgui.ui.jobs import Jobs
from nbgui.ui.preferences import Preferences
from nbgui.ui.remedies import with_remedies
from nbgui.ui.session.notice import Notice
from nbgui.ui.theme import class_colour

_LABELLING_PAUSE_MS = 400


class Workspace(QObject):
    """The only holder of the open project.

    A `Project` is immutable, so the session's other parts hand its next state to `revise` or `revise_quietly`.
    """

    opened = Signal()
    """Another data set or model has taken the place of the last. The other signals follow."""
    leaving = Signal()
    """What is open is about to be left, or the window to close."""
    retitled = Signal()
    labels_changed = Signal()
    """The project's pictures, labels, classes or spot check have changed.

    It is emitted for every key press while labelling, so its slots must be cheap.
    """
    dataset_changed = Signal()
    """The debounced `labels_changed`: it follows at once or, while pictures are labelled, when the user pauses."""
    model_changed = Signal()
    settings_changed = Signal()
    activity_changed = Signal()
    """Opening or training has started or ended."""
    save_wanted = Signal()
    """The user has changed the project, and that must be stored at once."""
    notified = Signal(object)
    """There is a `Notice` to show the user. None takes the last one away."""
    outdated = Signal()
    """The project's pictures have changed on the disk, so it must be read again."""
    crashed = Signal(object)
    """An unexpected exception, which is the argument, needs the dialog for bugs."""
    ambiguous = Signal(str, object)
    """The user must choose how to read some data. The arguments are its origin and the `AmbiguousError`."""
    weights_needed = Signal()
    """Training needs pretrained weights that are not on this computer."""

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.report)
        self._project: Project | None = None
        self._opened_model: Model | None = None
        self.title = ""
        self.settings = self.default_settings()
        self._pause_timer = QTimer(self, singleShot=True, interval=_LABELLING_PAUSE_MS)
        self._pause_timer.timeout.connect(self.dataset_changed)
        self.dataset_changed.connect(self._pause_timer.stop)

    @property
    def project(self) -> Project | None:
        return self._project

    @property
    def opened_model(self) -> Model | None:
        """The model, where a model file is open in place of a project."""
        return self._opened_model

    @property
    def dataset(self) -> Dataset | None:
        """The open project's data set, with the user's edits. The model was trained on `run.dataset`."""
        return None if self.project is None else self.project.dataset

    @property
    def classes(self) -> tuple[str, ...]:
        holder = self.project or self.opened_model
        return () if holder is None else holder.classes

    @property
    def is_table(self) -> bool:
        return self.project.is_table if self.project else isinstance(self.opened_model, TableModel)

    @property
    def is_pile(self) -> bool:
        return self.project is not None and self.project.is_pile

    @property
    def needs_examples(self) -> bool:
        """Whether a data set is open in which fewer than two classes have training samples."""
        return self.dataset is not None and not self.dataset.can_train

    @property
    def is_labelling(self) -> bool:
        """Whether `dataset_changed` is still to come for the latest labels."""
        return self._pause_timer.isActive()

    def colours(self, names: Sequence[str]) -> list[QColor]:
        """Return each class's colour, by its index in the data set, so it is the same in a model with fewer classes."""
        places = {name: place for place, name in enumerate(self.classes)}
        return [class_colour(places.get(name, len(places) + index)) for index, name in enumerate(names)]

    def default_settings(self, settings: Settings = Settings()) -> Settings:
        """Return the settings with the folder of weights that the user has named on this computer, if it is usable."""
        folder = self.preferences.get("weights")
        return replace(settings, weights=folder if folder and weights_ready(folder) else None)

    def report(self, error: Exception) -> None:
        """Show a refusal or a lack of memory as a notice. Any other exception is a bug, and goes to `crashed`."""
        if isinstance(error, NbguiError):
            self.notified.emit(Notice(with_remedies(error), "bad"))
            if isinstance(error, ChangedPictures):
                self.outdated.emit()
        elif isinstance(error, MemoryError):
            self.notified.emit(Notice(tr("There is not enough memory for that. Try a smaller working size."), "bad"))
        else:
            self.crashed.emit(error)

    def set_opened(self, opened: Project | Model, title: str, settings: Settings) -> None:
        """Hold a newly opened project or model in place of the last. The caller emits the signals."""
        self._project, self._opened_model = (opened, None) if isinstance(opened, Project) else (None, opened)
        self.title, self.settings = title, settings

    def revise(self, project: Project, *, labelling: bool = False) -> None:
        """Replace the open project with its next state, save it, and emit the signals.

        With `labelling`, `dataset_changed` waits until the user pauses, unless the classes have changed.
        """
        same_classes, self._project = project.classes == self.classes, project
        self.save_wanted.emit()
        self.labels_changed.emit()
        if labelling and same_classes:
            self._pause_timer.start()
        else:
            self.dataset_changed.emit()

    def revise_quietly(self, project: Project) -> None:
        """Replace the open project with a state that looks the same, without signals. It is saved within a second."""
        self._project = project

    def retitle(self, title: str) -> None:
        self.title = title
        self.retitled.emit()
        self.dataset_changed.emit()

    def set_view_state(self, name: str, value: Any) -> None:
        """Store a JSON value in the open project, for when it is opened again."""
        if self.project is not None and self.view_state(name) != value:
            self.revise_quietly(self.project.changed(Changes(view={name: value})))

    def view_state(self, name: str, default: Any = None) -> Any:
        """Return what `set_view_state` stored. A `default` also stands in for a stored value of another type."""
        value = default if self.project is None else self.project.record.view.get(name, default)
        return value if default is None or isinstance(value, type(default)) else default
