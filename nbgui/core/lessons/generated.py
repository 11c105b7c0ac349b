"""The arithmetic of the generated data lesson: synthetic Gaussian classes, whose Bayes-optimal accuracy is known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import LikelihoodName, Settings
from nbgui.core.base.types import Floats
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.table import Table
from nbgui.core.models.model import Run
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.columns import NumberModel
from nbgui.core.models.table.model import TableModel
from nbgui.core.models.table.training import fit as fit_table

_LATTICE = 17711  # A Fibonacci number, which spreads the points most evenly.
_CORNERS = np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1]
TEST_POINTS = 6000
DRAWN_POINTS = 250

_VIEWED = ("x1", "x2")
_GRID = 150


@dataclass(frozen=True, eq=False)
class Mixture:
    """A mixture of M equally likely Gaussians in the plane, with `centres`, M × 2, and one covariance."""

    centres: Floats
    covariance: Floats

    def log_density(self, points: Floats) -> Floats:
        """Return the log-density at each point, less a constant that all mixtures share."""
        offsets = points[..., None, :] - self.centres
        exponents = -0.5 * np.sum(offsets @ np.linalg.inv(self.covariance) * offsets, axis=-1)
        return np.logaddexp.reduce(exponents, axis=-1) - np.log(
            len(self.centres) * np.linalg.det(self.covariance) ** 0.5
        )

    def lattice(self) -> Floats:
        """Return quasi-random points that follow the mixture, far more evenly than random ones."""
        index = np.arange(_LATTICE)
        radius, angle = np.sqrt(-2 * np.log((index + 0.5) / _LATTICE)), index * np.pi * (3 - math.sqrt(5))
        noise = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
        return (self.centres[:, None] + noise @ np.linalg.cholesky(self.covariance).T).reshape(-1, 2)


def scores(classes: Sequence[Mixture], points: Floats) -> Floats:
    """Return each class's log-density at the points, along a new last axis."""
    return np.stack([each.log_density(points) for each in classes], axis=-1)


def accuracy(truth: Sequence[Mixture], believed: Sequence[Mixture]) -> float:
    """Return the accuracy, on data from `truth`, of choosing the likeliest class according to `believed`.

    It is exact for two Gaussians, and otherwise integrated to about 0.001.
    """
    if [len(each.centres) for each in truth] == [1, 1]:
        gap = truth[1].centres[0] - truth[0].centres[0]
        normal = np.linalg.solve(believed[0].covariance, gap)
        return NormalDist().cdf(normal @ gap / 2 / math.sqrt(normal @ truth[0].covariance @ normal or 1))
    right = [scores(believed, each.lattice()).argmax(axis=1) == label for label, each in enumerate(truth)]
    return float(np.mean([hits.mean() for hits in right]))


def boundary(scores: Floats, places: Floats) -> Floats:
    """Return the decision boundary as line segments, N × 2 ends × (x, y).

    `scores` is rows × columns × classes, over a grid whose coordinates `places` holds as rows × columns × 2.
    """
    winners = scores.argmax(axis=-1)
    labels = np.stack([winners[corner] for corner in _CORNERS], axis=-1)
    changes = labels != np.roll(labels, -1, axis=-1)
    rows, columns, sides = np.nonzero(changes & (changes.sum(axis=-1, keepdims=True) == 2))
    down, across = np.array([0, 0, 1, 1, 0]), np.array([0, 1, 1, 0, 0])
    here, there = ((rows + down[corner], columns + across[corner]) for corner in (sides, sides + 1))
    lead = scores[*here, winners[here]] - scores[*here, winners[there]]
    lag = scores[*there, winners[there]] - scores[*there, winners[here]]
    share = (lead / (lead + lag))[:, None]
    return (places[here] + share * (places[there] - places[here])).reshape(-1, 2, 2)


def dashed(segments: Floats, dash: float) -> Floats:
    """Return only some of the segments, so that a line that runs upright or outwards from the origin looks dashed."""
    return segments[np.abs(segments.mean(axis=1)).sum(axis=1) // dash % 2 == 0]


@dataclass(frozen=True)
class SyntheticSpec:
    """The parameters of a synthetic data set, and the likelihood to fit to it.

    The classes are Gaussians of unit variance, with one correlation between every two features. Their means lie on a
    ring in the first two features, neighbours `distance` apart. Two classes differ only in x1.
    """

    classes: int = 2
    dimensions: int = 2
    count: int = 200
    """The number of training points in each class."""
    distance: float = 2.0
    correlation: float = 0.0
    seed: int = 0
    humps: float = 0.0
    """How far each half of the first class moves, either way along x1. The others widen to the same variance."""
    likelihood: LikelihoodName = "gaussian"

    @property
    def means(self) -> Floats:
        """The class means in the first two features, classes × 2. The other features have mean 0."""
        angles = 2 * np.pi * np.arange(self.classes) / self.classes
        return (
            -self.distance / (2 * math.sin(math.pi / self.classes)) * np.column_stack([np.cos(angles), np.sin(angles)])
        )

    @property
    def covariance(self) -> Floats:
        return self.correlation + (1 - self.correlation) * np.eye(self.dimensions)

    @property
    def settings(self) -> Settings:
        return Settings(likelihood=self.likelihood)

    def mixtures(self, noise: Floats) -> list[Mixture]:
        """Return each class's distribution in the first two features, given its covariance without humps."""
        wide = noise + np.diag([self.humps**2, 0])
        classes = [Mixture(mean[None], wide) for mean in self.means]
        if self.humps:
            classes[0] = Mixture(self.means[0] + [(-self.humps, 0), (self.humps, 0)], noise)
        return classes

    def best_accuracy(self) -> float:
        """Return the accuracy of the Bayes-optimal rule, which uses every correlated feature to cancel noise."""
        truth = self.mixtures(np.linalg.inv(np.linalg.inv(self.covariance)[:2, :2]))
        return accuracy(truth, truth)

    def naive_accuracy(self) -> float:
        """Return naive Bayes's accuracy with endless data. It sees no correlation, and its Gaussians see no humps."""
        believed = self.mixtures(np.eye(2))
        if self.likelihood == "gaussian":
            believed[0] = Mixture(self.means[:1], believed[1].covariance)
        return accuracy(self.mixtures(self.covariance[:2, :2]), believed)

    def dataset(self) -> Dataset:
        names = [f"x{feature + 1}" for feature in range(self.dimensions)]

        def draw(each: int, stream: int) -> Samples:
            labels = np.arange(each * self.classes) % self.classes
            random = np.random.default_rng([self.seed, stream])
            points = random.standard_normal((len(labels), self.dimensions)) @ np.linalg.cholesky(self.covariance).T
            shifts = random.standard_normal(len(labels))
            points[:, 0] += self.humps * np.where(labels == 0, np.sign(shifts), shifts)
            points[:, :2] += self.means[labels]
            return Samples(Table.from_numbers(points.round(4), names), labels)

        classes = tuple(chr(ord("A") + label) for label in range(self.classes))
        return Dataset(tr("Generated data"), classes, draw(self.count, 0), draw(TEST_POINTS // self.classes, 1), "test")


TWO_HUMPS = SyntheticSpec(count=500, distance=0, humps=4)


@dataclass(frozen=True, eq=False)
class Experiment:
    """A model trained on synthetic data, with what is needed to plot it in its first two features alone."""

    spec: SyntheticSpec
    run: Run
    columns: tuple[NumberModel, ...]
    reach: float
    """The distance from the origin within which nearly all points lie; `posterior` covers twice as far."""
    posterior: Floats
    """The class probabilities over a square grid: rows × columns × classes, the lowest row first."""
    boundary: Floats
    best_boundary: Floats
    naive_accuracy: float
    best_accuracy: float

    def points(self, label: int) -> tuple[Floats, Floats]:
        """Return the x and y of that class's first `DRAWN_POINTS` training points."""
        train = self.run.dataset.train
        assert isinstance(train.source, Table)
        x, y = (column.numbers[train.labels == label][:DRAWN_POINTS] for column in train.source.columns[:2])
        return x, y

    def ellipse(self, label: int) -> tuple[Floats, Floats]:
        """Return the x and y of the ellipse two deviations from a class's fitted mean.

        Its axes are always the features' own: that is what is naive.
        """
        turn, (first, second) = np.linspace(0, 2 * np.pi, 73), self.columns
        x = first.mean[label] + 2 * first.std[label] * np.cos(turn)
        return x, second.mean[label] + 2 * second.std[label] * np.sin(turn)

    def classify(self, x: float, y: float) -> list[float]:
        """Return the class probabilities at one point of the plane."""
        return _predict_in_plane(self.run, np.array([[x, y]])).probabilities[0].tolist()

    def shading(self, colours: list[tuple[int, int, int]]) -> Floats:
        """Return an RGB image of the grid, with the classes' colours mixed by their probabilities."""
        return self.posterior @ np.array(colours, np.float64)


def experiment(spec: SyntheticSpec, progress: Progress = SILENT) -> Experiment:
    """Generate the data, train on it, and compute the decision boundaries and the limiting accuracies."""
    run = fit_table(spec.dataset(), spec.settings, progress)
    assert isinstance(run.model, TableModel)
    columns = tuple(column for column in run.model.columns[:2] if isinstance(column, NumberModel))
    reach = math.ceil(np.abs(spec.means).max() + 3 + spec.humps)
    axis = np.linspace(-2 * reach, 2 * reach, _GRID)
    places = np.stack(np.meshgrid(axis, axis), axis=-1)
    answers = _predict_in_plane(run, places.reshape(-1, 2))
    progress.check()
    shape = _GRID, _GRID, spec.classes
    best = scores(spec.mixtures(spec.covariance[:2, :2]), places)
    lines = boundary(answers.joint.reshape(shape), places), dashed(boundary(best, places), reach / 16)
    limits = spec.naive_accuracy(), spec.best_accuracy()
    return Experiment(spec, run, columns, reach, answers.probabilities.reshape(shape), *lines, *limits)


def _predict_in_plane(run: Run, points: Floats) -> Predictions:
    return run.model.predict(Table.from_numbers(points, _VIEWED))
