"""How each column moves the odds between two classes, from the prior to the posterior."""

import math
from dataclasses import dataclass

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Floats
from nbgui.core.data.table import Table
from nbgui.core.models.table.model import TableModel


@dataclass(frozen=True)
class Step:
    """One bar of a waterfall, in log-odds. Its ends are finite; where `value` is not, the bar runs off to one side."""

    title: str
    start: float
    end: float
    value: float


@dataclass(frozen=True)
class RowEvidence:
    """Calibrated log-odds of `label` against `versus`: `baseline` plus all of `evidence` is `log_odds`.

    A column that rules out one of the two has infinite evidence. What rules out both is NaN.
    """

    label: int
    versus: int
    log_odds: float
    baseline: float
    evidence: dict[str, float]
    steps: tuple[Step, ...]
    """The prior, each column, and the posterior, which is drawn from 0."""

    def largest_steps(self, most: int) -> tuple[Step, ...]:
        """The waterfall with at most that many columns' steps: the smallest are added into one."""
        prior, *moves, _ = self.steps
        if len(moves) <= most:
            return self.steps
        moves.sort(key=lambda step: -abs(step.end - step.start))
        title = tr_count("{count} other column", "{count} other columns", len(moves) - most + 1)
        rest = (title, sum(step.value for step in moves[most - 1 :]))
        return _waterfall([*((step.title, step.value) for step in (prior, *moves[: most - 1])), rest], self.log_odds)


def explain_row(model: TableModel, table: Table, row: int, label: int, versus: int) -> RowEvidence:
    def odds(logarithms: Floats) -> float:
        return (float(logarithms[label]) - float(logarithms[versus])) / model.temperature

    one = model.row(table, row)
    evidence, moves = {}, [(tr("Prior"), odds(model.log_prior))]
    for column in model.columns:
        evidence[column.name] = odds(column.log_likelihood(one)[0])
        given = one.find(column.name)
        cell = given.cell(0) if given else ""
        title = f"{column.name} = {cell}" if cell else tr("{column} (missing)", column=column.name)
        moves.append((title, evidence[column.name]))
    log_odds = odds(model.predict(one).joint[0])
    return RowEvidence(label, versus, log_odds, moves[0][1], evidence, _waterfall(moves, log_odds))


def _waterfall(moves: list[tuple[str, float]], log_odds: float) -> tuple[Step, ...]:
    """An infinite move is drawn longer than all the finite ones together, so that nothing appears to undo it."""
    endless = 1.5 * sum(abs(value) for _, value in moves if math.isfinite(value)) + 1
    steps, position = [], 0.0
    for title, value in moves:
        length = 0.0 if math.isnan(value) else max(-endless, min(value, endless))
        steps.append(Step(title, position, position + length, value))
        position += length
    return (*steps, Step(tr("Answer"), 0.0, 0.0 if math.isnan(log_odds) else position, log_odds))
