"""One temperature that makes a model's confidence match how often it is right."""

import numpy as np

from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise

_LOG_RANGE = 40.0
_HALVINGS = 24


def fit_temperature(joint: Floats, labels: Rows, weights: Floats | None = None) -> float:
    """The divisor of these held-out log-scores, N × K, at which mean confidence equals accuracy.

    The accuracy is smoothed by the rule of succession, as if two more samples had been guessed, so that ten right
    answers out of ten do not become certainty. A score of −∞ rules its class out at any temperature.
    """
    # No temperature can break a tie, and trying to would make every other answer certain.
    tied = np.isclose(joint, joint.max(axis=1, keepdims=True), rtol=1e-12, atol=1e-9).sum(axis=1) > 1
    usable = (np.isfinite(joint).sum(axis=1) > 1) & ~tied
    if not usable.any():
        return 1.0
    joint, labels = joint[usable], labels[usable]
    weights = np.ones(len(labels)) if weights is None else weights[usable]
    margins = joint - joint.max(axis=1, keepdims=True)
    count, classes = weights.sum(), joint.shape[1]
    accuracy = (weights @ (joint.argmax(axis=1) == labels) + 2 / classes) / (count + 2)
    # At chance the answer would be infinite, and every class would show the same probability.
    target = max(accuracy, (1 + 1 / (count + 2)) / classes)
    cold, hot = -_LOG_RANGE / 4, _LOG_RANGE
    for _ in range(_HALVINGS):
        middle = (cold + hot) / 2
        confidence = weights @ np.exp(log_normalise(margins / np.exp(middle)).max(axis=1)) / count
        cold, hot = (middle, hot) if confidence > target else (cold, middle)
    return float(np.exp(hot))
