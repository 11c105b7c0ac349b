"""The curves that a picture model can show, whether or not it multiplies them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.likelihood import Likelihood
from nbgui.core.data.pictures import Frame
from nbgui.core.features.stage import Features, Place, Stage

_DESCRIBING_CURVES = 2_000_000


@dataclass(frozen=True, eq=False)
class Space:
    """The values that one stage makes, with each class's curves over them."""

    stage: Stage
    kept: Likelihood
    used: bool
    """The model multiplies these curves; those of the other spaces only describe its inputs."""

    @property
    def name(self) -> str:
        return self.stage.name

    @property
    def title(self) -> str:
        return tr(self.stage.title)

    @property
    def kept_width(self) -> int:
        return self.stage.width

    @cached_property
    def curves(self) -> Likelihood:
        return self.kept

    def describe(self, index: int) -> str:
        return self.stage.describe(index)

    def draw(self, index: int) -> Pixels | None:
        return self.stage.draw(index)

    def place(self, index: int) -> Place | None:
        return self.stage.place(index)


class InputPixels(Space):
    """The pixels of a model of other features. Where not every pixel's curves are kept, it has a neighbour's."""

    stage: Features

    @property
    def kept_width(self) -> int:
        return int(self._sources.max()) + 1

    @cached_property
    def curves(self) -> Likelihood:
        if self.kept_width == self.stage.width:
            return self.kept
        mean, var = (each.astype(np.float32)[:, self._sources] for each in (self.kept.mean, self.kept.bells.var))
        return Curves(mean, var, var, self.kept.active[self._sources], self.kept.separation[self._sources])  # type: ignore[arg-type]

    @cached_property
    def _sources(self) -> np.ndarray:
        frame = self.stage.frame
        stride = pixel_stride(frame, len(self.kept.mean))
        y, x, channel = np.indices(frame.shape).reshape(3, -1)
        return (y // stride * math.ceil(frame.width / stride) + x // stride) * frame.channels + channel


def pixel_stride(frame: Frame, classes: int) -> int:
    """With many classes and large pictures, curves that only describe would be most of the model: keep every nth."""
    return math.ceil(math.sqrt(classes * math.prod(frame.shape) / _DESCRIBING_CURVES))
