"""How a data set's stored values became pictures. A model keeps this, to read new samples in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.data.levels import Levels, checked_levels

TURNS = (0, 90, 180, 270)


@dataclass(frozen=True)
class Conventions:
    """The intensity scale, the layout and the orientation with which a data set's pictures were read.

    Every field is a JSON value with a default, because the model file stores them by name.
    """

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
    """The order of the axes. It and `shape` are as in `ReadOptions`, and tell how a sample became a picture."""
    layout_chosen: bool = False
    """Whether the user gave the shape or the order. Only then are they applied to new arrays."""
    turn: int = 0
    """The rotation in degrees clockwise, after any mirroring."""
    mirror: bool = False

    def __post_init__(self) -> None:
        """Normalise the fields, and raise `ValueError` or `TypeError` for what a damaged file may hold."""
        for name in ("whole_levels", "float_levels", "array_levels"):
            if (levels := getattr(self, name)) is not None:
                object.__setattr__(self, name, checked_levels(*levels))
        object.__setattr__(self, "sizes", tuple(map(int, self.sizes)))
        if self.turn not in TURNS or not all(isinstance(text, str | None) for text in (self.shape, self.order)):
            raise ValueError("the conventions are impossible")

    def file_levels(self, low: float, high: float, floats: bool) -> Levels:
        """Return black and white for a picture file of more than 8 bits, whose values run from `low` to `high`."""
        same, other = (self.float_levels, self.whole_levels) if floats else (self.whole_levels, self.float_levels)
        own = Levels.holding(low, high, floats=floats)
        return same or (other if other and not other.is_eight_bit and own != (0, 1) else own)


def shared_levels(spans: Sequence[tuple[float, float, bool]]) -> Conventions:
    """Return conventions that put picture files on one scale, given each one's minimum, maximum and `floats` flag.

    Files of floats and of whole numbers share the scale too, unless the floats' white is at most 1.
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
    """Return N × H × W × C pictures mirrored left to right if `mirror`, and then turned `turn` degrees clockwise."""
    return np.rot90(pictures[:, :, ::-1] if mirror else pictures, -turn // 90, axes=(1, 2))
