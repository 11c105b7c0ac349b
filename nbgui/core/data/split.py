"""Seeded, stratified splits that keep groups together, and do not depend on how the classes are numbered."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.copies import find_groups
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.groups import is_whole_class, leaders, sizes

FOLDS = 5
FEWEST_SAMPLES = 50
FEWEST_IN_A_CLASS = 5

Mask = NDArray[np.bool_]


def folds(labels: Rows, count: int, seed: int, groups: Rows | None = None) -> Rows:
    """Return each sample's fold, from 0. The folds are near equal in size, and so is each class's share of them.

    A sample that is in no group has the fold that it would have without `groups`.
    """
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    _, first_seen, inverse = np.unique(labels[shuffled], return_index=True, return_inverse=True)
    dealt = shuffled[np.argsort(first_seen[inverse], kind="stable")]
    fold = np.empty(len(labels), np.intp)
    fold[dealt] = np.arange(len(labels)) % count
    if groups is None:
        return fold
    leader, size = leaders(groups), sizes(groups)
    filled = np.zeros((labels.max() + 1, count), np.intp)
    np.add.at(filled, (labels[size == 1], fold[size == 1]), 1)
    totals = filled.sum(axis=0)
    firsts = shuffled[(leader[shuffled] == shuffled) & (size[shuffled] > 1)]
    for row in firsts[np.argsort(-size[firsts], kind="stable")]:
        fold[row] = emptiest = np.lexsort((totals, filled[labels[row]]))[0]
        filled[labels[row], emptiest] += size[row]
        totals[emptiest] += size[row]
    return fold[leader]


def scored_rows(samples: Samples) -> Rows:
    """Return the rows that cross-validation can score: not guessed, and not of a class that is one group of several."""
    if samples.groups is None:
        return np.flatnonzero(samples.scorable)
    return np.flatnonzero(samples.scorable & ~is_whole_class(samples.groups, samples.labels))


def hold_out(dataset: Dataset, seed: int, progress: Progress = SILENT) -> Dataset:
    """Set a fifth of the training samples aside as the test set or, where they are too few, cross-validate."""
    samples, present = dataset.train, dataset.counts > 0

    def too_few(rows: Rows) -> bool:
        counts = np.bincount(samples.labels[rows], minlength=len(present))
        return len(rows) < FEWEST_SAMPLES or counts[present].min() < FEWEST_IN_A_CLASS

    if not too_few(np.arange(len(samples))):
        groups = find_groups(samples, progress)
        free = np.flatnonzero(~np.isin(groups, groups[~samples.scorable]))
        if not too_few(np.unique(groups[free])):
            held = np.zeros(len(samples), bool)
            held[free] = folds(samples.labels[free], FOLDS, seed, groups[free]) == 0
            return with_held_out(dataset, samples, held)
    return replace(dataset, test=None, evaluation="cross-validation")


def with_held_out(dataset: Dataset, samples: Samples, held: Mask) -> Dataset:
    """Return the data set of these samples, with those `held` as its test set, or cross-validated if none is."""
    if not held.any():
        return replace(dataset, train=samples, test=None, evaluation="cross-validation")
    train, test = samples.take(np.flatnonzero(~held)), samples.take(np.flatnonzero(held))
    return replace(dataset, train=train, test=test, evaluation="holdout")


def extend_split(
    samples: Samples, held: Mask, pinned: Mask, seed: int, progress: Progress = SILENT, *, seen: Mask | None = None
) -> Mask:
    """Return a mask of the samples to hold out, given that the `pinned` ones already have the side that `held` says.

    A new sample joins its copies and its group. The others fill each class's test set up to a fifth, and the rest
    train. A class that would still go untested draws on its pinned training samples, but never on those `seen` by a
    model that is to be kept: by default, all of them. Nothing is read where there is nothing to decide.
    """
    labels, held = samples.labels, held & pinned
    training = pinned & ~held
    fixed = ~samples.scorable | (training if seen is None else training & seen)
    untested = (np.bincount(labels, held) == 0) & (np.bincount(labels) >= FEWEST_IN_A_CLASS)
    if pinned.all() and not (untested[labels] & ~fixed).any():
        return held
    groups = find_groups(samples, progress)

    def spread(mask: Mask) -> Mask:
        return np.isin(groups, groups[mask])

    held = held | (spread(held) & ~pinned & samples.scorable & ~spread(training))
    taken, stays = spread(held), spread(training)
    movable = ~taken & ~spread(fixed)
    first = np.random.default_rng(seed).permutation(np.unique(groups))
    chosen: list[int] = []
    for label in np.unique(labels[first]):
        mine = first[labels[first] == label]
        enough = len(mine) > 1 and np.count_nonzero(labels == label) >= FEWEST_IN_A_CLASS
        wanted = max(len(mine) // FOLDS, int(enough)) - np.count_nonzero(taken[mine])
        candidates = mine[movable[mine] & ~stays[mine]]
        if not len(candidates) and not taken[mine].any():
            candidates = mine[movable[mine]]
        chosen.extend(candidates[: max(wanted, 0)])
    return held | np.isin(groups, chosen)
