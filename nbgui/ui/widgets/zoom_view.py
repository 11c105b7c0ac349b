"""A picture that the wheel enlarges and the mouse drags about."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.ui.theme import tone
from nbgui.ui.widgets.picture_view import draw_picture, fitted

_STEP = 1.5
_MOST_ZOOM = 16.0
_WHEEL_NOTCH = 120


class ZoomView(QWidget):
    """At a `zoom` of 1 the whole picture fits."""

    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.zoom = 1.0
        self._offset, self._grabbed = QPointF(), QPointF()

    @property
    def target(self) -> QRectF:
        """Where the picture is drawn, which may reach beyond the widget."""
        area = QRectF(self.rect())
        size = fitted(self.image.size(), area).size() * self.zoom if self.image else area.size()
        spare_x, spare_y = max(size.width() - area.width(), 0) / 2, max(size.height() - area.height(), 0) / 2
        shift = QPointF(min(max(self._offset.x(), -spare_x), spare_x), min(max(self._offset.y(), -spare_y), spare_y))
        target = QRectF(QPointF(), size)
        target.moveCenter(area.center() + shift)
        return target

    def show_image(self, image: QImage | None, *, keep_zoom: bool = False) -> None:
        """None is a picture that is still being read, and a null image one that cannot be."""
        self.image = image
        if not keep_zoom:
            self.zoom, self._offset = 1.0, QPointF()
            self.unsetCursor()
        self.update()

    def zoom_by(self, steps: float, around: QPointF | None = None) -> None:
        """Zoom in, or out for negative steps. The point `around` stays where it is."""
        middle, before = QRectF(self.rect()).center(), self.zoom
        around, centre = middle if around is None else around, self.target.center()
        self.zoom = min(max(before * _STEP**steps, 1.0), _MOST_ZOOM)
        self._offset = around + (centre - around) * (self.zoom / before) - middle
        self.setCursor(Qt.CursorShape.OpenHandCursor if self.zoom > 1 else Qt.CursorShape.ArrowCursor)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tone("paper"))
            if self.image is not None and self.image.isNull():
                painter.setPen(tone("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("This file can no longer be read."))
            elif self.image is not None:
                draw_picture(painter, self.image, self.target)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(event.angleDelta().y() / _WHEEL_NOTCH, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position() - (self.target.center() - QRectF(self.rect()).center())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._offset = event.position() - self._grabbed
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()
