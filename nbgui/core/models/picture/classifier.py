"""The part of a picture model that learns from the classes: LDA, the curves, the priors and the temperature."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows, State
from nbgui.core.bayes.curves import Curves, log_prior
from nbgui.core.bayes.moments import Moments
from nbgui.core.features.lda import Lda, LdaFit
from nbgui.core.models.picture.extraction import Values, chunk_size
from nbgui.core.models.predictions import Predictions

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
class CurveFitter:
    """Turns the features of chosen training pictures into curves and priors. `settings` are filled in."""

    values: Values
    width: int
    classes: int
    settings: Settings
    progress: Progress

    def curves(self, moments: Moments) -> Curves:
        assert self.settings.variance
        min_std = self.settings.min_std
        if min_std is None and not moments.m2.any():
            # With one picture a class the floor is the whole variance, and one that is relative to each feature would
            # trust most the features in which the pictures happen to be nearly alike.
            min_std = float(np.sqrt(moments.mean[moments.count[:, 0] > 0].var(axis=0).mean())) or None
        return Curves.fit(moments, self.settings.variance, min_std)

    def statistics(self, labels: Rows, rows: Rows) -> Moments:
        """The mergeable statistics of those rows. Taken in order of class, each chunk touches few classes."""
        rows = rows[np.argsort(labels[rows], kind="stable")]
        count, (mean, m2) = np.zeros((self.classes, 1)), np.zeros((2, self.classes, self.width))
        for part in self.progress.batches("Training", len(rows), _CHUNKS_AT_ONCE * chunk_size(self.width)):
            present, inverse = np.unique(labels[rows[part]], return_inverse=True)
            chunk = Moments.of(self.values[rows[part]], inverse, len(present))
            both = Moments(count[present], mean[present], m2[present]).merged(chunk)
            count[present], mean[present], m2[present] = both.count, both.mean, both.m2
        return Moments(count, mean, m2)

    def classifier(self, moments: Moments, lda: Lda | None = None) -> Classifier:
        assert self.settings.priors
        return Classifier(lda, self.curves(moments), log_prior(moments.count, self.settings.priors))

    def classifier_on_axes(self, fit: LdaFit, labels: Rows) -> Classifier:
        return self.classifier(fit.moments, fit.lda)
