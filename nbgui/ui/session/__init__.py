"""The state that the panels share."""

from PySide6.QtCore import QObject, Signal

from nbgui.ui.preferences import Preferences
from nbgui.ui.session.answering import Answering
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.selection import Selection
from nbgui.ui.session.teaching import Teaching
from nbgui.ui.session.thumbnails import Thumbnails
from nbgui.ui.session.workspace import Workspace

__all__ = ["Notice", "Session"]


class Session(Workspace):
    """What is open and trained, with the selection, the edits and the sorting that depend on it."""

    test_filtered = Signal(object)
    """A `Filter` that the test grid should take and show."""

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(preferences, parent)
        self.selection = Selection(self)
        self.teaching = Teaching(self)
        self.answering = Answering(self)
        self.thumbnails = Thumbnails(self)
