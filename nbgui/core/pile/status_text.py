"""A pile's status line and advice, and the forecasts of accuracy that the advice quotes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import listed
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.spot_check import Assessment, Estimate
from nbgui.core.project.labels import REMOVED, is_labelled

_MIN_CHECKED = 20
_MAX_SHOWN = 0.99
"""The highest accuracy that is shown, so that an estimate is never rounded up to 100%."""
_NEARLY_PERFECT = 0.985
_LEFT_AFTER_DOUBLING = (0.95, 0.5)
"""The largest and smallest share of the mistakes that twice the labels usually leave; see docs/pile-method.md."""
_REJECTED_SHARE = 0.1


def status_line(
    labels: Rows, classes: Sequence[str], assessment: Assessment, predictions: PilePredictions | None = None
) -> str:
    """Return a line like "100 of 2,527 labelled by you · about 91% of the rest right (81–96%, from 50 checked)".

    It ends with what always giving the commonest answer would score.
    """
    labelled, total = np.count_nonzero(is_labelled(labels)), np.count_nonzero(labels != REMOVED)
    done = tr("{labelled:,} of {total:,} labelled by you", labelled=labelled, total=total)
    if (estimate := assessment.estimate) is None:
        withdrawn = tr("the spot check no longer applies")
        if assessment.withdrawn:
            return f"{done} · {withdrawn}"
        unmeasured = tr("guesses from words: their confidence is unmeasured")
        return f"{done} · {unmeasured}" if predictions and predictions.is_unmeasured else done
    low, high = math.floor(100 * estimate.interval[0]), math.ceil(100 * estimate.interval[1])
    right = tr(
        "about {share:.0%} of the rest right ({low}–{high}%, from {checked:,} checked)",
        share=min(estimate.accuracy, _MAX_SHOWN),
        low=min(low, 99),
        high=high,
        checked=estimate.checked,
    )
    name = classes[estimate.commonest] if estimate.commonest >= 0 else tr("None of these")
    baseline = tr("always “{name}” would score {share:.0%}", name=name, share=min(estimate.baseline, _MAX_SHOWN))
    return f"{done} · {right} · {baseline}"


def poorly_checked(predictions: PilePredictions, estimate: Estimate) -> list[int]:
    """Return the classes of which the check says little: more of their pictures may be missed than were answered."""
    return [label for label, (_, high) in enumerate(estimate.counts) if high > 2 * np.sum(predictions.answers == label)]


def advice(predictions: PilePredictions, classes: Sequence[str], assessment: Assessment) -> tuple[str, ...]:
    """Return sentences on what the spot check leaves open, what to do next, and how much accuracy that would gain."""
    if not predictions.by_model.any():
        return ()
    if assessment.estimate is None:
        check = assessment.withdrawn or tr("A spot check tells how many of the model’s answers are right.")
        return *unmeasured_note(predictions), check
    return tuple(_after_a_check(predictions, classes, assessment.estimate))


def unmeasured_note(predictions: PilePredictions) -> tuple[str, ...]:
    """Return a sentence if the answers rest on words alone, and else none."""
    note = tr("The guesses come from the classes’ words. Their confidence is unmeasured until you label a few.")
    return (note,) * predictions.is_unmeasured


def _after_a_check(predictions: PilePredictions, classes: Sequence[str], estimate: Estimate) -> Iterator[str]:
    if estimate.skipped:
        yield tr_count(
            "{count:,} picture of the spot check was skipped, which widens the interval.",
            "{count:,} pictures of the spot check were skipped, which widens the interval.",
            estimate.skipped,
        )
    if estimate.uncovered:
        yield tr_count(
            "{count:,} picture could not have been drawn for the spot check, which widens the interval.",
            "{count:,} pictures could not have been drawn for the spot check, which widens the interval.",
            estimate.uncovered,
        )
    if rare := [classes[label] for label in poorly_checked(predictions, estimate)]:
        yield tr(
            "The spot check says little about {names}: most of them could be missed. Use Find.", names=listed(rare)
        )
    if estimate.checked < _MIN_CHECKED:
        yield tr("Check more pictures to narrow the interval.")
        return
    if estimate.accuracy >= _NEARLY_PERFECT:
        if not rare:
            yield tr("The spot check found hardly any mistakes, so more labels would buy little.")
        return
    if more := forecast_more_labels(predictions, estimate.accuracy):
        yield tr_count(
            "{count:,} more suggested label would usually leave {low}–{high}% of the rest right.",
            "{count:,} more suggested labels would usually leave {low}–{high}% of the rest right.",
            more.count,
            low=round(100 * more.accuracy[0]),
            high=round(100 * min(more.accuracy[1], _MAX_SHOWN)),
        )
    if rejection := recommended_rejection(predictions, estimate):
        yield tr_count(
            "Setting aside the {count:,} answer under {confidence:.0%} sure would leave about {share:.0%} right.",
            "Setting aside the {count:,} answers under {confidence:.0%} sure would leave about {share:.0%} right.",
            rejection.count,
            confidence=rejection.confidence,
            share=min(rejection.accuracy, _MAX_SHOWN),
        )


@dataclass(frozen=True)
class MoreLabelsForecast:
    """The accuracy to expect after `count` more suggested labels."""

    count: int
    accuracy: tuple[float, float]
    """The usual range of the share of the model's answers that would then be right."""


@dataclass(frozen=True)
class RejectionForecast:
    """The accuracy to expect when the `count` least confident answers are set aside."""

    confidence: float
    """The threshold, rounded to two decimals. The answers below it are set aside."""
    count: int
    accuracy: float
    """The share of the model's other answers that are right."""


def forecast_more_labels(predictions: PilePredictions, accuracy: float) -> MoreLabelsForecast | None:
    """Forecast the accuracy with about twice the labels; None where that would take most of the unlabelled pictures."""
    count = max(10, round(int(predictions.by_user.sum()), -1))
    if 2 * count > predictions.by_model.sum():
        return None
    low, high = (1 - (1 - accuracy) * left for left in _LEFT_AFTER_DOUBLING)
    return MoreLabelsForecast(count, (low, high))


def recommended_rejection(predictions: PilePredictions, estimate: Estimate | None) -> RejectionForecast | None:
    """Return the threshold that the advice names, and that sorting into folders then offers; None if there is none."""
    if estimate is None or estimate.checked < _MIN_CHECKED or not predictions.by_model.any():
        return None
    return None if estimate.accuracy >= _NEARLY_PERFECT else forecast_rejection(predictions, estimate.accuracy)


def forecast_rejection(predictions: PilePredictions, accuracy: float) -> RejectionForecast | None:
    """Forecast the accuracy without about the least confident tenth; None if the threshold rejects none, or most.

    Each answer's chance of being a mistake is taken to be in proportion to 1 − confidence.
    """
    confidence = predictions.confidence[predictions.by_model]
    least = min(round(float(np.quantile(confidence, _REJECTED_SHARE)), 2), 0.99)
    kept = confidence >= least
    if kept.all() or kept.mean() < 0.5:
        return None
    error = (1 - accuracy) * np.mean(1 - confidence[kept]) / np.mean(1 - confidence)
    return RejectionForecast(least, int(np.count_nonzero(~kept)), float(1 - error))
