"""The arithmetic of the tennis lesson: Bayes' rule as counting days."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.table import Table
from nbgui.core.explain.figures import format_number
from nbgui.core.explain.working import working
from nbgui.core.models.table.training import fit_model

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class CountedDays:
    """The days behind one figure: masks of those it looks among and those it counts, and the columns that decide."""

    among: Mask
    counted: Mask
    columns: tuple[str, ...]
    sentence: str


class Forecast:
    """The prediction for one day's weather, by a model of the fourteen days. An empty value means unknown."""

    def __init__(self, days: Dataset, weather: dict[str, str], alpha: float) -> None:
        assert isinstance(days.train.source, Table)
        self.settings = Settings(alpha=alpha)
        self._labels, self._classes = days.train.labels, days.classes
        model = fit_model(days.train, days.classes, self.settings)
        self._weather = [(column.name, weather[column.name]) for column in model.columns]
        self._same = {name: np.array(days.train.source.require(name).cells) == value for name, value in self._weather}
        today = Table.from_cells(list(weather), [list(weather.values())])
        self.working = working(model, today, 0, digits=4)
        self._answer = model.predict(today)
        self.probabilities: list[float] = self._answer.probabilities[0].tolist()

    def rule(self, label: int) -> tuple[str, str, str, str]:
        """Return the prior, the likelihood, the evidence and the posterior of one class, as texts."""
        joint = np.exp(self._answer.joint[0])
        terms = np.exp(self._answer.log_prior[0, label]), np.exp(self._answer.log_likelihood[0, label]), joint.sum()
        return (
            format_number(terms[0]),
            format_number(terms[1]),
            format_number(terms[2]),
            format_number(self.probabilities[label]),
        )

    def count(self, line: int, label: int) -> CountedDays:
        """Return the days behind the figure on that line of the working, under that class, with a sentence on it."""
        name, in_class, every = self._classes[label], self._labels == label, np.ones(len(self._labels), bool)
        if line == 0:
            return CountedDays(
                every,
                in_class,
                (),
                tr(
                    "Prior: {days} of all {total} days are {label} days.",
                    days=in_class.sum(),
                    total=len(in_class),
                    label=name,
                ),
            )
        if line <= len(self._weather):
            return self._factor(*self._weather[line - 1], name, in_class)
        known = tuple(column for column, value in self._weather if value)
        same_weather = np.all([every, *(self._same[column] for column in known)], axis=0)
        products = [format_number(value) for value in np.exp(self._answer.joint[0])]
        match line - len(self._weather):
            case 1:
                text = tr(
                    "Likelihood: this exact weather came on {days} of the {total} {label} days. "
                    "Such counts are too small to trust, so naive Bayes multiplies the columns’ fractions instead.",
                    days=np.sum(in_class & same_weather),
                    total=in_class.sum(),
                    label=name,
                )
                return CountedDays(in_class, in_class & same_weather, known, text)
            case 2:
                text = tr(
                    "Prior × likelihood = {product}: the chance that a day has this weather and is a {label}.",
                    product=products[label],
                    label=name,
                )
                return CountedDays(every, in_class & same_weather, known, text)
            case 3:
                text = tr(
                    "Evidence: {sum}. Both products are divided by it, so the larger stays larger.",
                    sum=" + ".join(products),
                )
                return CountedDays(every, same_weather, known, text)
        return CountedDays(
            same_weather, in_class & same_weather, known, _posterior_sentence(name, same_weather, in_class)
        )

    def _factor(self, column: str, value: str, name: str, in_class: Mask) -> CountedDays:
        counted = in_class & self._same[column]
        if not value:
            return CountedDays(
                in_class,
                counted,
                (),
                tr("{column} is unknown, so its factor is left out for both classes.", column=column),
            )
        text = tr(
            "P({value} | {label}): of the {total} {label} days, {days} had {column} = {value}.",
            value=value,
            label=name,
            total=in_class.sum(),
            days=counted.sum(),
            column=column,
        )
        if self.settings.alpha:
            text += " " + tr("Smoothing adds {alpha:g} to the count of every value.", alpha=self.settings.alpha)
        elif not counted.any():
            text += " " + tr("This zero rules out {label}, whatever the other columns say.", label=name)
        return CountedDays(in_class, counted, (column,), text)


def weather_values(days: Dataset) -> dict[str, Sequence[str]]:
    """Return the categories of each weather column, by its name."""
    assert isinstance(days.train.source, Table)
    return {column.name: column.factorized[0] for column in days.train.source.columns if column.kind != "off"}


def _posterior_sentence(name: str, same_weather: Mask, in_class: Mask) -> str:
    if not same_weather.any():
        return tr("Posterior: no day had exactly this weather, so counting has no answer. Bayes’ rule still has one.")
    return tr_count(
        "Posterior: plain counting finds {label} on {days} of the {count} day with this weather.",
        "Posterior: plain counting finds {label} on {days} of the {count} days with this weather.",
        same_weather.sum(),
        label=name,
        days=np.sum(in_class & same_weather),
    )
