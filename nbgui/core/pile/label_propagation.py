"""Label propagation: extending a few labels to the whole pile, so that naive Bayes can learn from every picture."""

import numpy as np

from nbgui.core.base.types import Floats32, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.labels import NO_REJECTIONS

_RIDGE_PENALTY = 0.3
_INVERSE_TEMPERATURE = 7.0
_ITERATIONS = 5
_ANCHORING = 0.25


def propagate(
    index: PileIndex,
    positions: Rows,
    targets: Rows,
    classes: int,
    rejected: Rows = NO_REJECTIONS,
    intercept: Floats32 | None = None,
) -> Floats32:
    """Propagate a few labels over the neighbour graph.

    A ridge regression gives the first soft labels. They are then averaged among neighbours, with the known ones fixed.

    Parameters
    ----------
    index : PileIndex
        The embeddings and their neighbour graph.
    positions, targets : int arrays of shape (n_labelled,)
        Where the labelled pictures are in the index, and their classes.
    classes : int
        The number of classes.
    rejected : int array of shape (n_rejections, 2), optional
        Pairs of an unlabelled picture's position and a class that it is not.
    intercept : float array of shape (classes,), optional
        The regression's value for a picture that is like no labelled one. By default it is 0 for every class. With
        it, each round also returns part of the way to the regression, or a class with no label would be flooded.

    Returns
    -------
    float32 array of shape (n_pictures, classes)
        Soft labels. Each row sums to 1.
    """
    one_hot = np.eye(classes, dtype=np.float32)[targets]
    offset = np.zeros(classes, np.float32) if intercept is None else intercept
    weights = _ridge(index.embeddings[positions], one_hot - offset)
    for target in np.unique(rejected[:, 1]):
        negatives = rejected[rejected[:, 1] == target, 0]
        values = np.pad(one_hot[:, target], (0, len(negatives))) - offset[target]
        weights[:, target] = _ridge(index.embeddings[np.append(positions, negatives)], values)
    scores = _INVERSE_TEMPERATURE * (index.embeddings @ weights + offset)
    scores[:, ~one_hot.any(axis=0) & (offset == 0)] = -np.inf
    soft_labels = np.exp(log_normalise(scores), dtype=np.float32)
    anchor, (rows, refused) = None if intercept is None else soft_labels.copy(), rejected.T
    for _ in range(_ITERATIONS):
        soft_labels[positions] = one_hot
        soft_labels = index.graph @ soft_labels
        if anchor is not None:
            soft_labels += _ANCHORING * (anchor - soft_labels)
        soft_labels[rows, refused] = 0
        soft_labels[rows, -1] += ~soft_labels[rows].any(axis=1)
        soft_labels[rows] /= soft_labels[rows].sum(axis=1, keepdims=True)
    soft_labels[positions] = one_hot
    return soft_labels


def _ridge(embeddings: Floats32, targets: Floats32) -> Floats32:
    """Return a ridge regression's weights, from the smaller of its primal and dual systems of equations."""
    penalty = _RIDGE_PENALTY * np.eye(min(embeddings.shape), dtype=np.float32)
    if len(embeddings) < embeddings.shape[1]:
        return embeddings.T @ np.linalg.solve(embeddings @ embeddings.T + penalty, targets)
    return np.linalg.solve(embeddings.T @ embeddings + penalty, embeddings.T @ targets)
