"""What is known of a pile without labels: its PCA embeddings, neighbour graph, clusters and duplicates."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbgui import __version__
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.models.picture.extraction import extract_all
from nbgui.core.pile.clustering import clusters, most_similar, nearest_neighbours
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index_file import read_index, write_index
from nbgui.core.pile.store import StoredValues

_MAX_COMPONENTS = 512
_WHITENING = 0.1
"""Each component is divided by this power of its variance, so that the first few do not decide everything."""
_SAMPLE = 4000
_SAMPLE_VALUES = 2**24
_ROUNDING = 1e-9
_NEIGHBOURS = 20
_REGIONS = 20
FITTING_SAMPLE = 5000
"""The most pictures, beside the labelled ones, that the labels are propagated over and that the model is fitted to."""
_HUGE = 50_000
"""Beyond so many pictures, half as many components are kept, to save time and memory."""
GROUPS = 30
_PICTURES_PER_GROUP = 4


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """A partly whitened PCA. Where the pictures are all the same, there is one component and every score is 0."""

    mean: Floats32
    axes: Floats32
    """The projection, features × components, with the component of largest variance first."""

    @classmethod
    def fit(cls, values: NDArray | StoredValues, rows: Rows, random: np.random.Generator, progress: Progress) -> Self:
        """Fit to a sample of those rows, by randomised subspace iteration (Halko, Martinsson and Tropp, 2011)."""
        count = min(_SAMPLE, max(3 * _MAX_COMPONENTS, _SAMPLE_VALUES // values.shape[1]))
        sample = values[np.sort(random.permutation(rows)[:count])].astype(np.float32)
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= mean
        variance = np.einsum("ij,ij->j", sample, sample) / len(sample)
        if variance.mean() <= _ROUNDING * np.square(mean).mean():
            return cls(mean, np.zeros((len(mean), 1), np.float32))
        scale = (variance + variance.mean()) ** -0.5
        scale /= np.sqrt(variance @ scale**2)
        sample *= scale
        basis = random.standard_normal((len(mean), min(_MAX_COMPONENTS + 16, *sample.shape)), np.float32)
        for _ in range(2):
            progress.step(tr("Finding similar pictures"))
            basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
        scores = sample @ basis
        eigenvalues, rotation = np.linalg.eigh((scores.T @ scores).astype(np.float64))
        kept = min(_MAX_COMPONENTS // (1 + (len(rows) > _HUGE)), np.count_nonzero(eigenvalues > 1e-6 * eigenvalues[-1]))
        rotation = rotation[:, ::-1][:, :kept] * (eigenvalues[::-1][:kept] / eigenvalues[-1]) ** -_WHITENING
        return cls(mean, scale[:, None] * (basis @ rotation.astype(np.float32)))

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def scores(self, values: NDArray) -> Floats32:
        return np.subtract(values, self.mean, dtype=np.float32) @ self.axes


@dataclass(frozen=True, eq=False)
class PileIndex:
    """The embeddings and the neighbour graph of the pictures whose features are ready.

    A *row* numbers a picture in the pile, and an *index position* numbers it in these arrays.
    """

    features: PileFeatures
    rows: Rows
    """The row at each index position, in rising order."""
    components: PrincipalComponents
    embeddings: Floats32
    """The PCA scores scaled to unit length, so that the product of two is their cosine similarity."""
    norms: Floats32
    """The lengths of the PCA scores before that scaling."""
    sample: Rows
    """The index positions of a random sample of `FITTING_SAMPLE` pictures, or of all, in rising order."""
    gram: Floats
    """The mean outer product of the sample's PCA scores, components × components."""
    neighbours: Rows
    """For each picture of the sample, its nearest others there as places in `sample`, nearest first; −1 for none."""
    regions: list[Rows]
    """About twenty k-means clusters of index positions: the largest first, each led by its most typical picture."""
    duplicate_of: Rows
    """For each picture, the first index position whose features are exactly the same, which may be its own."""
    _joined: dict[int, Rows] = field(default_factory=dict)

    @classmethod
    def of(cls, features: PileFeatures, progress: Progress = SILENT) -> Self:
        """Return the index of the pictures that are ready, of which there must be one or more.

        That of a whole pile is kept in its store, under a name that stands for all its features in their order.
        """
        rows, values = np.flatnonzero(features.ready), features.values
        checksums = features.checksums(rows)
        recipe = __version__, features.settings.seed, FITTING_SAMPLE, _MAX_COMPONENTS, _HUGE
        name = hashlib.sha256(repr(recipe).encode() + checksums.tobytes()).hexdigest()[:24]
        stored = read_index(values.folder, name) if isinstance(values, StoredValues) else None
        embeddings, parts = stored or _indexed(features, rows, progress)
        if isinstance(values, StoredValues) and features.finished and not stored:
            write_index(values.folder, name, embeddings, parts)
        components = PrincipalComponents(parts.pop("mean"), parts.pop("axes"))
        _, first, inverse = np.unique(checksums, return_index=True, return_inverse=True)
        return cls(features, rows, components, embeddings, duplicate_of=first[inverse], **parts)

    @cached_property
    def graph(self) -> Any:
        """A sparse matrix that takes a weighted mean over each picture of the sample and its neighbours."""
        return _graph(self.neighbours)

    def for_fitting(self, judged: Rows) -> tuple[PileIndex, Rows]:
        """Return an index of the sample and of those index positions, and where its pictures are in this one.

        The pictures from outside the sample are linked to their nearest in it. A small pile is its own sample.
        """
        if len(self.sample) == len(self):
            return self, self.sample
        extra, embeddings = np.setdiff1d(judged, self.sample), self._sample_embeddings
        if new := [position for position in extra.tolist() if position not in self._joined]:
            nearest, similarity = most_similar(self.embeddings[new], embeddings, _NEIGHBOURS)
            in_order = nearest[np.arange(len(new))[:, None], np.argsort(-similarity, axis=1)]
            self._joined.update(zip(new, in_order, strict=True))
        positions = np.concatenate([self.sample, extra])
        order = np.argsort(positions)
        place = np.full(len(self) + 1, -1)  # The last stands for no neighbour.
        place[positions[order]] = np.arange(len(order))
        links = np.vstack([self.neighbours, *(self._joined[position] for position in extra.tolist())])[order]
        scores, positions = self.scores(extra), positions[order]
        _, first, inverse = np.unique(self.duplicate_of[positions], return_index=True, return_inverse=True)
        regions = (members[members >= 0] for members in (place[region] for region in self.regions))
        smaller = PileIndex(
            self.features,
            self.rows[positions],
            self.components,
            self.embeddings[positions],
            self.norms[positions],
            np.arange(len(positions)),
            (len(self.sample) * self.gram + scores.T @ scores) / len(positions),
            place[np.append(self.sample, -1)[links]],
            [region for region in regions if len(region)],
            first[inverse],
        )
        return smaller, positions

    @cached_property
    def _sample_embeddings(self) -> Floats32:
        return self.embeddings[self.sample]

    def __len__(self) -> int:
        return len(self.rows)

    def positions_of(self, rows: Rows) -> Rows:
        """Return the index positions of those of `rows` that are in the index, in the order given."""
        rows = np.asarray(rows, np.intp)
        return np.searchsorted(self.rows, rows[self.features.ready[rows]])

    def scores(self, positions: Rows) -> Floats32:
        """Return those pictures' PCA scores, not scaled to unit length."""
        return self.embeddings[positions] * self.norms[positions, None]

    def embed(self, pictures: Pictures, progress: Progress = SILENT) -> Floats32:
        """Return the embeddings of any pictures, which need not be in the pile."""
        values = extract_all(
            self.features.stage, self.features.preprocessor, pictures, tr("Reading pictures"), progress
        )
        scores = self.components.scores(values)
        return scores / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-12)

    def similar(self, row: int, count: int) -> Rows:
        """Return the `count` rows most similar to this one, nearest first; none while its features are not ready."""
        if not self.features.ready[row]:
            return self.rows[:0]
        similarity = self.embeddings @ self.embeddings[self.positions_of(np.array([row]))[0]]
        nearest = self.rows[np.argsort(-similarity, kind="stable")]
        return nearest[nearest != row][:count]


def _indexed(features: PileFeatures, rows: Rows, progress: Progress) -> tuple[Floats32, dict[str, Any]]:
    """Return the embeddings of those rows, and the other fields of their index that are worth storing."""
    random = np.random.default_rng(features.settings.seed)
    components = PrincipalComponents.fit(features.values, rows, random, progress)
    embeddings = np.empty((len(rows), components.width), np.float32)
    for places, values in features.in_batches(rows, tr("Finding similar pictures"), progress):
        embeddings[places] = components.scores(values)
    is_large = len(rows) > FITTING_SAMPLE
    sample = np.sort(random.permutation(len(rows))[:FITTING_SAMPLE]) if is_large else np.arange(len(rows))
    scores = embeddings[sample]
    gram = (scores.T @ scores).astype(np.float64) / len(sample)
    norms = np.sqrt(np.vecdot(embeddings, embeddings))
    embeddings /= np.maximum(norms, 1e-12)[:, None]
    neighbours, similarity = nearest_neighbours(embeddings[sample], _NEIGHBOURS, random, progress)
    neighbours[~np.isfinite(similarity)] = -1
    regions = clusters(embeddings, np.arange(len(rows)), _REGIONS, random, progress)
    parts = {"norms": norms, "sample": sample, "gram": gram, "neighbours": neighbours, "regions": regions}
    return embeddings, parts | {"mean": components.mean, "axes": components.axes}


def _graph(neighbours: Rows) -> Any:
    """Return the row-normalised neighbour graph.

    The n-th nearest neighbour weighs 1/n, so that other shots of the same object count for most.
    """
    from scipy import sparse

    count, width = neighbours.shape
    weights = (neighbours >= 0) / np.arange(1, width + 1, dtype=np.float32)
    weights /= np.mean(1 / np.arange(1, width + 1, dtype=np.float32))
    entries = weights.ravel(), neighbours.clip(0).ravel(), np.arange(count + 1) * width
    links = sparse.csr_array(entries, shape=(count, count))
    links = links + links.T + sparse.eye_array(count, dtype=np.float32)
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links)


def find_groups(
    index: PileIndex, among: Rows | None = None, count: int = GROUPS, progress: Progress = SILENT
) -> list[Rows]:
    """Cluster the rows `among`, or all, into up to `count` groups: the largest first, each led by its most typical."""
    positions = np.arange(len(index)) if among is None else index.positions_of(among)
    count = min(count, -(-len(positions) // _PICTURES_PER_GROUP))
    random = np.random.default_rng(index.features.settings.seed)
    return [index.rows[group] for group in clusters(index.embeddings, positions, count, random, progress)]
