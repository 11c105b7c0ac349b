"""Lesson 5: a picture is a row of numbers, and its product is too small to hold."""

from collections.abc import Iterator

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.explain.figures import format_number
from nbgui.core.lessons.pictures import SAMPLE, SETTINGS, SMALLEST_LOG, PixelLesson, RunningProduct
from nbgui.ui.panels.learn.lesson import Lesson, Paragraph
from nbgui.ui.panels.learn.parts import DragLine, NumberBox, add_item, chart, curve, pen
from nbgui.ui.qimage import to_qimage
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.picture_view import PictureView
from nbgui.ui.widgets.text import Label
from nbgui.ui.widgets.text_table import Cell, TextTable

_PIXELS = 28 * 28
_FIRST = 8  # A boot, whose outline is plain at 28 pixels.
_SHOWN_CLASSES = 5


class NumberRow(QWidget):
    """A strip of the whole picture unrolled into one row and, beneath it, the values round one pixel."""

    _STRIP, _GAP, _BOX = 22, 12, 36

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("The picture as a row of numbers"))
        self.setFixedHeight(self._STRIP + self._GAP + self._BOX)
        self._values: Pixels | None = None
        self._index = 0

    def show_values(self, values: Pixels, index: int) -> None:
        self._values, self._index = values, index
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._values is None:
            return
        total, boxes = len(self._values), max(self.width() // self._BOX, 1)
        first, width = min(max(self._index - boxes // 2, 0), total - boxes), self.width() / boxes
        with QPainter(self) as painter:
            painter.drawImage(QRectF(0, 0, self.width(), self._STRIP), to_qimage(self._values.reshape(1, -1, 1)))
            stretch = QRectF(first * self.width() / total, 1, boxes * self.width() / total, self._STRIP - 2)
            for place, value in enumerate(self._values[first : first + boxes].tolist()):
                box = QRectF(place * width, self._STRIP + self._GAP, width - 1, self._BOX)
                painter.fillRect(box, QColor(value, value, value))
                painter.setPen(QColor("white" if value < 140 else "black"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(value))
                if first + place == self._index:
                    painter.setPen(pen("accent", 3))
                    painter.drawRect(box.adjusted(1, 1, -1, -2))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen("accent", 2))
            painter.drawRect(stretch)
            painter.setPen(pen("accent"))
            painter.drawLine(stretch.bottomLeft(), QPointF(0, self._STRIP + self._GAP))
            painter.drawLine(stretch.bottomRight(), QPointF(self.width(), self._STRIP + self._GAP))


class PictureLesson(Lesson):
    def build(self) -> Iterator[None]:
        self._lesson: PixelLesson | None = None
        self._number = _FIRST
        self.product: RunningProduct | None = None
        self.picture = PictureView(tr("The picture"), 144, pointable=True)
        self.picture.pointed.connect(self._go_to_pixel)
        self.caption = Label(tr("Learning from the bundled pictures…"), "strong")
        self.count = NumberBox(tr("Pixels used"), (1, _PIXELS), 100, self._show_count)
        self._row = NumberRow()
        self.plot = chart(tr("Logarithm of each class’s product"), tr("pixels used"), tr("sum of logs"))
        self.plot.setXRange(0, _PIXELS, padding=0.01)
        self._sums: list[pg.PlotCurveItem] = []
        self._underflow_region = add_item(
            self.plot, pg.LinearRegionItem((-1e6, SMALLEST_LOG), "horizontal", movable=False)
        )
        self._warning = add_item(self.plot, pg.TextItem(tr("below here, a product is stored as 0"), anchor=(1, 0)))
        self._warning.setPos(_PIXELS, SMALLEST_LOG)
        self.handle = DragLine(self.plot, self.count)
        self.table = TextTable(tr("Products and sums"))
        self.verdict = Label(wrap=True)

        heading = row(self.caption, None, button(tr("Another picture"), self._next))
        top = row(self.picture, (column(heading, None, self._row, None, self.count.with_slider()), 1), spacing=12)
        yield
        self.arrange(self._paragraphs(), column(top, (self.plot, 1), self.table, self.verdict, spacing=8))
        self.session.jobs.start("picture lesson", PixelLesson.load, self._loaded)

    def refresh(self) -> None:
        self._underflow_region.setBrush(tone("bad", 22))
        for line in self._underflow_region.lines:
            line.setPen(pen("bad", dashed=True))
        self._warning.setColor(tone("bad"))
        if self._lesson is None:
            return
        self.product = self._lesson.multiply(self._number)
        self.caption.setText(tr("True class: {label}", label=self._lesson.classes[self.product.truth]))
        for item, sums in zip(self._sums, self.product.sums, strict=True):
            item.setData(sums)
        self.plot.setYRange(self.product.plot_bottom, 0, padding=0.03)
        self._show_count()

    def open_data(self) -> None:
        self.session.open(SAMPLE, settings=SETTINGS)

    def _paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                tr("A row of numbers"),
                tr(
                    "A flower was 4 numbers. This picture is 784, one brightness for each pixel, read like lines of "
                    "text. Click a pixel to find it in the row."
                ),
                lambda: self.count.setValue(406),
            ),
            Paragraph(
                tr("Multiply as before"),
                tr(
                    "Each class has a bell curve for each pixel. Multiply the prior by their heights, pixel after "
                    "pixel. The product shrinks fast."
                ),
                lambda: self.count.setValue(4),
            ),
            Paragraph(
                tr("Run out of room"),
                tr(
                    "The smallest number that a computer normally holds is about 5e−324. Below it the product becomes "
                    "0 for every class, and 0 ÷ 0 is no answer. This is underflow."
                ),
                lambda: self.count.setValue(self.product.all_zero_from if self.product else _PIXELS),
            ),
            Paragraph(
                tr("Add logarithms"),
                tr(
                    "log(a × b) = log a + log b. The sums stay ordinary numbers, and the largest still wins. So every "
                    "answer is a sum, which nbgui can draw back onto the picture."
                ),
                lambda: self.count.setValue(_PIXELS),
            ),
        ]

    def _loaded(self, lesson: PixelLesson) -> None:
        self._lesson = lesson
        self._sums = [curve(self.plot, pen=pen(class_colour(label))) for label in range(len(lesson.classes))]
        self.refresh()

    def _next(self) -> None:
        self._number += 1
        self.refresh()

    def _go_to_pixel(self, line: int, place: int) -> None:
        if self.product is not None:
            self.count.setValue(self.product.count_to(line, place))

    def _show_count(self) -> None:
        if self._lesson is None or self.product is None:
            return
        product, count, classes = self.product, self.count.int_value, self._lesson.classes
        self.picture.show_picture(product.pixels, product.unused_pixel_overlay(count))
        self.picture.mark((*product.place(count), 1, 1))
        self._row.show_values(product.values, count - 1)
        ranking, probabilities = product.ranking(count), product.probabilities(count)
        lines = [
            [
                Cell(classes[label], swatch=class_colour(label)),
                Cell(format_number(product.density(label, count), 3)),
                Cell(
                    format_number(product.products[label, count], 3),
                    tone="ink" if product.products[label, count] else "bad",
                ),
                Cell(wording.number(product.sums[label, count], ".1f")),
                Cell(wording.probability(probabilities[label])),
            ]
            for label in ranking[:_SHOWN_CLASSES]
        ]
        headers = [
            Cell(tr("Likeliest so far")),
            Cell(tr("This pixel"), tr("Its density under the class’s curve")),
            Cell(tr("Product"), tr("Prior × densities, in 64-bit floating point")),
            Cell(tr("Sum of logs"), tr("The natural logarithm of the same product")),
            Cell(tr("Probability"), tr("The posterior, from the sums")),
        ]
        self.table.show_rows(headers, lines)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.fit_height(_SHOWN_CLASSES)
        winner, limit = classes[ranking[0]], product.all_zero_from
        if count < limit:
            self.verdict.setText(
                tr("The largest product is still above 0. So far both ways say {label}.", label=winner)
            )
        else:
            self.verdict.setText(
                tr(
                    "Every product has been 0 since pixel {pixel}. The logarithms say {label}.",
                    pixel=limit,
                    label=winner,
                )
            )
