"""k-means and nearest neighbours for points of unit length, where a larger product means more alike."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats32, Rows

_ROUNDS = 12
_POINTS_A_CENTRE = 100
_CELL = 400
_PROBES = 10
_ASKERS = 4096
_BLOCK = 2**21
_SAME = 1e-5


def _unit(points: Floats32) -> Floats32:
    """Each row at length 1. A row of zeros stays as it is."""
    return points / np.maximum(np.sqrt(np.vecdot(points, points)), 1e-12)[:, None]


def clusters(points: Floats32, among: Rows, count: int, random: np.random.Generator, progress: Progress) -> list[Rows]:
    """The rows `among` in up to `count` k-means clusters. The largest is first, and in each the most central."""
    if not len(among):
        return []
    centres = _k_means(points, among, count, random, progress)
    cluster, likeness = (each[among, 0] for each in most_alike(points, centres, 1))
    order = np.lexsort((-likeness, cluster))
    return sorted(np.split(among[order], np.flatnonzero(np.diff(cluster[order])) + 1), key=len, reverse=True)


def _k_means(points: Floats32, among: Rows, count: int, random: np.random.Generator, progress: Progress) -> Floats32:
    """Up to `count` centres of unit length; fewer where there are not so many different points."""
    sample = points[random.permutation(among)[: _POINTS_A_CENTRE * count]]
    centres = _spread_out(sample[: max(1000, 10 * count)], count, random)
    for _ in range(_ROUNDS):
        progress.check()
        nearest = most_alike(sample, centres, 1)[0][:, 0]
        order = np.argsort(nearest, kind="stable")
        starts = np.flatnonzero(np.diff(nearest[order], prepend=-1))
        centres = _unit(np.stack([sample[members].sum(axis=0) for members in np.split(order, starts[1:])]))
    return centres


def _spread_out(points: Floats32, count: int, random: np.random.Generator) -> Floats32:
    """Greedy k-means++: of a few points drawn far from the centres so far, keep the one that serves most."""
    chosen, distance = [0], (1 - points @ points[0]).clip(0)
    while len(chosen) < count and (weights := np.where(distance > _SAME, distance, 0).astype(float)).any():
        tried = random.choice(len(points), 4, p=weights / weights.sum())
        after = np.minimum(distance, 1 - points[tried] @ points.T)
        best = after.sum(axis=1).argmin()
        chosen.append(tried[best])
        distance = after[best]
    return points[chosen]


def most_alike(points: Floats32, others: Floats32, count: int) -> tuple[Rows, Floats32]:
    """For each point, `count` rows of `others` in no order, and its products with them."""
    count = min(count, len(others))
    rows, products = np.empty((len(points), count), np.intp), np.empty((len(points), count), np.float32)
    step = max(1, _BLOCK // len(others))
    for start in range(0, len(points), step):
        part = slice(start, start + step)
        block = points[part] @ others.T
        rows[part] = block.argmax(axis=1)[:, None] if count == 1 else np.argpartition(block, -count)[:, -count:]
        products[part] = np.take_along_axis(block, rows[part], axis=1)
    return rows, products


def nearest_neighbours(
    points: Floats32, count: int, random: np.random.Generator, progress: Progress = SILENT
) -> tuple[Rows, Floats32]:
    """Each point's `count` nearest others, nearest first, and its products with them; −∞ where one is lacking.

    Exact up to 4000 points. Beyond that they are cut into k-means cells, and each point searches its ten nearest
    cells, so that the time grows in step with their number.
    """
    total = len(points)
    large = total > _CELL * _PROBES
    centres = _k_means(points, np.arange(total), total // _CELL, random, progress) if large else points[:1]
    home, probed = most_alike(points, centres, 1)[0][:, 0], most_alike(points, centres, _PROBES)[0]
    rows = np.repeat(np.arange(total)[:, None], count, axis=1)
    products = np.full((total, count), -np.inf, np.float32)
    for cell in np.unique(home):
        progress.step(tr("Finding similar pictures"), cell, len(centres))
        # Only a heap of copies makes a cell this large, and a sample of those serves as well as all.
        members = random.permutation(np.flatnonzero(home == cell))[: _CELL * _PROBES]
        near = np.flatnonzero((probed == cell).any(axis=1) | (home == cell))
        for askers in np.array_split(near, 1 + len(near) // _ASKERS):
            progress.check()
            found, alike = most_alike(points[askers], points[members], count + 1)
            alike[members[found] == askers[:, None]] = -np.inf
            found, alike = np.hstack([rows[askers], members[found]]), np.hstack([products[askers], alike])
            best = np.argsort(-alike, axis=1, kind="stable")[:, :count]
            rows[askers], products[askers] = np.take_along_axis(found, best, 1), np.take_along_axis(alike, best, 1)
    return rows, products
