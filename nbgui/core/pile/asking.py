"""A project's guesses, and the pictures to ask the user about: what `nbgui suggest` does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import legible
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.labels import UNLABELLED
from nbgui.core.pile.predictions import Guesses, guess
from nbgui.core.pile.spot_check import draw_check
from nbgui.core.project.api import Name, load_project
from nbgui.core.project.project import Project


@dataclass(frozen=True, eq=False)
class Suggestions:
    project: Project
    """As it is now saved, with any pictures drawn for the spot check."""
    rows: Rows
    """Of the project's pictures."""
    guesses: Guesses | None = None
    """None for a spot check, which a guess would sway."""

    def records(self) -> Iterator[dict[str, Any]]:
        """What `nbgui suggest --json` prints."""
        guesses, drawn = self.guesses, set(self.project.check_rows.tolist())
        for row in self.rows.tolist():
            record = {"input": legible(self.project.input(row)), "suggestion": None, "confidence": None}
            if guesses is None or guesses.answers[row] < 0 or row in drawn:
                yield record
            else:
                name = self.project.classes[guesses.answers[row]]
                yield {**record, "suggestion": name, "confidence": float(guesses.confidence[row])}


def suggest(
    project: Project | Name,
    count: int = 10,
    *,
    check: bool = False,
    weights: str | None = None,
    progress: Progress = SILENT,
) -> Suggestions:
    """The unlabelled pictures most worth labelling or, with `check`, ones drawn at random and saved as the spot check.

    Pictures that were drawn earlier and still have no label come up again only when there are no others.
    """
    if count < 1:
        raise NbguiError(tr("The number of pictures must be 1 or more, not {count}.", count=count))
    project = load_pile(project, progress)
    labels, drawn, guesses = project.labels, project.check_rows, None
    if not (labels == UNLABELLED).any():
        return Suggestions(project, drawn[:0])
    if check:
        rows = draw_check(labels, drawn, count)
        project = project.with_check(rows).save()
    else:
        guesses = guess_project(project, weights, progress)
        rows = suggest_rows(guesses, count, drawn, progress)
    return Suggestions(project, np.concatenate([rows, drawn[labels[drawn] == UNLABELLED]])[:count], guesses)


def load_pile(project: Project | Name, progress: Progress = SILENT) -> Project:
    """The project as it is now; refused unless it has pictures."""
    project = load_project(project, progress)
    if project.is_table:
        raise NbguiError(tr("Only pictures can be sorted, and {name} is a table.", name=project.name))
    if not len(project.pictures):
        raise NbguiError(tr("None of the pictures of {name} can be found.", name=project.name))
    return project


def guess_project(project: Project, weights: str | None = None, progress: Progress = SILENT) -> Guesses:
    """Measure every picture, or fetch its features from the cache, and learn from the project's labels."""
    settings = replace(project.settings, weights=weights or project.settings.weights)
    features = PileFeatures.start(project.pictures, settings, progress).advanced(progress=progress)
    return guess(PileIndex.of(features, progress), project.labels, len(project.classes), progress)
