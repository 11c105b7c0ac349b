"""Number formatting for the worked calculations."""

import math


def format_number(value: float, digits: int = 6) -> str:
    """Format a number to `digits` significant digits, with a typographic minus sign."""
    return f"{value:.{digits}g}".replace("-", "−")


def format_from_log(logarithm: float, digits: int = 6) -> str:
    """Format the number whose natural logarithm is given, even where a float cannot hold it."""
    if logarithm == -math.inf:
        return "0"
    if abs(logarithm) < 700:
        return format_number(math.exp(logarithm), digits)
    power, fraction = divmod(logarithm / math.log(10), 1)
    return f"{format_number(10**fraction, digits)}e{power:+.0f}".replace("-", "−")


def format_floored(raw: float, used: float, digits: int = 6) -> str:
    """Format a deviation, as "raw → used" if the floor raised it."""
    return (
        format_number(used, digits) if raw == used else f"{format_number(raw, digits)} → {format_number(used, digits)}"
    )
