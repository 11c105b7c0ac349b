"""Inferring each column's kind: numbers, categories, or "off" for identifiers, dates and others that teach nothing."""

import re
from dataclasses import replace

import numpy as np

from nbgui.core.base.language import tr, tr_count, translatable
from nbgui.core.base.types import Floats
from nbgui.core.base.wording import listed
from nbgui.core.data import cells
from nbgui.core.data.table import Column, ColumnKind, Table

_IDENTIFIER = re.compile(
    r"(?i:#|(.*[ _.])?id|(row|case|sample)?[ _.]?(no|nr|num|number)?\.?|index|unnamed: 0)|.*[a-z]I[dD]"
)
_IDENTIFIES = translatable("“{name}” only identifies the rows, and is left out.")
_DATED = re.compile(r"(?<![a-z])(date|datum|fecha|timestamp)", re.IGNORECASE)
_DAY_NUMBERS = (2e4, 6e4), (1.9e7, 2.1e7), (5e8, 3e9)  # A spreadsheet's day count, 20241231, and Unix time.
_DATES = translatable("“{name}” holds dates or times, and is left out unless you make it a number.")
_FEW = 10
"""Whole numbers with no more distinct values than this may be codes or grades."""


def infer_kind(column: Column, table: Table) -> tuple[Column, str]:
    """Return the column with its likeliest kind, and a note for the user, which may be empty."""
    kind, note = _kind(column, table)
    return replace(column, kind=kind), note


def non_numeric_note(column: Column) -> str:
    """Return a note on the cells of a numeric column that are not numbers, or "" if there are none."""
    non_numeric = column.non_numeric
    if not non_numeric:
        return ""
    return tr_count(
        "“{name}” is read as numbers, so {count:,} cell is taken as missing: {cells}.",
        "“{name}” is read as numbers, so {count:,} cells are taken as missing: {cells}.",
        len(non_numeric),
        name=column.name,
        cells=_distinct(non_numeric),
    )


def constant_note(table: Table) -> str:
    """Return a note on the columns in use that never vary, or "" if there are none."""
    names = [column.name for column in table.columns if column.kind != "off" and _is_constant(column)]
    if not names or len(table) < 2:
        return ""
    return tr_count(
        "{names} never varies, so it tells nothing about the class.",
        "{names} never vary, so they tell nothing about the class.",
        len(names),
        names=listed(names),
    )


def _is_constant(column: Column) -> bool:
    if column.kind == "category":
        return len(column.factorized[0]) == 1
    return bool(np.fmin.reduce(column.numbers) == np.fmax.reduce(column.numbers))


def _is_measurement(column: Column) -> bool:
    """Return whether the column's numbers are fractional, or too many, to be codes."""
    distinct = np.unique(column.numbers[~np.isnan(column.numbers)])
    return len(distinct) > _FEW or bool((distinct % 1).any())


def _kind(column: Column, table: Table) -> tuple[ColumnKind, str]:
    non_numeric, name = column.non_numeric, column.name
    numbers = column.numbers[~np.isnan(column.numbers)]
    if not non_numeric and not len(numbers) and len(column.factorized[0]) < 2:
        return "off", tr("“{name}” is empty, and is left out.", name=name)
    if len(numbers) > len(non_numeric):
        if _DATED.search(column.name) and any(((low < numbers) & (numbers < high)).all() for low, high in _DAY_NUMBERS):
            return "off", tr(_DATES, name=name)
        if _is_row_identifier(column, numbers, table):
            return "off", tr(_IDENTIFIES, name=name)
        if len(set(non_numeric)) > max(_FEW, len(numbers) // 5):
            return "off", tr(
                "“{name}” mixes numbers with texts such as {text}, like a code, and is left out.",
                name=name,
                text=listed(non_numeric[:1]),
            )
        if len(non_numeric) <= max(1, len(numbers) // 50) or _is_measurement(column):
            return "number", non_numeric_note(column)
        return "category", tr(
            "“{name}” is read as categories, because beside numbers it holds {texts}.",
            name=name,
            texts=_distinct(non_numeric),
        )
    if 2 * sum(map(cells.is_date, non_numeric[:1000])) > len(non_numeric[:1000]):
        return "off", tr(_DATES, name=name)
    categories, codes = column.factorized
    filled = int(np.sum(codes >= 0))
    if len(categories) == filled >= 4 or len(categories) > max(0.9 * filled, _FEW):
        return "off", tr(_IDENTIFIES, name=name)
    if len(categories) > max(filled / 2, 2 * _FEW):
        return "off", tr("“{name}” has a different text in most rows, and is left out.", name=name)
    return "category", ""


def _is_row_identifier(column: Column, numbers: Floats, table: Table) -> bool:
    """Return whether whole numbers identify the rows: consecutive, or nearly unique and named like an identifier."""
    if len(numbers) < 4 or (numbers % 1).any():
        return False
    distinct, first = len(np.unique(numbers)), column is table.columns[0]
    index_of_a_frame = first and table.named and column.name == "Column 1"
    if (index_of_a_frame or _IDENTIFIER.fullmatch(column.name)) and distinct > 0.9 * len(numbers):
        return True
    counts_rows = distinct == len(numbers) == np.ptp(numbers) + 1
    return bool(counts_rows and (distinct > _FEW or (first and (np.diff(numbers) == 1).all())))


def _distinct(non_numeric: list[str]) -> str:
    return listed(list(dict.fromkeys(non_numeric)), 3)
