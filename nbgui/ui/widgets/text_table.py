"""A read-only table of text, whose cells are asked for only when they are on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from nbgui.core.base.language import tr
from nbgui.core.io.spreadsheet import escape_formula
from nbgui.ui.theme import Tone, swatch, tone
from nbgui.ui.widgets.controls import action
from nbgui.ui.widgets.text import styled, tooltip_html

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Cell:
    """The text and look of one table cell, header or tile caption.

    `hint` is the tooltip (by default the text), `swatch` the colour of an icon before the text, `fill` the background
    and `tone` the text's colour.
    """

    text: str
    hint: str = ""
    swatch: QColor | None = None
    fill: QColor | None = None
    tone: Tone | None = None
    bold: bool = False
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft

    def data(self, role: int) -> Any:
        """Return the value for one of Qt's item data roles."""
        return _ROLE_GETTERS[role](self) if role in _ROLE_GETTERS else None


def _bold() -> QFont:
    font = QFont()  # Only what is set here overrides the view's own font.
    font.setBold(True)
    return font


_ROLE_GETTERS: dict[int, Callable[[Cell], Any]] = {
    Role.DisplayRole: lambda cell: cell.text,
    Role.ToolTipRole: lambda cell: tooltip_html(cell.hint or cell.text),
    Role.DecorationRole: lambda cell: None if cell.swatch is None else swatch(cell.swatch),
    Role.BackgroundRole: lambda cell: cell.fill,
    Role.ForegroundRole: lambda cell: cell.tone and tone(cell.tone),
    Role.FontRole: lambda cell: _bold() if cell.bold else None,
    Role.TextAlignmentRole: lambda cell: cell.align | Qt.AlignmentFlag.AlignVCenter,
}


def number_cell(text: str, hint: str = "", bold: bool = False) -> Cell:
    """Return a right-aligned cell, for a number."""
    return Cell(text, hint, bold=bold, align=Qt.AlignmentFlag.AlignRight)


class CellModel(QAbstractTableModel):
    """A table model that gets each cell from a callback when Qt asks for it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._headers: Sequence[Cell] = ()
        self._row_headers: Sequence[Cell] = ()
        self._count = 0
        self._cell: Callable[[int, int], Cell] = lambda row, column: Cell("")
        self._last: tuple[tuple[int, int], Cell] | None = None

    def fill(
        self, headers: Sequence[Cell], count: int, cell: Callable[[int, int], Cell], row_headers: Sequence[Cell] = ()
    ) -> None:
        """Reset the model to `count` rows, whose cells come from `cell(row, column)`."""
        self.beginResetModel()
        self._row_headers = row_headers
        self._headers, self._count, self._cell, self._last = headers, count, cell, None
        self.endResetModel()

    def clear(self) -> None:
        self.fill((), 0, lambda row, column: Cell(""))

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self._headers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        position = index.row(), index.column()
        if self._last is None or self._last[0] != position:  # Qt asks for each of a cell's roles in turn.
            self._last = position, self._cell(*position)
        return self._last[1].data(role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        headers = self._headers if orientation == Qt.Orientation.Horizontal else self._row_headers
        return headers[section].data(role) if 0 <= section < len(headers) else None


class TextTable(QTableView):
    """A read-only table view of `Cell`s, whose selected rows can be copied as tab-separated text."""

    _MEASURED_COLUMNS = 16

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells = CellModel(self)
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMaximumSectionSize(420)
        action(self, tr("Copy"), self._copy, QKeySequence.StandardKey.Copy, local=True)

    def show_rows(self, headers: Sequence[Cell], rows: Sequence[Sequence[Cell]], stretch: int | None = 0) -> None:
        self.show_cells(headers, len(rows), lambda row, column: rows[row][column], stretch)

    def show_cells(
        self, headers: Sequence[Cell], count: int, cell: Callable[[int, int], Cell], stretch: int | None = 0
    ) -> None:
        """Show `count` rows, whose cells come from `cell(row, column)`, and size the columns from a sample of them.

        Column `stretch` takes the spare width, and gives way where there is none.
        """
        self.cells.fill(headers, count, cell)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column in range(min(len(headers), self._MEASURED_COLUMNS)):
            if column == stretch:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
            else:
                cells = [headers[column], *(cell(row, column) for row in range(0, count, count // 24 + 1))]
                header.resizeSection(column, max(map(self._width, cells)))

    def use_small_font(self) -> None:
        self.setFont(styled(self.font(), "small"))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)

    def make_plain(self) -> None:
        """Remove the header, frame and selection, so that the table looks like small print on the panel."""
        self.use_small_font()
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 1)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fit_height(self, max_rows: int) -> None:
        """Fix the height to fit all the rows, or `max_rows` if there are more."""
        rows = min(self.cells.rowCount(), max_rows) * self.verticalHeader().defaultSectionSize()
        header = 0 if self.horizontalHeader().isHidden() else self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(rows + header + 2 * self.frameWidth())

    def text(self, row: int, column: int) -> str:
        return str(self.cells.index(row, column).data())

    def _width(self, cell: Cell) -> int:
        """Estimate a cell's width in pixels. Qt's own measuring would ask Python for every role of every cell."""
        text = max(map(self.fontMetrics().horizontalAdvance, cell.text.split("\n")))
        return text + text // 9 * cell.bold + (14 if cell.swatch is None else 36)

    def _copy(self) -> None:
        rows = sorted({index.row() for index in self.selectedIndexes()})
        lines = ([self.text(row, column) for column in range(self.cells.columnCount())] for row in rows)
        QApplication.clipboard().setText("\n".join("\t".join(map(escape_formula, line)) for line in lines))
