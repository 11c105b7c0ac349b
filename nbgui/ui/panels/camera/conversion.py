"""From Qt Multimedia's frames to upright images."""

import numpy as np
from PySide6.QtGui import QImage, QTransform
from PySide6.QtMultimedia import QVideoFrame, QVideoFrameFormat

from nbgui.core.base.types import Pixels
from nbgui.core.camera.yuv import rgb_from_planes
from nbgui.ui.qimage import to_qimage

_Format = QVideoFrameFormat
_USUAL = _Format.PixelFormat.Format_YUV420P, _Format.PixelFormat.Format_NV12
_TALLEST_SD = 576


def upright_image(frame: QVideoFrame) -> QImage:
    """A null image where the frame cannot be read.

    The usual formats are converted here. Qt would use OpenGL, which without a graphics card holds up the window for
    longer than a frame lasts.
    """
    if frame.pixelFormat() in _USUAL and frame.map(QVideoFrame.MapMode.ReadOnly):
        image = _turned(
            to_qimage(_pixels(frame)), frame.surfaceFormat().rotation().value, frame.surfaceFormat().isMirrored()
        )
        frame.unmap()
    else:
        image = frame.toImage()
    # A phone stores its video lying down, with a note on how to turn it, which `toImage` leaves out.
    return _turned(image.convertToFormat(QImage.Format.Format_RGB32), frame.rotation().value, frame.mirrored())


def _turned(image: QImage, degrees: int, mirrored: bool) -> QImage:
    return image.transformed(QTransform().scale(-1 if mirrored else 1, 1).rotate(degrees))


def _pixels(frame: QVideoFrame) -> Pixels:
    def plane(index: int, height: int, width: int) -> Pixels:
        stride = frame.bytesPerLine(index)
        return np.frombuffer(frame.bits(index), np.uint8, height * stride).reshape(height, stride)[:, :width]

    height, width, described = frame.height() // 2, frame.width() // 2, frame.surfaceFormat()
    if frame.planeCount() == 2:
        pairs = plane(1, height, 2 * width)
        blue, red = pairs[:, ::2], pairs[:, 1::2]
    else:
        blue, red = plane(1, height, width), plane(2, height, width)
    space, spaces = described.colorSpace(), _Format.ColorSpace
    hd = frame.height() > _TALLEST_SD if space == spaces.ColorSpace_Undefined else space == spaces.ColorSpace_BT709
    full_range = described.colorRange() == _Format.ColorRange.ColorRange_Full
    return rgb_from_planes(plane(0, frame.height(), frame.width()), blue, red, full_range=full_range, hd=hd)
