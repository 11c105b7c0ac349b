"""Which pictures to label next."""

from collections.abc import Sequence

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.pile.clustering import clusters, most_alike
from nbgui.core.pile.predictions import Guesses
from nbgui.core.project.labels import UNLABELLED

_CANDIDATES = 400
_MOST_COMPARED = 4000
_MOST_CHOSEN = 200
"""Any further suggestions simply come in order of doubt."""


def suggest_rows(
    guesses: Guesses, count: int = 10, leave_out: Rows | Sequence[int] = (), progress: Progress = SILENT
) -> Rows:
    """The unlabelled rows that the model would learn most from, the best first, and none of `leave_out`.

    First comes the most typical picture of each region that has no label, and then doubtful pictures that stand for
    many others. Copies come last.
    """
    index, random = guesses.index, np.random.default_rng(guesses.index.features.settings.seed)
    labelled = guesses.by_user[index.rows]
    free = (guesses.labels[index.rows] == UNLABELLED) & ~np.isin(index.rows, leave_out)
    regions = index.regions
    if not labelled.any() and count > len(regions):
        regions = clusters(index.points, np.flatnonzero(free), min(count, _MOST_CHOSEN), random, progress)
    typical = np.array([region[0] for region in regions if free[region[0]] and not labelled[region].any()], np.intp)

    doubt, ranked = _doubt(guesses), random.permutation(np.flatnonzero(free))
    ranked = ranked[np.argsort(-doubt[ranked], kind="stable")]
    covered = np.concatenate([typical, random.permutation(np.flatnonzero(labelled))])
    fresh = ranked[np.sort(np.unique(index.originals[ranked], return_index=True)[1])]
    fresh = fresh[~np.isin(index.originals[fresh], index.originals[covered])]
    candidates, wanted = fresh[:_CANDIDATES], min(count, _MOST_CHOSEN) - len(typical)
    best = _covering(index.points[candidates], doubt[candidates], index.points[covered[:_MOST_COMPARED]], wanted)
    order = np.concatenate([typical, candidates[best], fresh[:count], ranked[:count]])
    return index.rows[list(dict.fromkeys(order.tolist()))[:count]]


def _doubt(guesses: Guesses) -> Floats:
    """By place, 1 less the lead of the likeliest class over the next; all 1 until two classes have a label.

    The spread labels count as much as the model, which may be sure of a cluster that no label is near.
    """
    index, learnt = guesses.index, guesses.learnt
    if learnt is None or learnt.classifier is None:
        return np.ones(len(index))
    shares = learnt.shares.astype(np.float64)
    model = guesses.probabilities[np.ix_(index.rows, learnt.classes)] * (1 - shares[:, -1:])
    shares[:, :-1] = (shares[:, :-1] + model) / 2
    second, first = np.partition(shares, -2)[:, -2:].T
    return 1 - first + second


def _covering(points: Floats32, doubt: Floats, labelled: Floats32, count: int) -> Rows:
    """Greedy facility location: each choice brings the most doubt nearer to a label than it was."""
    likeness = np.square((points @ points.T).clip(0))
    cover = np.square(most_alike(points, labelled, 1)[1][:, 0].clip(0)) if len(labelled) else np.zeros(len(points))
    chosen: list[int] = []
    for _ in range(min(count, len(points))):
        gain = (likeness - cover).clip(0) @ doubt * doubt
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        cover = np.maximum(cover, likeness[chosen[-1]])
    return np.array(chosen, np.intp)
