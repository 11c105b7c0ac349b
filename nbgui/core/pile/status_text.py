"""The sentences that say how far the sorting has come, and what more work would buy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.pile.predictions import Guesses
from nbgui.core.pile.spot_check import Estimate
from nbgui.core.project.labels import REMOVED, is_labelled

_FEWEST_CHECKED = 20
_MOST_SHOWN = 0.99
"""An estimate is never rounded up to 100%."""
_LEFT_AFTER_DOUBLING = (0.95, 0.5)
"""The most and the least of the share of mistakes that twice the labels usually leave; see docs/pile-method.md."""
_SET_ASIDE = 0.1


def status_line(labels: Rows, estimate: Estimate | None) -> str:
    """As in "100 of 2,527 labelled by you · about 91% of the rest right (81–96%, from 50 checked)"."""
    labelled, total = np.count_nonzero(is_labelled(labels)), np.count_nonzero(labels != REMOVED)
    done = tr("{labelled:,} of {total:,} labelled by you", labelled=labelled, total=total)
    if estimate is None:
        return done
    low, high = math.floor(100 * estimate.interval[0]), math.ceil(100 * estimate.interval[1])
    right = tr(
        "about {share:.0%} of the rest right ({low}–{high}%, from {checked:,} checked)",
        share=min(estimate.accuracy, _MOST_SHOWN),
        low=min(low, 99),
        high=high,
        checked=estimate.checked,
    )
    return f"{done} · {right}"


def advice(guesses: Guesses, estimate: Estimate | None) -> tuple[str, ...]:
    """Sentences on what to do next, and on what it would buy."""
    if not guesses.by_model.any():
        return ()
    if guesses.learnt is not None and guesses.learnt.classifier is None:
        return (tr("Only one class has a label so far, so the model can guess no other."),)
    if estimate is None:
        return (tr("A spot check tells how many of the model’s answers are right."),)
    return tuple(_after_a_check(guesses, estimate))


def _after_a_check(guesses: Guesses, estimate: Estimate) -> Iterator[str]:
    if estimate.skipped:
        yield tr_count(
            "{count:,} picture of the spot check was skipped, which widens the interval.",
            "{count:,} pictures of the spot check were skipped, which widens the interval.",
            estimate.skipped,
        )
    if estimate.checked < _FEWEST_CHECKED:
        yield tr("Check more pictures to narrow the interval.")
        return
    if estimate.accuracy >= _MOST_SHOWN - 0.005:
        yield tr("The spot check found hardly any mistakes, so more labels would buy little.")
        return
    if more := more_labels(guesses, estimate.accuracy):
        yield tr_count(
            "{count:,} more suggested label would usually leave {low}–{high}% of the rest right.",
            "{count:,} more suggested labels would usually leave {low}–{high}% of the rest right.",
            more.count,
            low=round(100 * more.accuracy[0]),
            high=round(100 * min(more.accuracy[1], _MOST_SHOWN)),
        )
    if aside := setting_aside(guesses, estimate.accuracy):
        yield tr_count(
            "Setting aside the {count:,} answer under {confidence:.0%} sure would leave about {share:.0%} right.",
            "Setting aside the {count:,} answers under {confidence:.0%} sure would leave about {share:.0%} right.",
            aside.count,
            confidence=aside.confidence,
            share=min(aside.accuracy, _MOST_SHOWN),
        )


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
