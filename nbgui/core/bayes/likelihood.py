"""The likelihood of naive Bayes: a curve for each class and feature. `Curves` and `Kernels` are its two kinds."""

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
    """All that a kind of likelihood keeps of its data. Those of two sets of rows merge into those of both."""

    @staticmethod
    def check_size(classes: int, features: int) -> None:
        """Refuse so many curves as would not fit in memory."""

    @classmethod
    def of(cls, X: NDArray, labels: Rows, classes: int, progress: Progress = SILENT) -> Self:
        """From N × D values, NaN where missing, and each row's class from 0."""

    @classmethod
    def of_batches(cls, batches: Iterable[tuple[NDArray, Rows]], classes: int, width: int) -> Self:
        """From any number of batches of values and labels, with no value missing."""

    @classmethod
    def matching(cls, moments: Moments, X: Floats, labels: Rows) -> Self:
        """With those moments, and in all else like the rows."""

    @property
    def moments(self) -> Moments: ...

    def merged(self, other: Self) -> Self: ...


class Likelihood(Protocol):
    """For K classes and D features. A missing value, and a feature that is not `active`, contribute nothing."""

    name: ClassVar[LikelihoodName]
    title: ClassVar[str]
    """What the curves are called on screen, before translation."""
    hint: ClassVar[str]
    """What a factor is, in terms of `parameters`, before translation. It has the field `{column}`."""
    statistics: ClassVar[type[Any]]
    """The kind of `Statistics` that `fit` takes."""
    follows_samples: ClassVar[bool]
    """One sample can raise the curve at its own value by much, so the curve says little of that sample."""

    @classmethod
    def fit(cls, statistics: Any, variance: Variance, min_std: float | None, /) -> Self: ...

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of `state`. Parts that do not fit together raise `KeyError`, `TypeError` or `ValueError`."""

    @property
    def bells(self) -> Curves:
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
        """The log-density of each of N rows under each class, N × K."""

    def log_densities(self, x: NDArray) -> Floats:
        """The terms of one row's log-likelihood, K × D."""

    def slopes(self, start: Floats, end: Floats, labels: list[int]) -> Floats:
        """For those classes, each term's change between two rows, divided by the change in its feature."""

    def extent(self, feature: int) -> tuple[float, float]:
        """The range that holds nearly all of every class's curve."""

    def outline(self, label: int, feature: int) -> Floats:
        """Values of a feature, close enough together that the class's curve can be drawn through them."""

    def density(self, label: int, feature: int, values: Floats) -> Floats:
        """The height of one curve at those values."""

    def parameters(self, label: int, feature: int) -> dict[str, tuple[float, float]]:
        """The numbers that shape one curve, by their usual symbols: each as measured, and as used."""

    def take(self, features: slice) -> Self:
        """The curves of those features alone."""

    def state(self) -> State: ...


LIKELIHOODS: dict[LikelihoodName, type[Likelihood]] = {Curves.name: Curves, Kernels.name: Kernels}
