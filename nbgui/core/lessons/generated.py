"""Generated data, whose best possible accuracy is known."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.table import Table
from nbgui.core.lessons.boundary import boundary, dashed
from nbgui.core.models.model import Run
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.columns import NumberModel
from nbgui.core.models.table.model import TableModel
from nbgui.core.models.table.training import fit as fit_table

TEST_POINTS = 6000
DRAWN_POINTS = 250

_VIEWED = ("x1", "x2")
_GRID = 150
_LATTICE = 17711  # A Fibonacci number, which spreads the points most evenly.


@dataclass(frozen=True)
class Recipe:
    """Gaussian classes of unit variance, with one correlation between every two features.

    The means lie on a ring in the first two features, neighbours `distance` apart. Two classes differ only in x1.
    """

    classes: int = 2
    dimensions: int = 2
    count: int = 200
    """Training points in each class."""
    distance: float = 2.0
    correlation: float = 0.0
    seed: int = 0

    @property
    def means(self) -> Floats:
        """In the first two features. The others have mean 0."""
        angles = 2 * np.pi * np.arange(self.classes) / self.classes
        return (
            -self.distance / (2 * math.sin(math.pi / self.classes)) * np.column_stack([np.cos(angles), np.sin(angles)])
        )

    @property
    def covariance(self) -> Floats:
        return self.correlation + (1 - self.correlation) * np.eye(self.dimensions)

    def best_accuracy(self) -> float:
        """Of the rule that knows the truth. Every correlated feature helps it to cancel the noise."""
        precision = np.linalg.inv(self.covariance)[:2, :2]
        return _accuracy(self.means, np.linalg.inv(precision), precision)

    def naive_accuracy(self) -> float:
        """What naive Bayes tends to with endless data: that of choosing the nearest mean."""
        return _accuracy(self.means, self.covariance[:2, :2], np.eye(2))

    def dataset(self) -> Dataset:
        names = [f"x{feature + 1}" for feature in range(self.dimensions)]

        def draw(each: int, stream: int) -> Samples:
            labels = np.arange(each * self.classes) % self.classes
            noise = np.random.default_rng([self.seed, stream]).standard_normal((len(labels), self.dimensions))
            points = noise @ np.linalg.cholesky(self.covariance).T
            points[:, :2] += self.means[labels]
            return Samples(Table.from_numbers(points.round(4), names), labels)

        classes = tuple(chr(ord("A") + label) for label in range(self.classes))
        return Dataset("Generated data", classes, draw(self.count, 0), draw(TEST_POINTS // self.classes, 1), "test")


@dataclass(frozen=True, eq=False)
class Experiment:
    """A trained model, seen in its first two features with the others left out."""

    recipe: Recipe
    run: Run
    columns: tuple[NumberModel, ...]
    reach: float
    """The points lie within about this of the origin; `posterior` covers twice as far."""
    posterior: Floats
    """Rows × columns × classes, over a square, the lowest row first."""
    boundary: Floats
    best_boundary: Floats
    naive_accuracy: float
    best_accuracy: float

    def points(self, label: int) -> tuple[Floats, Floats]:
        """The first of that class's training points."""
        train = self.run.dataset.train
        assert isinstance(train.source, Table)
        x, y = (column.numbers[train.labels == label][:DRAWN_POINTS] for column in train.source.columns[:2])
        return x, y

    def ring(self, label: int) -> tuple[Floats, Floats]:
        """Two deviations from the fitted mean. Its axes are always the features' own: that is what is naive."""
        turn, (first, second) = np.linspace(0, 2 * np.pi, 73), self.columns
        x = first.mean[label] + 2 * first.std[label] * np.cos(turn)
        return x, second.mean[label] + 2 * second.std[label] * np.sin(turn)

    def classify(self, x: float, y: float) -> list[float]:
        return _viewed(self.run, np.array([[x, y]])).probabilities[0].tolist()

    def shading(self, colours: list[tuple[int, int, int]]) -> Floats:
        """The classes' colours mixed by their probabilities."""
        return self.posterior @ np.array(colours, np.float64)


def experiment(recipe: Recipe, progress: Progress = SILENT) -> Experiment:
    run = fit_table(recipe.dataset(), Settings(), progress)
    assert isinstance(run.model, TableModel)
    columns = tuple(column for column in run.model.columns[:2] if isinstance(column, NumberModel))
    reach = math.ceil(np.abs(recipe.means).max() + 3)
    axis = np.linspace(-2 * reach, 2 * reach, _GRID)
    places = np.stack(np.meshgrid(axis, axis), axis=-1)
    answers = _viewed(run, places.reshape(-1, 2))
    progress.check()
    shape = _GRID, _GRID, recipe.classes
    best = _nearness(places, recipe.means, np.linalg.inv(recipe.covariance[:2, :2]))
    lines = boundary(answers.joint.reshape(shape), places), dashed(boundary(best, places), reach / 16)
    limits = recipe.naive_accuracy(), recipe.best_accuracy()
    return Experiment(recipe, run, columns, reach, answers.probabilities.reshape(shape), *lines, *limits)


def _viewed(run: Run, points: Floats) -> Predictions:
    return run.model.predict(Table.from_numbers(points, _VIEWED))


def _nearness(points: Floats, means: Floats, metric: NDArray) -> Floats:
    """Greatest for the mean that is nearest under that metric."""
    return points @ metric @ means.T - 0.5 * np.sum(means @ metric * means, axis=1)


def _accuracy(means: Floats, covariance: Floats, metric: NDArray) -> float:
    """Of choosing the nearest mean under `metric`: exact for two classes, else integrated to about 0.001."""
    if not means.any():
        return 1 / len(means)
    if len(means) == 2:
        gap = means[1] - means[0]
        normal = metric @ gap
        return NormalDist().cdf(normal @ gap / 2 / math.sqrt(normal @ covariance @ normal))
    index = np.arange(_LATTICE)
    radius, angle = np.sqrt(-2 * np.log((index + 0.5) / _LATTICE)), index * np.pi * (3 - math.sqrt(5))
    noise = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]) @ np.linalg.cholesky(covariance).T
    right = [_nearness(mean + noise, means, metric).argmax(axis=1) == label for label, mean in enumerate(means)]
    return float(np.mean(right))
