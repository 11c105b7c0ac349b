"""Filters and counts over the rows that a pile's views list. A *position* here is an index into such a list."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED, is_labelled

NO_ROWS: Rows = np.zeros(0, np.intp)


def present(labels: Rows, rows: Rows | None = None) -> Rows:
    """Return those of `rows`, or of all, that the user has not removed."""
    return np.flatnonzero(labels != REMOVED) if rows is None else rows[labels[rows] != REMOVED]


def labelled(labels: Rows) -> Rows:
    """Return the rows that the user gave a class, or "none of these"."""
    return np.flatnonzero(is_labelled(labels))


def unlabelled(labels: Rows, rows: Rows | Sequence[int]) -> Rows:
    rows = np.asarray(rows, np.intp)
    return rows[labels[rows] == UNLABELLED]


def without(rows: Rows, others: Rows | Sequence[int]) -> Rows:
    """Return `rows` in their order, less `others`."""
    return rows[~np.isin(rows, others)]


def within(rows: Rows, mask: NDArray[np.bool_]) -> Rows:
    """Return those of `rows` that a mask over the whole pile marks, in their order."""
    return rows[mask[rows]]


def extended(rows: Rows, more: Rows) -> Rows:
    """Return `rows`, followed by those of `more` that are new."""
    return np.concatenate([rows, without(more, rows)])


def still_to_label(labels: Rows, rows: Rows, start: int) -> Rows:
    """Return the positions from `start` on whose pictures have no label."""
    return start + np.flatnonzero(labels[rows[start:]] == UNLABELLED)


def first_change(before: Rows, after: Rows, rows: Rows) -> int | None:
    """Return the first position whose label differs between `before` and `after`, or None."""
    changed = np.flatnonzero(before[rows] != after[rows])
    return int(changed[0]) if len(changed) else None


def shown_answers(labels: Rows, predictions: PilePredictions | None, hidden: Rows) -> Rows:
    """Return each row's label from the user or else its prediction, and `UNLABELLED` for the `hidden` rows."""
    answers = labels.copy() if predictions is None else np.where(labels == UNLABELLED, predictions.answers, labels)
    answers[hidden] = UNLABELLED
    return answers


def class_counts(labels: Rows, predictions: PilePredictions | None, classes: int) -> list[tuple[int, int]]:
    """Return how many pictures the user gave each class and how many more the model did. "None of these" is last."""
    by_model = NO_ROWS if predictions is None else predictions.answers[labels == UNLABELLED]
    columns = (np.where(each == NONE_OF_THESE, classes, each)[is_labelled(each)] for each in (labels, by_model))
    own, more = (np.bincount(each, minlength=classes + 1)[: classes + 1].tolist() for each in columns)
    return list(zip(own, more, strict=True))


def commonest_label(labels: Rows, rows: Rows) -> int:
    """Return the label that the user gave most often among those rows, or `UNLABELLED` if there is none."""
    given = labels[rows]
    values, counts = np.unique(given[is_labelled(given)], return_counts=True)
    return int(values[counts.argmax()]) if len(values) else UNLABELLED


def matching_classes(names: Sequence[str], typed: str) -> list[int]:
    """Return the classes whose names hold `typed` in any letter case: an exact match first, then prefix matches."""
    wanted, folded = typed.strip().casefold(), [name.casefold() for name in names]
    found = [label for label, name in enumerate(folded) if wanted in name]
    return sorted(found, key=lambda label: (folded[label] != wanted, not folded[label].startswith(wanted)))
