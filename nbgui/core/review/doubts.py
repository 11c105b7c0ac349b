"""Training labels that the rest of the data disagree with."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.models.model import Run
from nbgui.core.models.picture.held_out import cross_validate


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
    """Most doubtful first. The only picture of a class is never doubted: without it nothing is known of the class."""
    held_out, labels = cross_validate(run, progress), run.dataset.train.labels
    suggested = held_out.labels
    rows = np.flatnonzero((suggested >= 0) & (suggested != labels) & (run.dataset.counts[labels] > 1))
    # Ranked in logarithms, because the worst doubts all round to 1.
    belief = held_out.log_probabilities[rows, labels[rows]]
    order = np.argsort(belief, kind="stable")
    rows, doubts = rows[order], -np.expm1(belief[order])
    return tuple(map(Doubt, rows.tolist(), labels[rows].tolist(), suggested[rows].tolist(), doubts.tolist()))
