"""A table that works through Bayes' rule for one row of data, factor by factor."""

from collections.abc import Sequence

from PySide6.QtGui import QColor

from nbgui.core.base.language import tr
from nbgui.core.explain.working import Working
from nbgui.ui.theme import tone
from nbgui.ui.widgets.text_table import Cell, TextTable


class WorkingTable(TextTable):
    """A table with a line for each step from the prior to the posterior, and a column for each class."""

    def __init__(self) -> None:
        super().__init__(tr("Working"))

    def show_working(self, working: Working, classes: Sequence[str], colours: Sequence[QColor]) -> None:
        def cell(row: int, column: int) -> Cell:
            line = working.lines[row]
            fill = None if line.role in ("prior", "factor") else tone("muted", 28)
            text = line.cells[column - 1] if column else line.title
            return Cell(text, line.hint, fill=fill, bold=line.role == "posterior")

        headers = [Cell(""), *(Cell(name, swatch=colour) for name, colour in zip(classes, colours, strict=True))]
        self.show_cells(headers, len(working.lines), cell, stretch=None)
        self.horizontalHeader().setStretchLastSection(True)
