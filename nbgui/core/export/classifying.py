"""Classifying what the user gives: pictures in files or in memory, folders, and the rows of arrays and tables."""

import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from nbgui.core.base.errors import NbguiError, Note
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.answers import Answers, Batch
from nbgui.core.io.folders import find_pictures
from nbgui.core.io.inputs import as_image, file_for, read_pictures, read_rows
from nbgui.core.io.loading import is_data_file
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model

if TYPE_CHECKING:
    from PIL.Image import Image

Input: TypeAlias = "str | os.PathLike[str] | Image | np.ndarray"

_HELD_PROBABILITIES = 2**24
"""The most probabilities that are kept in memory for the rows of data files. The rest are computed as they are read."""


def classify(
    model: Model,
    inputs: "Input | Iterable[Input]",
    options: ReadOptions = ReadOptions(),
    progress: Progress = SILENT,
) -> Answers:
    """Classify pictures, folders of pictures, and the rows of data files.

    An input that cannot be read is skipped, with its reason. A data file that is given alone and cannot be read raises
    `NbguiError`, as does a value that is neither a path nor a picture.

    Parameters
    ----------
    model : Model
        A model from `train` or `load_model`.
    inputs : path, PIL image or uint8 array, or an iterable of them
        A path names a picture, a folder or a data file. An array is one picture, of shape (height, width) or
        (height, width, channels), with 1, 3 or 4 channels.
    options : ReadOptions, default ReadOptions()
        How to read data files.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Answers
        The answers in input order, to read with `records()` or to export with `write_csv` and `copy_to`.
    """
    names, images, skipped = _name_inputs(model, _listed(inputs), progress)
    unusable = {failure.input for failure in skipped}
    batches, picture_names, budget = [], [], _HELD_PROBABILITIES
    for name in dict.fromkeys(names):
        if name in unusable:
            continue
        if name not in images and is_data_file(Path(name)):
            try:
                batches.append(_classify_rows(model, name, options, budget, progress))
                budget -= len(batches[-1].source) * len(model.classes)
            except NbguiError as error:
                if len(names) == 1:
                    raise
                skipped.append(Skipped(name, Note(str(error), *error.remedies)))
        elif model.input_frame:
            picture_names.append(name)
        else:
            reason = tr("This model classifies the rows of a table, and this is not a table file.")
            skipped.append(Skipped(name, reason))
    pictures, failures = _classify_pictures(model, picture_names, images, progress)
    return Answers(model, tuple(names), (*pictures, *batches), (*skipped, *failures))


def _listed(inputs: object) -> list[object]:
    is_pixels = isinstance(inputs, np.ndarray) and (inputs.dtype.kind not in "OU" or not inputs.ndim)
    several = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | os.PathLike) and not is_pixels
    return list(inputs) if several else [inputs]  # type: ignore[call-overload]


def _name_inputs(
    model: Model, inputs: Sequence[object], progress: Progress
) -> tuple[list[str], dict[str, "Image"], list[Skipped]]:
    """Return the inputs' names, with folders expanded; the images in memory, by name; and the empty folders."""
    names, images, skipped = [], {}, []
    for index, given in enumerate(inputs):
        if not isinstance(given, str | os.PathLike):
            names.append(f"<picture {index}>")
            images[names[-1]] = as_image(given)
        elif model.input_frame and os.path.isdir(given):  # noqa: PTH112 (Path("") would be the working folder.)
            found = [str(path) for path in find_pictures([Path(given)], progress)]
            if not found:
                skipped.append(Skipped(str(os.fspath(given)), tr("The folder holds no pictures.")))
            names += found or [str(os.fspath(given))]
        else:
            names.append(str(os.fspath(given)))
    return names, images, skipped


def _classify_rows(model: Model, name: str, options: ReadOptions, budget: int, progress: Progress) -> Batch:
    """Return a data file's batch, with its predictions only if they hold at most `budget` probabilities."""
    source, remarks = read_rows(model, Path(name), options, progress)
    if len(source) * len(model.classes) <= budget:
        return Batch(name, source, model.predict(source, progress), remarks=remarks)
    model.predict(source.take(np.arange(len(source))[:1]))  # If the model refuses this kind of sample, it does so now.
    return Batch(name, source, None, remarks=remarks)


def _classify_pictures(
    model: Model, names: Sequence[str], images: Mapping[str, "Image"], progress: Progress
) -> tuple[list[Batch], list[Skipped]]:
    """Return a list of one batch, or of none if no picture can be read, and the pictures that cannot be read."""
    if not names:
        return [], []
    with ExitStack() as stack:
        paths, skipped = {name: Path(name) for name in names}, []
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="nbgui-")) if images else "")
        for number, (name, image) in enumerate(images.items()):
            try:
                paths[name] = file_for(image, folder / str(number))
            except NbguiError as error:
                del paths[name]
                skipped.append(Skipped(name, str(error)))
        pictures, failures = read_pictures(model, list(paths.values()), progress)
        reasons = {failure.input: failure.reason for failure in failures}
        skipped += [Skipped(name, reasons[str(path)]) for name, path in paths.items() if str(path) in reasons]
        read = tuple(name for name, path in paths.items() if str(path) not in reasons)
        batches = [Batch(None, pictures, model.predict(pictures, progress), read)] if read else []
        weakref.finalize(pictures, stack.pop_all().close)  # `copy_to` needs the files of pictures that were in memory.
        return batches, skipped
