"""Table files as labelled rows to train or test on, or as rows to classify."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data import cells
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.table import Column, Table, spelling_of, unique_names, with_kinds
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.tables.classes import class_column, class_note
from nbgui.core.io.tables.kinds import judge, stray_note
from nbgui.core.io.tables.layout import find_layout
from nbgui.core.io.tables.rows import SHEET_SUFFIXES, TEXT_SUFFIXES, read_grid

TABLE_SUFFIXES = TEXT_SUFFIXES + SHEET_SUFFIXES


class _File(NamedTuple):
    table: Table
    notes: tuple[str, ...]
    separator: str


def read_table(path: Path, options: ReadOptions, progress: Progress = SILENT) -> Table:
    """Every column of the file, for a model to pick from. What 1,234 means is left for the model to settle."""
    return _read(path, options, progress).table


def read_table_dataset(path: Path, options: ReadOptions, progress: Progress = SILENT) -> Dataset:
    """All the rows that have a class, to train on."""
    whole, notes, separator = _read(path, options, progress)
    if len(whole.columns) < 2:
        raise NbguiError(f"{path.name} has one column: a table needs a class and something to tell it by.")
    if len(whole) == 1 and not whole.named:
        raise NbguiError(f"{path.name} has one line: a table needs a header and rows under it.")
    if not whole.named:
        notes += ("The first row looks like data, so the columns are numbered.",)
    whole = replace(whole, columns=tuple(_with_usual_mark(column, separator) for column in whole.columns))
    notes += tuple(column.note for column in whole.columns if column.note)
    target = class_column(whole, options)
    if options.class_column is None:
        notes += class_note(whole, target)
    table, labels, left_out = _labelled(whole, target)
    table, told = _choose_kinds(table, options, target, progress)
    samples, notes = Samples(table, labels), (*notes, *left_out, *told)
    return Dataset(path.stem, target.coded[0], samples, None, "none", class_column=target.name, notes=notes)


def read_test_table(path: Path, training: Dataset, options: ReadOptions, progress: Progress = SILENT) -> Dataset:
    """The rows that have a class, with the training table's class column and kinds of column."""
    like = training.train.source
    if not isinstance(like, Table):
        raise NbguiError(f"The test set does not match the training set: {path.name} holds rows, not pictures.")
    whole, notes, _ = _read(path, options, progress)
    if training.class_column is None:
        target = class_column(whole, options)
    elif not (whole.named and like.named):
        if len(whole.columns) != len(like.columns) + 1:
            raise NbguiError(
                f"{path.name} has {len(whole.columns)} columns and the training set {len(like.columns) + 1}, "
                "with the class: give both a header, so that they can be matched by name."
            )
        target = whole.columns[like.class_place or 0]
    elif found := whole.find(training.class_column):
        target = found
    else:
        raise NbguiError(f"{path.name} has no column “{training.class_column}” to test by: use predict to classify it.")
    table, labels, left_out = _labelled(whole, target)
    if not len(labels):
        raise NbguiError(f"“{target.name}” is empty in {path.name}, so nothing can be tested: use predict instead.")
    columns = (replace(each, kind=(like.find(each.name) or each).kind) for each in table.columns)
    samples = Samples(replace(table, columns=tuple(columns)), labels)
    return Dataset(path.stem, target.coded[0], samples, None, "none", notes=notes + left_out)


def _read(path: Path, options: ReadOptions, progress: Progress) -> _File:
    grid = read_grid(path, options, progress)
    layout = find_layout(grid, path.name, progress)
    names = unique_names(layout.header or [""] * len(layout.columns))
    marks = {grid.decimal or spelling_of(text).decimal for text in layout.columns} - {""}
    decimal = marks.pop() if len(marks) == 1 else ""
    columns = list[Column]()
    for name, text in zip(names, layout.columns, strict=True):
        progress.step("Reading the numbers", len(columns), len(names))
        columns.append(Column.of(name, text, decimal))
    table = Table(tuple(columns), np.arange(len(layout.columns[0])), named=layout.header is not None)
    return _File(table, layout.notes, grid.separator)


def _with_usual_mark(column: Column, separator: str) -> Column:
    """Where nothing in the file shows what 1,234 means, follow its separator's custom and say so."""
    row = column.open_row()
    if row is None or (cells.open_mark(column.cell(row)) == "." and separator != ";"):
        return column
    comma = separator == ";" and cells.open_mark(column.cell(row)) == ","
    return column.read_like(cells.Spelling("," if comma else ".")).noting(row)


def _labelled(whole: Table, target: Column) -> tuple[Table, Rows, tuple[str, ...]]:
    """The other columns of the rows that have a class, their labels, and a note on the rest."""
    labels = target.coded[1]
    others = tuple(column for column in whole.columns if column is not target)
    table = replace(whole, columns=others, class_place=whole.columns.index(target))
    unlabelled = table.origins[labels < 0]
    if not len(unlabelled):
        return table, labels, ()
    rows = "1 row has" if len(unlabelled) == 1 else f"{len(unlabelled)} rows have"
    note = f"Left out: {rows} no “{target.name}”, from row {unlabelled[0]} (counted from 0)."
    return table.take(np.flatnonzero(labels >= 0)), labels[labels >= 0], (note,)


def _choose_kinds(table: Table, options: ReadOptions, target: Column, progress: Progress) -> tuple[Table, list[str]]:
    kinds = [(name, kind) for name, kind in options.columns if cells.name_key(name) != cells.name_key(target.name)]
    table = with_kinds(table, kinds)
    chosen = {table.require(name).name for name, _ in kinds}
    columns, notes = [], []
    for index, column in enumerate(table.columns):
        progress.step("Judging the columns", index, len(table.columns))
        if column.name in chosen:
            note = stray_note(column) if column.kind == "number" else ""
        else:
            column, note = judge(column, table)
        columns.append(column)
        notes.append(note)
    return replace(table, columns=tuple(columns)), [note for note in notes if note]
