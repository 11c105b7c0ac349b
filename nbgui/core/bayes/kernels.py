"""The kernel density likelihood: a smoothed histogram for each class and feature."""

from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import LikelihoodName, Variance
from nbgui.core.base.threads import in_threads, threads_for
from nbgui.core.base.types import Floats, Floats32, State
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.histograms import Grid, Histograms
from nbgui.core.bayes.tiles import TILE_BYTES, slices

_KNOTS_AT_ONCE = 2**16
_VALUES_AT_ONCE = 2**16
_FEW_ROWS = 8
_TAIL = 0.0007  # As much as a Gaussian has beyond 3.2 deviations.
_NARROWEST_STRIPE = 8
_TALLEST_BAND = 8192
_BYTES = np.arange(256)
_ARRAYS = "bandwidth", "start", "step", "table"
BACKGROUND = 1e-5
"""The share of every curve that is spread far and wide, the same in all classes, so that no density is 0."""

_BANDWIDTH_FACTOR = 1.5
"""The bandwidth is this × the deviation within the classes ÷ the cube root of the samples in a class.

Chosen by fitting to 5, 30 or 480 samples a class and validating on other training samples, with Fashion-MNIST's pixels
and scikit-learn's irises, wines, digits and breast cancer table. The mean accuracy was 85.1% at 0.5, 86.0% at 1, 86.2%
at 1.5, 85.8% at 2 and 85.1% at 3; with Gaussians it was 79.2%.
"""

_REACH = 5  # Bandwidths beyond the data that a table covers.
_TWO_VALUES_APART = 8  # Bandwidths. The kernel of one then adds nothing at the other.


@dataclass(frozen=True, eq=False)
class Kernels:
    """The kernel density `Likelihood`, as log-densities at evenly spaced knots with linear interpolation.

    Beyond the knots every class's density falls with the square of the distance, so that no value has a density of 0.
    """

    name: ClassVar[LikelihoodName] = "kernel"
    title: ClassVar[str] = translatable("Smoothed histograms")
    hint: ClassVar[str] = translatable(
        "The likelihood, p({column} | class): the class's kernel density, of bandwidth h"
    )
    statistics: ClassVar[type[Histograms]] = Histograms
    is_nonparametric: ClassVar[bool] = True
    gaussians: Curves
    bandwidth: Floats
    """The deviation of each feature's kernel, which all the classes share."""
    start: Floats
    """Each feature's value at its first knot."""
    step: Floats
    table: Floats32
    """The log-densities, features × knots × classes; 0 for a feature that is not active."""

    @classmethod
    def fit(cls, histograms: Histograms, variance: Variance, min_std: float | None) -> "Kernels":
        """Smooth the histograms, with a bandwidth of at least `min_std`.

        A class with no value of a feature takes the curve of all the classes together.
        """
        gaussians = Curves.fit(histograms.moments, variance, min_std)
        smoother = Smoother(histograms, gaussians, min_std)
        classes, features = gaussians.mean.shape
        start, table = np.empty(features), np.empty((features, smoother.grid.bins, classes), np.float32)
        stripes = slices(features, _KNOTS_AT_ONCE // table[0].size)
        for stripe, part in in_threads(smoother.table, stripes, SILENT, "", threads_for(table.size)):
            start[stripe], table[stripe] = part
        table[~gaussians.active] = 0
        return cls(gaussians, smoother.bandwidth, start, smoother.grid.step, table)

    def take(self, features: slice) -> "Kernels":
        return Kernels(self.gaussians.take(features), *(getattr(self, name)[features] for name in _ARRAYS))

    @property
    def mean(self) -> Floats:
        return self.gaussians.mean

    @property
    def std(self) -> Floats:
        return self.gaussians.std

    @property
    def active(self) -> NDArray[np.bool_]:
        return self.gaussians.active

    @property
    def separation(self) -> Floats:
        return self.gaussians.separation

    def log_likelihood(self, X: NDArray, progress: Progress = SILENT) -> Floats:
        """Return the log-density of N rows under each class, N × K, in float64. A NaN drops that one factor."""
        result = np.zeros((len(X), len(self.mean)))
        if len(X) <= _FEW_ROWS:
            for row, x in enumerate(X):
                result[row] = self.log_densities(x).sum(axis=1)
            return result
        # A stripe of the table stays in the processor's cache while all the rows pass through it.
        stripes = slices(X.shape[1], max(_KNOTS_AT_ONCE // self.table[0].size, _NARROWEST_STRIPE))
        bands = slices(len(X), min(TILE_BYTES // 2 // len(self.mean), _TALLEST_BAND))
        tiles = list(product(bands, stripes))
        sums = in_threads(
            lambda at: self._sum(X[at], at[1]), tiles, progress, tr("Classifying"), threads_for(X.size * len(self.mean))
        )
        for (rows, _), part in sums:
            result[rows] += part
        return result

    def log_densities(self, x: NDArray) -> Floats:
        """Return the K × D terms of one row's log-likelihood; 0 where a value is missing or a feature is not active."""
        knots, weights, tails = self._locate(x, slice(None))
        heights = self.table.reshape(-1, len(self.mean))[knots]
        return np.einsum("dj,djk->kd", weights, heights) + tails

    def slopes(self, start: Floats, end: Floats, labels: list[int]) -> Floats:
        """Return the secant slopes; 0 where a feature does not change."""
        rise = self.log_densities(end)[labels] - self.log_densities(start)[labels]
        return rise / np.where(end == start, np.inf, end - start)

    def extent(self, feature: int) -> tuple[float, float]:
        if not self.active[feature]:
            return self.gaussians.extent(feature)
        shares = np.cumsum(np.exp(self.table[feature], dtype=np.float64) * self.step[feature], axis=0)
        knots = np.flatnonzero(((shares > _TAIL) & (shares < shares[-1] - _TAIL)).any(axis=1))
        low, high = self.start[feature] + self.step[feature] * (knots[[0, -1]] + [-1, 1])
        return float(low), float(high)

    def outline(self, label: int, feature: int) -> Floats:
        if not self.active[feature]:
            return self.gaussians.outline(label, feature)
        every = max(int(self.bandwidth[feature] / self.step[feature] / 4), 1)
        return self.start[feature] + self.step[feature] * np.arange(0, self.table.shape[1], every)

    def density(self, label: int, feature: int, values: Floats) -> Floats:
        if not self.active[feature]:
            return self.gaussians.density(label, feature, values)
        knots, weights, tails = self._locate(values[:, None], slice(feature, feature + 1))
        return np.exp((self.table[feature, knots, label] * weights).sum(axis=2) + tails)[:, 0]

    def parameters(self, label: int, feature: int) -> dict[str, tuple[float, float]]:
        return {"h": (self.bandwidth[feature], self.bandwidth[feature])}

    def _locate(self, values: NDArray, features: slice) -> tuple[NDArray[np.int32], Floats, Floats | float]:
        """Return the two knots around each value, their weights, and the fall in log-density beyond the table.

        The last axis of `values` is the features. Knots are counted on through all of those features' tables.
        """
        last = self.table.shape[1] - 1
        with np.errstate(over="ignore", invalid="ignore"):
            position = values - self.start[features]
            position *= self.active[features] / self.step[features]
        known: NDArray[np.bool_] | int = 1
        tails: Floats | float = 0.0
        if not 0 <= position.min(initial=0) <= position.max(initial=0) < last:
            known = ~np.isnan(position)
            position[~known] = 0
            tails = -2 * np.log1p(np.abs(position - position.clip(0, last)) / last)
            position = position.clip(0, np.nextafter(last, 0))
        knots, weights = np.empty((*position.shape, 2), np.int32), np.empty((*position.shape, 2))
        below = position.astype(np.int32)
        position -= below
        below += np.arange(values.shape[-1], dtype=np.int32) * (last + 1)
        knots[..., 0], knots[..., 1] = below, below + 1
        weights[..., 0], weights[..., 1] = known - position, position
        return knots, weights, tails

    def _sum(self, X: NDArray, features: slice) -> Floats:
        """Return the rows' log-likelihoods for those features alone, which are the columns of X."""
        table = self.table[features].reshape(-1, len(self.mean)).astype(np.float64)
        width = X.shape[1]
        if X.dtype == np.uint8 and len(X) > len(_BYTES):  # It pays to look up every byte's term once.
            knots, weights, tails = self._locate(np.repeat(_BYTES[:, None], width, axis=1), features)
            terms = _weighted_sums(table, knots.reshape(-1, 2), weights) + np.reshape(tails, (-1, 1))
            lines = X.astype(np.int32, order="C")
            lines *= width
            lines += np.arange(width, dtype=np.int32)
            return _weighted_sums(terms, lines, np.ones(lines.size))
        sums = np.empty((len(X), len(self.mean)))
        for rows in slices(len(X), _VALUES_AT_ONCE // width):
            knots, weights, tails = self._locate(np.ascontiguousarray(X[rows]), features)
            sums[rows] = _weighted_sums(table, knots, weights) + np.atleast_2d(tails).sum(axis=1, keepdims=True)
        return sums

    def state(self) -> State:
        return {"bells": self.gaussians.state(), **{name: getattr(self, name) for name in _ARRAYS}}

    @classmethod
    def from_state(cls, state: State) -> "Kernels":
        gaussians, table = Curves.from_state(state["bells"]), np.asarray(state["table"], np.float32)
        bandwidth, start, step = (np.asarray(state[name], np.float64) for name in ("bandwidth", "start", "step"))
        if table.ndim != 3 or table.shape[::-2] != gaussians.mean.shape or table.shape[1] < 2:
            raise ValueError("the table of densities does not fit the classes and the features")
        if not bandwidth.shape == start.shape == step.shape == gaussians.active.shape:
            raise ValueError("the kernels disagree on the number of features")
        finite = all(np.isfinite(each).all() for each in (bandwidth, start, step, table))
        if not (finite and (step > 0).all() and (bandwidth > 0).all()):
            raise ValueError("a kernel density is impossible")
        return cls(gaussians, bandwidth, start, step, table)


def _weighted_sums(table: Floats, lines: NDArray[np.int32], weights: Floats) -> Floats:
    """Return for each row of `lines` the weighted sum of those rows of the table, as a sparse matrix product."""
    from scipy.sparse import csr_array

    starts = np.arange(0, lines.size + 1, lines[0].size, dtype=np.int32)
    return csr_array((weights.ravel(), lines.ravel(), starts), (len(lines), len(table))) @ table


class Smoother:
    """Turns histograms into densities. It chooses each bandwidth, and a grid with room for the kernels' tails."""

    def __init__(self, histograms: Histograms, gaussians: Curves, min_std: float | None) -> None:
        self._histograms = histograms
        self._count = count = np.broadcast_to(histograms.moments.count, gaussians.mean.shape)
        low, high = self._ends = np.where(gaussians.active, [histograms.low, histograms.high], gaussians.mean[0])
        total = np.maximum(count.sum(axis=0), 1)
        above = (count * (histograms.moments.mean - low)).sum(axis=0) / total
        self._mean = low + above
        # Only a feature that takes no value between its ends has this variance, the largest that its mean allows.
        squares = histograms.moments.m2 + count * np.where(count > 0, histograms.moments.mean - self._mean, 0) ** 2
        variance, largest = squares.sum(axis=0) / total, above * (high - self._mean)
        self._two_valued = gaussians.active & np.isclose(variance, largest, rtol=1e-9, atol=0)

        spread = np.sqrt((count * gaussians.var).sum(axis=0) / total)
        samples = total / np.maximum(np.count_nonzero(count, axis=0), 1)
        bandwidth = np.where(
            self._two_valued, (high - low) / _TWO_VALUES_APART, _BANDWIDTH_FACTOR * spread / np.cbrt(samples)
        )
        self.bandwidth = np.maximum(bandwidth, np.maximum(histograms.grid.step, np.clip(min_std or 0, 0, 1e150)))
        margin = _REACH * self.bandwidth
        self.grid = Grid.covering(low - margin, high + margin, 2 * histograms.grid.bins, histograms.grid.step)

    def table(self, features: slice) -> tuple[Floats, Floats]:
        """Return for those features the value at which each table starts, and the log-densities, D × knots × K."""
        grid, histograms = self.grid.take(features), self._histograms
        counts = grid.recount(histograms.counts[features], histograms.grid.take(features)).astype(np.float64)
        pooled = counts.sum(axis=2)
        # The bins stand where their mean is the true one. Their middles would shift whole numbers by half a bin.
        start = self._mean[features] - grid.step * (pooled @ np.arange(grid.bins)) / pooled.sum(axis=1).clip(1)

        feature, label = np.nonzero(self._count[:, features].T == 0)
        counts[feature, :, label] = pooled[feature]
        binary = np.flatnonzero(self._two_valued[features])
        for end in grid.index(self._ends[:, features]).astype(np.intp):
            counts[binary, end[binary]] += 1  # Add-one smoothing, as in Bernoulli naive Bayes.

        # A curve's first term is its sum. Counting in bins has already added a variance of 1/12 of a bin squared.
        spectrum = np.fft.rfft(counts, axis=1)
        kernel = _kernel_spectrum((self.bandwidth[features] / grid.step) ** 2 - 1 / 12, grid.bins)
        spectrum *= kernel[..., None] * ((1 - BACKGROUND) / spectrum[:, :1].real.clip(1))
        density = np.fft.irfft(spectrum, axis=1)
        density += BACKGROUND / 3 / (grid.bins - 1)  # The other two thirds lie beyond the table's ends.
        density /= grid.step[:, None, None]
        return start, np.log(density, out=density)


def _kernel_spectrum(variance: Floats, bins: int) -> Floats:
    """Return the Fourier transform of a Gaussian of each variance, sampled at the bins and scaled to add up to 1."""
    distance = np.fft.fftfreq(bins, 1 / bins)
    kernel = np.exp(np.maximum(-0.5 * distance**2 / variance[:, None], -100))
    spectrum = np.fft.rfft(kernel).real
    return spectrum / spectrum[:, :1]
