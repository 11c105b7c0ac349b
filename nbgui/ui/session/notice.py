"""Messages to the user, as the window's banners show them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nbgui.core.base.language import tr, tr_count
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.companions import LeftOut, Video, video_notes
from nbgui.core.project.project import Project
from nbgui.ui.theme import Tone


@dataclass(frozen=True)
class Notice:
    """A message for a banner, with an optional button."""

    text: str
    tone: Tone = "accent"
    details: str = ""
    """A longer list, which a button opens where there is no `act`."""
    button: str = ""
    act: Callable[[], object] | None = None
    """The function to call when the button, whose text is `button`, is pressed."""

    @classmethod
    def from_skipped(cls, skipped: Sequence[Skipped]) -> "Notice":
        """Return a warning about files that could not be read."""
        if len(skipped) == 1:
            return cls(tr("Skipped {file}: {reason}", file=skipped[0].input, reason=skipped[0].reason), "warning")
        text = tr_count(
            "Skipped {count:,} file that could not be read.",
            "Skipped {count:,} files that could not be read.",
            len(skipped),
        )
        return cls(text, "warning", "\n".join(f"{each.input}: {each.reason}" for each in skipped))

    @classmethod
    def from_opening(cls, project: Project) -> "Notice | None":
        """Return one warning about all that was amiss when the project was opened, or None if nothing was."""
        notices = [cls(warning) for warning in project.opening_warnings]
        if unreadable := [each for each in project.skipped if not isinstance(each, LeftOut)]:
            notices.append(cls.from_skipped(unreadable))
        videos = "\n".join(each.input for each in project.skipped if isinstance(each, Video))
        notices += [cls(note, details=videos) for note in video_notes(project.skipped)]
        if not notices:
            return None
        details = "\n".join(each.details for each in notices if each.details)
        return cls(" ".join(each.text for each in notices), "warning", details)
