"""Rows of named columns, each of numbers or of categories."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import listed
from nbgui.core.data import cells
from nbgui.core.data.cells import Spelling

ColumnKind = Literal["number", "category", "off"]

_SPELLING_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Column:
    """One named column of a table, as numbers and as the text that they were parsed from.

    `numbers` holds NaN where a cell is missing or no number; `text` is None where the source held only numbers.
    """

    name: str
    kind: ColumnKind
    numbers: NDArray[np.float64]
    text: NDArray[np.object_] | None = None
    spelling: Spelling = field(default_factory=Spelling)
    note: str = ""
    """What had to be assumed to read the numbers."""
    missing: frozenset[str] | None = None
    """The only categories that mean "no value", where the file's format fixes them."""

    @classmethod
    def of(cls, name: str, text: Sequence[str], decimal: str = "") -> "Column":
        """Parse tidy cells into a column: of numbers if each is one or is blank, and otherwise of categories.

        `decimal` is the decimal mark to assume where no cell shows its own.
        """
        spelling = spelling_of(text)
        spelling = replace(spelling, decimal=spelling.decimal or decimal)
        column = cls(name, "number", cells.read_numbers(text, spelling), np.array(text, object), spelling)
        return replace(column, kind="category") if column.non_numeric else column

    def cell(self, row: int) -> str:
        """Return the cell as it is shown; empty where it is missing."""
        if self.text is not None:
            return str(self.text[row])
        return "" if np.isnan(self.numbers[row]) else f"{self.numbers[row]:.10g}"

    @property
    def cells(self) -> list[str]:
        return [self.cell(row) for row in range(len(self.numbers))] if self.text is None else self.text.tolist()

    @property
    def non_numeric(self) -> list[str]:
        """The cells that are neither numbers nor blank."""
        return [] if self.text is None else [c for c in self.text[np.isnan(self.numbers)] if not cells.is_blank(c)]

    @cached_property
    def factorized(self) -> tuple[tuple[str, ...], Rows]:
        """The categories in natural order, each as most often spelled, and each row's code; −1 where missing."""
        text = self.cells
        counts = Counter(text)
        keys = {cell: cells.category_key(cell) for cell, _ in counts.most_common()}
        spelled = {key: cell for cell, key in reversed(keys.items())}
        missing = cells.missing_categories(spelled) if self.missing is None else self.missing
        order = sorted(spelled.keys() - missing, key=_natural_key)
        index = {key: number for number, key in enumerate(order)}
        codes = cells.map_cells(text, lambda cell: index.get(keys[cell], -1))
        return tuple(cells.category_title(spelled[key]) for key in order), codes.astype(np.intp)

    def first_ambiguous_row(self) -> int | None:
        """Return the first row with a number such as 1,234, or None if there is none or the decimal mark is known."""
        if self.spelling.decimal or self.text is None:
            return None
        return next((row for row, cell in enumerate(self.text) if cells.ambiguous_mark(cell)), None)

    def with_note_on(self, row: int) -> "Column":
        """Return a copy with a note on how that row's cell is read."""
        note = tr(
            "In “{name}”, {cell} is read as {number:g}; check that it is.",
            name=self.name,
            cell=self.cell(row),
            number=self.numbers[row],
        )
        return replace(self, note=note)

    def read_like(self, other: Spelling) -> "Column":
        """Return the column with its numbers parsed again, taking from `other` whatever its cells leave ambiguous."""
        if self.text is None:
            return self
        day_first = cells.day_is_first(self.text) if other.dates else None
        spelling = Spelling(
            self.spelling.decimal or other.decimal,
            other.unit or self.spelling.unit,
            other.dates,
            other.day_first if day_first is None else day_first,
        )
        if spelling == self.spelling:
            return self
        return replace(self, numbers=cells.read_numbers(self.cells, spelling), spelling=spelling)


@dataclass(frozen=True, eq=False)
class Table:
    """The feature columns of a table, without the class column.

    `origins` gives each row's number, from 0, among the data rows of its file.
    """

    columns: tuple[Column, ...]
    origins: Rows
    named: bool = True
    """Whether the source had a header. Without one, the columns are only numbered."""
    class_place: int | None = None
    """The position of the class column in the file, which a later file without a header may follow."""

    @classmethod
    def from_numbers(cls, matrix: NDArray, names: Sequence[str] | None = None) -> "Table":
        """Return a table of the matrix's columns, which are numbered where they have no names."""
        numbers = np.asarray(matrix, np.float64, order="F")
        titles = unique_names(names or [""] * numbers.shape[1])
        columns = tuple(Column(name, "number", values) for name, values in zip(titles, numbers.T, strict=True))
        return cls(columns, np.arange(len(numbers)), named=bool(names))

    @classmethod
    def from_cells(cls, names: Sequence[str], rows: Sequence[Sequence[str]]) -> "Table":
        """Return a table parsed from rows of text, such as those that the user types."""
        columns = (Column.of(name, [cells.tidy(row[index]) for row in rows]) for index, name in enumerate(names))
        return cls(tuple(columns), np.arange(len(rows)))

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def numbers(self) -> Rows:
        """The number by which each row is known."""
        return self.origins

    def name(self, row: int) -> str:
        return tr("Row {number}", number=self.origins[row])

    def find(self, name: str) -> Column | None:
        """Return the column of that name, whatever its letter case and spacing, or None."""
        return self._by_name.get(cells.name_key(name))

    def require(self, name: str) -> Column:
        """Return the column that `find` gives, or raise `NbguiError`."""
        column = self.find(name)
        if column is None:
            raise NbguiError(
                tr("There is no column called “{name}”. The columns are {names}.", name=name, names=listed(self.names))
            )
        return column

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def without(self, column: Column) -> "Table":
        return replace(self, columns=tuple(each for each in self.columns if each is not column))

    def take(self, rows: Rows) -> "Table":
        columns = tuple(
            replace(column, numbers=column.numbers[rows], text=None if column.text is None else column.text[rows])
            for column in self.columns
        )
        return replace(self, columns=columns, origins=self.origins[rows])

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {cells.name_key(column.name): column for column in self.columns}


def with_kinds(table: Table, kinds: Mapping[str, ColumnKind] | Iterable[tuple[str, ColumnKind]]) -> Table:
    """Return the table with the named columns changed to those kinds. Dates as numbers count the days since 1970."""
    changed = {}
    for name, kind in dict(kinds).items():
        column = table.require(name)
        if kind == "number" and np.isnan(column.numbers).all():
            column = column.read_like(Spelling(dates=True))
            if np.isnan(column.numbers).all():
                raise NbguiError(
                    tr("“{name}” holds no numbers, so it can only be a category or off.", name=column.name)
                )
        changed[column.name] = replace(column, kind=kind)
    return replace(table, columns=tuple(changed.get(column.name, column) for column in table.columns))


def spelling_of(text: Sequence[str]) -> Spelling:
    """Return a column's decimal mark and unit, judged from cells spread over its whole length."""
    return cells.find_spelling(text[:: len(text) // _SPELLING_SAMPLE + 1])


def unique_names(header: Sequence[str]) -> list[str]:
    """Return the header with a number for each column that has no name, or whose name is taken."""
    names, taken, repeats = [], set[str](), Counter[str]()
    for place, title in enumerate(header, 1):
        name = base = title or f"Column {place}"
        while cells.name_key(name) in taken:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        taken.add(cells.name_key(name))
        names.append(name)
    return names


def _natural_key(key: str) -> tuple[float, list[str]]:
    """Return a key that sorts numbers by value, and then words with "a2" before "a10"."""
    value = float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf
    return value, [re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key]
