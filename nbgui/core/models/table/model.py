"""The trained table model, and the matching of a new table's columns and number formats to those of training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows, State
from nbgui.core.base.wording import listed
from nbgui.core.bayes.curves import log_prior
from nbgui.core.data import cells
from nbgui.core.data.dataset import Source
from nbgui.core.data.table import Column, Table
from nbgui.core.models.model import Model
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.columns import CategoryModel, ColumnModel, NumberModel, column_from_state

__all__ = ["CategoryModel", "ColumnModel", "NumberModel", "TableModel"]
_FAR_DEVIATIONS = 5


@dataclass(frozen=True, eq=False)
class TableModel(Model):
    """A trained naive Bayes classifier for rows of numeric and categorical columns."""

    kind: ClassVar[str] = "table"
    columns: tuple[ColumnModel, ...]
    """The fitted likelihood of each column that is in use."""
    class_counts: Rows
    layout: tuple[str, ...]
    """The training file's column names in order, with "" for the class column: for reading files without a header."""
    had_header: bool
    temperature: float = 1.0

    @cached_property
    def log_prior(self) -> Floats:
        return log_prior(self.class_counts, self.settings.priors or "empirical")

    def predict(self, source: Source, progress: Progress = SILENT) -> Predictions:
        """Classify the rows of a table.

        Parameters
        ----------
        source : Table
            N rows. A table from a file should first pass through `accept`. Pictures are refused with `NbguiError`.
        progress : Progress, default SILENT
            Receives progress reports, and can cancel the work.

        Returns
        -------
        Predictions
            With `labels` (N indexes into `classes`), `probabilities` (N × K) and `unfamiliar` (N booleans). A row
            that every class rules out has the label −1, and is unfamiliar.
        """
        table = self._match_columns(self.require_table(source))
        total = np.zeros((len(table), len(self.classes)))
        for index, column in enumerate(self.columns):
            progress.step(tr("Classifying"), index, len(self.columns))
            total += column.log_likelihood(table)
        return Predictions(np.broadcast_to(self.log_prior, total.shape), total, self.temperature)

    def accept(self, source: Source) -> tuple[Source, tuple[str, ...]]:
        table = self.align_columns(self.require_table(source))
        return table, self.remarks(table)

    @staticmethod
    def require_table(source: Source) -> Table:
        if not isinstance(source, Table):
            raise NbguiError(
                tr("This model was trained on a table, so it classifies rows of a table and not pictures.")
            )
        return source

    def align_columns(self, table: Table) -> Table:
        """Return a file's table as `read_as_in_training` does, but refuse one of which the model can use no cell.

        A row of words cannot always be told from a header. If the supposed header holds the model's categories and not
        its names, it becomes the first row.
        """
        if table.named and not self._shares_names(table):
            first = replace(Table.from_cells(table.names, [table.names]), named=False)
            if self._candidate_names(first) and self._known_cells(self._match_columns(first)):
                rows = [table.names, *zip(*(column.cells for column in table.columns), strict=True)]
                table = replace(Table.from_cells(table.names, rows), named=False)
        table = self.read_as_in_training(table)
        if not self._known_cells(table):
            raise NbguiError(
                tr("No cell of the table is a value that the model knows for {names}.", names=listed(self._names))
            )
        return table

    def read_as_in_training(self, table: Table) -> Table:
        """Return the table under the model's column names, with ambiguous numbers read as they were in training."""
        table = self._match_columns(table)
        fitted = {table.find(each.name): each for each in self.columns if isinstance(each, NumberModel)}
        columns = (_as_in_training(column, fitted[column]) if column in fitted else column for column in table.columns)
        return replace(table, columns=tuple(columns))

    def remarks(self, table: Table) -> tuple[str, ...]:
        """Return warnings on this table's absent columns and unknown values, and on what was assumed to read it."""
        table = self._match_columns(table)
        absent = [name for name in self._names if table.find(name) is None]
        remarks = [tr("The table has no {names}, so the answers do without.", names=listed(absent))] if absent else []
        return (*remarks, *(remark for column in self.columns for remark in _column_remarks(column, table)))

    def row(self, table: Table, row: int) -> Table:
        """Return a table of that one row, under the model's column names."""
        return self._match_columns(table).take(np.array([row]))

    def state(self) -> State:
        return {
            "columns": [column.state() for column in self.columns],
            "class_counts": self.class_counts,
            "layout": list(self.layout),
            "had_header": self.had_header,
            "temperature": self.temperature,
        }

    @classmethod
    def from_state(cls, classes: tuple[str, ...], settings: Settings, state: State) -> Self:
        columns = tuple(column_from_state(column, len(classes), settings) for column in state["columns"])
        counts, temperature = np.asarray(state["class_counts"], np.intp), float(state["temperature"])
        if not columns or counts.shape != (len(classes),) or (counts <= 0).any() or not 0 < temperature < np.inf:
            raise ValueError("the table model's counts or temperature are impossible")
        return cls(
            classes, settings, columns, counts, tuple(map(str, state["layout"])), bool(state["had_header"]), temperature
        )

    @property
    def _names(self) -> list[str]:
        return [column.name for column in self.columns]

    def _shares_names(self, table: Table) -> bool:
        return any(table.find(name) for name in self._names)

    def _known_cells(self, table: Table) -> int:
        return sum(int(column.known(table).sum()) for column in self.columns)

    def _candidate_names(self, table: Table) -> list[list[str]]:
        """Return the lists of names that unnamed columns may have: those in use or all, with or without the class."""
        used = {"", *self._names}
        without_class = [name for name in self.layout if name]
        orders = without_class, self._names, list(self.layout), [name for name in self.layout if name in used]
        return [order for order in orders if len(order) == len(table.columns)]

    def _match_columns(self, table: Table) -> Table:
        """Return the table under the model's column names, or refuse it.

        Columns are matched by name, and by position where this table or the training table had no header.
        """
        if table.named and self._shares_names(table):
            return table
        orders = self._candidate_names(table)
        if table.named and (self.had_header or not orders):
            raise NbguiError(
                tr(
                    "The model needs the columns {needed}, not {found}.",
                    needed=listed(self._names),
                    found=listed(table.names),
                )
            )
        if not orders:
            raise NbguiError(
                tr_count(
                    "The table has no header and {count} column, where the model has {needed}: "
                    "add a header that names them ({names}).",
                    "The table has no header and {count} columns, where the model has {needed}: "
                    "add a header that names them ({names}).",
                    len(table.columns),
                    needed=len(self.columns),
                    names=listed(self._names),
                )
            )
        if all(order == orders[0] for order in orders):
            return _renamed(table, orders[0])
        top = table.take(np.arange(min(len(table), 20)))
        return _renamed(table, max(orders, key=lambda order: self._known_cells(_renamed(top, order))))


def _renamed(table: Table, names: list[str]) -> Table:
    columns = (replace(column, name=name) for column, name in zip(table.columns, names, strict=True) if name)
    return Table(tuple(columns), table.origins)


def _as_in_training(column: Column, fitted: NumberModel) -> Column:
    """Return the column with its decimal mark and percentages read to suit the training values.

    The whole column is read one way, so that a row means the same alone as among the others.
    """
    if np.isnan(column.numbers).all():
        return column
    return _with_percent_signs(_with_decimal_mark(column, fitted), fitted)


def _column_remarks(fitted: ColumnModel, table: Table) -> Iterator[str]:
    """Yield warnings on the unknown or far-off values in the table's column of that name, if it has one."""
    column = table.find(fitted.name)
    if column is None:
        return
    if column.note:
        yield column.note
    known = fitted.known(table)
    dropped = dict.fromkeys(column.cell(int(row)) for row in np.flatnonzero(~known))
    if unknown := [cell for cell in dropped if not cells.is_blank(cell)]:
        fields = {"column": fitted.name, "cells": listed(unknown, 3)}
        if fitted.kind == "number":
            yield tr("Taken as missing in “{column}” (no number): {cells}.", **fields)
        else:
            yield tr("Taken as missing in “{column}” (never seen in training): {cells}.", **fields)
    if isinstance(fitted, NumberModel) and fitted.curves.active[0]:
        values, reach = fitted.values(table), _FAR_DEVIATIONS * fitted.std
        far = np.flatnonzero((values < min(fitted.mean - reach)) | (values > max(fitted.mean + reach)))
        if 2 * len(far) > known.sum():
            yield tr(
                "In “{column}”, {cell} is far from the training values: check its unit.",
                column=fitted.name,
                cell=column.cell(int(far[0])),
            )


def _with_decimal_mark(column: Column, fitted: NumberModel) -> Column:
    """Return the column with numbers such as 1,234 read in the way that comes nearest to the training values.

    A point is a decimal mark unless training had commas.
    """
    row = column.first_ambiguous_row()
    if row is None:
        return column
    point, comma = (column.read_like(cells.Spelling(mark)) for mark in ".,")
    nearest = min(point, comma, key=lambda reading: _log_scale_gap(reading.numbers, fitted))
    if cells.ambiguous_mark(column.cell(row)) != ".":
        return nearest.with_note_on(row)
    if nearest is point:
        return point
    return (comma if fitted.spelling.decimal == "," else point).with_note_on(row)


def _with_percent_signs(column: Column, fitted: NumberModel) -> Column:
    """Return a column of small bare numbers as percentages if training had those, times 100 where that fits better.

    A spreadsheet shows 45% and stores 0.45.
    """
    if fitted.spelling.unit != "%" or column.spelling.unit:
        return column
    numbers = column.numbers
    reach = np.max(np.abs(fitted.mean) + _FAR_DEVIATIONS * fitted.std)
    if np.nanmedian(np.abs(numbers)) > max(1, reach / 100) or not np.nan_to_num(numbers).any():
        return column
    row = int(np.flatnonzero(np.nan_to_num(numbers))[0])
    if _log_scale_gap(numbers * 100, fitted) < _log_scale_gap(numbers, fitted):
        numbers = numbers * 100
    text = [cell if np.isnan(number) else f"{number:.12g}%" for cell, number in zip(column.cells, numbers, strict=True)]
    note = tr(
        "In “{column}”, {cell} is read as {value}; check that it is.",
        column=column.name,
        cell=column.cell(row),
        value=text[row],
    )
    return replace(column, numbers=numbers, text=np.array(text, object), spelling=cells.Spelling(".", "%"), note=note)


def _log_scale_gap(numbers: Floats, fitted: NumberModel) -> float:
    """Return by how many powers of e the numbers' size differs from that of the training values."""
    sizes = np.nanmean(np.abs(numbers)), np.mean(np.hypot(fitted.mean, fitted.std))
    return float(np.ptp(np.log(np.maximum(sizes, 1e-300))))
