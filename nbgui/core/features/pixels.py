"""The simplest features: the pixels themselves, from 0 to 255."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Floats32, Pixels, Rows
from nbgui.core.data.pictures import Frame
from nbgui.core.features.stage import Features, Place, Trace, longest, sized
from nbgui.core.features.texture import texture

CHANNELS = (translatable("red"), translatable("green"), translatable("blue"))
_PHOTO_SIDE = 32
_LONGEST_WITH_LDA = 48


@dataclass(frozen=True, eq=False)
class _PixelTrace(Trace):
    frame: Frame

    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        return (weights * (self.values - reference)).reshape(self.frame.shape).sum(axis=2), {}

    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        here = np.arange(len(self.values)) // self.frame.channels == y * self.frame.width + x
        return np.where(here, weights * (self.values - reference), np.nan)


class RawPixels(Features):
    """Each pixel's channels as features. A feature's index is its flat index in height × width × channels."""

    name = "pixels"
    title = translatable("Pixels")
    cost = translatable("Instant and the easiest to follow, but the least accurate.")

    @classmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        side = longest(natural) if natural else _PHOTO_SIDE
        return sized(natural, channels, settings, min(side, _LONGEST_WITH_LDA) if settings.lda else side)

    @classmethod
    def seconds(cls, frame: Frame) -> float:
        return 3e-9 * math.prod(frame.shape)

    @property
    def width(self) -> int:
        return math.prod(self.frame.shape)

    def transform(self, batch: Pixels) -> Pixels:
        return batch.reshape(len(batch), self.width)

    def trace(self, pixels: Pixels) -> Trace:
        return _PixelTrace(pixels.ravel(), self.frame)

    @property
    def shared_weight_groups(self) -> tuple[Rows, ...]:
        indexes, half = np.arange(self.width).reshape(self.frame.shape), math.ceil(self.frame.width / 2)
        return (np.stack([indexes[:, :half].ravel(), indexes[:, ::-1][:, :half].ravel()], axis=1),)

    def novelty_features(self, values: NDArray, pixels: Callable[[], Pixels]) -> Floats32:
        return texture(values.reshape(-1, *self.frame.shape))

    def describe(self, index: int) -> str:
        y, x, channel = np.unravel_index(index, self.frame.shape)
        if self.frame.channels == 1:
            return tr("Row {row}, column {column}", row=y, column=x)
        return tr("Row {row}, column {column}, {colour}", row=y, column=x, colour=tr(CHANNELS[channel]))

    def place(self, index: int) -> Place:
        y, x = divmod(index // self.frame.channels, self.frame.width)
        return y, x, 1, 1
