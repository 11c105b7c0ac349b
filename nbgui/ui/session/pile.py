"""The window's state for the open pile, which is refitted in the background whenever its labels change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.features.weights import needs_download
from nbgui.core.pile import status_text, worklist
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.filters import Mask, finishing
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.spot_check import Assessment, assess
from nbgui.core.project.picture_files import Reading, with_readings
from nbgui.core.project.project import Project
from nbgui.core.strategies import SemiSupervised
from nbgui.ui.jobs import let_window_draw
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.pile_filtering import PileFiltering
from nbgui.ui.session.pile_measuring import PileMeasuring
from nbgui.ui.session.workspace import Workspace

_SUGGESTED = 10
_MODEL_DELAY_MS = 600
_NEXT_PICTURE_SECONDS = 0.05
_ASKED = "pile_network_asked"


@dataclass(frozen=True, eq=False)
class PileResults:
    """Predictions, suggestions and the accuracy estimate for one state of the labels."""

    predictions: PilePredictions
    class_keys: tuple[str, ...]
    """The keys of the classes that the predictions' class numbers stand for."""
    suggestions: Rows
    assessment: Assessment
    advice: tuple[str, ...]
    state: object
    """What `PileSession._state_of` gave for the project that these results are of."""


class PileSession(QObject):
    """The open pile's pictures, labels and latest results.

    A row indexes `pictures`, and keeps its meaning until `replaced`. A project that was opened as a pile takes its
    model from here. Labelled data with pictures added keeps its own.
    """

    replaced = Signal()
    """The pile has other pictures, or there is none any more."""
    labelled = Signal(object)
    """The labels or the classes have changed; it carries the labels from before."""
    results_changed = Signal()
    """`results` has been replaced or cleared."""
    network_wanted = Signal()
    """The user should be asked about the download, and the answer be given to `use_network`."""

    def __init__(self, workspace: Workspace, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._runs = workspace, runs
        self.measuring = PileMeasuring(workspace.jobs, self)
        self.filtering = PileFiltering(workspace, self)
        self.pictures: Pictures | None = None
        self.labels = self.check_rows = worklist.NO_ROWS
        self.results: PileResults | None = None
        self.offered = worklist.NO_ROWS
        """The rows that have been suggested already, and are not to be again."""
        self._settings: Settings | None = None
        self._state: object = None
        self._wanted = False
        self._model_timer = QTimer(self, singleShot=True, interval=_MODEL_DELAY_MS)
        self._model_timer.timeout.connect(self._make_model)
        self.measuring.indexed.connect(self.refit)
        self.filtering.changed.connect(self.refit)
        self.measuring.files_read.connect(self._note_readings)
        workspace.opened.connect(self._reset)
        workspace.labels_changed.connect(self._follow_project)
        workspace.dataset_changed.connect(self._follow_project)
        workspace.settings_changed.connect(self._measure)

    @property
    def predictions(self) -> PilePredictions | None:
        return None if self.results is None else self.results.predictions

    @property
    def strategy(self) -> SemiSupervised:
        """The semi-supervised strategy, with the work that has been done here."""
        return SemiSupervised(self.measuring.index, self.predictions)

    @property
    def unchecked(self) -> Rows:
        """The pictures drawn for the spot check that have no label yet. No prediction may be shown for them."""
        return worklist.unlabelled(self.labels, self.check_rows)

    def passing(self) -> Mask:
        """Return a mask of the pictures that the filter lets through. None of them has been removed."""
        return self.filtering.rule(self.labels, self.predictions, self.unchecked)

    @property
    def awaits_guesses(self) -> bool:
        """Whether there are labels or words to learn from, and the first predictions are still being worked out."""
        project = self._workspace.project
        has_teaching = project is not None and bool(project.samples.descriptions or (self.labels >= 0).any())
        return has_teaching and self.pictures is not None and self.results is None and not self.measuring.paused

    @property
    def is_up_to_date(self) -> bool:
        """Whether `results` are of the labels as they are now."""
        return self.results is not None and self.results.state == self._state

    @property
    def is_recomputing(self) -> bool:
        """Whether an estimate is on screen that is about to be replaced."""
        return self.results is not None and self.results.assessment.estimate is not None and not self.is_up_to_date

    @property
    def status_line(self) -> str:
        """How many pictures are labelled, and what the spot check says of the rest."""
        assessment = self.results.assessment if self.results else Assessment()
        line = status_text.status_line(self.labels, self._workspace.classes, assessment, self.predictions)
        if self.awaits_guesses:
            return tr("{status} · working out the guesses…", status=line)
        return "" if self.pictures is None else tr("{status} · updating…", status=line) if self.is_recomputing else line

    def is_rejected(self, row: int, label: int) -> bool:
        """Return whether the user has said that a picture is not of that class."""
        project = self._workspace.project
        return project is not None and project.samples.edited.is_rejected(row, label)

    def note_finish(self) -> None:
        """Remember which pictures the pile has now, so that the filter can show those that come later."""
        if project := self._workspace.project:
            self._workspace.revise_quietly(project.changed(finishing(project)))

    def start_measuring(self, *, as_set: bool = False) -> None:
        """Start extracting features. Pictures added to labelled data wait for this, and cost nothing until seen.

        With `as_set`, it starts again if it had to make do without the weights that the settings name.
        """
        if as_set and self.measuring.settings != self._settings:
            self._settings = None
        self._wanted = True
        self._measure()

    def use_network(self, download: bool) -> None:
        """Start measuring, with the user's answer on whether to download the pretrained network."""
        self._workspace.preferences.set(_ASKED, "yes")
        if self.pictures is None or self._settings is None or (project := self._workspace.project) is None:
            return
        if download:
            self.measuring.start(project, replace(self._settings, features="pretrained"))
        else:
            self.measuring.start(project, replace(self._settings, features="auto", network=None))

    def refit(self) -> None:
        """Bring `results` up to date with the labels, in the background."""
        project, index = self._workspace.project, self.measuring.index
        if project is None or index is None:
            return
        drawn, state, settings = self.check_rows, self._state, self._workspace.settings
        strategy, pause = self.strategy, _NEXT_PICTURE_SECONDS * (self.results is not None)
        keys, leave_out = tuple(project.samples.edited.keys), worklist.extended(self.offered, drawn)
        rule, unchecked = self.filtering.rule, self.unchecked

        def work(progress: Progress) -> PileResults:
            let_window_draw(pause)
            predictions = strategy.pile_predictions(project, settings, progress)
            assessment = assess(predictions, project.samples.draws, progress)
            among = rule(project.labels, predictions, unchecked)
            suggestions = suggest_rows(predictions, _SUGGESTED, leave_out, progress, project.originals.groups, among)
            advice = status_text.advice(predictions, project.classes, assessment)
            return PileResults(predictions, keys, suggestions, assessment, advice, state)

        self._model_timer.stop()
        self._workspace.jobs.cancel("pile model")
        self._workspace.jobs.start("pile learning", work, self._take, latest=True)

    def _note_readings(self, readings: Mapping[int, Reading]) -> None:
        if (project := self._workspace.project) and project.pictures is self.pictures and readings:
            self._workspace.revise_quietly(with_readings(project, readings))

    def _reset(self) -> None:
        self._wanted = self._workspace.is_pile
        self._replace(None)

    def _replace(self, pictures: Pictures | None) -> None:
        self._drop_model()
        self.measuring.stop()
        self.pictures, self._settings = pictures, None
        self.filtering.reset()
        self.labels = self.check_rows = self.offered = worklist.NO_ROWS
        if pictures is not None:
            self._read_labels()
        self.replaced.emit()
        self._measure()

    def _drop_model(self) -> None:
        self._model_timer.stop()
        self._workspace.jobs.cancel("pile learning", "pile model")
        self.results = None

    def _read_labels(self) -> None:
        project = self._workspace.project
        assert project is not None
        self.labels, self.check_rows, self._state = project.labels, project.check_rows, self._state_of(project)
        self.measuring.first = worklist.labelled(self.labels)

    @staticmethod
    def _state_of(project: Project) -> object:
        """Return a value that is equal for two states of a project from which the model would learn the same."""
        return (
            project.labels.tobytes(),
            project.samples.edited.rejected.tobytes(),
            len(project.check_rows),
            project.originals.file_notes,
            project.classes,
            project.samples.descriptions,
        )

    def _follow_project(self) -> None:
        project = self._workspace.project
        pictures = project.pictures if project is not None and project.has_pile else None
        if pictures is not self.pictures:
            self._replace(pictures)
        elif pictures is not None and project is not None and self._state_of(project) != self._state:
            before = self.labels
            self._read_labels()
            if self.results is not None and not self._fits_classes(self.results):
                self._drop_model()
            self.labelled.emit(before)
            self.refit()

    def _fits_classes(self, results: PileResults) -> bool:
        """Return whether the results' class numbers still hold, as after adding a class but not after merging."""
        project = self._workspace.project
        return (
            project is not None and tuple(project.samples.edited.keys)[: len(results.class_keys)] == results.class_keys
        )

    def _measure(self) -> None:
        settings = self._workspace.settings
        if self.pictures is None or not self._wanted or settings == self._settings:
            return
        self._settings = settings
        self._drop_model()
        self.measuring.stop()
        self.results_changed.emit()
        offered = settings.features == "auto" and not self._workspace.preferences.get(_ASKED)
        if needs_download(replace(settings, features="pretrained") if offered else settings):
            self.network_wanted.emit()
        elif self._workspace.project:
            self.measuring.start(self._workspace.project, settings)

    def _take(self, results: PileResults) -> None:
        if self._fits_classes(results):
            self.results = results
            self.results_changed.emit()
            if self._workspace.is_pile and not self._workspace.jobs.busy("pile learning"):
                self._model_timer.start()

    def _make_model(self) -> None:
        """Build the run that the other tabs explain, once the labelling has paused."""
        workspace, results = self._workspace, self.results
        if results is None or workspace.project is None or not results.predictions.has_model:
            self._runs.clear()
        else:
            work = partial(self.strategy.train, workspace.project, workspace.settings)
            workspace.jobs.start("pile model", work, self._runs.adopt)
