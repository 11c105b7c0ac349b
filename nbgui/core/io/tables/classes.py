"""Finding the column of a table that holds the classes, and any that assigns the rows to splits."""

import re
from itertools import islice

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.wording import listed
from nbgui.core.data.table import Column, Table
from nbgui.core.io.naming import Name, Split
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.io.questions import class_reading

_NAMED_AS_CLASS = re.compile(r"class|label|target|outcome|species", re.IGNORECASE)
_MOST_CHOICES = 8
_MOST_CODES = 30
"""A column of more distinct numbers than this is not offered as the class."""


def class_column(table: Table, options: ReadOptions) -> Column:
    """Return the class column: the one that the options name, or else the last if it could be one.

    Failing that, a sole candidate is taken if it holds categories, is named like a class, or comes first in a table
    without a header. Otherwise `AmbiguousError` is raised.
    """
    if options.class_column is not None:
        column = table.require(options.class_column)
        if not 0 < len(column.factorized[0]) <= limits.CLASSES:
            text = tr(
                "“{name}” has {count} classes; 2 to {limit} are allowed.",
                name=column.name,
                count=len(column.factorized[0]),
                limit=limits.CLASSES,
            )
            raise NbguiError(text)
        return column
    last = table.columns[-1]
    reason = _why_not_class(last)
    if not reason:
        return last
    fitting = (
        class_candidates(table) or [column for column in table.columns[:200] if could_be_class(column)][:_MOST_CHOICES]
    )
    leads = not table.named and fitting[:1] == [table.columns[0]]
    if len(fitting) == 1 and (fitting[0].kind == "category" or is_named_as_class(fitting[0]) or leads):
        return fitting[0]
    readings = tuple(class_reading(column.name, column.factorized[0], options) for column in fitting or [last])
    raise AmbiguousError(reason, readings, Remedy("class_column", tuple(column.name for column in fitting[:3])))


def class_note(table: Table, chosen: Column) -> tuple[str, ...]:
    """Return a note for a user who named no class column, if the one chosen may surprise them."""
    if chosen is not table.columns[-1]:
        text = tr("The class is taken from “{name}”, because the last column cannot be one.", name=chosen.name)
        return (Note(text, Remedy("class_column")),)
    rivals = () if is_named_as_class(chosen) else [each.name for each in class_candidates(table) if each is not chosen]
    if not rivals:
        return ()
    text = tr(
        "The class is the last column, “{name}”. Others that could be: {others}.",
        name=chosen.name,
        others=listed(rivals),
    )
    return (Note(text, Remedy("class_column", tuple(rivals))),)


def class_candidates(table: Table) -> list[Column]:
    """Return the first few columns that could hold the classes, starting with those named like a class."""
    columns = sorted(table.columns, key=lambda column: not is_named_as_class(column))[:200]
    coded = (
        column
        for column in columns
        if column.kind == "category"
        or is_named_as_class(column)
        or len(np.unique(column.numbers[:5000])) <= _MOST_CODES
    )
    return list(islice(filter(could_be_class, coded), _MOST_CHOICES))


def could_be_class(column: Column) -> bool:
    return not _why_not_class(column)


def is_named_as_class(column: Column) -> bool:
    return bool(_NAMED_AS_CLASS.fullmatch(column.name))


def is_split_column(column: Column) -> bool:
    """Return whether the column assigns nearly every row to training, validation or test, and some to training."""
    if column.kind != "category" or len(column.factorized[0]) > 8:
        return False
    splits = row_splits(column)
    return "train" in splits and splits.count(None) <= len(splits) / 10


def row_splits(column: Column) -> list[Split | None]:
    """Return the split that each cell names, or None for a cell that names none."""
    splits = [*(Name.of(word).split for word in column.factorized[0]), None]
    return [splits[code] for code in column.factorized[1]]


def _why_not_class(column: Column) -> str:
    """Return why the column is unlikely to hold classes, worded as if it were the last; "" if it may hold them."""
    (categories, codes), name = column.factorized, column.name
    filled = int(np.sum(codes >= 0))
    if 3 * filled <= len(codes):
        return tr("The last column, “{name}”, is mostly empty: name the class's column.", name=name)
    if len(categories) == 1:
        return tr(
            "The last column, “{name}”, holds only {value}: name the class's column.",
            name=name,
            value=listed(categories),
        )
    if len(categories) > min(max(10, filled / 2), limits.CLASSES):
        return tr(
            "The last column, “{name}”, has {count} different values in {rows} rows: name the class's column.",
            name=name,
            count=len(categories),
            rows=filled,
        )
    if np.any(np.nan_to_num(column.numbers) % 0.5):
        return tr("The last column, “{name}”, holds measurements: name the class's column.", name=name)
    if is_split_column(column) and not is_named_as_class(column):
        return tr("The last column, “{name}”, tells training from test: name the class's column.", name=name)
    return ""
