"""Heuristics that tell from an array's values whether it holds pictures, how wide they are, and which way up.

A `sample` has the shape (n, height, width, channels), and `rows` the shape (n, n_values).
"""

import math

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import SMALLEST_SIZE
from nbgui.core.data.levels import Levels, finite

_SLAB_VALUES = 2**21
_SAMPLE_VALUES = 2**19
_PERIOD_RATIO = 0.85


def value_range(values: NDArray, progress: Progress = SILENT) -> tuple[float, float]:
    """Return the minimum and maximum, ignoring NaN; (0, 0) if all are NaN. It reads in slabs along the slowest axis."""
    values = values.T if values.flags.f_contiguous else values
    low = high = np.nan
    slab = max(1, _SLAB_VALUES * len(values) // values.size)
    for rows in progress.batches(tr("Measuring pictures"), len(values), slab):
        low = np.fmin(low, np.fmin.reduce(values[rows], axis=None))
        high = np.fmax(high, np.fmax.reduce(values[rows], axis=None))
    return (0, 0) if np.isnan(low) else (float(low), float(high))


def has_pixel_values(sample: NDArray) -> bool:
    """Return whether the values lie in 0–1 or 0–255, and 8 bits would hold them with little loss."""
    levels = Levels.holding(*value_range(sample), floats=True)
    if levels == (0, 255):
        return bool(sample.max() > 64 or np.all(sample == np.rint(sample)))
    return levels == (0, 1)


def has_unit_length(sample: NDArray) -> bool:
    """Return whether each picture has an L1 or L2 norm of 1, so that the pictures share no brightness scale."""
    rows = sample.reshape(len(sample), -1).astype(float)
    rows = rows[rows.any(axis=1)]
    lengths = (np.linalg.norm(rows, order, axis=1) for order in (1, 2))
    return bool(len(rows)) and any(np.allclose(each, 1, atol=2e-3) for each in lengths)


def roughness(sample: NDArray) -> float:
    """Return the mean absolute difference between neighbouring pixels, down and across."""
    steps = [np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 2) if sample.shape[axis] > 1]
    return float(np.mean(steps)) if steps else 0


def is_smooth(sample: NDArray) -> bool:
    """Return whether neighbouring pixels vary together, from picture to picture, more than distant ones do."""
    varying = sample - sample.mean(axis=0) if len(sample) > 1 else sample
    distant = np.roll(varying, (sample.shape[1] // 2, sample.shape[2] // 2), axis=(1, 2))
    return roughness(varying) < 0.85 * float(np.abs(varying - distant).mean())


def is_sideways(sample: NDArray) -> bool:
    """Return whether the pictures seem to lie on their sides, being more symmetric top to bottom than left to right.

    Upright things are usually the reverse. Grey digits are an exception, so grey pictures need a wider margin.
    """
    across = np.abs(sample - sample[:, :, ::-1]).mean(axis=(1, 2, 3))
    down = np.abs(sample - sample[:, ::-1]).mean(axis=(1, 2, 3))
    gap = across - down
    significant = gap.mean() * np.sqrt(len(gap)) > 3 * gap.std() > 0
    return bool(significant and across.mean() > down.mean() * (1.3 if sample.shape[3] == 1 else 1.15))


def square_side(length: int) -> int | None:
    """Return the side of a square grey or colour picture of `length` values, or None if none is big enough and fits."""
    sides = ((math.isqrt(length // channels), channels) for channels in (1, 3))
    return next((side for side, channels in sides if side >= SMALLEST_SIZE and side * side * channels == length), None)


def are_square_pictures(rows: NDArray) -> bool:
    """Return whether the rows are flattened square pictures, and not merely smooth, as spectra are."""
    side, rows = square_side(rows.shape[1]), _centred_sample(rows)
    widths = () if side is None else (side, rows.shape[1] // side)  # The second is a line of interleaved colours.
    return any(_has_period(rows, width) for width in widths)


def shape_note(rows: NDArray) -> tuple[str, ...]:
    """Return a note if a table's rows look like grey pictures that are not square. Their orientation is unknown."""
    length = rows.shape[1]
    widths = [width for width in range(SMALLEST_SIZE, length // SMALLEST_SIZE + 1) if length % width == 0]
    rows = _centred_sample(rows) if widths else rows
    width = min(
        (each for each in widths if _has_period(rows, each)), key=lambda each: _lag_difference(rows, each), default=None
    )
    if width is None or width * width == length:
        return ()
    text = tr(
        "The rows are read as a table, but look like pictures of {height}×{width} "
        "(or of {width}×{height}, stored column by column).",
        height=length // width,
        width=width,
    )
    return (Note(text, Remedy("shape", (f"{length // width}x{width}",))),)


def _centred_sample(rows: NDArray) -> NDArray[np.float32]:
    """Return evenly spaced rows, minus their mean row."""
    sample = finite(rows[:: 1 + rows.size // _SAMPLE_VALUES])
    return sample - sample.mean(axis=0)


def _lag_difference(rows: NDArray, lag: int) -> float:
    return float(np.abs(rows[:, lag:] - rows[:, :-lag]).mean())


def _has_period(rows: NDArray, width: int) -> bool:
    """Return whether values `width` apart, like a pixel and the one below, are more alike than at other lags."""
    aside = max(2, width // 3)
    return len(rows) > 2 and _lag_difference(rows, width) < _PERIOD_RATIO * min(
        _lag_difference(rows, width - aside), _lag_difference(rows, width + aside)
    )
