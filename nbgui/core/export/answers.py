"""The one type of result, `Answers`, and its exports. The window, the commands and Python all export through it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Skipped, Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.export import answer_formats
from nbgui.core.export.answer_formats import PREDICT, Chunk, Layout
from nbgui.core.export.counts import write_counts
from nbgui.core.export.sorting.destination import How
from nbgui.core.export.sorting.plan import SortOptions, SortPlan, check_folder, make_plan
from nbgui.core.export.user_labels import user_labels
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Model
from nbgui.core.models.predictions import Predictions
from nbgui.core.pile.spot_check import Estimate
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.picture_files import check_files
from nbgui.core.project.project import Project
from nbgui.core.strategies import Outcome

_CHUNK_PROBABILITIES = 2**19
_CHUNK_ROWS = 2**14


@dataclass(frozen=True, eq=False)
class Batch:
    """The samples of one data file or, where `file` is None, all the picture files, with their predictions."""

    file: str | None
    source: Source
    predictions: Predictions | None
    """The model's predictions. None where there is `final`, or too many to hold: those are computed by the chunk."""
    inputs: tuple[str, ...] = ()
    """Each picture's name, as it was given."""
    remarks: tuple[str, ...] = ()
    user_labels: Sequence[str | None] = ()
    """Empty, or for each sample the class that the user gave it, if any."""
    final: FinalLabels | None = None
    """The labels of a project's own pictures, which its strategy has settled."""
    rows: Rows | None = None
    """Those pictures' rows in the project."""

    @property
    def title(self) -> str:
        return tr("Picture files") if self.file is None else Path(self.file).name


@dataclass(frozen=True, eq=False)
class Answers:
    """The answers for some inputs, or for a project's pictures. They come in chunks, so they need not fit in memory."""

    model: Model | None
    """The model that answered. None only for a project in which fewer than two classes have a label."""
    inputs: tuple[str, ...]
    """Every input in the order given, with a folder's pictures in its place."""
    batches: tuple[Batch, ...]
    skipped: tuple[Skipped, ...]
    """The inputs that have no answer, because they are missing or cannot be read."""
    layout: Layout = PREDICT
    project: Project | None = None
    """The project whose labels take the place of the model's."""
    outcome: Outcome | None = None
    """For a project's results, what its strategy found: the run, the estimate and the advice."""
    names_sources: bool = False
    """Whether a CSV file gets the column `source`, "user" or "model", even where the layout lacks it."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The model's classes."""
        return self.model.classes if self.model else ()

    @property
    def estimate(self) -> Estimate | None:
        """The spot check's estimate of the model's accuracy; None without a spot check."""
        return self.outcome.assessment.estimate if self.outcome else None

    @property
    def labels(self) -> FinalLabels:
        """The final labels of the picture files, or of a project's pictures."""
        return self.final_labels(self._pictures(None)[1])

    def counts(self) -> dict[str, dict[str, Any]]:
        """Count the pictures of each class.

        Returns
        -------
        dict
            Class → `answered`, which counts the user's labels and the model's answers, and `interval`, the 95% bounds
            on the class's true number of pictures, or None without a spot check.
        """
        final, bounds = self.labels, self.estimate.counts if self.estimate else None
        answered = np.bincount(final.labels[final.labels >= 0], minlength=len(final.classes)).tolist()
        return {
            name: {"answered": answered[label], "interval": bounds[label] if bounds else None}
            for label, name in enumerate(final.classes)
        }

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield the answers in input order.

        Yields
        ------
        dict
            One picture, row or failure, as `nbgui predict --json` prints it or, for a project, `nbgui sort --json`.
        """
        return answer_formats.records(self.chunks(), self.classes, self.layout.keys)

    def write_csv(
        self, path: str | PathLike[str], progress: Progress = SILENT, *, plan: SortPlan | None = None
    ) -> None:
        """Write the answers for a spreadsheet.

        Parameters
        ----------
        path : path
            The CSV file. It may not be one that the answers were made from.
        progress : Progress, optional
            Receives reports, and can cancel.
        plan : SortPlan, optional
            A plan for a project's results. If it has a folder, a last column, `sorted_to`, gives each picture's place.
        """
        classified = () if self.outcome else self.inputs
        guard_export(path, project=self.project, inputs=[self.model.file if self.model else None, *classified])
        self._check_files(progress)
        columns = dict.fromkeys([*self.layout.columns, *["source"] * self.names_sources])
        chunks = self.chunks(progress)
        if plan and plan.sorted_to and self.outcome:
            chunks, columns["sorted_to"] = answer_formats.with_places(chunks, plan.sorted_to), None
        answer_formats.write_csv(chunks, self.classes, list(columns), Path(path))

    def write_counts(self, path: str | PathLike[str], progress: Progress = SILENT) -> None:
        """Write how many of a project's pictures each of its folders has of each class.

        Parameters
        ----------
        path : path
            The CSV file. It gets the columns `folder`, `label`, `pictures`, `user`, `model` and `events`.
        progress : Progress, optional
            Receives reports, and can cancel.
        """
        batch = self._pictures(None)[1]
        if self.project is None or batch.rows is None:
            raise NbguiError(tr("Only a project’s own pictures can be counted by folder."))
        guard_export(path, project=self.project)
        self._check_files(progress)
        write_counts(self.project, batch.rows, self.labels, Path(path), progress)

    def plan(
        self,
        folder: str | PathLike[str] | None = None,
        *,
        how: How = "copy",
        keep_folders: bool = False,
        unsure: float = 0.0,
        xmp: bool = False,
        file: str | None = None,
        progress: Progress = SILENT,
    ) -> SortPlan:
        """Plan to sort the pictures into a folder for each class, to write their classes as keywords, or both.

        For a project's results, the plan brings an earlier sort up to date. Other answers only add files.

        Parameters
        ----------
        folder : path, optional
            Where the classes' folders are.
        how : {"copy", "link", "move"}, default "copy"
            How each photo's files get there. A link is a hard link.
        keep_folders : bool, default False
            Whether a picture keeps its path within its source, below its class's folder.
        unsure : float, default 0
            The model's answers below this confidence go into the folder `Unsure`, and get no keyword.
        xmp : bool, default False
            Whether to write each class as a keyword in the picture's sidecar.
        file : str, optional
            A data file among the inputs, to sort its pictures in place of the picture files.
        progress : Progress, optional
            Receives reports, and can cancel.

        Returns
        -------
        SortPlan
            It has `records()`, `counts`, `left` and `notes`, and changes nothing until its `carry_out()`.
        """
        options = SortOptions(None if folder is None else Path(folder), how, keep_folders, unsure, xmp)
        if options.folder:
            check_folder(options.folder, self.project)
        self._check_files(progress)
        pictures, batch = self._pictures(file)
        names = batch.inputs or [pictures.name(row) for row in range(len(pictures))]
        project = self.project if self.outcome else None
        return make_plan(pictures, self.final_labels(batch), names, options, project, progress)

    def copy_to(
        self, folder: str | PathLike[str], unsure: float = 0.0, progress: Progress = SILENT, file: str | None = None
    ) -> Counter[str]:
        """Copy the pictures into a folder for each class, by making a `plan` and carrying it out.

        Parameters
        ----------
        folder : path
            Where the classes' folders are made.
        unsure : float, default 0
            The model's answers below this confidence go into the folder `Unsure`.
        progress : Progress, optional
            Receives reports, and can cancel.
        file : str, optional
            A data file among the inputs, to copy its pictures in place of the picture files.

        Returns
        -------
        Counter of str
            The number of pictures in each folder.
        """
        return self.plan(folder, unsure=unsure, file=file, progress=progress).carry_out(progress).counts

    def chunks(self, progress: Progress = SILENT) -> Iterator[Chunk | Skipped]:
        """Yield the answers in chunks, and each skipped input, in input order."""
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
        """Return the answers with every batch's predictions computed."""
        batches = (replace(batch, predictions=self._predictions(batch, None, progress)) for batch in self.batches)
        return replace(self, batches=tuple(batches))

    def with_user_labels(self, project: Project | None, progress: Progress = SILENT) -> "Answers":
        """Return the answers with the labels that pictures have in the project, in place of the model's."""
        batches = (replace(each, user_labels=user_labels(project, each.source, progress)) for each in self.batches)
        return replace(self, batches=tuple(batches), project=project, names_sources=True)

    def for_model(self, model: Model, progress: Progress = SILENT) -> "Answers":
        """Return another model's answers for the same `Pictures` objects. No batch may be a table."""
        batches = (replace(batch, predictions=model.predict(batch.source, progress)) for batch in self.batches)
        return replace(self, model=model, batches=tuple(batches))

    def final_labels(self, batch: Batch) -> FinalLabels:
        """Return the label that each sample of the batch is exported with."""
        return self._chunk(batch, np.arange(len(batch.source))).final

    def _check_files(self, progress: Progress) -> None:
        if self.project and any(batch.rows is not None for batch in self.batches):
            check_files(self.project, progress)

    def _pictures(self, file: str | None) -> tuple[Pictures, Batch]:
        for batch in self.batches:
            if batch.file == file and isinstance(batch.source, Pictures):
                return batch.source, batch
        raise NbguiError(tr("Those pictures can no longer be read."))

    def _predictions(self, batch: Batch, rows: Rows | None, progress: Progress = SILENT) -> Predictions:
        """Return the model's predictions for those rows of the batch, or for all."""
        if batch.predictions is not None:
            return batch.predictions if rows is None else batch.predictions.take(rows)
        assert self.model is not None
        return self.model.predict(batch.source if rows is None else batch.source.take(rows), progress)

    def _chunks(self, batch: Batch, rows: Rows, progress: Progress) -> Iterator[Chunk]:
        size = min(_CHUNK_ROWS, _CHUNK_PROBABILITIES // (len(self.classes) or 1))
        for part in progress.batches(tr("Writing the answers"), len(rows), size):
            yield self._chunk(batch, rows[part])

    def _chunk(self, batch: Batch, rows: Rows) -> Chunk:
        inputs = [batch.inputs[row] for row in rows] if batch.file is None else [batch.file] * len(rows)
        if batch.final is not None:
            return Chunk(inputs, None, None, batch.final.take(rows))
        predictions = self._predictions(batch, rows)
        final = FinalLabels.from_model(self.classes, predictions)
        if batch.user_labels:
            final = final.with_user_labels([batch.user_labels[row] for row in rows])
        return Chunk(inputs, None if batch.file is None else rows, predictions.probabilities, final)
