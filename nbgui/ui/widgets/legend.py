"""Legends for the classes' colours and for the evidence map."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.ui.theme import swatch, with_alpha
from nbgui.ui.widgets.text import styled, tooltip_html

_ICON = 16
_WIDEST_NAME = 200
_GROUND = QColor(225, 225, 225)
"""The light grey of a faded picture, which the evidence lies on in either colour scheme."""


class Legend(QWidget):
    """A legend of names beside colour swatches, which wraps onto as many lines as it needs."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, QColor]] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_entries(self, names: Sequence[str], colours: Sequence[QColor]) -> None:
        self.entries = list(zip(names, colours, strict=True))
        self.setAccessibleName(tr("Legend: {names}", names=wording.joined(names)))
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return max((rect.bottom() + 1 for rect in self._entry_rects(width)), default=0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(0, (self.height() - self.heightForWidth(self.width())) // 2)
            for (name, colour), rect in zip(self.entries, self._entry_rects(self.width()), strict=True):
                swatch(colour).paint(painter, QRect(rect.left(), rect.top(), _ICON, rect.height()))
                words = rect.adjusted(_ICON + 2, 0, 0, 0)
                text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, words.width())
                painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)

    def _entry_rects(self, max_width: int) -> Iterator[QRect]:
        x = y = 0
        height = self.fontMetrics().height()
        for name, _ in self.entries:
            width = min(self.fontMetrics().horizontalAdvance(name), _WIDEST_NAME) + _ICON + 4
            if x and x + width > max_width:
                x, y = 0, y + height
            yield QRect(x, y, width, height)
            x += width + 8


class EvidenceScale(QWidget):
    """The evidence map's colour bar, from one class's full colour, through transparent, to the other's."""

    def __init__(self) -> None:
        super().__init__()
        self.setFont(styled(self.font(), "small"))
        self.setFixedHeight(4 * self.fontMetrics().height())
        self._ends: list[tuple[str, QColor]] = []

    def show_scale(self, names: Sequence[str], colours: Sequence[QColor], full: float) -> None:
        """Show the bar for two classes. `full` is the log-odds in one pixel at which the colour saturates."""
        self._ends = [(tr("for {name}", name=name), colour) for name, colour in zip(names, colours, strict=True)]
        self.setAccessibleName(tr("Legend: {names}", names=wording.joined(words for words, _ in self._ends)))
        self.setToolTip(
            tooltip_html(tr("The full colour stands for {amount:.2g} or more of log-odds in one pixel", amount=full))
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._ends:
            return
        (top, first), (bottom, second) = self._ends
        gradient = QLinearGradient(0, 0, 0, self.height())
        gradient.setStops([(0, first), (0.5, with_alpha(first, 0)), (0.501, with_alpha(second, 0)), (1, second)])
        words, align = self.rect().adjusted(_ICON + 2, 0, 0, 0), Qt.AlignmentFlag
        with QPainter(self) as painter:
            for brush in (_GROUND, gradient):
                painter.fillRect(0, 0, _ICON - 4, self.height(), brush)
            for text, side in ((top, align.AlignTop), (bottom, align.AlignBottom)):
                painter.drawText(
                    words, side, self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, words.width())
                )
