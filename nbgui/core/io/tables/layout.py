"""Finding the table among a file's rows: below any title, under its header, above any footer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import listed
from nbgui.core.data import cells
from nbgui.core.data.table import Column, Table, spelling_of, unique_names
from nbgui.core.io.tables.grid import Grid, Row, check_cells

_SAMPLE_ROWS = 300
_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum|summe|gesamt|合计|总计):?", re.IGNORECASE)
_FILE_NAME = re.compile(r"\S\.[A-Za-z]\w{1,3}$")
_SUMMARY = re.compile(rf"({_TOTAL.pattern}|mean|average|avg|count)\b.{{0,12}}", re.IGNORECASE)
_STRAY_SEPARATOR = translatable(
    "Line {line} of {name} has {count} cells where {width} are expected: "
    "put quotation marks round a cell that holds “{separator}”."
)
_STRAY_TAB = translatable(
    "Line {line} of {name} has {count} cells where {width} are expected: "
    "put quotation marks round a cell that holds a tab."
)


@dataclass(frozen=True, eq=False)
class TableLayout:
    """The table found in a file, as columns of text. `header` is None if the file has none."""

    file: str
    header: Row | None
    columns: list[list[str]]
    notes: tuple[str, ...] = ()
    separator: str = ""
    decimal: str = ""
    categories: frozenset[str] = frozenset()
    lines: Sequence[int] = ()
    """Each row's line number in the file."""
    places: Sequence[int] = ()
    """Each column's index in the grid's rows."""
    missing: frozenset[str] | None = None

    @cached_property
    def names(self) -> list[str]:
        return unique_names(self.header or [""] * len(self.columns))

    def table(self, progress: Progress, chosen: Sequence[int] | None = None) -> Table:
        """Parse the `chosen` columns, or all, into a `Table`. What 1,234 means is settled only if a cell shows it."""
        chosen = range(len(self.columns)) if chosen is None else chosen
        marks = {self.decimal or spelling_of(self.columns[index]).decimal for index in chosen} - {""}
        decimal = marks.pop() if len(marks) == 1 else ""
        columns = list[Column]()
        for index in chosen:
            progress.step(tr("Reading the numbers"), len(columns), len(chosen))
            column = Column.of(self.names[index], self.columns[index], decimal)
            column = column if self.missing is None else replace(column, missing=self.missing)
            columns.append(replace(column, kind="category") if column.name in self.categories else column)
        return Table(tuple(columns), np.arange(len(self.columns[0])), named=self.header is not None)


def find_layout(grid: Grid, name: str, progress: Progress, headed: bool = False) -> TableLayout:
    """Find the header and the data in a grid, dropping titles, units, footers and empty columns without a name.

    `name` is the file's, for messages. `headed` says that the first row is known to be the header.
    """
    if not grid.rows:
        raise NbguiError(tr("{name} is empty.", name=name))
    header, body, skipped = (grid.header, slice(None), []) if grid.header else _find_body(grid, headed)
    rows = [row for row in grid.rows[body] if row != header]
    numbers = [line for line, row in zip(grid.lines[body], grid.rows[body], strict=True) if row != header]
    if not rows:
        raise NbguiError(tr("{name} has a header and no rows.", name=name))
    header = header and _aligned_header(header, rows)

    width = len(header) if header else Counter(map(len, rows)).most_common(1)[0][0]
    check_cells(width * len(rows))
    for line, row in zip(grid.lines[body], grid.rows[body], strict=True):
        if any(row[width:]):
            message = _STRAY_TAB if grid.separator == "\t" else _STRAY_SEPARATOR
            raise NbguiError(
                tr(message, line=line, name=name, count=_extent(row), width=width, separator=grid.separator)
            )

    titles, columns, places = [], [], []
    for index in range(width):
        progress.step(tr("Reading the columns"), index, width)
        column = [row[index] if index < len(row) else "" for row in rows]
        if any(column) or (header[index] if header else 0 < index < width - 1 and len(rows) < 5):
            titles.append(header[index] if header else "")
            columns.append(column)
            places.append(index)
    lines = [" ".join(filter(None, row)) for row in skipped]
    notes = grid.notes + ((tr("Not part of the table: {lines}.", lines=listed(lines, 3)),) if lines else ())
    named = tuple(titles) if header else None
    return TableLayout(
        name, named, columns, notes, grid.separator, grid.decimal, grid.categories, numbers, places, grid.missing
    )


def _find_body(grid: Grid, headed: bool) -> tuple[Row | None, slice, list[Row]]:
    """Return the header, the slice of data rows, and the skipped rows: titles, units and footers."""
    start, has_header = (0, True) if headed else _find_start(grid.rows[:_SAMPLE_ROWS])
    first = start + has_header
    units = [grid.rows[first]] if has_header and _holds_units(grid.rows[first : first + _SAMPLE_ROWS]) else []
    first += len(units)
    end = _find_end(grid, first)
    return grid.rows[start] if has_header else None, slice(first, end), grid.rows[:start] + units + grid.rows[end:]


def _aligned_header(header: Row, rows: list[Row]) -> Row:
    """Align the header with the data: NumPy adds a first cell, "#", and R omits the one above the row names."""
    if header[0] == "#" and all(len(row) == len(header) - 1 for row in rows):
        return header[1:]
    if all(_extent(row) == len(header) + 1 for row in rows) and len({row[0] for row in rows}) == len(rows) > 2:
        return ("", *header)
    return header


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    """Return the row's length without its trailing empty cells."""
    return max(index for index, cell in enumerate(row, 1) if cell)


def _column(rows: Sequence[Row], index: int) -> list[str]:
    """Return the cells of one column that are not blank."""
    return [row[index] for row in rows if index < len(row) and not cells.is_blank(row[index])]


def _holds_values(column: Sequence[str]) -> bool:
    """Return whether most of the cells are numbers or dates."""
    return 2 * sum(map(cells.is_value, column)) > len(column)


def _find_start(rows: list[Row]) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether it is a header. A title above it has fewer cells."""
    counts = Counter(map(_filled, rows))
    usual = max(counts, key=lambda filled: (counts[filled] * (filled - 0.9), filled))
    wide = [index for index, row in enumerate(rows) if _is_wide(row, usual)]
    full = next(index for index in wide if _filled(rows[index]) >= usual)
    candidates = [index for index in wide if index <= full]
    for index in reversed(candidates[:3]):
        if _is_header(rows[index], rows[index + 1 :], strict=index != candidates[0]):
            return index, True
    return candidates[0], False


def _is_wide(row: Row, usual: int) -> bool:
    """Return whether a row is full enough to belong to a table whose rows have `usual` filled cells.

    A comment counts only with exactly that many. A header that leaves only its corner empty counts.
    """
    if row[0].startswith("# "):
        return _filled(row) == usual
    return 2 * _filled(row) > usual or (len(row) == usual > 1 and all(row[1:]))


def _is_header(row: Row, below: list[Row], strict: bool) -> bool:
    """Return whether `row` is a header, by a vote of its cells on whether they differ from those below.

    Unless `strict`, a row of words wins a tie.
    """
    below = [other for other in below if other != row]
    if not below:
        return False
    votes, progression = 0, _is_progression(row) and not _is_progression(below[0])
    for index, cell in enumerate(row[:_SAMPLE_ROWS]):
        column = _column(below, index)
        if cells.is_blank(cell) or not column:
            continue
        keys = {cells.fold(other) for other in column}
        if _holds_values(column):
            votes += -1 if cells.is_value(cell) else 1
        elif cells.fold(cell) in keys:
            votes, progression = votes - 1, False
        elif 2 * len(keys) <= len(column):
            votes += 1
    return progression or votes > 0 or (votes == 0 and not strict and not any(map(cells.is_value, row)))


def _is_progression(row: Row) -> bool:
    """Return whether the cells count upwards evenly, as years, wavelengths and numbered columns do in a header."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 10]
    steps = {after - before for before, after in pairwise(numbers)}
    enough = len(numbers) >= 4 or (len(numbers) >= 2 and 1900 <= numbers[0] < 2100)
    return enough and len(steps) == 1 and steps.pop() > 0


def _holds_units(rows: list[Row]) -> bool:
    """Return whether the first row gives units: besides dashes it has only words, each above a column of numbers."""
    filled = [(index, cell) for index, cell in enumerate(rows[0][:_SAMPLE_ROWS]) if cell]
    words = [(index, cell) for index, cell in filled if cell != "-"]
    if any(cells.is_value(cell) or cells.is_blank(cell) for _, cell in words):
        return False
    return all(_holds_values(_column(rows[1:], index)) for index, _ in words or filled[:1])


def _find_end(grid: Grid, first: int) -> int:
    """Return the index of the row at which the totals and remarks under the table begin, or else the number of rows."""
    rows, end = grid.rows, len(grid.rows)
    floor = max(first + 1, end - 20)
    sample = rows[first : first + _SAMPLE_ROWS]
    width = max(map(_filled, sample), default=0)
    while end > floor:
        row = rows[end - 1]
        index, lead = next((index, cell) for index, cell in enumerate(row) if cell)
        column = _column(sample[: end - 1 - first], index)
        foreign = cells.fold(lead) not in map(cells.fold, column) and not cells.is_value(lead)
        foreign = foreign and not (_FILE_NAME.search(lead) and all(map(_FILE_NAME.search, column)))
        sparse = 2 * _filled(row) <= width
        apart = any(after - before > 1 for before, after in pairwise(grid.lines[max(end - 4, first) : end]))
        prose = sparse and (apart or _holds_values(column) or re.search(r"[ :#*]", lead))
        summary = (_SUMMARY if _filled(row) < width else _TOTAL).fullmatch(lead)
        if not (foreign and (prose or summary)):
            break
        end -= 1
    return end
