"""A plot of one feature's distribution in each class."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from nbgui.core.base.language import tr
from nbgui.core.explain.distributions import CategoryChart, DensityChart
from nbgui.ui.theme import tone, with_alpha
from nbgui.ui.widgets.plot import Plot

_AXIS_CHARS = 72
_CLASS_NAME_CHARS = 14


class CurvePlot(Plot):
    """A plot of one feature by class: density curves for a number, or likelihood bars for a category."""

    clicked = Signal()

    def __init__(self, name: str, *, compact: bool = False) -> None:
        super().__init__(name)
        self._compact = compact
        self.showAxis("left", not compact)
        self.chart: DensityChart | CategoryChart | None = None
        self.labels: Sequence[int] = ()
        self.value: float | None = None
        self.focus: int | None = None
        """The class whose histogram lies under the curves; None gives each class a row of its own."""
        self.shows_other_curves = False
        """Whether the other kind of curve is drawn, dashed, over each histogram."""
        self._classes: Sequence[str] = ()
        self._colours: Sequence[QColor] = ()
        self._caption = ""
        self.restyled.connect(self.draw)

    def show_chart(
        self,
        chart: DensityChart | CategoryChart,
        labels: Sequence[int],
        colours: Sequence[QColor],
        value: float | None,
        caption: str,
        classes: Sequence[str] = (),
    ) -> None:
        """Draw the classes in `labels`, and mark the selected sample's `value`.

        `colours` and `classes` cover every class, drawn or not. `caption` is the title of the x axis.
        """
        self.chart, self.labels, self._colours, self.value, self._caption = chart, labels, colours, value, caption
        self._classes = classes
        self.setAccessibleDescription(caption)
        self.draw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def draw(self) -> None:
        self.clear()
        for side in ("bottom", "left"):
            self.getAxis(side).setTicks(None)
        if isinstance(self.chart, DensityChart):
            self._draw_curves(self.chart)
        elif self.chart is not None:
            self._draw_bars(self.chart)

    def _draw_curves(self, chart: DensityChart) -> None:
        span = chart.span(self.value)
        other = chart.other if self.shows_other_curves and chart.has_other else None
        stacked = self.focus is None and not self._compact
        self.name_axes(self._caption, "" if stacked or self._compact else tr("Density"))
        top = len(self.labels) if stacked else chart.top(self.labels, self.focus, other)
        self.setRange(xRange=span, yRange=(0, top), padding=0)
        ticks = []
        for label in self.labels:
            colour, detailed = self._colours[label], stacked or label == self.focus
            lines = [(chart.curve(label, *span), {"pen": pg.mkPen(colour, width=3 if label == self.focus else 2)})]
            if detailed:
                lines.insert(0, (chart.steps(label, *span), {"pen": pg.mkPen(None), "brush": with_alpha(colour, 85)}))
            if detailed and other:
                dashes = pg.mkPen(tone("ink"), width=1.5, style=Qt.PenStyle.DashLine)
                lines.append((other.curve(label, *span), {"pen": dashes}))
            lane = chart.lane(label, self.labels, other) if stacked else None
            for (x, y), style in lines:
                item = pg.PlotCurveItem(x, lane.heights(y) if lane else y, **style)
                if "brush" in style:
                    item.setFillLevel(lane.base if lane else 0)
                else:
                    item.setZValue(1 + detailed)
                self.addItem(item)
            if lane:
                ticks.append((lane.base + 0.4, _elided(self._classes[label], _CLASS_NAME_CHARS)))
        self.getAxis("left").setTicks([ticks] if stacked else None)
        if self.value is not None:
            pen = pg.mkPen(tone("ink"), width=1.5)
            options = {"position": 0.96, "color": tone("ink"), "fill": tone("paper", 200)}
            marker = pg.InfiniteLine(self.value, pen=pen, label=f"{self.value:.4g}", labelOpts=options)
            marker.setZValue(3)
            self.addItem(marker)

    def _draw_bars(self, chart: CategoryChart) -> None:
        count = len(chart.categories)
        max_chars = max(_AXIS_CHARS // (3 if self._compact else 1) // count, 2)
        names = [_elided(name, max_chars) for name in chart.categories]
        self.getAxis("bottom").setTicks([list(enumerate(names))])
        self.name_axes(self._caption, "" if self._compact else tr("Likelihood"))
        self.setRange(xRange=(-0.5, count - 0.5), yRange=(0, 1.04), padding=0)
        if chart.marked is not None:
            pen = pg.mkPen(tone("ink"), style=Qt.PenStyle.DashLine)
            self.addItem(pg.BarGraphItem(x=[chart.marked], height=1.02, width=0.92, pen=pen, brush=tone("muted", 24)))
        for label in self.labels:
            lefts, width = chart.bars(label, self.labels)
            heights, brush = chart.likelihoods[label], self._colours[label]
            self.addItem(pg.BarGraphItem(x0=lefts, height=heights, width=width, pen=tone("paper"), brush=brush))


def _elided(name: str, max_chars: int) -> str:
    return name if len(name) <= max_chars else name[: max_chars - 1] + "…"
