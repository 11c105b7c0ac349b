"""The data behind the charts of single features: each class's density or likelihoods, and its training values.

A picture model also has mean and spread pictures, a map of separation, and scatter plots.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, singledispatch

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Pixels, Rows
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.histograms import Histograms
from nbgui.core.bayes.kernels import Kernels
from nbgui.core.bayes.likelihood import Likelihood
from nbgui.core.data.dataset import Samples
from nbgui.core.data.table import Table
from nbgui.core.explain.heatmap import intensity_map
from nbgui.core.models.model import Model, Run
from nbgui.core.models.picture.extraction import chunk_size
from nbgui.core.models.picture.model import PictureModel, Space
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.model import CategoryModel, ColumnModel, TableModel

MOST_CLASSES = 12
_MOST_CATEGORIES = 16
_ENDS = 5
_PIXEL_BUDGET = 96 * 2**20
_SCATTER_POINTS = 2500


@dataclass(frozen=True, eq=False)
class Lane:
    """One class's horizontal band in a stacked plot. It is one unit high, so that classes do not hide each other."""

    base: float
    top: float
    """The density that fills the band."""

    def heights(self, densities: Floats) -> Floats:
        return self.base + 0.92 * densities / self.top


@dataclass(frozen=True, eq=False)
class DensityChart:
    """Each class's density for one feature, and the histograms of its training values where those are known."""

    title: str
    curves: Likelihood
    low: float
    high: float
    edges: Floats | None = None
    histograms: Floats | None = None
    ends: tuple[Rows, Rows] | None = None
    """The rows of the training samples with the lowest values, and of those with the highest."""
    _fit_kernels: Callable[[], Likelihood] | None = None

    @classmethod
    def of(
        cls, title: str, curves: Likelihood, settings: Settings, values: NDArray | None, labels: Rows, rows: Rows
    ) -> "DensityChart":
        """Return the chart of one feature's `curves`. `values` and `labels` belong to those training `rows`."""
        classes = len(curves.mean)
        low, high = curves.extent(0)
        if values is None or not (known := ~np.isnan(values)).any():
            return cls(title, curves, low, high)
        values, labels, rows = values[known], labels[known], rows[known]
        edges = _bin_edges(values, classes, low, high)
        counts = np.histogram2d(labels, values, (np.arange(classes + 1), edges))[0]
        histograms = counts / np.maximum(np.bincount(labels, minlength=classes), 1)[:, None] / np.diff(edges)
        order = rows[np.argsort(values, kind="stable")]
        if values.dtype == np.uint8:
            low, high = -8.0, 263.0

        def fit_kernels() -> Likelihood:
            counted = Histograms.of(values[:, None], labels, classes)
            return Kernels.fit(counted, settings.variance or "mle", settings.min_std)

        return cls(title, curves, low, high, edges, histograms, (order[:_ENDS], order[-_ENDS:]), fit_kernels)

    @property
    def mean(self) -> Floats:
        return self.curves.mean[:, 0]

    @property
    def std(self) -> Floats:
        return self.curves.std[:, 0]

    @property
    def other_kind(self) -> type[Likelihood]:
        return Kernels if self.curves is self.curves.gaussians else Curves

    @property
    def has_other(self) -> bool:
        """Whether `other` is available. Kernel densities keep their Gaussians; the reverse needs training values."""
        return self.other_kind is Curves or self._fit_kernels is not None

    @cached_property
    def other(self) -> "DensityChart":
        """The same chart with kernel densities in place of Gaussians, or the reverse, if it `has_other`."""
        fit = self._fit_kernels if self.other_kind is Kernels else None
        return replace(self, curves=fit() if fit else self.curves.gaussians)

    def span(self, value: float | None) -> tuple[float, float]:
        """Return the range of values to show, widened to include a marked value."""
        if value is None:
            return self.low, self.high
        margin = (max(self.high, value) - min(self.low, value)) * 0.03
        return min(self.low, value - margin), max(self.high, value + margin)

    def curve(self, label: int, low: float, high: float) -> tuple[Floats, Floats]:
        """Return x and y of one class's density across the range, with closer points where the curve is narrow."""
        x = np.union1d(np.linspace(low, high, 90), self.curves.outline(label, 0))
        x = x[(low <= x) & (x <= high)]
        return x, self.density(label, x)

    def density(self, label: int, x: Floats) -> Floats:
        return self.curves.density(label, 0, x)

    def top(self, labels: Sequence[int], focus: int | None = None, other: "DensityChart | None" = None) -> float:
        """Return a y limit that fits those classes' curves and the `focus` class's histogram and `other` curve.

        A peak so high that it would flatten the rest is cut off.
        """
        peaks = [self._peak(label) for label in labels]
        top = min(max(peaks), 6 * float(np.median(peaks)))
        return 1.12 * (top if focus is None else max(top, min(self._highest(focus, other), 2 * top)))

    def lane(self, label: int, labels: Sequence[int], other: "DensityChart | None" = None) -> Lane:
        """Return the lane of one class among `labels`. The first gets the highest, and each has its own scale."""
        return Lane(len(labels) - 1 - labels.index(label), self._highest(label, other))

    def steps(self, label: int, low: float, high: float) -> tuple[Floats, Floats]:
        """Return x and y of the outline of one class's histogram, from 0 and back; empty without training values."""
        if self.edges is None or self.histograms is None:
            return np.empty(0), np.empty(0)
        return self.edges.clip(low, high).repeat(2), np.pad(self.histograms[label].repeat(2), 1)

    def _peak(self, label: int) -> float:
        return float(self.density(label, self.curves.outline(label, 0)).max())

    def _highest(self, label: int, other: "DensityChart | None") -> float:
        bar = 0 if self.histograms is None else float(self.histograms[label].max())
        return max(self._peak(label), bar, other._peak(label) if other else 0)


@dataclass(frozen=True, eq=False)
class CategoryChart:
    """The likelihoods of a column's commonest categories, of shape (n_classes, n_categories)."""

    title: str
    categories: tuple[str, ...]
    likelihoods: Floats
    marked: int | None
    """The index of the selected row's category, if any."""

    def bars(self, label: int, labels: Sequence[int]) -> tuple[Floats, float]:
        """Return the left edges and the width of one class's bars among `labels`. Category i is centred on x = i."""
        width = 0.8 / len(labels)
        return np.arange(len(self.categories), dtype=np.float64) - 0.4 + labels.index(label) * width, width


def _bin_edges(values: NDArray, classes: int, low: float, high: float) -> Floats:
    """Return a histogram's bin edges. Rounded values get whole steps to a bin, or some bins would catch more."""
    if values.dtype == np.uint8:
        return np.arange(-0.5, 256, 8 if len(values) > 200 * classes else 16, dtype=np.float64)
    levels = np.unique(values[(low <= values) & (values <= high)]).astype(np.float64)
    if len(levels) < 2:
        return np.linspace(low, high, 12, dtype=np.float64)
    bins = np.clip(2.5 * np.sqrt(len(values) / classes), 8, 40)
    step = np.diff(levels).min()
    width = step * max(1, np.rint((levels[-1] - levels[0]) / bins / step))
    return levels[0] - step / 2 + width * np.arange((levels[-1] - levels[0] + step / 2) // width + 2)


def ranked(separation: Sequence[float] | Floats) -> Rows:
    """Return the features' indexes, the one that separates the classes best first."""
    return np.argsort(-np.asarray(separation), kind="stable")


def classes_to_show(count: int, predictions: Predictions | None) -> list[int]:
    """Return all the classes or, where they are too many to tell apart, the likeliest for the selected sample."""
    return sorted((predictions.ranking(0) if predictions else range(count))[:MOST_CLASSES])


def column_chart(
    column: ColumnModel, settings: Settings, training: Samples | None, row: Table | None
) -> tuple[DensityChart | CategoryChart, float | None]:
    """Return a table column's chart, and the row's value in it if that is a number."""
    if isinstance(column, CategoryModel):
        code = -1 if row is None else int(column.values(row)[0])
        weights = np.where(np.arange(len(column.categories)) == code, np.inf, column.counts.sum(axis=0))
        shown = sorted(ranked(weights)[:_MOST_CATEGORIES].tolist())
        names = tuple(column.categories[index] for index in shown)
        return CategoryChart(
            column.name, names, column.likelihoods[:, shown], shown.index(code) if code >= 0 else None
        ), None
    values, labels = None, np.empty(0, np.intp)
    if training is not None:
        values, labels = column.values(training.table), training.labels
    value = np.nan if row is None else float(column.values(row)[0])
    density_chart = DensityChart.of(column.name, column.curves, settings, values, labels, np.arange(len(labels)))
    return density_chart, None if np.isnan(value) else value


class PictureCharts:
    """The charts of one picture model's features. Without its run there are curves, but no histograms."""

    def __init__(self, model: PictureModel, run: Run | None) -> None:
        self.model, self.run = model, run
        self.spaces = {space.name: space for space in model.spaces}
        self._pixels: tuple[Rows, Pixels] | None = None

    def density_chart(self, space: Space, index: int, progress: Progress = SILENT) -> DensityChart:
        values, rows = None, np.empty(0, np.intp)
        if self.run is not None and space is self.model.spaces[0]:
            rows, values = self._pixel_values(self.run, index, progress)
        elif self.run is not None and space.name in self.run.train_values:
            values = self.run.train_values[space.name][:, index].astype(np.float64)
            rows = np.arange(len(values))
        labels = rows if self.run is None else self.run.fitted.labels[rows]
        curves = space.curves.take(slice(index, index + 1))
        return DensityChart.of(space.describe(index), curves, self.model.settings, values, labels, rows)

    def top_features(self, space: Space, count: int) -> list[int]:
        """Return the `count` features that separate best, skipping pixels near a chosen one, which say the same."""
        left, chosen = ranked(space.curves.separation), list[int]()
        while len(left) and len(chosen) < count:
            chosen.append(int(left[0]))
            apart = left != left[0]
            if space is self.model.spaces[0]:
                y, x, _ = np.unravel_index(left, self.model.frame.shape)
                apart = np.hypot(y - y[0], x - x[0]) > self.model.frame.width / 4
            left = left[apart]
        return chosen

    def pixel_index(self, y: int, x: int, channel: int) -> int:
        return int(np.ravel_multi_index((y, x, channel), self.model.frame.shape))

    def pixel_place(self, index: int) -> tuple[int, int, int]:
        y, x, channel = map(int, np.unravel_index(index, self.model.frame.shape))
        return y, x, channel

    def mean_picture(self, label: int) -> Pixels:
        return self._picture(self.model.spaces[0].curves.mean[label])

    def spread_picture(self, label: int) -> Pixels:
        """Return a class's standard deviations as a picture, on one scale of brightness for all classes."""
        return self._picture(np.interp(self.model.spaces[0].curves.std[label], self._spreads, (0, 255)))

    def separation_map(self, channel: int) -> Pixels:
        return intensity_map(self.model.spaces[0].curves.separation.reshape(self.model.frame.shape)[..., channel])

    def scatter(self, space: Space, across: int, up: int) -> tuple[Rows, Floats, Floats, Rows]:
        """Return the rows, the values of two features, and the labels of a random sample of the training pictures."""
        assert self.run is not None
        values = self.run.train_values[space.name]
        rows = np.random.default_rng(0).permutation(len(values))[:_SCATTER_POINTS]
        return rows, values[rows, across], values[rows, up], self.run.fitted.labels[rows]

    @cached_property
    def _spreads(self) -> tuple[float, float]:
        std = self.model.spaces[0].curves.std
        return float(std.min()), float(std.max())

    def _picture(self, values: Floats) -> Pixels:
        return values.round().clip(0, 255).astype(np.uint8).reshape(self.model.frame.shape)

    def _pixel_values(self, run: Run, index: int, progress: Progress) -> tuple[Rows, NDArray]:
        """Return training rows, and one pixel's value in each.

        An array is read again for each pixel. Files would be too slow, so an even sample of them is kept.
        """
        pictures, frame = run.fitted.pictures, self.model.frame
        width = int(np.prod(frame.shape))

        def gather(rows: Rows, columns: int | slice, size: int) -> Pixels:
            parts = progress.batches(tr("Reading pictures"), len(rows), size)
            read = (self.model.preprocessor.read(pictures, rows[part]).reshape(-1, width) for part in parts)
            return np.concatenate([batch[:, columns].copy() for batch in read])

        if pictures.native is not None and pictures.native.shape == frame.shape:
            rows = np.arange(len(pictures))
            return rows, gather(rows, index, chunk_size(width))
        if self._pixels is None:
            rows = np.unique(np.linspace(0, len(pictures) - 1, max(_PIXEL_BUDGET // width, 2)).astype(np.intp))
            self._pixels = rows, gather(rows, slice(None), 32)
        return self._pixels[0], self._pixels[1][:, index]


@singledispatch
def top_feature_charts(model: Model, run: Run, count: int, progress: Progress) -> list[DensityChart | CategoryChart]:
    """Return the charts of the `count` features that separate the classes best, in order."""
    raise NotImplementedError


@top_feature_charts.register
def _of_pictures(model: PictureModel, run: Run, count: int, progress: Progress) -> list[DensityChart | CategoryChart]:
    charts, space = PictureCharts(model, run), model.spaces[-1]
    return [charts.density_chart(space, index, progress) for index in charts.top_features(space, count)]


@top_feature_charts.register
def _of_table(model: TableModel, run: Run, count: int, progress: Progress) -> list[DensityChart | CategoryChart]:
    best = ranked([column.separation for column in model.columns])[:count]
    return [column_chart(model.columns[index], model.settings, run.dataset.train, None)[0] for index in best]
