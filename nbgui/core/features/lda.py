"""Shrinkage linear discriminant analysis (LDA): the few directions along which the classes lie furthest apart.

It is found as a ridge regression on the classes (Hastie, Buja and Tibshirani, 1995), whose leave-one-out fits have a
closed form. They choose the shrinkage, and say where each training picture would lie had it been left out.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.threads import in_threads, single_threaded_blas
from nbgui.core.base.types import Floats, Floats32, Rows, State
from nbgui.core.bayes.moments import Moments
from nbgui.core.data.groups import count_by_class
from nbgui.core.data.split import folds
from nbgui.core.features.ridge import TASK, Design, Ridge, best_penalty, intercept_bias
from nbgui.core.features.stage import Stage

_TRIAL_PICTURES = 1000
_SHARING_MARGIN = 0.005
"""Shared weights spread evidence over mirrored places, so they must beat separate weights by this fraction."""
_ROUNDING = 1e-9
_TRUSTED_COUNT = 20
_WEAKEST_AXIS = 1e-5


@dataclass(frozen=True, eq=False)
class Lda(Stage):
    """A fitted LDA projection, best separating axis first. Along each, the shrunk within-class variance is 1."""

    name = "lda"
    title = translatable("LDA axes")
    mean: Floats
    axes: Floats
    """The projection matrix, of shape (n_features, n_axes)."""

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def transform(self, batch: NDArray) -> Floats:
        return (batch - self.mean) @ self.axes

    def hand_back(self, weights: Floats) -> Floats:
        """Return the weights on the input features that are equivalent to those weights on the axes."""
        return self.axes @ weights

    def describe(self, index: int) -> str:
        return tr("LDA axis {number}", number=index + 1)

    def state(self) -> State:
        return {"mean": self.mean, "axes": self.axes}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(np.asarray(state["mean"], np.float64), np.asarray(state["axes"], np.float64))


@dataclass(frozen=True, eq=False)
class LdaFit:
    """The result of `fit_lda`: the projection, and estimates of where new pictures will lie along its axes."""

    lda: Lda
    left_out: Floats
    """Each training picture's leave-one-out position along the axes, of shape (n_samples, n_axes)."""
    moments: Moments
    """Each class's moments along the axes, as they are expected to be for new pictures."""


def check_size(count: int, width: int) -> None:
    """Refuse data in which both the number of pictures and that of features are too large for LDA."""
    if min(count, width) > limits.LDA_SIDE:
        raise NbguiError(
            tr(
                "LDA takes at most {limit:,} pictures or {limit:,} values a picture, and here are {count:,} of "
                "{width:,}: choose a smaller size, or no LDA.",
                limit=limits.LDA_SIDE,
                count=count,
                width=width,
            )
        )


def fit_lda(
    values: NDArray,
    labels: Rows,
    classes: int,
    shared_weight_groups: tuple[Rows, ...],
    exact: Rows,
    seed: int,
    progress: Progress,
    groups: Rows | None = None,
) -> LdaFit:
    """Fit shrinkage LDA. The penalty, and whether features share weights, are chosen on a subsample.

    Parameters
    ----------
    values : array of shape (n_samples, n_features)
    labels : int array of shape (n_samples,)
    classes : int
        The number of classes.
    shared_weight_groups : tuple of int arrays of shape (n_weights, n_members)
        The ways to try of tying features, such as mirror images, to one weight.
    exact : int array
        The rows whose leave-one-out positions must be exact. See `Ridge.left_out`.
    seed : int
        The seed of the subsample.
    progress : Progress
    groups : int array of shape (n_samples,), optional
        Each sample's group of copies, which is left out as a whole.
    """
    count, width = values.shape
    groups = np.arange(count) if groups is None else groups
    independent = np.zeros((classes, 1))
    independent[: labels.max() + 1, 0] = count_by_class(groups, labels)
    trial = np.flatnonzero(folds(labels, -(-count // _TRIAL_PICTURES), seed) == 0)
    trial_values, trial_targets = values[trial], _targets(labels[trial])
    if 1 in independent:  # No trial could show that sharing makes that picture look like another class.
        shared_weight_groups = ()
    designs = [
        _design(trial_values, weight_groups, progress)
        for weight_groups in (np.arange(width)[:, None], *shared_weight_groups)
    ]
    trials = in_threads(
        lambda design: best_penalty(design, trial_targets, groups[trial], progress), designs, progress, tr(TASK)
    )
    scores, penalties = np.array([result for _, result in trials]).T
    scores[0] += _SHARING_MARGIN * abs(scores[0])
    best = scores.argmax()
    # On validation data the best penalty falls slowly as pictures are added.
    penalty = float(penalties[best]) * (len(trial) / count) ** (1 / 3)

    mean = _moments(values, progress).mean[0]
    weight_groups = designs[best].weight_groups
    design = replace(designs[best], values=values, mean=mean[weight_groups].sum(axis=1).astype(np.float32))
    targets = _targets(labels)
    ridge = Ridge(design, targets, penalty, progress)

    rotation = _discriminant_rotation(targets.T.astype(np.float64) @ ridge.fitted / count, len(weight_groups))
    weights = ridge.weights @ rotation
    axes = np.zeros((width, rotation.shape[1]))
    for members in weight_groups.T:
        axes[members] += weights * design.scale[:, None]
    left_out = (ridge.left_out(exact, groups) - intercept_bias(targets, groups)) @ rotation
    seen, unseen = (Moments.of(points, labels, classes, progress) for points in (ridge.fitted @ rotation, left_out))
    return LdaFit(Lda(mean, axes), left_out, _expected_moments(seen, unseen, independent))


def fit_lda_to_scatter(means: Floats, counts: Floats, scatter: Floats, penalty: float) -> Lda:
    """Fit the same ridge regression from sufficient statistics, with a given penalty. Labels may be soft.

    Parameters
    ----------
    means : float array of shape (n_classes, n_features)
    counts : float array of shape (n_classes,)
        Each class's total membership.
    scatter : float array of shape (n_features, n_features)
        The sum of the samples' outer products, not centred.
    penalty : float
        What is added to the scatter's diagonal.
    """
    total = counts.sum()
    centre = counts @ means / total
    covariance = (scatter + penalty * np.eye(len(centre))) / total - np.outer(centre, centre)
    with_targets = (means - centre) * np.sqrt(counts / total)[:, None]
    weights = np.linalg.solve(covariance, with_targets.T)
    return Lda(centre, weights @ _discriminant_rotation(with_targets @ weights, len(centre)))


def _discriminant_rotation(cross_covariance: Floats, width: int) -> Floats:
    """Return the matrix that turns the regression's fitted values into LDA's axes.

    `cross_covariance` is that of the class targets with their fitted values, and `width` is the number of predictors.
    """
    with single_threaded_blas():
        explained, rotation = np.linalg.eigh(cross_covariance)
    kept = np.clip(np.count_nonzero(explained > _WEAKEST_AXIS), 1, min(len(explained) - 1, width) or 1)
    explained = explained[::-1][:kept].clip(_WEAKEST_AXIS, 1 - _WEAKEST_AXIS)
    return rotation[:, ::-1][:, :kept] / np.sqrt(explained * (1 - explained))


def _expected_moments(seen: Moments, unseen: Moments, independent: Floats) -> Moments:
    """Estimate the moments of new pictures, from those of the training pictures as fitted and as left out.

    The axes were chosen to make the training pictures look tight and far apart, and a small class most of all. So
    a class of n has its mean drawn in by n / (n + c), with the one c that best matches the pictures left out; its
    spread is theirs, and is the same along every axis until there are enough of them to tell. Here n is
    `independent`, which counts a group of copies once.
    """
    count = seen.count
    others = np.maximum(independent - 1, 0)
    lengths = np.square(seen.mean).sum(axis=1, keepdims=True) + 1e-12
    reached = (seen.mean * unseen.mean).sum(axis=1, keepdims=True) / lengths
    candidates = np.geomspace(0.01, independent.max(), 60)
    misfit = np.sqrt(others) * (others / (others + candidates) - reached) ** 2
    mean = seen.mean * independent / (independent + candidates[misfit.sum(axis=0).argmin()])
    m2 = unseen.m2 + count * (unseen.mean - mean) ** 2
    trust = independent**2 / (independent**2 + _TRUSTED_COUNT**2)
    return Moments(count, mean, trust * m2 + (1 - trust) * count * m2.mean(axis=1).sum() / count.sum())


def _targets(labels: Rows) -> Floats32:
    """Return a centred indicator column for each class present, scaled so that small classes count as much as large."""
    _, inverse, counts = np.unique(labels, return_inverse=True, return_counts=True)
    share = (counts / len(labels)).astype(np.float32)
    return ((inverse[:, None] == np.arange(len(share))) - share) / np.sqrt(share)


def _moments(values: NDArray, progress: Progress) -> Moments:
    return Moments.of(values, np.zeros(len(values), np.intp), 1, progress)


def _design(values: NDArray, weight_groups: Rows, progress: Progress) -> Design:
    """Return the standardised design matrix. Variances are padded, so that a near-constant column is not blown up."""
    sums = Design(
        values, weight_groups, np.zeros(len(weight_groups), np.float32), np.ones(len(weight_groups), np.float32)
    )
    parts = [
        _moments(sums.read(columns=part), progress)
        for part in progress.batches(tr("Training"), len(weight_groups), 8192)
    ]
    mean = np.concatenate([part.mean[0] for part in parts])
    variance = np.concatenate([part.m2[0] for part in parts]) / len(values)
    scale = (variance + (0.1 + 20 / len(values)) * (variance.mean() or 1)) ** -0.5
    if variance.mean() < _ROUNDING * np.square(mean).mean():  # The pictures are all the same.
        scale[:] = 0
    return Design(values, weight_groups, mean.astype(np.float32), scale.astype(np.float32))
