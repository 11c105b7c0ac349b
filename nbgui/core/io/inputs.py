"""Reading new samples for a trained model, as its training data was read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped, Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.data.resizing import to_image
from nbgui.core.io.file_pictures import Known, open_pictures
from nbgui.core.io.loading import load_source
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model

if TYPE_CHECKING:
    from PIL.Image import Image

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
_TIFF_MODES = ("CMYK", "F", "I", "I;16B", "I;16L", "LAB")


def read_rows(model: Model, path: Path, options: ReadOptions, progress: Progress) -> tuple[Source, tuple[str, ...]]:
    """Return a data file's samples as the model needs them, and notes on what it cannot use in them."""
    options = options if model.input_frame else replace(options, read_as="table")
    return model.accept(load_source(path, options, progress, model.input_frame, model.conventions))


def read_pictures(
    model: Model, paths: Sequence[Path], progress: Progress = SILENT
) -> tuple[Pictures, tuple[Skipped, ...]]:
    """Return the picture files that can be read, in order, and the reason that each of the others cannot."""
    return open_pictures(paths, progress, known=Known(conventions=model.conventions))


def as_image(picture: object) -> "Image":
    """Return a PIL image as it is, or the image in a `uint8` array. Anything else is refused."""
    from PIL.Image import Image

    if isinstance(picture, Image):
        return picture
    if not isinstance(picture, np.ndarray):
        raise NbguiError(f"An input is a path, a PIL image or a uint8 array, not {type(picture).__name__}.")
    if picture.dtype != np.uint8:
        raise NbguiError(f"An array of pixels must be uint8, from 0 to 255, not {picture.dtype}.")
    if picture.ndim < 2 or picture.shape[2:] not in ((), (1,), (3,), (4,)) or not picture.size:
        raise NbguiError(
            f"An array holds one picture, as H×W, H×W×3 or H×W×4, not {picture.shape}. Give several as a list."
        )
    return to_image(picture)


def file_for(image: "Image", stem: Path) -> Path:
    """Return a file that holds the picture without loss: its own JPEG, or a new file at `stem` with a suffix."""
    from PIL import ExifTags, Image

    try:
        if own := _unchanged_jpeg(image):
            return own
        image.load()  # Loading turns a TIFF upright, and takes its orientation away.
        exif = Image.Exif()
        if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in range(1, 9):
            exif[ExifTags.Base.Orientation] = orientation
        if image.mode not in _PNG_MODES + _TIFF_MODES:
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        path = stem.with_suffix(".png" if image.mode in _PNG_MODES else ".tif")
        image.save(path, exif=exif, compress_level=0)
        return path
    except (AssertionError, AttributeError) as error:  # Which of the two depends on Pillow's version.
        raise NbguiError("the image could not be read: its file is closed") from error
    except (OSError, ValueError) as error:
        raise NbguiError(f"the image could not be read or copied: {error}") from error


def _unchanged_jpeg(image: "Image") -> Path | None:
    """Return the JPEG file that the image came from, if it is unchanged.

    A JPEG file is decoded at a reduced size, which no copy of its pixels would match.
    """
    from PIL import Image

    if image.format in ("JPEG", "MPO") and (name := getattr(image, "filename", "")):
        with suppress(OSError, TypeError), Image.open(name, formats=["JPEG"]) as stored:
            if stored.getexif() == image.getexif() and stored == image:
                return Path(name)
    return None
