"""The captions and table cells that a browser shows for each sample."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Source
from nbgui.core.data.table import Table
from nbgui.core.explain.explanation import Query
from nbgui.core.models.predictions import Predictions
from nbgui.ui.widgets.text_table import Cell, number_cell


@dataclass(frozen=True, eq=False)
class Listing:
    """Samples with their true labels (`truth`), their predictions, or both, as a browser shows them."""

    source: Source
    classes: Sequence[str]
    colours: Sequence[QColor]
    truth: Rows | None
    predictions: Predictions | None

    def query(self, row: int) -> Query:
        """Return the query that explains one sample, with its true class where that is known."""
        return Query(self.source, row, None if self.truth is None else self.classes[self.truth[row]])

    @property
    def caption_lines(self) -> int:
        return 1 if self.predictions is None else 3 if self.truth is None else 2

    def captions(self, row: int) -> list[Cell]:
        """Return the `caption_lines` captions that go under a picture's tile."""
        if self.predictions is None:
            return [self._true(row)]
        if self.truth is not None:
            return [self._predicted(row), self._true(row, muted=True)]
        confidence = wording.probability(self.predictions.confidence[row])
        remark = Cell(confidence, tr("{confidence} sure", confidence=confidence))
        if self.predictions.unfamiliar[row]:
            remark = Cell(tr("⚠ unfamiliar"), tr("Looks like none of the classes"), tone="warning")
        return [self._predicted(row), remark, Cell(self.source.name(row), tone="muted")]

    def headers(self, table: Table) -> list[Cell]:
        """Return a table's headers: the row number, the predicted and true classes where known, and its columns."""
        class_titles = [tr("Predicted"), tr("Sure")] * (self.predictions is not None) + [tr("True")] * (
            self.truth is not None
        )
        columns = (
            tr("{name} (off)", name=column.name) if column.kind == "off" else column.name for column in table.columns
        )
        return [Cell(title, align=Qt.AlignmentFlag.AlignHCenter) for title in (tr("Row"), *class_titles, *columns)]

    def cell(self, table: Table, row: int, column_index: int) -> Cell:
        """Return the cell of that row which goes under `headers(table)[column_index]`."""
        leading = [Cell(str(table.origins[row]), tone="muted", align=Qt.AlignmentFlag.AlignRight)]
        if self.predictions is not None:
            leading += [self._predicted(row), number_cell(wording.probability(self.predictions.confidence[row]))]
        if self.truth is not None:
            leading.append(self._true(row))
        if column_index < len(leading):
            return leading[column_index]
        column = table.columns[column_index - len(leading)]
        if column.kind == "number":
            return number_cell(column.cell(row))
        return Cell(column.cell(row), tone="muted" if column.kind == "off" else None)

    def _true(self, row: int, muted: bool = False) -> Cell:
        assert self.truth is not None
        name, colour = self.classes[self.truth[row]], self.colours[self.truth[row]]
        return Cell(name, tr("True: {name}", name=name), colour, tone="muted" if muted else None)

    def _predicted(self, row: int) -> Cell:
        assert self.predictions is not None
        label = self.predictions.labels[row]
        if label < 0:
            return Cell(tr("✗ no answer"), tr("Every class rules it out"), tone="bad")
        name = self.classes[label]
        hint = tr("Predicted: {name}, {sure}", name=name, sure=wording.probability(self.predictions.confidence[row]))
        if self.truth is None:
            return Cell(name, hint, self.colours[label])
        return Cell(f"✓ {name}", hint, tone="good") if label == self.truth[row] else Cell(f"✗ {name}", hint, tone="bad")
