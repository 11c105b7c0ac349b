"""Training labels that the rest of the data disagree with."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.groups import count_by_class
from nbgui.core.models.model import Run
from nbgui.core.models.training import predict_training


@dataclass(frozen=True)
class Doubt:
    """A picture that a model which never saw it puts in another class."""

    row: int
    """In `run.dataset.train`."""
    label: int
    suggested: int
    doubt: float
    """That model's probability that the label is wrong, from 0.5 to 1."""


def find_doubts(run: Run, progress: Progress = SILENT) -> tuple[Doubt, ...]:
    """Most doubtful first. A class of one picture and its copies is never doubted: without them it is unknown."""
    held_out, labels = predict_training(run, progress), run.dataset.train.labels
    suggested = held_out.labels
    groups = run.dataset.train.groups
    counts = run.dataset.counts if groups is None else count_by_class(groups, labels)
    rows = np.flatnonzero((suggested >= 0) & (suggested != labels) & (counts[labels] > 1))
    # Ranked in logarithms, because the worst doubts all round to 1.
    belief = held_out.log_probabilities[rows, labels[rows]]
    order = np.argsort(belief, kind="stable")
    rows, doubts = rows[order], -np.expm1(belief[order])
    return tuple(map(Doubt, rows.tolist(), labels[rows].tolist(), suggested[rows].tolist(), doubts.tolist()))
