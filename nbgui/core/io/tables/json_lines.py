"""The reader of JSON Lines files: one object a line, whose keys are the columns."""

import json
import re
from dataclasses import replace

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.data.cells import tidy
from nbgui.core.io.tables.grid import Grid, TableFile, cell_text

_SKIPPED_LINE = re.compile(r"$|#|//|```")  # An empty line, a comment or a fence.


def read_json_lines(file: TableFile) -> Grid:
    keys: dict[str, object] = {}

    def cells(line: str, number: int) -> list[str]:
        try:
            record = json.loads(line)
            keys.update(dict.fromkeys(record.keys()))
            return [cell_text(record.get(key)) for key in keys]
        except (ValueError, AttributeError, RecursionError) as error:
            text = tr("Line {line} of {name} is not a JSON object, or is cut short.", line=number, name=file.name)
            raise NbguiError(text) from error

    with file.lines() as lines:
        filled = ((number, line.lstrip("\ufeff").strip(" \t\r\n,[]")) for number, line in enumerate(lines, 1))
        grid = file.collect((number, cells(line, number)) for number, line in filled if not _SKIPPED_LINE.match(line))
    return replace(grid, header=tuple(tidy(cell_text(key)) for key in keys), decimal=".")
