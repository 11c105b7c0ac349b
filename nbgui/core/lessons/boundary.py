"""Where, on a grid, one class gives way to another."""

import numpy as np

from nbgui.core.base.types import Floats

_CORNERS = np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1]


def boundary(scores: Floats, places: Floats) -> Floats:
    """Line segments, N × 2 ends × (x, y), from each class's score at each place of a grid."""
    winners = scores.argmax(axis=-1)
    labels = np.stack([winners[corner] for corner in _CORNERS], axis=-1)
    changes = labels != np.roll(labels, -1, axis=-1)
    rows, columns, sides = np.nonzero(changes & (changes.sum(axis=-1, keepdims=True) == 2))
    down, across = np.array([0, 0, 1, 1, 0]), np.array([0, 1, 1, 0, 0])
    here, there = ((rows + down[corner], columns + across[corner]) for corner in (sides, sides + 1))
    lead = scores[*here, winners[here]] - scores[*here, winners[there]]
    lag = scores[*there, winners[there]] - scores[*there, winners[here]]
    share = (lead / (lead + lag))[:, None]
    return (places[here] + share * (places[there] - places[here])).reshape(-1, 2, 2)


def dashed(segments: Floats, dash: float) -> Floats:
    """With gaps, for lines that run upright or outwards from the origin."""
    return segments[np.abs(segments.mean(axis=1)).sum(axis=1) // dash % 2 == 0]
