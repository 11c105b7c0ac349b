"""Groups of similar pictures."""

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.pile.clustering import k_means, most_alike
from nbgui.core.pile.index import PileIndex

GROUPS = 30
_FEWEST_IN_A_GROUP = 4


def find_groups(
    index: PileIndex, among: Rows | None = None, count: int = GROUPS, progress: Progress = SILENT
) -> list[Rows]:
    """Up to `count` groups of the rows `among`, or of all. The largest is first, and in each the most typical."""
    places = np.arange(len(index)) if among is None else index.places(among)
    count = min(count, -(-len(places) // _FEWEST_IN_A_GROUP))
    return [index.rows[group] for group in grouped_places(index, places, count, progress)]


def grouped_places(index: PileIndex, places: Rows, count: int, progress: Progress) -> list[Rows]:
    """As `find_groups`, from places of the index to places."""
    if not len(places):
        return []
    points = index.points[places]
    centres = k_means(points, count, np.random.default_rng(index.features.settings.seed), progress)
    group, likeness = (each[:, 0] for each in most_alike(points, centres, 1))
    order = np.lexsort((-likeness, group))
    return sorted(np.split(places[order], np.flatnonzero(np.diff(group[order])) + 1), key=len, reverse=True)
