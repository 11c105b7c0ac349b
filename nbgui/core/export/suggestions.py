"""The pictures to ask the user about. This is what `nbgui suggest` does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import legible
from nbgui.core.export.loading import load_pile
from nbgui.core.export.project_results import check_count
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.spot_check import draw_check
from nbgui.core.project.api import Name
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.project import Project
from nbgui.core.strategies import SemiSupervised


@dataclass(frozen=True, eq=False)
class Suggestions:
    """The pictures that `suggest` chose, best first."""

    project: Project
    """The project as it is now saved, with any pictures drawn for the spot check."""
    rows: Rows
    """The chosen rows of `project.pictures`."""
    predictions: PilePredictions | None = None
    """The model's predictions; None for a spot check, where seeing one would sway the user."""

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield a record for each picture, as `nbgui suggest --json` prints it.

        Yields
        ------
        dict
            The picture's `input`, the predicted class as `suggestion`, and its `confidence` from 0 to 1. The last two
            are None where no class is predicted, and for a picture of the spot check.
        """
        predictions, drawn = self.predictions, set(self.project.check_rows.tolist())
        for row in self.rows.tolist():
            record = {"input": legible(self.project.input(row)), "suggestion": None, "confidence": None}
            if predictions is None or predictions.answers[row] < 0 or row in drawn:
                yield record
            else:
                name = self.project.classes[predictions.answers[row]]
                yield {**record, "suggestion": name, "confidence": float(predictions.confidence[row])}


def suggest(
    project: Project | Name,
    count: int = 10,
    *,
    check: bool = False,
    weights: str | None = None,
    progress: Progress = SILENT,
) -> Suggestions:
    """Choose the unlabelled pictures that are most worth labelling.

    Pictures that were drawn for the spot check and still have no label come up again only when there are no others.

    Parameters
    ----------
    project : Project or path
        An open project, a project file or a pack.
    count : int, default 10
        How many to choose, at most.
    check : bool, default False
        Whether to draw them at random instead, and save them in the project as its spot check.
    weights : str, optional
        A folder that holds the pretrained weights.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Suggestions
        Its `records()` are what `nbgui suggest --json` prints.
    """
    check_count(count)
    project, settings = load_pile(project, weights, progress, measures=not check)
    labels, drawn, predictions = project.labels, project.check_rows, None
    if not (labels == UNLABELLED).any():
        return Suggestions(project, drawn[:0])
    if check:
        rows, pool, _ = draw_check(labels, project.samples.draws, count)
        project = project.with_check(rows, pool).save()
    else:
        predictions = SemiSupervised().pile_predictions(project, settings, progress)
        rows = suggest_rows(predictions, count, drawn, progress, project.originals.groups)
    return Suggestions(project, np.concatenate([rows, drawn[labels[drawn] == UNLABELLED]])[:count], predictions)
