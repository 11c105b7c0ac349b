"""How good a set of predictions is."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.types import Floats, Rows
from nbgui.core.models.predictions import Predictions

_BINS = 15
_Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Reliability:
    """Claimed confidence against real accuracy, in those of 15 equal bins that hold a sample."""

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
    """Rows of `confusion` are true classes. A sample that every class rules out is wrong, and in no column."""

    confusion: Rows
    support: Rows
    reliability: Reliability
    raw_reliability: Reliability
    """Before calibration."""

    @classmethod
    def of(cls, predictions: Predictions, truth: Rows) -> "Metrics":
        classes = predictions.log_likelihood.shape[1]
        answered = predictions.labels >= 0
        cells = np.bincount(truth[answered] * classes + predictions.labels[answered], minlength=classes**2)
        return cls(
            cells.reshape(classes, classes),
            np.bincount(truth, minlength=classes),
            Reliability.of(predictions, truth),
            Reliability.of(predictions.uncalibrated(), truth),
        )

    @property
    def total(self) -> int:
        return int(self.support.sum())

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def calibration_error(self) -> float:
        return self.reliability.error

    @property
    def chance(self) -> float:
        """The best accuracy without looking: always answer the commonest class."""
        return int(self.support.max()) / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        extra = _Z_95**2
        centre = (self.correct + extra / 2) / (self.total + extra)
        half = _Z_95 * (self.correct * (1 - self.accuracy) + extra / 4) ** 0.5 / (self.total + extra)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    @property
    def precision(self) -> Floats:
        """NaN for a class that was never predicted."""
        return _share(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """NaN for a class that is not in the test."""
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


def _share(part: Rows, whole: Rows) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)
