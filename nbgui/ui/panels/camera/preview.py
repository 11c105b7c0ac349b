"""The live picture of the Camera tab."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.camera import visible_fraction
from nbgui.core.data.pictures import Frame
from nbgui.ui.qimage import frame_pixels, to_qimage
from nbgui.ui.theme import tone
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.picture_view import draw_picture, fit_rect
from nbgui.ui.widgets.text import Label

_UNSEEN = QColor(0, 0, 0, 120)
_WASH = QColor(255, 255, 255, 105)
_EVIDENCE_OPACITY = 0.75


class Preview(QWidget):
    """A view of the newest frame, which dims what the model does not see and can overlay the evidence map."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Live picture"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 160)
        self.image, self.evidence = QImage(), QImage()
        self._frame: Frame | None = None
        self._mirrored = self._recording = False
        self.message = Label(style="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(column(self.message, margin=32))

    def show_frame(self, image: QImage) -> None:
        self.image = image
        self.message.set_text_or_hide("")
        self.update()

    def show_message(self, text: str) -> None:
        """Show the text in place of the picture."""
        self.image = QImage()
        self.message.set_text_or_hide(text)
        self.update()

    def show_evidence(self, layer: Pixels | None) -> None:
        self.evidence = QImage() if layer is None else to_qimage(layer)
        self.update()

    def set_model_frame(self, frame: Frame | None) -> None:
        """Set the model's input size and fit, which decide the part that it sees. With None, nothing is dimmed."""
        self._frame = frame
        self.update()

    def set_mirrored(self, mirrored: bool) -> None:
        self._mirrored = mirrored
        self.update()

    def set_recording(self, recording: bool) -> None:
        self._recording = recording
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.fillRect(self.rect(), tone("paper"))
                return
            if self._mirrored:
                painter.translate(self.width(), 0)
                painter.scale(-1, 1)
            target = fit_rect(self.image.size(), QRectF(self.rect()))
            painter.setClipRect(target)
            self._paint_picture(painter, target)
            if self._frame is not None:
                self._paint_seen(painter, target, self._frame)
            if self._recording:
                painter.setPen(QPen(tone("bad"), 8))
                painter.drawRect(target)

    def _paint_picture(self, painter: QPainter, target: QRectF) -> None:
        """Paint the frame: in pale grey under an evidence map, so that its own colours are not taken for evidence."""
        if self.evidence.isNull():
            draw_picture(painter, self.image, target)
        else:
            painter.drawImage(target, to_qimage(frame_pixels(self.image)[..., 1:2]))
            painter.fillRect(target, _WASH)

    def _paint_seen(self, painter: QPainter, target: QRectF, frame: Frame) -> None:
        across, down = visible_fraction(frame, self.image.width(), self.image.height())
        seen = QRectF(0, 0, target.width() * across, target.height() * down)
        seen.moveCenter(target.center())
        unseen = QPainterPath()
        unseen.addRect(target)
        unseen.addRect(seen & target)
        painter.fillPath(unseen, _UNSEEN)
        if not self.evidence.isNull():
            painter.setOpacity(_EVIDENCE_OPACITY)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(seen, self.evidence)
            painter.setOpacity(1)
