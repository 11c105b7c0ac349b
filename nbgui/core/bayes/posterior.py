"""The log-softmax, which turns joint log-probabilities into the log-posterior."""

import numpy as np

from nbgui.core.base.types import Floats


def log_normalise(scores: Floats) -> Floats:
    """Shift each row of log-scores so that its exponentials add up to 1. A row of −∞ stays so."""
    top = scores.max(axis=-1, keepdims=True)
    shifted = scores - np.where(np.isfinite(top), top, 0)
    return shifted - np.log(np.maximum(np.exp(shifted).sum(axis=-1, keepdims=True), 1))
