"""The errors that nbgui expects, and the options that would settle them."""

from dataclasses import dataclass, field
from typing import Self

from nbgui.core.base.language import Text


@dataclass(frozen=True)
class Remedy:
    """An option that would settle a refusal. The command line words it as a flag, and the window as a control."""

    option: str
    """The name of a field of `Settings` or `ReadOptions`, such as "encoding"."""
    values: tuple[str, ...] = ()
    """Values worth trying, if any can be named."""
    previews: tuple[str, ...] = field(default=(), compare=False)
    """For each of the values, the classes or names that it would give. With these, the window offers the choice."""


class NbguiError(Exception):
    """The error for every input or request that nbgui refuses.

    Parameters
    ----------
    message : str, default ""
        One line that names the cause, and no flag or control.
    *remedies : Remedy
        The options that would settle it. They are kept as the attribute `remedies`.
    """

    def __init__(self, message: str = "", *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


class Note(Text):
    """A sentence about something that nbgui inferred, with the options that would change it."""

    remedies: tuple[Remedy, ...]

    def __new__(cls, text: str, *remedies: Remedy) -> Self:
        note = super().__new__(cls, text)
        if isinstance(text, Text):
            note.forms, note.fields = text.forms, text.fields
        note.remedies = remedies
        return note


class Cancelled(Exception):
    """The exception that ends long work when the user stops it."""
