"""A view of any number of samples: pictures as tiles, or a table's rows.

It is a table whose column count follows its width, because a list in icon mode lays out every item.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.ui.browser.large_view import LargeView
from nbgui.ui.browser.tiles import (
    MARGINS,
    PADDING,
    STRIP_SIDE,
    Arrangement,
    Tiles,
    arrange,
    paint_captions,
    paint_selected,
)
from nbgui.ui.drops import DraggedPictures, start_drag
from nbgui.ui.session.thumbnails import Thumbnails
from nbgui.ui.widgets.controls import action, show_in_folder
from nbgui.ui.widgets.picture_view import paint_thumbnail
from nbgui.ui.widgets.text import styled
from nbgui.ui.widgets.text_table import Cell, Index, TextTable

_Move = QAbstractItemView.CursorAction
_Scroll = QAbstractItemView.ScrollHint
_Select = QItemSelectionModel.SelectionFlag
_WHEEL_NOTCH = 120


class SampleGrid(TextTable):
    """A grid of picture tiles or table rows. A sample's *position* is its index in reading order among those shown.

    Among tiles, keys that do not move or select, such as digits and Enter, go on to the parent.
    """

    picked = Signal(int)
    """The position of the sample that has been clicked or moved to."""
    menu_opening = Signal(QMenu)
    """The menu of the selected tiles is about to open, and items may be added to it."""
    covered = Signal(bool)
    """The large view has come or gone."""

    # Qt calls the overrides below while the base class is still being built.
    tiles: Tiles | None = None
    large: LargeView | None = None
    arrangement: Arrangement = "rows"
    _quiet = False

    def __init__(self, name: str, thumbnails: Thumbnails, own: bool) -> None:
        """Make an empty grid. `own` says that its pictures belong to the open data set."""
        super().__init__(name)
        self.thumbnails, self._own = thumbnails, own
        self.count, self._tiles_per_row, self.side = 0, 1, thumbnails.side
        self._pressed: QPoint | None = None
        self._row_height = self.verticalHeader().defaultSectionSize()
        self._tile_delegate, self._cell_delegate = _TileDelegate(self), self.itemDelegate()
        self._wheel = 0
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.doubleClicked.connect(self.show_large)
        thumbnails.ready.connect(self.viewport().update)
        thumbnails.resized.connect(self._rearrange)

    def show_tiles(self, tiles: Tiles) -> None:
        self.tiles, self.count = tiles, len(tiles.rows)
        self._lay_out()
        self._sync_large_view_later()

    def show_table(self, headers: Sequence[Cell], count: int, cell: Callable[[int, int], Cell]) -> None:
        self.tiles, self.count, self._tiles_per_row = None, count, 1
        self._set_mode()
        self._set_row_height(self._row_height)
        self.show_cells(headers, count, cell, stretch=None)
        self._sync_large_view_later()

    def show_nothing(self) -> None:
        self.tiles, self.count = None, 0
        self.cells.clear()
        self._sync_large_view_later()

    def set_arrangement(self, arrangement: Arrangement) -> None:
        if arrangement != self.arrangement:
            self.arrangement, policy = arrangement, Qt.ScrollBarPolicy
            self.setHorizontalScrollBarPolicy(policy.ScrollBarAlwaysOff if self._is_strip else policy.ScrollBarAsNeeded)
            self._rearrange()

    @property
    def strip_height(self) -> int:
        """The height that the grid needs as a strip."""
        return STRIP_SIDE + MARGINS + self.fontMetrics().height() + 2 * self.frameWidth()

    def show_large(self) -> None:
        """Cover the grid with its current picture."""
        if self.tiles is None or self.current is None:
            return
        if self.large is None:
            self.large = LargeView(self, self.thumbnails)
            (self.verticalScrollBar().parent() or self).installEventFilter(self.large)
            self.large.closed.connect(lambda: self.covered.emit(False))
            self.large.stepped.connect(lambda step: self.go_to((self.current or 0) + step))
        self.large.setGeometry(self.rect())
        self.large.show()
        self.covered.emit(True)
        self.large.setFocus()
        self.go_to(self.current)
        self._sync_large_view()

    def index_of(self, position: int) -> QModelIndex:
        return self.cells.index(*divmod(position, self._tiles_per_row))

    def position_of(self, index: Index) -> int | None:
        position = index.row() * self._tiles_per_row + index.column() if self.tiles else index.row()
        return position if index.isValid() and position < self.count else None

    @property
    def current(self) -> int | None:
        return self.position_of(self.currentIndex())

    def selected(self) -> list[int]:
        """Return the selected positions in rising order."""
        positions: set[int] = set()
        selection = self.selectionModel().selection()
        for block in (selection.at(index) for index in range(selection.count())):
            columns = range(block.left(), block.right() + 1) if self.tiles else [0]
            rows = range(block.top(), block.bottom() + 1)
            positions.update(row * self._tiles_per_row + column for row in rows for column in columns)
        return sorted(position for position in positions if position < self.count)

    def select(self, positions: Sequence[int]) -> None:
        """Highlight just those positions, given in rising order. The current sample stays, and nothing is picked."""
        chosen = set(positions)
        firsts, lasts = ([at for at in positions if at + step not in chosen] for step in (-1, 1))
        whole = _Select.Rows if self.tiles is None else _Select.NoUpdate
        self.selectionModel().select(self._ranges(zip(firsts, lasts, strict=True)), _Select.ClearAndSelect | whole)

    def go_to(self, position: int, *, quietly: bool = False) -> None:
        """Select one sample, scroll to it and emit `picked` or, `quietly`, only select it."""
        self._quiet = True
        self.setAutoScroll(False)
        whole = _Select.Rows if self.tiles is None else _Select.NoUpdate
        self.selectionModel().setCurrentIndex(self.index_of(position), _Select.ClearAndSelect | whole)
        self.setAutoScroll(True)
        self._quiet = False
        if not quietly:
            self.scrollTo(self.index_of(position))
            self.picked.emit(position)

    def scrollTo(self, index: Index, hint: _Scroll = _Scroll.EnsureVisible) -> None:
        super().scrollTo(index, _Scroll.PositionAtCenter if self._is_strip else hint)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        # Taking the focus makes the first item current, which is no choice of the user's.
        if not self._quiet and previous.isValid() and (position := self.position_of(current)) is not None:
            self.picked.emit(position)
        if self.current is not None:
            self._sync_large_view()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.tiles is None:
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Space and not event.modifiers():
            if event.isAutoRepeat():
                return
            if self.large and self.large.isVisible():
                self.large.hide()
            else:
                self.show_large()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or (
            event.text().strip()
            and event.text().isprintable()
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self.large and self.large.isVisible():
            self.large.setFocus()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.tiles and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._wheel += event.angleDelta().y()
            steps = int(self._wheel / _WHEEL_NOTCH)
            self._wheel -= steps * _WHEEL_NOTCH
            self.thumbnails.resize_by(steps)
        else:
            super().wheelEvent(event)

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        if self.tiles is None or self.current is None:
            return super().moveCursor(action, modifiers)
        targets = {_Move.MoveLeft: self.current - 1, _Move.MoveRight: self.current + 1, _Move.MoveHome: 0}
        target = targets.get(action, self.position_of(super().moveCursor(action, modifiers)))
        last = self.count - 1
        return self.index_of(last if target is None or action == _Move.MoveEnd else max(0, min(target, last)))

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Select a range of tiles in reading order, not as a rectangle."""
        ends = [self._position_near(corner) for corner in (rect.topLeft(), rect.bottomRight())]
        if self.tiles is None or not self.count:
            super().setSelection(rect, command)
            return
        self.selectionModel().select(self._ranges([(min(ends), max(ends))]), command)

    def _ranges(self, runs: Iterable[tuple[int, int]]) -> QItemSelection:
        """Return the cells from each run's first position to its last, as a few rectangles."""
        selection, per_row = QItemSelection(), self._tiles_per_row
        for first, last in runs:
            while first <= last:
                whole_rows = (last - first + 1) // per_row if first % per_row == 0 else 0
                end = (
                    first + whole_rows * per_row - 1 if whole_rows else min(last, first - first % per_row + per_row - 1)
                )
                selection.select(self.index_of(first), self.index_of(end))
                first = end + 1
        return selection

    def mousePressEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex()
        super().mousePressEvent(event)
        position = self.position_of(self.indexAt(event.position().toPoint()))
        self._pressed = event.position().toPoint() if self.tiles and position is not None else None
        if position is not None and (before == self.currentIndex() or not before.isValid()):
            self.picked.emit(position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tiles is None or self._pressed is None or not event.buttons() & Qt.MouseButton.LeftButton:
            super().mouseMoveEvent(event)
        elif (event.position().toPoint() - self._pressed).manhattanLength() >= QApplication.startDragDistance():
            self._pressed = None
            if dragged := self.dragged():
                start_drag(self, dragged, self.thumbnails.get(dragged.pictures, dragged.rows[0]))

    def dragged(self) -> DraggedPictures | None:
        """Return the selected pictures as data for a drag, or None if there are none."""
        if self.tiles is None or not (positions := self.selected()):
            return None
        return DraggedPictures(self.tiles.pictures, self.tiles.rows[positions].tolist(), self._own)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.large:
            self.large.setGeometry(self.rect())
        if self.tiles and self._arranged() != (self._tiles_per_row, self.side):
            self._rearrange()

    def _rearrange(self) -> None:
        """Lay the tiles out again, keeping the selection and the tile at the top."""
        if self.tiles:
            current, selected, top = self.current, self.selected(), max(self.rowAt(0), 0) * self._tiles_per_row
            self._lay_out()
            if current is not None:
                self.go_to(current, quietly=True)
            self.select(selected)
            self.updateGeometries()
            self.scrollTo(self.currentIndex() if self._is_strip else self.index_of(top), _Scroll.PositionAtTop)

    def _sync_large_view_later(self) -> None:
        """Update the large view from the event loop, once whoever filled the grid has chosen its current picture."""
        if self.large:
            QTimer.singleShot(0, self, self._sync_large_view)

    def _sync_large_view(self) -> None:
        if self.large is None or self.large.isHidden():
            return
        tiles, position = self.tiles, self.current
        if tiles is None or position is None:
            self.large.hide()
        else:
            self.large.show_picture(
                tiles.pictures, int(tiles.rows[position]), tiles.captions(position), position, self.count
            )

    def _show_menu(self, point: QPoint) -> None:
        if self.tiles is None or self.current is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(action(menu, tr("Show large"), self.show_large))
        if path := self.tiles.pictures.path(int(self.tiles.rows[self.current])):
            menu.addAction(action(menu, tr("Show in folder"), partial(show_in_folder, path)))
        menu.addAction(action(menu, tr("Larger tiles"), partial(self.thumbnails.resize_by, 1)))
        menu.addAction(action(menu, tr("Smaller tiles"), partial(self.thumbnails.resize_by, -1)))
        menu.addSeparator()
        self.menu_opening.emit(menu)
        menu.popup(self.viewport().mapToGlobal(point))

    def _position_near(self, point: QPoint) -> int:
        position = self.position_of(self.indexAt(point))
        return self.count - 1 if position is None else position

    @property
    def _is_strip(self) -> bool:
        return self.arrangement == "strip"

    @property
    def caption_lines(self) -> int:
        return 1 if self._is_strip or self.tiles is None else self.tiles.lines

    def _arranged(self) -> tuple[int, int]:
        captions = self.caption_lines * self.fontMetrics().height()
        return arrange(self.arrangement, self.count, self.viewport().size(), self.thumbnails.side, captions)

    def _set_mode(self) -> None:
        tiled, behaviour, bar = self.tiles is not None, QAbstractItemView.SelectionBehavior, Qt.ScrollBarPolicy
        self.horizontalHeader().setVisible(not tiled)
        self.setShowGrid(not tiled)
        self.setItemDelegate(self._tile_delegate if tiled else self._cell_delegate)
        self.setSelectionBehavior(behaviour.SelectItems if tiled else behaviour.SelectRows)
        always = bar.ScrollBarAlwaysOff if self._is_strip else bar.ScrollBarAlwaysOn
        self.setVerticalScrollBarPolicy(always if tiled else bar.ScrollBarAsNeeded)

    def _set_row_height(self, row_height: int) -> None:
        if row_height != self.verticalHeader().defaultSectionSize():
            self.cells.clear()
            self.verticalHeader().setDefaultSectionSize(row_height)

    def _lay_out(self) -> None:
        self._set_mode()
        self._tiles_per_row, self.side = self._arranged()
        self._set_row_height(self.side + MARGINS + self.caption_lines * self.fontMetrics().height())
        self.cells.fill([Cell("")] * self._tiles_per_row, -(-self.count // self._tiles_per_row), self._describe)
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode
        header.setSectionResizeMode(mode.Fixed if self._is_strip else mode.Stretch)
        if self._is_strip:
            header.setDefaultSectionSize(self.side + MARGINS)
            header.resizeSection(0, self.side + MARGINS)  # It may have been stretched over an empty grid.
        self.verticalScrollBar().setSingleStep(24)

    def _describe(self, row: int, column: int) -> Cell:
        """Return a tile's accessible text and tooltip."""
        position = row * self._tiles_per_row + column
        if self.tiles is None or position >= self.count:
            return Cell("")
        lines = [self.tiles.pictures.name(int(self.tiles.rows[position]))]
        lines += [caption.hint or caption.text for caption in self.tiles.captions(position)]
        return Cell(wording.joined(dict.fromkeys(lines)), "\n".join(dict.fromkeys(lines)))


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, grid: SampleGrid) -> None:
        super().__init__(grid)
        self._grid = grid
        self._font = styled(grid.font(), "small")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tiles, position = self._grid.tiles, self._grid.position_of(index)
        if tiles is None or position is None:
            return
        area, state = option.rect, option.state
        if state & QStyle.StateFlag.State_Selected:
            paint_selected(painter, area, bool(state & QStyle.StateFlag.State_HasFocus))
        side = self._grid.side
        frame = QRect(area.center().x() + 1 - side // 2, area.top() + PADDING + 1, side, side)
        painter.setFont(self._font)
        paint_thumbnail(painter, frame, self._grid.thumbnails.get(tiles.pictures, int(tiles.rows[position]), side))
        below = QRect(frame.left(), frame.bottom() + 4, side, 0)
        paint_captions(painter, below, tiles.captions(position)[: self._grid.caption_lines])
