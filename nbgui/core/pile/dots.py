"""A pile's map as a picture: a dot for each sample, in the colour of its answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nbgui.core.base.colours import Colour
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.pile.labels import REMOVED, UNLABELLED
from nbgui.core.pile.layout import PileMap

_INK = 9000
"""About how many of the map's pixels the model's dots cover together, so that they shrink as the pile grows."""


@dataclass(frozen=True)
class Style:
    colours: Mapping[int, Colour]
    """By label."""
    no_answer: Colour
    outline: Colour
    background: Colour


def draw(
    pile_map: PileMap, labels: Rows, answers: Rows, style: Style, width: int, height: int, margin: int, scale: float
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
