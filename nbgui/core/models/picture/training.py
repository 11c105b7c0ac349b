"""Training a picture model, and evaluating it on a test set or by cross-validation."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.moments import Moments
from nbgui.core.data.copies import find_groups
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.groups import is_whole_class
from nbgui.core.data.pictures import Pictures
from nbgui.core.data.split import FOLDS, folds, scored_rows
from nbgui.core.features.lda import check_size
from nbgui.core.features.pixels import RawPixels
from nbgui.core.features.stage import Features
from nbgui.core.models.model import Findings, Run
from nbgui.core.models.picture.classifier import check_curve_count
from nbgui.core.models.picture.extraction import PixelRows, Values, extract_all, pictures_at_once
from nbgui.core.models.picture.learner import Learner
from nbgui.core.models.picture.model import PictureModel, pixel_stride
from nbgui.core.models.picture.novelty import NoveltyDetector
from nbgui.core.models.picture.plan import Plan
from nbgui.core.models.picture.preprocessing import Preprocessor, stratified_sample
from nbgui.core.models.predictions import Predictions

_HELD_OUT = 2500
_DESCRIBED_FILES = 300
_DESCRIBED_BYTES = 2**26


def fit_pictures(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Run:
    """Train and evaluate a picture model. Every class of `dataset` must have a training picture."""
    pictures, labels = dataset.pictures, dataset.train.labels
    plan = Plan.of(dataset, settings, progress)
    settings, preprocessor = plan.settings, plan.preprocessor
    features = plan.kind.fit(preprocessor.frame, partial(_sample, preprocessor, pictures, progress), settings, progress)
    check_curve_count(len(dataset.classes), features.width, settings)
    values = training_values(features, preprocessor, pictures, settings, progress)

    groups = find_groups(dataset.train, progress)
    dataset = replace(dataset, train=replace(dataset.train, groups=groups), scored=None)
    learner = Learner(features, len(dataset.classes), settings, progress)
    validation = _held_out_rows(labels, settings)
    fitted = learner.fit(values, labels, groups, validation)
    novelty_features = _novelty_features(features, preprocessor, pictures, values, validation, progress)
    described = describe_spaces(learner, preprocessor, pictures, values, labels)
    curves = described.get(features.name, fitted.classifier.curves)
    model = PictureModel(
        dataset.classes,
        settings,
        features,
        fitted.classifier,
        NoveltyDetector.fit(novelty_features, labels[validation], settings.seed, progress, groups[validation]),
        preprocessor.light_on_dark,
        np.average(curves.mean, axis=0, weights=dataset.counts),
        described,
    )

    predictions, findings = None, Findings()
    if dataset.evaluation == "cross-validation":
        predictions = _cross_validate(model, learner, pictures, values, labels, groups)
        findings.held_out = None if is_whole_class(groups, labels).any() else predictions
        if len(scored := scored_rows(dataset.train)) < len(labels):
            dataset = replace(dataset, scored=dataset.train.take(scored))
            predictions = predictions.take(scored) if len(scored) else None
    elif test := dataset.test:
        predictions = model.predict(test.source, progress)
        if dataset.evaluation == "holdout":  # Copies within the test set widen the interval.
            dataset = replace(dataset, test=replace(test, groups=find_groups(test, progress)))
    kept: dict[str, NDArray] = {}
    if isinstance(values, np.ndarray) and not isinstance(features, RawPixels):
        kept[features.name] = values
    if fitted.projected is not None:
        kept["lda"] = fitted.projected
    return Run(dataset, model, predictions, kept, plan.notes, findings=findings)


def training_values(
    features: Features, preprocessor: Preprocessor, pictures: Pictures, settings: Settings, progress: Progress
) -> Values:
    """Return the pictures' feature matrix: lazy for raw pixels without LDA, and otherwise in memory."""
    if settings.lda:
        check_size(len(pictures), features.width)
    elif isinstance(features, RawPixels):
        return PixelRows(preprocessor, pictures, progress)
    return extract_all(features, preprocessor, pictures, tr("Measuring the training pictures"), progress)


def _held_out_rows(labels: Rows, settings: Settings) -> Rows:
    return stratified_sample(labels, max(_HELD_OUT, 5 * labels.max()), settings.seed)


def _sample(preprocessor: Preprocessor, pictures: Pictures, progress: Progress, count: int) -> Pixels:
    """Read up to `count` pictures, chosen by their hashes.

    Adding a few pictures then seldom changes the choice, and what is cached for it.
    """
    digests = [pictures.digest(part.start) for part in progress.batches(tr("Choosing a sample"), len(pictures), 1)]
    rows = np.array(sorted(range(len(pictures)), key=digests.__getitem__)[:count])
    return preprocessor.read(pictures, rows, progress)


def _novelty_features(
    features: Features, preprocessor: Preprocessor, pictures: Pictures, values: Values, rows: Rows, progress: Progress
) -> Floats32:
    novelty_features = []
    for part in progress.batches(tr("Learning what is familiar"), len(rows), pictures_at_once(features)):
        novelty_features.append(
            features.novelty_features(values[rows[part]], partial(preprocessor.read, pictures, rows[part], progress))
        )
    return np.concatenate(novelty_features)


def describe_spaces(
    learner: Learner, preprocessor: Preprocessor, pictures: Pictures, values: Values, labels: Rows
) -> dict[str, Curves]:
    """Fit densities for the spaces that are shown but not used to classify, and return them by name.

    Under other features, those of the pixels come from a sample.
    """
    features, progress, described = learner.features, learner.progress, {}
    fitter = learner.fitter(values)
    if learner.settings.lda:
        described[features.name] = fitter.curves(fitter.statistics(labels, np.arange(len(labels))))
    if not isinstance(features, RawPixels):
        count = _DESCRIBED_FILES if pictures.native is None else _DESCRIBED_BYTES // math.prod(preprocessor.frame.shape)
        rows, stride = (
            stratified_sample(labels, count, learner.settings.seed),
            pixel_stride(preprocessor.frame, learner.classes),
        )
        parts = progress.batches(tr("Describing the pixels"), len(rows), pictures_at_once(features))
        batches = (preprocessor.read(pictures, rows[part], progress)[:, ::stride, ::stride] for part in parts)
        pixels = np.concatenate([batch.reshape(len(batch), -1) for batch in batches])
        described[RawPixels.name] = fitter.curves(Moments.of(pixels, labels[rows], learner.classes, progress))
    return described


def _cross_validate(
    model: PictureModel, learner: Learner, pictures: Pictures, values: Values, labels: Rows, groups: Rows
) -> Predictions:
    """Return out-of-fold predictions. Each fold has its own classifier, temperature and novelty detector."""
    settings, progress, everything = learner.settings, learner.progress, np.arange(len(labels))
    novelty_features = _novelty_features(model.features, model.preprocessor, pictures, values, everything, progress)
    priors, log_likelihood = np.zeros((2, len(labels), learner.classes))
    novelty = np.zeros(len(labels))
    fold = folds(labels, FOLDS, settings.seed, groups)
    for number in np.unique(fold):
        held, rest = everything[fold == number], everything[fold != number]
        priors[held] = np.where(np.bincount(labels[rest], minlength=learner.classes) > 0, 0, -np.inf)
        if len(np.unique(labels[rest])) < 2:
            continue
        validation = _held_out_rows(labels[rest], settings)
        classifier = learner.fit(values.take(rest, axis=0), labels[rest], groups[rest], validation).classifier
        # One temperature is stored for all the rows, so each fold's scores are rescaled to keep its probabilities.
        rescale = model.temperature / classifier.temperature
        priors[held] = classifier.log_prior * rescale
        log_likelihood[held] = learner.log_likelihood(classifier, values, held) * rescale
        rows = rest[validation]
        novelty_detector = NoveltyDetector.fit(
            novelty_features[rows], labels[rows], settings.seed, progress, groups[rows]
        )
        novelty[held] = novelty_detector.novelty(novelty_features[held])
    return Predictions(priors, log_likelihood, model.temperature, novelty)
