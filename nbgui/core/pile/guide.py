"""Which of the four steps of sorting a pile comes next: name, label, check or finish."""

from typing import Literal, NamedTuple

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.pile.spot_check import Assessment
from nbgui.core.project.labels import UNLABELLED, is_labelled

Step = Literal["name", "label", "check", "finish"]

_ENOUGH_LABELS, _LABELS_PER_CLASS = 30, 5
_TOLERATED_SKIPS = 5
_LARGEST_SHARE = 0.3
"""The most of a small pile that the user is asked to label."""


class NextStep(NamedTuple):
    step: Step
    advice: str


def next_step(labels: Rows, classes: int, unchecked: int, assessment: Assessment) -> NextStep:
    """Return the step to take, with a sentence on it. `unchecked` pictures of the spot check wait for a label."""
    if not classes:
        return NextStep(
            "name", tr("Name the classes, and nbgui guesses from the words. Or type a name for each group.")
        )
    labelled, left = int(is_labelled(labels).sum()), int(np.sum(labels == UNLABELLED))
    if not left:
        return NextStep("finish", tr("Every picture has your label. Sort them into folders, or export a table."))
    if unchecked > _TOLERATED_SKIPS * (assessment.estimate is not None):
        text = tr_count(
            "{count:,} picture of the spot check still needs your label.",
            "{count:,} pictures of the spot check still need your label.",
            unchecked,
        )
        return NextStep("check", text)
    if assessment.estimate is not None:
        return NextStep("finish", tr("If that is accurate enough, sort them into folders. If not, label some more."))
    if assessment.withdrawn:
        return NextStep("check", tr("The pile has changed, so the spot check needs some more pictures."))
    enough = min(max(_ENOUGH_LABELS, _LABELS_PER_CLASS * classes), round(_LARGEST_SHARE * (labelled + left)))
    if labelled < enough:
        text = tr_count(
            "Label about {count:,} more of the suggested pictures. The model learns from each.",
            "Label about {count:,} more of the suggested pictures. The model learns from each.",
            enough - labelled,
        )
        return NextStep("label", text)
    return NextStep("check", tr("Go on labelling while the guesses improve. Then check how many of them are right."))
