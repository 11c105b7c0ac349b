"""A model's answers for a batch of samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise


@dataclass(frozen=True, eq=False)
class Predictions:
    """Bayes' rule for N samples and K classes. Both arrays of logarithms are N × K."""

    log_prior: Floats
    log_likelihood: Floats
    temperature: float = 1.0
    """Divides the log-scores, which changes the confidence and never the label."""
    novelty: Floats | None = None
    """How unlike the training samples each one is; above 1 it is flagged. None where the model has no such measure."""

    def __len__(self) -> int:
        return len(self.log_likelihood)

    @cached_property
    def joint(self) -> Floats:
        return self.log_prior + self.log_likelihood

    @cached_property
    def labels(self) -> Rows:
        """The likeliest class; −1 where every class rules the sample out."""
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
        return self.labels < 0 if self.novelty is None else self.novelty > 1

    def ranking(self, row: int) -> list[int]:
        """The classes for one sample, likeliest first."""
        return np.argsort(-self.joint[row], kind="stable").tolist()

    def uncalibrated(self) -> "Predictions":
        return replace(self, temperature=1.0)

    def for_classes(self, columns: Rows) -> "Predictions":
        """With class i taken from `columns[i]`, where −1 rules it out. An answer that has no column becomes none."""
        answered = np.isin(self.labels, columns)[:, None] & (columns >= 0)
        log_prior = np.where(answered, self.log_prior[:, columns], -np.inf)
        return replace(self, log_prior=log_prior, log_likelihood=self.log_likelihood[:, columns])

    def take(self, rows: Rows) -> "Predictions":
        novelty = None if self.novelty is None else self.novelty[rows]
        return Predictions(self.log_prior[rows], self.log_likelihood[rows], self.temperature, novelty)
