"""A two-dimensional map of the pile, on which similar pictures lie close together: its layout and its image."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbgui.core.base.colours import Colour
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.pile.clustering import most_similar, nearest_neighbours
from nbgui.core.pile.index import PileIndex
from nbgui.core.project.labels import REMOVED, UNLABELLED

_LANDMARKS = 4000
_NEIGHBOURS = 10
_NEGATIVE_SAMPLES = 10
_STEPS = 200
_REPULSION = 3.0
_INK = 9000
"""About how many of the map's pixels the model's dots cover together, so that they shrink as the pile grows."""


@dataclass(frozen=True, eq=False)
class PileMap:
    """The point on the map of each indexed picture."""

    rows: Rows
    coordinates: Floats32
    """An x and a y from 0 to 1 for each of `rows`."""

    @classmethod
    def of(cls, index: PileIndex, progress: Progress = SILENT) -> Self:
        """Lay out up to 4000 pictures by their neighbours, and put each of the others beside its nearest."""
        random = np.random.default_rng(index.features.settings.seed)
        if len(index) <= _LANDMARKS:
            neighbours = index.neighbours[:, :_NEIGHBOURS]
            neighbours = np.where(neighbours < 0, np.arange(len(index))[:, None], neighbours)
            layout = _force_layout(index.embeddings, neighbours, random, progress)
        else:
            landmarks = index.embeddings[random.permutation(len(index))[:_LANDMARKS]]
            neighbours = nearest_neighbours(landmarks, _NEIGHBOURS, random, progress)[0]
            parts = progress.batches(tr("Drawing the map"), len(index), 4096)
            nearest = np.concatenate([most_similar(index.embeddings[part], landmarks, 1)[0][:, 0] for part in parts])
            layout = _force_layout(landmarks, neighbours, random, progress)[nearest] + _noise(random, len(index), 0.2)
        coordinates = np.column_stack([layout.real, layout.imag])
        low, high = coordinates.min(axis=0), coordinates.max(axis=0)
        return cls(index.rows, ((coordinates - low + 1e-6) / (high - low + 2e-6)).clip(0, 1))

    def only(self, mask: NDArray[np.bool_]) -> PileMap:
        """Return the map with just the pictures of a mask that goes by row, in the same places."""
        return PileMap(self.rows[mask[self.rows]], self.coordinates[mask[self.rows]])

    def inside(self, polygon: ArrayLike) -> Rows:
        """Return the rows within a polygon, given as its corners' x and y, by the even-odd rule."""
        corners = np.asarray(polygon, np.float64).reshape(-1, 2)
        x, y = self.coordinates.T
        within = np.zeros(len(x), bool)
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            level = np.flatnonzero((y0 > y) != (y1 > y))
            within[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
        return self.rows[within]

    def nearest(self, x: float, y: float, reach: float) -> int | None:
        """Return the row closest to a point, or None if none lies within `reach` of it."""
        distances = np.hypot(self.coordinates[:, 0] - x, self.coordinates[:, 1] - y)
        return int(self.rows[distances.argmin()]) if distances.min(initial=np.inf) <= reach else None


def _force_layout(
    embeddings: Floats32, neighbours: Rows, random: np.random.Generator, progress: Progress
) -> np.ndarray:
    """Return coordinates as complex numbers.

    Neighbours attract and random others repel, as in UMAP (McInnes and others, 2018).
    """
    count = len(embeddings)
    start = np.pad(embeddings[:, :2], ((0, 0), (0, 1)))
    layout = (start[:, 0] + 1j * start[:, 1]) * 4 / max(start[:, 0].std(), 0.01) + _noise(random, count, 0.1)
    targets = neighbours.ravel()
    degree = neighbours.shape[1] + np.bincount(targets, minlength=count)
    for step in range(_STEPS):
        progress.step(tr("Drawing the map"), step, _STEPS)
        gap = layout[neighbours] - layout[:, None]
        pull = gap / (1 + gap.real**2 + gap.imag**2)
        pulled = np.bincount(targets, pull.real.ravel(), count) + 1j * np.bincount(targets, pull.imag.ravel(), count)
        gap = layout[:, None] - layout[random.integers(count, size=(count, _NEGATIVE_SAMPLES))]
        square = gap.real**2 + gap.imag**2
        push = (gap / ((0.1 + square) * (1 + square))).sum(axis=1)
        move = (pull.sum(axis=1) - pulled + _REPULSION * push) / degree
        layout = (layout + 4 * (1 - step / _STEPS) * move).astype(np.complex64)
    return layout


def _noise(random: np.random.Generator, count: int, size: float) -> np.ndarray:
    return size * random.standard_normal(2 * count, np.float32).view(np.complex64)


@dataclass(frozen=True)
class MapStyle:
    """The colours that `map_image` paints with."""

    colours: Mapping[int, Colour]
    """The colour of each label's dots."""
    no_answer: Colour
    outline: Colour
    background: Colour


def map_image(
    pile_map: PileMap, labels: Rows, answers: Rows, style: MapStyle, width: int, height: int, margin: int, scale: float
) -> Pixels:
    """Paint the map as RGB pixels, with a dot in the colour of each answer. The user's are larger, and outlined.

    `labels` and `answers` go by row. `width`, `height` and `margin` are in units of `scale` pixels.
    """
    picture = np.empty((round(height * scale), round(width * scale), 3), np.uint8)
    picture[:] = style.background
    lowest = min(REMOVED, *style.colours)
    palette = np.array(
        [style.colours.get(label, style.no_answer) for label in range(lowest, answers.max() + 1)], np.uint8
    )
    extent = width - 2 * margin, height - 2 * margin
    centres = np.rint((pile_map.coordinates * extent + margin) * scale).astype(np.intp)
    colours, given = palette[answers[pile_map.rows] - lowest], labels[pile_map.rows]
    predicted, own = given == UNLABELLED, (given != UNLABELLED) & (given != REMOVED)
    small = np.clip(np.sqrt(_INK / max(len(centres), 1)), 0.5, 3)
    large = np.clip(np.sqrt(_INK / max(own.sum(), 1)), small + 0.5, 4)
    _paint_discs(picture, centres[predicted], colours[predicted], small * scale)
    _paint_discs(picture, centres[own], np.array(style.outline, np.uint8), (large + 0.8) * scale)
    _paint_discs(picture, centres[own], colours[own], large * scale)
    return picture


def _paint_discs(picture: Pixels, centres: Rows, colours: Pixels, radius: float) -> None:
    """Paint a disc at each centre; later ones cover earlier ones."""
    reach = np.arange(-int(radius), int(radius) + 1)
    down, across = np.nonzero(np.hypot(reach[:, None], reach) <= radius)
    picture[centres[:, 1:] + reach[down], centres[:, :1] + reach[across]] = colours[..., None, :]
