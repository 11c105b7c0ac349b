"""The way from the prior odds to the posterior odds, one column at a time."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.explain.row_evidence import Step
from nbgui.ui.theme import tone
from nbgui.ui.widgets.labels import styled
from nbgui.ui.widgets.plot import show_export_menu

_BAR = 8


class Waterfall(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Waterfall"))
        self.setFont(styled(self.font(), "small"))
        self.steps: Sequence[Step] = ()
        self._colours: Sequence[QColor] = ()

    def show_steps(self, steps: Sequence[Step], in_favour: QColor, against: QColor) -> None:
        self.steps, self._colours = steps, (in_favour, against)
        self.setAccessibleDescription(wording.joined(f"{step.title}: {wording.signed(step.value)}" for step in steps))
        self.setFixedHeight(len(steps) * self._pitch)
        self.update()

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + _BAR + 3

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_export_menu(self, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        ends = [0.0, *(end for step in self.steps for end in (step.start, step.end))]
        scale = (self.width() - 4) / (max(ends) - min(ends) or 1)
        metrics = self.fontMetrics()

        def x(odds: float) -> float:
            return 2 + (odds - min(ends)) * scale

        with QPainter(self) as painter:
            for index, step in enumerate(self.steps):
                words = QRectF(0, index * self._pitch, self.width(), metrics.height())
                figure = wording.signed(step.value)
                room = self.width() - metrics.horizontalAdvance(figure) - 8
                painter.setPen(tone("ink"))
                title = metrics.elidedText(step.title, Qt.TextElideMode.ElideRight, room)
                # On the baseline, since a taller fallback font, as for Chinese, would sink into the bar.
                painter.drawText(0, round(words.top()) + metrics.ascent(), title)
                painter.drawText(words, Qt.AlignmentFlag.AlignRight, figure)
                painter.fillRect(QRectF(0, words.bottom(), self.width(), _BAR), tone("track"))
                left, right = sorted((x(step.start), x(step.end)))
                painter.fillRect(
                    QRectF(left, words.bottom(), max(right - left, 1.5), _BAR), self._colours[step.value < 0]
                )
                painter.drawLine(QLineF(x(0), words.bottom() - 1, x(0), words.bottom() + _BAR + 1))
