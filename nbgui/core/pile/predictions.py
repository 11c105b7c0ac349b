"""Predictions for every picture of a pile, with a confidence that is calibrated by cross-validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import in_threads, threads_for
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.data.split import FOLDS, folds
from nbgui.core.models.calibration import fit_temperature, temperature_for
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.pile.fitting import FittedPile
from nbgui.core.pile.index import FITTING_SAMPLE, PileIndex
from nbgui.core.pile.words import WordPrior
from nbgui.core.project.labels import NO_REJECTIONS, NONE_OF_THESE, REMOVED, UNLABELLED, is_labelled

_FEW_LABELS = 500
_FEW_CLASSES = 20
_CONFIDENCE_OF_A_COPY = 0.99
_SHARPENING = 1.5
_LABELS_TO_CALIBRATE = 5


@dataclass(frozen=True, eq=False)
class PilePredictions:
    """The user's label or else the model's prediction for each picture, with its confidence. Arrays go by row."""

    index: PileIndex
    labels: Rows
    """The user's labels, from which these predictions were made."""
    rejected: Rows
    """Pairs of a row and a class that the user has said it is not."""
    answers: Rows
    """The user's label, or else the prediction: a class, `NONE_OF_THESE`, or `UNLABELLED` where there is none."""
    confidence: Floats
    """The chance that the answer is right: 1 for the user's, and NaN where there is no answer."""
    probabilities: Floats
    """A column for each class and a last one for "none of these"; all 0 for a picture that has not been scored."""
    out_of_fold: Rows
    """For a picture that the user labelled, the prediction of a model that never saw that label; else `UNLABELLED`."""
    support: Floats
    """For such a picture, that model's soft label for the class given; NaN if it did not know the class."""
    runner_up: Rows
    """For such a picture, the other label with the largest soft label."""
    words: WordPrior | None = None
    """What the classes' descriptions add to the labels."""
    fitted: FittedPile | None = None
    """The pseudo-labels and the classifier; None until a class has words or an indexed picture."""
    temperature: float = 1.0

    @property
    def is_unmeasured(self) -> bool:
        """Whether the answers come from words, with too few labels to calibrate their confidence."""
        return self.words is not None and _too_few(self.labels[self.index.rows])

    @cached_property
    def by_user(self) -> NDArray[np.bool_]:
        return is_labelled(self.labels)

    @cached_property
    def by_model(self) -> NDArray[np.bool_]:
        return (self.labels == UNLABELLED) & (self.answers != UNLABELLED)

    @property
    def class_count(self) -> int:
        return self.probabilities.shape[1] - 1

    @property
    def has_model(self) -> bool:
        """Whether there is a classifier: of two classes or more, or of one class against the other pictures."""
        return self.fitted is not None and self.fitted.classifier is not None

    def model_labels(self, classes: tuple[str, ...]) -> tuple[Rows, FinalLabels]:
        """Return the rows that the model has answered for, and those answers. "None of these" is unfamiliar."""
        rows = np.flatnonzero(self.by_model)
        answers, confidence = self.answers[rows], self.confidence[rows]
        return rows, FinalLabels(classes, answers.clip(-1), confidence, answers == NONE_OF_THESE, self.by_user[rows])

    def rows_of(self, label: int) -> Rows:
        """Return the rows with that answer: the model's, least confident first, and then the user's."""
        rows = np.flatnonzero(self.answers == label)
        return rows[np.lexsort((self.confidence[rows], self.by_user[rows]))]


class _Scores(NamedTuple):
    """What one fit says of some pictures, before the temperature is known."""

    positions: Rows
    outputs: Rows
    """The label of each column of `joint`."""
    joint: Floats
    soft_labels: Floats
    """A column for each of the project's classes and a last for "none of these"; NaN for a label that is unused."""
    copied: Rows
    doubt: float
    """The probability that is spread evenly over the outputs."""

    @classmethod
    def of(cls, index: PileIndex, fitted: FittedPile, known: Rows, positions: Rows, classes: int) -> "_Scores":
        soft_labels = np.full((len(positions), classes + 1), np.nan, order="F")
        soft_labels[:, np.append(fitted.classes, -1)] = fitted.soft_labels[positions]
        # A lone class's boundary is a guess at first, so the rule of succession limits the confidence.
        # Words alone count as one label.
        doubt = 2 / (max(int(is_labelled(known).sum()), 1) + 2) if len(fitted.classes) == 1 else 0
        copied = _labels_of_copies(index, known)[positions]
        return cls(positions, fitted.outputs, fitted.joint(positions), soft_labels, copied, doubt)

    def probabilities(self, temperature: float) -> Floats:
        """Return the posterior, with a last column for "none of these". A copy of a labelled picture follows it."""
        result = np.zeros(self.soft_labels.shape, order="F")  # Sums over the classes are faster so.
        posterior = np.exp(log_normalise(np.asfortranarray(self.joint) / temperature))
        if NONE_OF_THESE in self.outputs:
            posterior = posterior * (1 - self.doubt) + self.doubt / len(self.outputs)
        else:
            result[:, -1] = self.soft_labels[:, -1]
        result[:, column_of(self.outputs)] = posterior * (1 - result[:, -1:])
        copies = np.flatnonzero(self.copied != UNLABELLED)
        result[copies] *= 1 - _CONFIDENCE_OF_A_COPY
        result[copies, column_of(self.copied[copies])] += _CONFIDENCE_OF_A_COPY
        return result


def column_of(labels: Rows) -> Rows:
    """Return the columns of `PilePredictions.probabilities` for classes and `NONE_OF_THESE`."""
    return labels.clip(-1)


def predict(
    index: PileIndex,
    labels: Rows,
    classes: int,
    progress: Progress = SILENT,
    rejected: Rows = NO_REJECTIONS,
    words: WordPrior | None = None,
) -> PilePredictions:
    """Fit to the user's labels, and predict a label for the unlabelled pictures of the index.

    Parameters
    ----------
    index : PileIndex
    labels : int array of shape (n_pictures,)
    classes : int
        The number of classes, with a label or without.
    progress : Progress, optional
    rejected : int array of shape (n_rejections, 2)
        Pairs of a row and a class that it is not.
    words : WordPrior, optional
        The prior from the classes' descriptions. With it, no label is needed.
    """
    labels = np.array(labels, np.intp)
    answers, (out_of_fold, runner_up) = labels.copy(), np.full((2, len(labels)), UNLABELLED)
    confidence, support = np.where(is_labelled(labels), 1.0, np.nan), np.full(len(labels), np.nan)
    probabilities, known = np.zeros((len(labels), classes + 1), order="F"), labels[index.rows]
    parts = index, labels, rejected, answers, confidence, probabilities, out_of_fold, support, runner_up, words
    if not (known >= 0).any() and words is None:
        return PilePredictions(*parts)
    rows, refused = rejected[(labels[rejected[:, 0]] == UNLABELLED) & index.features.ready[rejected[:, 0]]].T
    # A large pile is fitted on a sample, so that the time a label takes hardly grows with the pile.
    judged = np.union1d(np.flatnonzero(is_labelled(known)), index.positions_of(rows))
    smaller, positions = index.for_fitting(judged)
    negatives, its_labels = np.column_stack([smaller.positions_of(rows), refused]), known[positions]
    fitted = FittedPile.fit(smaller, its_labels, negatives, words)
    whole = _Scores.of(smaller, fitted, its_labels, np.arange(len(smaller)), classes)
    by_fold = _cross_validated(smaller, its_labels, negatives, classes, words, progress)
    if not index.features.settings.calibrate:
        temperature = 1.0
    elif words is not None and _too_few(its_labels):
        # Nothing can be measured yet, so the model is only as sure as the soft labels that it learnt from.
        temperature = temperature_for(whole.joint, float(fitted.soft_labels.max(axis=1).mean()))
    else:
        temperature = _temperature(by_fold, whole, its_labels)
    if smaller is not index:
        fitted = fitted.extended(smaller, positions, index)
        fitted.pseudo_labels[known == REMOVED] = REMOVED
        whole = _Scores.of(index, fitted, known, np.arange(len(index)), classes)

    probabilities[index.rows] = whole.probabilities(temperature)
    probabilities[rows, refused] = 0
    probabilities[rows, -1] += ~probabilities[rows].any(axis=1)
    probabilities[rows] /= probabilities[rows].sum(axis=1, keepdims=True)
    unlabelled = index.rows[known == UNLABELLED]
    answers[unlabelled] = _likeliest(probabilities)[unlabelled]
    confidence[unlabelled] = probabilities.max(axis=1)[unlabelled]
    for scores in by_fold:
        hidden, soft_labels = smaller.rows[scores.positions], scores.soft_labels
        out_of_fold[hidden] = _likeliest(scores.probabilities(temperature))
        given = np.arange(len(hidden)), column_of(labels[hidden])
        support[hidden], soft_labels[given] = soft_labels[given], np.nan
        runner_up[hidden] = _likeliest(np.nan_to_num(soft_labels, nan=-1))
    if np.count_nonzero(known == NONE_OF_THESE) == 1:
        support[labels == NONE_OF_THESE] = np.nan
    return PilePredictions(*parts, fitted, temperature)


def _too_few(labels: Rows) -> bool:
    return bool(np.count_nonzero(is_labelled(labels)) < _LABELS_TO_CALIBRATE)


def _likeliest(columns: Floats) -> Rows:
    best = columns.argmax(axis=1)
    return np.where(best == columns.shape[1] - 1, NONE_OF_THESE, best)


def _labels_of_copies(index: PileIndex, labels: Rows) -> Rows:
    """Return, for each index position, the label on which the picture's labelled copies agree, or `UNLABELLED`."""
    positions = np.flatnonzero(is_labelled(labels))
    duplicate_of, agreed = index.duplicate_of[positions], np.full(len(labels), UNLABELLED)
    agreed[duplicate_of] = labels[positions]
    agreed[duplicate_of[agreed[duplicate_of] != labels[positions]]] = UNLABELLED
    return agreed[index.duplicate_of]


def _cross_validated(
    index: PileIndex, labels: Rows, negatives: Rows, classes: int, words: WordPrior | None, progress: Progress
) -> list[_Scores]:
    """Return the scores of each fold of the labelled pictures, from a fit to the other labels.

    While labels are few, each matters more, so a small pile has twice the usual number of folds.
    """
    if not len(positions := np.flatnonzero(is_labelled(labels))):
        return []
    few = len(positions) <= _FEW_LABELS and len(np.unique(labels[labels >= 0])) <= _FEW_CLASSES
    fold = folds(labels[positions], FOLDS * (1 + (few and len(index) < FITTING_SAMPLE)), index.features.settings.seed)

    def scores_of(number: int) -> _Scores | None:
        hidden, rest = positions[fold == number], labels.copy()
        rest[hidden] = UNLABELLED
        return (
            _Scores.of(index, FittedPile.fit(index, rest, negatives, words), rest, hidden, classes)
            if (rest >= 0).any() or words is not None
            else None
        )

    threads = threads_for(index.embeddings.size)
    by_fold = in_threads(scores_of, np.unique(fold).tolist(), progress, tr("Learning from your labels"), threads)
    return [scores for _, scores in by_fold if scores is not None]


def _temperature(by_fold: list[_Scores], whole: _Scores, labels: Rows) -> float:
    """Fit the temperature to the out-of-fold scores, and lower it as far as those pictures are harder than the pile.

    Suggested pictures are those on which the other labels mislead, so they alone would make the model too modest.
    """
    joint, scored = np.full((len(labels), len(whole.outputs)), -np.inf), np.zeros(len(labels), bool)
    for scores in by_fold:
        own, shared = np.nonzero(scores.outputs[:, None] == whole.outputs)
        joint[np.ix_(scores.positions, shared)], scored[scores.positions] = scores.joint[:, own], True
    rows, truth = np.nonzero(scored[:, None] & (labels[:, None] == whole.outputs))
    if not len(rows):
        return 1.0
    temperature = fit_temperature(joint[rows], truth)
    labelled, pile = (
        np.exp(log_normalise(each / temperature).max(axis=1)).mean() for each in (joint[rows], whole.joint)
    )
    return float(temperature / (1 + _SHARPENING * max(pile - labelled, 0)))
