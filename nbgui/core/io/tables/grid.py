"""`TableFile` and `Grid`: the input and the output of the reader of every table format."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from json import detect_encoding

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.data.cells import tidy
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

Row = tuple[str, ...]

_RULE = re.compile(r":?[-=]{3,}:?|```\w*")  # What is drawn round a table in plain text.
_ENCODINGS = {
    "cp1252": translatable("Western European ({encoding})"),
    "cp1250": translatable("Central European ({encoding})"),
    "cp1251": translatable("Cyrillic ({encoding})"),
    "gb18030": translatable("Chinese ({encoding})"),
    "cp932": translatable("Japanese ({encoding})"),
    "mac-roman": translatable("Western European, from a Mac ({encoding})"),
}


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's non-empty rows as text, before the header is found. `lines` numbers their lines or sheet rows from 1."""

    rows: list[Row]
    lines: list[int]
    separator: str = ""
    """The delimiter. It is empty unless the file is delimited text."""
    decimal: str = ""
    """The decimal mark, where the format fixes it."""
    notes: tuple[str, ...] = ()
    header: Row | None = None
    """The columns' names, where the format declares them. Then every row is data."""
    categories: frozenset[str] = frozenset()
    """The columns that the format declares to hold categories."""
    missing: frozenset[str] | None = None
    """The only cells that mean "no value", where the format fixes them."""
    originals: dict[int, str] = field(default_factory=dict)
    """The original cells of each row that tidying changed, by line. They are joined by NUL, to save memory."""

    def verbatim(self, line: int, index: int, cell: str) -> str:
        """Return the tidy `cell`, from that line and column, as it was written. In a file's name every space counts."""
        written = self.originals.get(line, "").split("\0")
        return written[index] if index < len(written) and tidy(written[index]) == cell else cell


@dataclass(frozen=True, eq=False)
class TableFile:
    """A table file's bytes, with the options and the progress reporter for reading them."""

    name: str
    content: bytes
    options: ReadOptions
    progress: Progress
    verbatim: bool = False
    """Whether the grid also keeps the cells as they were written."""

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        """Yield the content as lines of text. It is decoded as Unicode, unless the options name another encoding."""
        try:
            encoding = self.options.encoding or detect_encoding(self.content)
            yield io.TextIOWrapper(io.BytesIO(self.content), encoding, newline="")
        except UnicodeError as error:
            raise self._encoding_error() from error

    def collect(self, records: Iterable[tuple[int, Iterable[str]]]) -> Grid:
        """Return a grid of tidy cells from pairs of line number and cells, without empty rows and ruled lines."""
        cached_tidy = lru_cache(2**16)(tidy)  # Equal cells become one string.
        grid, count, reported = Grid([], []), 0, 0
        for line, record in records:
            written = tuple(record)
            row = tuple(map(cached_tidy, written))
            count += len(row) or 1
            if count >= reported:
                self.progress.step(tr("Reading the table"))
                reported = count + 10_000
            check_cells(count)
            if not all(map(_RULE.fullmatch, filter(None, row))):
                grid.rows.append(row)
                grid.lines.append(line)
                if self.verbatim and row != written:
                    grid.originals[line] = "\0".join(written)
        return grid

    def _encoding_error(self) -> AmbiguousError:
        sample = b"".join(islice((line for line in io.BytesIO(self.content) if not line.isascii()), 4))[:2000]
        previews = {codec: sample.decode(codec, "replace") for codec in _ENCODINGS if codec != self.options.encoding}
        readings = tuple(
            Reading(tr(_ENCODINGS[codec], encoding=codec), replace(self.options, encoding=codec), text=text)
            for codec, text in previews.items()
            if "\ufffd" not in text[:-1]
        )
        text = tr(
            "{name} is not {encoding} text, so its encoding is ambiguous: name it (cp1252 for Western European, "
            "gb18030 for Chinese), or save the file as UTF-8.",
            name=self.name,
            encoding=self.options.encoding or "Unicode",
        )
        return AmbiguousError(text, readings, Remedy("encoding"))


def check_cells(count: int) -> None:
    """Raise `NbguiError` if `count` cells are more than a table may have."""
    if count > limits.TABLE_CELLS:
        raise NbguiError(tr("The table has more than the {limit:,} cells allowed.", limit=limits.TABLE_CELLS))


def cell_text(value: object) -> str:
    """Return a typed value as the text of a cell. None is empty, and a list's items are joined by spaces."""
    if isinstance(value, list):
        return " ".join(map(cell_text, value))
    text = "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()
