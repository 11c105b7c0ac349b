"""Label propagation: extending a few labels to the whole pile, so that naive Bayes can learn from every picture."""

import numpy as np

from nbgui.core.base.types import Floats32, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.pile.index import PileIndex

_RIDGE_PENALTY = 0.3
_INVERSE_TEMPERATURE = 7.0
_ITERATIONS = 5


def propagate(index: PileIndex, positions: Rows, targets: Rows, classes: int) -> Floats32:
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

    Returns
    -------
    float32 array of shape (n_pictures, classes)
        Soft labels. Each row sums to 1.
    """
    one_hot = np.eye(classes, dtype=np.float32)[targets]
    scores = _INVERSE_TEMPERATURE * (index.embeddings @ _ridge(index.embeddings[positions], one_hot))
    scores[:, ~one_hot.any(axis=0)] = -np.inf
    soft_labels = np.exp(log_normalise(scores), dtype=np.float32)
    for _ in range(_ITERATIONS):
        soft_labels[positions] = one_hot
        soft_labels = index.graph @ soft_labels
    soft_labels[positions] = one_hot
    return soft_labels


def _ridge(embeddings: Floats32, targets: Floats32) -> Floats32:
    """Return a ridge regression's weights, from the smaller of its primal and dual systems of equations."""
    penalty = _RIDGE_PENALTY * np.eye(min(embeddings.shape), dtype=np.float32)
    if len(embeddings) < embeddings.shape[1]:
        return embeddings.T @ np.linalg.solve(embeddings @ embeddings.T + penalty, targets)
    return np.linalg.solve(embeddings.T @ embeddings + penalty, embeddings.T @ targets)
