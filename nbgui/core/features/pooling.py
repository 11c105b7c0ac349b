"""Features that measure something at every position of a picture, then average it over a grid of regions.

An average hands its evidence on to the positions that it came from, in proportion to what each put in.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Floats32, Pixels, Rows
from nbgui.core.data.pictures import Frame
from nbgui.core.features.stage import Features, Place, Trace, longest, sized

_POWER = 0.4
"""The exponent that averages are raised to, which makes their spread within a class more Gaussian."""
_PHOTO_SIDE = 64
_LONGEST_MEASURED = 96
_CACHED_VALUES = 2**19


@cache
def windows(count: int, length: int) -> Floats32:
    """Return `count` × `length` weights: overlapping triangular windows along a line. Each row adds up to 1."""
    gaps = (2 * np.arange(length) + 1) * count - (2 * np.arange(count)[:, None] + 1) * length
    weights = np.maximum(2 * max(count, length) - np.abs(gaps), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def resample(maps: NDArray, height: int, width: int) -> NDArray:
    """Return N × h × w × F maps at another height and width, by triangular windows."""
    count, old_height, old_width, depth = maps.shape
    if (old_height, old_width) == (height, width):
        return maps
    rows = windows(height, old_height) @ maps.reshape(count, old_height, -1)
    return windows(width, old_width) @ rows.reshape(count, height, old_width, depth)


def shrunk(pixels: Pixels, factor: int) -> Floats32:
    """Return the pictures as floats, `factor` times smaller, and smaller still if they are large."""
    _, height, width, _ = pixels.shape
    factor *= math.ceil(max(height, width) / _LONGEST_MEASURED)
    return resample(pixels.astype(np.float32), math.ceil(height / factor), math.ceil(width / factor))


def brightness(planes: Floats32) -> Floats32:
    """Return the mean of the channels: N × h × w, from N × h × w × channels."""
    channels = planes.shape[3]
    return sum((planes[..., channel] for channel in range(1, channels)), planes[..., 0]) / channels


@dataclass(frozen=True, eq=False)
class Layer(ABC):
    """A set of local measures that `PooledFeatures` takes at every position and averages over a grid.

    A subclass defines `depth`, `measure` and `describe`.

    Attributes
    ----------
    shrink : int
        How many times smaller the picture is made first.
    grid : int
        The number of regions along each side.
    depth : int
        The number of measures at each position.
    """

    shrink: int
    grid: int

    @property
    @abstractmethod
    def depth(self) -> int: ...

    @abstractmethod
    def measure(self, planes: Floats32) -> Floats32:
        """Compute the feature maps of a batch of pictures.

        Parameters
        ----------
        planes : float32 array of shape (n, h, w, channels)
            The shrunk pictures, from 0 to 255.

        Returns
        -------
        float32 array of shape (n, h, w, depth)
            Each measure at each position. None is below 0.
        """

    @abstractmethod
    def describe(self, measure: int) -> str:
        """Return the translated name of one measure."""

    def draw(self, measure: int) -> Pixels | None:
        """Return a small picture of what one measure responds to, or None if it has none."""
        return None

    def turned(self) -> tuple[Rows, Rows]:
        """Return which measure each one becomes when the picture is mirrored, and when it is transposed."""
        return np.arange(self.depth), np.arange(self.depth)

    def usual(self) -> Floats32:
        """Return where each measure tends to be found in training: a coarse h × w × depth map, above 0 everywhere."""
        return np.ones((1, 1, self.depth), np.float32)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.grid, self.grid, self.depth

    def maps(self, pixels: Pixels) -> Iterator[Floats32]:
        """Shrink the pictures and yield their `measure`, for as few at a time as stay in the processor's cache."""
        planes = shrunk(pixels, self.shrink)
        step = max(1, _CACHED_VALUES // (math.prod(planes.shape[1:3]) * self.depth))
        return (self.measure(planes[start : start + step]) for start in range(0, len(planes), step))


@dataclass(frozen=True, eq=False)
class _Attribution:
    """An amount for each feature of one layer, shared among the positions as `maps` went into the averages."""

    maps: Floats32
    amounts: Floats
    """The amounts to share: grid × grid × depth."""

    @cached_property
    def _windows(self) -> tuple[Floats, Floats]:
        rows, columns = (windows(len(self.amounts), side).astype(np.float64) for side in self.maps.shape[:2])
        return rows, columns

    @cached_property
    def _rates(self) -> Floats:
        averages = resample(self.maps[None], *self.amounts.shape[:2])[0]
        return self.amounts / np.where(averages > 0, averages, np.inf)

    def over(self, frame: Frame) -> Floats:
        """Return each pixel's share of all the amounts together."""
        height, width, depth = self.maps.shape
        by_region = (self.maps.reshape(-1, depth) @ self._rates.reshape(-1, depth).T).reshape(height, width, -1)
        weights = np.einsum("ay,bx->yxab", *self._windows).reshape(by_region.shape)
        return _upsampling(height, frame.height).T @ (by_region * weights).sum(axis=2) @ _upsampling(width, frame.width)

    def at(self, frame: Frame, y: int, x: int) -> Floats:
        """Return in proportion one pixel's share of each amount; NaN where the region does not reach it."""
        height, width, _ = self.maps.shape
        row, column = y * height // frame.height, x * width // frame.width
        weights = np.outer(self._windows[0][:, row], self._windows[1][:, column])[..., None]
        return np.where(weights > 0, weights * self._rates * self.maps[row, column] * height * width, np.nan)


@cache
def _upsampling(positions: int, pixels: int) -> Floats:
    """Return the positions × pixels matrix that shares each position among the pixels that it was measured from."""
    weights = windows(positions, pixels).astype(np.float64)
    weights = np.array([np.convolve(np.pad(row, 1, "edge"), (1, 2, 1), "valid") for row in weights])
    return weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class _PooledTrace(Trace):
    features: "PooledFeatures"
    maps: tuple[Floats32, ...]

    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        frame, layers = self.features.frame, self._attributions(weights, reference)
        return np.sum([own.over(frame) - usual.over(frame) for own, usual in layers], 0), {}

    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        place, layers = (self.features.frame, y, x), self._attributions(weights, reference)
        return np.concatenate([own.at(*place) - usual.at(*place) for own, usual in layers], None)

    def _attributions(self, weights: Floats, reference: Floats) -> Iterator[tuple[_Attribution, _Attribution]]:
        """Yield for each layer what this picture adds, and what is taken away for the reference."""
        own, usual = self.features.split(weights * self.values), self.features.split(weights * reference)
        for layer, maps, added, taken in zip(self.features.layers, self.maps, own, usual, strict=True):
            yield _Attribution(maps, added), _Attribution(resample(layer.usual()[None], *maps.shape[:2])[0], taken)


@dataclass(frozen=True, eq=False)
class PooledFeatures(Features):
    """The base class of features that average local measures over a grid. It provides their `Trace`.

    A subclass defines `name`, `title`, `cost`, `seconds` and `layers`.

    Attributes
    ----------
    frame : Frame
        The shape of the pictures that it reads.
    layers : tuple of Layer
        The features come layer after layer, and within each by the region's row, its column, then the measure.
    dtype : type, default float32
        The type of the values.
    """

    dtype: ClassVar[type] = np.float32

    @property
    @abstractmethod
    def layers(self) -> tuple[Layer, ...]: ...

    @classmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        return sized(natural, channels, settings, min(longest(natural), _PHOTO_SIDE) if natural else _PHOTO_SIDE)

    @cached_property
    def _ends(self) -> Rows:
        return np.cumsum([math.prod(layer.shape) for layer in self.layers])

    @property
    def width(self) -> int:
        return int(self._ends[-1])

    def split(self, values: NDArray) -> list[NDArray]:
        """Return one row of features as a grid × grid × depth array for each layer."""
        parts = np.split(values, self._ends[:-1])
        return [part.reshape(layer.shape) for part, layer in zip(parts, self.layers, strict=True)]

    def transform(self, batch: Pixels) -> NDArray:
        layers = [np.concatenate([self._pool(layer, maps) for maps in layer.maps(batch)]) for layer in self.layers]
        return np.concatenate(layers, axis=1)

    def trace(self, pixels: Pixels) -> Trace:
        maps = [next(layer.maps(pixels[None])) for layer in self.layers]
        values = np.concatenate([self._pool(layer, each)[0] for layer, each in zip(self.layers, maps, strict=True)])
        return _PooledTrace(values, self, tuple(each[0] for each in maps))

    def _pool(self, layer: Layer, maps: Floats32) -> NDArray:
        return (resample(maps, layer.grid, layer.grid) ** _POWER).astype(self.dtype).reshape(len(maps), -1)

    @cached_property
    def shared_weight_groups(self) -> tuple[Rows, ...]:
        """Two ways to tie weights: mirror images, or all eight orientations, for things seen from above."""
        same = np.arange(self.width)
        grids = [(grid, *layer.turned()) for grid, layer in zip(self.split(same), self.layers, strict=True)]
        mirrored = np.concatenate([grid[:, ::-1, mirror] for grid, mirror, _ in grids], None)
        swapped = np.concatenate([grid.swapaxes(0, 1)[..., swap] for grid, _, swap in grids], None)
        turns = [same]
        for step in (mirrored, swapped) * 4:
            turns.append(turns[-1][step])
        return tuple(np.unique(np.sort(np.stack(turns[:count], axis=1)), axis=0) for count in (2, 8))

    def describe(self, index: int) -> str:
        layer, row, column, measure = self._locate(index)
        return tr(
            "{measure}, in row {row} and column {column} of {grid}",
            measure=layer.describe(measure),
            row=row + 1,
            column=column + 1,
            grid=layer.grid,
        )

    def draw(self, index: int) -> Pixels | None:
        layer, _, _, measure = self._locate(index)
        return layer.draw(measure)

    def place(self, index: int) -> Place:
        layer, row, column, _ = self._locate(index)
        (top, bottom), (left, right) = (
            (cell * side // layer.grid, math.ceil((cell + 1) * side / layer.grid))
            for cell, side in ((row, self.frame.height), (column, self.frame.width))
        )
        return top, left, bottom - top, right - left

    def _locate(self, index: int) -> tuple[Layer, int, int, int]:
        number = int(np.searchsorted(self._ends, index, side="right"))
        layer = self.layers[number]
        row, column, measure = np.unravel_index(index - self._ends[number] + math.prod(layer.shape), layer.shape)
        return layer, int(row), int(column), int(measure)
