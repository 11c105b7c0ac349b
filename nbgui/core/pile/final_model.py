"""The model behind a pile's guesses, as an ordinary model that can be explained and saved."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.features.lda import Lda
from nbgui.core.features.pixels import RawPixels
from nbgui.core.models.model import Run
from nbgui.core.models.picture.learner import Learner
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.picture.novelty import NoveltyDetector
from nbgui.core.models.picture.preprocessing import spread_sample
from nbgui.core.models.picture.training import describe_spaces
from nbgui.core.pile.predictions import Guesses

_DESCRIBED = 2500


def pile_run(guesses: Guesses, class_names: tuple[str, ...], name: str = "", progress: Progress = SILENT) -> Run:
    """The classifier that made the guesses, over the classes that have a label. The run has no accuracy of its own.

    Its data set is a sample of the pile under the labels that it was trained on, most of which are guesses: it serves
    to draw the curves, and must not be stored or shown as the user's.
    """
    started, index, learnt = time.perf_counter(), guesses.index, guesses.learnt
    if learnt is None or learnt.classifier is None:
        raise NbguiError(tr("A model needs labelled pictures of two classes or more."))
    features, components, lda = index.features, index.components, learnt.classifier.lda
    assert lda is not None
    places = np.flatnonzero(learnt.taught >= 0)
    places = places[spread_sample(learnt.taught[places], _DESCRIBED, features.settings.seed)]
    labels = np.searchsorted(learnt.classes, learnt.taught[places])
    pictures, values = features.pictures.take(index.rows[places]), features.values[index.rows[places]]
    names = tuple(class_names[label] for label in learnt.classes)

    learner = Learner(features.stage, len(names), features.settings, progress)
    described = describe_spaces(learner, features.preprocessor, pictures, values, labels)
    read = partial(features.preprocessor.read, pictures, np.arange(len(pictures)), progress)
    origin = np.linalg.lstsq(components.axes.T.astype(np.float64), lda.mean)[0]
    whole = Lda(components.mean + origin, components.axes @ lda.axes)
    model = PictureModel(
        names,
        features.settings,
        features.stage,
        replace(learnt.classifier, lda=whole, temperature=guesses.temperature),
        NoveltyDetector.fit(features.stage.novelty_features(values, read), labels, features.settings.seed, progress),
        features.preprocessor.light_on_dark,
        values.mean(axis=0, dtype=np.float64),
        described,
    )
    kept = {whole.name: whole.transform(values)}
    if not isinstance(features.stage, RawPixels):
        kept[features.stage.name] = values
    note = tr_count(
        "Trained on {count:,} label of yours, spread to the pictures like it.",
        "Trained on {count:,} labels of yours, spread to the pictures like them.",
        int(guesses.by_user.sum()),
    )
    dataset = Dataset(name, names, Samples(pictures, labels), None, "none")
    return Run(dataset, model, None, kept, (note,), time.perf_counter() - started)
