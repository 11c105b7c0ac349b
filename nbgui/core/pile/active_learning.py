"""Active learning: choosing which pictures to label next, by margin sampling and diversity."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.data.groups import leaders
from nbgui.core.pile.clustering import clusters, most_similar
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.project.labels import UNLABELLED

_CANDIDATES = 400
_MAX_RANKED = 20_000
_MAX_COMPARED = 4000
_MAX_CHOSEN = 200
"""The most suggestions that are chosen for diversity. Any further ones come by margin alone, smallest first."""


def suggest_rows(
    predictions: PilePredictions,
    count: int = 10,
    leave_out: Rows | Sequence[int] = (),
    progress: Progress = SILENT,
    events: Rows | None = None,
    among: NDArray[np.bool_] | None = None,
) -> Rows:
    """Return up to `count` unlabelled rows that the model would learn most from, best first, none in `leave_out`.

    First comes the most typical picture of each region that has no label, and then pictures with a small margin that
    stand for many others. Duplicates come last. So do the other frames of an event that has a label, is in
    `leave_out` or is listed already; `events` gives each row's event, or −1.
    `among` is a mask of the rows to choose from.
    """
    index, random = predictions.index, np.random.default_rng(predictions.index.features.settings.seed)
    labelled = predictions.by_user[index.rows]
    eligible = (predictions.labels[index.rows] == UNLABELLED) & ~np.isin(index.rows, leave_out)
    if among is not None:
        eligible &= among[index.rows]
    events = np.arange(len(predictions.labels)) if events is None or events.max() < 0 else leaders(events)
    asked = np.union1d(events[predictions.by_user], events[np.asarray(leave_out, np.intp)])
    events = events[index.rows]
    fresh, regions = eligible & ~np.isin(events, asked), index.regions
    if not labelled.any() and count > len(regions):
        regions = clusters(
            index.embeddings,
            np.flatnonzero(fresh if fresh.any() else eligible),
            min(count, _MAX_CHOSEN),
            random,
            progress,
        )
    typical = np.array([region[0] for region in regions if fresh[region[0]] and not labelled[region].any()], np.intp)
    typical = _first_of_each(events, typical)

    uncertainty, ranked = _margin_uncertainty(predictions), random.permutation(np.flatnonzero(eligible))
    if len(ranked) > (most := _MAX_RANKED + count):
        ranked = ranked[np.sort(np.argpartition(-uncertainty[ranked] - fresh[ranked], most)[:most])]
    ranked = ranked[np.argsort(-uncertainty[ranked], kind="stable")]
    covered = np.concatenate([typical, random.permutation(np.flatnonzero(labelled))])
    distinct = ranked[(fresh & ~np.isin(events, events[typical]))[ranked]]
    distinct = _first_of_each(events, _first_of_each(index.duplicate_of, distinct))
    distinct = distinct[~np.isin(index.duplicate_of[distinct], index.duplicate_of[covered])]
    candidates, wanted = distinct[:_CANDIDATES], min(count, _MAX_CHOSEN) - len(typical)
    compared = index.embeddings[covered[:_MAX_COMPARED]]
    best = _facility_location(index.embeddings[candidates], uncertainty[candidates], compared, wanted)
    order = np.concatenate([typical, candidates[best], distinct[:count], ranked[:count]])
    return index.rows[list(dict.fromkeys(order.tolist()))[:count]]


def _first_of_each(groups: Rows, positions: Rows) -> Rows:
    """Return the positions in their order, with only the first of each group."""
    return positions[np.sort(np.unique(groups[positions], return_index=True)[1])]


def _margin_uncertainty(predictions: PilePredictions) -> Floats:
    """Return 1 − margin for each index position, or all 1 while there is no classifier.

    The margin is the lead of the likeliest class over the next. The soft labels count as much as the model, which may
    be sure of a cluster that no label is near.
    """
    index, fitted = predictions.index, predictions.fitted
    if fitted is None or fitted.classifier is None:
        return np.ones(len(index))
    soft_labels = (
        fitted.soft_labels + predictions.probabilities[np.ix_(index.rows, np.append(fitted.classes, -1))]
    ) / 2
    second, first = np.partition(soft_labels, -2)[:, -2:].T
    return 1 - first + second


def _facility_location(embeddings: Floats32, uncertainty: Floats, labelled: Floats32, count: int) -> Rows:
    """Choose up to `count` rows of `embeddings` greedily, each bringing the most uncertainty nearer to a label."""
    similarity = np.square((embeddings @ embeddings.T).clip(0))
    nearest = most_similar(embeddings, labelled, 1)[1][:, 0] if len(labelled) else np.zeros(len(embeddings))
    cover = np.square(nearest.clip(0))
    chosen: list[int] = []
    for _ in range(min(count, len(embeddings))):
        gain = (similarity - cover).clip(0) @ uncertainty * uncertainty
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        cover = np.maximum(cover, similarity[chosen[-1]])
    return np.array(chosen, np.intp)
