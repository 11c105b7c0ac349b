"""The base class of all plots."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QContextMenuEvent

from nbgui.ui.theme import tone
from nbgui.ui.widgets.chart_export import show_export_menu
from nbgui.ui.widgets.text import styled

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Plot(pg.PlotWidget):
    """A pyqtgraph plot in the theme's colours, with plain-text axis titles and a context menu that saves it.

    It emits `restyled` when the colour scheme changes. Items drawn in the theme's colours should then be drawn again.
    """

    restyled = Signal()

    def __init__(self, name: str, bottom: str = "", left: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.layout.setContentsMargins(4, 6, 10, 4)
        for side in ("bottom", "left"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(tickFont=styled(self.font(), "small"), maxTickLevel=1)
        self.name_axes(bottom, left)
        self._restyle()

    def name_axes(self, bottom: str, left: str = "") -> None:
        for side, text in (("bottom", bottom), ("left", left)):
            self.getAxis(side).setLabel(html.escape(text))
            self.getAxis(side).showLabel(bool(text))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and vars(self).get("plotItem") is not None:
            self._restyle()
            self.restyled.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_export_menu(self, event)

    def _restyle(self) -> None:
        self.setBackground(tone("paper"))
        for side in ("bottom", "left"):
            self.getAxis(side).setPen(tone("line"))
            self.getAxis(side).setTextPen(tone("muted"))
