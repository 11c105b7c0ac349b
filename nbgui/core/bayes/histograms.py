"""Each class's histogram of each feature: all that kernel densities keep of their data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import in_threads, threads_for
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.inputs import InvalidInput
from nbgui.core.bayes.moments import Moments
from nbgui.core.bayes.tiles import slices

Counts = NDArray[np.int32]
"""Histograms as an array of features × bins × classes."""

MOST_CURVES = 500_000
"""The limit on classes × features. Each curve takes about 2 kB in training."""

_BINS = 64, 1024
_BINS_A_CLASS = 2**18
_BINS_IN_ALL = 2**25
_BINS_AT_ONCE = 2**15
_VALUES_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Grid:
    """Equal bins for each feature. Bin b holds the values from (`first` + b) × `step` up to the next multiple.

    Each step is a power of two, so every bin lies wholly within one bin of any coarser grid.
    """

    first: Floats
    step: Floats
    bins: int

    @classmethod
    def covering(cls, low: Floats, high: Floats, bins: int, finest: Floats | float = 2.0**-500) -> Self:
        """Return the finest grid that has each feature's range in its middle."""
        low, high = np.where(low <= high, [low, high], 0)
        precision = np.maximum(np.maximum(-low, high) * 2.0**-48, finest)
        step = 2 ** np.ceil(np.log2(np.maximum(high / bins - low / bins, precision)))
        step *= 1 + (np.floor(high / step) - np.floor(low / step) >= bins)
        return cls((np.floor(low / step) + np.floor(high / step) + 2 - bins) // 2, step, bins)

    def take(self, features: slice) -> "Grid":
        return Grid(self.first[features], self.step[features], self.bins)

    def index(self, values: NDArray) -> Floats:
        """Return the bin of each value, in an array whose last axis is the features."""
        return np.floor(values / self.step) - self.first

    def recount(self, counts: Counts, old: "Grid") -> Counts:
        """Move counts onto this grid, from one that is no coarser."""
        if self.bins == old.bins and np.array_equal([self.first, self.step], [old.first, old.step]):
            return counts
        features, _, classes = counts.shape
        index = self.index((old.first + np.arange(old.bins)[:, None]) * old.step).clip(0, self.bins - 1)
        targets = (index + np.arange(features) * self.bins).T.astype(np.intp).ravel()
        starts = np.flatnonzero(np.diff(targets, prepend=-1))
        moved = np.zeros((features * self.bins, classes), np.int32)
        moved[targets[starts]] = np.add.reduceat(counts.reshape(-1, classes), starts, dtype=np.int32)
        return moved.reshape(features, self.bins, classes)


@dataclass(frozen=True, eq=False)
class Histograms:
    """The `Statistics` of `Kernels`. The grid depends on the range alone, so any batching gives the same counts."""

    moments: Moments
    low: Floats
    """Each feature's lowest value; ∞ where it has none."""
    high: Floats
    grid: Grid
    counts: Counts

    @staticmethod
    def check_size(classes: int, features: int) -> None:
        """Refuse more kernel densities than fit in memory."""
        if classes * features > MOST_CURVES:
            message = tr(
                "{classes:,} classes of {features:,} features need more than the limit of {limit:,} kernel densities.",
                classes=classes,
                features=features,
                limit=MOST_CURVES,
            )
            raise NbguiError(message, Remedy("likelihood", ("gaussian",)))

    @classmethod
    def of(cls, X: NDArray, labels: Rows, classes: int, progress: Progress = SILENT) -> "Histograms":
        """Count N × D values, NaN where missing, given each row's class from 0."""
        cls.check_size(classes, X.shape[1])
        bins = _bins(classes, X.shape[1])
        low, high = _range(X)
        grid = Grid.covering(low, high, bins)

        def count(columns: slice) -> NDArray:
            return _count(X[:, columns], labels, classes, grid.take(columns))

        counts = np.empty((X.shape[1], bins, classes), np.int32)
        stripes = slices(X.shape[1], _BINS_AT_ONCE // (bins * classes))
        for columns, part in in_threads(count, stripes, progress, tr("Measuring the classes"), threads_for(X.size)):
            counts[columns] = part
        return cls(Moments.of(X, labels, classes, progress), low, high, grid, counts)

    @classmethod
    def of_batches(cls, batches: Iterable[tuple[NDArray, Rows]], classes: int, width: int) -> "Histograms":
        nothing = cls.of(np.empty((0, width)), np.empty(0, np.intp), classes)
        return reduce(cls.merged, (cls.of(X, labels, classes) for X, labels in batches), nothing)

    @classmethod
    def with_moments(cls, moments: Moments, X: Floats, labels: Rows) -> "Histograms":
        """Count the rows after moving each class to its mean in `moments`. A class with none gets one row there."""
        own = Moments.of(X, labels, len(moments.mean))
        absent = np.flatnonzero((own.count[:, 0] == 0) & (moments.count[:, 0] > 0))
        moved = np.concatenate([X + (moments.mean - own.mean)[labels], moments.mean[absent]])
        return replace(cls.of(moved, np.concatenate([labels, absent]), len(moments.mean)), moments=moments)

    def merged(self, other: "Histograms") -> "Histograms":
        """Return the histograms of both sets of rows together."""
        if not self.moments.count.any():
            return other
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        grid = Grid.covering(low, high, self.grid.bins)
        counts = grid.recount(self.counts, self.grid) + grid.recount(other.counts, other.grid)
        return Histograms(self.moments.merged(other.moments), low, high, grid, counts)


def _bins(classes: int, features: int) -> int:
    """Return the number of bins, a power of two. The more features there are, the less the detail of each matters."""
    room = min(_BINS_A_CLASS, _BINS_IN_ALL // classes) / features
    return int(np.clip(2 ** np.floor(np.log2(room)), *_BINS))


def _range(X: NDArray) -> tuple[Floats, Floats]:
    if not len(X):
        return np.full(X.shape[1], np.inf), np.full(X.shape[1], -np.inf)
    low, high = (extreme.reduce(X, axis=0).astype(np.float64) for extreme in (np.fmin, np.fmax))
    if np.isinf([low, high]).any():
        raise InvalidInput(tr("The data hold a value that is infinite, or too large to square."))
    return np.nan_to_num(low, nan=np.inf), np.nan_to_num(high, nan=-np.inf)


def _count(X: NDArray, labels: Rows, classes: int, grid: Grid) -> NDArray:
    """Return the histograms of a few columns, features × bins × classes."""
    features = X.shape[1]
    counts = np.zeros(features * grid.bins * classes, np.intp)
    offsets = np.arange(features) * grid.bins
    # Bytes that span enough bins have a whole step, and a shift is several times as quick as a division.
    whole = X.dtype == np.uint8 and (grid.step >= 1).all()
    cell = np.min_scalar_type(len(counts))  # Narrow numbers are quicker. Any wrapping round cancels out.
    for rows in slices(len(X), max(_VALUES_AT_ONCE, len(counts)) // features):
        if whole:
            cells = (X[rows] >> np.log2(grid.step).astype(np.uint8)).astype(cell)
            cells += (offsets - grid.first.astype(np.intp)).astype(cell)
        else:
            cells = grid.index(X[rows])
            cells += offsets
        cells *= int(classes)
        cells += labels[rows, None].astype(cells.dtype)
        if X.dtype.kind == "f":
            cells = cells[~np.isnan(cells)]
        counts += np.bincount(cells.ravel("K").astype(np.intp), minlength=len(counts))
    return counts.reshape(features, grid.bins, classes)
