"""Each class's count, mean and centred sum of squares: all that Gaussian naive Bayes keeps of its data."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import in_threads, threads_for
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.byte_sums import byte_sums
from nbgui.core.bayes.tiles import TILE_BYTES, Tile, class_tiles, gather, slices

_SAFE_SHARE = 0.01  # Centring a raw sum of squares that leaves this much of it costs at most two digits.
_TASK = translatable("Measuring the classes")


@dataclass(frozen=True, eq=False)
class Moments:
    """For K classes and D features. Where a class has no value of a feature, all three are 0."""

    count: Floats
    """K × 1 when nothing is missing, else K × D."""
    mean: Floats
    m2: Floats
    """The sum of squared distances from the mean."""

    @staticmethod
    def check_size(classes: int, features: int) -> None:
        """Three numbers a curve need no limit of their own."""

    @classmethod
    def of(
        cls, X: NDArray, labels: Rows, classes: int, progress: Progress = SILENT, weights: Floats | None = None
    ) -> "Moments":
        """From N × D values, NaN where missing, and each row's class from 0. A row of weight 2 counts twice."""
        if X.dtype == np.uint8 and weights is None:
            return _of_bytes(X, labels, classes, progress)
        return _of_floats(X, labels, classes, weights, progress)

    @classmethod
    def of_batches(cls, batches: Iterable[tuple[NDArray, Rows]], classes: int, width: int) -> "Moments":
        """From batches of values and labels, with no value missing. Each costs only as much as the classes in it."""
        count, (mean, m2) = np.zeros((classes, 1)), np.zeros((2, classes, width))
        for X, labels in batches:
            present, inverse = np.unique(labels, return_inverse=True)
            parts = slices(len(present), TILE_BYTES // 8 // width)  # A few classes at a time stay in the cache.
            for part in parts:
                rows = (part.start <= inverse) & (inverse < part.stop) if len(parts) > 1 else slice(None)
                these = present[part]
                new = cls.of(X[rows], inverse[rows] - part.start, len(these))
                both = cls(count[these], mean[these], m2[these]).merged(new)
                count[these], mean[these], m2[these] = both.count, both.mean, both.m2
        return cls(count, mean, m2)

    @classmethod
    def matching(cls, moments: "Moments", X: Floats, labels: Rows) -> "Moments":
        """Bells need nothing of the rows but the moments."""
        return moments

    @property
    def moments(self) -> "Moments":
        return self

    @np.errstate(over="ignore", invalid="ignore")  # Curves.fit refuses what is not finite.
    def merged(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows together, by the pairwise rule of Chan, Golub and LeVeque."""
        count = self.count + other.count
        share = other.count / np.where(count > 0, count, 1)
        gap = other.mean - self.mean
        return Moments(count, self.mean + gap * share, self.m2 + other.m2 + gap * (gap * (self.count * share)))


def _of_bytes(X: NDArray[np.uint8], labels: Rows, classes: int, progress: Progress) -> Moments:
    sums, squares = byte_sums(X, labels, classes, progress, tr(_TASK))
    count = np.bincount(labels, minlength=classes)[:, None].astype(np.float64)
    divisor = np.maximum(count, 1)
    mean = sums / divisor
    # Moving to the whole number nearest the mean is exact too, and leaves nothing large to cancel.
    origin = np.rint(mean)
    rest = sums - count * origin
    return Moments(count, mean, squares - origin * (sums + rest) - rest**2 / divisor)


def _of_floats(X: NDArray, labels: Rows, classes: int, weights: Floats | None, progress: Progress) -> Moments:
    def measure(tile: Tile) -> Moments:
        block = gather(X, tile.rows, tile.columns).astype(np.float64, copy=False)
        return _quickly(block) if weights is None else _carefully(block, weights[tile.rows])

    count, mean, m2 = np.zeros((3, classes, X.shape[1]))
    tiles = class_tiles(X, labels, classes, TILE_BYTES // 8)
    for tile, part in in_threads(measure, tiles, progress, tr(_TASK), threads_for(X.size)):
        at = tile.label, tile.columns
        both = Moments(count[at], mean[at], m2[at]).merged(part)
        count[at], mean[at], m2[at] = both.count, both.mean, both.m2
    return Moments(count[:, :1].copy() if (count == count[:, :1]).all() else count, mean, m2)


@np.errstate(over="ignore", invalid="ignore")
def _quickly(block: Floats) -> Moments:
    """From raw sums, but for columns that have gaps or lie far from 0 for their spread."""
    ones = np.ones(len(block))
    sums, squares = ones @ block, np.einsum("ij,ij->j", block, block)
    count, mean = np.full(len(sums), float(len(block))), sums / len(block)
    m2 = squares - sums * mean
    unsafe = np.flatnonzero(~(m2 >= _SAFE_SHARE * squares))
    if len(unsafe) == len(sums):
        return _carefully(block, ones)
    if len(unsafe):
        redone = _carefully(block[:, unsafe], ones)
        count[unsafe], mean[unsafe], m2[unsafe] = redone.count, redone.mean, redone.m2
    return Moments(count, mean, m2)


@np.errstate(over="ignore", invalid="ignore")
def _carefully(block: Floats, weights: Floats) -> Moments:
    """Each column is measured from one of its own values, so that a constant's spread is exactly 0."""
    if not weights.all():
        block = np.where(weights[:, None] > 0, block, np.nan)
    origin = block[weights.argmax()].copy()
    gaps = ~np.isfinite(origin)
    origin[gaps] = np.nan_to_num(np.fmax.reduce(block[:, gaps], axis=0))
    block = block - origin
    count, sums = np.full(len(origin), weights.sum()), weights @ block
    gaps = np.isnan(sums)
    if gaps.any():
        missing = np.isnan(block)
        block[missing] = 0
        count[gaps], sums = weights @ ~missing[:, gaps], weights @ block
    offset = sums / np.where(count > 0, count, 1)
    return Moments(count, origin + offset, np.maximum(weights @ np.square(block, out=block) - sums * offset, 0))
