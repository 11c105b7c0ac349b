"""Answers as a CSV file that a spreadsheet opens correctly."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from nbgui.core.base.atomic import replacing
from nbgui.core.export.answers import Answers
from nbgui.core.io.spreadsheet import inert, write_rows
from nbgui.core.models.final_labels import FinalLabels


def write_csv(answers: Answers, path: Path) -> None:
    """One line for each picture, row or failure. The byte-order mark is what tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        ["input", "row", "label", "confidence", "unfamiliar", *(f"P({c})" for c in answers.classes), "error"]
    )
    for record in answers.records():
        if "error" in record:
            cells = ["", "", "", "", *("" for _ in answers.classes), inert(record["error"])]
        else:
            shares = record["probabilities"].values()
            verdict = [inert(record["label"] or ""), f"{max(shares):.6f}", "yes" if record["unfamiliar"] else "no"]
            cells = [record.get("row", ""), *verdict, *(f"{share:.6f}" for share in shares), ""]
        writer.writerow([inert(record["input"]), *cells])
    with replacing(path) as file:
        file.write(text.getvalue().encode("utf-8-sig", "backslashreplace"))


def write_final_labels(inputs: Iterable[str], final: FinalLabels, path: Path) -> None:
    """One line for each of `FinalLabels.records`."""
    lines = (
        [each["input"], each["label"] or "", each["source"], f"{each['confidence']:.6f}", _yes_no(each["unfamiliar"])]
        for each in final.records(inputs)
    )
    write_rows(path, [["input", "label", "source", "confidence", "unfamiliar"], *lines])


def _yes_no(flag: bool) -> str:
    return "yes" if flag else "no"
