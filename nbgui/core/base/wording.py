"""Formatting numbers, names and lists, alike in the window, on the command line and in reports."""

import math
import os
from collections.abc import Iterable, Sequence

from nbgui.core.base.language import tr, tr_list, translatable

SEPARATION = translatable("Separation: the share of the variance that lies between the classes")


def percent(share: float, digits: int = 1) -> str:
    """Return a fraction as a percentage, or a dash for NaN."""
    return "–" if math.isnan(share) else f"{share:.{digits}%}"


def probability(value: float) -> str:
    """Return a probability as a percentage that is never rounded up to certainty, nor down to impossibility."""
    if value < 0.001:
        return "<0.1%" if value else "0%"
    return ">99.9%" if value > 0.999 else f"{value:.1%}"


def number(value: float, style: str = ".3f") -> str:
    """Return a number in the format `style`, with a typographic minus and ∞."""
    return format(value, style).replace("-", "−").replace("inf", "∞")


def signed(value: float) -> str:
    """Return a number, such as evidence, with its sign and two decimals. One that rounds to 0 has no sign."""
    return number(value, "+.2f") if round(value, 2) else "0.00"


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return tr("<0.1 s")
    return tr("{seconds:.1f} s", seconds=seconds) if seconds < 100 else tr("{minutes:.1f} min", minutes=seconds / 60)


def byte_size(count: int) -> str:
    """Return a number of bytes in megabytes or gigabytes."""
    return tr("{size:.1f} GB", size=count / 1e9) if count >= 1e9 else tr("{size} MB", size=math.ceil(count / 1e6))


def listed(texts: Sequence[str], most: int = 8) -> str:
    """Return the first `most` texts, quoted and shortened, and a count of the rest, for a message."""
    shown = joined(f"“{text if len(text) <= 40 else text[:39] + '…'}”" for text in texts[:most])
    return shown if len(texts) <= most else tr("{first} and {rest:,} more", first=shown, rest=len(texts) - most)


def legible(name: str) -> str:
    """Return a file name or an argument as valid text. In an ASCII locale, Python leaves other letters undecoded."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def nearby(path: str) -> str:
    """Return a path from the working folder if it lies under that, and else as it is."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))  # noqa: PTH109, PTH118  # Much faster than Path.


def joined(items: Iterable[str]) -> str:
    """Return the items that are not empty, joined by the language's own commas."""
    return tr_list(list(filter(None, items)))
