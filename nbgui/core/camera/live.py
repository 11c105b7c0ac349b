"""A model's answer for one frame. Nothing here touches the disk, not even the feature cache."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Pixels
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.pictures import Frame
from nbgui.core.explain.picture_evidence import PictureEvidence, explain_picture
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.predictions import Predictions


@dataclass(frozen=True, eq=False)
class LiveAnswer:
    model: PictureModel
    predictions: Predictions
    evidence: PictureEvidence | None
    """For the answer against the runner-up, where it was asked for."""


@single_threaded_blas()
def answer_frame(model: PictureModel, pixels: Pixels, with_evidence: bool) -> LiveAnswer:
    """The frame is cropped, shrunk and inverted as a file of it would be."""
    seen = ArrayPictures(pixels[None], "frame").read(np.zeros(1, np.intp), model.frame)
    inspection = model.inspect(255 - seen[0] if model.preprocessor.needs_inverting(seen)[0] else seen[0])
    best, runner_up, *_ = inspection.predictions.ranking(0)
    evidence = explain_picture(model, inspection, best, runner_up) if with_evidence else None
    return LiveAnswer(model, inspection.predictions, evidence)


def seen_share(frame: Frame, width: int, height: int) -> tuple[float, float]:
    """The width and height of what a model sees in the middle of a picture, as shares of the picture's own.

    A model that pads sees more than the picture, so one share is then above 1.
    """
    scale = (min if frame.fit == "crop" else max)(width / frame.width, height / frame.height)
    return frame.width * scale / width, frame.height * scale / height
