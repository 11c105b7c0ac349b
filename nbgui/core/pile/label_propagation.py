"""Label propagation: extending a few labels to the whole pile, so that naive Bayes can learn from every picture."""

import numpy as np

from nbgui.core.base.types import Floats32, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.labels import NO_REJECTIONS

RIDGE_PENALTY = 0.3
_INVERSE_TEMPERATURE = 7.0
_ITERATIONS = 5
_ANCHORING = 0.25
_PRIOR_ANCHORING = 0.1
"""How far each round returns to the regression, with an intercept and with a prior of full weight alone."""


def propagate(
    index: PileIndex,
    positions: Rows,
    targets: Rows,
    classes: int,
    rejected: Rows = NO_REJECTIONS,
    intercept: Floats32 | None = None,
    prior: Floats32 | None = None,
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
    prior : float array of shape (n_pictures, classes), optional
        What is believed of each picture without any label. The regression then fits what the labels add to it.

    Returns
    -------
    float32 array of shape (n_pictures, classes)
        Soft labels. Each row sums to 1.
    """
    one_hot = np.eye(classes, dtype=np.float32)[targets]
    offset = np.zeros((len(index), classes), np.float32)
    for part in (intercept, prior):
        offset += 0 if part is None else part
    weights = ridge_weights(index.embeddings[positions], one_hot - offset[positions])
    for target in np.unique(rejected[:, 1]):
        negatives = rejected[rejected[:, 1] == target, 0]
        judged = np.append(positions, negatives)
        values = np.pad(one_hot[:, target], (0, len(negatives))) - offset[judged, target]
        weights[:, target] = ridge_weights(index.embeddings[judged], values)
    scores = _INVERSE_TEMPERATURE * (index.embeddings @ weights + offset)
    scores[:, ~one_hot.any(axis=0) & ~offset.any(axis=0)] = -np.inf
    soft_labels = np.exp(log_normalise(scores), dtype=np.float32)
    anchoring = _ANCHORING if intercept is not None else _PRIOR_ANCHORING * offset.sum(axis=1).mean()
    anchor, (rows, refused) = soft_labels.copy(), rejected.T
    for _ in range(_ITERATIONS):
        soft_labels[positions] = one_hot
        soft_labels = index.graph @ soft_labels
        if anchoring:
            soft_labels += anchoring * (anchor - soft_labels)
        soft_labels[rows, refused] = 0
        soft_labels[rows, -1] += ~soft_labels[rows].any(axis=1)
        soft_labels[rows] /= soft_labels[rows].sum(axis=1, keepdims=True)
    soft_labels[positions] = one_hot
    return soft_labels


def ridge_weights(embeddings: Floats32, targets: Floats32, strength: float = RIDGE_PENALTY) -> Floats32:
    """Return a ridge regression's weights, from the smaller of its primal and dual systems of equations."""
    penalty = strength * np.eye(min(embeddings.shape), dtype=np.float32)
    if len(embeddings) < embeddings.shape[1]:
        return embeddings.T @ np.linalg.solve(embeddings @ embeddings.T + penalty, targets)
    return np.linalg.solve(embeddings.T @ embeddings + penalty, embeddings.T @ targets)
