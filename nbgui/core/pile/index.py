"""What can be known of a pile without labels: its principal components, and which pictures are neighbours."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.pile.clustering import nearest_neighbours, unit
from nbgui.core.pile.components import Components
from nbgui.core.pile.features import PileFeatures

_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class PileIndex:
    """The pictures whose features are ready. Every array has one entry for each of `rows`: its *place*."""

    features: PileFeatures
    rows: Rows
    """In rising order."""
    components: Components
    scores: Floats32
    """The features along the principal components."""
    gram: Floats
    """The mean product of each pair of scores."""
    points: Floats32
    """Of unit length; the larger the product of two, the more alike the pictures."""
    neighbours: Rows
    """The places of each picture's nearest others, nearest first."""
    likeness: Floats32
    """The products with those; −∞ where the pile has too few pictures."""
    graph: Any
    """A sparse matrix that takes, for each picture, the mean over its neighbours."""

    @classmethod
    def of(cls, features: PileFeatures, progress: Progress = SILENT) -> Self:
        """Needs one picture ready, or more."""
        rows, random = np.flatnonzero(features.ready), np.random.default_rng(features.settings.seed)
        components = Components.fit(features.values, rows, random, progress)
        parts = progress.batches(tr("Finding similar pictures"), len(rows), 2048)
        scores = np.concatenate([components.scores(features.values[rows[part]]) for part in parts])
        points = unit(scores)
        neighbours, likeness = nearest_neighbours(points, _NEIGHBOURS, random, progress)
        gram = (scores.T @ scores).astype(np.float64) / len(rows)
        return cls(features, rows, components, scores, gram, points, neighbours, likeness, _graph(neighbours, likeness))

    def __len__(self) -> int:
        return len(self.rows)

    def places(self, rows: Rows) -> Rows:
        """The places of those of `rows` that are in the index, in the order given."""
        rows = np.asarray(rows, np.intp)
        return np.searchsorted(self.rows, rows[self.features.ready[rows]])

    def similar(self, row: int, count: int) -> Rows:
        """The rows most like this one, nearest first; none while its features are not ready."""
        if not self.features.ready[row]:
            return self.rows[:0]
        nearest = self.rows[np.argsort(-(self.points @ self.points[self.places(np.array([row]))[0]]), kind="stable")]
        return nearest[nearest != row][:count]


def _graph(neighbours: Rows, likeness: NDArray) -> Any:
    from scipy import sparse

    count = len(neighbours)
    weights = np.isfinite(likeness).astype(np.float32)
    starts = np.arange(count + 1) * neighbours.shape[1]
    links = sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(count, count))
    links = links + links.T + sparse.eye_array(count, dtype=np.float32)
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links)
