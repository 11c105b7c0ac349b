"""How a data set's stored values became pictures. A model keeps this, to read new samples in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.data.levels import Levels, checked_levels

TURNS = (0, 90, 180, 270)


@dataclass(frozen=True)
class Conventions:
    """Every field is a JSON value with a default, because the model file stores them by name."""

    whole_levels: Levels | None = None
    """Black and white in picture files that hold whole numbers of more than 8 bits."""
    float_levels: Levels | None = None
    """Black and white in picture files that hold floats."""
    array_levels: Levels | None = None
    """Black and white in arrays. This field and those below it are set only where the data set is an array."""
    sizes: tuple[int, ...] = ()
    """The shape of one sample as it is stored."""
    shape: str | None = None
    order: str | None = None
    """`shape` and `order` are as in `ReadOptions`, and tell how such a sample became a picture."""
    layout_chosen: bool = False
    """Whether the user gave the shape or the order. Only then are they applied to new arrays."""
    turn: int = 0
    """Degrees clockwise, after any mirroring."""
    mirror: bool = False

    def __post_init__(self) -> None:
        """Raises `ValueError` or `TypeError` for what a damaged file may hold."""
        for name in ("whole_levels", "float_levels", "array_levels"):
            if (levels := getattr(self, name)) is not None:
                object.__setattr__(self, name, checked_levels(*levels))
        object.__setattr__(self, "sizes", tuple(map(int, self.sizes)))
        if self.turn not in TURNS or not all(isinstance(text, str | None) for text in (self.shape, self.order)):
            raise ValueError("the conventions are impossible")

    def file_levels(self, low: float, high: float, floats: bool) -> Levels:
        """Black and white for a picture file of more than 8 bits, whose values run from `low` to `high`."""
        same, other = (self.float_levels, self.whole_levels) if floats else (self.whole_levels, self.float_levels)
        own = Levels.holding(low, high, floats=floats)
        return same or (other if other and not other.is_eight_bit and own != (0, 1) else own)


def on_one_scale(spans: Sequence[tuple[float, float, bool]]) -> Conventions:
    """The scale for files with these least and greatest values, each of floats or not.

    Floats and whole numbers share it too, unless the floats are plainly shares of white.
    """

    def levels(*kinds: bool) -> Levels | None:
        chosen = np.array([(low, high) for low, high, floats in spans if floats in kinds])
        return Levels.of_data_set(chosen.min(), chosen.max(), floats=True in kinds) if len(chosen) else None

    whole, floats = levels(False), levels(True)
    if whole and floats and floats.white > 1:
        whole = floats = levels(False, True)
    return Conventions(whole_levels=whole, float_levels=floats)


RELEASE_1 = Conventions(whole_levels=Levels(0, 65535))
"""How pictures were read for a model file of version 1."""


def oriented(pictures: NDArray, turn: int, mirror: bool) -> NDArray:
    """N × H × W × C pictures mirrored left to right, and then turned clockwise."""
    return np.rot90(pictures[:, :, ::-1] if mirror else pictures, -turn // 90, axes=(1, 2))
