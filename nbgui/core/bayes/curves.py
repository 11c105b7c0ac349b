"""The Gaussian likelihood, with one curve for each class and feature, and the class priors."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import LikelihoodName, Priors, Variance
from nbgui.core.base.threads import THREADS, in_threads
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.inputs import InvalidInput
from nbgui.core.bayes.moments import Moments
from nbgui.core.bayes.products import Expansion
from nbgui.core.bayes.tiles import TALL, TILE_BYTES, gather, is_column_major, slices

KAPPA = 10.0
"""How many samples the pooled variance is worth under `map`.

Chosen by fitting to 3, 10, 30 and 100 samples a class and validating on other training samples, over ten draws, with
the pixels and HOG features of CIFAR-5, Fashion-MNIST and TrashNet, and with the irises. The mean accuracy was 51.5% at
0, 55.9% at 1, 56.5% at 3, 10 and 30, and 56.2% at 100.
"""

RELATIVE_FLOOR = 1e-3
"""Without `min_std`, no class's variance is below this share of the feature's overall variance."""

_CONSTANT_VARIANCE = 1e-12  # Stands in for 0, so that a constant feature's curve can still be drawn.
_FEW_TERMS = 2**15
_FEWEST_ROWS = 64


@dataclass(frozen=True, eq=False)
class Curves:
    """The Gaussian `Likelihood`, for K classes and D features. Its means and variances are K × D."""

    name: ClassVar[LikelihoodName] = "gaussian"
    title: ClassVar[str] = translatable("Bell curves")
    hint: ClassVar[str] = translatable(
        "The likelihood, p({column} | class): the density of the class's Gaussian, of mean μ, deviation σ"
    )
    statistics: ClassVar[type[Moments]] = Moments
    is_nonparametric: ClassVar[bool] = False
    mean: Floats
    var: Floats
    """The variances with the floor applied, so always above 0. `raw_var` holds them without it."""
    raw_var: Floats
    active: NDArray[np.bool_]
    """Whether each feature counts. One that is constant over all classes, or has no values, contributes nothing."""
    separation: Floats
    """The share of each feature's variance that lies between the classes, from 0 to 1."""

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def fit(cls, moments: Moments, variance: Variance, min_std: float | None) -> "Curves":
        """Fit the Gaussians. A class with no value of a feature takes that of all classes, which favours nobody."""
        count, mean, m2 = moments.count, moments.mean, moments.m2
        seen = np.broadcast_to(count > 0, mean.shape)
        total = np.where(seen.any(axis=0), count.sum(axis=0), 1)
        # Measured from one of the means, so that a constant feature's spread is exactly 0.
        origin = mean[seen.argmax(axis=0), np.arange(mean.shape[1])]
        centre = origin + (count * (mean - origin)).sum(axis=0) / total
        within = m2.sum(axis=0) / total
        between = (count * np.where(seen, mean - centre, 0) ** 2).sum(axis=0) / total
        overall = within + between
        if not np.isfinite(overall).all():
            raise InvalidInput(tr("The data hold a value that is infinite, or too large to square."))
        active = overall * RELATIVE_FLOOR >= np.finfo(float).tiny

        if variance == "map":
            raw_var = (m2 + KAPPA * within) / (count + KAPPA)
        else:
            divisor = count - 1 if variance == "unbiased" else count
            raw_var = m2 / np.where(divisor > 0, divisor, 1)
        raw_var = np.where(seen, raw_var, overall)
        if min_std is None:
            floor = np.where(active, RELATIVE_FLOOR * overall, _CONSTANT_VARIANCE)
        else:
            floor = np.clip(min_std, 1e-150, 1e150) ** 2  # So that float64 holds the square.
        separation = between / np.where(active, overall, np.inf)
        return cls(np.where(seen, mean, centre), np.maximum(raw_var, floor), raw_var, active, separation)

    def take(self, features: slice) -> "Curves":
        return Curves(*(getattr(self, field.name)[..., features] for field in fields(self)))

    @property
    def gaussians(self) -> "Curves":
        return self

    @cached_property
    def std(self) -> Floats:
        return np.sqrt(self.var)

    def log_likelihood(self, X: NDArray, progress: Progress = SILENT) -> Floats:
        """Return the log-density of N rows under each class, N × K, in float64. A NaN drops that one factor."""
        if self._is_small(X):
            return self._terms(X, slice(None)).sum(axis=2)
        result, text = np.empty((len(X), len(self.mean))), tr("Classifying")
        for rows, values in in_threads(lambda rows: self._sum(X[rows], progress), self._bands(X, 8), progress, text):
            result[rows] = values
        return result

    def classify(self, X: NDArray, log_prior: Floats) -> Rows:
        """Return the argmax of `log_prior + log_likelihood(X)`, in half the time; −1 where a value rules out all."""
        if self._is_small(X):
            return _best(log_prior + self.log_likelihood(X))
        labels, screen = np.empty(len(X), np.intp), self._products.argmax_float32
        for rows, winners in in_threads(lambda rows: screen(X[rows], log_prior), self._bands(X, 4), SILENT, ""):
            labels[rows] = winners
        close = np.flatnonzero(labels < 0)
        for part in slices(len(close), 2 * TILE_BYTES // max(X[0].nbytes, 8 * len(log_prior))):
            labels[close[part]] = _best(log_prior + self.log_likelihood(gather(X, close[part], slice(None))))
        return labels

    def log_densities(self, x: NDArray) -> Floats:
        """Return the K × D terms of one row's log-likelihood; 0 where a value is missing or a feature is not active."""
        return self._terms(x, slice(None))

    def slopes(self, start: Floats, end: Floats, labels: list[int]) -> Floats:
        """Return the secant slopes, which are the derivatives midway because each term is quadratic."""
        return np.where(self.active, (self.mean[labels] - (start + end) / 2) / self.var[labels], 0)

    def extent(self, feature: int) -> tuple[float, float]:
        mean, reach = self.mean[:, feature], 3.2 * self.std[:, feature]
        return float((mean - reach).min()), float((mean + reach).max())

    def outline(self, label: int, feature: int) -> Floats:
        return self.mean[label, feature] + np.sqrt(self.var[label, feature]) * np.linspace(-4, 4, 65)

    def density(self, label: int, feature: int, values: Floats) -> Floats:
        mean, var = self.mean[label, feature], self.var[label, feature]
        return np.exp(-0.5 * (values - mean) ** 2 / var) / np.sqrt(2 * np.pi * var)

    def parameters(self, label: int, feature: int) -> dict[str, tuple[float, float]]:
        at = label, feature
        return {"μ": (self.mean[at], self.mean[at]), "σ": (np.sqrt(self.raw_var[at]), np.sqrt(self.var[at]))}

    def _terms(self, values: NDArray, columns: Rows | slice) -> Floats:
        """Return the log-densities of those features' values by the textbook formula, with classes as a new axis -2."""
        values = values[..., None, :]
        with np.errstate(over="ignore", invalid="ignore"):
            terms = np.square(values - self.mean[:, columns])
            terms *= self._precision[:, columns]
        np.subtract(self._peak[:, columns], terms, out=terms)
        dropped = np.isnan(values) | ~self.active[columns]
        if dropped.any():
            np.copyto(terms, 0, where=dropped)
        return terms

    def _sum(self, band: NDArray, progress: Progress) -> Floats:
        """Return the rows' log-likelihoods by matrix products, and term by term wherever those are undefined."""
        sums, room = self._products.sums(band, progress), TILE_BYTES // 8 // len(self.mean)
        undefined = np.flatnonzero(~np.isfinite(sums).all(axis=1))
        for part in slices(len(undefined), room // band.shape[1]):
            progress.check()
            sums[undefined[part]] = self._terms(band[undefined[part]], slice(None)).sum(axis=2)
        return sums

    def _is_small(self, X: NDArray) -> bool:
        """Return whether X has so few terms that the textbook formula is quickest."""
        return len(X) * self.mean.size <= _FEW_TERMS

    def _bands(self, X: NDArray, itemsize: int) -> list[slice]:
        """Return the slices of rows that one thread takes at a time."""
        classes, features = self.mean.shape
        height = max(TILE_BYTES // itemsize // max(features, 1), _FEWEST_ROWS)
        if is_column_major(X):
            height = max(height, min(TALL, -(-len(X) // THREADS)))
        return slices(len(X), min(height, TILE_BYTES // 16 // classes))

    @cached_property
    def _precision(self) -> Floats:
        return self.active * 0.5 / self.var

    @cached_property
    def _peak(self) -> Floats:
        """The log-density at the mean."""
        return self.active * -0.5 * np.log(2 * np.pi * self.var)

    @cached_property
    def _products(self) -> Expansion:
        """The matrix form of the terms. Old pickles hold another layout as `_expansion`, so that name stays unused."""
        return Expansion(self.mean, self._precision, self._peak)

    def state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Curves":
        """Rebuild the curves from `state`. Inconsistent parts raise `KeyError`, `TypeError` or `ValueError`."""
        mean, var, raw_var, separation = (
            np.asarray(state[name], np.float64) for name in ("mean", "var", "raw_var", "separation")
        )
        active = np.asarray(state["active"], np.bool_)
        if mean.ndim != 2 or not mean.shape == var.shape == raw_var.shape:
            raise ValueError("the curves' means and variances differ in shape")
        if not active.shape == separation.shape == mean.shape[1:]:
            raise ValueError("the curves disagree on the number of features")
        if not (np.isfinite(mean).all() and np.isfinite(var).all() and (var > 0).all()):
            raise ValueError("a curve has an impossible mean or variance")
        return cls(mean, var, raw_var, active, separation)


def _best(joint: Floats) -> Rows:
    return np.where(joint.max(axis=1) > -np.inf, joint.argmax(axis=1), -1)


def log_prior(counts: ArrayLike, priors: Priors | ArrayLike) -> Floats:
    """Return each class's log-prior: from `counts`, where an empty class gets −∞, or from given probabilities."""
    sizes = np.asarray(counts, np.float64).ravel()
    if isinstance(priors, str):
        weights = sizes if priors == "empirical" else (sizes > 0).astype(np.float64)
    else:
        weights = np.asarray(priors, np.float64)
        if weights.shape != sizes.shape:
            raise InvalidInput(f"There are {len(sizes)} classes but {weights.size} priors.")
        if (weights < 0).any() or not np.isclose(weights.sum(), 1):
            raise InvalidInput("The priors must be 0 or more, and add up to 1.")
    with np.errstate(divide="ignore"):
        return np.log(weights / weights.sum())
