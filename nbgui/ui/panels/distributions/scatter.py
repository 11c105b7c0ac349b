"""The training pictures on two LDA axes. A click selects the picture."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.core.explain.distributions import PictureCharts, ranked
from nbgui.core.explain.explanation import PictureExplanation
from nbgui.core.models.picture.model import Space
from nbgui.ui.session import Session
from nbgui.ui.theme import faint, tone
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.labels import ElidedLabel, Label, named
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.plot import Plot


class Scatter(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[PictureCharts, Space, int, PictureExplanation | None] | None = None
        self._drawn: tuple[Space, int, int] | None = None
        self._rows: list[int] = []
        self.plot = named(Plot(""), "scatterPlot", tr("Scatter of two axes"))
        self.points = pg.ScatterPlotItem(pen=None, size=6)
        self._marker = pg.TargetItem(size=14, movable=False, brush=pg.mkBrush(None))
        self.plot.addItem(self.points)
        self.plot.addItem(self._marker)
        self.up = Choice(tr("Upright axis"), [], lambda _: self._draw(), 10)
        bar = row(
            Label(tr("Against"), "small"), self.up, (ElidedLabel(tr("Click a point to see its picture"), "small"), 1)
        )
        self.setLayout(column(bar, (self.plot, 1), spacing=3))
        self.points.sigClicked.connect(self._select)
        self.plot.restyled.connect(self._draw)

    def show_axes(
        self, charts: PictureCharts, space: Space, across: int, explanation: PictureExplanation | None
    ) -> None:
        self._shown = charts, space, across, explanation
        self.up.offer(
            (space.describe(axis), axis) for axis in ranked(space.curves.separation).tolist() if axis != across
        )
        self._draw()

    def release(self) -> None:
        self._shown = self._drawn = None
        self.points.clear()

    def _draw(self) -> None:
        if self._shown is None:
            return
        (charts, space, across, explanation), up = self._shown, self.up.value
        if self._drawn != (space, across, up):
            self._drawn = space, across, up
            rows, x, y, labels = charts.scatter(space, across, up)
            brushes = [pg.mkBrush(faint(colour, 170)) for colour in self._session.colours(charts.model.classes)]
            self._rows = rows.tolist()
            self.points.setData(x, y, brush=[brushes[label] for label in labels])
            self.plot.name_axes(space.describe(across), space.describe(up))
        self._marker.setVisible(explanation is not None)
        if explanation is not None:
            self._marker.setPos(*explanation.inspection.values[space.name][[across, up]].tolist())
            self._marker.setPen(tone("ink"), width=2)

    def _select(self, _: object, points: Any) -> None:
        if self._session.run is not None and len(points):
            dataset = self._session.run.dataset
            self._session.selection.ask_sample(dataset, dataset.train, self._rows[points[0].index()])
