"""A model's answers for many inputs, handed out in chunks so that their number need not fit in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Skipped, Source
from nbgui.core.export.user_labels import user_labels
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Model
from nbgui.core.models.predictions import Predictions
from nbgui.core.project.project import Project

_CHUNK_PROBABILITIES = 2**19
_CHUNK_ROWS = 2**14


@dataclass(frozen=True, eq=False)
class Batch:
    """The rows of one data file or, where `file` is None, all the pictures."""

    file: str | None
    source: Source
    predictions: Predictions | None
    """None for a file with too many to hold; they are computed a chunk at a time."""
    inputs: tuple[str, ...] = ()
    """Each picture's name, as it was given."""
    remarks: tuple[str, ...] = ()
    user_labels: Sequence[str | None] = ()
    """Empty, or for each sample the class that the user gave it, if any."""

    @property
    def title(self) -> str:
        return tr("Picture files") if self.file is None else Path(self.file).name


@dataclass(frozen=True, eq=False)
class Chunk:
    """The answers for some consecutive samples."""

    inputs: Sequence[str]
    rows: Rows | None
    """Each sample's row in its data file; None for pictures that are files."""
    predictions: Predictions
    final: FinalLabels


@dataclass(frozen=True, eq=False)
class Answers:
    model: Model
    inputs: tuple[str, ...]
    """Every input in the order given, with a folder's pictures in its place."""
    batches: tuple[Batch, ...]
    skipped: tuple[Skipped, ...]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    def records(self) -> Iterator[dict[str, Any]]:
        """What `nbgui predict --json` prints: one record for each picture, row or failure, in input order."""
        for chunk in self.chunks():
            if isinstance(chunk, Skipped):
                yield {"input": legible(chunk.input), "error": chunk.reason}
                continue
            for index, answer in enumerate(chunk.final.records(chunk.inputs)):
                shares = chunk.predictions.probabilities[index].tolist()
                yield {
                    "input": answer["input"],
                    **({} if chunk.rows is None else {"row": int(chunk.rows[index])}),
                    "label": answer["label"],
                    "probabilities": dict(zip(self.classes, shares, strict=True)),
                    "unfamiliar": answer["unfamiliar"],
                }

    def chunks(self, progress: Progress = SILENT) -> Iterator[Chunk | Skipped]:
        """The answers and the failures, in input order."""
        failures = {skipped.input: skipped for skipped in self.skipped}
        batches = {batch.file: batch for batch in self.batches}
        pictures = {name: row for row, name in enumerate(batches[None].inputs)} if None in batches else {}
        for are_pictures, names in groupby(self.inputs, pictures.__contains__):
            if are_pictures:
                yield from self._chunks(batches[None], np.array([pictures[name] for name in names]), progress)
                continue
            for name in names:
                if name in failures:
                    yield failures[name]
                else:
                    yield from self._chunks(batches[name], np.arange(len(batches[name].source)), progress)

    def in_memory(self, progress: Progress = SILENT) -> "Answers":
        """With every batch's predictions computed."""
        batches = (replace(batch, predictions=self._all_predictions(batch, progress)) for batch in self.batches)
        return replace(self, batches=tuple(batches))

    def with_user_labels(self, project: Project | None, progress: Progress = SILENT) -> "Answers":
        """With the labels that pictures have in the project, which take the place of the model's."""
        batches = (replace(each, user_labels=user_labels(project, each.source, progress)) for each in self.batches)
        return replace(self, batches=tuple(batches))

    def for_model(self, model: Model, progress: Progress = SILENT) -> "Answers":
        """Another model's answers for the same pictures, which stay the same objects. Every batch must be of them."""
        batches = (replace(batch, predictions=model.predict(batch.source, progress)) for batch in self.batches)
        return replace(self, model=model, batches=tuple(batches))

    def final_labels(self, batch: Batch) -> FinalLabels:
        return self._final(batch, np.arange(len(batch.source)), self._all_predictions(batch, SILENT))

    def _all_predictions(self, batch: Batch, progress: Progress) -> Predictions:
        return self.model.predict(batch.source, progress) if batch.predictions is None else batch.predictions

    def _chunks(self, batch: Batch, all_rows: Rows, progress: Progress) -> Iterator[Chunk]:
        size = min(_CHUNK_ROWS, _CHUNK_PROBABILITIES // len(self.classes))
        for part in progress.batches(tr("Writing the answers"), len(all_rows), size):
            rows, held = all_rows[part], batch.predictions
            predictions = self.model.predict(batch.source.take(rows)) if held is None else held.take(rows)
            final = self._final(batch, rows, predictions)
            if batch.file is None:
                yield Chunk([batch.inputs[row] for row in rows], None, predictions, final)
            else:
                yield Chunk([batch.file] * len(rows), rows, predictions, final)

    def _final(self, batch: Batch, rows: Rows, predictions: Predictions) -> FinalLabels:
        final = FinalLabels.from_model(self.classes, predictions)
        return final.with_user_labels([batch.user_labels[row] for row in rows]) if batch.user_labels else final
