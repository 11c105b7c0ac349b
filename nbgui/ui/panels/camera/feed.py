"""Frames from a camera or a video file. This module needs Qt Multimedia, so it is imported late."""

import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import (
    QCameraPermission,
    QCoreApplication,
    QObject,
    QPermission,
    Qt,
    QTimer,
    QUrl,
    Signal,
)
from PySide6.QtGui import QImage, QTransform
from PySide6.QtMultimedia import (
    QCamera,
    QMediaCaptureSession,
    QMediaDevices,
    QMediaFormat,
    QMediaMetaData,
    QMediaPlayer,
    QVideoFrame,
    QVideoFrameFormat,
    QVideoSink,
)

from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.camera import rgb_from_planes
from nbgui.ui.qimage import to_qimage

_FRAME_TIMEOUT_MS = 8000
_Format = QVideoFrameFormat
_Pixel = _Format.PixelFormat
_YUV_FORMATS = {_Pixel.Format_YUV420P: 0, _Pixel.Format_NV12: 0, _Pixel.Format_YUV420P10: 2, _Pixel.Format_P010: 8}
"""The formats that are converted here → how many bits their values have below the top eight."""
_TALLEST_SD = 576


class Feed(QObject):
    """A stream of frames from one camera or video at a time. Cameras go by the id that the system gives them."""

    arrived = Signal(QImage)
    """The newest frame. Those that came while the window was busy are dropped."""
    failed = Signal(str)
    """The source has been turned off, for this reason."""
    cameras_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._devices = QMediaDevices(self)
        self._source: QObject | None = None
        self._camera: QCamera | None = None
        self._player: QMediaPlayer | None = None
        self._camera_id: bytes | None = None
        self._newest = QVideoFrame()
        self._delivery_timer = QTimer(self, singleShot=True, interval=0)
        self._watchdog = QTimer(self, singleShot=True, interval=_FRAME_TIMEOUT_MS)
        self._delivery_timer.timeout.connect(self._deliver)
        self._watchdog.timeout.connect(self._give_up)
        self._devices.videoInputsChanged.connect(self._follow_devices)

    @property
    def cameras(self) -> dict[bytes, str]:
        """Each camera's name, by its id."""
        return {bytes(each.id().data()): each.description() for each in self._devices.videoInputs()}

    def start_camera(self, camera_id: bytes) -> None:
        """Start that camera, first asking for the user's permission where the system requires it."""
        self.stop()
        self._camera_id = camera_id
        application = QCoreApplication.instance()
        assert application is not None
        application.requestPermission(QCameraPermission(), self, self._open_camera)

    def play_video(self, path: Path) -> None:
        """Play the video in a loop, without sound."""
        sink = self._new_sink()
        player = self._player = QMediaPlayer(self._source)
        player.setObjectName(path.name)
        player.setVideoSink(sink)
        player.setLoops(QMediaPlayer.Loops.Infinite)
        player.errorOccurred.connect(self._give_up)
        player.mediaStatusChanged.connect(self._check_for_pictures)
        player.setSource(QUrl.fromLocalFile(path))
        player.play()

    def pause_video(self, paused: bool) -> None:
        if self._player is not None and paused:
            self._watchdog.stop()
            self._player.pause()
        elif self._player is not None:
            self._player.play()

    def stop(self) -> None:
        """Release the camera or the file."""
        source, camera, player = self._source, self._camera, self._player
        self._source = self._camera = self._player = self._camera_id = None
        self._delivery_timer.stop()
        self._watchdog.stop()
        self._newest = QVideoFrame()
        if source is not None:
            for part in source.children():
                part.blockSignals(True)
            if running := camera or player:
                running.stop()
            source.deleteLater()

    def _new_sink(self) -> QVideoSink:
        """Stop the source, and return a new sink for the next, so that a late frame of the last can be told apart."""
        self.stop()
        self._source = QObject(self)
        sink = QVideoSink(self._source)
        sink.videoFrameChanged.connect(self._take)
        self._watchdog.start()
        return sink

    def _open_camera(self, permission: QPermission) -> None:
        wanted = self._camera_id
        if wanted is None:
            return
        device = next((each for each in self._devices.videoInputs() if each.id().data() == wanted), None)
        if permission.status() != Qt.PermissionStatus.Granted:
            self._fail(_permission_denied_text())
        elif device is None:
            self._fail(_unplugged_text())
        else:
            sink = self._new_sink()
            self._camera_id, self._camera = wanted, QCamera(device, self._source)
            capture = QMediaCaptureSession(self._source)
            capture.setCamera(self._camera)
            capture.setVideoSink(sink)
            self._camera.errorOccurred.connect(self._give_up)
            self._camera.start()

    def _take(self, frame: QVideoFrame) -> None:
        sink = self.sender()
        if frame.isValid() and sink is not None and sink.parent() is self._source:
            self._newest = QVideoFrame(frame)
            if not self._delivery_timer.isActive():
                self._delivery_timer.start()

    def _deliver(self) -> None:
        frame, self._newest = self._newest, QVideoFrame()
        image = upright_image(frame)
        if image.isNull():
            return
        if self._camera is None:
            self._watchdog.stop()  # A video may rightly hold one frame for long.
        else:
            self._watchdog.start()
        self.arrived.emit(image)

    def _check_for_pictures(self, status: QMediaPlayer.MediaStatus) -> None:
        if self._player and status == QMediaPlayer.MediaStatus.LoadedMedia and not self._player.hasVideo():
            self._give_up()

    def _follow_devices(self) -> None:
        if self._camera is not None and self._camera_id not in self.cameras:
            self._give_up()
        self.cameras_changed.emit()

    def _give_up(self) -> None:
        """Stop after an error or a timeout, and report the likely cause."""
        if self._player is not None:
            self._fail(_unplayable_text(self._player))
        elif self._camera_id in self.cameras:
            self._fail(
                tr(
                    "The camera gives no picture. Another program may be using it, "
                    "or the system's privacy settings may forbid it."
                )
            )
        elif self._camera is not None:
            self._fail(_unplugged_text())

    def _fail(self, reason: str) -> None:
        self.stop()
        self.failed.emit(reason)


def require_backend() -> None:
    """Raise `ImportError` if Qt Multimedia could not load the part that reads cameras and videos."""
    if not QMediaPlayer().isAvailable():
        raise ImportError("Qt Multimedia has no backend")


def _unplayable_text(player: QMediaPlayer) -> str:
    """Return why a video gives no frames, naming its codec where that is known."""
    name, codec = player.objectName(), player.metaData().stringValue(QMediaMetaData.Key.VideoCodec)
    if codec in ("", QMediaFormat.videoCodecName(QMediaFormat.VideoCodec.Unspecified)):
        return tr("Could not play {name}: it is damaged, or not a video that can be read.", name=name)
    return tr(
        "Could not play {name}: this computer could not decode its codec, {codec}. Convert it to 8-bit H.264.",
        name=name,
        codec=codec.replace("H265", "HEVC (H.265)"),
    )


def _permission_denied_text() -> str:
    if sys.platform == "darwin":
        return tr(
            "macOS does not allow nbgui to use the camera. If allowing it under Privacy & Security does not help, "
            "film with another program, and play the video here."
        )
    return tr("nbgui is not allowed to use the camera. Allow it in the system's privacy settings.")


def _unplugged_text() -> str:
    return tr("The camera has been unplugged. Plug it in again, or choose another.")


def upright_image(frame: QVideoFrame) -> QImage:
    """Return the frame as an RGB image the right way up, or a null image where it cannot be read.

    The usual formats are converted here. Qt would use OpenGL, which without a graphics card holds up the window for
    longer than a frame lasts.
    """
    if frame.pixelFormat() in _YUV_FORMATS and frame.map(QVideoFrame.MapMode.ReadOnly):
        image = _rotated(
            to_qimage(_yuv_to_rgb(frame)), frame.surfaceFormat().rotation().value, frame.surfaceFormat().isMirrored()
        )
        frame.unmap()
    else:
        image = frame.toImage()
    # A phone stores its video lying down, with a note on how to turn it, which `toImage` leaves out.
    return _rotated(image.convertToFormat(QImage.Format.Format_RGB32), frame.rotation().value, frame.mirrored())


def _rotated(image: QImage, degrees: int, mirrored: bool) -> QImage:
    return image.transformed(QTransform().scale(-1 if mirrored else 1, 1).rotate(degrees))


def _yuv_to_rgb(frame: QVideoFrame) -> Pixels:
    """Convert a mapped frame in one of `_YUV_FORMATS` to an RGB array."""

    def plane(index: int, height: int, width: int) -> Pixels:
        shift, stride = _YUV_FORMATS[frame.pixelFormat()], frame.bytesPerLine(index)
        lines = np.frombuffer(frame.bits(index), np.uint8, height * stride).reshape(height, stride)
        return (lines.view(np.uint16)[:, :width] >> shift).astype(np.uint8) if shift else lines[:, :width]

    height, width, surface = frame.height() // 2, frame.width() // 2, frame.surfaceFormat()
    if frame.planeCount() == 2:
        pairs = plane(1, height, 2 * width)
        blue, red = pairs[:, ::2], pairs[:, 1::2]
    else:
        blue, red = plane(1, height, width), plane(2, height, width)
    space, spaces = surface.colorSpace(), _Format.ColorSpace
    hd = frame.height() > _TALLEST_SD if space == spaces.ColorSpace_Undefined else space == spaces.ColorSpace_BT709
    full_range = surface.colorRange() == _Format.ColorRange.ColorRange_Full
    return rgb_from_planes(plane(0, frame.height(), frame.width()), blue, red, full_range=full_range, hd=hd)
