"""Turning video's brightness and colour-difference planes (Y'CbCr) into RGB."""

import numpy as np

from nbgui.core.base.types import Pixels

_LONGEST = 1280
_SD_WEIGHTS, _HD_WEIGHTS = (0.299, 0.114), (0.2126, 0.0722)  # Of red and blue in luma, by BT.601 and BT.709.


def rgb_from_planes(luma: Pixels, blue: Pixels, red: Pixels, *, full_range: bool, hd: bool) -> Pixels:
    """The colour planes may be smaller than `luma`. A frame much larger than a window is thinned out first."""
    from PIL import Image

    step = -(-max(luma.shape) // _LONGEST)
    first = Image.fromarray(luma[::step, ::step])
    others = (Image.fromarray(plane).resize(first.size, Image.Resampling.NEAREST) for plane in (blue, red))
    return np.asarray(Image.merge("RGB", (first, *others)).convert("RGB", _matrix(full_range, hd)))


def _matrix(full_range: bool, hd: bool) -> tuple[float, ...]:
    """Three rows of three factors and an offset."""
    red, blue = _HD_WEIGHTS if hd else _SD_WEIGHTS
    luma = np.array([red, 1 - red - blue, blue])
    encoding = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    factors = np.linalg.inv(encoding) * (1 if full_range else 255 / np.array([219, 224, 224]))
    return tuple(np.column_stack([factors, -factors @ [0 if full_range else 16, 128, 128]]).ravel())
