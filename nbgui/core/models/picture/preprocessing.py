"""Preprocessing: bringing pictures to a model's shape and polarity, and finding both from the training pictures."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.data.split import folds

_THUMBNAIL = 64
_SURVEYED = 200
_MEASURED = 8
_READ_AT_ONCE = 16
_DARK_BACKGROUND = 48
LIGHT_BACKGROUND = 160
"""A picture whose edge is brighter than this, and than the picture as a whole, is dark on light."""


@dataclass(frozen=True, eq=False)
class Preprocessed:
    """One picture's pixels as a model receives them, and whether they were inverted."""

    pixels: Pixels
    inverted: bool


@dataclass(frozen=True)
class Preprocessor:
    """Reads pictures in a model's frame. If it was trained on light on dark, dark-on-light files are inverted."""

    frame: Frame
    light_on_dark: bool

    def read(self, pictures: Pictures, rows: Rows, progress: Progress = SILENT) -> Pixels:
        """Return those pictures as an N × H × W × C array, resized and, where needed, inverted."""
        as_stored = pictures.native is not None and pictures.native.shape == self.frame.shape
        if not as_stored and len(rows) > _READ_AT_ONCE:
            parts = np.split(rows, range(_READ_AT_ONCE, len(rows), _READ_AT_ONCE))
            return np.concatenate([self.read(pictures, part, progress) for part in parts])
        progress.check()
        pixels = pictures.read(rows, self.frame)
        inverted = self.inverts(pictures, rows, pixels)
        return np.where(inverted[:, None, None, None], 255 - pixels, pixels) if inverted.any() else pixels

    def inverts(self, pictures: Pictures, rows: Rows, pixels: Pixels) -> NDArray[np.bool_]:
        """Return a mask of the `rows` to invert, given their `pixels`. Only pictures from files are ever inverted."""
        inverted = np.zeros(len(rows), bool)
        if self.light_on_dark and (files := _is_file(pictures, rows)).any():
            inverted[files] = self.needs_inverting(pixels[files])
        return inverted

    def needs_inverting(self, pixels: Pixels) -> NDArray[np.bool_]:
        """Return a mask of the pictures that would be inverted, were they files."""
        border, mean = _border_and_mean_brightness(pixels)
        return self.light_on_dark & (border > LIGHT_BACKGROUND) & (mean < border)


@dataclass(frozen=True)
class Survey:
    """The shape, channels and polarity of the training pictures, judged from a sample of them."""

    natural: Frame | None
    """The shape of an array's pictures or a folder's thumbnails; None for photos."""
    channels: int
    light_on_dark: bool

    @classmethod
    def of(cls, pictures: Pictures, labels: Rows, progress: Progress) -> Self:
        rows = stratified_sample(labels, _SURVEYED, seed=0)
        native = pictures.native
        if native is not None and not (files := _is_file(pictures, rows)).all():
            rows = rows[~files]
        frame = native if native and max(native.shape) <= _THUMBNAIL else Frame(32, 32, 3)
        parts = progress.batches(tr("Looking at the pictures"), len(rows), _READ_AT_ONCE)
        pixels = np.concatenate([pictures.read(rows[part], frame) for part in parts])
        border, mean = _border_and_mean_brightness(pixels)
        lit = (border < _DARK_BACKGROUND) & (mean > border)
        # Were one class dark on light, inverting would hide the very thing that tells it from the others.
        in_every_class = (2 * np.bincount(labels[rows], lit) >= np.bincount(labels[rows])).all()
        light_on_dark = bool(in_every_class and lit.mean() >= 0.7)
        if native is not None:
            return cls(native, native.channels, light_on_dark)
        channels = 1 if (pixels == pixels[..., :1]).all() else 3
        return cls(_thumbnail_shape(pictures, rows, channels, progress), channels, light_on_dark)


def stratified_sample(labels: Rows, count: int, seed: int) -> Rows:
    """Return about `count` sorted rows, from each class in proportion, and at least one from each."""
    chosen = folds(labels, -(-len(labels) // count), seed) == 0
    present, first = np.unique(labels, return_index=True)
    chosen[first[~np.isin(present, labels[chosen])]] = True
    return np.flatnonzero(chosen)


def _thumbnail_shape(pictures: Pictures, rows: Rows, channels: int, progress: Progress) -> Frame | None:
    shapes = set()
    for row in rows[:: -(-len(rows) // _MEASURED)]:
        progress.check()
        shapes.add(pictures.view(row, _THUMBNAIL + 1).shape[:2])
        if (side := max(map(max, shapes))) > _THUMBNAIL:
            return None
    height, width = shapes.pop() if len(shapes) == 1 else (side, side)
    return Frame(height, width, channels)


def _is_file(pictures: Pictures, rows: Rows) -> NDArray[np.bool_]:
    return np.array([pictures.path(row) is not None for row in rows.tolist()], bool)


def border_pixels(pictures: NDArray) -> NDArray:
    """Return each picture's top and bottom rows and its outer columns, end to end: N × (2H + 2W) × C."""
    return np.concatenate([pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]], axis=1)


def _border_and_mean_brightness(pixels: Pixels) -> tuple[NDArray, NDArray]:
    """Return each picture's median brightness along its border, and its mean brightness."""
    return np.median(border_pixels(pixels).mean(axis=2), axis=1), pixels.reshape(len(pixels), -1).mean(axis=1)
