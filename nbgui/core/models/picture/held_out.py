"""What a run can say about its own training pictures: held-out answers, and which are alike."""

from dataclasses import replace

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats32
from nbgui.core.data.pictures import Pictures
from nbgui.core.models.model import Run
from nbgui.core.models.picture.extraction import PixelRows, chunk_size
from nbgui.core.models.picture.learner import Learner
from nbgui.core.models.picture.model import Inspection, PictureModel
from nbgui.core.models.picture.training import training_values
from nbgui.core.models.predictions import Predictions


def cross_validate(run: Run, progress: Progress = SILENT) -> Predictions:
    """Calibrated answers for every training picture, left out with its copies: under LDA alone, else in five folds."""
    model, pictures = _parts(run)
    train, values = run.dataset.train, run.train_values.get(model.features.name)
    learner = Learner(model.features, len(model.classes), replace(model.settings, calibrate=True), progress)
    fitted = learner.fit(
        training_values(model.features, model.preprocessor, pictures, model.settings, progress)
        if values is None
        else values,
        train.labels,
        np.arange(len(train)) if train.groups is None else train.groups,
        np.arange(len(pictures)),
    )
    return fitted.classifier.predictions(fitted.held_out)


def embedding(run: Run, progress: Progress = SILENT) -> Floats32:
    """A point for each training picture, in a space where a short distance means a similar picture."""
    model, pictures = _parts(run)
    values = run.train_values.get(model.features.name, PixelRows(model.preprocessor, pictures, progress))
    rows = np.arange(len(pictures))
    parts = progress.batches(tr("Comparing pictures"), len(rows), chunk_size(model.features.width))
    return np.concatenate([model.features.embed(values[rows[part]]) for part in parts]) - _origin(model)


def embed(model: PictureModel, inspection: Inspection) -> Floats32:
    """One picture's point in the space of `embedding`."""
    return model.features.embed(inspection.trace.values[None])[0] - _origin(model)


def _origin(model: PictureModel) -> Floats32:
    return model.features.embed(model.reference[None].astype(np.float32))[0]


def _parts(run: Run) -> tuple[PictureModel, Pictures]:
    assert isinstance(run.model, PictureModel)
    return run.model, run.dataset.pictures
