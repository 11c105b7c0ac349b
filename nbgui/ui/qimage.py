"""Between arrays and Qt's images."""

import numpy as np
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage

from nbgui.core.base.types import Pixels

_FRAME_SIDE = 640
_FORMATS = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}


def to_qimage(pixels: Pixels) -> QImage:
    """A copy, because a QImage only borrows the buffer that it is given."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    return QImage(pixels.data, width, height, width * channels, _FORMATS[channels]).copy()


def frame_pixels(image: QImage) -> Pixels:
    """A video's frame as an RGB array, no larger than is worth classifying or keeping. Any thread may call this."""
    if max(image.width(), image.height()) > _FRAME_SIDE:
        keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(_FRAME_SIDE, _FRAME_SIDE, keep, smooth)
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.bytesPerLine())
    return lines[:, : 3 * image.width()].reshape(image.height(), image.width(), 3).copy()


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
