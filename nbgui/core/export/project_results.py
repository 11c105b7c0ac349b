"""A project's results: the user's label or the model's answer for every picture. This is what `nbgui sort` does."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.answer_formats import SORT
from nbgui.core.export.answers import Answers, Batch
from nbgui.core.export.loading import load_pile
from nbgui.core.export.user_labels import label_names
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.pile.words import knows_words
from nbgui.core.project.api import Name
from nbgui.core.project.labels import REMOVED
from nbgui.core.project.project import Project
from nbgui.core.strategies import SemiSupervised, Strategy, Supervised


def project_results(
    project: Project,
    strategy: Strategy,
    settings: Settings,
    progress: Progress = SILENT,
    *,
    relative: bool = False,
    among: Rows | None = None,
) -> Answers:
    """Train by that strategy, and return the pictures with their final labels, the run and the skipped files.

    Pictures are named by their full paths or, with `relative`, from the working folder where they lie under it. With
    `among`, only those rows are returned. The estimate does not hold for such a part, and sorting it only adds files.
    """
    outcome, pictures = strategy.predict(project, settings, progress), project.pictures
    rows, final = final_labels(project, outcome.rows, outcome.labels, outcome.broken)
    if among is not None:
        wanted = np.flatnonzero(np.isin(rows, among))
        rows, final = rows[wanted], final.take(wanted)

    def name(row: int) -> str:
        return project.input(row) if relative else str(pictures.path(row) or pictures.id(row))

    names = tuple(map(name, rows.tolist()))
    missing = (Skipped(path, tr("The file was not found.")) for path in project.missing)
    skipped = (*missing, *(Skipped(name(row), reason) for row, reason in outcome.broken.items()))
    batch = Batch(None, pictures.take(rows), None, names, final=final, rows=rows)
    answers = Answers(outcome.run.model if outcome.run else None, names, (batch,), skipped, SORT, project, outcome)
    return answers if among is None else replace(answers, skipped=(), outcome=None)


def final_labels(
    project: Project, answered: Rows, answers: FinalLabels, broken: Iterable[int]
) -> tuple[Rows, FinalLabels]:
    """Return the rows that are neither removed nor broken, with the user's labels over the model's `answers`."""
    rows = np.setdiff1d(np.flatnonzero(project.labels != REMOVED), list(broken))
    by_model = FinalLabels.unanswered(answers.classes, len(project.labels)).with_rows(answered, answers)
    return rows, by_model.in_classes(project.classes).take(rows).with_user_labels(label_names(project, rows))


def sort_pile(project: Project | Name, *, weights: str | None = None, progress: Progress = SILENT) -> Answers:
    """Answer for every picture of a project: with the user's label where there is one, and else with the model's.

    No answer of the model's is saved in the project.

    Parameters
    ----------
    project : Project or path
        An open project, a project file or a pack.
    weights : str, optional
        A folder that holds the pretrained weights.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Answers
        It has `records()`, `write_csv(path)`, `plan(folder)`, `copy_to(folder, unsure=0)`, `skipped`, the `model`, and
        the spot check's `estimate`. The last two may be None.
    """
    project, settings = load_pile(project, weights, progress)
    if not np.any(project.labels >= 0) and not (project.samples.descriptions and knows_words(settings)):
        raise NbguiError(tr("No picture has a class yet, so there is nothing to sort by. Label a few first."))
    strategy = SemiSupervised() if project.has_pile else Supervised()
    return project_results(project, strategy, settings, progress, relative=True)


def check_count(count: int) -> None:
    """Refuse to list fewer than one picture."""
    if count < 1:
        raise NbguiError(tr("The number of pictures must be 1 or more, not {count}.", count=count))
