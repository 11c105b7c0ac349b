"""Spherical k-means and nearest neighbours. Embeddings have unit length, so their product is the cosine similarity."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats32, Rows

_ITERATIONS = 12
_SAMPLES_PER_CENTRE = 100
_CELL_SIZE = 400
_PROBES = 10
_QUERY_BATCH = 4096
_BLOCK = 2**21
_DUPLICATE_DISTANCE = 1e-5


def _normalise(embeddings: Floats32) -> Floats32:
    """Scale each row to unit length. A row of zeros stays as it is."""
    return embeddings / np.maximum(np.sqrt(np.vecdot(embeddings, embeddings)), 1e-12)[:, None]


def clusters(
    embeddings: Floats32, among: Rows, count: int, random: np.random.Generator, progress: Progress
) -> list[Rows]:
    """Divide the rows `among` into up to `count` k-means clusters: the largest first, each led by its most central."""
    if not len(among):
        return []
    centres = _k_means(embeddings, among, count, random, progress)
    cluster, similarity = (each[among, 0] for each in most_similar(embeddings, centres, 1))
    order = np.lexsort((-similarity, cluster))
    return sorted(np.split(among[order], np.flatnonzero(np.diff(cluster[order])) + 1), key=len, reverse=True)


def _k_means(
    embeddings: Floats32, among: Rows, count: int, random: np.random.Generator, progress: Progress
) -> Floats32:
    """Return up to `count` centres of unit length; fewer where there are not so many different embeddings."""
    sample = embeddings[random.permutation(among)[: _SAMPLES_PER_CENTRE * count]]
    centres = _k_means_plus_plus(sample[: max(1000, 10 * count)], count, random)
    for _ in range(_ITERATIONS):
        progress.check()
        nearest = most_similar(sample, centres, 1)[0][:, 0]
        order = np.argsort(nearest, kind="stable")
        starts = np.flatnonzero(np.diff(nearest[order], prepend=-1))
        centres = _normalise(np.stack([sample[members].sum(axis=0) for members in np.split(order, starts[1:])]))
    return centres


def _k_means_plus_plus(embeddings: Floats32, count: int, random: np.random.Generator) -> Floats32:
    """Choose initial centres greedily: of four drawn far from those so far, keep the one that cuts distances most."""
    chosen, distance = [0], (1 - embeddings @ embeddings[0]).clip(0)
    while (
        len(chosen) < count and (weights := np.where(distance > _DUPLICATE_DISTANCE, distance, 0).astype(float)).any()
    ):
        tried = random.choice(len(embeddings), 4, p=weights / weights.sum())
        after = np.minimum(distance, 1 - embeddings[tried] @ embeddings.T)
        best = after.sum(axis=1).argmin()
        chosen.append(tried[best])
        distance = after[best]
    return embeddings[chosen]


def most_similar(embeddings: Floats32, others: Floats32, count: int) -> tuple[Rows, Floats32]:
    """Find the `count` rows of `others` that are most similar to each embedding, by exhaustive search.

    Returns their row numbers, in no order, and the similarities. Both have shape (n_embeddings, min(count, n_others)).
    """
    count = min(count, len(others))
    rows, similarities = np.empty((len(embeddings), count), np.intp), np.empty((len(embeddings), count), np.float32)
    step = max(1, _BLOCK // len(others))
    for start in range(0, len(embeddings), step):
        part = slice(start, start + step)
        block = embeddings[part] @ others.T
        rows[part] = block.argmax(axis=1)[:, None] if count == 1 else np.argpartition(block, -count)[:, -count:]
        similarities[part] = np.take_along_axis(block, rows[part], axis=1)
    return rows, similarities


def nearest_neighbours(
    embeddings: Floats32, count: int, random: np.random.Generator, progress: Progress = SILENT
) -> tuple[Rows, Floats32]:
    """Find each embedding's `count` nearest others, nearest first.

    Returns their row numbers and the similarities, both of shape (n_embeddings, count); a lacking neighbour has −∞.
    The search is exact up to 4000 embeddings. Beyond that they are cut into k-means cells, and each searches its ten
    nearest cells (an inverted file index), so that the time grows in step with their number.
    """
    total = len(embeddings)
    large = total > _CELL_SIZE * _PROBES
    centres = _k_means(embeddings, np.arange(total), total // _CELL_SIZE, random, progress) if large else embeddings[:1]
    home, probed = most_similar(embeddings, centres, 1)[0][:, 0], most_similar(embeddings, centres, _PROBES)[0]
    rows = np.repeat(np.arange(total)[:, None], count, axis=1)
    similarities = np.full((total, count), -np.inf, np.float32)
    for cell in np.unique(home):
        progress.step(tr("Finding similar pictures"), cell, len(centres))
        # Only a heap of copies makes a cell this large, and a sample of those serves as well as all.
        members = random.permutation(np.flatnonzero(home == cell))[: _CELL_SIZE * _PROBES]
        near = np.flatnonzero((probed == cell).any(axis=1) | (home == cell))
        for queries in np.array_split(near, 1 + len(near) // _QUERY_BATCH):
            progress.check()
            found, similarity = most_similar(embeddings[queries], embeddings[members], count + 1)
            similarity[members[found] == queries[:, None]] = -np.inf
            found = np.hstack([rows[queries], members[found]])
            similarity = np.hstack([similarities[queries], similarity])
            best = np.argsort(-similarity, axis=1, kind="stable")[:, :count]
            rows[queries] = np.take_along_axis(found, best, 1)
            similarities[queries] = np.take_along_axis(similarity, best, 1)
    return rows, similarities
