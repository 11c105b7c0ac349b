"""The Map view: the whole pile as dots, with similar pictures close together, and a lasso to pick some."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.pile import worklist
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.pile_map import MapStyle, PileMap, map_image
from nbgui.core.project.labels import NONE_OF_THESE
from nbgui.ui.browser.tiles import paint_captions
from nbgui.ui.panels.pile.tiles import PileGrid, label_colour
from nbgui.ui.panels.pile.views import PileView, Shape
from nbgui.ui.qimage import to_qimage
from nbgui.ui.session import Session
from nbgui.ui.theme import rgb, tone
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.picture_view import paint_thumbnail
from nbgui.ui.widgets.text import named, styled

_MARGIN = 10
_REACH = 0.035
_LEAST_HEIGHT = 160
_NEIGHBOURS = 24
_WIDEST_SMOOTHED = 900
"""The widest map that is painted at twice its size, for smooth dots. A wider one would stall the window."""


class MapView(PileView):
    """The view that lists the pictures within the map's lasso, or those most similar to a clicked dot."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._mapped: PileIndex | None = None
        self._map: PileMap | None = None
        self.canvas = named(MapCanvas(session, grid), "pileMap", tr("Map of the pile"))
        self._again = button(tr("Draw again"), self._draw, tr("More pictures have been measured since"))
        self.setLayout(column((self.canvas, 1), row((self.hint, 1), self._again)))
        self.setFocusProxy(self.canvas)
        self.canvas.circled.connect(self._show_circled)
        self.canvas.clicked.connect(self._show_similar)
        self.pile.measuring.indexed.connect(self._follow_index)

    @property
    def shape(self) -> Shape:
        return "grid" if self.grid.count else "none"

    def reset(self) -> None:
        self.session.jobs.cancel("pile map")
        self._mapped = self._map = None
        self.canvas.show_map(None)

    def enter(self) -> None:
        self.grid.show_rows_of_pile(worklist.NO_ROWS)
        if self._mapped is not self.pile.measuring.index:
            self._map = None
            self._draw()
        self._take(self._map)

    def advance(self, handled: list[int]) -> None:
        if len(handled) < self.grid.count:
            super().advance(handled)

    def _follow_index(self) -> None:
        if self.active and self._mapped is None:
            self._draw()
        self._update_controls()

    def _draw(self) -> None:
        if (index := self.pile.measuring.index) is not None:
            self._mapped = index
            self.session.jobs.start("pile map", partial(PileMap.of, index), self._take)

    def _take(self, pile_map: PileMap | None) -> None:
        self._map = pile_map
        self.canvas.show_map(pile_map and pile_map.only(self.pile.passing()))
        self._update_controls()

    def _show_circled(self, rows: np.ndarray) -> None:
        rows = worklist.without(worklist.present(self.pile.labels, rows), self.pile.unchecked)
        self.grid.show_rows_of_pile(rows, len(rows))
        self.grid.setFocus()
        self._update_controls()

    def _show_similar(self, row: int) -> None:
        assert self._mapped is not None
        rows = worklist.extended(np.array([row]), self._mapped.similar(row, _NEIGHBOURS))
        self.grid.show_rows_of_pile(self.filtered(rows))
        self.grid.setFocus()
        self._update_controls()

    def _update_controls(self) -> None:
        self._again.setVisible(self._mapped is not self.pile.measuring.index)
        if self.canvas.map is None:
            self.hint.setText(tr("Drawing the map…"))
        elif self.active and self.grid.count:
            self.hint.setText(
                tr_count("{count:,} picture. Esc closes it.", "{count:,} pictures. Esc closes them.", self.grid.count)
            )
        else:
            self.hint.setText(tr("Draw round some dots to label them at once. Large dots are your own labels."))


class MapCanvas(QWidget):
    """The widget that paints a `PileMap`, the lasso, and the picture under the pointer."""

    circled = Signal(object)
    """The user has drawn a lasso; it carries the rows within."""
    clicked = Signal(int)

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__()
        self._session, self._pile, self._grid = session, session.pile, grid
        self.map: PileMap | None = None
        self.hovered: int | None = None
        self._pointer = QPointF()
        self._lasso: list[QPointF] = []
        self._image: QImage | None = None
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for signal in (self._pile.labelled, self._pile.results_changed):
            signal.connect(self._recolour)
        session.thumbnails.ready.connect(self.update)

    @property
    def to_screen(self) -> QTransform:
        """The transform from the map's unit square to the widget's coordinates."""
        return QTransform(self.width() - 2 * _MARGIN, 0, 0, self.height() - 2 * _MARGIN, _MARGIN, _MARGIN)

    def show_map(self, pile_map: PileMap | None) -> None:
        self.map, self.hovered = pile_map, None
        self.clear_lasso()
        self._recolour()

    def clear_lasso(self) -> None:
        self._lasso = []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tone("paper"))
            if self.map is not None:
                self._image = self._image or self._render(self.map)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(QRectF(self.rect()), self._image)
            painter.setPen(tone("line"))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(tone("accent"), 1.5))
            painter.setBrush(tone("accent", 30))
            painter.drawPolygon(self.to_screen.map(QPolygonF(self._lasso)))
            if self.hovered is not None:
                self._paint_card(painter, self.hovered)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._lasso = [self._on_map(event)]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer, point = event.position(), self._on_map(event)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._lasso.append(point)
            self.hovered = None
        elif self.map is not None:
            self.hovered = self.map.nearest(point.x(), point.y(), _REACH)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.map is None:
            return
        point = self._on_map(event)
        if len(rows := self.map.inside([corner.toTuple() for corner in self._lasso])):
            self.circled.emit(rows)
            return
        self.clear_lasso()
        if (nearest := self.map.nearest(point.x(), point.y(), _REACH)) is not None:
            self.clicked.emit(nearest)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._recolour()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()

    def _on_map(self, event: QMouseEvent) -> QPointF:
        return self.to_screen.inverted()[0].map(event.position())

    def _recolour(self) -> None:
        self._image = None
        self.update()

    def _render(self, pile_map: PileMap) -> QImage:
        labels, predictions, scale = self._pile.labels, self._pile.predictions, self.devicePixelRatio()
        scale *= 2 if self.width() * scale <= _WIDEST_SMOOTHED else 1
        colours = {label: rgb(label_colour(label)) for label in (NONE_OF_THESE, *range(len(self._session.classes)))}
        style = MapStyle(colours, rgb(tone("line")), rgb(tone("ink")), rgb(tone("paper")))
        answers = worklist.shown_answers(labels, predictions, self._pile.unchecked)
        return to_qimage(map_image(pile_map, labels, answers, style, self.width(), self.height(), _MARGIN, scale))

    def _paint_card(self, painter: QPainter, hovered: int) -> None:
        """Paint the hovered picture's tile beside the pointer, and within the map."""
        if self._pile.pictures is None:
            return
        painter.setFont(styled(self.font(), "small"))
        card = QRect(0, 0, 108, 110 + painter.fontMetrics().height())
        card.moveTopLeft(self._pointer.toPoint())
        card.translate(12 if card.right() + 12 < self.width() else -card.width() - 12, 0)
        card.moveBottom(min(card.bottom(), self.height() - 2))
        painter.setPen(tone("muted"))
        painter.setBrush(tone("window"))
        painter.drawRoundedRect(card, 4, 4)
        frame = QRect(card.left() + 6, card.top() + 6, 96, 96)
        paint_thumbnail(painter, frame, self._session.thumbnails.get(self._pile.pictures, hovered))
        paint_captions(painter, QRect(frame.left(), frame.bottom() + 4, 96, 0), self._grid.captions(hovered)[:1])
