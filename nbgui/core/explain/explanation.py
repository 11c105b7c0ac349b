"""All that is shown about one chosen sample."""

from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import Fit
from nbgui.core.base.types import Pixels
from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.data.table import Table
from nbgui.core.explain.picture_evidence import PictureEvidence, explain_picture
from nbgui.core.explain.row_evidence import RowEvidence, explain_row
from nbgui.core.explain.working import Working, working
from nbgui.core.models.model import Model
from nbgui.core.models.picture.model import Inspection, PictureModel, Preprocessed
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.model import TableModel

_SHOWN_SIDE = 320


@dataclass(frozen=True, eq=False)
class Query:
    """Which sample, and how to look at it. Classes go by name; None leaves a choice to the model."""

    source: Source
    row: int
    truth: str | None = None
    label: str | None = None
    versus: str | None = None
    fit: Fit | None = None
    invert: bool | None = None
    name: str = ""

    @property
    def title(self) -> str:
        return self.name or self.source.name(self.row)


@dataclass(frozen=True, eq=False)
class PictureExplanation:
    query: Query
    model: PictureModel
    predictions: Predictions
    evidence: PictureEvidence
    given: Pixels
    seen: Preprocessed
    backdrop: Pixels
    """What the model saw, but as sharp as the source allows, to lie under the evidence."""
    inspection: Inspection


@dataclass(frozen=True, eq=False)
class RowExplanation:
    query: Query
    model: TableModel
    predictions: Predictions
    evidence: RowEvidence
    row: Table
    working: Working


Explanation = PictureExplanation | RowExplanation


def explain(model: Model, query: Query) -> Explanation:
    source, row = query.source, query.row
    if isinstance(model, TableModel) and isinstance(source, Table):
        table = model.row(source, row)
        predictions = model.predict(table)
        steps = explain_row(model, table, 0, *_pair(model, predictions, query))
        return RowExplanation(query, model, predictions, steps, table, working(model, table, 0))
    if isinstance(model, PictureModel) and isinstance(source, Pictures):
        seen = model.see(source, row, fit=query.fit, invert=query.invert)
        inspection = model.inspect(seen.pixels)
        evidence = explain_picture(model, inspection, *_pair(model, inspection.predictions, query))
        given, backdrop = source.view(row, _SHOWN_SIDE), _backdrop(model, source, query, seen)
        return PictureExplanation(query, model, inspection.predictions, evidence, given, seen, backdrop, inspection)
    needs = "the rows of a table" if isinstance(model, TableModel) else "pictures"
    raise NbguiError(f"This model classifies {needs}.")


def _backdrop(model: PictureModel, pictures: Pictures, query: Query, seen: Preprocessed) -> Pixels:
    frame = model.frame
    zoom = _SHOWN_SIDE // max(frame.height, frame.width)
    if pictures.path(query.row) is None or zoom < 2 or seen.inverted:
        return seen.pixels
    sharp = replace(frame, height=frame.height * zoom, width=frame.width * zoom, fit=query.fit or frame.fit)
    return pictures.read(np.array([query.row]), sharp)[0]


def _pair(model: Model, predictions: Predictions, query: Query) -> tuple[int, int]:
    """The classes asked for; else the best two or, for a mistake, the predicted against the true."""
    label, versus = (None if name is None else _index(model, name) for name in (query.label, query.versus))
    if label is not None and label == versus:
        raise NbguiError("Choose two different classes to compare.")
    ranking = predictions.ranking(0)
    if label is None:
        label = next(index for index in ranking if index != versus)
    if versus is None:
        truth = [model.classes.index(query.truth)] if query.truth in model.classes else []
        versus = next(index for index in (*truth, *ranking) if index != label)
    return label, versus


def _index(model: Model, name: str) -> int:
    if name in model.classes:
        return model.classes.index(name)
    for index, known in enumerate(model.classes):
        if known.casefold() == name.strip().casefold():
            return index
    raise NbguiError(f"The model has no class called “{name}”; it has {', '.join(model.classes)}.")
