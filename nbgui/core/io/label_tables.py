"""Tables that give each picture file a label."""

from dataclasses import replace
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.cells import name_key
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.spreadsheet import inert
from nbgui.core.io.tables.layout import find_layout
from nbgui.core.io.tables.rows import read_grid


def read_label_table(
    path: Path, options: ReadOptions = ReadOptions(), progress: Progress = SILENT
) -> list[tuple[str, str]]:
    """The cells under `file` and `label`, row by row; or the only two columns of a table with no header.

    A label may be empty. Cells have been through `cells.tidy`, so compare file names after that too.
    """
    grid = read_grid(path, options, progress)
    start = next((place for place, row in enumerate(grid.rows) if {"file", "label"} <= set(map(name_key, row))), None)
    if start is None:
        if not grid.rows or any(len(row) != 2 or not Path(row[0]).suffix for row in grid.rows):
            raise NbguiError(tr("{name} needs the columns “file” and “label”.", name=path.name))
        return [(_as_typed(file), _as_typed(label)) for file, label in grid.rows]
    if start == len(grid.rows) - 1:
        return []
    layout = find_layout(replace(grid, rows=grid.rows[start:], lines=grid.lines[start:]), path.name, progress, True)
    columns = dict(zip(map(name_key, layout.header or ()), layout.columns, strict=True))
    return [
        (_as_typed(file), _as_typed(label))
        for file, label in zip(columns["file"], columns["label"], strict=True)
        if file
    ]


def _as_typed(cell: str) -> str:
    """Without the apostrophe that an export puts before what a spreadsheet would take for a formula."""
    return cell[1:] if inert(cell[1:]) == cell else cell
