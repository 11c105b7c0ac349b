"""One bar for each class's probability."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.ui.theme import tone

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROOMY = 6


class ProbabilityBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Probability of each class"))
        self.bars: list[tuple[str, float | None, QColor]] = []

    def show_bars(self, names: Sequence[str], probabilities: Sequence[float | None], colours: Sequence[QColor]) -> None:
        """A probability of None leaves its bar empty."""
        self.bars = list(zip(names, probabilities, colours, strict=True))
        self.setAccessibleDescription(wording.joined(f"{name} {_figure(share)}" for name, share, _ in self.bars))
        self.setFixedHeight(len(self.bars) * self._pitch)
        self.update()

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + (2 if len(self.bars) <= _ROOMY else -2)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, pitch = self.fontMetrics(), self._pitch
        names = min(max((metrics.horizontalAdvance(bar[0]) for bar in self.bars), default=0) + 2, self.width() * 2 // 5)
        figures = metrics.horizontalAdvance(">99.9%") + 8
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (name, probability, colour) in enumerate(self.bars):
                line = QRectF(0, index * pitch, self.width(), pitch)
                if not event.rect().intersects(line.toRect()):
                    continue
                painter.setPen(tone("ink"))
                painter.drawText(line, _LEFT, metrics.elidedText(name, Qt.TextElideMode.ElideRight, names))
                painter.drawText(line, _RIGHT, _figure(probability))
                track = line.adjusted(names + 8, pitch / 2 - 5, -figures, 5 - pitch / 2)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tone("track"))
                painter.drawRoundedRect(track, 3, 3)
                track.setWidth(track.width() * (probability or 0))
                painter.setBrush(colour)
                painter.drawRoundedRect(track, 3, 3)


def _figure(probability: float | None) -> str:
    return "–" if probability is None else wording.probability(probability)
