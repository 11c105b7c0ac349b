"""Which pictures to label next."""

from collections.abc import Sequence

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.pile.groups import grouped_places
from nbgui.core.pile.guesses import Guesses
from nbgui.core.pile.labels import UNLABELLED

_EXPLORED = 20


def suggest_rows(
    guesses: Guesses, count: int = 10, leave_out: Rows | Sequence[int] = (), progress: Progress = SILENT
) -> Rows:
    """The unlabelled rows that the model would learn most from, the best first, and none of `leave_out`."""
    index = guesses.index
    free = np.flatnonzero((guesses.labels[index.rows] == UNLABELLED) & ~np.isin(index.rows, leave_out))
    count = min(count, len(free))
    if not count:
        return index.rows[:0]
    ranked = free[np.argsort(guesses.confidence[index.rows[free]], kind="stable")]
    if guesses.by_user.sum() < _EXPLORED:
        groups = grouped_places(index, np.arange(len(index)), max(_EXPLORED, count), progress)
        groups = [group for group in groups if np.isin(group, free).all()]
    else:
        groups = grouped_places(index, ranked[: 10 * count], count, progress)
    chosen = dict.fromkeys([*(group[0] for group in groups), *ranked[:count]])
    return index.rows[list(chosen)[:count]]
