"""Formatting answers as JSON records and as CSV files."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, repeat, takewhile
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats, Rows
from nbgui.core.base.wording import legible, nearby
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.spreadsheet import csv_file, escape_formula
from nbgui.core.models.final_labels import FinalLabels

_MILLION = 10**6
_PROBABILITIES = "probabilities"


class Layout(NamedTuple):
    """The fields of a command's output, in their order. Released ones never change."""

    keys: tuple[str, ...]
    """The keys of a JSON record."""
    columns: tuple[str, ...]
    """The columns of a CSV file. "probabilities" stands for one column for each class."""


PREDICT = Layout(
    ("input", "row", "label", _PROBABILITIES, "unfamiliar"),
    ("input", "row", "label", "confidence", "unfamiliar", _PROBABILITIES, "error"),
)
SORT = Layout(*[("input", "label", "source", "confidence", "unfamiliar")] * 2)


@dataclass(frozen=True, eq=False)
class Chunk:
    """The answers for some consecutive samples."""

    inputs: Sequence[str]
    rows: Rows | None
    """Each sample's row in its data file; None for pictures that are files."""
    probabilities: Floats | None
    """The model's probabilities, of shape (n_samples, n_classes); None in a project's results."""
    final: FinalLabels
    places: Sequence[str] = ()
    """Empty, or where each picture was sorted to."""

    def fields(self) -> Iterator[dict[str, Any]]:
        """Yield every field of each answer, apart from its probabilities."""
        for index, answer in enumerate(self.final.records(self.inputs)):
            if self.places:
                answer["sorted_to"] = escape_formula(legible(nearby(self.places[index])))
            yield answer if self.rows is None else answer | {"row": int(self.rows[index])}


def with_places(chunks: Iterable[Chunk | Skipped], places: Iterable[str]) -> Iterator[Chunk | Skipped]:
    """Yield the chunks, with the places dealt out to their pictures in order."""
    waiting = iter(places)
    for chunk in chunks:
        yield chunk if isinstance(chunk, Skipped) else replace(chunk, places=[*islice(waiting, len(chunk.inputs))])


def records(chunks: Iterable[Chunk | Skipped], classes: Sequence[str], keys: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield a record with those keys for each answer, and one of `input` and `error` for each failure."""
    for chunk in chunks:
        if isinstance(chunk, Skipped):
            yield {"input": legible(chunk.input), "error": chunk.reason}
            continue
        for index, answer in enumerate(chunk.fields()):
            if chunk.probabilities is not None:
                answer[_PROBABILITIES] = dict(zip(classes, chunk.probabilities[index].tolist(), strict=True))
            yield {key: answer[key] for key in keys if key in answer}


def write_csv(chunks: Iterable[Chunk | Skipped], classes: Sequence[str], columns: Sequence[str], path: Path) -> None:
    """Write those columns, with a line for each answer or failure."""
    each_class = [f"P({name})" for name in classes]
    header = [name for column in columns for name in (each_class if column == _PROBABILITIES else [column])]
    with csv_file(path) as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        for chunk in chunks:
            if isinstance(chunk, Skipped):
                writer.writerow({"input": escape_formula(legible(chunk.input)), "error": escape_formula(chunk.reason)})
            else:
                file.write("".join(_lines(chunk, columns)))


def _lines(chunk: Chunk, columns: Sequence[str]) -> Iterator[str]:
    """Yield the chunk's CSV lines. The probabilities are formatted in bulk, and no column after them needs quotes."""
    as_line = csv.writer(SimpleNamespace(write=str)).writerow  # It returns what `write` returns.
    before = list(takewhile(_PROBABILITIES.__ne__, columns))
    after = columns[len(before) + 1 :]
    probabilities = repeat("") if chunk.probabilities is None else _six_places(chunk.probabilities)
    for answer, formatted in zip(chunk.fields(), probabilities, strict=False):
        cells = answer | {
            "input": escape_formula(answer["input"]),
            "label": escape_formula(answer["label"] or ""),
            "confidence": f"{answer['confidence']:.6f}",
            "unfamiliar": "yes" if answer["unfamiliar"] else "no",
        }
        line = as_line([cells.get(column, "") for column in before])
        yield f"{line[:-2]},{formatted}{','.join(cells.get(column, '') for column in after)}\r\n" if formatted else line


def _six_places(probabilities: Floats) -> Iterator[str]:
    """Yield each row as text such as "0.250000,0.750000,". Python's formatting would take minutes over a billion."""
    high, low = np.divmod(np.rint(probabilities * _MILLION).astype(np.int32), 1000)
    first, last = _digits()
    cells = np.empty(high.shape, [("first", first.dtype), ("last", last.dtype)])
    cells["first"], cells["last"] = first[high], last[low]
    return (row.tobytes().decode() for row in cells)


@cache
def _digits() -> tuple[NDArray[np.bytes_], NDArray[np.bytes_]]:
    """Return two lookup tables: the texts "0.000" to "1.000", and the last three places, "000," to "999,"."""
    return np.array([f"{n / 1000:.3f}" for n in range(1001)], "S"), np.array([f"{n:03}," for n in range(1000)], "S")
