"""The contents and the arrangement of a grid's picture tiles, and the painting of their captions and highlight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.ui.theme import swatch, text_colour_on, tone
from nbgui.ui.widgets.text_table import Cell

Arrangement = Literal["rows", "fill", "strip"]
"""Rows of tiles of the user's size; tiles that grow to fill the grid; or one row that slides sideways."""

PADDING = 5
MARGINS = 2 * PADDING + 2
STRIP_SIDE = 72
_LARGEST_SIDE = 320
_ICON = 13
_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


@dataclass(frozen=True, eq=False)
class Tiles:
    """The pictures that a grid shows: `rows` of `pictures`, in that order.

    `captions(position)` returns the `lines` captions under the tile of `rows[position]`.
    """

    pictures: Pictures
    rows: Rows
    lines: int
    captions: Callable[[int], Sequence[Cell]]


def arrange(how: Arrangement, count: int, area: QSize, side: int, captions_height: int) -> tuple[int, int]:
    """Return how many tiles go in a row, and the side of their pictures, which is at least `side` outside a strip."""
    if how == "strip":
        return max(1, count), STRIP_SIDE
    most = max(1, area.width() // (side + MARGINS))
    if how == "rows":
        return most, side

    def side_with_all_in_sight(per_row: int) -> int:
        height = area.height() // max(1, -(-count // per_row)) - captions_height
        return min(area.width() // per_row, height, _LARGEST_SIDE) - MARGINS

    best = max(range(most, 0, -1), key=side_with_all_in_sight)
    if side_with_all_in_sight(best) >= side:
        return best, side_with_all_in_sight(best)
    return most, max(side, area.width() // most - MARGINS)


@dataclass(frozen=True)
class _ClassCaption(Cell):
    source: Literal["user", "model"] = "user"


def label_caption(name: str, colour: QColor) -> Cell:
    """Return a caption for a label that the user gave: bold, on a solid band of the class's colour."""
    return _ClassCaption(name, tr("Labelled by you: {name}", name=name), colour, source="user")


def prediction_caption(name: str, colour: QColor, confidence: float | None = None) -> Cell:
    """Return a caption for the model's prediction: in italics, after a hollow ring and before a question mark."""
    if confidence is None:
        hint = tr("The model's guess: {name}", name=name)
    else:
        hint = tr("The model's guess: {name}, {sure} sure", name=name, sure=wording.probability(confidence))
    return _ClassCaption(tr("{name}?", name=name), hint, colour, source="model")


def paint_selected(painter: QPainter, area: QRect, focused: bool) -> None:
    painter.save()
    painter.setPen(QPen(tone("accent"), 2 if focused else 1))
    painter.setBrush(tone("accent", 36))
    painter.drawRect(QRectF(area).adjusted(1, 1, -1, -1))
    painter.restore()


def paint_captions(painter: QPainter, area: QRect, captions: Sequence[Cell]) -> None:
    """Paint the captions one under the other, from the top of the area."""
    line = QRect(area.left(), area.top(), area.width(), painter.fontMetrics().height())
    for caption in captions:
        _paint_caption(painter, line, caption)
        line.translate(0, line.height())


def _paint_caption(painter: QPainter, line: QRect, caption: Cell) -> None:
    source = caption.source if isinstance(caption, _ClassCaption) else None
    font, ink, words = QFont(painter.font()), tone(caption.tone or "ink"), line
    font.setBold(source == "user")
    font.setItalic(source == "model")
    painter.save()
    painter.setFont(font)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if caption.swatch is not None:
        words = line.adjusted(_ICON, 0, 0, 0)
        if source == "user":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(caption.swatch)
            painter.drawRoundedRect(line, 3, 3)
            ink, words = text_colour_on(caption.swatch), line.adjusted(4, 0, -2, 0)
        elif source == "model":
            painter.setPen(QPen(caption.swatch, 1.8))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QRectF(line.left() + 1, QRectF(line).center().y() - 4, 8, 8))
        else:
            swatch(caption.swatch).paint(painter, QRect(line.left() - 1, line.top(), _ICON, line.height()))
    painter.setPen(ink)
    painter.drawText(
        words, _LINE, painter.fontMetrics().elidedText(caption.text, Qt.TextElideMode.ElideMiddle, words.width())
    )
    painter.restore()


class CaptionRow(QWidget):
    """A widget that shows a tile's captions side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.captions: Sequence[Cell] = ()
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def show_captions(self, captions: Sequence[Cell]) -> None:
        self.captions = captions
        self.setAccessibleName(wording.joined(caption.hint or caption.text for caption in captions))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        left = 0
        with QPainter(self) as painter:
            for caption in self.captions:
                wanted = self.fontMetrics().horizontalAdvance(caption.text) * 8 // 7 + _ICON
                width = min(wanted, self.width() // len(self.captions))
                _paint_caption(painter, QRect(left, 0, width, self.height()), caption)
                left += width + PADDING
