"""Cutting a large matrix into tiles that fit the processor's cache."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows

TILE_BYTES = 3 * 2**20
"""A tile's size in the type that it is worked in. With much smaller ones the threads mostly wait for the GIL."""

RUN = 256
"""So many bytes add up within 16 bits."""

TALL = 16 * RUN
"""The most rows in a tile of a column-major matrix."""


@dataclass(frozen=True)
class Tile:
    """Some columns of some rows of one class: up to `RUN` rows, or a multiple of that."""

    label: int
    rows: Rows | slice
    """A slice where they lie together, which needs no gathering."""
    columns: slice


def class_tiles(X: NDArray, labels: Rows, classes: int, values: int) -> list[Tile]:
    """Cover X in tiles of at most so many values."""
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
    """The rows in order of class. NumPy sorts keys this small by radix, in linear time."""
    return np.argsort(labels.astype(np.min_scalar_type(classes)), kind="stable")


def is_column_major(X: NDArray) -> bool:
    """Such a matrix, as MATLAB and pandas make, is read fastest in tall and narrow tiles."""
    return abs(X.strides[0]) < abs(X.strides[1])


def gather(X: NDArray, rows: Rows | slice, columns: slice) -> NDArray:
    """X[rows, columns], read in the order in which it is stored."""
    if X.flags.f_contiguous and not isinstance(rows, slice):
        return X.T[columns].take(rows, axis=1).T
    return X[rows, columns]


def slices(total: int, most: int) -> list[slice]:
    """Cover `total` items in as few slices as possible, of about equal size and at most `most`, or else 1."""
    count = -(-total // max(most, 1))
    return [slice(total * part // count, total * (part + 1) // count) for part in range(count)]
