"""Seeded, stratified splits that do not depend on how the classes are numbered."""

from dataclasses import replace

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Dataset

FEWEST_SAMPLES = 50
FEWEST_IN_A_CLASS = 5


def folds(labels: Rows, count: int, seed: int) -> Rows:
    """Each sample's fold, from 0. Every class is dealt round the folds, and so is the whole."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    _, first_seen, inverse = np.unique(labels[shuffled], return_index=True, return_inverse=True)
    dealt = shuffled[np.argsort(first_seen[inverse], kind="stable")]
    fold = np.empty(len(labels), np.intp)
    fold[dealt] = np.arange(len(labels)) % count
    return fold


def hold_out(dataset: Dataset, seed: int, progress: Progress = SILENT) -> Dataset:
    """Set a fifth of the training samples aside as the test set or, where they are too few, cross-validate."""
    counts = dataset.counts
    if len(dataset.train) < FEWEST_SAMPLES or counts[counts > 0].min() < FEWEST_IN_A_CLASS:
        return replace(dataset, test=None, evaluation="cross-validation")
    held = folds(dataset.train.labels, 5, seed) == 0
    train, test = dataset.train.take(np.flatnonzero(~held)), dataset.train.take(np.flatnonzero(held))
    return replace(dataset, train=train, test=test, evaluation="holdout")
