"""Previews of other shapes, axis orders and rotations of a loaded array's samples, for when they look wrong."""

import math
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Pixels
from nbgui.core.data.conventions import Conventions, oriented
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.levels import Levels, finite
from nbgui.core.data.table import Table
from nbgui.core.io.arrays import picture_heuristics
from nbgui.core.io.arrays.layouts import ArrayLayout, Shape
from nbgui.core.io.options import ReadOptions

_SAMPLE_VALUES = 2**16
_PREVIEWED = 6
_NARROWEST, _MOST_OBLONG = 4, 8
_MOST_CHOICES = 12
_FEWEST_PIXELS = 64


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A few samples, and one way to show them as pictures: a layout, a rotation and a mirroring.

    `rows` has the shape (n, n_values), in stored order. `sizes` is the shape of one sample in the file.
    """

    rows: Pixels
    sizes: tuple[int, ...]
    layout: ArrayLayout
    turn: int = 0
    mirror: bool = False

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        """Return the data set's current arrangement, a table's likeliest one, or None if there is none."""
        stored = dataset.conventions
        if dataset.is_table:
            rows = _table_rows(dataset)
            layouts = [] if rows is None else _flat_layouts(rows)
            return cls(rows, rows.shape[1:], layouts[0]) if rows is not None and layouts else None
        pictures = _stored_pictures(dataset, stored)
        if pictures is None or not stored.order:
            return None
        within = stored.order.replace("n", "")
        rows = pictures.transpose(0, *(1 + "hwc".index(axis) for axis in within)).reshape(len(pictures), -1)
        shape: Shape = pictures.shape[1:]
        return cls(rows, stored.sizes, ArrayLayout(stored.order, 0, shape), stored.turn, stored.mirror)

    @property
    def title(self) -> str:
        return self.layout.title(flat=len(self.sizes) == 1)

    @property
    def previews(self) -> Pixels:
        """A few pictures in this arrangement, of shape (n, height, width, channels)."""
        spread = np.linspace(0, len(self.rows) - 1, min(_PREVIEWED, len(self.rows))).astype(np.intp)
        return np.ascontiguousarray(oriented(self.layout.pictures(self.rows, spread), self.turn, self.mirror))

    def reshaped(self) -> list[Self]:
        """Return this arrangement, then those of other layouts that fit. For flat samples the smoothest come first."""
        layouts: list[ArrayLayout] = []
        if self.rows.shape[1] == np.prod(self.sizes):  # Otherwise a channel of opacity is gone.
            layouts = (
                _flat_layouts(self.rows) if len(self.sizes) == 1 else _stack_layouts(self.sizes, self.layout.order)
            )
        current = self.layout.shape, self.layout.order.strip("n")
        others = [each for each in layouts if (each.shape, each.order.strip("n")) != current][:_MOST_CHOICES]
        return [self, *(replace(self, layout=each, turn=0, mirror=False) for each in others)]

    def turned(self, degrees: int) -> Self:
        """Return a copy whose previews are turned clockwise by `degrees`."""
        return replace(self, turn=(self.turn + degrees) % 360)

    def mirrored(self) -> Self:
        """Return a copy whose previews are mirrored left to right."""
        return replace(self, turn=-self.turn % 360, mirror=not self.mirror)

    def options(self, options: ReadOptions, *, reshaped: bool) -> ReadOptions:
        """Return `options` with this rotation and mirroring and, if `reshaped`, with this layout too."""
        options = replace(options, turn=self.turn, mirror=self.mirror)
        if not reshaped:
            return options
        return replace(options, read_as="pictures", shape=self.layout.shape_text, order=self.layout.order, columns=())


def could_be_pictures(table: Table) -> bool:
    """Return whether the table has enough columns, and none of categories, to make a picture of each row."""
    length = len(table.columns)
    numbers = all(column.kind != "category" for column in table.columns)
    return length >= _FEWEST_PIXELS and len(table) > 0 and numbers and bool(_shapes(length, 1) or _shapes(length, 3))


def _stored_pictures(dataset: Dataset, stored: Conventions) -> Pixels | None:
    """Return some of the pictures that came from the array, with their rotation and mirroring undone."""
    pictures = dataset.pictures
    if pictures.native is None or not len(pictures):
        return None
    rows = [
        row for row in _evenly_spaced(len(pictures), int(np.prod(pictures.native.shape))) if pictures.path(row) is None
    ]
    unturned = oriented(pictures.read(np.array(rows, np.intp), pictures.native), -stored.turn % 360, False)
    return oriented(unturned, 0, stored.mirror) if rows else None


def _table_rows(dataset: Dataset) -> Pixels | None:
    """Return some of the table's rows scaled to 8 bits, or None if they cannot be pictures."""
    table = dataset.train.table
    if not could_be_pictures(table):
        return None
    rows = _evenly_spaced(len(table), len(table.columns))
    numbers = finite(np.column_stack([column.numbers[rows] for column in table.columns]))
    return Levels.of_data_set(*picture_heuristics.value_range(numbers), floats=True).to_pixels(numbers[..., None])[
        ..., 0
    ]


def _evenly_spaced(count: int, length: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, max(_PREVIEWED, _SAMPLE_VALUES // length))).astype(int).tolist()


def _flat_layouts(rows: NDArray) -> list[ArrayLayout]:
    """Return the layouts that could make pictures of flat rows, the smoothest first."""
    few = rows[: 1 + _SAMPLE_VALUES // rows.shape[1]].astype(np.float32)
    orders = {1: ("chw", "cwh"), 3: ("chw", "cwh", "hwc")}
    layouts = [
        ArrayLayout(order, 0, shape)
        for channels in orders
        for shape in _shapes(rows.shape[1], channels)
        for order in orders[channels]
    ]
    return sorted(
        layouts,
        key=lambda layout: (round(picture_heuristics.roughness(layout.pictures(few, slice(None))), 2), layout.order),
    )


def _shapes(length: int, channels: int) -> list[Shape]:
    area, left_over = divmod(length, channels)
    widths = range(max(_NARROWEST, math.isqrt(area // _MOST_OBLONG)), math.isqrt(area * _MOST_OBLONG) + 1)
    return [(area // width, width, channels) for width in widths if not (left_over or area % width)]


def _stack_layouts(sizes: tuple[int, ...], now: str) -> list[ArrayLayout]:
    """Return a layout for each order of a picture's axes. The sample axis stays where it is in the order `now`."""
    layouts = []
    for axes in permutations("hwc"[: len(sizes)]):
        size = {"c": 1} | dict(zip(axes, sizes, strict=True))
        within = "".join(axes) if len(sizes) == 3 else "c" + "".join(axes)
        if size["c"] in (1, 3):
            order = within[: now.index("n")] + "n" + within[now.index("n") :] if "n" in now else within
            layouts.append(ArrayLayout(order, 0, (size["h"], size["w"], size["c"])))
    return layouts
