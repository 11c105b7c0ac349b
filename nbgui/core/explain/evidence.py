"""Additive attribution: the part of the log-odds of two classes that each pixel or column contributes."""

import math
from dataclasses import dataclass

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Floats
from nbgui.core.data.table import Table
from nbgui.core.models.picture.model import Inspection, PictureModel
from nbgui.core.models.table.model import TableModel


@dataclass(frozen=True, eq=False)
class PictureEvidence:
    """A picture's calibrated log-odds of `label` against `versus`, split into a baseline and a map over the pixels.

    `baseline` plus the sum of `evidence` equals `log_odds`. Positive numbers speak for `label`.
    """

    label: int
    versus: int
    log_odds: float
    baseline_parts: tuple[tuple[str, float], ...]
    """The baseline's titles and amounts: the prior, the log-odds of the mean features, then evidence with no place."""
    evidence: Floats
    """Each pixel's part of the log-odds: height × width, over the model's frame."""
    _model: PictureModel
    _inspection: Inspection
    _weights: Floats

    @property
    def baseline(self) -> float:
        return sum(amount for _, amount in self.baseline_parts)

    def strongest(self, y: int, x: int) -> tuple[str, int]:
        """Return the space's name and the index of the feature that adds most to the map at a pixel, in its sign."""
        shares = self._inspection.trace.at(self._weights, self._model.reference, y, x)
        return self._model.features.name, int(np.nanargmax(-shares if self.evidence[y, x] < 0 else shares))


@single_threaded_blas()
def explain_picture(model: PictureModel, inspection: Inspection, label: int, versus: int) -> PictureEvidence:
    """Attribute a picture's log-odds of `label` against `versus` to its pixels.

    The sum is exact: each log-density's change from the reference is its secant slope × the step, and LDA is linear.
    """
    classifier, temperature, lda = model.classifier, model.temperature, model.classifier.lda
    ends = np.array([model.reference, inspection.trace.values], np.float64)
    start, end = lda.transform(ends) if lda else ends
    slopes = classifier.curves.slopes(start, end, [label, versus])
    weights = (slopes[0] - slopes[1]) / temperature
    weights = lda.hand_back(weights) if lda else weights
    evidence, unplaced = inspection.trace.hand_back(weights, model.reference)

    def odds(scores: Floats) -> float:
        return float(scores[label] - scores[versus]) / temperature

    parts = (
        (tr("How common the classes are"), odds(classifier.log_prior)),
        (tr("Head start, whatever the picture"), odds(classifier.log_likelihood(model.reference[None])[0])),
        *unplaced.items(),
    )
    log_odds = odds(inspection.predictions.joint[0])
    return PictureEvidence(label, versus, log_odds, parts, evidence, model, inspection, weights)


@dataclass(frozen=True)
class WaterfallStep:
    """One bar of a waterfall chart, in log-odds. Its ends are finite, even where `value` is not."""

    title: str
    start: float
    end: float
    value: float


@dataclass(frozen=True)
class RowEvidence:
    """A row's calibrated log-odds of `label` against `versus`, split into the prior and a term for each column.

    `baseline` plus all of `evidence` is `log_odds`. A column that rules out one of the two classes has infinite
    evidence, and one that rules out both has NaN.
    """

    label: int
    versus: int
    log_odds: float
    baseline: float
    evidence: dict[str, float]
    steps: tuple[WaterfallStep, ...]
    """The waterfall's bars: the prior, each column, and the posterior, which is drawn from 0."""

    def largest_steps(self, most: int) -> tuple[WaterfallStep, ...]:
        """Return the waterfall with at most `most` bars for columns: the smallest are added into one."""
        prior, *moves, _ = self.steps
        if len(moves) <= most:
            return self.steps
        moves.sort(key=lambda step: -abs(step.end - step.start))
        title = tr_count("{count} other column", "{count} other columns", len(moves) - most + 1)
        rest = (title, sum(step.value for step in moves[most - 1 :]))
        return _waterfall([*((step.title, step.value) for step in (prior, *moves[: most - 1])), rest], self.log_odds)


def explain_row(model: TableModel, table: Table, row: int, label: int, versus: int) -> RowEvidence:
    """Attribute a row's log-odds of `label` against `versus` to the prior and the columns."""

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


def _waterfall(moves: list[tuple[str, float]], log_odds: float) -> tuple[WaterfallStep, ...]:
    """Return the moves as bars laid end to end, followed by a bar for their total.

    An infinite move is drawn longer than all the finite ones together, so that nothing appears to undo it.
    """
    endless = 1.5 * sum(abs(value) for _, value in moves if math.isfinite(value)) + 1
    steps, position = [], 0.0
    for title, value in moves:
        length = 0.0 if math.isnan(value) else max(-endless, min(value, endless))
        steps.append(WaterfallStep(title, position, position + length, value))
        position += length
    return (*steps, WaterfallStep(tr("Answer"), 0.0, 0.0 if math.isnan(log_odds) else position, log_odds))
