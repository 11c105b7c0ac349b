"""How far the sorting has come, in words."""

import math

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.pile.guesses import Guesses
from nbgui.core.pile.labels import REMOVED, is_labelled
from nbgui.core.pile.spot_check import Estimate


def status_line(labels: Rows, estimate: Estimate | None) -> str:
    """As in "100 of 2,527 labelled by you · about 91% of the rest right (81–96%, from 50 checked)"."""
    labelled, total = np.count_nonzero(is_labelled(labels)), np.count_nonzero(labels != REMOVED)
    done = tr("{labelled:,} of {total:,} labelled by you", labelled=labelled, total=total)
    if estimate is None:
        return done
    low, high = math.floor(100 * estimate.interval[0]), math.ceil(100 * estimate.interval[1])
    right = tr(
        "about {share:.0%} of the rest right ({low}–{high}%, from {checked:,} checked)",
        share=estimate.accuracy,
        low=low,
        high=high,
        checked=estimate.checked,
    )
    return f"{done} · {right}"


def advice(guesses: Guesses, estimate: Estimate | None) -> tuple[str, ...]:
    """Sentences on what to do next, and on what it would buy."""
    if estimate is None and guesses.by_model.any():
        return (tr("A spot check tells how many of the model’s answers are right."),)
    return ()
