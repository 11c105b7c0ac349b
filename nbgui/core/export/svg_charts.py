"""Charts as SVG, to be put inside a page."""

from collections.abc import Sequence
from html import escape

import numpy as np

from nbgui.core.base.types import Floats
from nbgui.core.explain.distributions import CategoryChart, DensityChart
from nbgui.core.models.metrics import Metrics

_WIDTH, _HEIGHT = 420, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 12, 10, 44


class _Chart:
    def __init__(self, low: float, high: float, top: float) -> None:
        self._low, self._high, self._top = low, high, top
        self._parts: list[str] = []

    def x(self, value: float) -> float:
        return round(_LEFT + (value - self._low) / (self._high - self._low) * (_WIDTH - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(_HEIGHT - _BOTTOM - min(value / self._top, 1) * (_HEIGHT - _BOTTOM - _TOP), 1)

    def line(self, xs: Sequence[float] | Floats, ys: Sequence[float] | Floats, colour: str, extra: str = "") -> None:
        points = " ".join(f"{self.x(x)},{self.y(y)}" for x, y in zip(xs, ys, strict=True))
        self._parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" {extra}/>')

    def dot(self, x: float, y: float, colour: str) -> None:
        self._parts.append(f'<circle cx="{self.x(x)}" cy="{self.y(y)}" r="3.5" fill="{colour}"/>')

    def bar(self, left: float, right: float, height: float, colour: str, opacity: float = 1) -> None:
        box = f"M{self.x(left)} {self.y(0)}V{self.y(height)}H{self.x(right)}V{self.y(0)}z"
        self._parts.append(f'<path d="{box}" fill="{colour}" opacity="{opacity}"/>')

    def svg(self, across: str, up: str, ticks: Sequence[tuple[float, str]] = ()) -> str:
        base, middle = _HEIGHT - _BOTTOM, self.x((self._low + self._high) / 2)
        texts: list[tuple[float, float, str, str]]
        texts = [(self.x(at), base + 15, "middle", words) for at, words in ticks or _ticks(self._low, self._high)]
        texts += [(_LEFT - 5, self.y(at) + 4, "end", words) for at, words in _ticks(0, self._top)]
        texts.append((middle, _HEIGHT - 8, "middle", across))
        return (
            f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(across)}">{"".join(self._parts)}'
            f'<path d="M{_LEFT} {_TOP}V{base}H{_WIDTH - _RIGHT}" fill="none" stroke="#b6bcc5"/>'
            + "".join(f'<text x="{x}" y="{y}" text-anchor="{side}">{escape(text)}</text>' for x, y, side, text in texts)
            + f'<text transform="translate(10 {base / 2}) rotate(-90)" text-anchor="middle">{escape(up)}</text></svg>'
        )


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    decade = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(decade * size for size in (1, 2, 5, 10) if (high - low) / (decade * size) <= 6)
    return [(at, f"{at + 0:.6g}") for at in np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1) * step]


def feature_chart(chart: DensityChart | CategoryChart, labels: Sequence[int], colours: Sequence[str]) -> str:
    """`colours` has one colour for every class, and `labels` says which classes to draw."""
    if isinstance(chart, CategoryChart):
        bars = _Chart(-0.5, len(chart.categories) - 0.5, 1)
        for label in labels:
            lefts, width = chart.bars(label, labels)
            for left, share in zip(lefts, chart.likelihoods[label], strict=True):
                bars.bar(left, left + width, share, colours[label])
        letters = 56 // len(chart.categories)
        return bars.svg(chart.title, "Likelihood", [(at, name[:letters]) for at, name in enumerate(chart.categories)])
    density_chart = _Chart(chart.low, chart.high, chart.top(labels))
    if chart.edges is not None and chart.histograms is not None:
        edges = chart.edges.clip(chart.low, chart.high)
        for label in labels:
            for left, right, height in zip(edges[:-1], edges[1:], chart.histograms[label], strict=True):
                density_chart.bar(left, right, height, colours[label], 0.14)
    for label in labels:
        density_chart.line(*chart.curve(label, chart.low, chart.high), colours[label])
    return density_chart.svg(chart.title, "Density")


def reliability_chart(metrics: Metrics, calibrated: bool) -> str:
    chart = _Chart(0, 1, 1)
    chart.line([0, 1], [0, 1], "#b6bcc5", 'stroke-dasharray="4 4"')
    series = [(metrics.raw_reliability, "#946200")] * calibrated + [(metrics.reliability, "#2463c7")]
    for reliability, colour in series:
        chart.line(reliability.confidence, reliability.accuracy, colour)
        for claimed, right in zip(reliability.confidence, reliability.accuracy, strict=True):
            chart.dot(claimed, right, colour)
    return chart.svg("Confidence claimed", "Share right")
