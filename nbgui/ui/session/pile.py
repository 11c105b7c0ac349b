"""The pile that is open, and a model that follows the user's labels by itself."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.features.weights import needs_download
from nbgui.core.pile import status_text, worklist
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.predictions import Guesses
from nbgui.core.pile.spot_check import Estimate, estimate_accuracy
from nbgui.core.project.project import Project
from nbgui.core.strategies import SemiSupervised
from nbgui.ui.jobs import let_window_draw
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.pile_measuring import PileMeasuring
from nbgui.ui.session.workspace import Workspace

_SUGGESTED = 10
_PAUSE_MS = 600
_NEXT_PICTURE_SECONDS = 0.05
_ASKED = "pile_network_asked"


@dataclass(frozen=True, eq=False)
class Outlook:
    """All that follows from one state of the labels."""

    guesses: Guesses
    class_keys: tuple[str, ...]
    suggestions: Rows
    estimate: Estimate | None
    advice: tuple[str, ...]


class PileSession(QObject):
    """A row is a place in `pictures`, and keeps its meaning until `replaced`.

    A project that was opened as a pile takes its model from here. Labelled data with pictures added keeps its own.
    """

    replaced = Signal()
    """The pile has other pictures, or there is none any more."""
    labelled = Signal(object)
    """The labels or the classes have changed; it carries the labels from before."""
    learnt = Signal()
    """`outlook` is new."""
    network_wanted = Signal()
    """The user should be asked about the download, and the answer be given to `use_network`."""

    def __init__(self, workspace: Workspace, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._runs = workspace, runs
        self.measuring = PileMeasuring(workspace.jobs, self)
        self.pictures: Pictures | None = None
        self.labels = self.check_rows = worklist.NO_ROWS
        self.outlook: Outlook | None = None
        self.offered = worklist.NO_ROWS
        """The rows that have been suggested already, and are not to be again."""
        self._settings: Settings | None = None
        self._state: object = None
        self._wanted = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._make_model)
        self.measuring.indexed.connect(self.learn)
        workspace.opened.connect(self._forget)
        workspace.labels_changed.connect(self._follow_project)
        workspace.dataset_changed.connect(self._follow_project)
        workspace.settings_changed.connect(self._measure)

    @property
    def guesses(self) -> Guesses | None:
        return None if self.outlook is None else self.outlook.guesses

    @property
    def strategy(self) -> SemiSupervised:
        """The semi-supervised strategy, with the work that has been done here."""
        return SemiSupervised(self.measuring.index, self.guesses)

    @property
    def unchecked(self) -> Rows:
        """The pictures drawn for the spot check that have no label yet. No guess may be shown for them."""
        return worklist.unlabelled(self.labels, self.check_rows)

    def wake(self) -> None:
        """Start measuring. Pictures added to labelled data wait for this, so that they cost nothing until looked at."""
        self._wanted = True
        self._measure()

    def use_network(self, download: bool) -> None:
        self._workspace.preferences.set(_ASKED, "yes")
        if self.pictures is None or self._settings is None:
            return
        if download:
            self.measuring.start(self.pictures, replace(self._settings, features="pretrained"))
        else:
            self.measuring.start(self.pictures, replace(self._settings, features="auto", network=None))

    def learn(self) -> None:
        """Bring `outlook` up to date, in the background."""
        project, index = self._workspace.project, self.measuring.index
        if project is None or index is None:
            return
        drawn, drawn_before, settings = self.check_rows, project.samples.drawn_before, self._workspace.settings
        strategy = self.strategy
        keys, leave_out = tuple(project.samples.edited.keys), worklist.extended(self.offered, drawn)

        def work(progress: Progress) -> Outlook:
            let_window_draw(_NEXT_PICTURE_SECONDS)
            guesses = strategy.pile_predictions(project, settings, progress)
            estimate = estimate_accuracy(guesses, drawn, drawn_before)
            suggestions = suggest_rows(guesses, _SUGGESTED, leave_out, progress)
            return Outlook(guesses, keys, suggestions, estimate, status_text.advice(guesses, estimate))

        self._pause.stop()
        self._workspace.jobs.cancel("pile model")
        self._workspace.jobs.start("pile learning", work, self._take, latest=True)

    def _forget(self) -> None:
        self._wanted = self._workspace.is_pile
        self._replace(None)

    def _replace(self, pictures: Pictures | None) -> None:
        self._drop_model()
        self.measuring.stop()
        self.pictures, self._settings = pictures, None
        self.labels = self.check_rows = self.offered = worklist.NO_ROWS
        if pictures is not None:
            self._read_labels()
        self.replaced.emit()
        self._measure()

    def _drop_model(self) -> None:
        self._pause.stop()
        self._workspace.jobs.cancel("pile learning", "pile model")
        self.outlook = None

    def _read_labels(self) -> None:
        project = self._workspace.project
        assert project is not None
        self.labels, self.check_rows, self._state = project.labels, project.check_rows, self._state_of(project)
        self.measuring.first = worklist.labelled(self.labels)

    @staticmethod
    def _state_of(project: Project) -> object:
        """Equal for two states of a project that the model would learn the same from."""
        return project.labels.tobytes(), len(project.check_rows), project.classes

    def _follow_project(self) -> None:
        project = self._workspace.project
        pictures = project.pictures if project is not None and project.has_pile else None
        if pictures is not self.pictures:
            self._replace(pictures)
        elif pictures is not None and project is not None and self._state_of(project) != self._state:
            before = self.labels
            self._read_labels()
            if self.outlook is not None and not self._fits_classes(self.outlook):
                self._drop_model()
            self.labelled.emit(before)
            self.learn()

    def _fits_classes(self, outlook: Outlook) -> bool:
        """Whether its class numbers still mean the same. Adding a class leaves them so; merging does not."""
        project = self._workspace.project
        return (
            project is not None and tuple(project.samples.edited.keys)[: len(outlook.class_keys)] == outlook.class_keys
        )

    def _measure(self) -> None:
        settings = self._workspace.settings
        if self.pictures is None or not self._wanted or settings == self._settings:
            return
        self._settings = settings
        self._drop_model()
        self.measuring.stop()
        self.learnt.emit()
        offered = settings.features == "auto" and not self._workspace.preferences.get(_ASKED)
        if needs_download(replace(settings, features="pretrained") if offered else settings):
            self.network_wanted.emit()
        else:
            self.measuring.start(self.pictures, settings)

    def _take(self, outlook: Outlook) -> None:
        if self._fits_classes(outlook):
            self.outlook = outlook
            self.learnt.emit()
            if self._workspace.is_pile and not self._workspace.jobs.busy("pile learning"):
                self._pause.start()

    def _make_model(self) -> None:
        workspace, outlook = self._workspace, self.outlook
        if outlook is None or workspace.project is None or not outlook.guesses.has_model:
            self._runs.clear()
        else:
            work = partial(self.strategy.train, workspace.project, workspace.settings)
            workspace.jobs.start("pile model", work, self._runs.adopt)
