"""Tables that list picture files, each with its label."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.cells import is_value, name_key
from nbgui.core.io.annotations import is_annotations, read_annotations
from nbgui.core.io.formats import read_grid
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.spreadsheet import unescape_formula
from nbgui.core.io.tables.grid import Grid
from nbgui.core.io.tables.layout import TableLayout, find_layout
from nbgui.core.io.tool_tables import in_usual_form

ANY_CLASS = "*"
"""In the column `not`, this says that a picture is none of the classes."""
_SAMPLE_ROWS = 2000


class LabelRow(NamedTuple):
    """One row of a table of labels."""

    file: str
    label: str
    rejected: str = ""
    """The column `not`: a class that the picture is not, or `ANY_CLASS`."""


def read_foreign(path: Path, options: ReadOptions, progress: Progress) -> tuple[Grid | None, bool]:
    """Return the cells of a table or of annotations, and whether they are in another tool's format.

    A file that only has the suffix of annotations gives no cells.
    """
    if is_annotations(path):
        return read_annotations(path, options, progress), True
    converted = in_usual_form(grid := read_grid(path, options, progress, verbatim=True), path, options, progress)
    return converted or grid, converted is not None


def read_label_table(
    path: Path, options: ReadOptions = ReadOptions(), progress: Progress = SILENT
) -> list[LabelRow] | None:
    """Return the rows under the headings `file`, `label` and perhaps `not`, or of a table of two columns and no header.

    A label may be empty. Labels have been through `cells.tidy`, and file names are as they were written.
    A file in another tool's format gives None: `labelling.from_tables` reads those.
    """
    grid, is_foreign = (None, True) if is_annotations(path) else read_foreign(path, options, progress)
    if grid is None or (is_foreign and "not" not in map(name_key, grid.header or ())):
        return None
    rows = [grid.header] if grid.header else grid.rows
    start = next((place for place, row in enumerate(rows) if {"file", "label"} <= set(map(name_key, row))), None)
    if start is None:
        if grid.header or not rows or any(len(row) != 2 or not Path(row[0]).suffix for row in rows):
            raise NbguiError(tr("{name} needs the columns “file” and “label”.", name=path.name))
        numbered = zip(grid.lines, rows, strict=True)
        return [
            LabelRow(unescape_formula(grid.verbatim(line, 0, file)), unescape_formula(label))
            for line, (file, label) in numbered
        ]
    if start + (not grid.header) == len(grid.rows):
        return []
    layout = find_layout(_from_row(grid, start), path.name, progress, headed=True)
    places = {name_key(name): place for place, name in enumerate(layout.header or ())}
    names = (map(unescape_formula, layout.columns[places[name]]) for name in ("label", "not") if name in places)
    return [LabelRow(*cells) for cells in zip(_verbatim(grid, layout, places["file"]), *names, strict=True) if cells[0]]


def read_listing(
    path: Path, is_file: Callable[[str], bool], options: ReadOptions, progress: Progress
) -> tuple[TableLayout, Callable[[int], list[str]]] | None:
    """Return the layout of a table in which some cells name files, or None. Those cells show where its rows begin.

    With the table comes a function that returns the cells of a column as they were written.
    """
    grid = read_foreign(path, options, progress)[0]
    if grid is None or not any(
        any(map(is_file, row[:30])) for row in grid.rows[:50] + grid.rows[:: 1 + len(grid.rows) // _SAMPLE_ROWS]
    ):
        return None
    layout = find_layout(grid, path.name, progress)
    if layout.header and not grid.header and any(is_file(cell) and not is_value(cell) for cell in layout.header):
        columns = [[first, *column] for first, column in zip(layout.header, layout.columns, strict=True)]
        above = grid.lines[grid.lines.index(layout.lines[0]) - 1]
        layout = replace(layout, header=None, columns=columns, lines=[above, *layout.lines])
    plain = replace(layout, columns=[list(map(unescape_formula, column)) for column in layout.columns])
    return plain, partial(_verbatim, grid, layout)


def _verbatim(grid: Grid, layout: TableLayout, column: int) -> list[str]:
    cells = zip(layout.lines, layout.columns[column], strict=True)
    return [cell and unescape_formula(grid.verbatim(line, layout.places[column], cell)) for line, cell in cells]


def _from_row(grid: Grid, start: int) -> Grid:
    return replace(grid, rows=grid.rows[start:], lines=grid.lines[start:])
