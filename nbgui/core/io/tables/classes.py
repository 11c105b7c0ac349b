"""Which column of a table holds the classes."""

import re
from dataclasses import replace

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.wording import listed
from nbgui.core.data.table import Column, Table
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

_NAMED_AS_CLASS = re.compile(r"class|label|target|outcome|species", re.IGNORECASE)


def class_column(table: Table, options: ReadOptions) -> Column:
    """The one named; else the last; else the only one that could be a class, if it is of words or so named."""
    if options.class_column is not None:
        column = table.require(options.class_column)
        if not 0 < len(column.coded[0]) <= limits.CLASSES:
            raise NbguiError(f"“{column.name}” has {len(column.coded[0])} classes; 2 to {limits.CLASSES} are allowed.")
        return column
    last = table.columns[-1]
    objection = _objection(last)
    if not objection:
        return last
    fitting = [column for column in table.columns[:200] if not _objection(column)][:8]
    if len(fitting) == 1 and (fitting[0].kind == "category" or _NAMED_AS_CLASS.fullmatch(fitting[0].name)):
        return fitting[0]
    readings = tuple(
        Reading(f"The class is {column.name}", replace(options, class_column=column.name), text=listed(column.coded[0]))
        for column in fitting or [last]
    )
    hint = f", such as {listed([column.name for column in fitting], 3)}" if fitting else ""
    raise AmbiguousError(
        f"The last column, “{last.name}”, {objection}: name the class's column with --class-column{hint}.", readings
    )


def class_note(table: Table, chosen: Column) -> tuple[str, ...]:
    """What to tell a user who named no class column, if the choice may surprise them."""
    if chosen is not table.columns[-1]:
        return (f"The class is taken from “{chosen.name}”, because the last column cannot be one.",)
    rivals = [name for name in table.names if _NAMED_AS_CLASS.fullmatch(name)]
    if rivals and chosen.name not in rivals:
        return (f"The class is the last column, “{chosen.name}”, and not “{rivals[0]}”: --class-column changes that.",)
    return ()


def _objection(column: Column) -> str:
    """Why the column is unlikely to hold classes; empty if it may."""
    categories, codes = column.coded
    filled = int(np.sum(codes >= 0))
    if 3 * filled <= len(codes):
        return "is mostly empty"
    if len(categories) == 1:
        return f"holds only {listed(categories)}"
    if len(categories) > min(max(10, filled / 2), limits.CLASSES):
        return f"has {len(categories)} different values in {filled} rows"
    if np.any(np.nan_to_num(column.numbers) % 0.5):
        return "holds measurements"
    return ""
