"""How an array holds its samples: along which axis, and as rows of a table or as pictures in which order."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import SMALLEST_SIZE
from nbgui.core.base.types import Pixels
from nbgui.core.io.arrays import looks
from nbgui.core.io.arrays.variables import dimensions
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

Shape = tuple[int, int, int]

_CHANNELS = (1, 3, 4)
_FLAT_ORDERS = {"chw": "Row by row", "hwc": "Row by row, colours interleaved", "cwh": "Column by column"}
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
        return looks.finite(self.pictures(array, np.linspace(0, count - 1, most).astype(np.intp)))

    def preview(self, array: NDArray) -> Pixels:
        sample = self.sample(array, _PREVIEWED)
        return looks.to_pixels(sample, looks.Range.of(sample))

    def reading(self, array: NDArray, options: ReadOptions) -> Reading:
        how = _FLAT_ORDERS.get(self.order.replace("n", ""), self.order) if array.ndim == 2 else f"Axes {self.order}"
        title = f"{array.shape[self.axis]} pictures of {dimensions(self.shape)}: {how.lower()}"
        shape = "x".join(map(str, self.shape))
        return Reading(title, replace(options, read_as="pictures", order=self.order, shape=shape), self.preview(array))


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
    return min(layouts, key=lambda layout: looks.roughness(layout.sample(array))).preview(array) if layouts else None


def choose_layout(
    array: NDArray, count: int | None, options: ReadOptions, where: str, *, doubt_upright: bool
) -> ArrayLayout | None:
    """How a tidy array holds `count` pictures, or None where it is a table."""
    if options.read_as == "table":
        return None
    layouts = _layouts(array, count, options)
    insisted = options.read_as == "pictures" or options.shape or options.order or array.ndim > 2
    if not layouts:
        if insisted:
            raise NbguiError(
                f"{where} is {dimensions(array.shape)}, which gives no pictures"
                f"{' of that shape and order' if options.shape or options.order else ''}: "
                "say how they lie with --shape HxWxC and --order, or use --as table."
            )
        return None
    layout = _smoothest(layouts, array, options, where)
    sample = layout.sample(array)
    if not insisted and count is None and layout.axis and not (looks.is_smooth(sample) and len(array) >= 256):
        return None
    if not (insisted or looks.is_smooth(sample) or looks.has_pixel_values(sample)):
        rows = "\n".join("  ".join(f"{value:.4g}" for value in row[:8]) for row in sample.reshape(len(sample), -1)[:5])
        table = Reading("A table of numbers", replace(options, read_as="table"), text=rows)
        raise AmbiguousError(
            f"{where} could be a table or pictures of {dimensions(layout.shape)}: "
            "choose with --as table or --as pictures.",
            (table, layout.reading(array, options)),
        )
    if doubt_upright and not options.order and "chw" in layout.order and array.ndim == 2 and looks.is_sideways(sample):
        raise _ask([replace(layout, order=layout.order.replace("hw", "wh")), layout], array, options, where)
    return layout


def _smoothest(layouts: list[ArrayLayout], array: NDArray, options: ReadOptions, where: str) -> ArrayLayout:
    """Neighbouring pixels are alike only in the right layout. Where that shows nothing, the usual one stands."""
    if len(layouts) == 1:
        return layouts[0]
    usual = layouts[0]
    roughness = {layout: looks.roughness(layout.sample(array)) for layout in layouts}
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
    flags = " or ".join(f"--order {layout.order}" for layout in layouts)
    return AmbiguousError(
        f"The pictures in {where} can be read in more than one way: choose with {flags}.",
        tuple(layout.reading(array, options) for layout in layouts),
    )


def _layouts(array: NDArray, count: int | None, options: ReadOptions) -> list[ArrayLayout]:
    """Those that fit the sizes and the options, the most usual first."""
    shape, order = _parse_shape(options.shape), _parse_order(options.order)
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


def _parse_shape(text: str | None) -> tuple[int, ...]:
    if text is None:
        return ()
    if not re.fullmatch(r"\s*[1-9]\d{0,8}(\s*[x×,*]\s*[1-9]\d{0,8}){1,2}\s*", text.lower()):
        raise NbguiError(f"--shape takes a height, a width and perhaps channels, such as 32x32x3, not {text}.")
    return tuple(map(int, re.findall(r"\d+", text)))


def _parse_order(text: str | None) -> str:
    """With c, which a grey picture's order may leave out."""
    if text is None:
        return ""
    order = text.lower()
    if len(set(order)) < len(order) or not {"h", "w"} <= set(order) <= set("nchw"):
        raise NbguiError(f"--order takes the axes n, c, h and w, slowest first, such as nchw, not {text}.")
    return order if "c" in order else re.sub("(?=[hw])", "c", order, count=1)
