"""The arithmetic of the iris lesson: a Gaussian density in place of a count, on fifteen flowers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from nbgui.core.base.settings import TEXTBOOK
from nbgui.core.base.types import Floats
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.table import Table
from nbgui.core.explain.figures import format_floored, format_from_log, format_number
from nbgui.core.models.table.columns import NumberModel
from nbgui.core.models.table.training import fit_model

View = Literal["counts", "densities", "means", "deviations"]

NEW_FLOWER = (5.4, 3.7, 1.5, 0.2)


class IrisModel:
    """The textbook's model of the fifteen flowers, with `floor` as the smallest standard deviation."""

    def __init__(self, flowers: Dataset, floor: float) -> None:
        assert isinstance(flowers.train.source, Table)
        self.settings = replace(TEXTBOOK, min_std=floor)
        self._model = fit_model(flowers.train, flowers.classes, self.settings)
        self.columns = [column for column in self._model.columns if isinstance(column, NumberModel)]
        self._values = np.column_stack([column.values(flowers.train.source) for column in self.columns])
        self._classes = [flowers.train.labels == label for label in range(len(flowers.classes))]

    def span(self, feature: int) -> tuple[float, float]:
        """Return an axis range a little wider than a feature's measurements, in centimetres to one decimal."""
        values = self._values[:, feature]
        margin = np.ptp(values) / 4
        return max(round(values.min() - margin, 1), 0.0), round(values.max() + margin, 1)

    def dot_plot(self, feature: int, label: int) -> tuple[Floats, Floats]:
        """Return the x and y of one class's measurements, with equal ones stacked up from the axis."""
        values = self._values[:, feature]
        below = np.tril(values[:, None] == values, -1).sum(axis=1)
        return values[self._classes[label]], (below * 0.07 * self.columns[feature].peak)[self._classes[label]]

    def log_densities(self, flower: Sequence[float]) -> Floats:
        """Return the log-density of each of the flower's measurements under each class: features × classes."""
        return np.vstack([column.log_likelihood(self._row(flower)) for column in self.columns])

    def densities(self, flower: Sequence[float]) -> Floats:
        return np.exp(self.log_densities(flower))

    def probabilities(self, flower: Sequence[float]) -> list[float]:
        return self._model.predict(self._row(flower)).probabilities[0].tolist()

    def figures(self, flower: Sequence[float], view: View) -> list[list[str]]:
        """Return a table's texts, features × classes. Counts and densities end with a line for their product."""
        if view == "means":
            return [[format_number(mean) for mean in column.mean] for column in self.columns]
        if view == "deviations":
            return [list(map(format_floored, column.raw_std, column.std)) for column in self.columns]
        if view == "densities":
            logs = self.log_densities(flower)
            return [[format_from_log(log) for log in line] for line in (*logs, logs.sum(axis=0))]
        sizes = np.sum(self._classes, axis=1)
        counts = np.transpose([np.isclose(self._values[rows], flower).sum(axis=0) for rows in self._classes])
        lines = [[f"{count}/{size}" for count, size in zip(line, sizes, strict=True)] for line in counts]
        return [*lines, [format_number(product) for product in np.prod(counts / sizes, axis=0)]]

    def _row(self, flower: Sequence[float]) -> Table:
        return Table.from_numbers(np.array([flower]), [column.name for column in self.columns])
