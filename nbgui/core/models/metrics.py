"""Classification metrics: the confusion matrix, accuracy with its interval, calibration error and leakage."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.types import Floats, Rows
from nbgui.core.data.groups import effective_count
from nbgui.core.models.predictions import Predictions

_BINS = 15
_Z_95 = 1.959964
_IMBALANCE_RATIO = 1.5


@dataclass(frozen=True, eq=False)
class Reliability:
    """A reliability diagram: mean confidence against accuracy, in the non-empty ones of 15 equal bins."""

    confidence: Floats
    accuracy: Floats
    count: Rows

    @classmethod
    def of(cls, predictions: Predictions, truth: Rows) -> "Reliability":
        bins = np.clip(np.ceil(predictions.confidence * _BINS).astype(int) - 1, 0, _BINS - 1)
        count = np.bincount(bins)
        filled = count > 0
        claimed = np.bincount(bins, predictions.confidence)[filled]
        right = np.bincount(bins, predictions.labels == truth)[filled]
        return cls(claimed / count[filled], right / count[filled], count[filled])

    @property
    def error(self) -> float:
        """The expected calibration error of the top label."""
        return float(np.average(np.abs(self.confidence - self.accuracy), weights=self.count))

    @property
    def mean_confidence(self) -> float:
        return float(np.average(self.confidence, weights=self.count))


@dataclass(frozen=True, eq=False)
class Metrics:
    """The confusion matrix and the calibration of a set of predictions, and the scores that follow from them.

    Rows of `confusion` are true classes. A sample that every class rules out is wrong, and in no column.
    """

    confusion: Rows
    support: Rows
    reliability: Reliability
    raw_reliability: Reliability
    """The reliability diagram before calibration."""
    effective_fraction: float
    """The effective sample size over the real one: under 1 where some samples are copies of each other."""
    missed: int
    """The number of further samples that count as wrong, being of a class that the model lacks."""

    @classmethod
    def of(cls, predictions: Predictions, truth: Rows, groups: Rows | None = None, missed: int = 0) -> "Metrics":
        classes = predictions.log_likelihood.shape[1]
        answered = predictions.labels >= 0
        cells = np.bincount(truth[answered] * classes + predictions.labels[answered], minlength=classes**2)
        return cls(
            cells.reshape(classes, classes),
            np.bincount(truth, minlength=classes),
            Reliability.of(predictions, truth),
            Reliability.of(predictions.uncalibrated(), truth),
            1.0 if groups is None else effective_count(groups) / len(groups),
            missed,
        )

    @property
    def total(self) -> int:
        return int(self.support.sum()) + self.missed

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the tested classes."""
        return float(np.nanmean(self.recall))

    @property
    def is_imbalanced(self) -> bool:
        """Whether the largest tested class is at least 1.5 times the size of the smallest."""
        return bool(self.support.max() >= _IMBALANCE_RATIO * self.support[self.support > 0].min())

    @property
    def calibration_error(self) -> float:
        return self.reliability.error

    @property
    def chance(self) -> float:
        """The accuracy of always predicting the commonest class."""
        return int(self.support.max()) / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, with copies counted once."""
        count, extra = self.total * self.effective_fraction, _Z_95**2
        correct = count * self.accuracy
        centre = (correct + extra / 2) / (count + extra)
        half = _Z_95 * (correct * (1 - self.accuracy) + extra / 4) ** 0.5 / (count + extra)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    @property
    def precision(self) -> Floats:
        """Each class's precision; NaN for a class that was never predicted."""
        return _share(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """Each class's recall; NaN for a class that is not in the test."""
        return _share(self.confusion.diagonal(), self.support)

    @property
    def shares(self) -> Floats:
        """Each cell of the confusion matrix as a share of its true class."""
        return self.confusion / np.maximum(self.support, 1)[:, None]

    @property
    def worst_confusion(self) -> tuple[int, int] | None:
        """The true and predicted class of the commonest mistake."""
        mistakes = self.confusion - np.diag(self.confusion.diagonal())
        true, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        return (int(true), int(predicted)) if mistakes.any() else None


@dataclass(frozen=True)
class Leakage:
    """The tested pictures that have a copy among those that their model was trained on."""

    count: int
    others: Metrics | None
    """The metrics of the other tested pictures; None where there are none."""

    @property
    def accuracy(self) -> float | None:
        """The accuracy on the tested pictures that have no copy in training."""
        return None if self.others is None else self.others.accuracy


def _share(part: Rows, whole: Rows) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)
