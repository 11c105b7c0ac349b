"""The table side of `nbgui.core.models.training`: fitting, calibrating and cross-validating a table model."""

from dataclasses import replace

import numpy as np

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.split import FOLDS, folds
from nbgui.core.models.calibration import fit_temperature
from nbgui.core.models.model import Run
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.table.columns import fit_columns
from nbgui.core.models.table.model import TableModel


def fit(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Run:
    """Train a table model, and evaluate it as the data set says."""
    settings = _resolved(settings)
    model = _calibrated_model(dataset.train, dataset.classes, settings, progress)
    if dataset.evaluation == "cross-validation":
        return Run(dataset, model, _cross_validate(dataset.train, model, settings, progress))
    if dataset.test is None:
        return Run(dataset, model, None)
    test, remarks = dataset.test.table, tuple[str, ...]()
    if dataset.evaluation == "test":
        test = model.read_as_in_training(test)
        dataset, remarks = replace(dataset, test=replace(dataset.test, source=test)), model.remarks(test)
    return Run(dataset, model, model.predict(test, progress), notes=remarks)


def is_quick(dataset: Dataset, settings: Settings) -> bool:
    return True


def stronger_features(run: Run) -> None:
    """Return None: a table's features are always its columns."""


def predict_training(run: Run, progress: Progress) -> Predictions:
    return run.model.predict(run.dataset.train.source, progress)


def fit_model(
    samples: Samples, classes: tuple[str, ...], settings: Settings, progress: Progress = SILENT
) -> TableModel:
    """Fit an uncalibrated table model. A class without samples gets a prior of 0."""
    table = samples.table
    used = [column for column in table.columns if column.kind != "off"]
    if not used:
        raise NbguiError(
            tr("Every column is left out, so there is nothing to learn from: turn one on."), Remedy("columns")
        )
    columns = fit_columns(used, samples.labels, len(classes), settings, progress)
    layout = list(table.names)
    layout.insert(len(layout) if table.class_place is None else table.class_place, "")
    counts = np.bincount(samples.labels, minlength=len(classes))
    return TableModel(classes, settings, columns, counts, tuple(layout), table.named)


def _resolved(settings: Settings) -> Settings:
    """Return the settings with a table's defaults filled in, and refuse those that are only for pictures."""
    if settings.features not in ("auto", "pixels", "columns"):
        raise NbguiError(
            tr("The {kind} features are for pictures: a table's features are its columns.", kind=settings.features),
            Remedy("features", ("auto",)),
        )
    if settings.lda:
        raise NbguiError(tr("LDA is for pictures: a table is modelled column by column."), Remedy("lda", ("off",)))
    if settings.network:
        raise NbguiError(tr("A pretrained network is for pictures: a table's features are its columns."))
    return replace(
        settings,
        features="columns",
        lda=False,
        variance=settings.variance or "mle",
        priors=settings.priors or "empirical",
        calibrate=bool(settings.calibrate),
    )


def _calibrated_model(samples: Samples, classes: tuple[str, ...], settings: Settings, progress: Progress) -> TableModel:
    """Fit a model and, if the settings ask for it, a temperature by cross-validation within these samples."""
    model = fit_model(samples, classes, settings, progress)
    if not settings.calibrate or len(samples) < 2:
        return model
    held_out = _cross_validate(samples, model, replace(settings, calibrate=False), progress)
    return replace(model, temperature=fit_temperature(held_out.joint, samples.labels))


def _cross_validate(samples: Samples, whole: TableModel, settings: Settings, progress: Progress) -> Predictions:
    """Return out-of-fold predictions: each row's model and temperature are fitted to the other folds."""
    fold = folds(samples.labels, FOLDS, settings.seed)
    log_prior, log_likelihood = np.empty((2, len(samples), len(whole.classes)))
    for number in np.unique(fold):
        held = np.flatnonzero(fold == number)
        model = _calibrated_model(samples.take(np.flatnonzero(fold != number)), whole.classes, settings, progress)
        answers = model.predict(samples.source.take(held), progress)
        # One temperature is stored for all the rows, so each fold's scores are rescaled to keep its probabilities.
        rescale = whole.temperature / model.temperature
        log_prior[held], log_likelihood[held] = answers.log_prior * rescale, answers.log_likelihood * rescale
    return Predictions(log_prior, log_likelihood, whole.temperature)
