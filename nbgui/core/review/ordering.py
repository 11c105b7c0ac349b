"""Which samples a grid shows, and in what order."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nbgui.core.base.types import Floats, Rows
from nbgui.core.models.predictions import Predictions

Verdict = Literal["all", "right", "wrong", "unfamiliar"]
Order = Literal["number", "most confident", "least confident", "worst mistake", "unfamiliar", "predicted"]


@dataclass(frozen=True)
class Filter:
    verdict: Verdict = "all"
    true: int | None = None
    predicted: int | None = None
    order: Order = "number"


def choose(count: int, truth: Rows | None, predictions: Predictions | None, wanted: Filter) -> Rows:
    """The rows that pass the filter, in its order. What needs labels or predictions that are absent is ignored."""
    keep = np.ones(count, bool)
    if truth is not None and wanted.true is not None:
        keep &= truth == wanted.true
    if predictions is None:
        return np.flatnonzero(keep)
    if wanted.predicted is not None:
        keep &= predictions.labels == wanted.predicted
    if wanted.verdict == "unfamiliar":
        keep &= predictions.unfamiliar
    elif truth is not None and wanted.verdict != "all":
        keep &= (predictions.labels == truth) == (wanted.verdict == "right")
    rows = np.flatnonzero(keep)
    keys = _keys(truth, predictions, wanted.order)
    return rows if keys is None else rows[np.argsort(keys[rows], kind="stable")]


def locate(rows: Rows, row: int) -> int | None:
    found = np.flatnonzero(rows == row)
    return int(found[0]) if len(found) else None


def _keys(truth: Rows | None, predictions: Predictions, order: Order) -> Floats | None:
    match order:
        case "most confident":
            return -predictions.confidence
        case "least confident":
            return predictions.confidence
        case "predicted":
            return predictions.labels - predictions.confidence / 2
        case "worst mistake" if truth is not None:
            wrong = predictions.labels != truth
            return predictions.log_probabilities[np.arange(len(truth)), truth] + np.where(wrong, -1e3, 0)
        case "unfamiliar" if predictions.novelty is not None:
            return -predictions.novelty
    return None
