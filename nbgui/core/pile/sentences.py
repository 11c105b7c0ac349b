"""How far the sorting has come, in words."""

import math
from collections.abc import Iterator

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.pile.forecast import more_labels, setting_aside
from nbgui.core.pile.guesses import Guesses
from nbgui.core.pile.labels import REMOVED, is_labelled
from nbgui.core.pile.spot_check import Estimate

_FEWEST_CHECKED = 20
_MOST_SHOWN = 0.99
"""An estimate is never rounded up to 100%."""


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
