"""A refusal's or a note's remedies, worded as flags."""

import re

from nbgui.core.base.errors import Remedy

_FLAGS = {"read_as": "as", "columns": "column"}
"""The options whose flags are not simply their names."""
_SWITCHES = ("lda", "calibrate", "mirror")
_MOST_VALUES = 3


def with_flags(message: str | Exception) -> str:
    """The message, followed by the flags that would settle a refusal, or change what a note tells."""
    flags = " or ".join(flag for remedy in getattr(message, "remedies", ()) for flag in _flags(remedy))
    if not flags:
        return str(message)
    return f"{message} Use {flags}." if isinstance(message, Exception) else f"{message} To change that, use {flags}."


def _flags(remedy: Remedy) -> list[str]:
    name = _FLAGS.get(remedy.option, remedy.option).replace("_", "-")
    if remedy.option in _SWITCHES and remedy.values == ("off",):
        return [f"--no-{name}"]
    values = (value if re.fullmatch(r"[\w.,:=/-]+", value) else f'"{value}"' for value in remedy.values[:_MOST_VALUES])
    return [f"--{name} {value}" for value in values] or [f"--{name}"]
