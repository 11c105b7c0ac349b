"""Something to tell the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nbgui.core.base import wording
from nbgui.core.data.dataset import Skipped
from nbgui.ui.theme import Tone


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Tone = "accent"
    details: str = ""
    button: str = ""
    act: Callable[[], object] | None = None

    @classmethod
    def of_skipped(cls, skipped: Sequence[Skipped]) -> "Notice":
        lines = [f"{each.input}: {each.reason}" for each in skipped]
        if len(lines) == 1:
            return cls(f"Skipped {lines[0]}", "warning")
        return cls(f"Skipped {wording.count(len(lines), 'file')} that could not be read.", "warning", "\n".join(lines))
