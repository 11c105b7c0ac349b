"""The arithmetic of the bottle cap lesson: maximum likelihood and MAP estimates for a coin toss and a Gaussian."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

import numpy as np

from nbgui.core.base.language import tr, tr_in
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.moments import Moments
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.table import Table

THETAS = np.linspace(0, 1, 401)
MEANS = (1.6, 2.8)
DEVIATIONS = (0.05, 0.5)
WEIGHTS = np.random.default_rng(4).normal(2.2, 0.15, 12).round(2)
"""The weights of twelve caps, in grams."""

_COIN_WEIGHTS = np.random.default_rng(5).normal(2.5, 0.1, 12).round(2)


def log_density(x: Floats, mean: Floats | float, std: Floats | float) -> Floats:
    return -0.5 * ((x - mean) / std) ** 2 - np.log(std * math.sqrt(2 * math.pi))


def gaussian_curve(mean: float, std: float) -> tuple[Floats, Floats]:
    """Return the x and y of a Gaussian density, sampled round its own mean so that the narrowest keeps its peak."""
    x = mean + std * np.linspace(-4, 4, 81)
    return x, np.exp(log_density(x, mean, std))


@dataclass(frozen=True)
class Throws:
    """Heads and tails seen, and a Beta(a, b) prior on θ, the chance of heads. `a` and `b` are at least 1."""

    heads: int
    tails: int
    a: int = 1
    b: int = 1

    @property
    def total(self) -> int:
        return self.heads + self.tails

    @property
    def has_prior(self) -> bool:
        return self.a > 1 or self.b > 1

    @property
    def prior(self) -> "Throws":
        """The imagined throws whose likelihood has the prior's shape."""
        return Throws(self.a - 1, self.b - 1)

    @property
    def posterior(self) -> "Throws":
        """The real and the imagined throws together, whose `mle` is the MAP estimate."""
        return Throws(self.heads + self.a - 1, self.tails + self.b - 1)

    @property
    def mle(self) -> Fraction | None:
        """The maximum likelihood estimate of θ; None where there are no throws, so that every θ is as good."""
        return Fraction(self.heads, self.total) if self.total else None

    def likelihood(self, theta: float) -> float:
        return float(theta**self.heads * (1 - theta) ** self.tails)

    def relative_likelihood(self, theta: float) -> float:
        """Return the likelihood of θ as a fraction of the greatest likelihood."""
        return self.likelihood(theta) / self.likelihood(float(self.mle or 0))

    def curve(self) -> Floats:
        """Return `relative_likelihood` at each of `THETAS`."""
        return np.array([self.relative_likelihood(theta) for theta in THETAS.tolist()])

    def binomial_pmf(self, theta: float) -> list[float]:
        """Return the probability of each number of heads, from 0, in this many throws."""
        outcomes = (Throws(heads, self.total - heads) for heads in range(self.total + 1))
        return [math.comb(self.total, outcome.heads) * outcome.likelihood(theta) for outcome in outcomes]


def weight_densities(mean: float, std: float) -> Floats:
    return np.exp(log_density(WEIGHTS, mean, std))


def weight_log_likelihood(mean: float, std: float) -> float:
    return float(log_density(WEIGHTS, mean, std).sum())


def weight_mle() -> tuple[float, float]:
    """Return the maximum likelihood mean and deviation of `WEIGHTS`, as the classifier fits them."""
    curves = Curves.fit(Moments.of(WEIGHTS[:, None], np.zeros(len(WEIGHTS), np.intp), 1), "mle", None)
    return float(curves.mean[0, 0]), float(curves.std[0, 0])


def weight_likelihood_surface(side: int = 120) -> Floats:
    """Return a square image that rises from 0 to 1 with the likelihood: rows span `DEVIATIONS`, columns `MEANS`."""
    centres = (np.arange(side) + 0.5) / side
    means, stds = np.meshgrid(np.interp(centres, (0, 1), MEANS), np.interp(centres, (0, 1), DEVIATIONS))
    logs = log_density(WEIGHTS[:, None, None], means, stds).mean(axis=0)
    return np.exp(2 * (logs - logs.max()))


def cap_or_coin(throws: Throws) -> tuple[Dataset, Settings]:
    """Return a data set of the cap's throws and weights beside those of a fair coin, and the settings to train it.

    A symmetric Beta prior becomes the smoothing.
    """
    heads, tails = tr("heads"), tr("tails")
    cap = zip_longest([heads] * throws.heads + [tails] * throws.tails, map(str, WEIGHTS), fillvalue="")
    coin = zip([heads, tails] * 6, map(str, _COIN_WEIGHTS), strict=True)
    rows = [*cap, *coin]
    labels = (np.arange(len(rows)) >= len(rows) - len(_COIN_WEIGHTS)).astype(np.intp)
    samples = Samples(Table.from_cells([tr_in("of a coin", "side"), tr("grams")], rows), labels)
    note = tr("The lesson’s throws and weights, beside those of an imaginary fair coin.")
    dataset = Dataset(
        tr("Bottle cap or coin"), (tr("bottle cap"), tr("coin")), samples, None, "cross-validation", notes=(note,)
    )
    return dataset, Settings(variance="mle", priors="equal", alpha=throws.a - 1 if throws.a == throws.b else 0)
