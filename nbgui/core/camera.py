"""Frames of a camera or a video: converting them to RGB, classifying them as they come, and recording them."""

import io
import uuid
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Pixels
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.pictures import Frame
from nbgui.core.data.resizing import to_image
from nbgui.core.explain.evidence import PictureEvidence, explain_picture
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.predictions import Predictions

MAX_FRAMES = 300

_CELLS = 24
_CHANGED_LEVELS = 14
_LEAST_CHANGED_SHARE = 0.02
_JPEG_QUALITY = 92
_LONGEST = 1280
_SD_WEIGHTS, _HD_WEIGHTS = (0.299, 0.114), (0.2126, 0.0722)  # Of red and blue in luma, by BT.601 and BT.709.


@dataclass(frozen=True, eq=False)
class FramePrediction:
    """A model's prediction for one camera frame."""

    model: PictureModel
    predictions: Predictions
    evidence: PictureEvidence | None
    """The evidence for the predicted class against the runner-up; None unless it was asked for."""


@single_threaded_blas()
def predict_frame(model: PictureModel, pixels: Pixels, with_evidence: bool) -> FramePrediction:
    """Classify one frame, H × W × C. It is cropped, shrunk and inverted as a file of it would be."""
    seen = ArrayPictures(pixels[None], "frame").read(np.zeros(1, np.intp), model.frame)
    inspection = model.inspect(255 - seen[0] if model.preprocessor.needs_inverting(seen)[0] else seen[0])
    best, runner_up, *_ = inspection.predictions.ranking(0)
    evidence = explain_picture(model, inspection, best, runner_up) if with_evidence else None
    return FramePrediction(model, inspection.predictions, evidence)


def visible_fraction(frame: Frame, width: int, height: int) -> tuple[float, float]:
    """Return the width and height of the central region that a model sees, as fractions of the picture's own.

    A model that pads sees more than the picture, so one fraction is then above 1.
    """
    scale = (min if frame.fit == "crop" else max)(width / frame.width, height / frame.height)
    return frame.width * scale / width, frame.height * scale / height


class Recording:
    """The distinct frames captured during one press of a record button, held in memory until they are saved.

    A frame is kept only if it differs from every frame kept so far. Frames are compared as coarse grids of mean
    colours, in which a sensor's noise averages out.
    """

    def __init__(self) -> None:
        self.name = f"{datetime.now():%Y-%m-%d %H.%M.%S} {uuid.uuid4().hex[:6]}"
        self._grids = np.empty((0, _CELLS, _CELLS, 3), np.int16)
        self._files: list[bytes] = []

    def __len__(self) -> int:
        return len(self._files)

    @property
    def is_full(self) -> bool:
        return len(self) >= MAX_FRAMES

    def offer(self, pixels: Pixels) -> bool:
        """Keep the frame unless it is a near-duplicate or the recording is full, and return whether it was kept."""
        from PIL import Image

        image = to_image(pixels).convert("RGB")
        grid = np.asarray(image.resize((_CELLS, _CELLS), Image.Resampling.BOX), np.int16)
        changed = np.abs(self._grids - grid).max(axis=3) > _CHANGED_LEVELS
        if self.is_full or (changed.mean(axis=(1, 2)) < _LEAST_CHANGED_SHARE).any():
            return False
        image.save(file := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
        self._grids = np.concatenate([self._grids, grid[None]])
        self._files.append(file.getvalue())
        return True

    def save(self, folder: Path) -> list[Path]:
        """Write the frames as JPEG files to a new subfolder of `folder`, and return their paths."""
        paths = [folder / self.name / f"{self.name[-6:]}-{number:03}.jpg" for number in range(1, len(self) + 1)]
        for path, content in zip(paths, self._files, strict=True):
            with atomic_write(path) as file:
                file.write(content)
        return paths


def rgb_from_planes(luma: Pixels, blue: Pixels, red: Pixels, *, full_range: bool, hd: bool) -> Pixels:
    """Convert a frame's Y, Cb and Cr planes to RGB, by BT.709 if `hd` and otherwise by BT.601.

    The chroma planes may be smaller than `luma`. A frame much larger than a window is subsampled first.
    """
    from PIL import Image

    step = -(-max(luma.shape) // _LONGEST)
    first = Image.fromarray(luma[::step, ::step])
    others = (Image.fromarray(plane).resize(first.size, Image.Resampling.NEAREST) for plane in (blue, red))
    return np.asarray(Image.merge("RGB", (first, *others)).convert("RGB", _ycbcr_matrix(full_range, hd)))


def _ycbcr_matrix(full_range: bool, hd: bool) -> tuple[float, ...]:
    """Return the YCbCr-to-RGB matrix as Pillow takes it: three rows of three factors and an offset, flattened."""
    red, blue = _HD_WEIGHTS if hd else _SD_WEIGHTS
    luma = np.array([red, 1 - red - blue, blue])
    encoding = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    factors = np.linalg.inv(encoding) * (1 if full_range else 255 / np.array([219, 224, 224]))
    return tuple(np.column_stack([factors, -factors @ [0 if full_range else 16, 128, 128]]).ravel())
