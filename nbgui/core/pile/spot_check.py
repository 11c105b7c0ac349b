"""The spot check: pictures drawn at random, and the estimates that their labels give of the model's other answers.

A draw is a random sample of its pool. It measures the *reference model*: the one that knows the labels from before
the draw, and judges each drawn picture without that picture's own label. The sample bounds that model's mistakes in
the pool. Those among the pictures labelled since are known, and the others must lie in the rest. The present model
differs from the reference only where their answers differ, which is known too. So the estimate holds however the
later pictures were chosen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Rows
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.predictions import PilePredictions, column_of, predict
from nbgui.core.pile.words import WordPrior
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED, is_labelled
from nbgui.core.project.spot_checks import Draw

Mask = NDArray[np.bool_]

CHECK_SIZE = 50
_TAIL = 0.025
_GAP = 5
"""So many drawn pictures in a row without a label were not passed over: the user never came to them."""
_UNCOVERED = 0.05
"""The share of the unlabelled pictures that may lie outside every pool. Each counts as right or as wrong."""
_TRUSTED_GAIN = 0.85
"""The share of the model's own figure for what later labels have put right that the lower bound relies on."""
_DRIFT = 0.07
"""About how much wider the interval gets as the labels grow by a factor of e."""
_REFERENCES: WeakKeyDictionary[PileIndex, tuple[Rows, WordPrior | None, Rows]] = WeakKeyDictionary()
"""Each index's latest reference model, as its labels, words and answers. Later labels do not change it."""


@dataclass(frozen=True)
class Estimate:
    """The estimated accuracy of the model's answers for the unlabelled pictures."""

    accuracy: float
    interval: tuple[float, float]
    """The 95% bounds of `accuracy`."""
    checked: int
    skipped: int
    """How many drawn pictures were passed over. The interval allows for each to be right or wrong."""
    uncovered: int
    """How many unlabelled pictures no draw could have taken. The interval allows for each to be right or wrong."""
    commonest: int
    """The model's commonest answer: a class or `NONE_OF_THESE`."""
    baseline: float
    """The accuracy of giving that answer for every picture."""
    counts: tuple[tuple[int, int], ...]
    """For each class, the 95% bounds on its true number of pictures, the user's labels included."""
    mistakes: Mapping[int, int] = field(compare=False)
    """Row → the model's answer, for each checked picture that it got wrong."""


@dataclass(frozen=True)
class Assessment:
    """What the spot check says of the model's answers. Both parts are empty before any picture has been checked."""

    estimate: Estimate | None = None
    withdrawn: str = ""
    """Why there is no estimate although pictures have been checked."""


def draw_check(labels: Rows, draws: Sequence[Draw], count: int = CHECK_SIZE, seed: int | None = None) -> Draw:
    """Draw up to `count` unlabelled pictures at random, none of them drawn before, in the order to show them.

    Where the earlier draws leave too many pictures uncovered, the new one extends the check to just those.
    """
    pool = lacking if (lacking := lacking_cover(labels, draws)).any() else labels == UNLABELLED
    taken = np.concatenate([np.zeros(0, np.intp), *(draw.rows for draw in draws)])
    random = np.random.default_rng(None if seed is None else [seed, len(taken)])
    return Draw(random.permutation(np.setdiff1d(np.flatnonzero(pool), taken))[:count], pool)


def lacking_cover(labels: Rows, draws: Sequence[Draw]) -> Mask:
    """Return a mask of the unlabelled pictures outside a check's pools, if they are enough to withdraw its figure."""
    rest, usable = labels == UNLABELLED, _usable(labels, draws)
    uncovered = rest & ~_covered(usable, len(labels))
    return uncovered & (bool(usable) and uncovered.sum() > _UNCOVERED * rest.sum())


def assess(predictions: PilePredictions, draws: Sequence[Draw], progress: Progress = SILENT) -> Assessment:
    """Estimate the accuracy of the model's answers and the size of each class, or say why that cannot be done."""
    labels = predictions.labels
    usable, lacking, lost = _usable(labels, draws), lacking_cover(labels, draws).sum(), sum(each.lost for each in draws)
    if not predictions.by_model.any():
        return Assessment()
    if usable and not lacking:
        return Assessment(_estimate(predictions, _worth_using(usable, labels), progress))
    if lost:
        text = tr_count(
            "The spot check no longer applies: {count:,} of its pictures has lost its class. Label it, or check again.",
            "The spot check no longer applies: {count:,} of its pictures have lost their class. Label them, or check "
            "again.",
            lost,
        )
    else:
        text = tr_count(
            "The spot check no longer covers the pile: {count:,} picture was absent or had a label when it was drawn. "
            "Extend the check to it.",
            "The spot check no longer covers the pile: {count:,} pictures were absent or had a label when it was "
            "drawn. Extend the check to them.",
            lacking,
        )
    return Assessment(withdrawn=text if lost or lacking else "")


def _usable(labels: Rows, draws: Sequence[Draw]) -> list[Draw]:
    """Return the draws that have lost no label, each cut to the pictures that the user has worked through."""
    cut = (draw._replace(rows=draw.rows[_reached(is_labelled(labels[draw.rows]))]) for draw in draws if not draw.lost)
    return [draw for draw in cut if len(draw.rows)]


def _covered(draws: Sequence[Draw], count: int) -> Mask:
    return reduce(np.logical_or, (draw.pool for draw in draws), np.zeros(count, bool))


def _reached(labelled: Mask) -> Rows:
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


def _worth_using(draws: list[Draw], labels: Rows) -> list[Draw]:
    """Return the latest draws that promise the narrowest interval. They are chosen without looking at the outcomes.

    An old draw adds pictures, but it measures an old model.
    """
    rest, labelled = labels == UNLABELLED, is_labelled(labels)

    def width(used: list[Draw]) -> float:
        covered, checked = _covered(used, len(labels)), sum(labelled[draw.rows].sum() for draw in used)
        uncovered, then = np.sum(rest & ~covered) / rest.sum(), checked + np.sum(labelled & ~covered)
        return np.inf if uncovered > _UNCOVERED else checked**-0.5 + uncovered + _DRIFT * np.log(labelled.sum() / then)

    return min((draws[start:] for start in range(len(draws))), key=width)


@dataclass(frozen=True, eq=False)
class _Stratum:
    """The pictures that one draw was the first to cover, and the drawn pictures that are a random sample of them."""

    rest: int
    """How many are still unlabelled."""
    checked: Rows
    skipped: int
    since: Rows
    """The others that have been labelled since they could have been drawn."""
    weights: Floats
    """For each of `since`, the share of the sample that was drawn while it was still unlabelled."""
    removed: int

    def pmfs(self, event: Mask, side: int) -> tuple[Floats, Floats]:
        """Return distributions of the number of unlabelled pictures for which an event holds, given it for the others.

        With `side` 1 or −1 their quantiles are Clopper–Pearson bounds from above or below. With 0 they are Jeffreys's.
        """
        hits, misses = int(event[self.checked].sum()), int((~event[self.checked]).sum())
        prior = {1: (self.skipped + 1, 0), -1: (0, self.skipped + 1), 0: (0.5, 0.5)}[side]
        known = round(float(self.weights @ event[self.since])) + self.removed * (side < 0)
        return _beta_binomial(
            hits + prior[0], misses + prior[1], self.rest, round(self.weights.sum()) + self.removed, known
        )


def _strata(predictions: PilePredictions, draws: Sequence[Draw]) -> list[_Stratum]:
    """Return the strata that hold unlabelled pictures. Pictures that are not measured yet are left out of all."""
    rest, labelled, strata = predictions.by_model, predictions.by_user, []
    free = predictions.index.features.ready.copy()
    for number, first in enumerate(draws):
        members, free = free & first.pool, free & ~first.pool
        fair = [draw for draw in draws[number:] if not (members & rest & ~draw.pool).any()]
        samples = [draw.rows[members[draw.rows]] for draw in fair]
        sample = np.concatenate(samples)
        if not (members & rest).any():
            continue
        weights = sum((draw.pool * len(rows) for draw, rows in zip(fair, samples, strict=True)), np.zeros(len(rest)))
        weights = weights * members / max(len(sample), 1)
        weights[sample] = 0
        since, checked = np.flatnonzero(labelled & (weights > 0)), sample[labelled[sample]]
        removed = round(float(weights @ (~labelled & ~rest)))
        count = int(np.sum(members & rest))
        strata.append(_Stratum(count, checked, len(sample) - len(checked), since, weights[since], removed))
    return strata


def _estimate(predictions: PilePredictions, draws: Sequence[Draw], progress: Progress) -> Estimate | None:
    labels, answers, rest = predictions.labels, predictions.answers, predictions.by_model
    strata, covered = _strata(predictions, draws), _covered(draws, len(labels))
    if not (sampled := [each for each in strata if len(each.checked)]):
        return None
    reference = _reference_answers(predictions, draws, progress)
    total, uncovered, wrong = int(rest.sum()), int(np.sum(rest & ~covered)), reference != labels

    changed = np.flatnonzero(rest & covered & (answers != reference))
    new, old = (predictions.probabilities[changed, column_of(each[changed])] for each in (answers, reference))
    gain = float(np.sum(new - old))
    fewest = max(0, _quantile(strata, wrong, -1) - len(changed))
    most = float(np.clip(_quantile(strata, wrong, 1) - _TRUSTED_GAIN * gain + uncovered, fewest, total))
    likely = float(np.clip((_quantile(strata, wrong, 0) - gain) * total / (total - uncovered), fewest, most))

    def class_bounds(label: int) -> tuple[int, int]:
        own, said, answered = int(np.sum(labels == label)), reference == label, int(np.sum(answers == label))
        guessed, unseen = int(np.sum(said & rest & covered)), int(np.sum(labels == UNLABELLED)) - total + uncovered
        low = own + max(0, guessed - _quantile(strata, said & wrong, 1))
        high = own + min(total - uncovered, guessed + _quantile(strata, (labels == label) & wrong, 1)) + unseen
        return min(low, answered), max(high, answered)

    values, times = np.unique(answers[rest], return_counts=True)
    commonest, checked = int(values[times.argmax()]), np.concatenate([each.checked for each in sampled])
    shares = [np.mean(labels[each.checked] == commonest) for each in sampled]
    return Estimate(
        1 - likely / total,
        (1 - most / total, 1 - fewest / total),
        len(checked),
        sum(each.skipped for each in strata),
        uncovered,
        commonest,
        float(np.average(shares, weights=[each.rest for each in sampled])),
        tuple(map(class_bounds, range(predictions.class_count))),
        {row: int(reference[row]) for row in checked[wrong[checked]].tolist()},
    )


def _reference_answers(predictions: PilePredictions, draws: Sequence[Draw], progress: Progress) -> Rows:
    """Return the reference model's answer for each picture. Where it has none, "none of these" stands in."""
    index, labels = predictions.index, predictions.labels
    later = _covered(draws, len(labels)) & predictions.by_user
    later[np.concatenate([draw.rows for draw in draws])] = False
    labels = np.where(later, UNLABELLED, labels)
    known, words = _REFERENCES.get(index), predictions.words
    if known is None or known[1] is not words or not np.array_equal(known[0], labels):
        same = not later.any() and not len(predictions.rejected)
        model = predictions if same else predict(index, labels, predictions.class_count, progress, words=words)
        answers = np.where(model.by_user, model.out_of_fold, model.answers)
        _REFERENCES[index] = labels, words, np.where(answers == UNLABELLED, NONE_OF_THESE, answers)
    return _REFERENCES[index][2]


def _quantile(strata: Sequence[_Stratum], event: Mask, side: int) -> int:
    """Return the upper bound, lower bound or median of an event's count in all the strata: `side` 1, −1 or 0."""
    from scipy.fft import irfft, next_fast_len, rfft

    size, found = 1 + sum(each.rest for each in strata), []
    for pmfs in zip(*(each.pmfs(event, side) for each in strata), strict=True):
        length = next_fast_len(size, real=True)
        total = irfft(np.prod([rfft(each, length) for each in pmfs], axis=0), length)[:size] if pmfs[1:] else pmfs[0]
        found.append(min(size - 1, int(np.searchsorted(np.cumsum(total), 0.5 + side * (0.5 - _TAIL)))))
    return max(found) if side > 0 else min(found) if side else found[1]


@lru_cache(maxsize=32)
def _beta_binomial(hits: float, misses: float, rest: int, others: int, known: int) -> tuple[Floats, Floats]:
    """Return two distributions of the count among `rest` pictures, where the rate is Beta(`hits`, `misses`).

    The pool also holds `others`, with the count `known`. The first distribution moves an impossible count to the
    nearest possible one, and the second rules it out beforehand.
    """
    from scipy.special import gammaln, softmax

    if not hits or not misses:
        certain = (np.arange(rest + 1) == (rest if hits else 0)).astype(np.float64)
        return certain, certain
    total = np.arange(rest + others + 1)
    log_pmf = gammaln(total + hits) - gammaln(total + 1) + gammaln(total[::-1] + misses) - gammaln(total[::-1] + 1)
    moved = np.bincount((total - known).clip(0, rest), softmax(log_pmf), rest + 1)
    return moved.astype(np.float64), softmax(log_pmf[known : known + rest + 1])
