"""Each class's sums and sums of squares of a matrix of bytes. They are whole numbers, so they are exact."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import Progress
from nbgui.core.base.threads import in_threads, threads_for
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.tiles import RUN, TILE_BYTES, by_class, class_tiles, is_column_major, slices

_LONGEST_COLUMN = 2**16  # So many squared bytes add up within 32 bits.
_SHORTEST_ROW = 32  # Adding shorter rows is all overhead.
_FEW_CLASSES = 10  # With more, sorting the rows is quicker than a product for each class.


def byte_sums(X: NDArray[np.uint8], labels: Rows, classes: int, progress: Progress, text: str) -> Floats:
    """2 × K × D: the sums, then the sums of squares."""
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
    """In 16 bits, which is quickest. The squares' sums wrap round, and their high bytes' sums tell how often."""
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
    """`order` puts the rows in order of class, unless they are so already."""
    values = (columns if order is None else columns.take(order, axis=1)).astype(np.uint32)
    sums = np.add.reduceat(values, starts, axis=1, dtype=np.uint32)
    values *= values
    return np.stack([sums.T, np.add.reduceat(values, starts, axis=1, dtype=np.uint32).T])


def _add_by_products(members: NDArray[np.bool_], columns: NDArray[np.uint8]) -> NDArray:
    """`members` is runs × K × `RUN`. The squares of one run add up to under 2²⁴, so float32 is exact."""
    values, chosen = np.empty((len(columns), len(members) * RUN), np.float32), members.astype(np.float32)
    values[:, : columns.shape[1]], values[:, columns.shape[1] :] = columns, 0
    runs = values.reshape(len(columns), -1, RUN).transpose(1, 2, 0)
    sums = chosen @ runs
    values *= values
    return np.stack([sums, chosen @ runs]).sum(axis=1, dtype=np.float64)
