"""Painting one picture with its captions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.ui.theme import swatch, tone
from nbgui.ui.widgets.text_table import Cell

PADDING = 5
_ICON = 13


@dataclass(frozen=True, eq=False)
class Tiles:
    """Those rows of the pictures. `captions` gives `lines` lines for a position among them."""

    pictures: Pictures
    rows: Rows
    lines: int
    captions: Callable[[int], Sequence[Cell]]


def paint_selected(painter: QPainter, area: QRect, focused: bool) -> None:
    painter.save()
    painter.setPen(QPen(tone("accent"), 2 if focused else 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(area).adjusted(1, 1, -1, -1))
    painter.restore()


def paint_captions(painter: QPainter, area: QRect, captions: Sequence[Cell]) -> None:
    metrics = painter.fontMetrics()
    line = QRect(area.left(), area.top(), area.width(), metrics.height())
    for caption in captions:
        words = line
        if caption.swatch is not None:
            swatch(caption.swatch).paint(painter, QRect(line.left() - 1, line.top(), _ICON, line.height()))
            words = line.adjusted(_ICON, 0, 0, 0)
        painter.setPen(tone(caption.tone or "ink"))
        text = metrics.elidedText(caption.text, Qt.TextElideMode.ElideMiddle, words.width())
        painter.drawText(words, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        line.translate(0, line.height())
