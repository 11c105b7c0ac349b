"""CSV files that a spreadsheet opens correctly, and in which it takes no text for a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

from nbgui.core.base.atomic import atomic_write

_FORMULA = re.compile(r"[\t\r]|\s*[=+@＝＋－＠]|\s*-(?!\d+(\.\d+)?\Z)")


def escape_formula(text: str) -> str:
    """Return the text, after an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    """Return the text without the apostrophe that `escape_formula` put before it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


@contextmanager
def csv_file(path: Path) -> Iterator[TextIO]:
    """Yield a text file that atomically replaces `path`. Its byte-order mark tells Excel that it is UTF-8."""
    with atomic_write(path) as file:
        yield cast(TextIO, codecs.getwriter("utf-8-sig")(file, "backslashreplace"))


def write_rows(path: Path, rows: Iterable[Iterable[str]]) -> None:
    """Write a CSV file, header first, with every cell passed through `escape_formula`."""
    with csv_file(path) as file:
        csv.writer(file).writerows(map(escape_formula, row) for row in rows)
