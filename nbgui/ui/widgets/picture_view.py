"""A widget that shows a picture with an optional overlay, and helpers for painting pictures."""

from PySide6.QtCore import QRect, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.ui.qimage import to_qimage
from nbgui.ui.theme import tone

_SHARP_FROM_SCALE = 2
_SMALLEST_PHOTO = 96
_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


def fit_rect(size: QSize, area: QRectF) -> QRectF:
    """Return the largest rectangle with the aspect ratio of `size` that fits in `area`, centred there."""
    target = QRectF(area.topLeft(), QSizeF(size).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(area.center())
    return QRectF(target.toRect())


def draw_picture(painter: QPainter, image: QImage, target: QRectF, smooth: bool = False) -> None:
    """Draw the image into `target`. Unless it is to be `smooth`, it has sharp pixels once it is enlarged twofold."""
    smooth = smooth or target.width() < _SHARP_FROM_SCALE * image.width()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(target, image)


def paint_thumbnail(painter: QPainter, frame: QRect, image: QImage | None) -> None:
    """Draw the image fitted into `frame`. None (still loading) gives a blank tile, and a null image "missing"."""
    if image is not None and not image.isNull():
        is_photo = max(image.width(), image.height()) >= _SMALLEST_PHOTO
        draw_picture(painter, image, fit_rect(image.size(), QRectF(frame)), is_photo)
        return
    painter.fillRect(frame, tone("track"))
    if image is not None:
        painter.setPen(tone("muted"))
        painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, tr("missing"))


class PictureView(QWidget):
    """A scaled picture with an optional overlay, `layer`. If it is `pointable`, the user can point at a pixel.

    Rows and columns are counted in the layer's pixels or, where there is no layer, in the picture's.
    """

    pointed = Signal(int, int)
    """The row and column that the mouse or an arrow key has moved to."""
    activated = Signal(int, int)
    """The row and column that was clicked, or where Enter was pressed."""
    dragged = Signal()
    """The mouse has moved with its left button down, over a picture that is not pointable."""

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
        """The rectangle of the widget in which the picture is drawn."""
        return fit_rect(self._image.size(), QRectF(self.rect().adjusted(2, 2, -2, -2)))

    def show_picture(self, pixels: Pixels | None, layer: Pixels | None = None) -> None:
        self._image, self._layer = (QImage() if part is None else to_qimage(part) for part in (pixels, layer))
        self.update()

    def set_opacity(self, opacity: float) -> None:
        self._opacity = opacity
        self.update()

    def mark(self, region: tuple[int, int, int, int] | None) -> None:
        """Outline the region given as (top, left, height, width), or remove the outline for None."""
        self._mark = None if region is None else QRect(region[1], region[0], region[3], region[2])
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
                scale, mark = target.width() / self._pixel_bounds.width(), QRectF(self._mark)
                outline = QRectF(target.topLeft() + mark.topLeft() * scale, mark.size() * scale).adjusted(-2, -2, 2, 2)
                for colour, width in (("black", 4), ("white", 2)):
                    painter.setPen(QPen(QColor(colour), width))
                    painter.drawRect(outline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pixel := self._pixel_at(event):
            self.pointed.emit(*pixel)
            self.activated.emit(*pixel)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if pixel := self._pixel_at(event):
            self.pointed.emit(*pixel)
        elif not self._pointable and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = (self._mark or self._pixel_bounds).center()
        step = _STEPS.get(event.key())  # type: ignore[call-overload]
        if self._image.isNull():
            super().keyPressEvent(event)
        elif step:
            if self._pixel_bounds.contains(here.x() + step[1], here.y() + step[0]):
                self.pointed.emit(here.y() + step[0], here.x() + step[1])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.activated.emit(here.y(), here.x())
        else:
            super().keyPressEvent(event)

    @property
    def _pixel_bounds(self) -> QRect:
        return (self._image if self._layer.isNull() else self._layer).rect()

    def _pixel_at(self, event: QMouseEvent) -> tuple[int, int] | None:
        target, bounds = self.target, self._pixel_bounds
        if not (self._pointable and event.buttons() & Qt.MouseButton.LeftButton and target.contains(event.position())):
            return None
        offset = event.position() - target.topLeft()
        row, column = offset.y() * bounds.height() / target.height(), offset.x() * bounds.width() / target.width()
        return min(int(row), bounds.bottom()), min(int(column), bounds.right())
