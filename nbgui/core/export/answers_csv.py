"""Answers as CSV files."""

import csv
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.answers import Answers, Chunk
from nbgui.core.io.spreadsheet import csv_file, inert, write_rows
from nbgui.core.models.final_labels import FinalLabels

_MILLION = 10**6


def write_csv(answers: Answers, path: Path, progress: Progress = SILENT, *, with_source: bool = False) -> None:
    """One line for each picture, row or failure. `with_source` adds a last column that says whose each label is."""
    shares = [f"P({name})" for name in answers.classes]
    with csv_file(path) as file:
        writer = csv.writer(file)
        writer.writerow(
            ["input", "row", "label", "confidence", "unfamiliar", *shares, "error"] + ["source"] * with_source
        )
        for chunk in answers.chunks(progress):
            if isinstance(chunk, Skipped):
                blank = [""] * (4 + len(shares))
                writer.writerow([inert(legible(chunk.input)), *blank, inert(chunk.reason)] + [""] * with_source)
            else:
                file.write("".join(_lines(chunk, with_source)))


def write_final_labels(inputs: Iterable[str], final: FinalLabels, path: Path) -> None:
    """One line for each of `FinalLabels.records`."""
    write_rows(path, chain([["input", "label", "source", "confidence", "unfamiliar"]], _cells(inputs, final)))


def _cells(inputs: Iterable[str], final: FinalLabels) -> Iterator[list[str]]:
    for each in final.records(inputs):
        unfamiliar = "yes" if each["unfamiliar"] else "no"
        yield [each["input"], each["label"] or "", each["source"], f"{each['confidence']:.6f}", unfamiliar]


def _lines(chunk: Chunk, with_source: bool) -> Iterator[str]:
    as_line = csv.writer(SimpleNamespace(write=str)).writerow  # It returns what `write` returns.
    rows = [""] * len(chunk.inputs) if chunk.rows is None else chunk.rows.tolist()
    columns = _cells(chunk.inputs, chunk.final), rows, _six_places(chunk.predictions.probabilities)
    for (name, label, source, *figures), row, shares in zip(*columns, strict=True):
        start = as_line([inert(name), row, inert(label), *figures]).removesuffix("\r\n")
        yield f"{start},{shares},{source}\r\n" if with_source else f"{start},{shares}\r\n"


def _six_places(probabilities: Floats) -> Iterator[str]:
    """Each row as "0.250000,0.750000,". Python's own formatting would take minutes over a billion of them."""
    high, low = np.divmod(np.rint(probabilities * _MILLION).astype(np.int32), 1000)
    first, last = _digits()
    cells = np.empty(high.shape, [("first", first.dtype), ("last", last.dtype)])
    cells["first"], cells["last"] = first[high], last[low]
    return (row.tobytes().decode() for row in cells)


@cache
def _digits() -> tuple[NDArray[np.bytes_], NDArray[np.bytes_]]:
    """A probability up to its third place, by thousandths; and the last three places with a comma."""
    return np.array([f"{n / 1000:.3f}" for n in range(1001)], "S"), np.array([f"{n:03}," for n in range(1000)], "S")
