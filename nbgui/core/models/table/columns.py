"""The likelihood of one table column: a density for each class, or counts of each category."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows, State
from nbgui.core.bayes.likelihood import LIKELIHOODS, Likelihood
from nbgui.core.data.cells import Spelling, category_key, map_cells
from nbgui.core.data.table import Column, ColumnKind, Table


@dataclass(frozen=True, eq=False)
class NumberModel:
    """The fitted likelihood of a numeric column: one density for each of K classes."""

    kind: ClassVar[ColumnKind] = "number"
    name: str
    curves: Likelihood
    """The classes' densities, over this one feature."""
    spelling: Spelling

    @property
    def mean(self) -> Floats:
        return self.curves.mean[:, 0]

    @property
    def std(self) -> Floats:
        return self.curves.std[:, 0]

    @property
    def raw_std(self) -> Floats:
        """Each class's standard deviation before the variance floor is applied."""
        return np.sqrt(self.curves.gaussians.raw_var[:, 0])

    @property
    def peak(self) -> float:
        """The height of the tallest curve."""
        return max(float(self.curve(label)[1].max()) for label in range(len(self.mean)))

    @property
    def separation(self) -> float:
        """The share of the column's variance that lies between the classes."""
        return float(self.curves.separation[0])

    def curve(self, label: int) -> tuple[Floats, Floats]:
        """Return the x and y of points through which to draw one class's density."""
        values = self.curves.outline(label, 0)
        return values, self.curves.density(label, 0, values)

    def values(self, table: Table) -> Floats:
        """Return this column's numbers in any table, read as in training; NaN where there is no number."""
        column = table.find(self.name)
        if column is None:
            return np.full(len(table), np.nan)
        column = column.read_like(self.spelling)
        trained_on_fractions = column.spelling.unit == "%" != self.spelling.unit and np.abs(self.mean).max() <= 1
        return column.numbers / 100 if trained_on_fractions else column.numbers

    def known(self, table: Table) -> NDArray[np.bool_]:
        return ~np.isnan(self.values(table))

    def log_likelihood(self, table: Table) -> Floats:
        """Return the N × K log-densities; 0 where the value is missing or the column was constant in training."""
        return self.curves.log_likelihood(self.values(table)[:, None])

    def state(self) -> State:
        return {"name": self.name, "kind": self.kind, "curves": self.curves.state(), "spelling": asdict(self.spelling)}


@dataclass(frozen=True, eq=False)
class CategoryModel:
    """The fitted likelihood of a categorical column: K classes × V categories of `counts`, smoothed by `alpha`."""

    kind: ClassVar[ColumnKind] = "category"
    name: str
    categories: tuple[str, ...]
    counts: Rows
    alpha: float

    @classmethod
    def fit(cls, column: Column, labels: Rows, classes: int, settings: Settings) -> "CategoryModel":
        categories, codes = column.factorized
        filled = codes >= 0
        counts = np.bincount(labels[filled] * len(categories) + codes[filled], minlength=classes * len(categories))
        return cls(column.name, categories, counts.reshape(classes, len(categories)), settings.alpha)

    @cached_property
    def likelihoods(self) -> Floats:
        """P(category | class), K × V. It is uniform for a class that has no value in this column."""
        smoothed = np.where(self.counts.any(axis=1, keepdims=True), self.counts + self.alpha, 1.0)
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    @cached_property
    def separation(self) -> float:
        """The between-class share of the variance when the categories are given the numbers that make it largest.

        That is the square of the first canonical correlation, and so means what a number's separation does.
        """
        counts = self.counts[self.counts.any(axis=1)]
        if min(counts.shape) < 2:
            return 0.0
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return min(float(np.linalg.norm((counts - expected) / np.sqrt(expected * counts.sum()), 2) ** 2), 1.0)

    def values(self, table: Table) -> Rows:
        """Return this column of any table as indexes into `categories`; −1 where missing or never seen."""
        column = table.find(self.name)
        if column is None:
            return np.full(len(table), -1)
        return map_cells(column.cells, lambda cell: self._index.get(category_key(cell), -1)).astype(np.intp)

    def known(self, table: Table) -> NDArray[np.bool_]:
        return self.values(table) >= 0

    def log_likelihood(self, table: Table) -> Floats:
        """Return the N × K log-likelihoods; 0 for a missing or unseen value, and −∞ where it rules a class out."""
        dropped = np.ones((1, len(self.counts)))
        with np.errstate(divide="ignore"):
            return np.log(np.vstack([self.likelihoods.T, dropped]))[self.values(table)]

    def state(self) -> State:
        return {"name": self.name, "kind": self.kind, "categories": list(self.categories), "counts": self.counts}

    @cached_property
    def _index(self) -> dict[str, int]:
        return {category_key(category): index for index, category in enumerate(self.categories)}


ColumnModel = NumberModel | CategoryModel


def fit_columns(
    columns: Sequence[Column], labels: Rows, classes: int, settings: Settings, progress: Progress
) -> tuple[ColumnModel, ...]:
    """Fit a model of each column, in order. Numeric ones are fitted together, so that limits apply to them all."""
    numbers = [column for column in columns if column.kind == "number"]
    models: dict[Column, ColumnModel] = {}
    if numbers:
        kind, values = LIKELIHOODS[settings.likelihood], np.array([column.numbers for column in numbers]).T
        statistics = kind.statistics.of(values, labels, classes, progress)
        curves = kind.fit(statistics, settings.variance or "mle", settings.min_std)
        for index, column in enumerate(numbers):
            models[column] = NumberModel(column.name, curves.take(slice(index, index + 1)), column.spelling)
    for index, column in enumerate(columns):
        progress.step(tr("Training"), index, len(columns))
        if column not in models:
            models[column] = CategoryModel.fit(column, labels, classes, settings)
    return tuple(models[column] for column in columns)


def column_from_state(state: State, classes: int, settings: Settings) -> ColumnModel:
    """Rebuild a column's model from its `state`. Raise `ValueError` if its parts do not fit together."""
    if state["kind"] == "number":
        curves = LIKELIHOODS[settings.likelihood].from_state(state["curves"])
        if curves.mean.shape != (classes, 1):
            raise ValueError("a column's curves do not fit the classes")
        return NumberModel(str(state["name"]), curves, Spelling(**state["spelling"]))
    categories, counts = tuple(map(str, state["categories"])), np.asarray(state["counts"], np.intp)
    if counts.shape != (classes, len(categories)) or (counts < 0).any() or not counts.any(axis=0).all():
        raise ValueError("a column's counts do not fit its categories")
    return CategoryModel(str(state["name"]), categories, counts, settings.alpha)
