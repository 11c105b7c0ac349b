"""Between arrays and Qt's images."""

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from nbgui.core.base.types import Pixels

_FORMATS = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}


def to_qimage(pixels: Pixels) -> QImage:
    """A copy, because a QImage only borrows the buffer that it is given."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    return QImage(pixels.data, width, height, width * channels, _FORMATS[channels]).copy()


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
