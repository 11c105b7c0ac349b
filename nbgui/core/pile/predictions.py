"""An answer for every picture of a pile: the user's label where there is one, and else the model's guess."""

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
from nbgui.core.pile.fitting import Learnt
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED, is_labelled

_FEW_LABELS = 500
_FEW_CLASSES = 20
_CONFIDENCE_OF_A_COPY = 0.99
_COOLING = 1.5


@dataclass(frozen=True, eq=False)
class Guesses:
    """Every array has one entry for each row of the pile."""

    index: PileIndex
    labels: Rows
    """The user's labels, from which these guesses were made."""
    answers: Rows
    """The user's label, or else the guess: a class, `NONE_OF_THESE`, or `UNLABELLED` where there is no guess."""
    confidence: Floats
    """The chance that the answer is right: 1 for the user's, and NaN where there is no answer."""
    probabilities: Floats
    """The model's, with a column for each class; all 0 where it has no guess."""
    held_out: Rows
    """For a picture that the user labelled, the guess of a model that never saw that label; else `UNLABELLED`."""
    learnt: Learnt | None = None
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
        return self.learnt is not None and self.learnt.classifier is not None

    def model_labels(self, classes: tuple[str, ...]) -> tuple[Rows, FinalLabels]:
        """Return the rows that the model has answered for, and those answers. "None of these" is unfamiliar."""
        rows = np.flatnonzero(self.by_model)
        answers = self.answers[rows]
        confidence = np.where(answers >= 0, self.confidence[rows], 0.0)
        return rows, FinalLabels(classes, answers.clip(-1), confidence, answers == NONE_OF_THESE, self.by_user[rows])

    def counts(self, label: int) -> tuple[int, int]:
        """How many pictures the user gave a class or `NONE_OF_THESE`, and how many more the model did."""
        given = self.answers == label
        return int(np.count_nonzero(given & self.by_user)), int(np.count_nonzero(given & self.by_model))

    def rows_of(self, label: int) -> Rows:
        """The pictures with that answer: the model's, least sure first, and then the user's."""
        rows = np.flatnonzero(self.answers == label)
        return rows[np.lexsort((self.confidence[rows], self.by_user[rows]))]


def guess(index: PileIndex, labels: Rows, classes: int, progress: Progress = SILENT) -> Guesses:
    """Learn from `labels`, which has an entry for each row of the pile, and answer for every picture of the index."""
    labels = np.array(labels, np.intp)
    answers, held_out = labels.copy(), np.full(len(labels), UNLABELLED)
    confidence = np.where(is_labelled(labels), 1.0, np.nan)
    probabilities = np.zeros((len(labels), classes))
    known = labels[index.rows]
    if not (known >= 0).any():
        return Guesses(index, labels, answers, confidence, probabilities, held_out)
    learnt = Learnt.of(index, known)
    held_out[index.rows], blind, truth = _cross_validated(index, known, learnt.classes, progress)
    joint = learnt.joint(slice(None))
    temperature = _temperature(blind, truth, joint) if index.features.settings.calibrate and len(truth) else 1.0
    guessed, shares = learnt.answers(joint, slice(None)), np.exp(log_normalise(joint / temperature))
    if learnt.classifier is None:  # The rule of succession: another class may yet turn up.
        shares *= 1 - 1 / (np.count_nonzero(known >= 0) + 2)
    probabilities[np.ix_(index.rows, learnt.classes)] = shares
    none, copied = learnt.shares[:, -1], _labels_of_copies(index, known)
    sure = np.where(guessed == NONE_OF_THESE, none, shares.max(axis=1) * (1 - none))
    sure[copied != UNLABELLED] = _CONFIDENCE_OF_A_COPY
    free = known == UNLABELLED
    answers[index.rows[free]] = np.where(copied == UNLABELLED, guessed, copied)[free]
    confidence[index.rows[free]] = sure[free]
    return Guesses(index, labels, answers, confidence, probabilities, held_out, learnt, temperature)


def _labels_of_copies(index: PileIndex, labels: Rows) -> Rows:
    """By place, the label on which a picture's labelled copies agree; else `UNLABELLED`."""
    places = np.flatnonzero(is_labelled(labels))
    originals, agreed = index.originals[places], np.full(len(labels), UNLABELLED)
    agreed[originals] = labels[places]
    agreed[originals[agreed[originals] != labels[places]]] = UNLABELLED
    return agreed[index.originals]


def _cross_validated(index: PileIndex, labels: Rows, classes: Rows, progress: Progress) -> tuple[Rows, Floats, Rows]:
    """With one fold of the labels hidden at a time: the guesses by place, and the log-scores with their true columns.

    While labels are few, each matters more, so there are twice the usual number of folds.
    """
    places, settings = np.flatnonzero(is_labelled(labels)), index.features.settings
    count = 2 * FOLDS if len(places) <= _FEW_LABELS and len(classes) <= _FEW_CLASSES else FOLDS
    fold = folds(labels[places], count, settings.seed)
    answers, joint = np.full(len(labels), UNLABELLED), np.full((len(places), len(classes)), -np.inf)
    for number in np.unique(fold):
        progress.step(tr("Learning from your labels"), number, count)
        hidden, rest = places[fold == number], labels.copy()
        rest[hidden] = UNLABELLED
        if (rest >= 0).any():
            blind = Learnt.of(index, rest)
            joint[np.ix_(fold == number, np.searchsorted(classes, blind.classes))] = scores = blind.joint(hidden)
            copied = _labels_of_copies(index, rest)[hidden]
            answers[hidden] = np.where(copied == UNLABELLED, blind.answers(scores, hidden), copied)
    scored = (labels[places] >= 0) & (answers[places] != UNLABELLED)
    return answers, joint[scored], np.searchsorted(classes, labels[places[scored]])


def _temperature(blind: Floats, truth: Rows, pile: Floats) -> float:
    """Fitted to the labelled pictures' held-out log-scores, and lowered as far as they are harder than the pile.

    Suggested pictures are those on which the other labels mislead, so they alone would make the model too modest.
    """
    temperature = fit_temperature(blind, truth)
    labelled, whole = (np.exp(log_normalise(each / temperature).max(axis=1)).mean() for each in (blind, pile))
    return float(temperature / (1 + _COOLING * max(whole - labelled, 0)))
