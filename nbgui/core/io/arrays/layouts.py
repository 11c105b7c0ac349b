"""Inferring how an array holds its samples: along which axis, and as table rows or as pictures in which axis order."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.settings import SMALLEST_SIZE
from nbgui.core.base.types import Pixels
from nbgui.core.data.levels import Levels, finite
from nbgui.core.io.arrays import picture_heuristics
from nbgui.core.io.arrays.variables import format_shape
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

Shape = tuple[int, int, int]

_CHANNELS = (1, 3, 4)
_FLAT_ORDERS = {
    "chw": translatable("Pictures of {shape}, row by row"),
    "hwc": translatable("Pictures of {shape}, row by row, colours interleaved"),
    "cwh": translatable("Pictures of {shape}, column by column"),
}
_STACK_ORDERS = {3: ("nhw", "hwn"), 4: ("nhwc", "hwcn", "nchw", "chwn", "hwnc")}
_SAMPLED, _PREVIEWED = 200, 8
_WINNER_RATIO = 0.75  # The smoothest layout wins if its roughness is below this fraction of every other's.
_RIVAL_RATIO = 0.93  # Below this fraction of the usual layout's roughness, it is at least worth asking about.


@dataclass(frozen=True)
class ArrayLayout:
    """How pictures are stored in an array.

    `order` names the axes n, c, h and w, slowest first. `axis` is the array's sample axis, and `shape` is one picture's
    (height, width, channels).
    """

    order: str
    axis: int
    shape: Shape

    def pictures(self, array: NDArray, rows: slice | NDArray) -> NDArray:
        """Return the samples at `rows` with shape (n, height, width, channels), in the array's own dtype."""
        within = self.order.replace("n", "")
        sizes = dict(zip("hwc", self.shape, strict=True))
        chosen = np.moveaxis(array, self.axis, 0)[rows]
        stack = chosen.reshape(-1, *(sizes[letter] for letter in within))
        return stack.transpose(0, *(1 + within.index(letter) for letter in "hwc"))

    def sample(self, array: NDArray, most: int = _SAMPLED) -> NDArray[np.float32]:
        """Return up to `most` evenly spaced pictures, as finite floats."""
        count = array.shape[self.axis]
        most = min(most, count, max(1, 2**21 // math.prod(self.shape)))
        return finite(self.pictures(array, np.linspace(0, count - 1, most).astype(np.intp)))

    def preview(self, array: NDArray) -> Pixels:
        """Return a few pictures, scaled to 8 bits."""
        sample = self.sample(array, _PREVIEWED)
        return Levels.of_data_set(*picture_heuristics.value_range(sample), floats=True).to_pixels(sample)

    def reading(self, array: NDArray, options: ReadOptions) -> Reading:
        """Return this layout as a choice to offer the user, with a title, options and a preview."""
        chosen = replace(options, read_as="pictures", order=self.order, shape=self.shape_text)
        return Reading(self.title(flat=array.ndim == 2), chosen, self.preview(array))

    @property
    def shape_text(self) -> str:
        return "x".join(map(str, self.shape))

    def title(self, *, flat: bool) -> str:
        """Return the layout in words. `flat` says that each picture is stored as one vector."""
        if flat and (title := _FLAT_ORDERS.get(self.order.replace("n", ""))):
            return tr(title, shape=format_shape(self.shape))
        return tr("Pictures of {shape}, with the axes {order}", shape=format_shape(self.shape), order=self.order)


def normalise_axes(array: NDArray, count: int | None) -> NDArray:
    """Return `array` with at least two axes and, if it has more, none of length one after the first.

    `count` is the number of samples, if known. Without it, a single colour picture gains a sample axis.
    """
    if array.ndim < 2:
        return array.reshape(-1, 1) if count == array.size else array.reshape(1, -1)
    while array.ndim > 2 and 1 in array.shape[1:]:
        array = array.squeeze(array.shape.index(1, 1))
    return array[np.newaxis] if array.ndim == 3 and array.shape[2] == 3 and count is None else array


def sample_axis(array: NDArray, count: int | None) -> int | None:
    """Return the axis of a normalised array that could hold `count` samples (any number, for None), if there is one."""
    axes = (0, 3, 2) if array.ndim == 4 else (0, array.ndim - 1)
    return next((axis for axis in axes if count in (None, array.shape[axis])), None)


def preview(array: NDArray) -> Pixels | None:
    """Return a few of the array's pictures in its smoothest layout, or None if no layout fits."""
    array = normalise_axes(array, None)
    layouts = _layouts(array, None, ReadOptions())
    return (
        min(layouts, key=lambda layout: picture_heuristics.roughness(layout.sample(array))).preview(array)
        if layouts
        else None
    )


def layouts_along(array: NDArray, axis: int, options: ReadOptions) -> list[ArrayLayout]:
    """Return the layouts in which the samples lie along that axis, the most usual first."""
    return [layout for layout in _layouts(array, None, options) if layout.axis == axis]


def choose_layout(
    array: NDArray, count: int | None, options: ReadOptions, where: str, *, check_sideways: bool
) -> ArrayLayout | None:
    """Return the layout of `count` pictures in a normalised array, or None if it is a table.

    Raise `AmbiguousError` if the user must choose. `check_sideways` also asks about flat pictures that seem to lie on
    their sides. `where` names the array in messages.
    """
    if options.read_as == "table":
        return None
    layouts = _layouts(array, count, options)
    required = options.read_as == "pictures" or options.shape or options.order or array.ndim > 2
    if not layouts:
        if options.shape or options.order:
            text = tr(
                "{where} is {sizes}, which gives no pictures of that shape and order.",
                where=where,
                sizes=format_shape(array.shape),
            )
        else:
            text = tr(
                "{where} is {sizes}, which gives no pictures unless their shape is given.",
                where=where,
                sizes=format_shape(array.shape),
            )
        if required:
            raise NbguiError(text, Remedy("shape"), Remedy("order"), Remedy("read_as", ("table",)))
        return None
    layout = _smoothest(layouts, array, options, where)
    sample = layout.sample(array)
    if (
        not required
        and count is None
        and layout.axis
        and not (picture_heuristics.is_smooth(sample) and len(array) >= 256)
    ):
        return None
    if not (required or picture_heuristics.is_smooth(sample) or picture_heuristics.has_pixel_values(sample)):
        rows = "\n".join("  ".join(f"{value:.4g}" for value in row[:8]) for row in sample.reshape(len(sample), -1)[:5])
        table = Reading(tr("A table of numbers"), replace(options, read_as="table"), text=rows)
        raise AmbiguousError(
            tr("{where} could be a table or pictures of {sizes}.", where=where, sizes=format_shape(layout.shape)),
            (table, layout.reading(array, options)),
            Remedy("read_as", ("table", "pictures")),
        )
    if (
        check_sideways
        and not options.order
        and "chw" in layout.order
        and array.ndim == 2
        and picture_heuristics.is_sideways(sample)
    ):
        raise _ambiguous_error([replace(layout, order=layout.order.replace("hw", "wh")), layout], array, options, where)
    return layout


def _smoothest(layouts: list[ArrayLayout], array: NDArray, options: ReadOptions, where: str) -> ArrayLayout:
    """Return the layout in which neighbouring pixels are most alike, as they are only in the right one.

    Without a clear winner, a square or the first, most usual layout is taken, or `AmbiguousError` is raised.
    """
    if len(layouts) == 1:
        return layouts[0]
    usual = layouts[0]
    roughness = {layout: picture_heuristics.roughness(layout.sample(array)) for layout in layouts}
    best = min(layouts, key=roughness.__getitem__)
    rivals = [layout for layout in layouts if roughness[layout] * _WINNER_RATIO <= roughness[best]]
    if len(rivals) == 1:
        return best
    squares = [layout for layout in rivals if layout.shape[0] == layout.shape[1]]
    if array.ndim > 2 and len(squares) == 1:
        return squares[0]
    another_axis = array.ndim > 2 and any(layout.axis != usual.axis for layout in rivals)
    if roughness[best] >= _RIVAL_RATIO * roughness[usual] and not another_axis:
        return usual
    raise _ambiguous_error(rivals, array, options, where)


def _ambiguous_error(layouts: list[ArrayLayout], array: NDArray, options: ReadOptions, where: str) -> AmbiguousError:
    return AmbiguousError(
        tr("The pictures in {where} can be read in more than one way.", where=where),
        tuple(layout.reading(array, options) for layout in layouts),
        Remedy("order", tuple(layout.order for layout in layouts)),
    )


def _layouts(array: NDArray, count: int | None, options: ReadOptions) -> list[ArrayLayout]:
    """Return the layouts that fit the array's shape and the options, the most usual first."""
    shape, order = options.picture_shape, options.axes
    layouts = _flat_layouts(array.shape, shape, order) if array.ndim == 2 else _stack_layouts(array.shape, order)
    return [
        layout
        for layout in layouts
        if count in (None, array.shape[layout.axis])
        and layout.shape[2] in _CHANNELS
        and (not shape or layout.shape[: len(shape)] == shape)
        and ("n" not in order or (layout.axis == 0) == (order[0] == "n"))
    ]


def _flat_layouts(sizes: tuple[int, ...], wanted: tuple[int, ...], order: str) -> list[ArrayLayout]:
    layouts = []
    for axis in () if "n" in order[1:-1] else (0, 1):
        length = sizes[1 - axis]
        for channels in _CHANNELS if wanted else (1, 3):
            height, width = wanted[:2] or (math.isqrt(length // channels),) * 2
            if height * width * channels == length and (wanted or height >= SMALLEST_SIZE):
                guesses = ["chw", *["hwc"] * (channels > 1), *["cwh"] * (height != width)]
                for within in [order.replace("n", "")] if order else guesses:
                    layouts.append(ArrayLayout(f"{within}n" if axis else f"n{within}", axis, (height, width, channels)))
    return layouts


def _stack_layouts(sizes: tuple[int, ...], wanted: str) -> list[ArrayLayout]:
    if len(sizes) > 4:
        return []
    lone = sizes[0] == 1 and (len(sizes) == 3 or sizes[3] in _CHANNELS)
    orders = _STACK_ORDERS[len(sizes)][: 1 if lone else None]
    if wanted:
        within = wanted if len(sizes) == 4 else wanted.replace("c", "")
        orders = (within,) if "n" in within else (f"n{within}", f"{within}n")
    layouts = []
    for order in orders:
        size = {"c": 1} | dict(zip(order, sizes, strict=True))
        whole = order if "c" in order else order.replace("n", "nc") if order[0] == "n" else f"c{order}"
        layouts.append(ArrayLayout(whole, order.index("n"), (size["h"], size["w"], size["c"])))
    return layouts
