"""A refusal's or a note's remedies, worded as flags."""

from nbgui.core.base.errors import Remedy

_FLAGS = {"read_as": "as", "columns": "column"}
"""The options whose flags are not simply their names."""


def with_flags(message: str | Exception) -> str:
    """The message, followed by the flags that would settle it."""
    flags = [flag for remedy in getattr(message, "remedies", ()) for flag in _flags(remedy)]
    return f"{message} Use {' or '.join(flags)}." if flags else str(message)


def _flags(remedy: Remedy) -> list[str]:
    name = _FLAGS.get(remedy.option, remedy.option).replace("_", "-")
    return [f"--no-{name}" if value == "off" else f"--{name} {value}" for value in remedy.values] or [f"--{name}"]
