"""A picture at any size, with a layer over it and a place that can be pointed at."""

from PySide6.QtCore import QRect, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.ui.qimage import to_qimage
from nbgui.ui.theme import tone

_BLOCKY_FROM = 2
_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


def fitted(size: QSize, area: QRectF) -> QRectF:
    """The largest rectangle of those proportions in the middle of the area."""
    target = QRectF(area.topLeft(), QSizeF(size).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(area.center())
    return QRectF(target.toRect())


def draw_picture(painter: QPainter, image: QImage, target: QRectF) -> None:
    """A small picture shows its pixels; a photo is smoothed."""
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, target.width() < _BLOCKY_FROM * image.width())
    painter.drawImage(target, image)


def paint_thumbnail(painter: QPainter, frame: QRect, image: QImage | None) -> None:
    if image is not None and not image.isNull():
        draw_picture(painter, image, fitted(image.size(), QRectF(frame)))
        return
    painter.fillRect(frame, tone("track"))
    if image is not None:
        painter.setPen(tone("muted"))
        painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, tr("missing"))


class PictureView(QWidget):
    """Places are counted in the layer's pixels or, where it has none, in the picture's."""

    pointed = Signal(int, int)
    """The row and column that the mouse or an arrow key has moved to."""
    activated = Signal(int, int)
    """The row and column that was clicked, or where Enter was pressed."""
    dragged = Signal()
    """The mouse has pulled at a picture that is not pointable."""

    def __init__(self, name: str, side: int | None = None, *, pointable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._image, self._layer = QImage(), QImage()
        self._opacity = 1.0
        self._mark: QRect | None = None
        self._pointable = pointable
        if side:
            self.setFixedSize(side, side)
        else:
            self.setMinimumSize(64, 64)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        if pointable:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def image(self) -> QImage:
        return self._image

    @property
    def target(self) -> QRectF:
        return fitted(self._image.size(), QRectF(self.rect().adjusted(2, 2, -2, -2)))

    def show_picture(self, pixels: Pixels | None, layer: Pixels | None = None) -> None:
        self._image, self._layer = (QImage() if part is None else to_qimage(part) for part in (pixels, layer))
        self.update()

    def set_opacity(self, opacity: float) -> None:
        self._opacity = opacity
        self.update()

    def mark(self, place: tuple[int, int, int, int] | None) -> None:
        """Outline the place with that top, left, height and width."""
        self._mark = None if place is None else QRect(place[1], place[0], place[3], place[2])
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._image.isNull():
                painter.fillRect(self.rect().adjusted(2, 2, -2, -2), tone("track"))
                return
            target = self.target
            draw_picture(painter, self._image, target)
            if not self._layer.isNull():
                painter.setOpacity(self._opacity)
                draw_picture(painter, self._layer, target)
                painter.setOpacity(1)
            painter.setPen(QPen(tone("accent"), 2) if self.hasFocus() else QPen(tone("line")))
            painter.drawRect(target.adjusted(-0.5, -0.5, 0.5, 0.5))
            if self._mark is not None:
                scale, mark = target.width() / self._places.width(), QRectF(self._mark)
                outline = QRectF(target.topLeft() + mark.topLeft() * scale, mark.size() * scale).adjusted(-2, -2, 2, 2)
                for colour, width in (("black", 4), ("white", 2)):
                    painter.setPen(QPen(QColor(colour), width))
                    painter.drawRect(outline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if place := self._place(event):
            self.pointed.emit(*place)
            self.activated.emit(*place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if place := self._place(event):
            self.pointed.emit(*place)
        elif not self._pointable and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = (self._mark or self._places).center()
        step = _STEPS.get(event.key())  # type: ignore[call-overload]
        if self._image.isNull():
            super().keyPressEvent(event)
        elif step:
            if self._places.contains(here.x() + step[1], here.y() + step[0]):
                self.pointed.emit(here.y() + step[0], here.x() + step[1])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.activated.emit(here.y(), here.x())
        else:
            super().keyPressEvent(event)

    @property
    def _places(self) -> QRect:
        return (self._image if self._layer.isNull() else self._layer).rect()

    def _place(self, event: QMouseEvent) -> tuple[int, int] | None:
        target, places = self.target, self._places
        if not (self._pointable and event.buttons() & Qt.MouseButton.LeftButton and target.contains(event.position())):
            return None
        offset = event.position() - target.topLeft()
        row, column = offset.y() * places.height() / target.height(), offset.x() * places.width() / target.width()
        return min(int(row), places.bottom()), min(int(column), places.right())
