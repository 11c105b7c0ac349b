"""Lesson 4: naive Bayes against the best possible rule."""

from collections.abc import Iterator
from dataclasses import astuple

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QLayout

from nbgui.core.base import colours, wording
from nbgui.core.base.language import tr
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.lessons.generated import DRAWN_POINTS, TEST_POINTS, TWO_HUMPS, Experiment, SyntheticSpec, experiment
from nbgui.ui.panels.learn.lesson import Lesson, Paragraph
from nbgui.ui.panels.learn.parts import (
    ClassCurves,
    DragLine,
    NumberBox,
    add_item,
    chart,
    class_colours,
    curve,
    on_click,
    pen,
)
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.text import Label

_MAX_CLASSES = 5
_FARTHEST = 20


class GeneratedLesson(Lesson):
    def build(self) -> Iterator[None]:
        self.shown: Experiment | None = None
        start = SyntheticSpec()
        self.classes = NumberBox(tr("Classes"), (2, _MAX_CLASSES), start.classes, self.refresh)
        self.dimensions = NumberBox(tr("Dimensions"), (2, 30), start.dimensions, self.refresh)
        self.count = NumberBox(tr("Points a class"), (2, 2000), start.count, self.refresh)
        self.distance = NumberBox(tr("Distance"), (0, 6), start.distance, self.refresh, decimals=1)
        self.correlation = NumberBox(tr("Correlation"), (0, 0.95), start.correlation, self.refresh, decimals=2)
        self.seed = NumberBox(tr("Seed"), (0, 9999), start.seed, self.refresh)
        self.humps = NumberBox(tr("Humps"), (0, 5), start.humps, self.refresh, decimals=1)
        kinds = [(tr(kind.title), name) for name, kind in LIKELIHOODS.items()]
        self.likelihood = Choice(tr("Kind of curve"), kinds, lambda _: self.refresh())
        self.point = [
            NumberBox(name, (-_FARTHEST, _FARTHEST), 0.5, self._show_point, decimals=2) for name in ("x1", "x2")
        ]
        self.bars = ProbabilityBars()
        self.scores = [Label(style="strong") for _ in range(3)]
        self._key = Label(style="small", wrap=True)
        self._build_plane()
        yield
        self._sides = [
            chart(tr("Fitted curves of {feature}", feature=number.accessibleName())) for number in self.point
        ]
        self._curves = [ClassCurves(plot, _MAX_CLASSES) for plot in self._sides]
        yield
        self.arrange(self._paragraphs(), column(*self._controls(), (self._stage(), 1), spacing=8))

    @property
    def spec(self) -> SyntheticSpec:
        return SyntheticSpec(
            classes=self.classes.int_value,
            dimensions=self.dimensions.int_value,
            count=self.count.int_value,
            distance=self.distance.value(),
            correlation=self.correlation.value(),
            seed=self.seed.int_value,
            humps=self.humps.value(),
            likelihood=self.likelihood.value,
        )

    def refresh(self) -> None:
        spec = self.spec
        self.session.jobs.start("generated lesson", lambda progress: experiment(spec, progress), self._show)

    def open_data(self) -> None:
        self.session.open_dataset(self.spec.dataset(), self.spec.settings)

    def _paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                tr("Know the truth"),
                tr(
                    "We make these points ourselves, so we know the best that any classifier could do. The clouds "
                    "overlap, so even the best is often wrong. Click to classify a point."
                ),
                lambda: self._set(SyntheticSpec()),
            ),
            Paragraph(
                tr("Nothing to learn"),
                tr(
                    "At distance 0 the classes are identical. The model still draws a boundary, but it is noise, and "
                    "the accuracy is chance."
                ),
                lambda: self._set(SyntheticSpec(distance=0)),
            ),
            Paragraph(
                tr("What “naive” costs"),
                tr(
                    "Correlation tilts the clouds. Naive Bayes sees each feature alone, so its rings cannot tilt. The "
                    "best rule can, and pulls ahead."
                ),
                lambda: self._set(SyntheticSpec(correlation=0.8)),
            ),
            Paragraph(
                tr("Too many features"),
                tr(
                    "The features after x2 say nothing about the class. With few points, each adds a little "
                    "noise. More "
                    "points cure it."
                ),
                lambda: self._set(SyntheticSpec(dimensions=30, count=8)),
            ),
            Paragraph(
                tr("Two humps"),
                tr(
                    "Class A has two humps, but the same mean and deviation as B, so bells can only guess. "
                    "Switch to smoothed histograms, which follow the humps."
                ),
                lambda: self._set(TWO_HUMPS),
            ),
        ]

    def _build_plane(self) -> None:
        self.plane = chart(tr("Points and decision boundary"), "x1", "x2")
        self.plane.setAspectLocked()
        self.plane.setCursor(Qt.CursorShape.CrossCursor)
        self.plane.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._shading = add_item(self.plane, pg.ImageItem(opacity=0.16))
        self._clouds = [
            add_item(self.plane, pg.ScatterPlotItem(size=6, symbol=symbol, pen=None, brush=class_colour(label, 190)))
            for label, symbol in enumerate(("o", "t1", "s", "d", "p"))
        ]
        self._ellipses = [curve(self.plane, class_colour(label)) for label in range(_MAX_CLASSES)]
        self._best, self._boundary = curve(self.plane), curve(self.plane)
        self._marker = add_item(self.plane, pg.ScatterPlotItem(size=24, symbol="star"))
        on_click(self.plane, self._move_point)

    def _controls(self) -> tuple[QLayout, QLayout]:
        counts = (number.labelled() for number in (self.classes, self.dimensions, self.count, self.seed))
        sliders = ((number.with_slider(), 1) for number in (self.distance, self.correlation, self.humps))
        return row(*counts, None, self.likelihood, spacing=16), row(*sliders, spacing=16)

    def _stage(self) -> QLayout:
        titles = (
            (
                tr("Naive Bayes"),
                tr("Measured on {points:,} fresh points. It varies with the seed.", points=TEST_POINTS),
            ),
            (tr("with endless data"), tr("What naive Bayes tends to as the training set grows")),
            (tr("Best possible"), tr("The Bayes-optimal rule, which knows how the data was made")),
        )
        scores = QGridLayout()
        scores.setVerticalSpacing(2)
        for line, ((title, hint), score) in enumerate(zip(titles, self.scores, strict=True)):
            scores.addWidget(Label(title, hint=hint), line, 0)
            scores.addWidget(score, line, 1, Qt.AlignmentFlag.AlignRight)
        curves = []
        for plot, number in zip(self._sides, self.point, strict=True):
            plot.hideAxis("left")
            plot.setMinimumHeight(60)
            DragLine(plot, number)
            curves.append(
                (
                    column(
                        row(Label(tr("{feature} alone", feature=number.accessibleName())), None, number),
                        (plot, 1),
                        spacing=2,
                    ),
                    1,
                )
            )
        side = boxed(
            column(
                Label(tr("Accuracy"), "heading"), scores, Label(tr("The starred point"), "heading"), *curves, self.bars
            )
        )
        side.setFixedWidth(230)
        return row((column((self.plane, 1), self._key, spacing=2), 1), side, spacing=10)

    def _set(self, spec: SyntheticSpec) -> None:
        numbers = self.classes, self.dimensions, self.count, self.distance, self.correlation, self.seed, self.humps
        *values, likelihood = astuple(spec)
        self.likelihood.set_value(likelihood)
        for number, value in zip(numbers, values, strict=True):
            number.setValue(value)
        self.refresh()

    def _move_point(self, x: float, y: float) -> None:
        for number, value in zip(self.point, (x, y), strict=True):
            number.setValue(value)

    def _show(self, shown: Experiment) -> None:
        self.shown, spec, reach = shown, shown.spec, shown.reach
        shading = shown.shading([colours.class_colour(label) for label in range(spec.classes)])
        self._shading.setImage(shading, levels=(0, 255), rect=QRectF(-2 * reach, -2 * reach, 4 * reach, 4 * reach))
        self.plane.setRange(xRange=(-reach, reach), yRange=(-reach, reach), padding=0)
        has_ellipses = spec.likelihood == "gaussian"
        for label, (cloud, ellipse) in enumerate(zip(self._clouds, self._ellipses, strict=True)):
            cloud.setData(*(shown.points(label) if label < spec.classes else ([], [])))
            ellipse.setData(*(shown.ellipse(label) if has_ellipses and label < spec.classes else ([], [])))
        for item, segments, width in ((self._boundary, shown.boundary, 2), (self._best, shown.best_boundary, 1.5)):
            item.setData(*segments.reshape(-1, 2).T, connect="pairs", pen=pen("ink", width))
        for plot, curves, model in zip(self._sides, self._curves, shown.columns, strict=True):
            curves.show(model)
            plot.setRange(xRange=(-reach, reach), yRange=(0, model.peak * 1.1), padding=0)
        assert shown.run.metrics is not None
        style = ".6f" if spec.classes == 2 and not spec.humps else ".3f"
        self.scores[0].setText(wording.number(shown.run.metrics.accuracy))
        self.scores[1].setText(wording.number(shown.naive_accuracy, style))
        self.scores[2].setText(wording.number(shown.best_accuracy, style))
        key = [tr("Solid line: naive Bayes. Dashed: the best rule.")]
        if has_ellipses:
            key.append(tr("Rings: the fitted curves."))
        if spec.dimensions > 2:
            key.append(tr("The view leaves out the other features."))
        if spec.count > DRAWN_POINTS:
            key.append(tr("{points} points a class are drawn.", points=DRAWN_POINTS))
        self._key.setText(" ".join(key))
        self._show_point()

    def _show_point(self) -> None:
        if self.shown is not None:
            x, y = (number.value() for number in self.point)
            classes = self.shown.run.model.classes
            self._marker.setData([x], [y], brush=tone("ink"), pen=pen("paper", 1.5))
            self.bars.show_bars(classes, self.shown.classify(x, y), class_colours(classes))
