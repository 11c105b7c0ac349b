"""The large view, which shows one picture of a grid over the grid's whole area."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from nbgui.core.base.language import tr
from nbgui.core.data.pictures import Pictures
from nbgui.ui.browser.tiles import CaptionRow
from nbgui.ui.session.thumbnails import Thumbnails
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import button, show_in_folder
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.picture_view import draw_picture, fit_rect
from nbgui.ui.widgets.text import ElidedLabel, Label, tooltip_html
from nbgui.ui.widgets.text_table import Cell

_ZOOM_STEP = 1.5
_MAX_ZOOM = 16.0
_WHEEL_NOTCH = 120
_Key = Qt.Key


class ZoomView(QWidget):
    """A picture that zooms with the wheel and pans by dragging. At a `zoom` of 1 the whole picture fits."""

    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.zoom = 1.0
        self._offset, self._grabbed = QPointF(), QPointF()

    @property
    def target(self) -> QRectF:
        """Where the picture is drawn, which may reach beyond the widget."""
        area = QRectF(self.rect())
        size = fit_rect(self.image.size(), area).size() * self.zoom if self.image else area.size()
        spare_x, spare_y = max(size.width() - area.width(), 0) / 2, max(size.height() - area.height(), 0) / 2
        shift = QPointF(min(max(self._offset.x(), -spare_x), spare_x), min(max(self._offset.y(), -spare_y), spare_y))
        target = QRectF(QPointF(), size)
        target.moveCenter(area.center() + shift)
        return target

    def show_image(self, image: QImage | None, *, keep_zoom: bool = False) -> None:
        """Show the image. None is a picture that is still being read, and a null image for one that cannot be."""
        self.image = image
        if not keep_zoom:
            self.zoom, self._offset = 1.0, QPointF()
            self.unsetCursor()
        self.update()

    def zoom_by(self, steps: float, around: QPointF | None = None) -> None:
        """Zoom in, or out for negative steps. The point `around` stays where it is."""
        middle, before = QRectF(self.rect()).center(), self.zoom
        around, centre = middle if around is None else around, self.target.center()
        self.zoom = min(max(before * _ZOOM_STEP**steps, 1.0), _MAX_ZOOM)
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


class LargeView(QFrame):
    """A frame that covers its parent with one zoomable picture, its captions, and buttons to move on.

    Keys that it does not use, such as the arrows, go on to the parent.
    """

    stepped = Signal(int)
    """The user wants the previous (−1) or the next (1) picture."""
    closed = Signal()

    def __init__(self, parent: QWidget, thumbnails: Thumbnails) -> None:
        super().__init__(parent)
        self._thumbnails = thumbnails
        self._shown: tuple[Pictures, int] | None = None
        self.setObjectName("largeView")
        self.setAccessibleName(tr("Large view"))
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.picture, self.captions = ZoomView(), CaptionRow()
        self.title, self.position_label = ElidedLabel(style="strong"), Label(style="small")
        self.previous, self.next = _tool("‹", tr("Previous picture (←)")), _tool("›", tr("Next picture (→)"))
        self.zoom_out, self.zoom_in = _tool("−", tr("Zoom out (−)")), _tool("+", tr("Zoom in (+)"))
        self._folder = button(tr("Show in folder"), self._show_in_folder)
        top = row((self.title, 1), self._folder, button(tr("Back to the grid"), self.hide, tr("Space or Esc")))
        bottom = row((self.captions, 1), self.zoom_out, self.zoom_in, self.previous, self.position_label, self.next)
        self.setLayout(column(top, (self.picture, 1), bottom, margin=6))
        self.previous.clicked.connect(lambda: self.stepped.emit(-1))
        self.next.clicked.connect(lambda: self.stepped.emit(1))
        self.zoom_out.clicked.connect(lambda: self.picture.zoom_by(-1))
        self.zoom_in.clicked.connect(lambda: self.picture.zoom_by(1))
        self.hide()

    def show_picture(self, pictures: Pictures, row: int, captions: Sequence[Cell], position: int, count: int) -> None:
        """Show the thumbnail at once, and the whole picture when it has been read."""
        self.title.setText(pictures.name(row))
        self.captions.show_captions(captions)
        self.position_label.setText(tr("{position:,} of {count:,}", position=position + 1, count=count))
        self.previous.setEnabled(position > 0)
        self.next.setEnabled(position < count - 1)
        self._folder.setVisible(pictures.path(row) is not None)
        if self._shown != (pictures, row):
            self._shown = pictures, row
            self.picture.show_image(self._thumbnails.get(pictures, row))
            self._thumbnails.read_large(pictures, row, lambda image: self._show_full_size((pictures, row), image))

    def hide(self) -> None:
        """Hide the view, let go of its picture, and hand the focus back to the parent."""
        had_focus = self.isAncestorOf(self.window().focusWidget() or self)
        self.clearFocus()
        super().hide()
        if had_focus and self._shown and (parent := self.parentWidget()):
            parent.setFocus()
        self._shown = None
        self.picture.show_image(None)
        self.closed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Stay above the watched sibling, such as a scroll bar, which its view raises at every layout."""
        if event.type() == QEvent.Type.ZOrderChange:
            self.raise_()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (_Key.Key_Space, _Key.Key_Escape):
            if not event.isAutoRepeat():
                self.hide()
        elif event.key() in (_Key.Key_Plus, _Key.Key_Equal, _Key.Key_Minus):
            self.picture.zoom_by(-1 if event.key() == _Key.Key_Minus else 1)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Keep clicks from the grid underneath."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Keep the wheel from the grid underneath."""

    def _show_full_size(self, read: tuple[Pictures, int], image: QImage) -> None:
        if read == self._shown:
            self.picture.show_image(image, keep_zoom=True)

    def _show_in_folder(self) -> None:
        if self._shown and (path := self._shown[0].path(self._shown[1])):
            show_in_folder(path)


def _tool(sign: str, name: str) -> QToolButton:
    made = QToolButton()
    made.setText(sign)
    made.setAccessibleName(name)
    made.setToolTip(tooltip_html(name))
    made.setMinimumWidth(28)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made
