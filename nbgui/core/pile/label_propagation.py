"""Spreading a few labels over the whole pile, so that naive Bayes can learn from every picture."""

import numpy as np

from nbgui.core.base.types import Floats32, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.pile.index import PileIndex

_PENALTY = 0.3
_SHARPNESS = 7.0
_ROUNDS = 5


def spread(index: PileIndex, places: Rows, targets: Rows, count: int) -> Floats32:
    """Each picture's share in each of `count` targets, from the targets of the pictures at `places`.

    A ridge regression gives first shares. They are then averaged among neighbours, with the known ones held fixed.
    """
    known = np.eye(count, dtype=np.float32)[targets]
    scores = _SHARPNESS * (index.points @ _ridge(index.points[places], known))
    scores[:, ~known.any(axis=0)] = -np.inf
    shares = np.exp(log_normalise(scores), dtype=np.float32)
    for _ in range(_ROUNDS):
        shares[places] = known
        shares = index.graph @ shares
    shares[places] = known
    return shares


def _ridge(points: Floats32, targets: Floats32) -> Floats32:
    """The regression's weights, through the smaller of its two equivalent systems of equations."""
    penalty = _PENALTY * np.eye(min(points.shape), dtype=np.float32)
    if len(points) < points.shape[1]:
        return points.T @ np.linalg.solve(points @ points.T + penalty, targets)
    return np.linalg.solve(points.T @ points + penalty, points.T @ targets)
