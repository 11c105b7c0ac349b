"""Turning the classifier behind a pile's predictions into an ordinary `Run`, which can be explained and saved."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Samples
from nbgui.core.features.lda import Lda
from nbgui.core.features.pixels import RawPixels
from nbgui.core.models.model import Run
from nbgui.core.models.picture.extraction import pictures_at_once
from nbgui.core.models.picture.learner import Learner
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.picture.novelty import NoveltyDetector
from nbgui.core.models.picture.preprocessing import stratified_sample
from nbgui.core.models.picture.training import describe_spaces
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.status_text import unmeasured_note
from nbgui.core.pile.thumbnails import Thumbnailed
from nbgui.core.project.classes import unused_name
from nbgui.core.project.project import Project
from nbgui.core.project.runs import labelled_dataset

_DESCRIBED = 2500


def pile_run(project: Project, predictions: PilePredictions, progress: Progress = SILENT) -> Run:
    """Return the classifier behind the predictions as a run over the classes that have pictures. It is not tested.

    A lone class gets a second one beside it, for all the other pictures.
    """
    started, index, fitted = time.perf_counter(), predictions.index, predictions.fitted
    if fitted is None or fitted.classifier is None:
        raise NbguiError(tr("A model needs pictures of a class, and others that are not of it."))
    features, components, lda = index.features, index.components, fitted.classifier.lda
    assert lda is not None
    columns = fitted.soft_labels.argmax(axis=1)
    positions = np.flatnonzero(np.isin(fitted.pseudo_labels, fitted.outputs))
    positions = positions[stratified_sample(columns[positions], _DESCRIBED, features.settings.seed)]
    labels = columns[positions]
    pictures, values = features.pictures.take(index.rows[positions]), features.values[index.rows[positions]]
    names = tuple(project.classes[label] for label in fitted.classes)
    if len(fitted.outputs) > len(names):
        names += (unused_name(project.classes, str(tr("not {name}", name=names[0]))),)

    learner = Learner(features.stage, len(names), features.settings, progress)
    small = Thumbnailed(pictures, features.store) if features.store else pictures
    described = describe_spaces(learner, features.preprocessor, small, values, labels)
    read = partial(features.preprocessor.read, pictures, np.arange(len(pictures)), progress)
    origin = np.linalg.lstsq(components.axes.T.astype(np.float64), lda.mean)[0]
    whole = Lda(components.mean + origin, components.axes @ lda.axes)
    model = PictureModel(
        names,
        features.settings,
        features.stage,
        replace(fitted.classifier, lda=whole, temperature=predictions.temperature),
        NoveltyDetector.fit(features.stage.novelty_features(values, read), labels, features.settings.seed, progress),
        features.preprocessor.light_on_dark,
        values.mean(axis=0, dtype=np.float64),
        described,
        conventions=project.originals.base.conventions,
        inputs=project.originals.base.inputs,
    )
    kept = {whole.name: whole.transform(values)}
    if not isinstance(features.stage, RawPixels):
        kept[features.stage.name] = values
    note = tr_count(
        "Trained on {count:,} label of yours, spread to the pictures like it.",
        "Trained on {count:,} labels of yours, spread to the pictures like them.",
        int(predictions.by_user.sum()),
    )
    notes: tuple[str, ...] = (note,) if predictions.by_user.any() else ()
    notes += (tr("The classes’ words guided the training."),) * bool(predictions.words) + unmeasured_note(predictions)
    dataset, seconds = labelled_dataset(project, names), time.perf_counter() - started
    return Run(dataset, model, None, kept, notes, seconds, pseudo_labelled=Samples(pictures, labels))


def unfamiliar_pictures(run: Run, features: PileFeatures, rows: Rows, progress: Progress = SILENT) -> NDArray[np.bool_]:
    """Return which of those rows of the pile the run's model finds unlike all its classes."""
    assert isinstance(run.model, PictureModel)
    unfamiliar = np.zeros(len(rows), bool)
    for part in progress.batches(tr("Classifying"), len(rows), pictures_at_once(features.stage)):
        read = partial(features.preprocessor.read, features.pictures, rows[part], progress)
        values = features.stage.novelty_features(features.values[rows[part]], read)
        unfamiliar[part] = run.model.novelty_detector.novelty(values) > 1
    return unfamiliar
