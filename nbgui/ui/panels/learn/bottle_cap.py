"""Lesson 3: likelihood against probability."""

from collections.abc import Callable, Iterator

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QLayout

from nbgui.core.base.language import tr
from nbgui.core.explain.figures import format_number
from nbgui.core.lessons import bottle_cap
from nbgui.core.lessons.bottle_cap import DEVIATIONS, MEANS, THETAS, WEIGHTS, Throws, gaussian_curve
from nbgui.ui.panels.learn.lesson import Lesson, Paragraph
from nbgui.ui.panels.learn.parts import DragLine, NumberBox, add_item, chart, curve, on_click, pen
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.plot import Plot
from nbgui.ui.widgets.text import Label

_LIKELIHOOD, _POSTERIOR = class_colour(0), class_colour(1)
_MAX_THROWS = 100


def _titled(title: str, plot: Plot) -> tuple[QLayout, int]:
    return column(Label(title, "small"), (plot, 1), spacing=2), 1


class ThrowsSection:
    """The controls and plots for estimating the chance of heads from a few throws."""

    def __init__(self, changed: Callable[[], object]) -> None:
        self.heads = NumberBox(tr("Heads"), (0, _MAX_THROWS), 3, changed)
        self.tails = NumberBox(tr("Tails"), (0, _MAX_THROWS), 2, changed)
        self.a = NumberBox(tr("Beta prior  a"), (1, 50), 1, changed)
        self.b = NumberBox("b", (1, 50), 1, changed)
        self.theta = NumberBox("θ", (0, 1), 0.35, changed, decimals=2)
        self.theta.setSingleStep(0.05)
        self.reading = Label(wrap=True)
        self._outcomes = chart(tr("Probability of each number of heads"), tr("heads"))
        self._outcomes.getAxis("left").setWidth(32)
        self._bars = add_item(self._outcomes, pg.BarGraphItem(x=[0], height=[0], width=0.8))
        self.plot = chart(tr("Likelihood of each θ"), tr("θ, the chance of heads"))
        self.plot.hideAxis("left")
        self.plot.setRange(xRange=(-0.02, 1.02), yRange=(0, 1.2), padding=0)
        self._prior = curve(self.plot)
        self._likelihood, self._posterior = curve(self.plot, _LIKELIHOOD, filled=True), curve(self.plot, _POSTERIOR)
        self._peaks = add_item(self.plot, pg.ScatterPlotItem(size=8))
        self._title = Label(style="small")
        self.handle = DragLine(self.plot, self.theta)
        numbers = [number.labelled() for number in (self.heads, self.tails, self.theta, self.a, self.b)]
        plots = row(
            _titled(tr("Probability: θ is fixed, the throws vary"), self._outcomes),
            (column(self._title, (self.plot, 1), spacing=2), 1),
            spacing=10,
        )
        self.layout = column(row(*numbers[:3], None, *numbers[3:], spacing=14), (plots, 1), self.reading, spacing=4)

    @property
    def throws(self) -> Throws:
        return Throws(self.heads.int_value, self.tails.int_value, self.a.int_value, self.b.int_value)

    def refresh(self) -> None:
        throws, chances = self.throws, self.throws.binomial_pmf(self.theta.value())
        counts = list(range(len(chances)))
        brushes = [_LIKELIHOOD if count == throws.heads else tone("muted", 90) for count in counts]
        self._bars.setOpts(x=counts, height=chances, brushes=brushes, pen=pg.mkPen(None))
        self._outcomes.setRange(xRange=(-0.6, throws.total + 0.6), yRange=(0, max(chances) * 1.1), padding=0)
        self._outcomes.getAxis("bottom").setTicks([[(n, str(n)) for n in counts]] if len(counts) < 12 else None)
        self._likelihood.setData(THETAS, throws.curve())
        self._prior.setData(THETAS, throws.prior.curve(), pen=pen("muted", 1.5, dashed=True))
        self._posterior.setData(THETAS, throws.posterior.curve())
        for item in (self._prior, self._posterior):
            item.setVisible(throws.has_prior)
        self._title.setText(
            tr("Likelihood (blue) × prior (dashed) ∝ posterior (orange)")
            if throws.has_prior
            else tr("Likelihood: the throws are fixed, θ varies")
        )
        peaks = [(throws.posterior.mle, _POSTERIOR), (throws.mle, _LIKELIHOOD)]
        spots = [{"pos": (float(peak), 1), "brush": colour} for peak, colour in peaks if peak is not None]
        self._peaks.setData(spots, pen=pen("paper"))
        self.reading.setText(self._describe(throws))

    def _describe(self, throws: Throws) -> str:
        theta = self.theta.value()
        parts = [
            tr("Likelihood at θ = {theta:g}: {value}.", theta=theta, value=format_number(throws.likelihood(theta), 4))
        ]
        if throws.mle is None:
            parts.append(tr("With no throws, every θ fits alike."))
        else:
            peak = float(throws.mle)
            height = format_number(throws.likelihood(peak), 4)
            parts.append(tr("Peak: {value} at θ = {theta}.", value=height, theta=format_number(peak, 4)))
        if throws.has_prior and (best := throws.posterior.mle) is not None:
            parts.append(tr("MAP: θ = {fraction} = {theta}.", fraction=best, theta=format_number(float(best), 4)))
        return "  ".join(parts)


class WeightsSection:
    """The controls and plots for estimating a mean and a deviation from twelve weights."""

    def __init__(self, changed: Callable[[], object]) -> None:
        self.mean = NumberBox(tr("Mean"), MEANS, 2.0, changed, decimals=3)
        self.deviation = NumberBox(tr("Deviation"), DEVIATIONS, 0.3, changed, decimals=3)
        self.reading = Label(wrap=True)
        self._plot = chart(tr("A curve over the weights"), tr("grams"))
        self._plot.getAxis("left").setWidth(32)
        self._plot.setXRange(*MEANS, padding=0)
        self._bell = curve(self._plot, _LIKELIHOOD, filled=True)
        self._stems = curve(self._plot, connect="pairs")
        self._dots = add_item(self._plot, pg.ScatterPlotItem(size=7))
        self.map = chart(tr("Likelihood of each mean and deviation"), tr("mean"), tr("deviation"))
        area = QRectF(QPointF(MEANS[0], DEVIATIONS[0]), QPointF(MEANS[1], DEVIATIONS[1]))
        self.map.setRange(area, padding=0)
        shades = pg.ColorMap([0, 1], [class_colour(0, 0), _LIKELIHOOD]).getLookupTable(nPts=10, alpha=True)
        add_item(self.map, pg.ImageItem(bottle_cap.weight_likelihood_surface(), levels=(0, 1), lut=shades, rect=area))
        self._target = add_item(self.map, pg.TargetItem(size=12))
        self._target.sigPositionChanged.connect(self._dragged)
        on_click(self.map, self.move_to)
        plots = row(
            _titled(tr("Twelve caps weighed: multiply the heights"), self._plot),
            _titled(tr("Likelihood of every curve: climb to the strongest colour"), self.map),
            spacing=10,
        )
        sliders = row((self.mean.with_slider(), 1), (self.deviation.with_slider(), 1), spacing=14)
        self.layout = column(sliders, (plots, 1), self.reading, spacing=4)

    def move_to(self, mean: float, deviation: float) -> None:
        self.mean.setValue(mean)
        self.deviation.setValue(deviation)

    def refresh(self) -> None:
        guess, best = (self.mean.value(), self.deviation.value()), bottle_cap.weight_mle()
        x, y = gaussian_curve(*guess)
        heights = bottle_cap.weight_densities(*guess)
        self._bell.setData(x, y)
        self._plot.setYRange(0, max(y.max(), 3), padding=0.06)
        ends = [end for height in heights for end in (0, height)]
        self._stems.setData(WEIGHTS.repeat(2), ends, pen=pen("muted"), connect="pairs")
        self._dots.setData(WEIGHTS, heights, brush=tone("ink"), pen=pen("paper"))
        self._target.setPen(pen("ink", 1.5))
        self._target.setBrush(tone("paper", 120))
        if not self._target.moving:
            self._target.setPos(guess)
        here, top = (format_number(bottle_cap.weight_log_likelihood(*place), 4) for place in (guess, best))
        self.reading.setText(
            tr(
                "Log-likelihood: {here}.  Peak: {top} at the sample’s own mean, {mean:.3f}, "
                "and deviation, {deviation:.3f}.",
                here=here,
                top=top,
                mean=best[0],
                deviation=best[1],
            )
        )

    def _dragged(self) -> None:
        if self._target.moving:
            self.move_to(*self._target.pos())


class BottleCapLesson(Lesson):
    def build(self) -> Iterator[None]:
        self.throwing = ThrowsSection(self.debounced(lambda: self.throwing.refresh()))
        yield
        self.weighing = WeightsSection(self.debounced(lambda: self.weighing.refresh()))
        yield
        self.arrange(self._paragraphs(), column((self.throwing.layout, 1), (self.weighing.layout, 1), spacing=18))

    def refresh(self) -> None:
        self.throwing.refresh()
        self.weighing.refresh()

    def open_data(self) -> None:
        self.session.open_dataset(*bottle_cap.cap_or_coin(self.throwing.throws))

    def _paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                tr("Two questions"),
                tr(
                    "A cap lands heads with some chance θ. Probability fixes θ and asks which throws will come. "
                    "Likelihood fixes the throws and asks which θ fits them."
                ),
                lambda: self._set(Throws(3, 2), 0.35),
            ),
            Paragraph(
                tr("Take the peak"),
                tr(
                    "Three heads and two tails have likelihood θ³(1−θ)². It peaks at the share of heads. More throws "
                    "make the peak narrower."
                ),
                lambda: self._set(Throws(3, 2), 0.6),
            ),
            Paragraph(
                tr("Add a prior"),
                tr(
                    "A Beta(a, b) prior acts like a−1 heads and b−1 tails seen beforehand. The new peak is the MAP "
                    "estimate. Beta(2, 2) is the “add 1” of lesson 1."
                ),
                lambda: self._set(Throws(3, 2, 2, 2), 0.57),
            ),
            Paragraph(
                tr("The same for a curve"),
                tr(
                    "Slide the mean and the deviation until the weights are likeliest. You arrive at the sample’s own. "
                    "That is all that training does."
                ),
                lambda: self.weighing.move_to(*bottle_cap.weight_mle()),
            ),
        ]

    def _set(self, throws: Throws, theta: float) -> None:
        part = self.throwing
        values = throws.heads, throws.tails, throws.a, throws.b, theta
        for number, value in zip((part.heads, part.tails, part.a, part.b, part.theta), values, strict=True):
            number.setValue(value)
