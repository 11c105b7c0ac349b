"""Reading pictures of high bit depth: more than 8 bits, floats or extra bands, which Pillow would cut down."""

from dataclasses import dataclass
from functools import cached_property
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Pixels
from nbgui.core.data.levels import Levels

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

ORIENTATION_TAG = 0x0112
_PHOTOMETRIC_TAG = 0x0106
WHITE_IS_ZERO = 0
_NO_DATA = -9999  # Maps mark missing values with this, or with something lower.
_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B"}


class Span(NamedTuple):
    """The least and the greatest value of a picture, and whether its values are floats."""

    low: float
    high: float
    floats: bool


@dataclass(frozen=True, eq=False)
class DeepPicture:
    """A picture at its full bit depth. `values` are H × W × 1 or 3, and `opacity` is H × W × 1 in their type."""

    values: NDArray
    opacity: NDArray | None = None
    white_is_zero: bool = False
    orientation: object = None

    @cached_property
    def span(self) -> Span | None:
        """The range of the values, or None for 8 bits, which need no scaling."""
        values, floats = self.values, self.values.dtype.kind == "f"
        if values.dtype == np.uint8:
            return None
        present = values[np.isfinite(values) & (values > _NO_DATA)] if floats else values
        return Span(float(present.min()), float(present.max()), floats) if present.size else Span(0, 0, floats)

    def pixels(self, levels: Levels) -> Pixels:
        """Return the picture scaled to 8 bits by `levels`, and composited over white."""
        pixels = levels.to_pixels(self.values)
        pixels = 255 - pixels if self.white_is_zero else pixels
        if self.opacity is None:
            return pixels
        full = np.iinfo(self.opacity.dtype).max if self.opacity.dtype.kind in "iu" else 1
        opacity = Levels(0, min(full, max(levels.white, float(self.opacity.max())))).to_pixels(self.opacity)
        return Levels(0, 255).to_pixels(np.dstack([pixels, opacity]))


def from_pillow(image: "ImageFile", file: IO[bytes]) -> DeepPicture | None:
    """Return the full values of a picture that Pillow has opened from `file` and not yet loaded; None for 8 bits."""
    if image.mode.startswith(("I", "F")):
        values = np.atleast_3d(np.asarray(image))
        clear = image.info.get("transparency")
        opacity = None if clear is None else (values != clear).astype(np.float32)
        return DeepPicture(values, opacity, getattr(image, "tag_v2", {}).get(_PHOTOMETRIC_TAG) == WHITE_IS_ZERO)
    low_bytes = _low_bytes(image, file)
    if low_bytes is None:
        return None
    values = np.asarray(image).astype(np.uint16) << 8 | low_bytes
    return DeepPicture(values[:, :, :3], values[:, :, 3:] if image.mode == "RGBA" else None)


def _low_bytes(image: "ImageFile", file: IO[bytes]) -> NDArray | None:
    """Return the low bytes of a 16-bit colour picture, or None for any other.

    Pillow keeps only the high bytes, so the file is decoded again in the other byte order.
    """
    from PIL import Image

    arguments = image.tile[0].args if image.format in ("PNG", "TIFF") and image.tile else None
    mode, _, packing = str(arguments[0] if isinstance(arguments, tuple) else arguments).partition(";")
    if mode not in ("RGB", "RGBA") or packing not in _OTHER_BYTE or "transparency" in image.info:
        return None
    other = f"{mode};{_OTHER_BYTE[packing]}"
    with Image.open(file, formats=[str(image.format)]) as again:
        again.tile = [
            tile._replace(args=(other, *tile.args[1:]) if isinstance(tile.args, tuple) else other)
            for tile in again.tile
        ]
        return np.asarray(again)
