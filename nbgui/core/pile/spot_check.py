"""The spot check: pictures drawn at random, and what their labels say of the model's other answers.

A draw is a fair sample of the pictures that were unlabelled at the time: its *pool*. Every picture of the pool is
judged by a model that never saw its label. The sample says how many mistakes the whole pool holds; those among the
pictures labelled since are known, and the others must lie in the rest. So the estimate holds however the later
pictures were chosen.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows
from nbgui.core.pile.predictions import Guesses
from nbgui.core.project.labels import UNLABELLED

CHECK_SIZE = 50
_TAIL = 0.025
_BREAK = 5
"""So many drawn pictures in a row without a label were not passed over: the user never came to them."""


@dataclass(frozen=True)
class Estimate:
    """The share of the model's answers that are right."""

    accuracy: float
    interval: tuple[float, float]
    """Its 95% bounds."""
    checked: int
    skipped: int
    """Drawn pictures that were passed over. The interval allows for each to be right or wrong."""


def draw_check(labels: Rows, check_rows: Rows, count: int = CHECK_SIZE, seed: int | None = None) -> Rows:
    """Up to `count` unlabelled rows at random, in the order to show them, and none that was drawn before."""
    pool = np.setdiff1d(np.flatnonzero(np.asarray(labels) == UNLABELLED), check_rows)
    return np.random.default_rng(None if seed is None else [seed, len(check_rows)]).permutation(pool)[:count]


def estimate_accuracy(guesses: Guesses, check_rows: Rows, drawn_before: Rows) -> Estimate | None:
    """None until a drawn picture has a label, and where the model answers for no picture.

    `check_rows` are in the order drawn. `drawn_before` says for each labelled row how many of them had been drawn
    when it got its label.
    """
    rows, ready = np.asarray(check_rows, np.intp), guesses.index.features.ready
    tested = guesses.held_out != UNLABELLED
    wrong = tested & (guesses.held_out != guesses.labels)
    turns = np.flatnonzero(ready[rows] & (tested[rows] | ~guesses.by_user[rows]))
    turns = turns[_reached(tested[rows[turns]])]
    if not len(turns) or not guesses.by_model.any():
        return None

    unlabelled = guesses.labels == UNLABELLED
    unlabelled[list(guesses.index.features.broken)] = False
    rest, others = int(unlabelled.sum()), tested.copy()
    others[rows[turns]] = False
    since, wrong_since = (_labelled_after(drawn_before[each], turns) for each in (others, others & wrong))
    first = _first_worth_using(rest + since, tested[rows[turns]])
    sample = rows[turns[first:]]
    checked, mistakes = int(tested[sample].sum()), int(wrong[sample].sum())
    skipped = len(sample) - checked
    pool = _Pool(rest, round(since[first:].mean()), round(wrong_since[first:].mean()))

    most = max(pool.mistakes(mistakes + skipped + 1, checked - mistakes, 1 - _TAIL))
    fewest = min(pool.mistakes(mistakes, len(sample) - mistakes + 1, _TAIL))
    likely = int(np.clip(pool.mistakes(mistakes + 0.5, checked - mistakes + 0.5, 0.5)[1], fewest, most))
    return Estimate(1 - likely / rest, (1 - most / rest, 1 - fewest / rest), checked, skipped)


@dataclass(frozen=True)
class _Pool:
    """The pictures that could have been drawn and were not."""

    rest: int
    """Those still unlabelled."""
    labelled: int
    wrong: int
    """The model's mistakes among the labelled."""

    def mistakes(self, wrong: float, right: float, quantile: float) -> tuple[int, int]:
        """A quantile of the mistakes in the rest, where the pool's share of mistakes is Beta(`wrong`, `right`).

        The first figure moves an impossible count to the nearest possible one, and the second rules it out beforehand.
        """
        from scipy.special import gammaln

        if not wrong or not right:
            return (self.rest, self.rest) if wrong else (0, 0)
        total = np.arange(self.rest + self.labelled + 1)
        others = total[::-1]
        log_chance = gammaln(total + wrong) - gammaln(total + 1) + gammaln(others + right) - gammaln(others + 1)
        moved = np.clip(_quantile(log_chance, quantile) - self.wrong, 0, self.rest)
        return int(moved), _quantile(log_chance[self.wrong : self.wrong + self.rest + 1], quantile)


def _quantile(log_chance: NDArray, quantile: float) -> int:
    below = np.cumsum(np.exp(log_chance - log_chance.max()))
    return int(np.searchsorted(below, quantile * below[-1]))


def _reached(labelled: NDArray[np.bool_]) -> Rows:
    """Which drawn pictures the user has worked through, given which of them have a label.

    A few labelled ones after a break were met in some other way, perhaps for being wrong, and are no part of the check.
    """
    done = np.flatnonzero(labelled)
    reached, end = [done[:0]], 0
    for stretch in np.split(done, np.flatnonzero(np.diff(done) > _BREAK) + 1) if len(done) else ():
        opening = not end and stretch[0] < _BREAK
        end = stretch[-1] + 1
        if opening or len(stretch) >= _BREAK:
            reached.append(np.arange(0 if opening else stretch[0], end))
    return np.concatenate(reached)


def _labelled_after(drawn_before: Rows, turns: Rows) -> Rows:
    """For each turn of the draw, how many of these pictures were still unlabelled then."""
    return len(drawn_before) - np.searchsorted(np.sort(drawn_before), turns, side="right")


def _first_worth_using(pool_sizes: Rows, labelled: NDArray[np.bool_]) -> int:
    """An old draw from a far larger pool would only widen the interval. The choice never looks at the outcomes."""
    sizes, drawn, checked = np.cumsum(np.array([pool_sizes, np.ones(len(labelled)), labelled])[:, ::-1], 1)[:, ::-1]
    return int((sizes / drawn / np.sqrt(checked)).argmin())
