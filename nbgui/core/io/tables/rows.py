"""The cells of a delimited text file or a spreadsheet, row by row and as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from json import detect_encoding
from pathlib import Path
from typing import TYPE_CHECKING

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.data.cells import find_spelling, tidy
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

Row = tuple[str, ...]

_SHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMAT = re.compile(r"\s*(<[!?]|<html|<table|%PDF|\{\\rtf|(\[\s*)?\{\s*\")", re.IGNORECASE)
_SEPARATORS = "\t;|, :"  # Where two fit equally well, the first wins: 1,5;2,5 has two cells.
_SURE_SEPARATOR = re.compile(r"[\t;|]|(?<!\d),|,(?!\d)")
_SAMPLE_LINES = 200
_RULE = re.compile(r":?[-=]{3,}:?|```\w*")  # What is drawn round a table in plain text.
_OFFERED = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "mac-roman": "Western European, from a Mac",
}


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that hold anything, and the line or sheet row, from 1, of each."""

    rows: list[Row]
    lines: list[int]
    separator: str = ""
    """Empty for a spreadsheet."""
    decimal: str = ""
    """A spreadsheet's decimal mark; a text file's is left to its cells."""
    notes: tuple[str, ...] = ()


def read_grid(path: Path, options: ReadOptions, progress: Progress) -> Grid:
    """A spreadsheet is known by its content, because programs save text as .xls and people rename files."""
    try:
        if path.stat().st_size > limits.TABLE_FILE_BYTES:
            raise NbguiError(f"{path.name} is larger than the {limits.TABLE_FILE_BYTES >> 20} MB allowed for a table.")
        content = path.read_bytes()
    except OSError as error:
        raise NbguiError(f"Could not read {path}: {error.strerror or error}.") from error
    if content.startswith(_SHEET_SIGNATURES):
        return _read_workbook(content, path.name, progress)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), options.encoding or detect_encoding(content), newline="")
    except LookupError as error:
        raise NbguiError(f"There is no encoding called {options.encoding}: try utf-8, utf-16 or cp1252.") from error
    try:
        return _read_text(text, path.name, progress)
    except UnicodeError as error:
        raise _encoding_error(content, path.name, options) from error


def _read_text(lines: Iterator[str], name: str, progress: Progress) -> Grid:
    sample = [line.lstrip("\ufeff") for line in islice(lines, _SAMPLE_LINES)]
    if "\0" in "".join(sample) or _OTHER_FORMAT.match("".join(sample[:5])):
        raise NbguiError(f"{name} is damaged or is not a table: save it again as CSV or xlsx.")
    declared = re.fullmatch(r'"?sep=([^"\r\n])\W*', sample[0], re.IGNORECASE) if sample else None
    if declared:
        sample[0] = ""
    separator = declared[1] if declared else _separator(sample)
    return replace(_collect(_split(chain(sample, lines), separator, name), progress), separator=separator)


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )
    start = 1
    for row in reader:
        yield start, row
        start = reader.line_num + 1


def _separator(sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""

    def agreement(separator: str) -> int:
        try:
            rows = [row for _, row in _records(sample, separator) if any(row)]
        except csv.Error:
            return 0
        in_prose = separator in " :"  # These also lie within cells, so they count only where no other would cut.
        widths = Counter(len(row) for row in rows if not (in_prose and any(map(_SURE_SEPARATOR.search, row))))
        agreeing, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        enough = 2 * agreeing > len(rows) or (not in_prose and (agreeing > 1 or width > 2))
        return agreeing if enough else 0

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else next((mark for mark in "\t;|," if mark in "".join(sample[:1])), "\t")


def _split(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    line, width = 0, 2
    try:
        for line, row in _records(lines, separator):
            width = max(width, len(row))
            if "\n" in (whole := "".join(row)) or "\r" in whole:
                swallowed = (part for cell in row for part in cell.splitlines()[1:])
                if any(part.count(separator) >= max(width - 1, 2) for part in swallowed):
                    raise NbguiError(f"Line {line} of {name} opens a quotation mark and does not close it.")
            yield line, row
    except csv.Error as error:
        raise NbguiError(f"{name} has an endless cell after line {line}: is a quotation mark left open?") from error


def _collect(records: Iterable[tuple[int, Iterable[str]]], progress: Progress) -> Grid:
    shared = lru_cache(2**16)(tidy)  # Equal cells become one string.
    grid, count, reported = Grid([], []), 0, 0
    for line, record in records:
        row = tuple(map(shared, record))
        count += len(row) or 1
        if count >= reported:
            progress.step("Reading the table")
            reported = count + 10_000
        if count > limits.TABLE_CELLS:
            raise NbguiError(f"The table has more than the {limits.TABLE_CELLS:,} cells allowed.")
        if not all(map(_RULE.fullmatch, filter(None, row))):
            grid.rows.append(row)
            grid.lines.append(line)
    return grid


def _read_workbook(content: bytes, name: str, progress: Progress) -> Grid:
    """The first visible sheet that holds a table and not just a few remarks."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    best, chosen = Grid([], []), ""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            wanted = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == wanted]
            for title in names:
                grid = _read_sheet(book.get_sheet_by_name(title), progress)
                if _area(grid) > _area(best):
                    best, chosen = grid, title
                if _area(best) >= 24:
                    break
    except CalamineError as error:
        raise NbguiError(
            f"{name} is damaged, locked with a password, or no spreadsheet ({ascii(str(error))[1:-1][:120]})."
        ) from error
    return replace(best, notes=(f"Read the sheet “{chosen}”, one of {len(names)}.",)) if len(names) > 1 else best


def _area(grid: Grid) -> float:
    """The filled cells, where a line of prose counts for little."""
    filled = (len(row) - row.count("") for row in grid.rows[:_SAMPLE_LINES])
    return sum(count if count > 1 else 0.01 for count in filled)


def _read_sheet(sheet: "CalamineSheet", progress: Progress) -> Grid:
    """Numbers are written as a spreadsheet shows them, to 15 digits, with the mark of any that were typed as text."""
    if not sheet.height:
        return Grid([], [])
    typed = (tidy(cell) for row in islice(sheet.iter_rows(), _SAMPLE_LINES) for cell in row if isinstance(cell, str))
    decimal = find_spelling(list(typed)).decimal or "."

    def text(value: object) -> str:
        return f"{value:.15g}".replace(".", decimal) if isinstance(value, float) else str(value)

    return replace(_collect(enumerate((map(text, row) for row in sheet.iter_rows()), 1), progress), decimal=decimal)


def _encoding_error(content: bytes, name: str, options: ReadOptions) -> AmbiguousError:
    sample = b"".join(islice((line for line in io.BytesIO(content) if not line.isascii()), 4))[:2000]
    previews = {codec: sample.decode(codec, "replace") for codec in _OFFERED if codec != options.encoding}
    readings = tuple(
        Reading(f"{_OFFERED[codec]} ({codec})", replace(options, encoding=codec), text=text)
        for codec, text in previews.items()
        if "\ufffd" not in text[:-1]
    )
    return AmbiguousError(
        f"{name} is not {options.encoding or 'Unicode'} text, so its encoding is ambiguous: "
        "name it with --encoding (cp1252 for Western European), or save the file as UTF-8.",
        readings,
    )
