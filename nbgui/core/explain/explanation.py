"""One sample's prediction and the evidence for it, behind one interface for pictures and rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from nbgui.core.base.colours import Colour
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.settings import Fit
from nbgui.core.base.types import Pixels
from nbgui.core.base.wording import joined
from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.data.table import Table
from nbgui.core.explain import heatmap
from nbgui.core.explain.evidence import PictureEvidence, RowEvidence, WaterfallStep, explain_picture, explain_row
from nbgui.core.explain.working import Working, working
from nbgui.core.models.model import Model
from nbgui.core.models.picture.model import Inspection, PictureModel, Preprocessed
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.model import TableModel

_SHOWN_SIDE = 320


@dataclass(frozen=True, eq=False)
class Query:
    """The sample to explain, and the two classes to compare. It is public as `nbgui.core.Question`.

    Attributes
    ----------
    source : Pictures or Table
        The samples, such as a split's `source`.
    row : int
        The index of the sample in `source`.
    truth : str or None, default None
        The name of its true class, if that is known.
    label : str or None, default None
        The class that positive evidence speaks for. None takes the likeliest other than `versus`.
    versus : str or None, default None
        The class to compare with. None takes `truth` if that is another of the model's classes, and otherwise the
        likeliest other than `label`.
    fit : {"crop", "pad"} or None, default None
        How to bring a picture to the model's frame. None does as in training.
    invert : bool or None, default None
        Whether to invert a picture. None leaves that to the model.
    name : str, default ""
        A title for the sample, in place of its name in `source`.
    """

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
class Explanation(ABC):
    """The model's prediction for one sample, with the evidence for one class against another."""

    query: Query
    model: Model
    predictions: Predictions
    evidence: PictureEvidence | RowEvidence

    @abstractmethod
    def terms(self) -> list[tuple[str, float]]:
        """Return titles and amounts that add up to the log-odds."""

    @abstractmethod
    def evidence_values(self) -> list[list[float]] | dict[str, float]:
        """Return the evidence at each pixel, or by the name of each column, in types that suit JSON."""

    def illustrations(self, colours: Sequence[Colour], side: int) -> list[Pixels]:
        """Return the picture, and the same under its heat map in the two classes' colours. A row has none."""
        return []

    def steps(self, most: int) -> tuple[WaterfallStep, ...]:
        """Return the bars of a waterfall chart, with at most `most` for columns. A picture has none."""
        return ()


@dataclass(frozen=True, eq=False)
class PictureExplanation(Explanation):
    """The explanation of a picture. `given` is a view of the original, and `seen` is the model's input."""

    model: PictureModel
    evidence: PictureEvidence
    given: Pixels
    seen: Preprocessed
    backdrop: Pixels
    """The model's input, but as sharp as the source allows, to lie under the heat map."""
    inspection: Inspection

    def terms(self) -> list[tuple[str, float]]:
        return [(tr("The map, added up"), float(self.evidence.evidence.sum())), *self.evidence.baseline_parts]

    def evidence_values(self) -> list[list[float]]:
        return self.evidence.evidence.tolist()

    def illustrations(self, colours: Sequence[Colour], side: int) -> list[Pixels]:
        marked = heatmap.overlaid(self.backdrop, heatmap.evidence_layer(self.evidence.evidence, *colours), side)
        return [heatmap.enlarged(self.backdrop, *marked.shape[:2]), marked]


@dataclass(frozen=True, eq=False)
class RowExplanation(Explanation):
    """The explanation of a table's row, with Bayes' rule written out in `working`."""

    model: TableModel
    evidence: RowEvidence
    row: Table
    working: Working

    def terms(self) -> list[tuple[str, float]]:
        return [(tr("Prior"), self.evidence.baseline), *self.evidence.evidence.items()]

    def evidence_values(self) -> dict[str, float]:
        return self.evidence.evidence

    def steps(self, most: int) -> tuple[WaterfallStep, ...]:
        return self.evidence.largest_steps(most)


@singledispatch
def explain(model: Model, query: Query) -> Explanation:
    """Classify one sample, and find its evidence. The wrong kind of sample is refused."""
    raise NotImplementedError


@explain.register
def _explain_row(model: TableModel, query: Query) -> RowExplanation:
    table = model.row(model.require_table(query.source), query.row)
    predictions = model.predict(table)
    evidence = explain_row(model, table, 0, *_classes_to_compare(model, predictions, query))
    return RowExplanation(query, model, predictions, evidence, table, working(model, table, 0))


@explain.register
def _explain_picture(model: PictureModel, query: Query) -> PictureExplanation:
    pictures = model.require_pictures(query.source)
    seen = model.preprocess(pictures, query.row, fit=query.fit, invert=query.invert)
    inspection = model.inspect(seen.pixels)
    evidence = explain_picture(model, inspection, *_classes_to_compare(model, inspection.predictions, query))
    given, backdrop = pictures.view(query.row, _SHOWN_SIDE), _backdrop(model, pictures, query, seen)
    return PictureExplanation(query, model, inspection.predictions, evidence, given, seen, backdrop, inspection)


def _backdrop(model: PictureModel, pictures: Pictures, query: Query, seen: Preprocessed) -> Pixels:
    frame = model.frame
    zoom = _SHOWN_SIDE // max(frame.height, frame.width)
    if pictures.path(query.row) is None or zoom < 2 or seen.inverted:
        return seen.pixels
    sharp = replace(frame, height=frame.height * zoom, width=frame.width * zoom, fit=query.fit or frame.fit)
    return pictures.read(np.array([query.row]), sharp)[0]


def _classes_to_compare(model: Model, predictions: Predictions, query: Query) -> tuple[int, int]:
    """Return the two classes to compare: those asked for, else the best two or, for a mistake, predicted and true."""
    label, versus = (None if name is None else _index(model, name) for name in (query.label, query.versus))
    if label is not None and label == versus:
        raise NbguiError(tr("Choose two different classes to compare."))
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
    raise NbguiError(
        tr("The model has no class called “{name}”; it has {classes}.", name=name, classes=joined(model.classes))
    )
