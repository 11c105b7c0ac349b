"""What can be known of a pile without labels: its principal components, neighbours, clusters and copies."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.pile.clustering import clusters, nearest_neighbours
from nbgui.core.pile.features import PileFeatures

_KEPT = 512
_WHITENING = 0.1
"""Each component is divided by this power of its variance, so that the first few do not decide everything."""
_SAMPLE = 4000
_SAMPLE_VALUES = 2**24
_ROUNDING = 1e-9
_NEIGHBOURS = 20
_REGIONS = 20
_AT_ONCE = 2048
GROUPS = 30
_FEWEST_IN_A_GROUP = 4


@dataclass(frozen=True, eq=False)
class Components:
    """Where the pictures are all the same, there is one component and every score is 0."""

    mean: Floats32
    axes: Floats32
    """Features × components, the widest first."""

    @classmethod
    def fit(cls, values: NDArray, rows: Rows, random: np.random.Generator, progress: Progress) -> Self:
        """From a sample of those rows, by randomised subspace iteration (Halko, Martinsson and Tropp, 2011)."""
        count = min(_SAMPLE, max(3 * _KEPT, _SAMPLE_VALUES // values.shape[1]))
        sample = values[np.sort(random.permutation(rows)[:count])].astype(np.float32)
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= mean
        variance = np.einsum("ij,ij->j", sample, sample) / len(sample)
        if variance.mean() <= _ROUNDING * np.square(mean).mean():
            return cls(mean, np.zeros((len(mean), 1), np.float32))
        scale = (variance + variance.mean()) ** -0.5
        scale /= np.sqrt(variance @ scale**2)
        sample *= scale
        basis = random.standard_normal((len(mean), min(_KEPT + 16, *sample.shape)), np.float32)
        for _ in range(2):
            progress.step(tr("Finding similar pictures"))
            basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
        scores = sample @ basis
        spread, turn = np.linalg.eigh((scores.T @ scores).astype(np.float64))
        kept = min(_KEPT, np.count_nonzero(spread > 1e-6 * spread[-1]))
        turn = turn[:, ::-1][:, :kept] * (spread[::-1][:kept] / spread[-1]) ** -_WHITENING
        return cls(mean, scale[:, None] * (basis @ turn.astype(np.float32)))

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def scores(self, values: NDArray) -> Floats32:
        return np.subtract(values, self.mean, dtype=np.float32) @ self.axes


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


def find_groups(
    index: PileIndex, among: Rows | None = None, count: int = GROUPS, progress: Progress = SILENT
) -> list[Rows]:
    """Up to `count` groups of the rows `among`, or of all. The largest is first, and in each the most typical."""
    places = np.arange(len(index)) if among is None else index.places(among)
    count = min(count, -(-len(places) // _FEWEST_IN_A_GROUP))
    random = np.random.default_rng(index.features.settings.seed)
    return [index.rows[group] for group in clusters(index.points, places, count, random, progress)]
