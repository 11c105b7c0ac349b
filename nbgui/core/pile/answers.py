"""A pile's answers in the form that is exported."""

from functools import partial

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Run
from nbgui.core.models.picture.extraction import pictures_at_once
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.pile.labels import NONE, REMOVED
from nbgui.core.pile.predictions import Guesses


def final_labels(
    guesses: Guesses, class_names: tuple[str, ...], run: Run | None = None, progress: Progress = SILENT
) -> tuple[Rows, FinalLabels]:
    """The rows that are neither removed nor broken, and their answers.

    "None of these" is no label, and unfamiliar. With the guesses' `run`, so is whatever its model finds unfamiliar.
    """
    features, unfamiliar = guesses.index.features, guesses.answers == NONE
    if run is not None:
        assert isinstance(run.model, PictureModel)
        guessed = np.flatnonzero(guesses.by_model)
        for part in progress.batches(tr("Classifying"), len(guessed), pictures_at_once(features.stage)):
            read = partial(features.preprocessor.read, features.pictures, guessed[part], progress)
            looks = features.stage.novelty_features(features.values[guessed[part]], read)
            unfamiliar[guessed[part]] |= run.model.novelty_detector.novelty(looks) > 1
    rows = np.setdiff1d(np.flatnonzero(guesses.labels != REMOVED), list(features.broken))
    labels, by_user = guesses.answers[rows].clip(-1), guesses.by_user[rows]
    confidence = np.where(by_user | (labels >= 0), guesses.confidence[rows], 0.0)
    return rows, FinalLabels(class_names, labels, confidence, unfamiliar[rows], by_user)
