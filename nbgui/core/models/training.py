"""The entry points for training and evaluating a model, which dispatch to the code for pictures or for tables."""

import time
from dataclasses import replace
from typing import Protocol

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.models.model import Run
from nbgui.core.models.picture import trainer as picture_trainer
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table import training as table_trainer


class _Trainer(Protocol):
    """The functions that the picture and the table trainer both offer. The wrappers below document them."""

    def fit(self, dataset: Dataset, settings: Settings, progress: Progress) -> Run: ...
    def is_quick(self, dataset: Dataset, settings: Settings) -> bool: ...
    def stronger_features(self, run: Run) -> str | None: ...
    def predict_training(self, run: Run, progress: Progress) -> Predictions: ...


def train(dataset: Dataset, settings: Settings = Settings(), progress: Progress = SILENT) -> Run:
    """Fit a naive Bayes model to a data set's training samples, and evaluate it.

    Parameters
    ----------
    dataset : Dataset
        The samples, as from `load_dataset`. Its `evaluation` chooses a test set, cross-validation or no test.
        Classes without a training sample are left out.
    settings : Settings, default Settings()
        The features, the likelihood and the other choices. Those left open are filled in to suit the data.
    progress : Progress, default SILENT
        Receives progress reports, and can cancel the work.

    Returns
    -------
    Run
        The `model`, with its `predictions` and `metrics`. Those two are None where nothing was tested.

    Raises
    ------
    NbguiError
        If fewer than two classes have a sample, the settings do not suit the data, or the model would pass a limit.
    """
    started = time.perf_counter()
    if dataset.advice and dataset.evaluation == "cross-validation":
        run = _fit_advised(dataset, dataset.advice.before, settings, progress)
    else:
        run = _trainer(dataset).fit(dataset.trainable(), settings, progress)
    model = replace(run.model, conventions=dataset.conventions, inputs=dataset.inputs)
    return replace(run, model=model, seconds=time.perf_counter() - started)


def is_quick(dataset: Dataset, settings: Settings) -> bool:
    """Return whether training should take two seconds or less. No picture is read."""
    return _trainer(dataset).is_quick(dataset, settings)


def stronger_features(run: Run) -> str | None:
    """Return the name of the features to offer after a weak result, or None if there are none to offer."""
    return _trainer(run.dataset).stronger_features(run)


def predict_training(run: Run, progress: Progress = SILENT) -> Predictions:
    """Return predictions for the training samples, cached on the run.

    For pictures they are out-of-fold, or a model could know them by heart.
    """
    if run.predictions is not None and run.dataset.evaluated is run.dataset.train:
        return run.predictions
    if run.findings.held_out is None:
        run.findings.held_out = _trainer(run.dataset).predict_training(run, progress)
    return run.findings.held_out


def _fit_advised(dataset: Dataset, before: Samples, settings: Settings, progress: Progress) -> Run:
    """Fit to samples that were edited on a model's advice, but cross-validate them as they were `before` the edits.

    Scoring the edited samples would count agreeing with the model as the model being right. Training the folds on them
    would too, for the advice came from models that had seen the held-out labels.
    """
    fit, unedited = _trainer(dataset).fit, replace(dataset, train=before, advice=None)
    run = fit(replace(dataset.trainable(), evaluation="none"), settings, progress)
    edited = replace(run.dataset, evaluation="cross-validation", scored=before.take(np.arange(0)))
    earlier = fit(unedited.trainable(), settings, progress) if unedited.can_train else None
    if earlier is None or earlier.predictions is None or (scored := earlier.dataset.evaluated) is None:
        return replace(run, dataset=edited)
    labels = _indexes_of(earlier.model.classes, run.model.classes)[scored.labels]
    rows = np.flatnonzero(labels >= 0)
    return replace(
        run,
        dataset=replace(edited, scored=replace(scored, labels=labels).take(rows)),
        predictions=earlier.predictions.take(rows).for_classes(_indexes_of(run.model.classes, earlier.model.classes)),
        missed=len(labels) - len(rows),
    )


def _indexes_of(names: tuple[str, ...], among: tuple[str, ...]) -> Rows:
    """Return the index in `among` of each name, or −1 where it is absent."""
    indexes = {name: index for index, name in enumerate(among)}
    return np.array([indexes.get(name, -1) for name in names], np.intp)


def _trainer(dataset: Dataset) -> _Trainer:
    return table_trainer if dataset.is_table else picture_trainer
