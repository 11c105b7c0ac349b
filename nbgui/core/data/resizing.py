"""Shrinking pictures and bringing them to a frame, in the same way for files and arrays."""

from typing import TYPE_CHECKING

import numpy as np

from nbgui.core.base.types import Pixels
from nbgui.core.data.pictures import Frame

if TYPE_CHECKING:
    from PIL.Image import Image

MINIATURE_SIDE = 64


def shrink(pixels: Pixels, side: int, *, longer: bool = False) -> Pixels:
    """Return the whole picture with its shorter (or longer) side at most `side` pixels."""
    if (max if longer else min)(pixels.shape[:2]) <= side:
        return pixels
    return to_pixels(shrink_image(to_image(pixels), side, longer))


def working_side(frame: Frame) -> int:
    """Return the shorter side that a picture is shrunk to on its way to a frame. Small frames share one miniature."""
    return max(MINIATURE_SIDE, frame.height, frame.width)


def to_frame(pixels: Pixels, frame: Frame) -> Pixels:
    """Return the picture in that frame: cropped to its middle, or padded with its own edge colour."""
    from PIL import Image, ImageOps

    if pixels.shape == frame.shape:
        return pixels
    image = to_image(pixels).convert("L" if frame.channels == 1 else "RGB")
    if frame.fit == "crop":
        return to_pixels(ImageOps.fit(image, (frame.width, frame.height), Image.Resampling.LANCZOS))
    scale = min(frame.width / image.width, frame.height / image.height)
    inner = to_pixels(image.resize(_scaled(image.size, scale), Image.Resampling.LANCZOS))
    edge = np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]])
    framed = np.full(frame.shape, np.median(edge, axis=0), np.uint8)
    top, left = (frame.height - inner.shape[0]) // 2, (frame.width - inner.shape[1]) // 2
    framed[top : top + inner.shape[0], left : left + inner.shape[1]] = inner
    return framed


def shrink_image(image: "Image", side: int, longer: bool) -> "Image":
    from PIL import Image

    return image.resize(shrunk_size(image.size, side, longer), Image.Resampling.LANCZOS, reducing_gap=3)


def shrunk_size(size: tuple[int, int], side: int, longer: bool) -> tuple[int, int]:
    return _scaled(size, min(1, side / (max if longer else min)(size)))


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def to_image(pixels: Pixels) -> "Image":
    from PIL import Image

    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def to_pixels(image: "Image") -> Pixels:
    return np.atleast_3d(np.asarray(image))
