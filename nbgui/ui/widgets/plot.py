"""The base class of all plots, and saving a chart as PNG or SVG."""

import html
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QImage, QPaintDevice, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu, QWidget

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.language import tr
from nbgui.ui import dialogs, exports
from nbgui.ui.qimage import png_bytes
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import action
from nbgui.ui.widgets.text import styled

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")

_PNG_SCALE = 2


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


def show_export_menu(chart: QWidget, event: QContextMenuEvent) -> None:
    """Pop up a context menu that saves the chart as PNG or SVG."""
    menu = QMenu(chart)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction(action(menu, tr("Save as PNG…"), lambda: ask_export(chart, ".png")))
    menu.addAction(action(menu, tr("Save as SVG…"), lambda: ask_export(chart, ".svg")))
    menu.popup(event.globalPos())


def ask_export(chart: QWidget, suffix: str) -> None:
    """Ask for a file name with that suffix, and save a picture of the chart there."""
    kind = tr("{format} picture", format=suffix[1:].upper())
    if path := dialogs.ask_save_path(chart, tr("Save plot"), chart.accessibleName() + suffix, kind):
        session, content = chart.window().findChild(Session), _encode(chart, path.suffix)
        assert session is not None
        exports.save(session, path, lambda _: _write(path, content))


def _encode(chart: QWidget, suffix: str) -> bytes:
    """Return a plot, or any widget that paints itself, as an SVG file for that suffix and else as a PNG file."""
    if suffix.lower() == ".svg":
        # pyqtgraph's own SVG exporter raises under this Qt.
        buffer, svg = QBuffer(), QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setResolution(QPicture().logicalDpiX())
        svg.setSize(chart.size())
        svg.setViewBox(chart.rect())
        _render(chart, svg)
        return bytes(buffer.data().data())
    image = QImage(chart.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    _render(chart, image)
    return png_bytes(image)


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)


def _render(chart: QWidget, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(chart.rect(), tone("paper"))
        if isinstance(chart, Plot):
            chart.render(painter, QRectF(chart.rect()), chart.viewport().rect())
        else:
            chart.render(painter, chart.rect().topLeft(), renderFlags=QWidget.RenderFlag.DrawChildren)
