"""Predictions for every picture of a pile, with a confidence that is calibrated by cross-validation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.data.split import FOLDS, folds
from nbgui.core.models.calibration import fit_temperature
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.pile.fitting import FittedPile
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED, is_labelled

_FEW_LABELS = 500
_FEW_CLASSES = 20
_CONFIDENCE_OF_A_COPY = 0.99
_SHARPENING = 1.5


@dataclass(frozen=True, eq=False)
class PilePredictions:
    """The user's label or else the model's prediction for each picture, with its confidence. Arrays go by row."""

    index: PileIndex
    labels: Rows
    """The user's labels, from which these predictions were made."""
    answers: Rows
    """The user's label, or else the prediction: a class, `NONE_OF_THESE`, or `UNLABELLED` where there is none."""
    confidence: Floats
    """The chance that the answer is right: 1 for the user's, and NaN where there is no answer."""
    probabilities: Floats
    """The model's probabilities, pictures × classes; all 0 for a picture that it has not scored."""
    out_of_fold: Rows
    """For a picture that the user labelled, the prediction of a model that never saw that label; else `UNLABELLED`."""
    fitted: FittedPile | None = None
    """The pseudo-labels and the classifier; None until an indexed picture has a class."""
    temperature: float = 1.0

    @cached_property
    def by_user(self) -> NDArray[np.bool_]:
        return is_labelled(self.labels)

    @cached_property
    def by_model(self) -> NDArray[np.bool_]:
        return (self.labels == UNLABELLED) & (self.answers != UNLABELLED)

    @property
    def has_model(self) -> bool:
        """Whether two classes or more have a label."""
        return self.fitted is not None and self.fitted.classifier is not None

    def model_labels(self, classes: tuple[str, ...]) -> tuple[Rows, FinalLabels]:
        """Return the rows that the model has answered for, and those answers. "None of these" is unfamiliar."""
        rows = np.flatnonzero(self.by_model)
        answers = self.answers[rows]
        confidence = np.where(answers >= 0, self.confidence[rows], 0.0)
        return rows, FinalLabels(classes, answers.clip(-1), confidence, answers == NONE_OF_THESE, self.by_user[rows])

    def counts(self, label: int) -> tuple[int, int]:
        """Return how many pictures the user gave a class or `NONE_OF_THESE`, and how many more the model did."""
        given = self.answers == label
        return int(np.count_nonzero(given & self.by_user)), int(np.count_nonzero(given & self.by_model))

    def rows_of(self, label: int) -> Rows:
        """Return the rows with that answer: the model's, least confident first, and then the user's."""
        rows = np.flatnonzero(self.answers == label)
        return rows[np.lexsort((self.confidence[rows], self.by_user[rows]))]


def predict(index: PileIndex, labels: Rows, classes: int, progress: Progress = SILENT) -> PilePredictions:
    """Fit to the user's labels, and predict a label for the unlabelled pictures of the index.

    `labels` has an entry for each row of the pile, and `classes` is the number of classes, with a label or without.
    """
    labels = np.array(labels, np.intp)
    answers, out_of_fold = labels.copy(), np.full(len(labels), UNLABELLED)
    confidence = np.where(is_labelled(labels), 1.0, np.nan)
    probabilities = np.zeros((len(labels), classes))
    known = labels[index.rows]
    if not (known >= 0).any():
        return PilePredictions(index, labels, answers, confidence, probabilities, out_of_fold)
    fitted = FittedPile.fit(index, known)
    out_of_fold[index.rows], fold_joint, truth = _cross_validated(index, known, fitted.classes, progress)
    joint = fitted.joint(slice(None))
    temperature = _temperature(fold_joint, truth, joint) if index.features.settings.calibrate and len(truth) else 1.0
    predicted, posterior = fitted.answers(joint, slice(None)), np.exp(log_normalise(joint / temperature))
    if fitted.classifier is None:  # The rule of succession: another class may yet turn up.
        posterior *= 1 - 1 / (np.count_nonzero(known >= 0) + 2)
    probabilities[np.ix_(index.rows, fitted.classes)] = posterior
    none, copied = fitted.soft_labels[:, -1], _labels_of_copies(index, known)
    certainty = np.where(predicted == NONE_OF_THESE, none, posterior.max(axis=1) * (1 - none))
    certainty[copied != UNLABELLED] = _CONFIDENCE_OF_A_COPY
    unlabelled = known == UNLABELLED
    answers[index.rows[unlabelled]] = np.where(copied == UNLABELLED, predicted, copied)[unlabelled]
    confidence[index.rows[unlabelled]] = certainty[unlabelled]
    return PilePredictions(index, labels, answers, confidence, probabilities, out_of_fold, fitted, temperature)


def _labels_of_copies(index: PileIndex, labels: Rows) -> Rows:
    """Return, for each index position, the label on which the picture's labelled copies agree, or `UNLABELLED`."""
    positions = np.flatnonzero(is_labelled(labels))
    duplicate_of, agreed = index.duplicate_of[positions], np.full(len(labels), UNLABELLED)
    agreed[duplicate_of] = labels[positions]
    agreed[duplicate_of[agreed[duplicate_of] != labels[positions]]] = UNLABELLED
    return agreed[index.duplicate_of]


def _cross_validated(index: PileIndex, labels: Rows, classes: Rows, progress: Progress) -> tuple[Rows, Floats, Rows]:
    """Return out-of-fold predictions by index position, and joint log-likelihoods with their true columns.

    The last two cover only the pictures that have both a class and a prediction. While labels are few, each matters
    more, so there are twice the usual number of folds.
    """
    positions, settings = np.flatnonzero(is_labelled(labels)), index.features.settings
    count = 2 * FOLDS if len(positions) <= _FEW_LABELS and len(classes) <= _FEW_CLASSES else FOLDS
    fold = folds(labels[positions], count, settings.seed)
    answers, joint = np.full(len(labels), UNLABELLED), np.full((len(positions), len(classes)), -np.inf)
    for number in np.unique(fold):
        progress.step(tr("Learning from your labels"), number, count)
        hidden, rest = positions[fold == number], labels.copy()
        rest[hidden] = UNLABELLED
        if (rest >= 0).any():
            rest_fit = FittedPile.fit(index, rest)
            joint[np.ix_(fold == number, np.searchsorted(classes, rest_fit.classes))] = scores = rest_fit.joint(hidden)
            copied = _labels_of_copies(index, rest)[hidden]
            answers[hidden] = np.where(copied == UNLABELLED, rest_fit.answers(scores, hidden), copied)
    scored = (labels[positions] >= 0) & (answers[positions] != UNLABELLED)
    return answers, joint[scored], np.searchsorted(classes, labels[positions[scored]])


def _temperature(fold_joint: Floats, truth: Rows, pile: Floats) -> float:
    """Fit the temperature to the out-of-fold scores, and lower it as far as those pictures are harder than the pile.

    Suggested pictures are those on which the other labels mislead, so they alone would make the model too modest.
    """
    temperature = fit_temperature(fold_joint, truth)
    labelled, whole = (np.exp(log_normalise(each / temperature).max(axis=1)).mean() for each in (fold_joint, pile))
    return float(temperature / (1 + _SHARPENING * max(whole - labelled, 0)))
