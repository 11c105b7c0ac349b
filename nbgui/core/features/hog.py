"""Histograms of oriented gradients (Dalal and Triggs, 2005), with thin lines, colour edges and tones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.data.pictures import Frame
from nbgui.core.features.pooling import Layer, PooledFeatures, brightness, windows
from nbgui.core.features.tones import OPPONENTS, gradients, opponent, tone_layers

_ANGLES = 256
_NEIGHBOURHOOD = 4
_FAINT = 5.0
"""A change of fewer grey levels than this is not strengthened by being the only one around."""
_LINE_THRESHOLD = 0.5
_LINE_STEPS = ((0, 1), (1, 1), (1, 0), (1, -1))
_LINE_NAMES = (
    translatable("Dark upright lines"),
    translatable("Dark rising lines"),
    translatable("Dark level lines"),
    translatable("Dark falling lines"),
    translatable("Light upright lines"),
    translatable("Light rising lines"),
    translatable("Light level lines"),
    translatable("Light falling lines"),
)
_DRAWN = np.linspace(-1, 1, 15)


def _local_contrast(strength: Floats32) -> Floats32:
    """Return the mean strength near each position, plus `_FAINT`: the divisor that normalises contrast."""
    _, height, width = strength.shape
    rows, columns = (
        windows(side, coarse := -(-side // _NEIGHBOURHOOD)) @ windows(coarse, side) for side in (height, width)
    )
    return rows @ strength @ columns.T + _FAINT


def _across(angle: float) -> np.ndarray:
    """Return for each point of a drawing its distance along a direction, clockwise from the right."""
    return (_DRAWN * np.cos(angle) + _DRAWN[:, None] * np.sin(angle))[..., None]


@dataclass(frozen=True, eq=False)
class Edges(Layer):
    """Gradient orientations in `directions` signed bins, clockwise from the right, then half as many unsigned ones."""

    directions: int
    axis: int | None = None
    """The index of the colour axis in `OPPONENTS` to measure; None for brightness."""

    @property
    def depth(self) -> int:
        return self.directions * 3 // 2

    def measure(self, planes: Floats32) -> Floats32:
        down, right = gradients(brightness(planes) if self.axis is None else opponent(planes, self.axis))
        strength = np.sqrt(down**2 + right**2)
        strength /= _local_contrast(strength)
        turn = np.rint(np.arctan2(down, right) * (_ANGLES / 2 / np.pi))
        amounts = self._table.take(turn.astype(np.intp) & (_ANGLES - 1), axis=0)
        amounts *= strength[..., None]
        return amounts

    @cached_property
    def _table(self) -> Floats32:
        """How a gradient at each angle is shared between the two nearest directions, in both sets of bins."""
        turns = np.arange(_ANGLES)[:, None] * self.directions / _ANGLES
        gaps = [(turns - np.arange(bins) + 1) % bins - 1 for bins in (self.directions, self.directions // 2)]
        return np.maximum(1 - np.abs(np.hstack(gaps)), 0).astype(np.float32)

    def turned(self) -> tuple[Rows, Rows]:
        count, bins = self.directions, np.arange(self.directions)
        mirror, swap = (
            np.append((about - bins) % count, count + (about - bins[: count // 2]) % (count // 2))
            for about in (count // 2, count // 4)
        )
        return mirror, swap

    def describe(self, measure: int) -> str:
        colours = None if self.axis is None else tr(OPPONENTS[self.axis])
        degrees = measure % self.directions * 360 / self.directions
        if measure < self.directions:
            angle = -degrees % 360
            if colours:
                return tr("Edges of {colours} that grow stronger toward {angle:g}°", colours=colours, angle=angle)
            return tr("Edges that grow stronger toward {angle:g}°", angle=angle)
        angle = (90 - degrees) % 180
        if colours:
            return tr("Edges of {colours} that run at {angle:g}°", colours=colours, angle=angle)
        return tr("Edges that run at {angle:g}°", angle=angle)

    def draw(self, measure: int) -> Pixels:
        across = _across(measure % self.directions * 2 * np.pi / self.directions)
        level = np.tanh(8 * across) if measure < self.directions else 2 * np.exp(-40 * across**2) - 1
        mix = (1,) if self.axis is None else ((1, 0, -1), (-1, 1, -1))[self.axis]
        return (128 + 110 * level * mix).astype(np.uint8)


class Lines(Layer):
    """A layer of ridge detectors: dark lines and then light ones, a pixel or two wide, in four directions."""

    @property
    def depth(self) -> int:
        return 2 * len(_LINE_STEPS)

    def measure(self, planes: Floats32) -> Floats32:
        plane = brightness(planes)
        _, height, width = plane.shape
        padded = np.pad(plane, ((0, 0), (1, 1), (1, 1)), "edge")

        def shifted(down: int, right: int) -> Floats32:
            return padded[:, 1 + down : 1 + down + height, 1 + right : 1 + right + width]

        bends = np.stack([shifted(y, x) + shifted(-y, -x) - 2 * plane for y, x in _LINE_STEPS])
        bends /= _local_contrast(np.abs(bends).mean(axis=0))
        return np.stack(list(np.maximum(np.concatenate([bends, -bends]) - _LINE_THRESHOLD, 0)), axis=3)

    def turned(self) -> tuple[Rows, Rows]:
        return np.array([0, 3, 2, 1, 4, 7, 6, 5]), np.array([2, 1, 0, 3, 6, 5, 4, 7])

    def describe(self, measure: int) -> str:
        return tr(_LINE_NAMES[measure])

    def draw(self, measure: int) -> Pixels:
        light, direction = divmod(measure, len(_LINE_STEPS))
        line = np.exp(-40 * _across(direction * np.pi / 4) ** 2)
        return (128 + (127 if light else -127) * line).astype(np.uint8)


class Hog(PooledFeatures):
    """Pooled edges and lines at two scales, then colour edges and tones. Nothing is learnt."""

    name = "hog"
    title = translatable("Edges and colours")
    cost = translatable("Quick, and far more accurate than pixels.")

    @classmethod
    def seconds(cls, frame: Frame) -> float:
        return 3e-7 * frame.height * frame.width

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        colour = [Edges(1, 4, 8, axis) for axis in range(len(OPPONENTS)) if self.frame.channels == 3]
        return Edges(1, 6, 16), Lines(1, 6), Edges(2, 4, 16), Lines(2, 4), *colour, *tone_layers(self.frame.channels, 4)
