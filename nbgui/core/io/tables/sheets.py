"""The reader of spreadsheets, in Excel's formats and OpenDocument."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.data.cells import find_spelling, tidy
from nbgui.core.io.tables.grid import Grid, TableFile

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_SAMPLE_ROWS = 200

_Merges = list[tuple[tuple[int, int], tuple[int, int]]]


def read_workbook(file: TableFile) -> Grid:
    """Return the first visible sheet that holds a table and not just a few remarks, or else the fullest."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    best, chosen = Grid([], []), ""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(file.content)) as book:
            wanted = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == wanted]
            for title in names:
                grid = _read_sheet(*_load_sheet(book, title), file)
                if _filled_cells(grid) > _filled_cells(best):
                    best, chosen = grid, title
                if _filled_cells(best) >= 24:
                    break
    except CalamineError as error:
        text = tr(
            "{name} is damaged, locked with a password, or no spreadsheet ({reason}).",
            name=file.name,
            reason=ascii(str(error))[1:-1][:120],
        )
        raise NbguiError(text) from error
    note = tr("Read the sheet “{name}”, one of {count}.", name=chosen, count=len(names))
    return replace(best, notes=(note,)) if len(names) > 1 else best


def _filled_cells(grid: Grid) -> float:
    """Count the filled cells near the top. A row of one cell, which is probably prose, counts for little."""
    filled = (len(row) - row.count("") for row in grid.rows[:_SAMPLE_ROWS])
    return sum(count if count > 1 else 0.01 for count in filled)


def _load_sheet(book: "CalamineWorkbook", title: str) -> tuple["CalamineSheet", _Merges]:
    """Return a sheet and the corners of its merged cells, which calamine cannot read from OpenDocument files."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _read_sheet(sheet: "CalamineSheet", merged: _Merges, file: TableFile) -> Grid:
    """Return a sheet as text. Numbers get 15 digits, as in a spreadsheet, and the decimal mark of any typed as text."""
    if not sheet.height:
        return Grid([], [])
    typed = (tidy(cell) for row in islice(sheet.iter_rows(), _SAMPLE_ROWS) for cell in row if isinstance(cell, str))
    decimal = find_spelling(list(typed)).decimal or "."

    def text(value: object) -> str:
        return f"{value:.15g}".replace(".", decimal) if isinstance(value, float) else str(value)

    return replace(file.collect(enumerate((map(text, row) for row in _unmerged(sheet, merged)), 1)), decimal=decimal)


def _unmerged(sheet: "CalamineSheet", merged: _Merges) -> Iterator[list]:
    """Yield the rows, with a merged cell's value repeated in each non-empty row that it spans."""
    left = sheet.start[1] if sheet.start else 0  # Rows are given from the sheet's top, but from its first used column.
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merged:
        merges.setdefault(top, []).append((column - left, bottom))
    spanning: dict[int, tuple[object, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        cells: list = row
        if spanning and any(cell != "" for cell in row):
            spanning = {column: span for column, span in spanning.items() if span[1] >= number}
            for column, (value, _) in spanning.items():
                cells[column] = value
        spanning |= {column: (row[column], end) for column, end in merges.get(number, ()) if 0 <= column < len(row)}
        yield cells
