"""The two ways from a project's labels to a model and its answers: supervised and semi-supervised training."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.models import training
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Run
from nbgui.core.pile import status_text
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.pile_run import pile_run, unfamiliar_pictures
from nbgui.core.pile.predictions import PilePredictions, predict
from nbgui.core.pile.spot_check import Assessment, assess
from nbgui.core.pile.words import WordPrior
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.project import Project
from nbgui.core.project.runs import Trained


@dataclass(frozen=True, eq=False)
class Outcome:
    """A strategy's answers for a project's unlabelled pictures."""

    run: Run | None
    """The trained run; None while there are too few labels for a model."""
    rows: Rows
    """The pictures that were answered for."""
    labels: FinalLabels
    """The answer for each of `rows`."""
    broken: Mapping[int, str] = field(default_factory=dict)
    """The reason why each unreadable picture could not be read, by row."""
    assessment: Assessment = field(default_factory=Assessment)
    """What the spot check says of these answers."""
    advice: tuple[str, ...] = ()
    """Sentences on what to do next."""
    features: str = ""
    """The kind of features that was used."""


class Strategy(ABC):
    """A way to learn from a project's labels."""

    @abstractmethod
    def train(self, project: Project, settings: Settings, progress: Progress = SILENT) -> Trained:
        """Train a model. Raises `NbguiError` while there are too few labels for one."""

    @abstractmethod
    def predict(self, project: Project, settings: Settings, progress: Progress = SILENT) -> Outcome:
        """Train a model where that is possible, and answer for the project's unlabelled pictures."""


class Supervised(Strategy):
    """The strategy that learns from the labelled samples alone, and tests on some of them."""

    def train(self, project: Project, settings: Settings, progress: Progress = SILENT) -> Trained:
        project = project.with_split(progress)
        return Trained(training.train(project.dataset, settings, progress), project, settings)

    def predict(self, project: Project, settings: Settings, progress: Progress = SILENT) -> Outcome:
        rows = np.flatnonzero(project.labels == UNLABELLED)
        run = self.train(project, settings, progress).run if project.dataset.can_train else None
        if run is None or not len(rows):
            return Outcome(run, rows, FinalLabels.unanswered(project.classes, len(rows)))
        predictions = run.model.predict(project.pictures.take(rows), progress)
        return Outcome(run, rows, FinalLabels.from_model(run.model.classes, predictions))


@dataclass(frozen=True, eq=False)
class SemiSupervised(Strategy):
    """The strategy that propagates the labels over all the pictures, and learns from every one.

    A spot check takes the place of a test. A caller that has the pile's index, or its predictions for the same labels,
    gives them to save the work.
    """

    index: PileIndex | None = None
    predictions: PilePredictions | None = None

    def pile_predictions(self, project: Project, settings: Settings, progress: Progress = SILENT) -> PilePredictions:
        """Return an answer for every picture, without making a model that can be explained or saved."""
        known, labels, rejected = self.predictions, project.labels, project.samples.edited.rejected
        index, descriptions = self.pile_index(project, settings, progress), project.samples.descriptions
        if (
            known is None
            or known.index is not index
            or (known.words.descriptions if known.words else ()) != descriptions
        ):
            words = WordPrior.of(index, descriptions, progress)
        else:
            words = known.words
        fits = known and known.index is index and known.words is words and known.class_count == len(project.classes)
        if known and fits and np.array_equal(known.labels, labels) and np.array_equal(known.rejected, rejected):
            return known
        return predict(index, labels, len(project.classes), progress, rejected, words)

    def pile_index(self, project: Project, settings: Settings, progress: Progress = SILENT) -> PileIndex:
        """Return the index, after extracting every picture's features or fetching them from the cache."""
        if self.index is not None:
            return self.index
        features = PileFeatures.start(project.pictures, settings, progress, project)
        return PileIndex.of(features.advanced(progress=progress), progress)

    def train(self, project: Project, settings: Settings, progress: Progress = SILENT) -> Trained:
        predictions = self.pile_predictions(project, settings, progress)
        return Trained(pile_run(project, predictions, progress), project, settings)

    def predict(self, project: Project, settings: Settings, progress: Progress = SILENT) -> Outcome:
        predictions = self.pile_predictions(project, settings, progress)
        run = pile_run(project, predictions, progress) if predictions.has_model else None
        rows, labels = predictions.model_labels(project.classes)
        if run is not None:
            unfamiliar = unfamiliar_pictures(run, predictions.index.features, rows, progress)
            labels = replace(labels, unfamiliar=labels.unfamiliar | unfamiliar)
        features = predictions.index.features
        assessment = assess(predictions, project.samples.draws, progress)
        advice = status_text.advice(predictions, project.classes, assessment)
        return Outcome(run, rows, labels, features.broken, assessment, advice, features.settings.features)
