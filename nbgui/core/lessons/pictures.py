"""The arithmetic of the picture lesson: a product of so many densities that it underflows, and its logarithm."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Pixels
from nbgui.core.bayes.curves import Curves, log_prior
from nbgui.core.bayes.moments import Moments
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.data.dataset import Samples
from nbgui.core.data.pictures import Pictures
from nbgui.core.lessons.samples import load_sample

SAMPLE = "fashion"
SETTINGS = Settings(features="pixels", lda=False, variance="mle", priors="empirical", calibrate=False)
SMALLEST_LOG = math.log(math.ulp(0.0))
"""The logarithm of the smallest float above 0."""


@dataclass(frozen=True, eq=False)
class RunningProduct:
    """Each class's running product of the prior and one picture's pixel densities, taken in reading order.

    Column n of `products` and `sums` includes the prior and the first n pixels.
    """

    pixels: Pixels
    truth: int
    log_factors: Floats
    """The log prior and then each pixel's log-density: classes × (1 + pixels)."""

    @property
    def values(self) -> Pixels:
        return self.pixels.ravel()

    @cached_property
    def products(self) -> Floats:
        """The running products, really multiplied so that they really underflow."""
        with np.errstate(under="ignore"):
            return np.cumprod(np.exp(self.log_factors), axis=1, dtype=np.float64)

    @cached_property
    def sums(self) -> Floats:
        """The running sums of the logarithms."""
        return np.cumsum(self.log_factors, axis=1)

    @cached_property
    def all_zero_from(self) -> int:
        """The number of pixels after which every product is 0."""
        return int(self.products.any(axis=0).sum())

    @property
    def plot_bottom(self) -> float:
        """The bottom of the plot, somewhat below the winner's sum. The worst classes end so low as to flatten it."""
        return float(1.7 * self.sums[:, -1].max())

    def density(self, label: int, count: int) -> float:
        """Return the density under one class of pixel number `count`, counting from 1."""
        return math.exp(self.log_factors[label, count])

    def probabilities(self, count: int) -> Floats:
        return np.exp(log_normalise(self.sums[:, count]))

    def ranking(self, count: int) -> list[int]:
        return np.argsort(-self.sums[:, count], kind="stable").tolist()

    def place(self, count: int) -> tuple[int, int]:
        """Return the row and column of pixel number `count`, counting from 1."""
        return divmod(count - 1, self.pixels.shape[1])

    def count_to(self, row: int, column: int) -> int:
        """Return the number, counting from 1, of the pixel at that row and column."""
        return row * self.pixels.shape[1] + column + 1

    def unused_pixel_overlay(self, count: int) -> Pixels:
        """Return an RGBA layer that greys all but the first `count` pixels."""
        layer = np.full((self.pixels.size, 4), 150, np.uint8)
        layer[:count] = 0
        return layer.reshape(*self.pixels.shape[:2], 4)


@dataclass(frozen=True, eq=False)
class PixelLesson:
    """A Gaussian for each class and pixel of the bundled sample, and its test pictures in a shuffled order."""

    classes: tuple[str, ...]
    curves: Curves
    log_prior: Floats
    pictures: Pixels
    labels: list[int]

    @classmethod
    def load(cls, progress: Progress = SILENT) -> "PixelLesson":
        dataset = load_sample(SAMPLE, progress=progress)
        assert dataset.test is not None
        train = _pixels(dataset.train)
        moments = Moments.of(train.reshape(len(train), -1), dataset.train.labels, len(dataset.classes), progress)
        test = dataset.test.take(np.random.default_rng(0).permutation(len(dataset.test)))
        curves, prior = Curves.fit(moments, "mle", None), log_prior(dataset.counts, "empirical")
        return cls(dataset.classes, curves, prior, _pixels(test), test.labels.tolist())

    def multiply(self, number: int) -> RunningProduct:
        """Return the running product for that test picture. Numbers past the last wrap round."""
        row = number % len(self.labels)
        logs = self.curves.log_densities(self.pictures[row].ravel().astype(np.float64))
        return RunningProduct(self.pictures[row], self.labels[row], np.column_stack([self.log_prior, logs]))


def _pixels(samples: Samples) -> Pixels:
    assert isinstance(samples.source, Pictures) and samples.source.native is not None
    return samples.source.read(np.arange(len(samples)), samples.source.native)
