"""The stored values that stand for black and white, and scaling by them to 8 bits."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels

_STANDARD_RANGES = ((0, 1), (0, 255), (-1, 1), (-128, 127), (0, 1023), (0, 4095), (0, 16383), (0, 65535))
_OVERSHOOT = 0.15  # Of the range. Bicubic resizing leaves values a little past black and white.
_DARK, _FLAT = 1 / 8, 1 / 16  # Values below, or spanning less than, these shares of a range all look alike in it.
_HUGE = 1e15


class Levels(NamedTuple):
    """An intensity range: the stored values that stand for black and for white."""

    black: float
    white: float

    @classmethod
    def holding(cls, low: float, high: float, *, floats: bool) -> "Levels":
        """Return the first standard range that holds values from `low` to `high`, or else their own range."""
        low, high = (float(np.clip(each, -_HUGE, _HUGE)) for each in (low, high))
        for black, white in _STANDARD_RANGES:
            slack = min(_OVERSHOOT * (white - black), 40) if floats else 0
            held = black - slack <= low and high <= white + slack
            if held and (white == 1 or high > white / 4 or (low >= 0 and high.is_integer())):
                return cls(black, white)
        return cls(low, high if high > low else low + max(1, abs(low)))

    @classmethod
    def of_data_set(cls, low: float, high: float, *, floats: bool) -> "Levels":
        """Return the range that `holding` gives, narrowed where the values would be nearly black or one flat grey."""
        levels = cls.holding(low, high, floats=floats)
        if levels.white <= 255 and low >= 0 and 0 < high <= _DARK * levels.white:
            return cls(0, float(high))
        flat = 0 < high - low <= _FLAT * (levels.white - levels.black) and (floats or levels.white > 255)
        return cls(float(low), float(high)) if flat else levels

    def for_new(self, low: float, high: float, *, floats: bool) -> "Levels":
        """Return the levels for a new array whose values run from `low` to `high`.

        They are these, the training set's, unless the values are plainly another way to write 8 bits.
        """
        own = self.holding(low, high, floats=floats)
        if self.is_usual:
            return own if own.is_usual and min(own.white, self.white) <= 255 else self
        return own if own == (0, 255) and not self.black <= high <= 4 * self.white else self

    @property
    def is_usual(self) -> bool:
        """Whether this is a standard range, such as 0 to 1, 0 to 255 or 0 to 4095."""
        return self in _STANDARD_RANGES

    @property
    def is_eight_bit(self) -> bool:
        """Whether this is one of the common ways to write an ordinary picture."""
        return self in _STANDARD_RANGES[:4]

    @property
    def notes(self) -> tuple[str, ...]:
        """A note on the scaling for the user, or none if these are the levels that anyone would expect."""
        if self.is_eight_bit or self == (0, 65535):
            return ()
        text = tr(
            "Pixel values from {black:.5g} to {white:.5g} were scaled to run from black to white.",
            black=self.black,
            white=self.white,
        )
        return (Note(text, Remedy("levels")),)

    def to_pixels(self, values: NDArray) -> Pixels:
        """Scale values with channels last to 8 bits. A second or fourth channel is alpha, composited over white."""
        has_opacity = values.shape[-1] in (2, 4)
        if self == (0, 255) and values.dtype == np.uint8 and not has_opacity:
            return values
        shares = ((finite(values) - self.black) / (self.white - self.black)).clip(0, 1)
        if has_opacity:
            shares = 1 - shares[..., -1:] * (1 - shares[..., :-1])
        return np.rint(shares * 255).astype(np.uint8)


def checked_levels(black: float, white: float) -> Levels:
    """Return the levels, or raise `ValueError` unless both are finite and black is the lower."""
    if not -math.inf < float(black) < float(white) < math.inf:
        raise ValueError("black must lie below white")
    return Levels(float(black), float(white))


def finite(values: NDArray) -> NDArray[np.float32]:
    """Return the values as float32, with 0 for NaN and with huge values clipped."""
    with np.errstate(all="ignore"):
        return np.nan_to_num(values.astype(np.float32).clip(-_HUGE, _HUGE), copy=False)
