"""Groups of similar pictures."""

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.pile.clustering import clusters
from nbgui.core.pile.index import PileIndex

GROUPS = 30
_FEWEST_IN_A_GROUP = 4


def find_groups(
    index: PileIndex, among: Rows | None = None, count: int = GROUPS, progress: Progress = SILENT
) -> list[Rows]:
    """Up to `count` groups of the rows `among`, or of all. The largest is first, and in each the most typical."""
    places = np.arange(len(index)) if among is None else index.places(among)
    count = min(count, -(-len(places) // _FEWEST_IN_A_GROUP))
    random = np.random.default_rng(index.features.settings.seed)
    return [index.rows[group] for group in clusters(index.points, places, count, random, progress)]
