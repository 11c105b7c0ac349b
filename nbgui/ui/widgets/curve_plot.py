"""One feature's curves or bars, a colour for each class."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from nbgui.core.explain.distributions import CategoryChart, DensityChart
from nbgui.ui.theme import faint, tone
from nbgui.ui.widgets.plot import Plot

_LETTERS_ACROSS = 72


class CurvePlot(Plot):
    clicked = Signal()

    def __init__(self, name: str, *, compact: bool = False) -> None:
        super().__init__(name)
        self._compact = compact
        self.showAxis("left", not compact)
        self.chart: DensityChart | CategoryChart | None = None
        self.labels: Sequence[int] = ()
        self.value: float | None = None
        self._colours: Sequence[QColor] = ()
        self._caption = ""
        self.restyled.connect(self._draw)

    def show_chart(
        self,
        chart: DensityChart | CategoryChart,
        labels: Sequence[int],
        colours: Sequence[QColor],
        value: float | None,
        caption: str,
    ) -> None:
        """Draw the classes in `labels`, and mark the selected sample's value. `colours` has one for every class."""
        self.chart, self.labels, self._colours, self.value, self._caption = chart, labels, colours, value, caption
        self.setAccessibleDescription(caption)
        self._draw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def _draw(self) -> None:
        self.clear()
        if isinstance(self.chart, DensityChart):
            self._draw_bells(self.chart)
        elif self.chart is not None:
            self._draw_shares(self.chart)

    def _draw_bells(self, density_chart: DensityChart) -> None:
        low, high = density_chart.span(self.value)
        self.getAxis("bottom").setTicks(None)
        self.name_axes(self._caption, "" if self._compact else "Density")
        self.setRange(xRange=(low, high), yRange=(0, density_chart.top(self.labels)), padding=0)
        for label in self.labels:
            colour = self._colours[label]
            if density_chart.histograms is not None:
                brush = faint(colour, 110 // len(self.labels))
                steps = {"stepMode": "center", "fillLevel": 0, "antialias": False}
                self.addItem(
                    pg.PlotCurveItem(
                        density_chart.edges,
                        density_chart.histograms[label],
                        pen=faint(colour, 80),
                        brush=brush,
                        **steps,
                    )
                )
            curve = pg.PlotCurveItem(*density_chart.curve(label, low, high), pen=pg.mkPen(colour, width=2))
            curve.setZValue(1)
            self.addItem(curve)
        if self.value is not None:
            pen = pg.mkPen(tone("ink"), width=1.5, style=Qt.PenStyle.DashLine)
            options = {"position": 0.96, "color": tone("ink"), "fill": tone("paper", 200)}
            marker = pg.InfiniteLine(self.value, pen=pen, label=f"{self.value:.4g}", labelOpts=options)
            marker.setZValue(2)
            self.addItem(marker)

    def _draw_shares(self, shares: CategoryChart) -> None:
        count = len(shares.categories)
        letters = max(_LETTERS_ACROSS // (3 if self._compact else 1) // count, 2)
        names = [name if len(name) <= letters else name[: letters - 1] + "…" for name in shares.categories]
        self.getAxis("bottom").setTicks([list(enumerate(names))])
        self.name_axes(self._caption, "" if self._compact else "Likelihood")
        self.setRange(xRange=(-0.5, count - 0.5), yRange=(0, 1.04), padding=0)
        if shares.marked is not None:
            pen = pg.mkPen(tone("ink"), style=Qt.PenStyle.DashLine)
            self.addItem(pg.BarGraphItem(x=[shares.marked], height=1.02, width=0.92, pen=pen, brush=tone("muted", 24)))
        for label in self.labels:
            lefts, width = shares.bars(label, self.labels)
            heights, brush = shares.likelihoods[label], self._colours[label]
            self.addItem(pg.BarGraphItem(x0=lefts, height=heights, width=width, pen=tone("paper"), brush=brush))
