"""What more labels, or setting the least sure answers aside, would buy. Both start from the spot check's figure."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.pile.guesses import Guesses

_LEFT_AFTER_DOUBLING = (0.95, 0.5)
"""The most and the least of the share of mistakes that twice the labels usually leave; see docs/pile-method.md."""
_SET_ASIDE = 0.1


@dataclass(frozen=True)
class MoreLabels:
    count: int
    accuracy: tuple[float, float]
    """The usual range of the share of the model's answers that would then be right."""


@dataclass(frozen=True)
class SettingAside:
    confidence: float
    """A whole percentage. The answers below it are set aside."""
    count: int
    accuracy: float
    """The share of the model's other answers that are right."""


def more_labels(guesses: Guesses, accuracy: float) -> MoreLabels | None:
    """For twice the labels, in round figures; None where that would be most of what is left."""
    count = max(10, round(int(guesses.by_user.sum()), -1))
    if 2 * count > guesses.by_model.sum():
        return None
    low, high = (1 - (1 - accuracy) * left for left in _LEFT_AFTER_DOUBLING)
    return MoreLabels(count, (low, high))


def setting_aside(guesses: Guesses, accuracy: float) -> SettingAside | None:
    """For about the least sure tenth. The mistakes are taken to lie where the model's own doubt lies."""
    confidence = guesses.confidence[guesses.by_model]
    least = min(round(float(np.quantile(confidence, _SET_ASIDE)), 2), 0.99)
    kept = confidence >= least
    if kept.all() or kept.mean() < 0.5:
        return None
    error = (1 - accuracy) * np.mean(1 - confidence[kept]) / np.mean(1 - confidence)
    return SettingAside(least, int(np.count_nonzero(~kept)), float(1 - error))
