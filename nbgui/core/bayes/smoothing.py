"""From histograms to tables of log-densities, by smoothing them with a Gaussian kernel."""

import numpy as np

from nbgui.core.base.types import Floats
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.histograms import Grid, Histograms

BACKGROUND = 1e-5
"""The share of every curve that is spread far and wide, the same in all classes, so that no density is 0."""

_WIDTH = 1.5
"""The bandwidth is this × the deviation within the classes ÷ the cube root of the samples in a class.

Chosen by fitting to 5, 30 or 480 samples a class and validating on other training samples, with Fashion-MNIST's pixels
and scikit-learn's irises, wines, digits and breast cancer table. The mean accuracy was 85.1% at 0.5, 86.0% at 1, 86.2%
at 1.5, 85.8% at 2 and 85.1% at 3; with bells it was 79.2%.
"""

_REACH = 5  # Bandwidths beyond the data that a table covers.
_TWO_VALUES_APART = 8  # Bandwidths. The kernel of one then adds nothing at the other.


class Smoother:
    """Settles each feature's bandwidth, and the grid of its table, which has room for the kernels' tails."""

    def __init__(self, histograms: Histograms, bells: Curves, min_std: float | None) -> None:
        self._histograms = histograms
        self._count = count = np.broadcast_to(histograms.moments.count, bells.mean.shape)
        low, high = self._ends = np.where(bells.active, [histograms.low, histograms.high], bells.mean[0])
        total = np.maximum(count.sum(axis=0), 1)
        above = (count * (histograms.moments.mean - low)).sum(axis=0) / total
        self._mean = low + above
        # Only a feature that takes no value between its ends has this variance, the largest that its mean allows.
        squares = histograms.moments.m2 + count * np.where(count > 0, histograms.moments.mean - self._mean, 0) ** 2
        variance, largest = squares.sum(axis=0) / total, above * (high - self._mean)
        self._two_valued = bells.active & np.isclose(variance, largest, rtol=1e-9, atol=0)

        spread = np.sqrt((count * bells.var).sum(axis=0) / total)
        samples = total / np.maximum(np.count_nonzero(count, axis=0), 1)
        bandwidth = np.where(self._two_valued, (high - low) / _TWO_VALUES_APART, _WIDTH * spread / np.cbrt(samples))
        self.bandwidth = np.maximum(bandwidth, np.maximum(histograms.grid.step, np.clip(min_std or 0, 0, 1e150)))
        margin = _REACH * self.bandwidth
        self.grid = Grid.covering(low - margin, high + margin, 2 * histograms.grid.bins, histograms.grid.step)

    def table(self, features: slice) -> tuple[Floats, Floats]:
        """For those features: the value at which each table starts, and the log-densities, D × knots × K."""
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
    """The Fourier transform of a Gaussian of each variance, sampled at the bins and scaled to add up to 1."""
    distance = np.fft.fftfreq(bins, 1 / bins)
    kernel = np.exp(np.maximum(-0.5 * distance**2 / variance[:, None], -100))
    spectrum = np.fft.rfft(kernel).real
    return spectrum / spectrum[:, :1]
