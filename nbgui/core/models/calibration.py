"""Temperature scaling, which makes confidence match accuracy, with a correction for small validation sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise

_LOG_RANGE = 40.0
_HALVINGS = 24
_MANY = 600
"""The number of held-out predictions around which the small-sample correction fades out."""
_NEGLIGIBLE = 0.02
_MOST_UNEVEN = 10
_FULL_DOUBT_ERROR = 0.25


@dataclass(frozen=True)
class Modesty:
    """How strongly to lower the confidence when only a few held-out predictions support it."""

    guesses: float
    """Predictions at chance level to add to the real ones, in full once a quarter of those are wrong."""
    harmless: float = 0.0
    """A confidence that the surest prediction may always keep, from 0 for chance to 1 for certainty."""


def fit_temperature(joint: Floats, labels: Rows, weights: Floats | None = None) -> float:
    """Return the divisor of the held-out log-scores `joint`, N × K, at which mean confidence equals accuracy.

    The accuracy is smoothed by the rule of succession, as if two more samples had been guessed, so that ten right
    answers out of ten do not become certainty. A score of −∞ rules its class out at any temperature.
    """
    if not (usable := _usable(joint)).any():
        return 1.0
    weights = np.ones(len(labels)) if weights is None else weights
    joint, labels, weights = joint[usable], labels[usable], weights[usable]
    target = _smoothed(weights @ (joint.argmax(axis=1) == labels), weights.sum(), 2, joint.shape[1])
    return _temperature(joint, lambda confidence: np.average(confidence, weights=weights), target)


def modest_temperature(
    joint: Floats, labels: Rows, weights: Floats, fair: NDArray[np.bool_], modesty: Modesty
) -> float:
    """Fit a temperature as `fit_temperature` does, but err toward low confidence where the rows are few.

    A row that is not `class_seen` was held out with all of its class, and counts as wrong. See docs/method.md.
    """
    if not (usable := _usable(joint) & fair).any():
        return 1.0
    few, classes = 1 / (1 + (weights.sum() / _MANY) ** 4), joint.shape[1]
    # A few labels say little of how common each class will be, so the classes count alike.
    sizes = np.bincount(labels, weights)
    balance = np.maximum(sizes, sizes.max() / _MOST_UNEVEN)[labels] ** -few
    weights = weights * balance * (weights @ balance) / (weights @ balance**2)
    count, right = weights[usable | ~fair].sum(), weights @ (usable & (joint.argmax(axis=1) == labels))
    joint, weights = joint[usable], weights[usable]

    def with_mean(accuracy: float) -> float:
        return _temperature(joint, lambda confidence: np.average(confidence, weights=weights), accuracy)

    def with_surest(skill: float) -> float:
        return _temperature(joint, np.max, (1 + (classes - 1) * skill) / classes)

    plain = with_mean(_smoothed(right, count, 2, classes))
    if not modesty.guesses or few < _NEGLIGIBLE:
        return plain
    # A few answers can be right by luck, and the models that believed them would give most of the sure, wrong answers.
    guesses = 2 + few * modesty.guesses * min((1 - right / count) / _FULL_DOUBT_ERROR, 1)
    accuracy = _smoothed(right, count, guesses, classes)
    modest = with_mean(accuracy)
    # Near chance, odd pictures get the largest scores, so even the surest answer must stay near the accuracy.
    if (skill := (accuracy * classes - 1) / (classes - 1)) < 1 / 3:
        modest = 1 / ((1 - few) / modest + few / max(modest, with_surest(skill / (1 - 2 * skill))))
    return max(plain, min(modest, with_surest(modesty.harmless)))


def _usable(joint: Floats) -> NDArray[np.bool_]:
    """Return a mask of the rows that have at least two finite scores and no tie for the best.

    No temperature can break a tie, and trying to would make every other answer certain.
    """
    tied = np.isclose(joint, joint.max(axis=1, keepdims=True), rtol=1e-12, atol=1e-9).sum(axis=1) > 1
    return (np.isfinite(joint).sum(axis=1) > 1) & ~tied


def _smoothed(right: float, count: float, guesses: float, classes: int) -> float:
    """Return the accuracy with `pseudo_count` predictions at chance level added.

    It stays above chance, where the temperature would be infinite.
    """
    return max((right + guesses / classes) / (count + guesses), (1 + 1 / (count + 2)) / classes)


def _temperature(joint: Floats, summary: Callable[[Floats], float], target: float) -> float:
    """Find by bisection the temperature at which `summary` of the rows' confidences equals `target`."""
    margins = joint - joint.max(axis=1, keepdims=True)
    cold, hot = -_LOG_RANGE / 4, _LOG_RANGE
    for _ in range(_HALVINGS):
        middle = (cold + hot) / 2
        confidence = np.exp(log_normalise(margins / np.exp(middle)).max(axis=1))
        cold, hot = (middle, hot) if summary(confidence) > target else (cold, middle)
    return float(np.exp(hot))
