"""From a data set to a trained and evaluated model, whatever kind its samples are."""

import time
from dataclasses import replace
from typing import Protocol

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.models.model import Run
from nbgui.core.models.picture import trainer as picture_trainer
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table import training as table_trainer


class _Trainer(Protocol):
    """What differs between pictures and tables. The functions below say what each one returns."""

    def fit(self, dataset: Dataset, settings: Settings, progress: Progress) -> Run: ...
    def is_quick(self, dataset: Dataset, settings: Settings) -> bool: ...
    def stronger_features(self, run: Run) -> str | None: ...
    def predict_training(self, run: Run, progress: Progress) -> Predictions: ...


def train(dataset: Dataset, settings: Settings = Settings(), progress: Progress = SILENT) -> Run:
    """Fit a model to the training samples, and evaluate it as the data set says."""
    started = time.perf_counter()
    run = _trainer(dataset).fit(dataset.trainable(), settings, progress)
    model = replace(run.model, conventions=dataset.conventions)
    return replace(run, model=model, seconds=time.perf_counter() - started)


def is_quick(dataset: Dataset, settings: Settings) -> bool:
    """Whether training should take two seconds or less. No picture is read."""
    return _trainer(dataset).is_quick(dataset, settings)


def stronger_features(run: Run) -> str | None:
    """The kind of features to offer after a weak result, if there is a better one."""
    return _trainer(run.dataset).stronger_features(run)


def predict_training(run: Run, progress: Progress = SILENT) -> Predictions:
    """Answers for the training samples. Pictures are cross-validated, or a model could know them by heart."""
    if run.dataset.evaluation == "cross-validation" and run.predictions is not None:
        return run.predictions
    return _trainer(run.dataset).predict_training(run, progress)


def _trainer(dataset: Dataset) -> _Trainer:
    return table_trainer if dataset.is_table else picture_trainer
