"""From a data set to a trained and judged model."""

import time
from dataclasses import replace

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.pictures import Pictures
from nbgui.core.features import better_kind
from nbgui.core.models.model import Run
from nbgui.core.models.picture import training as picture_training
from nbgui.core.models.picture.held_out import cross_validate
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.training import fit_table

_WEAK_ACCURACY = 0.9


def train(dataset: Dataset, settings: Settings = Settings(), progress: Progress = SILENT) -> Run:
    """Fit a model to the training samples and judge it as the data set says."""
    started = time.perf_counter()
    fit = fit_table if dataset.is_table else picture_training.fit_pictures
    run = fit(dataset.trainable(), settings, progress)
    model = replace(run.model, conventions=dataset.conventions)
    return replace(run, model=model, seconds=time.perf_counter() - started)


def is_quick(dataset: Dataset, settings: Settings) -> bool:
    """Whether training is so short that nobody need be asked."""
    return dataset.is_table or picture_training.is_quick(dataset, settings)


def stronger_features(run: Run) -> str | None:
    """What to offer next: after a weak result the next kind, and for photos the one that is far ahead on them."""
    pictures, kind = run.dataset.train.source, run.model.settings.features
    if not isinstance(pictures, Pictures) or run.metrics is None or kind == "pretrained":
        return None
    if pictures.native is None:
        return "pretrained" if run.metrics.interval[0] < _WEAK_ACCURACY else None
    return better_kind(kind) if run.metrics.accuracy < _WEAK_ACCURACY else None


def predict_training(run: Run, progress: Progress = SILENT) -> Predictions:
    """Answers for the training samples. Pictures are cross-validated, or a model could know them by heart."""
    if run.dataset.evaluation == "cross-validation" and run.predictions is not None:
        return run.predictions
    if run.dataset.is_table:
        return run.model.predict(run.dataset.train.source, progress)
    return cross_validate(run, progress)
