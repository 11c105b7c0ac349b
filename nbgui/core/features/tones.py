"""Layers that count how much of a region has each brightness, colour and strength of contrast."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.types import Floats32, Pixels
from nbgui.core.features.pooling import Layer, brightness

OPPONENTS = (translatable("red against blue"), translatable("green against purple"))
_OPPONENT_MIX = np.array([[1, 0, -1], [-0.5, 1, -0.5]], np.float32)
_GREYS = np.linspace(0, 255, 12, dtype=np.float32)
_TINTS = np.linspace(-3, 3, 9, dtype=np.float32)
_TINT_UNIT = 8
"""Tints are binned by arcsinh(difference / this), because most are faint."""
_LOG_GRADIENTS = np.linspace(-0.5, 4, 10, dtype=np.float32)
_STEPS = 16
_SWATCH = 8


def opponent(planes: Floats32, axis: int) -> Floats32:
    """Return the N × h × w values along one of the opponent colour axes in `OPPONENTS`."""
    return planes @ _OPPONENT_MIX[axis]


def gradients(plane: Floats32) -> tuple[Floats32, Floats32]:
    """Return the central differences of N × h × w values, downward and to the right."""
    padded = np.pad(plane, ((0, 0), (1, 1), (1, 1)), "edge")
    return (padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]) / 2, (padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]) / 2


@cache
def _bin_table(count: int) -> Floats32:
    """Return what a value adds to each bin, for every `_STEPS`th of the way from one bin's centre to the next."""
    gaps = np.arange(_STEPS * (count - 1) + 1)[:, None] / _STEPS - np.arange(count)
    return np.maximum(1 - np.abs(gaps) / 1.5, 0).astype(np.float32)


def _soft_bins(plane: Floats32, centres: Floats32) -> Floats32:
    steps = (plane - centres[0]) * (_STEPS / (centres[1] - centres[0])) + 0.5
    return _bin_table(len(centres)).take(steps.astype(np.intp), axis=0, mode="clip")


@dataclass(frozen=True, eq=False)
class Tones(Layer):
    """A layer of soft histograms: of brightness, and then for colour pictures of the tint along each opponent axis."""

    channels: int

    @property
    def depth(self) -> int:
        return len(_GREYS) + (2 * len(_TINTS) if self.channels == 3 else 0)

    def measure(self, planes: Floats32) -> Floats32:
        axes = range(2 if self.channels == 3 else 0)
        tints = [_soft_bins(np.arcsinh(opponent(planes, axis) / _TINT_UNIT), _TINTS) for axis in axes]
        return np.concatenate([_soft_bins(brightness(planes), _GREYS), *tints], axis=3)

    def describe(self, measure: int) -> str:
        if measure < len(_GREYS):
            return tr("Brightness near {level:.0f}", level=_GREYS[measure])
        axis, level = self._tint(measure)
        return tr("Tint of {colours} near {level:+.0f}", colours=tr(OPPONENTS[axis]), level=level)

    def draw(self, measure: int) -> Pixels:
        if measure < len(_GREYS):
            return np.full((_SWATCH, _SWATCH, 1), _GREYS[measure], np.uint8)
        axis, level = self._tint(measure)
        mix = _OPPONENT_MIX[axis]
        return np.full((_SWATCH, _SWATCH, 3), 128 + level * mix / (mix @ mix), np.uint8)

    def _tint(self, measure: int) -> tuple[int, float]:
        axis, step = divmod(measure - len(_GREYS), len(_TINTS))
        return axis, _TINT_UNIT * float(np.sinh(_TINTS[step]))


class Contrasts(Layer):
    """A layer with a soft histogram of the logarithm of the brightness gradient's magnitude."""

    @property
    def depth(self) -> int:
        return len(_LOG_GRADIENTS)

    def measure(self, planes: Floats32) -> Floats32:
        down, right = gradients(brightness(planes))
        return _soft_bins(np.log(np.sqrt(down**2 + right**2) + 0.5), _LOG_GRADIENTS)

    def describe(self, measure: int) -> str:
        levels = np.exp(_LOG_GRADIENTS[measure]) - 0.5
        return tr("Contrast of about {levels:.2g} levels, at scale {scale}", levels=levels, scale=self.shrink)


def tone_layers(channels: int, grid: int) -> tuple[Layer, ...]:
    return Tones(2, grid, channels), *(Contrasts(shrink, grid) for shrink in (1, 2, 4))
