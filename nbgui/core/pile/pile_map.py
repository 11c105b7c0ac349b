"""A map of the pile, on which similar pictures lie close together."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nbgui.core.base.colours import Colour
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.pile.clustering import most_alike, nearest_neighbours
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.labels import REMOVED, UNLABELLED

_LANDMARKS = 4000
_NEIGHBOURS = 10
_STRANGERS = 10
_STEPS = 200
_PUSH = 3.0
_INK = 9000
"""About how many of the map's pixels the model's dots cover together, so that they shrink as the pile grows."""


@dataclass(frozen=True, eq=False)
class PileMap:
    rows: Rows
    positions: Floats32
    """An x and a y from 0 to 1 for each of `rows`."""

    @classmethod
    def of(cls, index: PileIndex, progress: Progress = SILENT) -> Self:
        """Up to 4000 pictures are laid out by their neighbours, and each of the others is put beside its nearest."""
        random = np.random.default_rng(index.features.settings.seed)
        if len(index) <= _LANDMARKS:
            spots = _laid_out(index.points, index.neighbours[:, :_NEIGHBOURS], random, progress)
        else:
            landmarks = index.points[random.permutation(len(index))[:_LANDMARKS]]
            neighbours = nearest_neighbours(landmarks, _NEIGHBOURS, random, progress)[0]
            parts = progress.batches(tr("Drawing the map"), len(index), 4096)
            nearest = np.concatenate([most_alike(index.points[part], landmarks, 1)[0][:, 0] for part in parts])
            spots = _laid_out(landmarks, neighbours, random, progress)[nearest] + _noise(random, len(index), 0.2)
        positions = np.column_stack([spots.real, spots.imag])
        low, high = positions.min(axis=0), positions.max(axis=0)
        return cls(index.rows, ((positions - low + 1e-6) / (high - low + 2e-6)).clip(0, 1))

    def inside(self, polygon: ArrayLike) -> Rows:
        """The rows within a lasso, given as its corners' x and y, by the even-odd rule."""
        corners = np.asarray(polygon, np.float64).reshape(-1, 2)
        x, y = self.positions.T
        within = np.zeros(len(x), bool)
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            level = np.flatnonzero((y0 > y) != (y1 > y))
            within[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
        return self.rows[within]

    def nearest(self, x: float, y: float, reach: float) -> int | None:
        """The row closest to a position, if one lies within `reach` of it."""
        distances = np.hypot(self.positions[:, 0] - x, self.positions[:, 1] - y)
        return int(self.rows[distances.argmin()]) if distances.min() <= reach else None


def _laid_out(points: Floats32, neighbours: Rows, random: np.random.Generator, progress: Progress) -> np.ndarray:
    """Positions as complex numbers. Neighbours pull and random others push, as in UMAP (McInnes and others, 2018)."""
    count = len(points)
    start = np.pad(points[:, :2], ((0, 0), (0, 1)))
    spots = (start[:, 0] + 1j * start[:, 1]) * 4 / max(start[:, 0].std(), 0.01) + _noise(random, count, 0.1)
    targets = neighbours.ravel()
    links = neighbours.shape[1] + np.bincount(targets, minlength=count)
    for step in range(_STEPS):
        progress.step(tr("Drawing the map"), step, _STEPS)
        gap = spots[neighbours] - spots[:, None]
        pull = gap / (1 + gap.real**2 + gap.imag**2)
        pulled = np.bincount(targets, pull.real.ravel(), count) + 1j * np.bincount(targets, pull.imag.ravel(), count)
        gap = spots[:, None] - spots[random.integers(count, size=(count, _STRANGERS))]
        square = gap.real**2 + gap.imag**2
        push = (gap / ((0.1 + square) * (1 + square))).sum(axis=1)
        move = (pull.sum(axis=1) - pulled + _PUSH * push) / links
        spots = (spots + 4 * (1 - step / _STEPS) * move).astype(np.complex64)
    return spots


def _noise(random: np.random.Generator, count: int, size: float) -> np.ndarray:
    return size * random.standard_normal(2 * count, np.float32).view(np.complex64)


@dataclass(frozen=True)
class MapStyle:
    colours: Mapping[int, Colour]
    """By label."""
    no_answer: Colour
    outline: Colour
    background: Colour


def map_image(
    pile_map: PileMap, labels: Rows, answers: Rows, style: MapStyle, width: int, height: int, margin: int, scale: float
) -> Pixels:
    """The map with `scale` pixels to each of `width` and `height`. The user's labels are larger, and outlined."""
    picture = np.empty((round(height * scale), round(width * scale), 3), np.uint8)
    picture[:] = style.background
    lowest = min(REMOVED, *style.colours)
    palette = np.array(
        [style.colours.get(label, style.no_answer) for label in range(lowest, answers.max() + 1)], np.uint8
    )
    centres = np.rint((pile_map.positions * (width - 2 * margin, height - 2 * margin) + margin) * scale).astype(np.intp)
    colours, given = palette[answers[pile_map.rows] - lowest], labels[pile_map.rows]
    guessed, own = given == UNLABELLED, (given != UNLABELLED) & (given != REMOVED)
    small = np.clip(np.sqrt(_INK / len(centres)), 0.5, 3)
    large = np.clip(np.sqrt(_INK / max(own.sum(), 1)), small + 0.5, 4)
    _stamp(picture, centres[guessed], colours[guessed], small * scale)
    _stamp(picture, centres[own], np.array(style.outline, np.uint8), (large + 0.8) * scale)
    _stamp(picture, centres[own], colours[own], large * scale)
    return picture


def _stamp(picture: Pixels, centres: Rows, colours: Pixels, radius: float) -> None:
    """Paint a disc at each centre; later ones cover earlier ones."""
    reach = np.arange(-int(radius), int(radius) + 1)
    down, across = np.nonzero(np.hypot(reach[:, None], reach) <= radius)
    picture[centres[:, 1:] + reach[down], centres[:, :1] + reach[across]] = colours[..., None, :]
