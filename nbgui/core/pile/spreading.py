"""Spreading a few labels over the whole pile, to give naive Bayes an example of every picture to learn from."""

import numpy as np

from nbgui.core.base.types import Floats32, Rows
from nbgui.core.pile.index import PileIndex

_ROUNDS = 10


def spread(index: PileIndex, places: Rows, targets: Rows, count: int) -> Floats32:
    """Each picture's share in each of `count` targets, from the targets of the pictures at `places`."""
    known = np.eye(count, dtype=np.float32)[targets]
    points = index.points[places]
    weights = np.linalg.solve(points.T @ points + 0.3 * np.eye(points.shape[1], dtype=np.float32), points.T @ known)
    scores = index.points @ weights * 10
    shares = np.exp(scores - scores.max(axis=1, keepdims=True)) * known.any(axis=0)
    shares /= shares.sum(axis=1, keepdims=True) + 1e-30
    for _ in range(_ROUNDS):
        shares[places] = known
        shares = index.graph @ shares
    shares[places] = known
    return shares
