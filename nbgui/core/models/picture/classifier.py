"""The part of a picture model that learns from the classes: LDA, the curves, the priors and the temperature."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows, State
from nbgui.core.bayes.curves import Curves, log_prior
from nbgui.core.bayes.moments import Moments
from nbgui.core.data.split import folds
from nbgui.core.features.lda import Lda, fit_lda
from nbgui.core.features.stage import Features
from nbgui.core.models.calibration import fit_temperature
from nbgui.core.models.picture.extraction import Values, chunk_size
from nbgui.core.models.predictions import Predictions

FOLDS = 5
_CHUNKS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Classifier:
    """From features to predictions. `curves` are over LDA's axes if it has them, else over the features."""

    lda: Lda | None
    curves: Curves
    log_prior: Floats
    temperature: float = 1.0

    def log_likelihood(self, values: NDArray) -> Floats:
        return self.curves.log_likelihood(self.lda.transform(values) if self.lda else values)

    def predictions(self, log_likelihood: Floats, novelty: Floats | None = None) -> Predictions:
        priors = np.broadcast_to(self.log_prior, log_likelihood.shape)
        return Predictions(priors, log_likelihood, self.temperature, novelty)

    def state(self) -> State:
        return {"curves": self.curves.state(), "log_prior": self.log_prior, "temperature": self.temperature}

    @classmethod
    def from_state(cls, lda: Lda | None, state: State) -> Self:
        if not state["temperature"] > 0:
            raise ValueError("the temperature is not above 0")
        priors = np.asarray(state["log_prior"], np.float64)
        return cls(lda, Curves.from_state(state["curves"]), priors, state["temperature"])


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Classifier
    held_out: Floats
    """The log-likelihoods of the rows asked about, each from a model that did not see it."""
    projected: Floats | None = None
    """Where along LDA's axes each training picture would lie had it been left out."""


@dataclass(frozen=True)
class Learner:
    """Fits classifiers of one kind, to all the training pictures or to part of them. `settings` are filled in."""

    features: Features
    classes: int
    settings: Settings
    progress: Progress

    def fit(self, values: Values, labels: Rows, validation: Rows) -> Fitted:
        """Train on every row, and calibrate on held-out answers for the rows asked about."""
        fitted = (self._with_lda if self.settings.lda else self._plain)(values, labels, validation)
        if not self.settings.calibrate:
            return fitted
        classifier = fitted.classifier
        # Holding out the only picture of a class says nothing of a model that has seen it.
        fair = np.bincount(labels)[labels[validation]] > 1
        if fair.any():
            log_likelihood, truth = fitted.held_out[fair], labels[validation[fair]]
        else:
            log_likelihood, truth = self.log_likelihood(classifier, values, validation), labels[validation]
        temperature = fit_temperature(classifier.log_prior + log_likelihood, truth)
        return replace(fitted, classifier=replace(classifier, temperature=temperature))

    def log_likelihood(self, classifier: Classifier, values: Values, rows: Rows) -> Floats:
        parts = self.progress.batches("Checking on pictures left out", len(rows), chunk_size(self.features.width))
        return np.concatenate([classifier.log_likelihood(values[rows[part]]) for part in parts])

    def curves(self, moments: Moments) -> Curves:
        assert self.settings.variance
        min_std = self.settings.min_std
        if min_std is None and not moments.m2.any():
            # With one picture a class the floor is the whole variance, and one that is relative to each feature would
            # trust most the features in which the pictures happen to be nearly alike.
            min_std = float(np.sqrt(moments.mean[moments.count[:, 0] > 0].var(axis=0).mean())) or None
        return Curves.fit(moments, self.settings.variance, min_std)

    def moments(self, values: Values, labels: Rows, rows: Rows) -> Moments:
        """Of those rows. They are taken in order of class, so that each chunk touches few classes' moments."""
        rows = rows[np.argsort(labels[rows], kind="stable")]
        count, (mean, m2) = np.zeros((self.classes, 1)), np.zeros((2, self.classes, self.features.width))
        for part in self.progress.batches("Training", len(rows), _CHUNKS_AT_ONCE * chunk_size(self.features.width)):
            present, inverse = np.unique(labels[rows[part]], return_inverse=True)
            chunk = Moments.of(values[rows[part]], inverse, len(present))
            both = Moments(count[present], mean[present], m2[present]).merged(chunk)
            count[present], mean[present], m2[present] = both.count, both.mean, both.m2
        return Moments(count, mean, m2)

    def _classifier(self, moments: Moments, lda: Lda | None = None) -> Classifier:
        assert self.settings.priors
        return Classifier(lda, self.curves(moments), log_prior(moments.count, self.settings.priors))

    def _plain(self, values: Values, labels: Rows, validation: Rows) -> Fitted:
        """Each fifth of the rows asked about is judged by the curves of all the other rows."""
        fold = folds(labels[validation], FOLDS, self.settings.seed)
        rest = self.moments(values, labels, np.setdiff1d(np.arange(len(labels)), validation, assume_unique=True))
        held_out = np.zeros((len(validation), self.classes))
        for number in np.unique(fold):
            blind = self._classifier(rest.merged(self.moments(values, labels, validation[fold != number])))
            held_out[fold == number] = self.log_likelihood(blind, values, validation[fold == number])
        return Fitted(self._classifier(rest.merged(self.moments(values, labels, validation))), held_out)

    def _with_lda(self, values: Values, labels: Rows, validation: Rows) -> Fitted:
        assert isinstance(values, np.ndarray)
        fit = fit_lda(
            values,
            labels,
            self.classes,
            self.features.shared_weight_groups,
            validation,
            self.settings.seed,
            self.progress,
        )
        classifier = self._classifier(fit.moments, fit.lda)
        return Fitted(
            classifier, classifier.curves.log_likelihood(fit.left_out[validation], self.progress), fit.left_out
        )
