"""The worked calculation of Bayes' rule for one row, factor by factor, as the Working table shows it."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Literal

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.types import Floats
from nbgui.core.base.wording import joined
from nbgui.core.data.cells import is_blank
from nbgui.core.data.table import Table
from nbgui.core.explain.figures import format_floored, format_from_log, format_number
from nbgui.core.models.table.columns import CategoryModel, NumberModel
from nbgui.core.models.table.model import TableModel

Role = Literal["prior", "factor", "product", "evidence", "posterior"]

_LARGEST_DENOMINATOR = 10**6


@dataclass(frozen=True)
class WorkingLine:
    """One line of the calculation. `cells` has one text for each class, and `hint` gives the statistical term."""

    title: str
    cells: tuple[str, ...]
    hint: str
    role: Role


@dataclass(frozen=True)
class Working:
    """A worked calculation: the prior, a factor for each column in order, two products, the evidence, the posterior."""

    lines: tuple[WorkingLine, ...]
    remark: str = ""


def working(model: TableModel, table: Table, row: int, digits: int = 6) -> Working:
    """Write out Bayes' rule for one row of the table, to `digits` significant digits."""
    one = model.row(table, row)
    answer = model.predict(one)
    joint, classes = answer.joint[0], len(model.classes)
    prior, shares = _prior_line(model, digits)
    factors, exact = [], []
    for column in model.columns:
        given = one.find(column.name)
        cell = given.cell(0) if given else ""
        if isinstance(column, NumberModel):
            line, fractions = _number_line(column, one, cell, digits)
        else:
            line, fractions = _category_line(column, one, cell, digits)
        factors.append(line)
        exact.append(fractions)

    likelihood, product = _products(answer.log_likelihood[0], exact, digits), _products(joint, [shares, *exact], digits)
    evidence = format_from_log(float(np.logaddexp.reduce(joint)), digits)
    lines = [
        prior,
        *factors,
        WorkingLine(
            tr("Columns multiplied"), likelihood, tr("The likelihood of the whole row, P(row | class)"), "product"
        ),
        WorkingLine(
            tr("Times the prior"), product, tr("Prior × likelihood: the joint probability of class and row"), "product"
        ),
        WorkingLine(
            tr("Sum over classes"),
            (evidence,) * classes,
            tr("The evidence, P(row): the same for every class"),
            "evidence",
        ),
    ]
    if answer.labels[0] < 0:
        lines.append(WorkingLine(tr("Probability"), ("0/0",) * classes, tr("The posterior is undefined"), "posterior"))
        return Working(
            tuple(lines), tr("Every class rules this row out, so there is no answer. Smoothing would give one.")
        )

    posterior = _format_logs(answer.uncalibrated().log_probabilities[0], digits)
    lines.append(
        WorkingLine(tr("Probability"), posterior, tr("The posterior, P(class | row): product ÷ evidence"), "posterior")
    )
    if model.temperature != 1:
        hint = tr("The posterior at a temperature of {temperature}", temperature=format_number(model.temperature, 3))
        lines.append(
            WorkingLine(tr("Calibrated"), _format_logs(answer.log_probabilities[0], digits), hint, "posterior")
        )
    ruled_out = joined(name for name, value in zip(model.classes, joint, strict=True) if value == -np.inf)
    remark = tr("A count of 0 rules out {classes}, whatever the other columns say.", classes=ruled_out)
    return Working(tuple(lines), remark if ruled_out else "")


def _format_logs(logarithms: Floats, digits: int) -> tuple[str, ...]:
    return tuple(format_from_log(logarithm, digits) for logarithm in logarithms)


def _products(logarithms: Floats, factors: list[list[Fraction]], digits: int) -> tuple[str, ...]:
    """Format each class's product, with its exact fraction if every factor is a fraction and the result is short."""
    texts = _format_logs(logarithms, digits)
    if not all(factors):
        return texts
    pairs = zip(map(prod, zip(*factors, strict=True)), texts, strict=True)
    return tuple(f"{exact} = {text}" if 1 < exact.denominator < _LARGEST_DENOMINATOR else text for exact, text in pairs)


def _prior_line(model: TableModel, digits: int) -> tuple[WorkingLine, list[Fraction]]:
    counts = [1] * len(model.classes) if model.settings.priors == "equal" else model.class_counts.tolist()
    total = sum(counts)
    cells = tuple(f"{count}/{total} = {format_number(count / total, digits)}" for count in counts)
    line = WorkingLine(tr("Prior"), cells, tr("P(class): how likely the class is before looking at the row"), "prior")
    return line, [Fraction(count, total) for count in counts]


def _dropped_line(name: str, cell: str, reason: str, classes: int) -> tuple[WorkingLine, list[Fraction]]:
    title, reason = (name, tr("left out: missing")) if is_blank(cell) else (f"{name} = {cell}", reason)
    line = WorkingLine(title, (reason,) * classes, tr("This factor is dropped for every class alike"), "factor")
    return line, [Fraction(1)] * classes


def _number_line(column: NumberModel, one: Table, cell: str, digits: int) -> tuple[WorkingLine, list[Fraction]]:
    """Return the line for a numeric column, and its exact factors: none, unless the column is dropped."""
    values = column.values(one)
    if np.isnan(values[0]) or not column.curves.active[0]:
        reason = tr("left out: not a number") if np.isnan(values[0]) else tr("left out: constant in training")
        return _dropped_line(column.name, cell, reason, len(column.mean))
    cells = []
    for label, log in enumerate(column.log_likelihood(one)[0]):
        parameters = column.curves.parameters(label, 0).items()
        shape = ", ".join(f"{symbol} {format_floored(raw, used, digits)}" for symbol, (raw, used) in parameters)
        cells.append(f"{format_from_log(log, digits)} ({shape})")
    hint = tr(column.curves.hint, column=column.name)
    return WorkingLine(f"{column.name} = {cell}", tuple(cells), hint, "factor"), []


def _category_line(column: CategoryModel, one: Table, cell: str, digits: int) -> tuple[WorkingLine, list[Fraction]]:
    """Return the line for a categorical column, and each class's factor as an exact fraction."""
    value = int(column.values(one)[0])
    if value < 0:
        return _dropped_line(column.name, cell, tr("left out: never seen"), len(column.counts))
    alpha, kinds = Fraction(str(column.alpha)), len(column.categories)
    cells, fractions = [], []
    for count, total in zip(column.counts[:, value].tolist(), column.counts.sum(axis=1).tolist(), strict=True):
        fractions.append((count + alpha) / (total + alpha * kinds) if total else Fraction(1, kinds))
        if alpha:
            written = f"({count}+{column.alpha:g})/({total}+{column.alpha * kinds:g})"
        else:
            written = f"{count}/{total}" if total else f"1/{kinds}"
        cells.append(f"{written} = {format_number(float(fractions[-1]), digits)}")
    title = f"{column.name} = {column.categories[value]}"
    return WorkingLine(title, tuple(cells), tr("The likelihood, P({event} | class)", event=title), "factor"), fractions
