"""Generated data, whose best possible accuracy is known."""

import math
from dataclasses import dataclass

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import LikelihoodName, Settings
from nbgui.core.base.types import Floats
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.table import Table
from nbgui.core.lessons.boundary import boundary, dashed
from nbgui.core.lessons.mixtures import Mixture, accuracy, scores
from nbgui.core.models.model import Run
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.columns import NumberModel
from nbgui.core.models.table.model import TableModel
from nbgui.core.models.table.training import fit as fit_table

TEST_POINTS = 6000
DRAWN_POINTS = 250

_VIEWED = ("x1", "x2")
_GRID = 150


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
    humps: float = 0.0
    """Half of the first class moves this far each way along x1. The others widen to the same variance."""
    likelihood: LikelihoodName = "gaussian"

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

    @property
    def settings(self) -> Settings:
        return Settings(likelihood=self.likelihood)

    def mixtures(self, noise: Floats) -> list[Mixture]:
        """The classes in the first two features, given the covariance that they would have without humps."""
        wide = noise + np.diag([self.humps**2, 0])
        classes = [Mixture(mean[None], wide) for mean in self.means]
        if self.humps:
            classes[0] = Mixture(self.means[0] + [(-self.humps, 0), (self.humps, 0)], noise)
        return classes

    def best_accuracy(self) -> float:
        """Of the rule that knows the truth. Every correlated feature helps it to cancel the noise."""
        truth = self.mixtures(np.linalg.inv(np.linalg.inv(self.covariance)[:2, :2]))
        return accuracy(truth, truth)

    def naive_accuracy(self) -> float:
        """What naive Bayes tends to with endless data. It sees no correlation, and bells see no humps."""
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


TWO_HUMPS = Recipe(count=500, distance=0, humps=4)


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
    run = fit_table(recipe.dataset(), recipe.settings, progress)
    assert isinstance(run.model, TableModel)
    columns = tuple(column for column in run.model.columns[:2] if isinstance(column, NumberModel))
    reach = math.ceil(np.abs(recipe.means).max() + 3 + recipe.humps)
    axis = np.linspace(-2 * reach, 2 * reach, _GRID)
    places = np.stack(np.meshgrid(axis, axis), axis=-1)
    answers = _viewed(run, places.reshape(-1, 2))
    progress.check()
    shape = _GRID, _GRID, recipe.classes
    best = scores(recipe.mixtures(recipe.covariance[:2, :2]), places)
    lines = boundary(answers.joint.reshape(shape), places), dashed(boundary(best, places), reach / 16)
    limits = recipe.naive_accuracy(), recipe.best_accuracy()
    return Experiment(recipe, run, columns, reach, answers.probabilities.reshape(shape), *lines, *limits)


def _viewed(run: Run, points: Floats) -> Predictions:
    return run.model.predict(Table.from_numbers(points, _VIEWED))
