"""Lesson 2: why counting fails for measurements."""

from collections.abc import Callable, Iterator, Sequence

import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout, QHeaderView

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.lessons.irises import NEW_FLOWER, IrisModel, View
from nbgui.core.lessons.samples import load_sample
from nbgui.ui.panels.learn.lesson import Lesson, Paragraph
from nbgui.ui.panels.learn.parts import (
    ClassCurves,
    DragLine,
    NumberBox,
    add_item,
    chart,
    class_colours,
    class_headers,
    pen,
)
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label
from nbgui.ui.widgets.text_table import Cell, TextTable

_FLOOR = 0.01


class FeaturePlot:
    """The plot of one feature's flowers and densities, with a control for the new flower's value."""

    def __init__(self, irises: IrisModel, feature: int, changed: Callable[[], object]) -> None:
        self._feature, model = feature, irises.columns[feature]
        self.plot = chart(model.name)
        self.plot.setXRange(*irises.span(feature), padding=0.03)
        self.plot.getAxis("left").setWidth(28)
        self.number = NumberBox(model.name, irises.span(feature), NEW_FLOWER[feature], changed, decimals=2)
        self.number.setSuffix(" " + tr("cm"))
        self._bells = ClassCurves(self.plot, len(model.mean))
        self._one = add_item(self.plot, pg.InfiniteLine(1, angle=0))
        self._flowers = [add_item(self.plot, pg.ScatterPlotItem(size=7)) for _ in model.mean]
        self._heights = add_item(self.plot, pg.ScatterPlotItem(size=8, symbol="s"))
        self._heights.setZValue(11)
        self.handle = DragLine(self.plot, self.number)
        hint = tr("The share of the variance that lies between the species")
        separation = Label(tr("separation {share}", share=wording.percent(model.separation, 0)), "small", hint=hint)
        self.layout = column(row(Label(model.name, "strong"), separation, None, self.number), (self.plot, 1), spacing=2)

    def show_model(self, irises: IrisModel) -> None:
        self._bells.show(irises.columns[self._feature])
        self._one.setPen(pen("muted", dashed=True))
        self.plot.setYRange(0, irises.columns[self._feature].peak * 1.12, padding=0.06)
        for label, dots in enumerate(self._flowers):
            dots.setData(*irises.dot_plot(self._feature, label), brush=class_colour(label), pen=pen("paper"))

    def show_heights(self, densities: Sequence[float]) -> None:
        brushes = [class_colour(label) for label in range(len(densities))]
        self._heights.setData([self.number.value()] * len(densities), densities, brush=brushes, pen=pen("ink"))


class IrisLesson(Lesson):
    def build(self) -> Iterator[None]:
        self._dataset = load_sample("iris15")
        self._irises = IrisModel(self._dataset, _FLOOR)
        self.measurements: list[FeaturePlot] = []
        moved = self.debounced(self._show_flower)
        for feature in range(len(NEW_FLOWER)):
            yield
            self.measurements.append(FeaturePlot(self._irises, feature, moved))
        self.floor = NumberBox(tr("Smallest deviation"), (0.001, 0.5), _FLOOR, self.refresh, decimals=3)
        views = [
            (tr("Heights of the curves"), "densities"),
            (tr("Exact matches"), "counts"),
            (tr("Means"), "means"),
            (tr("Deviations"), "deviations"),
        ]
        self.view = Choice(tr("What the table shows"), views, lambda view: self._show_flower())
        self.table = TextTable(tr("The new flower’s figures"))
        self.bars = ProbabilityBars()

        plots = QGridLayout()
        plots.setSpacing(10)
        for feature, measurement in enumerate(self.measurements):
            plots.addLayout(measurement.layout, *divmod(feature, 2))
        side = column(
            self.view, self.floor.labelled(), None, Label(tr("By the curves"), "heading"), self.bars, spacing=3
        )
        yield
        self.arrange(self._paragraphs(), column((plots, 1), row((self.table, 1), side, spacing=10), spacing=10))

    def refresh(self) -> None:
        self._irises = IrisModel(self._dataset, self.floor.value())
        for measurement in self.measurements:
            measurement.show_model(self._irises)
        self._show_flower()

    def open_data(self) -> None:
        self.session.open("iris15", settings=self._irises.settings)

    def _paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                tr("Counting fails"),
                tr(
                    "A new flower’s sepal is 5.4 cm long. None of the fifteen has exactly that, so each species counts "
                    "0 of 5, and all the products are zero."
                ),
                lambda: self._set("counts"),
            ),
            Paragraph(
                tr("Use a curve"),
                tr(
                    "Give each species a bell curve with its own mean and deviation. The curve’s height takes "
                    "the place "
                    "of the fraction. Drag the four lines to change the flower."
                ),
                lambda: self._set("densities", (6.3, 2.9, 5.0, 1.65)),
            ),
            Paragraph(
                tr("A deviation of zero"),
                tr(
                    "All five setosa petals are 0.2 cm wide. Their curve would have no width, and its formula would "
                    "divide by 0. So deviations get a floor: try raising it."
                ),
                lambda: self._set("deviations"),
            ),
            Paragraph(
                tr("Heights above 1"),
                tr(
                    "A height is a density: probability per centimetre. Only the area under a curve must be 1, so a "
                    "narrow curve rises far above the dashed line."
                ),
                lambda: self._set("densities"),
            ),
        ]

    def _set(self, view: View, flower: Sequence[float] = NEW_FLOWER) -> None:
        self.view.set_value(view)
        for measurement, value in zip(self.measurements, flower, strict=True):
            measurement.number.setValue(value)
        self.floor.setValue(_FLOOR)
        self._show_flower()

    def _show_flower(self) -> None:
        flower, classes = [each.number.value() for each in self.measurements], self._dataset.classes
        for measurement, densities in zip(self.measurements, self._irises.densities(flower).tolist(), strict=True):
            measurement.show_heights(densities)
        self.bars.show_bars(classes, self._irises.probabilities(flower), class_colours(classes))
        titles = [*(model.name for model in self._irises.columns), tr("multiplied")]
        lines: list[list[Cell]] = []
        for title, figures in zip(titles, self._irises.figures(flower, self.view.value), strict=False):
            total = len(lines) == len(titles) - 1
            lines.append(
                [Cell(text, fill=tone("muted", 28) if total else None, bold=total) for text in (title, *figures)]
            )
        self.table.show_rows(class_headers("", classes), lines + [[Cell("")] * 4] * (len(titles) - len(lines)))
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.fit_height(len(titles))
