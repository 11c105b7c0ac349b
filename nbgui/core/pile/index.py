"""What can be known of a pile without labels: its principal components, neighbours, regions and copies."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.pile.clustering import clusters, nearest_neighbours
from nbgui.core.pile.components import Components
from nbgui.core.pile.features import PileFeatures

_NEIGHBOURS = 20
_REGIONS = 20
_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class PileIndex:
    """The pictures whose features are ready. A *row* numbers a picture in the pile, and a *place* in these arrays."""

    features: PileFeatures
    rows: Rows
    """In rising order."""
    components: Components
    points: Floats32
    """The scores along the components, at length 1. The larger the product of two, the more alike the pictures."""
    lengths: Floats32
    """The scores' own lengths."""
    gram: Floats
    """The mean product of each pair of scores."""
    neighbours: Rows
    """The places of each picture's nearest others, nearest first."""
    graph: Any
    """A sparse matrix that takes, for each picture, a weighted mean over itself and its neighbours."""
    regions: list[Rows]
    """The places in about twenty clusters. The largest is first, and in each the most typical picture."""
    originals: Rows
    """For each place, the first one whose features are exactly the same."""

    @classmethod
    def of(cls, features: PileFeatures, progress: Progress = SILENT) -> Self:
        """Needs one picture ready, or more."""
        rows, random = np.flatnonzero(features.ready), np.random.default_rng(features.settings.seed)
        components = Components.fit(features.values, rows, random, progress)
        points = np.empty((len(rows), components.width), np.float32)
        gram, hashes = np.zeros((components.width, components.width)), np.empty(len(rows), np.int64)
        for part in progress.batches(tr("Finding similar pictures"), len(rows), _AT_ONCE):
            values = features.values[rows[part]]
            points[part] = scores = components.scores(values)
            gram += scores.T @ scores / len(rows)
            hashes[part] = [hash(each.tobytes()) for each in values]
        lengths = np.sqrt(np.vecdot(points, points))
        points /= np.maximum(lengths, 1e-12)[:, None]
        neighbours, likeness = nearest_neighbours(points, _NEIGHBOURS, random, progress)
        regions = clusters(points, np.arange(len(rows)), _REGIONS, random, progress)
        _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
        graph = _graph(neighbours, np.isfinite(likeness))
        return cls(features, rows, components, points, lengths, gram, neighbours, graph, regions, first[kind])

    def __len__(self) -> int:
        return len(self.rows)

    def places(self, rows: Rows) -> Rows:
        """The places of those of `rows` that are in the index, in the order given."""
        rows = np.asarray(rows, np.intp)
        return np.searchsorted(self.rows, rows[self.features.ready[rows]])

    def scores(self, places: Rows) -> Floats32:
        """Those pictures' features along the principal components."""
        return self.points[places] * self.lengths[places, None]

    def similar(self, row: int, count: int) -> Rows:
        """The rows most like this one, nearest first; none while its features are not ready."""
        if not self.features.ready[row]:
            return self.rows[:0]
        nearest = self.rows[np.argsort(-(self.points @ self.points[self.places(np.array([row]))[0]]), kind="stable")]
        return nearest[nearest != row][:count]


def _graph(neighbours: Rows, found: NDArray[np.bool_]) -> Any:
    """The n-th nearest neighbour weighs 1/n, so that other shots of the same object count for most."""
    from scipy import sparse

    count, width = neighbours.shape
    weights = 1 / np.arange(1, width + 1, dtype=np.float32)
    entries = (found * weights / weights.mean()).ravel(), neighbours.ravel(), np.arange(count + 1) * width
    links = sparse.csr_array(entries, shape=(count, count))
    links = links + links.T + sparse.eye_array(count, dtype=np.float32)
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links)
