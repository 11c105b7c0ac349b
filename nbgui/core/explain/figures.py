"""Numbers written out for someone who is following the arithmetic."""

import math


def figure(value: float, digits: int = 6) -> str:
    return f"{value:.{digits}g}".replace("-", "−")


def figure_from_log(logarithm: float, digits: int = 6) -> str:
    """The number whose logarithm is given, even where a float cannot hold it."""
    if logarithm == -math.inf:
        return "0"
    if abs(logarithm) < 700:
        return figure(math.exp(logarithm), digits)
    power, fraction = divmod(logarithm / math.log(10), 1)
    return f"{figure(10**fraction, digits)}e{power:+.0f}".replace("-", "−")


def floored(raw: float, used: float, digits: int = 6) -> str:
    """A deviation, and what the floor raised it to."""
    return figure(used, digits) if raw == used else f"{figure(raw, digits)} → {figure(used, digits)}"
