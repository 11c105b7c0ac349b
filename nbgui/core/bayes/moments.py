"""Each class's count, mean and centred sum of squares: all that Gaussian naive Bayes keeps of its data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import in_threads, threads_for
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.tiles import RUN, TILE_BYTES, Tile, by_class, class_tiles, gather, is_column_major, slices

_SAFE_SHARE = 0.01  # Centring a raw sum of squares that leaves this much of it costs at most two digits.
_TASK = translatable("Measuring the classes")
_LONGEST_COLUMN = 2**16  # So many squared bytes add up within 32 bits.
_SHORTEST_ROW = 32  # Adding shorter rows is all overhead.
_FEW_CLASSES = 10  # With more, sorting the rows is quicker than a product for each class.


@dataclass(frozen=True, eq=False)
class Moments:
    """The `Statistics` of `Curves`, for K classes and D features. All are 0 where a class has no value of a feature."""

    count: Floats
    """The number or total weight of the values: K × 1 when nothing is missing, else K × D."""
    mean: Floats
    m2: Floats
    """The sum of squared distances from the mean."""

    @staticmethod
    def check_size(classes: int, features: int) -> None:
        """Accept any size: three numbers a curve need no limit of their own."""

    @classmethod
    def of(
        cls, X: NDArray, labels: Rows, classes: int, progress: Progress = SILENT, weights: Floats | None = None
    ) -> "Moments":
        """Measure N × D values, NaN where missing, given each row's class from 0. A row of weight 2 counts twice."""
        if X.dtype == np.uint8 and weights is None:
            return _of_bytes(X, labels, classes, progress)
        return _of_floats(X, labels, classes, weights, progress)

    @classmethod
    def of_batches(cls, batches: Iterable[tuple[NDArray, Rows]], classes: int, width: int) -> "Moments":
        """Measure batches of values and labels, with no value missing. Each costs only as much as the classes in it."""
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
    def with_moments(cls, moments: "Moments", X: Floats, labels: Rows) -> "Moments":
        """Return `moments` unchanged: a Gaussian needs no histogram."""
        return moments

    @property
    def moments(self) -> "Moments":
        return self

    @np.errstate(over="ignore", invalid="ignore")  # Curves.fit refuses what is not finite.
    def merged(self, other: "Moments") -> "Moments":
        """Return the moments of both sets of rows together, by the pairwise rule of Chan, Golub and LeVeque."""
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
        return _from_raw_sums(block) if weights is None else _from_shifted_values(block, weights[tile.rows])

    count, mean, m2 = np.zeros((3, classes, X.shape[1]))
    tiles = class_tiles(X, labels, classes, TILE_BYTES // 8)
    for tile, part in in_threads(measure, tiles, progress, tr(_TASK), threads_for(X.size)):
        at = tile.label, tile.columns
        both = Moments(count[at], mean[at], m2[at]).merged(part)
        count[at], mean[at], m2[at] = both.count, both.mean, both.m2
    return Moments(count[:, :1].copy() if (count == count[:, :1]).all() else count, mean, m2)


@np.errstate(over="ignore", invalid="ignore")
def _from_raw_sums(block: Floats) -> Moments:
    """Return the columns' moments from raw sums, redoing those that have gaps or lie far from 0 for their spread."""
    ones = np.ones(len(block))
    sums, squares = ones @ block, np.einsum("ij,ij->j", block, block)
    count, mean = np.full(len(sums), float(len(block))), sums / len(block)
    m2 = squares - sums * mean
    unsafe = np.flatnonzero(~(m2 >= _SAFE_SHARE * squares))
    if len(unsafe) == len(sums):
        return _from_shifted_values(block, ones)
    if len(unsafe):
        redone = _from_shifted_values(block[:, unsafe], ones)
        count[unsafe], mean[unsafe], m2[unsafe] = redone.count, redone.mean, redone.m2
    return Moments(count, mean, m2)


@np.errstate(over="ignore", invalid="ignore")
def _from_shifted_values(block: Floats, weights: Floats) -> Moments:
    """Return the columns' moments, each measured from one of its own values, so a constant's spread is exactly 0."""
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


def byte_sums(X: NDArray[np.uint8], labels: Rows, classes: int, progress: Progress, text: str) -> Floats:
    """Return each class's exact sums and then its sums of squares, 2 × K × D."""
    totals = np.zeros((2, classes, X.shape[1]))
    if is_column_major(X) or X.shape[1] < _SHORTEST_ROW:
        stripes = [stripe for rows in slices(len(X), _LONGEST_COLUMN) for stripe in _stripes(X[rows], labels[rows])]
        for stripe, sums in in_threads(_Stripe.sums, stripes, progress, text):
            totals[:, stripe.classes, stripe.columns] += sums
    else:
        tiles = class_tiles(X, labels, classes, TILE_BYTES // 2)
        parts = in_threads(lambda at: _add_rows(X[at.rows, at.columns]), tiles, progress, text, threads_for(X.size))
        for tile, part in parts:
            totals[:, tile.label, tile.columns] += part
    return totals


def _add_rows(block: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Return the columns' sums and sums of squares, added in 16 bits, which is quickest.

    The squares' sums wrap round, and their high bytes' sums tell how often.
    """
    runs = block.astype(np.uint16).reshape(-1, min(len(block), RUN), block.shape[1])
    sums, low, high = parts = np.empty((3, len(runs), block.shape[1]), np.uint16)
    np.add.reduce(runs, axis=1, out=sums)
    runs *= runs
    np.add.reduce(runs, axis=1, out=low)
    runs >>= 8
    np.add.reduce(runs, axis=1, out=high)
    low -= high << 8
    totals = parts.sum(axis=1, dtype=np.int64)
    totals[1] += totals[2] << 8
    return totals[:2]


@dataclass(frozen=True)
class _Stripe:
    """A few long columns, with all their classes, so that each column is fetched from memory once."""

    values: NDArray[np.uint8]
    columns: slice
    classes: Rows
    add: Callable[[NDArray[np.uint8]], NDArray]

    def sums(self) -> NDArray:
        return self.add(self.values)


def _stripes(X: NDArray[np.uint8], labels: Rows) -> list[_Stripe]:
    sizes = np.bincount(labels)
    classes, starts = np.flatnonzero(sizes), (np.cumsum(sizes) - sizes)[sizes > 0]
    if (labels[:-1] <= labels[1:]).all():
        add = partial(_add_in_order, None, starts)
    elif len(classes) <= _FEW_CLASSES and X.shape[1] >= _SHORTEST_ROW:
        members = np.pad(labels == classes[:, None], ((0, 0), (0, -len(X) % RUN)))
        add = partial(_add_by_products, members.reshape(len(classes), -1, RUN).swapaxes(0, 1))
    else:
        add = partial(_add_in_order, by_class(labels, len(sizes)), starts)
    return [_Stripe(X.T[columns], columns, classes, add) for columns in slices(X.shape[1], TILE_BYTES // 4 // len(X))]


def _add_in_order(order: Rows | None, starts: Rows, columns: NDArray[np.uint8]) -> NDArray:
    """Return `byte_sums` for the classes that begin at `starts`. `order` sorts the rows by class, if they need it."""
    values = (columns if order is None else columns.take(order, axis=1)).astype(np.uint32)
    sums = np.add.reduceat(values, starts, axis=1, dtype=np.uint32)
    values *= values
    return np.stack([sums.T, np.add.reduceat(values, starts, axis=1, dtype=np.uint32).T])


def _add_by_products(members: NDArray[np.bool_], columns: NDArray[np.uint8]) -> NDArray:
    """Return `byte_sums` by matrix products with `members`, the class indicators of runs × K × `RUN`.

    The squares of one run add up to under 2²⁴, so float32 is exact.
    """
    values, chosen = np.empty((len(columns), len(members) * RUN), np.float32), members.astype(np.float32)
    values[:, : columns.shape[1]], values[:, columns.shape[1] :] = columns, 0
    runs = values.reshape(len(columns), -1, RUN).transpose(1, 2, 0)
    sums = chosen @ runs
    values *= values
    return np.stack([sums, chosen @ runs]).sum(axis=1, dtype=np.float64)
