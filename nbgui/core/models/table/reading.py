"""Reading a new file's columns in the light of what the model has learnt, and saying what is odd in them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.types import Floats
from nbgui.core.base.wording import listed
from nbgui.core.data import cells
from nbgui.core.data.table import Column, Table
from nbgui.core.models.table.columns import ColumnModel, NumberModel

_FAR_DEVIATIONS = 5


def settled(column: Column, learnt: NumberModel) -> Column:
    """The whole column is read one way, so that a row means the same alone as among the others."""
    if np.isnan(column.numbers).all():
        return column
    return _with_percent_signs(_with_decimal_mark(column, learnt), learnt)


def remarks(learnt: ColumnModel, table: Table) -> Iterator[str]:
    """Sentences on that column of the table, if it has one."""
    column = table.find(learnt.name)
    if column is None:
        return
    if column.note:
        yield column.note
    known = learnt.known(table)
    dropped = dict.fromkeys(column.cell(int(row)) for row in np.flatnonzero(~known))
    if unknown := [cell for cell in dropped if not cells.is_blank(cell)]:
        fields = {"column": learnt.name, "cells": listed(unknown, 3)}
        if learnt.kind == "number":
            yield tr("Taken as missing in “{column}” (no number): {cells}.", **fields)
        else:
            yield tr("Taken as missing in “{column}” (never seen in training): {cells}.", **fields)
    if isinstance(learnt, NumberModel) and learnt.curves.active[0]:
        values, reach = learnt.values(table), _FAR_DEVIATIONS * learnt.std
        far = np.flatnonzero((values < min(learnt.mean - reach)) | (values > max(learnt.mean + reach)))
        if 2 * len(far) > known.sum():
            yield tr(
                "In “{column}”, {cell} is far from the training values: check its unit.",
                column=learnt.name,
                cell=column.cell(int(far[0])),
            )


def _with_decimal_mark(column: Column, learnt: NumberModel) -> Column:
    """Is 1,234 a thousand and more, or little over one? A point is a decimal mark unless training had commas."""
    row = column.open_row()
    if row is None:
        return column
    point, comma = (column.read_like(cells.Spelling(mark)) for mark in ".,")
    nearest = min(point, comma, key=lambda reading: _distance(reading.numbers, learnt))
    if cells.open_mark(column.cell(row)) != ".":
        return nearest.noting(row)
    if nearest is point:
        return point
    return (comma if learnt.spelling.decimal == "," else point).noting(row)


def _with_percent_signs(column: Column, learnt: NumberModel) -> Column:
    """A spreadsheet shows 45% and stores 0.45."""
    if learnt.spelling.unit != "%" or column.spelling.unit:
        return column
    numbers = column.numbers
    reach = np.max(np.abs(learnt.mean) + _FAR_DEVIATIONS * learnt.std)
    if np.nanmedian(np.abs(numbers)) > max(1, reach / 100) or not np.nan_to_num(numbers).any():
        return column
    row = int(np.flatnonzero(np.nan_to_num(numbers))[0])
    if _distance(numbers * 100, learnt) < _distance(numbers, learnt):
        numbers = numbers * 100
    text = [cell if np.isnan(number) else f"{number:.12g}%" for cell, number in zip(column.cells, numbers, strict=True)]
    note = tr(
        "In “{column}”, {cell} is read as {value}; check that it is.",
        column=column.name,
        cell=column.cell(row),
        value=text[row],
    )
    return replace(column, numbers=numbers, text=np.array(text, object), spelling=cells.Spelling(".", "%"), note=note)


def _distance(numbers: Floats, learnt: NumberModel) -> float:
    """By how many powers of e the numbers' size differs from that of the training values."""
    sizes = np.nanmean(np.abs(numbers)), np.mean(np.hypot(learnt.mean, learnt.std))
    return float(np.ptp(np.log(np.maximum(sizes, 1e-300))))
