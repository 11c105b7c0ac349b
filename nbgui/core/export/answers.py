"""Classifying the user's files: pictures, folders, and the rows of arrays and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Skipped, Source
from nbgui.core.io.folders import find_pictures
from nbgui.core.io.inputs import read_pictures, read_rows
from nbgui.core.io.loading import is_data_file
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model
from nbgui.core.models.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Batch:
    """The rows of one data file or, where `file` is None, all the picture files."""

    file: str | None
    source: Source
    predictions: Predictions
    inputs: tuple[str, ...] = ()
    """Each picture file's name, as it was given."""
    remarks: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return "Picture files" if self.file is None else Path(self.file).name


@dataclass(frozen=True, eq=False)
class Answers:
    classes: tuple[str, ...]
    inputs: tuple[str, ...]
    """Every file in the order given, with folders opened out."""
    batches: tuple[Batch, ...]
    skipped: tuple[Skipped, ...]

    def records(self) -> Iterator[dict[str, Any]]:
        """What `nbgui predict --json` prints: one record for each picture, row or failure, in input order."""
        reasons = {skipped.input: skipped.reason for skipped in self.skipped}
        files = {batch.file: batch for batch in self.batches}
        pictures = {name: row for row, name in enumerate(files[None].inputs)} if None in files else {}
        for name in self.inputs:
            given = {"input": legible(name)}
            if name in reasons:
                yield {**given, "error": reasons[name]}
            elif name in pictures:
                yield {**given, **self._answer(files[None].predictions, pictures[name])}
            else:
                for row in range(len(files[name].source)):
                    yield {**given, "row": row, **self._answer(files[name].predictions, row)}

    def _answer(self, predictions: Predictions, row: int) -> dict[str, Any]:
        label = predictions.labels[row]
        return {
            "label": self.classes[label] if label >= 0 else None,
            "probabilities": dict(zip(self.classes, predictions.probabilities[row].tolist(), strict=True)),
            "unfamiliar": bool(predictions.unfamiliar[row]),
        }


def classify(
    model: Model,
    inputs: Sequence[str | PathLike[str]],
    options: ReadOptions = ReadOptions(),
    progress: Progress = SILENT,
) -> Answers:
    """Classify every picture, folder and data file.

    One that cannot be read is skipped, with its reason; but a data file given alone is refused.
    """
    names, skipped = _open_folders(inputs, progress) if model.input_frame else ([*map(str, inputs)], [])
    unusable = {failure.input for failure in skipped}
    batches, picture_names = [], []
    for name in dict.fromkeys(names):
        if name in unusable:
            continue
        if is_data_file(Path(name)):
            try:
                source, remarks = read_rows(model, Path(name), options, progress)
                batches.append(Batch(name, source, model.predict(source, progress), remarks=remarks))
            except NbguiError as error:
                if len(names) == 1:
                    raise
                skipped.append(Skipped(name, str(error)))
        elif model.input_frame:
            picture_names.append(name)
        else:
            skipped.append(Skipped(name, "This model classifies the rows of a table, and this is not a table file."))
    if picture_names:
        pictures, failures = read_pictures(model, [Path(name) for name in picture_names], progress)
        failed = {failure.input: failure for failure in failures}
        skipped += [replace(failed[str(Path(name))], input=name) for name in picture_names if str(Path(name)) in failed]
        read = tuple(name for name in picture_names if str(Path(name)) not in failed)
        if read:
            batches.insert(0, Batch(None, pictures, model.predict(pictures, progress), read))
    return Answers(model.classes, tuple(names), tuple(batches), tuple(skipped))


def _open_folders(inputs: Sequence[str | PathLike[str]], progress: Progress) -> tuple[list[str], list[Skipped]]:
    names: list[str] = []
    skipped = []
    for name in map(str, inputs):
        found = [str(path) for path in find_pictures([Path(name)], progress)] if Path(name).is_dir() else [name]
        if not found:
            skipped.append(Skipped(name, "The folder holds no pictures."))
        names += found or [name]
    return names, skipped
