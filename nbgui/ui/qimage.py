"""Conversions between NumPy arrays, QImages and PNG data."""

import numpy as np
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage

from nbgui.core.base.types import Pixels

_MAX_FRAME_SIDE = 640
_FORMATS = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}


def to_qimage(pixels: Pixels) -> QImage:
    """Return a QImage of a uint8 array of shape (height, width, channels), with 1, 3 or 4 channels.

    It is a copy, because a QImage only borrows the buffer that it is given.
    """
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    return QImage(pixels.data, width, height, width * channels, _FORMATS[channels]).copy()


def frame_pixels(image: QImage) -> Pixels:
    """Return a frame as an RGB array, no larger than is worth classifying or keeping. Any thread may call it."""
    if max(image.width(), image.height()) > _MAX_FRAME_SIDE:
        keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(_MAX_FRAME_SIDE, _MAX_FRAME_SIDE, keep, smooth)
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.bytesPerLine())
    return lines[:, : 3 * image.width()].reshape(image.height(), image.width(), 3).copy()


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
