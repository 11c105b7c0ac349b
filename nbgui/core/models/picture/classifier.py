"""The part of a picture model that learns from the classes: LDA, the curves, the priors and the temperature."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows, State
from nbgui.core.bayes.curves import Curves, log_prior
from nbgui.core.bayes.likelihood import LIKELIHOODS, Likelihood, Statistics
from nbgui.core.features.lda import Lda, LdaFit
from nbgui.core.models.picture.extraction import Values, chunk_size
from nbgui.core.models.predictions import Predictions

Kind = TypeVar("Kind", bound=Likelihood)

_CHUNKS_AT_ONCE = 4


def check_curve_count(classes: int, width: int, settings: Settings) -> None:
    """Refuse, before any picture is measured, a model with more curves than can be trained in good time."""
    # Without LDA every picture is scored against every curve, and several times over in calibration.
    limit = limits.CURVES if settings.lda else limits.CURVES // 2
    if classes * width > limit:
        message = tr(
            "{classes:,} classes of {width:,} values a picture need more than the limit of {limit:,} curves.",
            classes=classes,
            width=width,
            limit=limit,
        )
        raise NbguiError(message, Remedy("size"), Remedy("features"))
    LIKELIHOODS[settings.likelihood].statistics.check_size(classes, min(classes - 1, width) if settings.lda else width)


@dataclass(frozen=True, eq=False)
class Classifier:
    """The fitted map from features to predictions. `curves` are over LDA's axes, or without LDA over the features."""

    lda: Lda | None
    curves: Likelihood
    log_prior: Floats
    temperature: float = 1.0

    def log_likelihood(self, values: NDArray) -> Floats:
        """Return the N × K log-likelihoods of N × D features."""
        return self.curves.log_likelihood(self.lda.transform(values) if self.lda else values)

    def predictions(self, log_likelihood: Floats, novelty: Floats | None = None) -> Predictions:
        priors = np.broadcast_to(self.log_prior, log_likelihood.shape)
        return Predictions(priors, log_likelihood, self.temperature, novelty)

    def state(self) -> State:
        return {"curves": self.curves.state(), "log_prior": self.log_prior, "temperature": self.temperature}

    @classmethod
    def from_state(cls, lda: Lda | None, kind: type[Likelihood], state: State) -> Self:
        if not state["temperature"] > 0:
            raise ValueError("the temperature is not above 0")
        priors = np.asarray(state["log_prior"], np.float64)
        return cls(lda, kind.from_state(state["curves"]), priors, state["temperature"])


@dataclass(frozen=True, eq=False)
class CurveFitter:
    """Fits class densities and priors to chosen rows of the training features. `settings` leave no choice open."""

    values: Values
    width: int
    classes: int
    settings: Settings
    progress: Progress

    def statistics(self, labels: Rows, rows: Rows) -> Statistics:
        """Return the mergeable statistics of those rows, read in order of class so that a chunk touches few classes."""
        rows = rows[np.argsort(labels[rows], kind="stable")]
        parts = self.progress.batches(tr("Training"), len(rows), _CHUNKS_AT_ONCE * chunk_size(self.width))
        batches = ((self.values[rows[part]], labels[rows[part]]) for part in parts)
        # Under LDA the features' own curves only describe, and those are always bells.
        kind = Curves if self.settings.lda else self._kind
        return kind.statistics.of_batches(batches, self.classes, self.width)

    def curves(self, statistics: Statistics) -> Curves:
        """Fit Gaussians for a space that is only shown, and not used to classify."""
        return self._fit(Curves, statistics.moments)

    def classifier(self, statistics: Statistics, lda: Lda | None = None) -> Classifier:
        assert self.settings.priors
        priors = log_prior(statistics.moments.count, self.settings.priors)
        return Classifier(lda, self._fit(self._kind, statistics), priors)

    def classifier_on_axes(self, fit: LdaFit, labels: Rows) -> Classifier:
        """Fit a classifier on LDA's axes, with the densities that new pictures are expected to follow."""
        return self.classifier(self._kind.statistics.with_moments(fit.moments, fit.left_out, labels), fit.lda)

    def held_out_on_axes(self, fit: LdaFit, labels: Rows, rows: Rows, fold: Rows) -> Floats:
        """Return the log-likelihoods of the training pictures `rows`, each projected as if left out of LDA.

        A density that follows single samples is also fitted without the picture's fold. `fold` has a number for every
        training picture.
        """
        if not self._kind.is_nonparametric:
            return self.classifier_on_axes(fit, labels).curves.log_likelihood(fit.left_out[rows], self.progress)
        result = np.zeros((len(rows), self.classes))
        for number in np.unique(fold[rows]):
            rest, held = fold != number, fold[rows] == number
            curves = self._fit(
                self._kind, self._kind.statistics.with_moments(fit.moments, fit.left_out[rest], labels[rest])
            )
            result[held] = curves.log_likelihood(fit.left_out[rows[held]], self.progress)
        return result

    @property
    def _kind(self) -> type[Likelihood]:
        return LIKELIHOODS[self.settings.likelihood]

    def _fit(self, kind: type[Kind], statistics: Statistics) -> Kind:
        assert self.settings.variance
        moments, min_std = statistics.moments, self.settings.min_std
        if min_std is None and not moments.m2.any():
            # With one picture a class the floor is the whole variance, and one that is relative to each feature would
            # trust most the features in which the pictures happen to be nearly alike.
            min_std = float(np.sqrt(moments.mean[moments.count[:, 0] > 0].var(axis=0).mean())) or None
        return kind.fit(statistics, self.settings.variance, min_std)
