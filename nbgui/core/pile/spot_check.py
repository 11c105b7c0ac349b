"""The spot check: pictures drawn at random, and what their labels say of the model's other answers."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.types import Rows
from nbgui.core.pile.guesses import Guesses
from nbgui.core.pile.labels import UNLABELLED

CHECK_SIZE = 50
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """The share of the model's answers that are right."""

    accuracy: float
    interval: tuple[float, float]
    """Its 95% bounds."""
    checked: int
    skipped: int
    """Drawn pictures that were passed over. The interval allows for each to be right or wrong."""


def draw_check(labels: Rows, check_rows: Rows, count: int = CHECK_SIZE, seed: int = 0) -> Rows:
    """Up to `count` unlabelled rows at random, in the order to show them, and none that was drawn before."""
    pool = np.setdiff1d(np.flatnonzero(np.asarray(labels) == UNLABELLED), check_rows)
    return np.random.default_rng([seed, len(check_rows)]).permutation(pool)[:count]


def estimate_accuracy(guesses: Guesses, check_rows: Rows, drawn_before: Rows) -> Estimate | None:
    """None until a drawn picture has a label, and where the model answers for no picture."""
    from scipy.special import betaincinv

    check_rows = np.asarray(check_rows, np.intp)
    scored = check_rows[guesses.held_out[check_rows] != UNLABELLED]
    if not len(scored) or not guesses.by_model.any():
        return None
    right = int(np.count_nonzero(guesses.held_out[scored] == guesses.labels[scored]))
    low, high = betaincinv(right + 0.5, len(scored) - right + 0.5, [_TAIL, 1 - _TAIL])
    return Estimate(right / len(scored), (float(low), float(high)), len(scored), 0)
