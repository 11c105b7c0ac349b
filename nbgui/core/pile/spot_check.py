"""The spot check: estimating the accuracy of a pile's predictions from pictures that are drawn at random.

A draw is a fair sample of the pictures that were unlabelled at the time: its *pool*. Every picture of the pool is
judged by a model that never saw its label. The sample says how many mistakes the whole pool holds; those among the
pictures labelled since are known, and the others must lie in the rest. So the estimate holds however the later
pictures were chosen.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.project.labels import UNLABELLED

CHECK_SIZE = 50
_TAIL = 0.025
_GAP = 5
"""The number of drawn pictures in a row without a label that count as never reached, and not as skipped."""


@dataclass(frozen=True)
class Estimate:
    """The estimated accuracy of the model's answers for the unlabelled pictures."""

    accuracy: float
    interval: tuple[float, float]
    """The 95% bounds of `accuracy`."""
    checked: int
    skipped: int
    """How many drawn pictures were passed over. The interval allows for each to be right or wrong."""


def draw_check(labels: Rows, check_rows: Rows, count: int = CHECK_SIZE, seed: int | None = None) -> Rows:
    """Draw up to `count` unlabelled rows at random, none of them in `check_rows`, in the order to show them."""
    pool = np.setdiff1d(np.flatnonzero(np.asarray(labels) == UNLABELLED), check_rows)
    return np.random.default_rng(None if seed is None else [seed, len(check_rows)]).permutation(pool)[:count]


def estimate_accuracy(predictions: PilePredictions, check_rows: Rows, drawn_before: Rows) -> Estimate | None:
    """Estimate the model's accuracy; None until a drawn picture has a label, or if the model answers for none.

    `check_rows` are in the order drawn. `drawn_before` says for each labelled row how many of them had been drawn
    when it got its label.
    """
    rows, ready = np.asarray(check_rows, np.intp), predictions.index.features.ready
    tested = predictions.out_of_fold != UNLABELLED
    wrong = tested & (predictions.out_of_fold != predictions.labels)
    draws = np.flatnonzero(ready[rows] & (tested[rows] | ~predictions.by_user[rows]))
    draws = draws[_reached(tested[rows[draws]])]
    if not len(draws) or not predictions.by_model.any():
        return None

    unlabelled = predictions.labels == UNLABELLED
    unlabelled[list(predictions.index.features.broken)] = False
    rest, others = int(unlabelled.sum()), tested.copy()
    others[rows[draws]] = False
    since, wrong_since = (_labelled_after(drawn_before[each], draws) for each in (others, others & wrong))
    first = _first_worth_using(rest + since, tested[rows[draws]])
    sample = rows[draws[first:]]
    checked, mistakes = int(tested[sample].sum()), int(wrong[sample].sum())
    skipped = len(sample) - checked
    pool = _Pool(rest, round(since[first:].mean()), round(wrong_since[first:].mean()))

    most = max(pool.mistakes(mistakes + skipped + 1, checked - mistakes, 1 - _TAIL))
    fewest = min(pool.mistakes(mistakes, len(sample) - mistakes + 1, _TAIL))
    likely = int(np.clip(pool.mistakes(mistakes + 0.5, checked - mistakes + 0.5, 0.5)[1], fewest, most))
    return Estimate(1 - likely / rest, (1 - most / rest, 1 - fewest / rest), checked, skipped)


@dataclass(frozen=True)
class _Pool:
    """Counts of the pictures that could have been drawn and were not."""

    rest: int
    """How many are still unlabelled."""
    labelled: int
    wrong: int
    """How many of the labelled ones the model got wrong."""

    def mistakes(self, wrong: float, right: float, quantile: float) -> tuple[int, int]:
        """Return a quantile of the mistakes in the rest, where the pool's error rate is Beta(`wrong`, `right`).

        The first figure moves an impossible count to the nearest possible one, and the second rules it out beforehand.
        """
        from scipy.special import gammaln

        if not wrong or not right:
            return (self.rest, self.rest) if wrong else (0, 0)
        total = np.arange(self.rest + self.labelled + 1)
        others = total[::-1]
        log_pmf = gammaln(total + wrong) - gammaln(total + 1) + gammaln(others + right) - gammaln(others + 1)
        moved = np.clip(_quantile(log_pmf, quantile) - self.wrong, 0, self.rest)
        return int(moved), _quantile(log_pmf[self.wrong : self.wrong + self.rest + 1], quantile)


def _quantile(log_pmf: NDArray, quantile: float) -> int:
    cdf = np.cumsum(np.exp(log_pmf - log_pmf.max()))
    return int(np.searchsorted(cdf, quantile * cdf[-1]))


def _reached(labelled: NDArray[np.bool_]) -> Rows:
    """Return the indexes of the drawn pictures that the user has worked through, given which of them have a label.

    A few labelled ones after a break were met in some other way, perhaps for being wrong, and are no part of the check.
    """
    done = np.flatnonzero(labelled)
    reached, end = [done[:0]], 0
    for stretch in np.split(done, np.flatnonzero(np.diff(done) > _GAP) + 1) if len(done) else ():
        opening = not end and stretch[0] < _GAP
        end = stretch[-1] + 1
        if opening or len(stretch) >= _GAP:
            reached.append(np.arange(0 if opening else stretch[0], end))
    return np.concatenate(reached)


def _labelled_after(drawn_before: Rows, draws: Rows) -> Rows:
    """Return, for each of `draws`, how many of these pictures were still unlabelled when it was drawn."""
    return len(drawn_before) - np.searchsorted(np.sort(drawn_before), draws, side="right")


def _first_worth_using(pool_sizes: Rows, labelled: NDArray[np.bool_]) -> int:
    """Return the index of the first drawn picture to use, which is chosen without looking at the outcomes.

    An old draw from a far larger pool would only widen the interval.
    """
    sizes, drawn, checked = np.cumsum(np.array([pool_sizes, np.ones(len(labelled)), labelled])[:, ::-1], 1)[:, ::-1]
    return int((sizes / drawn / np.sqrt(checked)).argmin())
