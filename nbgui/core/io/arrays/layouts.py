"""How an array holds its samples: along which axis, and as rows of a table or as pictures in which order."""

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
from nbgui.core.io.arrays.variables import dimensions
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
# A reading whose roughness is below these shares of the usual reading's is the right one, or is a rival to it.
_CLEARLY, _PERHAPS = 0.75, 0.93


@dataclass(frozen=True)
class ArrayLayout:
    """`order` names all four axes, slowest first, `axis` is the array's axis of samples, and `shape` is H, W and C."""

    order: str
    axis: int
    shape: Shape

    def pictures(self, array: NDArray, rows: slice | NDArray) -> NDArray:
        """Those samples as N × H × W × C, in the array's own type."""
        within = self.order.replace("n", "")
        sizes = dict(zip("hwc", self.shape, strict=True))
        chosen = np.moveaxis(array, self.axis, 0)[rows]
        stack = chosen.reshape(-1, *(sizes[letter] for letter in within))
        return stack.transpose(0, *(1 + within.index(letter) for letter in "hwc"))

    def sample(self, array: NDArray, most: int = _SAMPLED) -> NDArray[np.float32]:
        count = array.shape[self.axis]
        most = min(most, count, max(1, 2**21 // math.prod(self.shape)))
        return finite(self.pictures(array, np.linspace(0, count - 1, most).astype(np.intp)))

    def preview(self, array: NDArray) -> Pixels:
        sample = self.sample(array, _PREVIEWED)
        return Levels.of_data_set(*picture_heuristics.extremes(sample), floats=True).to_pixels(sample)

    def reading(self, array: NDArray, options: ReadOptions) -> Reading:
        chosen = replace(options, read_as="pictures", order=self.order, shape=self.shape_text)
        return Reading(self.title(flat=array.ndim == 2), chosen, self.preview(array))

    @property
    def shape_text(self) -> str:
        return "x".join(map(str, self.shape))

    def title(self, *, flat: bool) -> str:
        if flat and (title := _FLAT_ORDERS.get(self.order.replace("n", ""))):
            return tr(title, shape=dimensions(self.shape))
        return tr("Pictures of {shape}, with the axes {order}", shape=dimensions(self.shape), order=self.order)


def tidy(array: NDArray, count: int | None) -> NDArray:
    """With two axes or more, and no inner axis of length one beyond those. A lone picture gains an axis of samples."""
    if array.ndim < 2:
        return array.reshape(-1, 1) if count == array.size else array.reshape(1, -1)
    while array.ndim > 2 and 1 in array.shape[1:]:
        array = array.squeeze(array.shape.index(1, 1))
    return array[np.newaxis] if array.ndim == 3 and array.shape[2] == 3 and count is None else array


def sample_axis(array: NDArray, count: int | None) -> int | None:
    """The axis of a tidy array that could run over that many samples."""
    axes = (0, 3, 2) if array.ndim == 4 else (0, array.ndim - 1)
    return next((axis for axis in axes if count in (None, array.shape[axis])), None)


def preview(array: NDArray) -> Pixels | None:
    """A few of the array's pictures in their likeliest layout, if it may hold pictures."""
    array = tidy(array, None)
    layouts = _layouts(array, None, ReadOptions())
    return (
        min(layouts, key=lambda layout: picture_heuristics.roughness(layout.sample(array))).preview(array)
        if layouts
        else None
    )


def choose_layout(
    array: NDArray, count: int | None, options: ReadOptions, where: str, *, doubt_upright: bool
) -> ArrayLayout | None:
    """How a tidy array holds `count` pictures, or None where it is a table."""
    if options.read_as == "table":
        return None
    layouts = _layouts(array, count, options)
    insisted = options.read_as == "pictures" or options.shape or options.order or array.ndim > 2
    if not layouts:
        if options.shape or options.order:
            text = tr(
                "{where} is {sizes}, which gives no pictures of that shape and order.",
                where=where,
                sizes=dimensions(array.shape),
            )
        else:
            text = tr(
                "{where} is {sizes}, which gives no pictures unless their shape is given.",
                where=where,
                sizes=dimensions(array.shape),
            )
        if insisted:
            raise NbguiError(text, Remedy("shape"), Remedy("order"), Remedy("read_as", ("table",)))
        return None
    layout = _smoothest(layouts, array, options, where)
    sample = layout.sample(array)
    if (
        not insisted
        and count is None
        and layout.axis
        and not (picture_heuristics.is_smooth(sample) and len(array) >= 256)
    ):
        return None
    if not (insisted or picture_heuristics.is_smooth(sample) or picture_heuristics.has_pixel_values(sample)):
        rows = "\n".join("  ".join(f"{value:.4g}" for value in row[:8]) for row in sample.reshape(len(sample), -1)[:5])
        table = Reading(tr("A table of numbers"), replace(options, read_as="table"), text=rows)
        raise AmbiguousError(
            tr("{where} could be a table or pictures of {sizes}.", where=where, sizes=dimensions(layout.shape)),
            (table, layout.reading(array, options)),
            Remedy("read_as", ("table", "pictures")),
        )
    if (
        doubt_upright
        and not options.order
        and "chw" in layout.order
        and array.ndim == 2
        and picture_heuristics.is_sideways(sample)
    ):
        raise _ask([replace(layout, order=layout.order.replace("hw", "wh")), layout], array, options, where)
    return layout


def _smoothest(layouts: list[ArrayLayout], array: NDArray, options: ReadOptions, where: str) -> ArrayLayout:
    """Neighbouring pixels are alike only in the right layout. Where that shows nothing, the usual one stands."""
    if len(layouts) == 1:
        return layouts[0]
    usual = layouts[0]
    roughness = {layout: picture_heuristics.roughness(layout.sample(array)) for layout in layouts}
    best = min(layouts, key=roughness.__getitem__)
    rivals = [layout for layout in layouts if roughness[layout] * _CLEARLY <= roughness[best]]
    if len(rivals) == 1:
        return best
    squares = [layout for layout in rivals if layout.shape[0] == layout.shape[1]]
    if array.ndim > 2 and len(squares) == 1:
        return squares[0]
    another_axis = array.ndim > 2 and any(layout.axis != usual.axis for layout in rivals)
    if roughness[best] >= _PERHAPS * roughness[usual] and not another_axis:
        return usual
    raise _ask(rivals, array, options, where)


def _ask(layouts: list[ArrayLayout], array: NDArray, options: ReadOptions, where: str) -> AmbiguousError:
    return AmbiguousError(
        tr("The pictures in {where} can be read in more than one way.", where=where),
        tuple(layout.reading(array, options) for layout in layouts),
        Remedy("order", tuple(layout.order for layout in layouts)),
    )


def _layouts(array: NDArray, count: int | None, options: ReadOptions) -> list[ArrayLayout]:
    """Those that fit the sizes and the options, the most usual first."""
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
