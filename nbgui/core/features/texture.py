"""Texture statistics for novelty detection: how much detail a picture has at each scale and in each direction."""

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Pixels

_SCALES = 4
_FAINTEST = 0.05
"""Added to each variance, in grey levels squared, so that a blank picture has a finite logarithm."""


def texture(pixels: Pixels) -> NDArray[np.float32]:
    """Return for each picture its channels' means, then the log-energy of each Haar wavelet band of its brightness."""
    count, _, _, channels = pixels.shape
    planes = [pixels[..., channel].astype(np.float32) for channel in range(channels)]
    columns = [plane.reshape(count, -1).mean(axis=1) / 32 for plane in planes]
    level = sum(planes[1:], planes[0]) / channels
    for _ in range(_SCALES):
        height, width = (side - side % 2 for side in level.shape[1:])
        if not height or not width:
            break
        upper, lower = level[:, 0:height:2, :width], level[:, 1:height:2, :width]
        total, down = upper + lower, upper - lower
        bands = (
            total[..., 0::2] - total[..., 1::2],
            down[..., 0::2] + down[..., 1::2],
            down[..., 0::2] - down[..., 1::2],
        )
        columns += [np.log(np.einsum("nyx,nyx->n", band, band) / (4 * height * width) + _FAINTEST) for band in bands]
        level = (total[..., 0::2] + total[..., 1::2]) / 4
    return np.stack(columns, axis=1)
