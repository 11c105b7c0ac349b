"""The labelled drop targets that appear over the window during a drag."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QMimeData, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from nbgui.ui.theme import tone
from nbgui.ui.widgets.text import styled

_LARGE_ABOVE_HEIGHT = 60


@dataclass(frozen=True)
class Zone:
    """A drop target: an `area` in the window's coordinates, its title, and `act`, which handles the drop."""

    area: QRect
    title: str
    act: Callable[[QMimeData], object]


class DropZones(QWidget):
    """An overlay that draws the zones. It covers the window, which keeps other widgets from taking the drop."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.zones: Sequence[Zone] = ()
        self._hovered: Zone | None = None
        self.hide()

    def show_zones(self, zones: Sequence[Zone]) -> None:
        self.zones = zones
        self.setGeometry(self.window().rect())
        self.setVisible(bool(zones))
        self.raise_()

    def hover(self, point: QPoint) -> Zone | None:
        """Highlight and return the zone under the point, if there is one."""
        zone = next((zone for zone in self.zones if zone.area.contains(point)), None)
        if zone is not self._hovered:
            self._hovered = zone
            self.update()
        return zone

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for zone in self.zones:
                hovered, large = zone is self._hovered, zone.area.height() > _LARGE_ABOVE_HEIGHT
                inset = 5 if large else 1
                area = QRectF(zone.area).adjusted(inset, inset, -inset, -inset)
                painter.setPen(
                    QPen(tone("accent"), 2 if large else 1, Qt.PenStyle.SolidLine if hovered else Qt.PenStyle.DashLine)
                )
                for fill in (tone("paper", 230 if large else 255), tone("accent", 70 if hovered else 14)):
                    painter.setBrush(fill)
                    painter.drawRoundedRect(area, 10 if large else 4, 10 if large else 4)
                painter.setPen(tone("ink"))
                painter.setFont(styled(self.font(), "title" if large else "body"))
                text = painter.fontMetrics().elidedText(zone.title, Qt.TextElideMode.ElideRight, zone.area.width() - 12)
                side = Qt.AlignmentFlag.AlignHCenter if large else Qt.AlignmentFlag.AlignLeft
                painter.drawText(area.adjusted(6, 0, -4, 0), side | Qt.AlignmentFlag.AlignVCenter, text)
