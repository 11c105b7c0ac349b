"""The interfaces of a likelihood and of its statistics. `Curves` and `Kernels` are the two kinds of likelihood."""

from collections.abc import Iterable
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import LikelihoodName, Variance
from nbgui.core.base.types import Floats, Rows, State
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.kernels import Kernels
from nbgui.core.bayes.moments import Moments


class Statistics(Protocol):
    """The sufficient statistics that a likelihood is fitted from. Those of two sets of rows can be merged."""

    @staticmethod
    def check_size(classes: int, features: int) -> None:
        """Refuse so many curves as would not fit in memory."""

    @classmethod
    def of(cls, X: NDArray, labels: Rows, classes: int, progress: Progress = SILENT) -> Self:
        """Compute the statistics of N × D values, NaN where missing, given each row's class from 0."""

    @classmethod
    def of_batches(cls, batches: Iterable[tuple[NDArray, Rows]], classes: int, width: int) -> Self:
        """Compute the statistics of any number of batches of values and labels, with no value missing."""

    @classmethod
    def with_moments(cls, moments: Moments, X: Floats, labels: Rows) -> Self:
        """Return statistics that have the given moments, and in all else are like those of the rows."""

    @property
    def moments(self) -> Moments: ...

    def merged(self, other: Self) -> Self: ...


class Likelihood(Protocol):
    """A density for each of K classes and D features. Missing values and inactive features contribute nothing."""

    name: ClassVar[LikelihoodName]
    title: ClassVar[str]
    """What the curves are called on screen, before translation."""
    hint: ClassVar[str]
    """What a factor is, in terms of `parameters`, before translation. It has the field `{column}`."""
    statistics: ClassVar[type[Any]]
    """The kind of `Statistics` that `fit` takes."""
    is_nonparametric: ClassVar[bool]
    """Whether one sample can raise the curve at its own value by much, so that the curve says little of that sample."""

    @classmethod
    def fit(cls, statistics: Any, variance: Variance, min_std: float | None, /) -> Self: ...

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the likelihood from `state`. Inconsistent parts raise `KeyError`, `TypeError` or `ValueError`."""

    @property
    def gaussians(self) -> Curves:
        """The Gaussian curves of the same data, which hold each class's mean and deviation."""

    @property
    def mean(self) -> Floats: ...

    @property
    def std(self) -> Floats: ...

    @property
    def active(self) -> NDArray[np.bool_]: ...

    @property
    def separation(self) -> Floats: ...

    def log_likelihood(self, X: NDArray, progress: Progress = SILENT) -> Floats:
        """Return the log-density of each of N rows under each class, N × K."""

    def log_densities(self, x: NDArray) -> Floats:
        """Return the terms of one row's log-likelihood, K × D."""

    def slopes(self, start: Floats, end: Floats, labels: list[int]) -> Floats:
        """Return for those classes the secant slope of each log-density between two rows, len(labels) × D."""

    def extent(self, feature: int) -> tuple[float, float]:
        """Return the range of a feature that holds nearly all of every class's curve."""

    def outline(self, label: int, feature: int) -> Floats:
        """Return values of a feature, close enough together that the class's curve can be drawn through them."""

    def density(self, label: int, feature: int, values: Floats) -> Floats:
        """Return one class's density for one feature, at those values."""

    def parameters(self, label: int, feature: int) -> dict[str, tuple[float, float]]:
        """Return the parameters of one curve, by their usual symbols: each as measured, and as used."""

    def take(self, features: slice) -> Self:
        """Return the likelihood of those features alone."""

    def state(self) -> State: ...


LIKELIHOODS: dict[LikelihoodName, type[Likelihood]] = {Curves.name: Curves, Kernels.name: Kernels}
