"""The widgets that choose a pixel or a feature to plot, and the strip of the classes' mean pictures."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelection, QRect, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.explain.distributions import PictureCharts, ranked
from nbgui.core.models.picture.model import Space
from nbgui.ui.qimage import to_qimage
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.picture_view import PictureView, paint_thumbnail
from nbgui.ui.widgets.text import Label, named, styled
from nbgui.ui.widgets.text_table import Cell, TextTable, number_cell

_MAX_TILE_SIDE = 56


class PixelChooser(QWidget):
    """A picture above a map of how well each pixel separates the classes. A click on either chooses a pixel."""

    chosen = Signal(int)
    """The user has chosen the pixel and channel with this feature index."""

    def __init__(self) -> None:
        super().__init__()
        self._charts: PictureCharts | None = None
        self._place = 0, 0
        self.picture = named(PictureView("", pointable=True), "pixelPicker", tr("Choose a pixel"))
        self.map = PictureView(tr("Which pixels separate the classes"), pointable=True)
        channels = [(tr("Red"), 0), (tr("Green"), 1), (tr("Blue"), 2)]
        self.channel = Choice(tr("Channel"), channels, lambda _: self._point(*self._place))
        hint = Label(tr("Click a pixel"), "small", hint=tr("Or move with the arrow keys"))
        caption = Label(tr("Brighter separates better"), "small", hint=tr(wording.SEPARATION))
        self.setLayout(column(row(hint, None, self.channel), (self.picture, 1), caption, (self.map, 1), spacing=2))
        self.setFixedWidth(176)
        self.picture.pointed.connect(self._point)
        self.map.pointed.connect(self._point)

    def show_pixel(self, charts: PictureCharts, picture: Pixels, index: int) -> None:
        y, x, channel = charts.pixel_place(index)
        self._charts, self._place = charts, (y, x)
        self.channel.set_value(channel)
        self.channel.setVisible(charts.model.frame.channels > 1)
        for view, pixels in ((self.picture, picture), (self.map, charts.separation_map(channel))):
            view.show_picture(pixels)
            view.mark((y, x, 1, 1))

    def _point(self, y: int, x: int) -> None:
        if self._charts is not None:
            self.chosen.emit(self._charts.pixel_index(y, x, self.channel.value))


class FeatureList(QWidget):
    """A space's features, best at separating the classes first, under a drawing of the chosen one and its place."""

    chosen = Signal(int)
    """The user has chosen the feature with this index."""

    def __init__(self) -> None:
        super().__init__()
        self._space: Space | None = None
        self._order: list[int] = []
        self._updating = False
        self.drawing, self.place = PictureView(tr("The feature"), 92), PictureView(tr("Where it is measured"), 92)
        self._views = boxed(row(self.drawing, self.place, None))
        self.table = named(TextTable(tr("Features")), "featureList", tr("Features"))
        self.table.use_small_font()
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setLayout(column(self._views, self.table))
        self.table.selectionModel().selectionChanged.connect(self._pick)

    def show_feature(self, space: Space, picture: Pixels, index: int) -> None:
        self._updating = True
        if space is not self._space:
            separation = space.curves.separation
            self._space, self._order = space, (order := ranked(separation).tolist())

            def cell(rank: int, place: int) -> Cell:
                return (
                    number_cell(wording.percent(separation[order[rank]], 0))
                    if place
                    else Cell(space.describe(order[rank]))
                )

            self.table.show_cells(
                [Cell(tr("Best first")), number_cell(tr("Sep."), tr(wording.SEPARATION))], len(order), cell
            )
        self.table.selectRow(self._order.index(index))
        self._updating = False
        drawing, place = space.draw(index), space.place(index)
        self.drawing.show_picture(drawing)
        self.drawing.setVisible(drawing is not None)
        self.place.show_picture(picture)
        self.place.mark(place)
        self._views.setVisible(place is not None)
        self.setFixedWidth(176 if place is None else 260)

    def _pick(self, selected: QItemSelection) -> None:
        if not self._updating and not selected.isEmpty():
            self.chosen.emit(self._order[selected.indexes()[0].row()])


class ClassPictures(QWidget):
    """A strip of each class's mean picture, above a picture of its pixels' standard deviations."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Each class's mean and spread"))
        self.setFont(styled(self.font(), "small"))
        self.setFixedHeight(2 * (_MAX_TILE_SIDE + 3) + self.fontMetrics().height() + 6)
        self.classes: list[tuple[str, QColor, QImage, QImage]] = []

    def show_classes(self, charts: PictureCharts, labels: Sequence[int], colours: Sequence[QColor]) -> None:
        self.classes = [
            (
                charts.model.classes[label],
                colour,
                to_qimage(charts.mean_picture(label)),
                to_qimage(charts.spread_picture(label)),
            )
            for label, colour in zip(labels, colours, strict=True)
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, align = self.fontMetrics(), Qt.AlignmentFlag
        titles = tr("Mean"), tr("Spread")
        left, top = max(map(metrics.horizontalAdvance, titles)) + 8, metrics.height() + 6
        pitch = min((self.width() - left) // max(len(self.classes), 1), 2 * _MAX_TILE_SIDE)
        side = min(pitch - 3, _MAX_TILE_SIDE)
        with QPainter(self) as painter:
            painter.setPen(tone("muted"))
            for line, title in enumerate(titles):
                painter.drawText(QRect(0, top + line * (side + 3), left, side), align.AlignVCenter, title)
            for place, (name, colour, *images) in enumerate(self.classes):
                x = left + place * pitch
                painter.setPen(tone("ink"))
                painter.drawText(x, metrics.ascent(), metrics.elidedText(name, Qt.TextElideMode.ElideRight, pitch - 3))
                painter.fillRect(x, top - 5, side, 3, colour)
                for line, image in enumerate(images):
                    paint_thumbnail(painter, QRect(x, top + line * (side + 3), side, side), image)
