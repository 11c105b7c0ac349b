"""Filtering and sorting the samples that a grid shows."""

import zlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nbgui.core.base.types import Floats, Rows
from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.models.predictions import Predictions

Verdict = Literal["all", "right", "wrong", "unfamiliar"]
Order = Literal["number", "mixed", "most confident", "least confident", "worst mistake", "unfamiliar", "predicted"]

_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Filter:
    """A grid's conditions on the verdict, the true class and the predicted class, and its sort order."""

    verdict: Verdict = "all"
    true: int | None = None
    predicted: int | None = None
    order: Order = "number"

    @property
    def sorts_by_answers(self) -> bool:
        return self.order not in ("number", "mixed")


def filter_rows(count: int, truth: Rows | None, predictions: Predictions | None, wanted: Filter) -> Rows:
    """Return the rows that pass the filter, in its order. The order "mixed" is left to the function `mixed`.

    Conditions on labels or predictions that are absent are ignored.
    """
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
    keys = _sort_keys(truth, predictions, wanted.order)
    return rows if keys is None else rows[np.argsort(keys[rows], kind="stable")]


def mixed(source: Source, rows: Rows) -> Rows:
    """Return the rows in a fixed shuffled order, which mixes the classes of a file that lists them one after another.

    A sample's place depends only on its own number or name, so relabelling or removing one never reshuffles the rest.
    """
    if isinstance(source, Pictures) and source.native is None:
        numbers = np.array([zlib.crc32(source.name(row).encode(errors="replace")) for row in rows.tolist()])
    else:
        numbers = source.numbers[rows]
    return rows[np.argsort(numbers * _GOLDEN_RATIO % 1, kind="stable")]


def first_right(rows: Rows, truth: Rows, predictions: Predictions | None) -> int:
    """Return the first of the rows whose prediction is right and not unfamiliar, or else simply the first."""
    if predictions is None:
        return int(rows[0])
    return int(rows[np.argmax(((predictions.labels == truth) & ~predictions.unfamiliar)[rows])])


def locate(rows: Rows, row: int) -> int | None:
    """Return the position of `row` in `rows`, or None."""
    found = np.flatnonzero(rows == row)
    return int(found[0]) if len(found) else None


def _sort_keys(truth: Rows | None, predictions: Predictions, order: Order) -> Floats | None:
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
