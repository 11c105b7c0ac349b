"""Lesson 4: naive Bayes against the best possible rule."""

from collections.abc import Iterator
from dataclasses import astuple

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QLayout

from nbgui.core.base import colours, wording
from nbgui.core.lessons.generated import DRAWN_POINTS, TEST_POINTS, Experiment, Recipe, experiment
from nbgui.ui.panels.learn.lesson import Idea, Lesson
from nbgui.ui.panels.learn.parts import GaussianItems, Handle, Number, added, chart, class_colours, curve, on_click, pen
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import boxed, column, row

_MOST_CLASSES = 5
_FARTHEST = 20
_SCORES = {
    "Naive Bayes": f"Measured on {TEST_POINTS:,} fresh points. It varies with the seed.",
    "with endless data": "What naive Bayes tends to as the training set grows",
    "Best possible": "The Bayes-optimal rule, which knows how the data was made",
}


class GeneratedLesson(Lesson):
    def build(self) -> Iterator[None]:
        self.shown: Experiment | None = None
        start = Recipe()
        self.classes = Number("Classes", (2, _MOST_CLASSES), start.classes, self.refresh)
        self.dimensions = Number("Dimensions", (2, 30), start.dimensions, self.refresh)
        self.count = Number("Points a class", (2, 2000), start.count, self.refresh)
        self.distance = Number("Distance", (0, 6), start.distance, self.refresh, decimals=1)
        self.correlation = Number("Correlation", (0, 0.95), start.correlation, self.refresh, decimals=2)
        self.seed = Number("Seed", (0, 9999), start.seed, self.refresh)
        self.point = [Number(name, (-_FARTHEST, _FARTHEST), 0.5, self._show_point, decimals=2) for name in ("x1", "x2")]
        self.bars = ProbabilityBars()
        self.scores = [Label(style="strong") for _ in _SCORES]
        self._key = Label(style="small", wrap=True)
        self._build_plane()
        yield
        self._sides = [chart(f"Fitted curves of {number.accessibleName()}") for number in self.point]
        self._bells = [GaussianItems(plot, _MOST_CLASSES) for plot in self._sides]
        yield
        self.arrange(self._ideas(), column(*self._controls(), (self._stage(), 1), spacing=8))

    @property
    def recipe(self) -> Recipe:
        sizes = self.classes.whole, self.dimensions.whole, self.count.whole
        return Recipe(*sizes, self.distance.value(), self.correlation.value(), self.seed.whole)

    def refresh(self) -> None:
        recipe = self.recipe
        self.session.jobs.start("generated lesson", lambda progress: experiment(recipe, progress), self._show)

    def open_data(self) -> None:
        self.session.open_dataset(self.recipe.dataset())

    def _ideas(self) -> list[Idea]:
        return [
            Idea(
                "Know the truth",
                "We make these points ourselves, so we know the best that any classifier could do. The clouds "
                "overlap, so even the best is often wrong. Click to classify a point.",
                lambda: self._set(Recipe()),
            ),
            Idea(
                "Nothing to learn",
                "At distance 0 the classes are identical. The model still draws a boundary, but it is noise, and "
                "the accuracy is chance.",
                lambda: self._set(Recipe(distance=0)),
            ),
            Idea(
                "What “naive” costs",
                "Correlation tilts the clouds. Naive Bayes sees each feature alone, so its rings cannot tilt. The "
                "best rule can, and pulls ahead.",
                lambda: self._set(Recipe(correlation=0.8)),
            ),
            Idea(
                "Too many features",
                "The features after x2 say nothing about the class. With few points, each adds a little noise. More "
                "points cure it.",
                lambda: self._set(Recipe(dimensions=30, count=8)),
            ),
        ]

    def _build_plane(self) -> None:
        self.plane = chart("Points and decision boundary", "x1", "x2")
        self.plane.setAspectLocked()
        self.plane.setCursor(Qt.CursorShape.CrossCursor)
        self.plane.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._shading = added(self.plane, pg.ImageItem(opacity=0.16))
        self._clouds = [
            added(self.plane, pg.ScatterPlotItem(size=6, symbol=symbol, pen=None, brush=class_colour(label, 190)))
            for label, symbol in enumerate(("o", "t1", "s", "d", "p"))
        ]
        self._rings = [curve(self.plane, class_colour(label)) for label in range(_MOST_CLASSES)]
        self._best, self._boundary = curve(self.plane), curve(self.plane)
        self._marker = added(self.plane, pg.ScatterPlotItem(size=24, symbol="star"))
        on_click(self.plane, self._move_point)

    def _controls(self) -> tuple[QLayout, QLayout]:
        counts = (number.labelled() for number in (self.classes, self.dimensions, self.count, self.seed))
        sliders = ((number.with_slider(), 1) for number in (self.distance, self.correlation))
        return row(*counts, None, spacing=16), row(*sliders, spacing=16)

    def _stage(self) -> QLayout:
        scores = QGridLayout()
        scores.setVerticalSpacing(2)
        for line, ((title, hint), score) in enumerate(zip(_SCORES.items(), self.scores, strict=True)):
            scores.addWidget(Label(title, hint=hint), line, 0)
            scores.addWidget(score, line, 1, Qt.AlignmentFlag.AlignRight)
        curves = []
        for plot, number in zip(self._sides, self.point, strict=True):
            plot.hideAxis("left")
            plot.setMinimumHeight(60)
            Handle(plot, number)
            curves.append(
                (column(row(Label(f"{number.accessibleName()} alone"), None, number), (plot, 1), spacing=2), 1)
            )
        side = boxed(
            column(Label("Accuracy", "heading"), scores, Label("The starred point", "heading"), *curves, self.bars)
        )
        side.setFixedWidth(230)
        return row((column((self.plane, 1), self._key, spacing=2), 1), side, spacing=10)

    def _set(self, recipe: Recipe) -> None:
        numbers = self.classes, self.dimensions, self.count, self.distance, self.correlation, self.seed
        for number, value in zip(numbers, astuple(recipe), strict=True):
            number.setValue(value)

    def _move_point(self, x: float, y: float) -> None:
        for number, value in zip(self.point, (x, y), strict=True):
            number.setValue(value)

    def _show(self, shown: Experiment) -> None:
        self.shown, recipe, reach = shown, shown.recipe, shown.reach
        shading = shown.shading([colours.class_colour(label) for label in range(recipe.classes)])
        self._shading.setImage(shading, levels=(0, 255), rect=QRectF(-2 * reach, -2 * reach, 4 * reach, 4 * reach))
        self.plane.setRange(xRange=(-reach, reach), yRange=(-reach, reach), padding=0)
        for label, (cloud, ring) in enumerate(zip(self._clouds, self._rings, strict=True)):
            cloud.setData(*(shown.points(label) if label < recipe.classes else ([], [])))
            ring.setData(*(shown.ring(label) if label < recipe.classes else ([], [])))
        for item, segments, width in ((self._boundary, shown.boundary, 2), (self._best, shown.best_boundary, 1.5)):
            item.setData(*segments.reshape(-1, 2).T, connect="pairs", pen=pen("ink", width))
        for plot, bells, model in zip(self._sides, self._bells, shown.columns, strict=True):
            bells.show(model)
            plot.setRange(xRange=(-reach, reach), yRange=(0, model.peak * 1.1), padding=0)
        assert shown.run.metrics is not None
        style = ".6f" if recipe.classes == 2 else ".3f"
        self.scores[0].setText(wording.number(shown.run.metrics.accuracy))
        self.scores[1].setText(wording.number(shown.naive_accuracy, style))
        self.scores[2].setText(wording.number(shown.best_accuracy, style))
        others = " The view leaves out the other features." if recipe.dimensions > 2 else ""
        others += f" {DRAWN_POINTS} points a class are drawn." if recipe.count > DRAWN_POINTS else ""
        self._key.setText(f"Solid line: naive Bayes. Dashed: the best rule. Rings: the fitted curves.{others}")
        self._show_point()

    def _show_point(self) -> None:
        if self.shown is not None:
            x, y = (number.value() for number in self.point)
            classes = self.shown.run.model.classes
            self._marker.setData([x], [y], brush=tone("ink"), pen=pen("paper", 1.5))
            self.bars.show_bars(classes, self.shown.classify(x, y), class_colours(classes))
