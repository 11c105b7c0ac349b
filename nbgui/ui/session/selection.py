"""The selected sample, which every panel shows, and its explanation."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.types import Pixels
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.explain.explanation import Explanation, PictureExplanation, Query, RowExplanation, explain
from nbgui.core.models.model import Run
from nbgui.core.review.ordering import first_right, mixed
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.workspace import Workspace

_BARE_PICTURE_SIDE = 640


class Selection(QObject):
    """The holder of the selected sample's `query` and `explanation`, which follow the model and the labels."""

    changed = Signal()
    external_selected = Signal()
    """The user has dropped, pasted or chosen a single picture to classify."""
    feature_opened = Signal(str, int)
    """A panel asks for a feature's distributions to be shown. The arguments are its space's name and its index."""

    def __init__(self, workspace: Workspace, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._runs = workspace, runs
        self.query: Query | None = None
        self.explanation: Explanation | None = None
        self.bare_picture: Pixels | None = None
        """The selected picture without an explanation, while there is no model or the prediction is withheld."""
        self.withheld = False
        self._classes: tuple[str, ...] = ()
        self._is_external = False
        workspace.leaving.connect(self._note_if_external)
        workspace.opened.connect(self._forget)
        workspace.dataset_changed.connect(self._follow_edits)
        workspace.model_changed.connect(self._follow_model)

    @property
    def picture(self) -> PictureExplanation | None:
        """The explanation if it is of a picture, or else None."""
        return self.explanation if isinstance(self.explanation, PictureExplanation) else None

    @property
    def row(self) -> RowExplanation | None:
        """The explanation if it is of a table's row, or else None."""
        return self.explanation if isinstance(self.explanation, RowExplanation) else None

    @property
    def mixes_classes(self) -> bool:
        """Whether grids of the data set's pictures start shuffled, rather than in the files' order."""
        return not self._workspace.is_table and self._workspace.preferences.get("grid_order") != "number"

    def select(self, query: Query, *, withheld: bool = False) -> None:
        """Select a sample, and explain it in the background.

        With `withheld` it is shown without its prediction, which would sway a spot check.
        """
        self.query, self.withheld = query, withheld
        model, jobs = self._runs.model, self._workspace.jobs
        if model is None or withheld:
            jobs.start("explain", lambda _: _picture_of(query), lambda pixels: self._show(None, pixels))
            self._show(None, self.bare_picture)
        else:
            jobs.start("explain", lambda _: explain(model, query), self._show, failed=self._fail)

    def select_external(self, query: Query) -> None:
        """Select a sample from outside the data set, and emit `external_selected`."""
        self.select(query)
        self.external_selected.emit()

    def _select_labelled(self, dataset: Dataset, samples: Samples, row: int) -> None:
        self.select(Query(samples.source, row, dataset.classes[samples.labels[row]]))

    def select_fitted(self, run: Run, row: int) -> None:
        """Select a row of `run.fitted`. A pseudo-label is not shown as the picture's true class."""
        source, label = run.fitted.source, run.model.classes[run.fitted.labels[row]]
        self.select(Query(source, row, self._label_in_project(source, row) if run.pseudo_labelled else label))

    def adjust(self, **changes: Any) -> None:
        """Explain the same sample again, with those fields of its `Query` changed."""
        if self.query is not None:
            self.select(replace(self.query, **changes), withheld=self.withheld)

    def _show(self, explanation: Explanation | None, bare_picture: Pixels | None = None) -> None:
        self.explanation, self.bare_picture = explanation, bare_picture
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        """Report the error, and go back to the last sample that the current model explained, if any."""
        if self.explanation is not None and self.explanation.model is not self._runs.model:
            self.explanation = None
        self.query = None if self.explanation is None else self.explanation.query
        self._show(self.explanation)
        self._workspace.report(error)

    def _note_if_external(self) -> None:
        """Note whether the selection is a picture from outside the project, before the project is closed."""
        query = self.query
        brought = query and query.truth is None and isinstance(query.source, Pictures)
        self._is_external = bool(query and brought and self._row_in_project(query.source, query.row) is None)

    def _forget(self) -> None:
        """Drop the selection. An external picture stays, to be classified by the next model of pictures."""
        query = self.query if self._is_external and not self._workspace.is_table else None
        self.query = query and Query(query.source, query.row)
        self.explanation, self.bare_picture, self.withheld = None, None, False

    def _follow_edits(self) -> None:
        truth = self._current_truth()
        if truth and self.query and truth != self.query.truth:
            self.adjust(truth=truth)

    def _current_truth(self) -> str | None:
        """Return the class that the selected picture is in now, if it is a labelled one of the project's."""
        return self._label_in_project(query.source, query.row) if (query := self.query) and query.truth else None

    def _row_in_project(self, source: Source, row: int) -> int | None:
        """Return the row of a picture that was taken from the open project, or from an earlier state of it."""
        project = self._workspace.project
        return project.originals.rows_by_id.get(source.id(row)) if project and isinstance(source, Pictures) else None

    def _label_in_project(self, source: Source, row: int) -> str | None:
        project, own = self._workspace.project, self._row_in_project(source, row)
        return (
            None if project is None or own is None or project.labels[own] < 0 else project.classes[project.labels[own]]
        )

    def _follow_model(self) -> None:
        """Explain the selection with the new model or, if there is none, select a correctly classified sample."""
        run, model, query = self._runs.run, self._runs.model, self.query
        before, self._classes = self._classes, model.classes if model else ()
        if query is not None:
            if before != self._classes:
                renamed = dict(zip(before, self._classes, strict=True)) if len(before) == len(self._classes) else {}
                truth = self._current_truth() or (query.truth and renamed.get(query.truth, query.truth))
                query = replace(query, truth=truth, label=None, versus=None)
            self.select(query, withheld=self.withheld)
        elif run is not None and len(run.dataset.train):
            samples = run.dataset.evaluated or run.dataset.train
            rows = np.arange(len(samples))
            rows = mixed(samples.source, rows) if self.mixes_classes else rows
            self._select_labelled(run.dataset, samples, first_right(rows, samples.labels, run.predictions))
        else:
            self._workspace.jobs.cancel("explain")
            self._show(None)


def _picture_of(query: Query) -> Pixels | None:
    try:
        return query.source.view(query.row, _BARE_PICTURE_SIDE) if isinstance(query.source, Pictures) else None
    except NbguiError:
        return None
