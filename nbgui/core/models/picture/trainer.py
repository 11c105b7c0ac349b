"""The picture side of `nbgui.core.models.training`, and embeddings for finding similar training pictures."""

from dataclasses import replace

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats32
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.pictures import Pictures
from nbgui.core.features import better_kind
from nbgui.core.models.model import Run
from nbgui.core.models.picture.extraction import PixelRows, chunk_size
from nbgui.core.models.picture.learner import Learner
from nbgui.core.models.picture.model import Inspection, PictureModel
from nbgui.core.models.picture.plan import estimated_seconds
from nbgui.core.models.picture.training import fit_pictures as fit
from nbgui.core.models.picture.training import training_values
from nbgui.core.models.predictions import Predictions

__all__ = ["fit", "is_quick", "predict_training", "stronger_features"]

_QUICK_SECONDS = 2.0
_WEAK_ACCURACY = 0.9


def is_quick(dataset: Dataset, settings: Settings) -> bool:
    return estimated_seconds(dataset, settings) <= _QUICK_SECONDS


def stronger_features(run: Run) -> str | None:
    """Return the features to try after a weak result: the next better kind for an array, `pretrained` for photos."""
    kind = run.model.settings.features
    if run.metrics is None or kind == "pretrained":
        return None
    if run.dataset.pictures.native is None:
        return "pretrained" if run.metrics.interval[0] < _WEAK_ACCURACY else None
    return better_kind(kind) if run.metrics.accuracy < _WEAK_ACCURACY else None


def predict_training(run: Run, progress: Progress = SILENT) -> Predictions:
    """Return calibrated held-out predictions for every training picture.

    Each is left out with its copies: one group at a time under LDA, else in five folds.
    """
    model, pictures = _model_and_pictures(run)
    train, values = run.fitted, run.train_values.get(model.features.name)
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
    """Return one vector for each training picture, such that a short distance means a similar picture."""
    model, pictures = _model_and_pictures(run)
    values = run.train_values.get(model.features.name, PixelRows(model.preprocessor, pictures, progress))
    rows = np.arange(len(pictures))
    parts = progress.batches(tr("Comparing pictures"), len(rows), chunk_size(model.features.width))
    return np.concatenate([model.features.embed(values[rows[part]]) for part in parts]) - _origin(model)


def embed(model: PictureModel, inspection: Inspection) -> Floats32:
    """Return one picture's vector in the space of `embedding`."""
    return model.features.embed(inspection.trace.values[None])[0] - _origin(model)


def _origin(model: PictureModel) -> Floats32:
    return model.features.embed(model.reference[None].astype(np.float32))[0]


def _model_and_pictures(run: Run) -> tuple[PictureModel, Pictures]:
    assert isinstance(run.model, PictureModel)
    return run.model, run.fitted.pictures
