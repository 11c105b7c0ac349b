"""The report of one run, as a self-contained HTML page with SVG charts.

`resources/report.html` is its template, which escapes all text.
"""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from nbgui import __version__
from nbgui.core.base import wording
from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.colours import Colour, class_colour
from nbgui.core.base.language import tr, tr_count, tr_in
from nbgui.core.base.locations import bundled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.explain.distributions import CategoryChart, DensityChart, classes_to_show, top_feature_charts
from nbgui.core.explain.explanation import Explanation, Query, explain
from nbgui.core.io.images import encode_png
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions
from nbgui.core.models.leakage import find_leakage
from nbgui.core.models.metrics import Metrics
from nbgui.core.models.model import Run
from nbgui.core.review.ordering import Filter, filter_rows

_CURVES = 4
_MISTAKES = 9
_PICTURE_SIDE = 224
_GREY = "#b6bcc5"
_WIDTH, _HEIGHT = 420, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 12, 10, 44


@dataclass(frozen=True, eq=False)
class _Mistake:
    true: int
    predicted: int
    confidence: float
    explanation: Explanation
    pictures: list[str]
    """The picture and its heat map as PNG files, in base 64."""


def write_report(run: Run, path: Path, colours: Sequence[Colour] = (), progress: Progress = SILENT) -> None:
    """Write the run's HTML report. `colours`, if given, has one colour for each of the model's classes."""
    import jinja2

    find_leakage(run, progress)
    colours = colours or [class_colour(index) for index in range(len(run.model.classes))]
    css, shown = [f"#{bytes(colour).hex()}" for colour in colours], classes_to_show(len(colours), None)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("resources")), autoescape=True, undefined=jinja2.StrictUndefined
    )
    text = templates.get_template("report.html").render(
        run=run,
        colours=css,
        shown=shown,
        curves=[feature_chart(chart, shown, css) for chart in top_feature_charts(run.model, run, _CURVES, progress)],
        reliability=run.metrics and reliability_chart(run.metrics, bool(run.model.settings.calibrate)),
        mistakes=list(_worst_mistakes(run, colours, progress)),
        cautions=cautions(run),
        tr=tr,
        tr_count=tr_count,
        tr_in=tr_in,
        summaries=summaries,
        wording=wording,
        version=__version__,
    )
    with atomic_write(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def _worst_mistakes(run: Run, colours: Sequence[Colour], progress: Progress) -> Iterator[_Mistake]:
    samples, predictions, classes = run.dataset.evaluated, run.predictions, run.model.classes
    if samples is None or predictions is None:
        return
    rows = filter_rows(len(samples), samples.labels, predictions, Filter("wrong", order="worst mistake"))[:_MISTAKES]
    for done, row in enumerate(rows.tolist()):
        progress.step(tr("Explaining mistakes"), done, len(rows))
        true, said = samples.labels[row], predictions.labels[row]
        query = Query(samples.source, row, label=classes[said] if said >= 0 else None, versus=classes[true])
        found = explain(run.model, query)
        pictures = found.illustrations([colours[found.evidence.label], colours[true]], _PICTURE_SIDE)
        encoded = [base64.b64encode(encode_png(pixels)).decode() for pixels in pictures]
        yield _Mistake(true, said, predictions.confidence[row], found, encoded)


class SvgChart:
    """A chart as lists of SVG elements for the template. x runs from `low` to `high`, and y from 0 to `top`."""

    width, height = _WIDTH, _HEIGHT

    def __init__(self, low: float, high: float, top: float) -> None:
        self._low, self._high, self._top = low, high, top
        self.across = ""
        self.shapes: list[tuple[str, dict[str, object]]] = []
        """Each element's tag and attributes."""
        self.texts: list[tuple[str, dict[str, object]]] = []

    def x(self, value: float) -> float:
        return round(_LEFT + (value - self._low) / (self._high - self._low) * (_WIDTH - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(_HEIGHT - _BOTTOM - min(value / self._top, 1) * (_HEIGHT - _BOTTOM - _TOP), 1)

    def line(self, xs: Iterable[float], ys: Iterable[float], colour: str, dashes: str | None = None) -> None:
        pen = {"fill": "none", "stroke": colour, "stroke-width": 2, "stroke-dasharray": dashes}
        self.shapes.append(("polyline", {"points": self._points(xs, ys), **pen}))

    def area(self, xs: Iterable[float], ys: Iterable[float], colour: str) -> None:
        self.shapes.append(("polygon", {"points": self._points(xs, ys), "fill": colour, "opacity": 0.3}))

    def _points(self, xs: Iterable[float], ys: Iterable[float]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in zip(xs, ys, strict=True))

    def dot(self, x: float, y: float, colour: str) -> None:
        self.shapes.append(("circle", {"cx": self.x(x), "cy": self.y(y), "r": 3.5, "fill": colour}))

    def bar(self, left: float, right: float, height: float, colour: str) -> None:
        box = f"M{self.x(left)} {self.y(0)}V{self.y(height)}H{self.x(right)}V{self.y(0)}z"
        self.shapes.append(("path", {"d": box, "fill": colour}))

    def labelled(self, across: str, up: str, ticks: Sequence[tuple[float, str]] = (), *, scale: bool = True) -> Self:
        """Add the axes with their titles and ticks, and return the chart. Without `scale` the y axis has no ticks."""
        base, self.across = _HEIGHT - _BOTTOM, across
        self.shapes.append(
            ("path", {"d": f"M{_LEFT} {_TOP}V{base}H{_WIDTH - _RIGHT}", "fill": "none", "stroke": _GREY})
        )
        texts: list[tuple[float, float, str, str]]
        texts = [(self.x(at), base + 15, "middle", words) for at, words in ticks or _ticks(self._low, self._high)]
        texts += [(_LEFT - 5, self.y(at) + 4, "end", words) for at, words in _ticks(0, self._top) if scale]
        texts.append((self.x((self._low + self._high) / 2), _HEIGHT - 8, "middle", across))
        self.texts += [(words, {"x": x, "y": y, "text-anchor": side}) for x, y, side, words in texts]
        self.texts.append((up, {"transform": f"translate(10 {base / 2}) rotate(-90)", "text-anchor": "middle"}))
        return self


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    decade = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(decade * size for size in (1, 2, 5, 10) if (high - low) / (decade * size) <= 6)
    return [(at, f"{at + 0:.6g}") for at in np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1) * step]


def feature_chart(chart: DensityChart | CategoryChart, labels: Sequence[int], colours: Sequence[str]) -> SvgChart:
    """Draw one feature's distribution for the classes in `labels`. `colours` has one colour for every class."""
    if isinstance(chart, CategoryChart):
        bars = SvgChart(-0.5, len(chart.categories) - 0.5, 1)
        for label in labels:
            lefts, width = chart.bars(label, labels)
            for left, share in zip(lefts, chart.likelihoods[label], strict=True):
                bars.bar(left, left + width, share, colours[label])
        letters = 56 // len(chart.categories)
        return bars.labelled(
            chart.title, tr("Likelihood"), [(at, name[:letters]) for at, name in enumerate(chart.categories)]
        )
    span, lanes = (chart.low, chart.high), SvgChart(chart.low, chart.high, len(labels))
    for label in labels:
        lane, (across, up), (x, y) = chart.lane(label, labels), chart.steps(label, *span), chart.curve(label, *span)
        lanes.area(across, lane.heights(up), colours[label])
        lanes.line(x, lane.heights(y), colours[label])
    return lanes.labelled(chart.title, tr("Density, a row for each class"), scale=False)


def reliability_chart(metrics: Metrics, calibrated: bool) -> SvgChart:
    """Draw the reliability diagram, for a calibrated model both before and after calibration."""
    chart = SvgChart(0, 1, 1)
    chart.line([0, 1], [0, 1], _GREY, dashes="4 4")
    series = [(metrics.raw_reliability, "#946200")] * calibrated + [(metrics.reliability, "#2463c7")]
    for reliability, colour in series:
        chart.line(reliability.confidence, reliability.accuracy, colour)
        for claimed, right in zip(reliability.confidence, reliability.accuracy, strict=True):
            chart.dot(claimed, right, colour)
    return chart.labelled(tr("Confidence claimed"), tr("Share right"))
