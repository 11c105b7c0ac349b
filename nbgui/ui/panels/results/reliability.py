"""The confidence that the model claims, against how often it is right."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from nbgui.core.base.language import tr, translatable
from nbgui.core.models.metrics import Metrics, Reliability
from nbgui.ui.theme import Tone, tone
from nbgui.ui.widgets.plot import Plot

_TICKS = [[(tenths / 10, f"{tenths * 10}%") for tenths in (0, 5, 10)]]


class ReliabilityPlot(Plot):
    def __init__(self) -> None:
        super().__init__(tr("Reliability diagram"), tr("Claimed"), tr("Share right"))
        self.series: dict[str, tuple[Reliability, Tone]] = {}
        self.setFixedHeight(190)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.08)
        for side in ("bottom", "left"):
            self.getAxis(side).setTicks(_TICKS)
        self._legend = self.addLegend(offset=(2, 1), verticalSpacing=-9, labelTextSize="8pt")
        self.restyled.connect(self._draw)

    def show_metrics(self, metrics: Metrics, calibrated: bool) -> None:
        self.series = {translatable("uncalibrated"): (metrics.raw_reliability, "warning")}
        if calibrated:
            self.series[translatable("calibrated")] = metrics.reliability, "accent"
        self._draw()

    def _draw(self) -> None:
        self.clear()
        self._legend.setLabelTextColor(tone("muted"))
        self.plot([0, 1], [0, 1], pen=pg.mkPen(tone("muted"), style=Qt.PenStyle.DashLine))
        for (name, (bins, colour)), symbol in zip(self.series.items(), "so", strict=False):
            look = {"symbol": symbol, "symbolSize": 6, "symbolBrush": tone(colour), "symbolPen": None}
            self.plot(bins.confidence, bins.accuracy, pen=pg.mkPen(tone(colour), width=1.5), name=tr(name), **look)
