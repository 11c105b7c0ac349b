"""Reading new samples for a trained model, as its training data was read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped, Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.io.file_pictures import Known, open_pictures
from nbgui.core.io.loading import load_source
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model


def read_rows(model: Model, path: Path, options: ReadOptions, progress: Progress) -> tuple[Source, tuple[str, ...]]:
    """A data file's samples as the model needs them, and sentences on what it cannot use in them."""
    options = options if model.input_frame else replace(options, read_as="table")
    return model.accept(load_source(path, options, progress, model.input_frame, model.conventions))


def read_pictures(
    model: Model, paths: Sequence[Path], progress: Progress = SILENT
) -> tuple[Pictures, tuple[Skipped, ...]]:
    """The picture files that can be read, in order, and the reason that each of the others cannot."""
    return open_pictures(paths, progress, known=Known(conventions=model.conventions))
