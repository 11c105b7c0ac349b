"""The note that a sample was in the training set, with its held-out prediction where that is known."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.wording import probability
from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.models.model import Run
from nbgui.core.models.predictions import Predictions

_ROWS: WeakKeyDictionary[Pictures, dict[str, int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class TrainingNote:
    """The text to show beside the prediction for a sample that the model was trained on."""

    verdict: str
    """The words in place of "right", because repeating a training label is no success."""
    sentence: str
    doubted: bool = False
    """Whether a model that had not seen it disagreed with its label."""


def seen_in_training(run: Run, source: Source, row: int) -> TrainingNote | None:
    """Return the note for a sample that the run's model was trained on, or None for any other."""
    train, classes = run.dataset.train, run.model.classes
    if (train_row := _training_row(run, source, row)) is None:
        return None
    verdict = tr("seen in training")
    held_out, label = _held_out(run), train.labels[train_row]
    if held_out is None or (train.groups is not None and not np.ptp(train.groups[train.labels == label])):
        return TrainingNote(
            verdict, tr("The model was trained on this sample, so this answer is no test of it or its label.")
        )
    predicted, probabilities = held_out.labels[train_row], held_out.probabilities[train_row]
    if predicted < 0:
        text = tr("The model was trained on this sample. One that had not seen it gave no answer.")
    elif predicted == label:
        text = tr(
            "The model was trained on this sample. One that had not seen it said {answer} ({share}).",
            answer=classes[predicted],
            share=probability(probabilities[predicted]),
        )
    else:
        text = tr(
            "The model was trained on this sample. One that had not seen it said {answer}: {doubt} doubt of {label}.",
            answer=classes[predicted],
            doubt=probability(1 - probabilities[label]),
            label=classes[label],
        )
    return TrainingNote(verdict, text, bool(predicted != label))


def _held_out(run: Run) -> Predictions | None:
    """Return the held-out predictions for the training samples, if they have been computed."""
    if run.dataset.evaluated is run.dataset.train:
        return run.predictions
    return None if run.dataset.is_table else run.findings.held_out


def _training_row(run: Run, source: Source, row: int) -> int | None:
    train, test = run.dataset.train.source, run.dataset.test
    if source is train:
        return row
    if (test and source is test.source) or not (isinstance(source, Pictures) and isinstance(train, Pictures)):
        return None
    if train not in _ROWS:
        _ROWS[train] = {_name(train, each): each for each in range(len(train))}
    train_row = _ROWS[train].get(_name(source, row))
    # An array's rows share their names with those of any array in a file of the same name.
    return train_row if train_row is None or source.path(row) or source.digest(row) == train.digest(train_row) else None


def _name(pictures: Pictures, row: int) -> str:
    return str(pictures.path(row) or pictures.id(row))
