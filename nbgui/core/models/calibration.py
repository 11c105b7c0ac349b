"""Temperature scaling, which makes confidence match accuracy, with a correction for small validation sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise

_LOG_RANGE = 40.0
_BISECTION_STEPS = 24
_FADE_OUT_COUNT = 600
"""The number of held-out predictions around which the small-sample correction fades out."""
_NEGLIGIBLE = 0.02
_MAX_CLASS_RATIO = 10
_FULL_CORRECTION_ERROR = 0.25


@dataclass(frozen=True)
class SmallSampleCorrection:
    """How strongly to lower the confidence when only a few held-out predictions support it."""

    pseudo_count: float
    """Predictions at chance level to add to the real ones, in full once a quarter of those are wrong."""
    safe_confidence: float = 0.0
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
    target = _smoothed_accuracy(weights @ (joint.argmax(axis=1) == labels), weights.sum(), 2, joint.shape[1])
    return _solve_temperature(joint, lambda confidence: np.average(confidence, weights=weights), target)


def temperature_for(joint: Floats, confidence: float) -> float:
    """Return the divisor of the log-scores `joint`, N × K, at which the mean confidence is the one given."""
    return _solve_temperature(joint[usable], np.mean, confidence) if (usable := _usable(joint)).any() else 1.0


def fit_corrected_temperature(
    joint: Floats, labels: Rows, weights: Floats, class_seen: NDArray[np.bool_], correction: SmallSampleCorrection
) -> float:
    """Fit a temperature as `fit_temperature` does, but err toward low confidence where the rows are few.

    A row that is not `class_seen` was held out with all of its class, and counts as wrong. See docs/method.md.
    """
    if not (usable := _usable(joint) & class_seen).any():
        return 1.0
    few, classes = 1 / (1 + (weights.sum() / _FADE_OUT_COUNT) ** 4), joint.shape[1]
    # A few labels say little of how common each class will be, so the classes count alike.
    sizes = np.bincount(labels, weights)
    balance = np.maximum(sizes, sizes.max() / _MAX_CLASS_RATIO)[labels] ** -few
    weights = weights * balance * (weights @ balance) / (weights @ balance**2)
    count, right = weights[usable | ~class_seen].sum(), weights @ (usable & (joint.argmax(axis=1) == labels))
    joint, weights = joint[usable], weights[usable]

    def with_mean(accuracy: float) -> float:
        return _solve_temperature(joint, lambda confidence: np.average(confidence, weights=weights), accuracy)

    def with_surest(skill: float) -> float:
        return _solve_temperature(joint, np.max, (1 + (classes - 1) * skill) / classes)

    plain = with_mean(_smoothed_accuracy(right, count, 2, classes))
    if not correction.pseudo_count or few < _NEGLIGIBLE:
        return plain
    # A few answers can be right by luck, and the models that believed them would give most of the sure, wrong answers.
    pseudo_count = 2 + few * correction.pseudo_count * min((1 - right / count) / _FULL_CORRECTION_ERROR, 1)
    accuracy = _smoothed_accuracy(right, count, pseudo_count, classes)
    corrected = with_mean(accuracy)
    # Near chance, odd pictures get the largest scores, so even the surest answer must stay near the accuracy.
    if (skill := (accuracy * classes - 1) / (classes - 1)) < 1 / 3:
        corrected = 1 / ((1 - few) / corrected + few / max(corrected, with_surest(skill / (1 - 2 * skill))))
    return max(plain, min(corrected, with_surest(correction.safe_confidence)))


def _usable(joint: Floats) -> NDArray[np.bool_]:
    """Return a mask of the rows that have at least two finite scores and no tie for the best.

    No temperature can break a tie, and trying to would make every other answer certain.
    """
    tied = np.isclose(joint, joint.max(axis=1, keepdims=True), rtol=1e-12, atol=1e-9).sum(axis=1) > 1
    return (np.isfinite(joint).sum(axis=1) > 1) & ~tied


def _smoothed_accuracy(right: float, count: float, pseudo_count: float, classes: int) -> float:
    """Return the accuracy with `pseudo_count` predictions at chance level added.

    It stays above chance, where the temperature would be infinite.
    """
    return max((right + pseudo_count / classes) / (count + pseudo_count), (1 + 1 / (count + 2)) / classes)


def _solve_temperature(joint: Floats, summary: Callable[[Floats], float], target: float) -> float:
    """Find by bisection the temperature at which `summary` of the rows' confidences equals `target`."""
    margins = joint - joint.max(axis=1, keepdims=True)
    cold, hot = -_LOG_RANGE / 4, _LOG_RANGE
    for _ in range(_BISECTION_STEPS):
        middle = (cold + hot) / 2
        confidence = np.exp(log_normalise(margins / np.exp(middle)).max(axis=1))
        cold, hot = (middle, hot) if summary(confidence) > target else (cold, middle)
    return float(np.exp(hot))
