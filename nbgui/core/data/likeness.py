"""Whether two pictures are one picture, judged from small thumbnails and needing no model.

The limits were set on CIFAR-10, TrashNet and Fashion-MNIST, against resized and recompressed copies of their pictures.
"""

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats32, Pixels

_SIDE = 16
_SKETCH_SIDE = 6
_FAINT_SLOPE = 4.0  # In grey levels. Compression alone makes slopes of about this size.
_COPY_DIFFERENCE = 5.0  # In grey levels, as a root mean square.
_COPY_MISMATCH = 0.15
_RETOUCHED_DIFFERENCE = 30.0
_PLAIN_TEXTURE = 0.5


def thumbnails(pictures: Pixels) -> Pixels:
    """With the channels before the height and width, and neither of those above `_SIDE`."""
    return np.rint(_shrunk(np.moveaxis(pictures, 3, 1), _SIDE)).astype(np.uint8)


def sketches(thumbs: Pixels) -> Floats32:
    """A short row for each thumbnail: its coarse shading and its overall colour. Copies lie close together."""
    small = _shrunk(thumbs, _SKETCH_SIDE) - 128
    return np.hstack([small.mean(axis=1).reshape(len(small), -1), small.mean(axis=(2, 3))])


def are_alike(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    """For each pair of thumbnails, whether one is a copy of the other.

    Either their values all but match, or they share so much texture that a change of tone or a small shift can be
    forgiven. Plain objects on a plain ground get no such allowance: two pairs of trousers share their outline. Nor
    do tiny pictures, which have little else.
    """
    difference = np.sqrt(np.mean(np.square(first - second.astype(np.float32)), axis=(1, 2, 3)))
    slopes, others = _slopes(first), _slopes(second)
    texture = np.mean(slopes**2 + others**2, axis=1) / 2
    mismatch = np.mean((slopes - others) ** 2, axis=1) / 2 / np.maximum(texture, 0.01)
    copied = (difference <= _COPY_DIFFERENCE) & (mismatch <= _COPY_MISMATCH)
    retouched = (difference <= _RETOUCHED_DIFFERENCE) & (mismatch <= texture - _PLAIN_TEXTURE)
    return copied | retouched if first.shape[2:] == (_SIDE, _SIDE) else copied


def _slopes(thumbs: Pixels) -> Floats32:
    """Steps of brightness down and across, squeezed between −1 and 1 so that a strong outline outweighs nothing."""
    grey = thumbs.mean(axis=1, dtype=np.float32)
    steps = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    return steps / np.hypot(steps, _FAINT_SLOPE)


def _shrunk(planes: NDArray, side: int) -> Floats32:
    height, width = planes.shape[-2:]
    return _triangle_filter(height, side) @ planes.astype(np.float32, order="C") @ _triangle_filter(width, side).T


def _triangle_filter(length: int, side: int) -> Floats32:
    side = min(side, length)
    scale = length / side
    distances = np.subtract.outer((np.arange(side) + 0.5) * scale, np.arange(length) + 0.5)
    weights = np.maximum(1 - np.abs(distances) / scale, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
