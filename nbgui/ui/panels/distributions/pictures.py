"""The Distributions tab for a model of pictures."""

from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.explain.distributions import DensityChart, PictureCharts, classes_to_show, ranked
from nbgui.core.explain.explanation import PictureExplanation
from nbgui.core.models.picture.model import PictureModel, Space
from nbgui.ui.browser.strip import TrainingStrip
from nbgui.ui.panels.distributions.choosers import ClassPictures, FeatureList, PixelChooser
from nbgui.ui.panels.distributions.curve_view import CurveView
from nbgui.ui.session import Session
from nbgui.ui.theme import tone, with_alpha
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.legend import Legend
from nbgui.ui.widgets.plot import Plot
from nbgui.ui.widgets.text import ElidedLabel, Label, named


class ScatterView(QWidget):
    """A scatter plot of training pictures on two LDA axes. A click on a point selects its picture."""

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
        """Plot the feature `across` against one that the user chooses, and mark the explained picture."""
        self._shown = charts, space, across, explanation
        self.up.set_options(
            (space.describe(axis), axis) for axis in ranked(space.curves.separation).tolist() if axis != across
        )
        self._draw()

    def release(self) -> None:
        """Drop the points and the references to the model, so that its memory can be freed."""
        self._shown = self._drawn = None
        self.points.clear()

    def _draw(self) -> None:
        if self._shown is None:
            return
        (charts, space, across, explanation), up = self._shown, self.up.value
        if self._drawn != (space, across, up):
            self._drawn = space, across, up
            rows, x, y, labels = charts.scatter(space, across, up)
            brushes = [pg.mkBrush(with_alpha(colour, 170)) for colour in self._session.colours(charts.model.classes)]
            self._rows = rows.tolist()
            self.points.setData(x, y, brush=[brushes[label] for label in labels])
            self.plot.name_axes(space.describe(across), space.describe(up))
        self._marker.setVisible(explanation is not None)
        if explanation is not None:
            self._marker.setPos(*explanation.inspection.values[space.name][[across, up]].tolist())
            self._marker.setPen(tone("ink"), width=2)

    def _select(self, _: object, points: Any) -> None:
        if self._session.run is not None and len(points):
            self._session.selection.select_fitted(self._session.run, self._rows[points[0].index()])


class PicturesView(QWidget):
    """A choice of feature space and of a feature in it, beside that feature's class densities."""

    def __init__(self, session: Session, curves: CurveView) -> None:
        super().__init__()
        self._session, self._curves = session, curves
        self._charts: PictureCharts | None = None
        self._chosen: dict[tuple[str, int], int] = {}
        self._drawn: tuple[Space, int, DensityChart] | None = None
        self.space = Choice(tr("Curves of"), [], lambda _: self._show_space())
        self.role = ElidedLabel(style="small")
        self.pixels, self.features = PixelChooser(), FeatureList()
        self.class_pictures = ClassPictures()
        self.scatter: ScatterView | None = None
        """Made when it is first shown, because a plot is slow to make."""
        self._legend = Legend()
        self.ends = [
            TrainingStrip(session, title, 5, 52)
            for title in (tr("Pictures with the lowest values"), tr("Pictures with the highest values"))
        ]
        captions = row(Label(tr("← lowest"), "small"), None, Label(tr("highest →"), "small"))
        self._ends = boxed(column(captions, row((self.ends[0], 4), None, (self.ends[1], 4)), spacing=2))
        self._holder = column()
        self._plots = column(self._legend, (self._holder, 1), self._ends)
        middle = row(self.pixels, self.features, (self._plots, 1), spacing=10)
        self.setLayout(
            column(row(Label(tr("Curves of")), self.space, (self.role, 1)), (middle, 1), self.class_pictures)
        )
        self.pixels.chosen.connect(self._choose)
        self.features.chosen.connect(self._choose)
        session.opened.connect(self._reset)
        session.model_changed.connect(self._drop_stale)

    @property
    def index(self) -> int:
        """The index of the chosen feature in the chosen space; at first the one that separates the classes best."""
        space = self._space
        return self._chosen.setdefault(_space_key(space), int(ranked(space.curves.separation)[0]))

    def show_model(self, model: PictureModel) -> None:
        self._holder.addWidget(self._curves)
        self._use_model(model)
        self._show_space()

    def open_feature(self, name: str, index: int) -> None:
        """Show the feature with that index, in the space with that name."""
        if isinstance(model := self._session.model, PictureModel):
            self._use_model(model)
            self.space.set_value(name)
            self._chosen[_space_key(self._space)] = index
            self.show_model(model)

    @property
    def _space(self) -> Space:
        assert self._charts is not None
        return self._charts.spaces[self.space.value]

    @property
    def _explanation(self) -> PictureExplanation | None:
        explanation = self._session.selection.picture
        return explanation if explanation and explanation.model is self._session.model else None

    def _reset(self) -> None:
        self._chosen.clear()
        self.space.set_options([])

    def _drop_stale(self) -> None:
        if self._charts is not None and (
            self._charts.model is not self._session.model or self._charts.run is not self._session.run
        ):
            self._session.jobs.cancel("curves")
            self._charts = self._drawn = None
            if self.scatter is not None:
                self.scatter.release()

    def _use_model(self, model: PictureModel) -> None:
        self._drop_stale()
        if self._charts is None:
            self._charts = PictureCharts(model, self._session.run)
            self.space.set_options((space.title, space.name) for space in model.spaces)

    def _choose(self, index: int) -> None:
        self._chosen[_space_key(self._space)] = index
        self._show_space()

    def _show_space(self) -> None:
        charts = self._charts
        if charts is None:
            return
        space, index, explanation, classes = self._space, self.index, self._explanation, charts.model.classes
        labels = classes_to_show(len(classes), explanation.predictions if explanation else None)
        names = [classes[label] for label in labels]
        colours = self._session.colours(names)
        self._legend.show_entries(names, colours)
        used = charts.model.spaces[-1].title
        self.role.setText(
            tr("The model multiplies these curves.")
            if space.used
            else tr("These only describe its inputs: the model uses {space}.", space=used)
        )
        is_pixels = space is charts.model.spaces[0]
        self.pixels.setVisible(is_pixels)
        self.class_pictures.setVisible(is_pixels)
        self.features.setVisible(not is_pixels)
        self._ends.setVisible(not is_pixels and charts.run is not None)
        picture = charts.mean_picture(labels[0]) if explanation is None else explanation.seen.pixels
        if is_pixels:
            self.pixels.show_pixel(charts, picture, index)
            self.class_pictures.show_classes(charts, labels, colours)
        else:
            self.features.show_feature(space, picture, index)
        if space.name == "lda" and charts.run is not None and space.stage.width > 1:
            self._shown_scatter().show_axes(charts, space, index, explanation)
        elif self.scatter is not None:
            self.scatter.hide()
        if self._drawn and self._drawn[:2] == (space, index):
            self._session.jobs.cancel("curves")
            self._draw(*self._drawn)
        else:
            self._session.jobs.start(
                "curves", partial(charts.density_chart, space, index), partial(self._draw, space, index)
            )

    def _shown_scatter(self) -> ScatterView:
        if self.scatter is None:
            self.scatter = ScatterView(self._session)
            self._plots.addWidget(self.scatter, 1)
        self.scatter.show()
        return self.scatter

    def _draw(self, space: Space, index: int, chart: DensityChart) -> None:
        self._drawn, explanation, session = (space, index, chart), self._explanation, self._session
        assert session.model is not None
        classes, predictions = session.model.classes, explanation.predictions if explanation else None
        value = None if explanation is None else float(explanation.inspection.values[space.name][index])
        share = wording.percent(space.curves.separation[index], 0)
        caption = tr("{feature} · separates {share}", feature=chart.title, share=share)
        self._curves.show_chart(chart, classes, session.colours(classes), predictions, value, caption)
        if chart.ends and session.run and not self._ends.isHidden():
            for strip, rows in zip(self.ends, chart.ends, strict=True):
                strip.show_rows(session.run, rows.tolist())


def _space_key(space: Space) -> tuple[str, int]:
    """Return the key under which a chosen feature carries over to any model with as many features of the kind."""
    return space.name, space.stage.width
