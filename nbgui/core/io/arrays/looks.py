"""What an array's values say about it as pictures: its black and white, and whether it looks right."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Pixels

_USUAL_RANGES = ((0, 1), (0, 255), (-1, 1), (-128, 127), (0, 1023), (0, 4095), (0, 65535))
_OVERSHOOT = 0.15  # Of the range. Bicubic resizing leaves values a little past black and white.
_HUGE = 1e15
_SLAB_VALUES = 2**21


@dataclass(frozen=True)
class Range:
    """The values that stand for black and white."""

    black: float
    white: float

    @classmethod
    def of(cls, values: NDArray, progress: Progress = SILENT) -> "Range":
        """The first usual range that holds them. Standardised pictures fit none, and span their own."""
        low, high = (float(np.clip(each, -_HUGE, _HUGE)) for each in _extremes(values, progress))
        for black, white in _USUAL_RANGES:
            slack = min(_OVERSHOOT * (white - black), 40) if values.dtype.kind == "f" else 0
            held = black - slack <= low and high <= white + slack
            if held and (white == 1 or high > white / 4 or (low >= 0 and high.is_integer())):
                return cls(black, white)
        return cls(low, max(high, low + 1))

    def after(self, training: "Range") -> "Range":
        """For a test set: the training set's range, unless this one is plainly another way to write 8 bits."""
        return self if self.is_usual and training.is_usual and min(self.white, training.white) <= 255 else training

    @property
    def is_usual(self) -> bool:
        return (self.black, self.white) in _USUAL_RANGES


def to_pixels(pictures: NDArray, levels: Range) -> Pixels:
    """N × H × W × C in 8 bits. A fourth channel is opacity, and is laid on white."""
    if levels != Range(0, 255) or pictures.dtype != np.uint8 or pictures.shape[3] == 4:
        shares = ((finite(pictures) - levels.black) / (levels.white - levels.black)).clip(0, 1)
        if shares.shape[3] == 4:
            shares = 1 - shares[..., 3:] * (1 - shares[..., :3])
        return np.rint(shares * 255).astype(np.uint8)
    return pictures


def finite(values: NDArray) -> NDArray[np.float32]:
    """Missing values are 0."""
    with np.errstate(all="ignore"):
        return np.nan_to_num(values.astype(np.float32).clip(-_HUGE, _HUGE), copy=False)


def roughness(sample: NDArray) -> float:
    """The mean difference between neighbouring pixels, down and across."""
    steps = [np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 2) if sample.shape[axis] > 1]
    return float(np.mean(steps)) if steps else 0


def is_smooth(sample: NDArray) -> bool:
    """Whether neighbours vary together, from picture to picture, much more than distant pixels do."""
    varying = sample - sample.mean(axis=0) if len(sample) > 1 else sample
    distant = np.roll(varying, (sample.shape[1] // 2, sample.shape[2] // 2), axis=(1, 2))
    return roughness(varying) < 0.85 * float(np.abs(varying - distant).mean())


def has_pixel_values(sample: NDArray) -> bool:
    """Whether 8 bits would hold the values with little loss."""
    levels = Range.of(sample)
    if levels == Range(0, 255):
        return bool(sample.max() > 64 or np.all(sample == np.rint(sample)))
    return levels == Range(0, 1)


def is_sideways(sample: NDArray) -> bool:
    """Upright things resemble their mirror images more than their reflections in water. Grey digits lean the other
    way, so it takes more to doubt grey pictures."""
    across = np.abs(sample - sample[:, :, ::-1]).mean(axis=(1, 2, 3))
    down = np.abs(sample - sample[:, ::-1]).mean(axis=(1, 2, 3))
    gap = across - down
    significant = gap.mean() * np.sqrt(len(gap)) > 3 * gap.std() > 0
    return bool(significant and across.mean() > down.mean() * (1.3 if sample.shape[3] == 1 else 1.15))


def _extremes(values: NDArray, progress: Progress) -> tuple[float, float]:
    """Found in slabs along the slowest axis, with NaN passed over."""
    values = values.T if values.flags.f_contiguous else values
    low = high = np.nan
    for rows in progress.batches("Measuring pictures", len(values), max(1, _SLAB_VALUES * len(values) // values.size)):
        low = np.fmin(low, np.fmin.reduce(values[rows], axis=None))
        high = np.fmax(high, np.fmax.reduce(values[rows], axis=None))
    return (0, 0) if np.isnan(low) else (float(low), float(high))
