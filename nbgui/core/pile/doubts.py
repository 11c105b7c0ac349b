"""The user's labels of a pile that may be wrong: slips, and earlier labels that may belong to a newer class."""

from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.search import relevance
from nbgui.core.project.labels import is_labelled
from nbgui.core.project.project import Project
from nbgui.core.review.checklist import Checklist, Entry

_LATE = 30
"""A class counts as late if so many labels were given before it existed, until there are twice as many."""
_LISTED = 200


class LabelDoubt(NamedTuple):
    """A label to look at again."""

    row: int
    suggestion: int
    """The class or `NONE_OF_THESE` that may be right."""
    is_late: bool = False
    """Whether it is doubted for resembling a late class, and not as a slip."""


def doubtful_labels(project: Project, predictions: PilePredictions, progress: Progress = SILENT) -> list[LabelDoubt]:
    """Return the user's labels, the likeliest to be wrong first, without those that the user has confirmed.

    Slips are ranked by how little the other labels support them. They alternate with the earlier labels that resemble
    a late class, which support each other and so would never look like slips.
    """
    support = predictions.support
    rows = np.argsort(support, kind="stable")[: np.count_nonzero(~np.isnan(support))].tolist()
    slips = [LabelDoubt(row, int(predictions.runner_up[row])) for row in rows]
    kept = set(project.originals.located(project.edits.kept.items())[0].tolist())
    lists = (
        [each for each in _resembling_late_classes(project, predictions, progress) if each.row not in kept],
        [each for each in slips if each.row not in kept],
    )
    merged = {each.row: each for each in filter(None, chain.from_iterable(zip_longest(*lists)))}
    return list((merged | {each.row: each for each in lists[0]}).values())


def doubts_checklist(project: Project, predictions: PilePredictions, progress: Progress = SILENT) -> Checklist:
    """Return the labels that the model disagrees with, or that may belong to a late class, for the user to review."""
    edited, doubts = project.samples.edited, doubtful_labels(project, predictions, progress)
    listed = [each for each in doubts if each.is_late or predictions.out_of_fold[each.row] != project.labels[each.row]]
    entries = []
    for rank, (row, suggestion, is_late) in enumerate(listed[:_LISTED], 1):
        key, label = project.originals.key_of(row), str(edited.place_of(project.labels[row]))
        remark = tr("newer class") if is_late else tr("doubt #{number}", number=rank)
        entries.append(Entry(row, key, label, key in project.edits.placed, remark, "", edited.place_of(suggestion)))
    summary = [tr("Most doubtful first: each picture was judged by your other labels. Many are hard, and not wrong.")]
    if any(each.is_late for each in listed):
        summary.append(tr("Those marked “newer class” look like a class that did not exist when you labelled them."))
    return Checklist(project.pictures, tuple(entries), " ".join(summary) if entries else tr("No label is in doubt."))


def late_classes(project: Project) -> dict[int, int]:
    """Return each class that was added after many labels → how many those were."""
    counts = (project.edits.labelled_before.get(key, 0) for key in project.samples.edited.keys)
    return {label: count for label, count in enumerate(counts) if _LATE <= count >= len(project.edits.placed) / 2}


def late_class_notes(project: Project) -> list[str]:
    """Return a sentence for each late class that has an example."""
    late = (project.classes[label] for label in late_classes(project) if label in project.labels)
    return [
        tr("“{name}” is newer than most of your labels, and some of those may belong to it.", name=name)
        for name in late
    ]


def _resembling_late_classes(project: Project, predictions: PilePredictions, progress: Progress) -> list[LabelDoubt]:
    """Return the earlier labels that resemble a late class, most alike first. Only later ones count against it.

    A label is offered if its picture is as alike as those of an average class's share of the pile, a fifth at most.
    """
    index, labels, found = predictions.index, project.labels, list[tuple[float, int, int]]()
    for label, count in late_classes(project).items():
        others, earlier = is_labelled(labels) & (labels != label), np.zeros(len(labels), bool)
        earlier[project.originals.located(islice(project.edits.placed.items(), count))[0]] = True
        earlier[project.originals.located(project.edits.kept.items())[0]] = False

        def positions(mask: np.ndarray) -> Rows:
            return np.flatnonzero(mask[index.rows])

        examples, asked = index.embeddings[positions(labels == label)], positions(others & earlier)
        if len(examples) and len(asked):
            whole = relevance(index, examples, positions(others & ~earlier), np.arange(len(index)), progress)
            scores = whole[asked]
            alike = scores > max(0, np.quantile(whole, 1 - 1 / max(len(project.classes), 5)))
            found += zip(scores[alike].tolist(), index.rows[asked[alike]].tolist(), [label] * alike.sum(), strict=True)
    return [LabelDoubt(row, label, True) for _, row, label in sorted(found, reverse=True)]
