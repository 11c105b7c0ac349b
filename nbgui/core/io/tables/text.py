"""The reader of delimited text: CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.tables.grid import Grid, TableFile

_OTHER_FORMAT = re.compile(r"\s*(<[!?]|<html|<table|%PDF|\{\\rtf|(\[\s*)?\{\s*\")", re.IGNORECASE)
_SEPARATORS = "\t;|, :"  # Where two fit equally well, the first wins: 1,5;2,5 has two cells.
_SURE_SEPARATOR = re.compile(r"[\t;|]|(?<!\d),|,(?!\d)")
_SAMPLE_LINES = 200
_SINGLY_QUOTED = re.compile(r"^ *'(.*)'$")


def read_delimited(file: TableFile) -> Grid:
    """Return the file's cells, after detecting its separator and quotation mark."""
    with file.lines() as lines:
        sample = [line.lstrip("\ufeff") for line in islice(lines, _SAMPLE_LINES)]
        if "\0" in "".join(sample) or _OTHER_FORMAT.match("".join(sample[:5])):
            raise NbguiError(tr("{name} is damaged or is not a table: save it again as CSV or xlsx.", name=file.name))
        declared = re.fullmatch(r"""\"?sep=([^"'\r\n])\W*""", sample[0], re.IGNORECASE) if sample else None
        if declared:
            sample[0] = ""
        quote = "'" if _has_quoted_cells(sample, "'") and not _has_quoted_cells(sample, '"') else '"'
        separator = declared[1] if declared else _detect_separator(sample, quote)
        parse = _spaced_records if file.verbatim else _records
        records = _checked_quotes(parse(chain(sample, lines), separator, quote), separator, file.name)
        if quote == '"' and "".join(sample).count("'") > 3 * len(sample):  # Both kinds, as when a file is saved again.
            records = ((line, [_SINGLY_QUOTED.sub(r"\1", cell) for cell in row]) for line, row in records)
        grid = file.collect(records)
    return replace(grid, separator=separator)


def _has_quoted_cells(sample: list[str], quote: str) -> bool:
    """Return whether `quote` encloses cells in the sample. An apostrophe, as in 'tis, opens one and never closes it."""
    text = "\n".join(sample)
    opening = rf"(?:^|[\t;|,]) *+{quote}"
    closed = len(re.findall(rf"{opening}[^\n]{{0,300}}?{quote}(?=[\s;|,]|$)", text, re.MULTILINE))
    return closed > 0.9 * len(re.findall(opening, text, re.MULTILINE)) if quote == "'" else closed > 0


def _records(lines: Iterable[str], separator: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number, from 1, on which each record starts, and its cells."""
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines,
        delimiter=separator,
        quotechar=quote,
        skipinitialspace=True,
    )
    start = 1
    for row in reader:
        yield start, row
        start = reader.line_num + 1


def _spaced_records(lines: Iterable[str], separator: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    """Yield what `_records` does, but with the leading spaces that it skips to find a cell's quotation mark."""
    parsed, again = tee(lines)
    read = 0
    for line, row in _records(parsed, separator, quote):
        text, read = next(islice(again, line - read - 1, None)), line
        if separator != " " and (text.startswith(" ") or f"{separator} " in text):
            spaced = next(csv.reader([text], delimiter=separator, quotechar=quote))
            if len(spaced) == len(row):
                row[:] = [each if each.lstrip(" ") == cell else cell for each, cell in zip(spaced, row, strict=True)]
        yield line, row


def _detect_separator(sample: list[str], quote: str) -> str:
    """Return the separator that splits the most lines into the same number of cells."""

    def agreement(separator: str) -> int:
        try:
            rows = [row for _, row in _records(sample, separator, quote) if any(row)]
        except csv.Error:
            return 0
        in_prose = separator in " :"  # These also lie within cells, so they count only where no other would cut.
        widths = Counter(len(row) for row in rows if not (in_prose and any(map(_SURE_SEPARATOR.search, row))))
        agreeing, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        enough = 2 * agreeing > len(rows) or (not in_prose and (agreeing > 1 or width > 2))
        return agreeing if enough else 0

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else next((mark for mark in "\t;|," if mark in "".join(sample[:1])), "\t")


def _checked_quotes(
    records: Iterable[tuple[int, list[str]]], separator: str, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield the records unchanged, raising `NbguiError` where an unclosed quotation mark has swallowed later rows."""
    line, width = 0, 2
    try:
        for line, row in records:
            width = max(width, len(row))
            if "\n" in (whole := "".join(row)) or "\r" in whole:
                swallowed = (part for cell in row for part in cell.splitlines()[1:])
                if any(part.count(separator) >= max(width - 1, 2) for part in swallowed):
                    raise NbguiError(
                        tr("Line {line} of {name} opens a quotation mark and does not close it.", line=line, name=name)
                    )
            yield line, row
    except csv.Error as error:
        raise NbguiError(
            tr("{name} has an endless cell after line {line}: is a quotation mark left open?", name=name, line=line)
        ) from error
