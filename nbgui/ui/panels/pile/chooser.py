"""The list in which a picture's class is chosen: by number, by a click, or by typing part of a name."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.pile import worklist
from nbgui.core.project.labels import NONE_OF_THESE
from nbgui.ui.panels.pile.tiles import label_colour, label_name
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.text import named
from nbgui.ui.widgets.text_table import Cell, Index, TextTable, number_cell

NUMBERED = 9
"""How many classes have a digit key of their own."""

_BAR_COLUMN = 2
_BAR_WIDTH = 120
_FIGURE_WIDTH = 56


def key_of(label: int) -> str:
    """Return the digit key that gives that label, or "" if it has none."""
    return "0" if label == NONE_OF_THESE else str(label + 1) if label < NUMBERED else ""


class ClassChooser(QWidget):
    """A search field above the classes, each with its key and its predicted probability."""

    chosen = Signal(int)
    named = Signal(str)
    """The user has typed the name of a class that does not exist yet."""
    left = Signal()
    """The field has been emptied, and the keys should go back to the pictures."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choices: list[int | None] = []
        """The label on each line; None stands for a new class."""
        self.probabilities: Sequence[float] = ()
        self._predicted: int | None = None
        self.field = named(QLineEdit(), "classFinder", tr("Find or add a class"))
        self.field.setPlaceholderText(tr("Type a class’s name"))
        self.field.setAcceptDrops(False)
        self.table = named(TextTable(tr("Classes to choose from")), "classChoices", tr("Classes to choose from"))
        self.table.horizontalHeader().hide()
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setItemDelegateForColumn(_BAR_COLUMN, _BarPainter(self))
        self.setLayout(column(self.field, (self.table, 1), spacing=4))
        self.field.textChanged.connect(self._fill_table)
        self.field.installEventFilter(self)
        self.table.clicked.connect(lambda index: self._choose(index.row()))

    def start_typing(self, text: str = "") -> None:
        self.field.setFocus()
        self.field.setText(text)

    def show_prediction(self, predicted: int | None, probabilities: Sequence[float]) -> None:
        """Show the predicted class in bold, and the probabilities, with "none of these" last. None and () hide them."""
        self._predicted, self.probabilities = predicted, probabilities
        if self.choices == self._matching_choices():
            self.table.viewport().update()
        else:
            self._fill_table()

    def probability_of(self, label: int) -> float | None:
        """Return the probability shown for a class or "none of these"; None for one that the model never gives."""
        if label == NONE_OF_THESE:
            return self.probabilities[-1] if self.probabilities and self.probabilities[-1] else None
        return self.probabilities[label] if label < len(self.probabilities) - 1 else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        line, key = self.table.currentIndex().row(), event.key()
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.table.selectRow((line + (1 if key == Qt.Key.Key_Down else -1)) % len(self.choices))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.table.selectionModel().hasSelection():
            self._choose(line)
        elif key in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._leave()
        else:
            return False
        return True

    def _matching_choices(self) -> list[int | None]:
        names, typed = self._session.classes, self.field.text().strip()
        if not typed:
            return [*range(len(names)), NONE_OF_THESE]
        is_new = typed.casefold() not in (name.casefold() for name in names)
        keyed = [label for label in (*range(len(names)), NONE_OF_THESE) if is_new and key_of(label) == typed]
        return [*dict.fromkeys([*keyed, *worklist.matching_classes(names, typed)]), *[None] * is_new]

    def _fill_table(self) -> None:
        self.choices = self._matching_choices()
        self.table.show_cells([Cell("")] * 3, len(self.choices), self._cell, stretch=1)
        self.table.setColumnWidth(0, 24)
        self.table.setColumnWidth(_BAR_COLUMN, 0 if self.field.text() else _BAR_WIDTH)
        if self.field.text().strip():
            self.table.selectRow(0)

    def _cell(self, line: int, column_index: int) -> Cell:
        label = self.choices[line]
        if label is None or label >= len(self._session.classes):
            return Cell(("+", tr("New class “{name}”", name=self.field.text().strip()), "")[column_index])
        if column_index == 0:
            return Cell(key_of(label), tone="muted", align=Qt.AlignmentFlag.AlignHCenter)
        if column_index == 1:
            return Cell(label_name(self._session, label), swatch=label_colour(label), bold=label == self._predicted)
        return number_cell("" if (share := self.probability_of(label)) is None else wording.probability(share))

    def _choose(self, line: int) -> None:
        label, typed = self.choices[line], self.field.text().strip()
        self._leave()
        if label is None:
            self.named.emit(typed)
        else:
            self.chosen.emit(label)

    def _leave(self) -> None:
        self.field.clear()
        self.table.clearSelection()
        self.left.emit()


class _BarPainter(QStyledItemDelegate):
    def __init__(self, chooser: ClassChooser) -> None:
        super().__init__(chooser)
        self._chooser = chooser

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        label = self._chooser.choices[index.row()]
        if (
            label is None
            or (probability := self._chooser.probability_of(label)) is None
            or option.rect.width() < _BAR_WIDTH
        ):
            return
        track = QRectF(option.rect.left(), option.rect.center().y() - 4, _BAR_WIDTH - _FIGURE_WIDTH, 10)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for share, colour in ((1, tone("track")), (probability, label_colour(label))):
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(track.left(), track.top(), track.width() * share, track.height()), 3, 3)
        painter.restore()
