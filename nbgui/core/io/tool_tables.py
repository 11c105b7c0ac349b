"""Tables that other tools export, brought into the usual form: one column that names the picture, and its labels."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.data.cells import name_key, tidy
from nbgui.core.io.formats import read_grid
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_types import PICTURE_SUFFIXES, suffix_of
from nbgui.core.io.tables.grid import Grid, Row, TableFile

Record = dict[str, str]
"""One row, by its columns' names."""

_TITLE_ROWS = 10
_FOLDER_COLUMNS = "relativepath", "folder", "subfolder", "directory", "dir"
_FILE_COLUMNS = "file", "filename", "image", "imagename"
_BOOKKEEPING = {
    *("annotationid", "annotator", "createdat", "updatedat", "id", "leadtime", "agreement"),  # Label Studio's
    *("relativepath", "rootfolder", "datetime", "deleteflag", "imagequality", "utcoffset"),  # Timelapse's
}
_UNJUDGED = "unclassified", "unknown"


def in_usual_form(grid: Grid, path: Path, options: ReadOptions, progress: Progress) -> Grid | None:
    """Return the grid with a first column `file`, if it is from Label Studio, Timelapse or Camtrap DP; else None.

    Any table that has the folder and the name of each picture in two columns counts as Timelapse's.
    """
    for start, header in _possible_headers(grid):
        names, records = {name_key(name): name for name in header}, _records(grid, header, start)
        folder, file = (
            next((names[key] for key in keys if key in names), "") for keys in (_FOLDER_COLUMNS, _FILE_COLUMNS)
        )
        if {"annotationid", "annotator"} <= names.keys():
            rows = _label_studio(records)
        elif {"mediaid", "observationtype"} <= names.keys():
            rows = _camtrap(map(_by_key, records), path, options, progress)
        elif folder and file:
            rows = (_with_file(_joined(each[folder], each[file]), each, file) for each in records)
        else:
            continue
        table = list(rows)
        made = TableFile(path.name, b"", options, progress, True).collect(enumerate(map(dict.values, table), 1))
        return replace(made, header=tuple(table[0]), separator=grid.separator) if table else None
    return None


def without_upload_prefix(cell: str) -> str:
    """Return a picture's path without the eight hex digits that Label Studio puts before an uploaded file's name."""
    return re.sub(r"(^|/)[\da-f]{8}-(?=[^/]+$)", r"\1", cell)


def address_path(address: str) -> str:
    """Return the path within the address that Label Studio gives a picture."""
    return unquote(re.sub(r".*\?d=|\?.*", "", address))


def result_labels(results: Iterable[dict[str, Any]]) -> list[str]:
    """Return the distinct choices and kinds of box in the values of Label Studio's results."""
    lists = (each for result in results for key, each in result.items() if key.endswith(("labels", "choices")))
    return list(dict.fromkeys(str(label) for each in lists for label in each))


def _possible_headers(grid: Grid) -> Iterable[tuple[int, Row]]:
    """Return each row that may be the header, under any title, after the index of the row below it."""
    return [(0, grid.header)] if grid.header else enumerate(grid.rows[:_TITLE_ROWS], 1)


def _records(grid: Grid, header: Row, start: int) -> Iterator[Record]:
    for line, row in zip(grid.lines[start:], grid.rows[start:], strict=True):
        cells = [grid.verbatim(line, place, cell) for place, cell in enumerate(row)]
        yield {name: cells[place] if place < len(cells) else "" for place, name in enumerate(header)}


def _by_key(record: Record) -> defaultdict[str, str]:
    return defaultdict(str, {name_key(name): tidy(cell) for name, cell in record.items()})


def _joined(folder: str, name: str) -> str:
    folder = folder.strip().rstrip("/\\")
    return f"{folder}/{name}" if folder and name and not re.search(r"[/\\]", name) else name


def _with_file(file: str, record: Record, file_column: str) -> Record:
    left_out = _BOOKKEEPING | {name_key(file_column), "file"}
    return {"file": file} | {name: cell for name, cell in record.items() if name_key(name) not in left_out}


def _label_studio(records: Iterable[Record]) -> Iterator[Record]:
    """Yield a row for each annotation, and a further one for each further choice or kind of box in it."""
    column = None
    for record in records:
        addresses = {name: address_path(cell) for name, cell in record.items()}
        column = column or next((name for name, cell in addresses.items() if suffix_of(cell) in PICTURE_SUFFIXES), None)
        if column:
            values = {name: _results(cell) for name, cell in _with_file("", record, column).items()}
            for turn in range(max(map(len, values.values()))):
                row = {name: each[min(turn, len(each) - 1)] for name, each in values.items()}
                yield row | {"file": addresses[column]}


def _results(cell: str) -> list[str]:
    """Return the labels in one of Label Studio's cells, which holds JSON unless there is one plain choice."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if cell.lstrip().startswith(("{", "[")):
            return result_labels(parsed if isinstance(parsed := json.loads(cell), list) else [parsed]) or [""]
    return [cell]


def _camtrap(observations: Iterable[Record], path: Path, options: ReadOptions, progress: Progress) -> Iterator[Record]:
    """Yield the observations with their files from `media.csv`. One of an event is of all the media within its time."""
    media_file = next((each for each in path.parent.iterdir() if each.stem.lower() == "media" and each.is_file()), None)
    if media_file is None:
        raise NbguiError(tr("{name} names its pictures through media.csv, which is not beside it.", name=path.name))
    grid = read_grid(media_file, options, progress, verbatim=True)
    headers = (each for each in _possible_headers(grid) if {"mediaid", "filepath"} <= {*map(name_key, each[1])})
    if (header := next(headers, None)) is None:
        raise NbguiError(tr("{name} needs the columns “mediaID” and “filePath”.", name=media_file.name))
    media = [*map(_by_key, _records(grid, header[1], header[0]))]
    files, during = {each["mediaid"]: each["filepath"] for each in media}, _media_during(media)
    for each in observations:
        label = each["scientificname"] or ("" if each["observationtype"] in _UNJUDGED else each["observationtype"])
        for key in [each["mediaid"]] if each["mediaid"] else during(each):
            yield {"file": files.get(key, key), "label": label}


def _media_during(media: Iterable[Record]) -> Callable[[Record], list[str]]:
    """Return a function that gives the ids of the media from an observation's deployment and time."""
    timed = sorted((each["deploymentid"], _seconds(each["timestamp"]), each["mediaid"]) for each in media)

    def during(event: Record) -> list[str]:
        start, end = ((event["deploymentid"], _seconds(event[key])) for key in ("eventstart", "eventend"))
        first, last = (
            bisect_left(timed, start, key=lambda each: each[:2]),
            bisect_right(timed, end, key=lambda each: each[:2]),
        )
        return [each[2] for each in timed[first:last]] if start[1] and end[1] else []

    return during


def _seconds(timestamp: str) -> float:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(timestamp).timestamp()
    return 0
