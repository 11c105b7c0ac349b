"""Cutting a large matrix into tiles that fit the processor's cache."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows

TILE_BYTES = 3 * 2**20
"""A tile's size in the type that it is worked in. With much smaller ones the threads mostly wait for the GIL."""

RUN = 256
"""The number of rows in a run: as many bytes as can be summed within 16 bits."""

TALL = 16 * RUN
"""The most rows in a tile of a column-major matrix."""


@dataclass(frozen=True)
class Tile:
    """A block of a matrix whose rows are all of one class: up to `RUN` rows, or a multiple of that."""

    label: int
    rows: Rows | slice
    """The rows' indexes, or a slice where they lie together, which needs no gathering."""
    columns: slice


def class_tiles(X: NDArray, labels: Rows, classes: int, values: int) -> list[Tile]:
    """Return tiles that cover X, each of one class and of at most so many `values`."""
    height = max(values // max(X.shape[1], 1) // RUN * RUN, TALL if is_column_major(X) else RUN)
    ends = np.cumsum(np.bincount(labels, minlength=classes))
    tiles = []
    for label, rows in enumerate(np.split(by_class(labels, classes), ends[:-1])):
        whole = len(rows) - len(rows) % RUN
        for start, stop in pairwise(sorted({*range(0, whole, height), whole, len(rows)})):
            first, last = rows[start], rows[stop - 1]
            chosen = slice(first, last + 1) if last - first < stop - start else rows[start:stop]
            tiles += [Tile(label, chosen, columns) for columns in slices(X.shape[1], values // (stop - start))]
    return tiles


def by_class(labels: Rows, classes: int) -> Rows:
    """Return the rows' indexes in order of class. NumPy sorts keys this small by radix, in linear time."""
    return np.argsort(labels.astype(np.min_scalar_type(classes)), kind="stable")


def is_column_major(X: NDArray) -> bool:
    """Return whether X is stored by columns, as by MATLAB and pandas. It is then read fastest in tall, narrow tiles."""
    return abs(X.strides[0]) < abs(X.strides[1])


def gather(X: NDArray, rows: Rows | slice, columns: slice) -> NDArray:
    """Return X[rows, columns], read in the order in which it is stored."""
    if X.flags.f_contiguous and not isinstance(rows, slice):
        return X.T[columns].take(rows, axis=1).T
    return X[rows, columns]


def slices(total: int, most: int) -> list[slice]:
    """Cut `total` items into the fewest slices of about equal size that hold at most `most`, and at least one, each."""
    count = -(-total // max(most, 1))
    return [slice(total * part // count, total * (part + 1) // count) for part in range(count)]
