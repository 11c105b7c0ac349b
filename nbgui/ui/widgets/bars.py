"""A bar chart of class probabilities."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.ui.theme import tone

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_COMPACT_ABOVE_BARS = 6


class ProbabilityBars(QWidget):
    """A horizontal bar for each class, with its name on the left and its probability on the right."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Probability of each class"))
        self.bars: list[tuple[str, float | None, QColor]] = []

    def show_bars(self, names: Sequence[str], probabilities: Sequence[float | None], colours: Sequence[QColor]) -> None:
        """Replace the bars. A probability of None leaves its bar empty."""
        self.bars = list(zip(names, probabilities, colours, strict=True))
        self.setAccessibleDescription(
            wording.joined(f"{name} {_format_probability(value)}" for name, value, _ in self.bars)
        )
        self.setFixedHeight(len(self.bars) * self._row_height)
        self.update()

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + (2 if len(self.bars) <= _COMPACT_ABOVE_BARS else -2)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, height = self.fontMetrics(), self._row_height
        name_width = min(
            max((metrics.horizontalAdvance(bar[0]) for bar in self.bars), default=0) + 2, self.width() * 2 // 5
        )
        value_width = metrics.horizontalAdvance(">99.9%") + 8
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (name, probability, colour) in enumerate(self.bars):
                line = QRectF(0, index * height, self.width(), height)
                if not event.rect().intersects(line.toRect()):
                    continue
                painter.setPen(tone("ink"))
                painter.drawText(line, _LEFT, metrics.elidedText(name, Qt.TextElideMode.ElideRight, name_width))
                painter.drawText(line, _RIGHT, _format_probability(probability))
                track = line.adjusted(name_width + 8, height / 2 - 5, -value_width, 5 - height / 2)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tone("track"))
                painter.drawRoundedRect(track, 3, 3)
                track.setWidth(track.width() * (probability or 0))
                painter.setBrush(colour)
                painter.drawRoundedRect(track, 3, 3)


def _format_probability(probability: float | None) -> str:
    return "–" if probability is None else wording.probability(probability)
