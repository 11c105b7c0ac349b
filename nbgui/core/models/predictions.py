"""A model's predictions for a batch of samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise


@dataclass(frozen=True, eq=False)
class Predictions:
    """The log priors and log-likelihoods of N samples under K classes, both N × K, and the posteriors they give."""

    log_prior: Floats
    log_likelihood: Floats
    temperature: float = 1.0
    """The divisor of the log-scores, which changes the confidence and never the label."""
    novelty: Floats | None = None
    """How unlike the training samples each one is; above 1 it is flagged. None where the model has no such measure."""

    def __len__(self) -> int:
        return len(self.log_likelihood)

    @cached_property
    def joint(self) -> Floats:
        """The log-scores, log P(class) + log P(sample | class), before calibration."""
        return self.log_prior + self.log_likelihood

    @cached_property
    def labels(self) -> Rows:
        """The index of each sample's likeliest class; −1 where every class rules the sample out."""
        return np.where(np.isneginf(self.joint).all(axis=1), -1, self.joint.argmax(axis=1))

    @cached_property
    def log_probabilities(self) -> Floats:
        return log_normalise(self.joint / self.temperature)

    @cached_property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)

    @cached_property
    def confidence(self) -> Floats:
        return self.probabilities.max(axis=1)

    @cached_property
    def unfamiliar(self) -> NDArray[np.bool_]:
        """A mask of the samples with a novelty above 1 or, without that measure, that every class rules out."""
        return self.labels < 0 if self.novelty is None else self.novelty > 1

    def ranking(self, row: int) -> list[int]:
        """Return the class indexes for one sample, likeliest first."""
        return np.argsort(-self.joint[row], kind="stable").tolist()

    def uncalibrated(self) -> "Predictions":
        return replace(self, temperature=1.0)

    def for_classes(self, columns: Rows) -> "Predictions":
        """Return the predictions renumbered so that class i is the old `columns[i]`, or is ruled out if that is −1.

        A sample whose predicted class is not in `columns` is left with no prediction.
        """
        answered = np.isin(self.labels, columns)[:, None] & (columns >= 0)
        log_prior = np.where(answered, self.log_prior[:, columns], -np.inf)
        return replace(self, log_prior=log_prior, log_likelihood=self.log_likelihood[:, columns])

    def take(self, rows: Rows) -> "Predictions":
        novelty = None if self.novelty is None else self.novelty[rows]
        return Predictions(self.log_prior[rows], self.log_likelihood[rows], self.temperature, novelty)
