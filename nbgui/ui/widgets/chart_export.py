"""Saving a chart as PNG or SVG. This does not import pyqtgraph, which the first frame does without."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QPaintDevice, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QMenu, QWidget

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.language import tr
from nbgui.ui import dialogs, exports
from nbgui.ui.qimage import png_bytes
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import action

_PNG_SCALE = 2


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
        if isinstance(chart, QGraphicsView):
            chart.render(painter, QRectF(chart.rect()), chart.viewport().rect())
        else:
            chart.render(painter, chart.rect().topLeft(), renderFlags=QWidget.RenderFlag.DrawChildren)
