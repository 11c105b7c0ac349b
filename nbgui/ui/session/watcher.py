"""Watching the open project's folders for new pictures."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.project.arrivals import Arrivals
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.opener import Opener
from nbgui.ui.session.workspace import Workspace

_CHANNEL = "arrivals"
_INTERVAL_MS = 3000


class Watcher(QObject):
    """The part of the session that says when pictures arrive. They join the project when the user asks to see them."""

    changed = Signal()
    """`notice` has changed."""
    listing_wanted = Signal()
    """The user wants to see `rows`."""

    def __init__(self, workspace: Workspace, opener: Opener) -> None:
        super().__init__(workspace)
        self._workspace, self._opener, self._arrivals = workspace, opener, Arrivals()
        self._origin, self._keys, self._lists_when_ready = "", tuple[str, ...](), False
        self.notice: Notice | None = None
        self._timer = QTimer(self, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self.look)
        self._timer.start()
        workspace.opened.connect(self._reset)
        opener.ready.connect(self._announce_those_taken_in)

    @property
    def rows(self) -> Rows:
        """The pictures that have joined the project from its folders since it was opened in this window."""
        project = self._workspace.project
        return worklist.NO_ROWS if project is None else project.originals.located((key, 0) for key in self._keys)[0]

    def look(self) -> None:
        project, jobs = self._workspace.project, self._workspace.jobs
        if (
            project
            and len(project.record.files)
            and not any(map(jobs.busy, (_CHANNEL, "open", "save", "pile index", "pile learning")))
        ):
            jobs.start(_CHANNEL, partial(self._arrivals.after_looking, project), self._take)

    def _reset(self) -> None:
        project = self._workspace.project
        self._workspace.jobs.cancel(_CHANNEL)
        earlier = self._keys if project and project.origin == self._origin else ()
        self._origin, self._keys = (project.origin, earlier + project.arrived) if project else ("", ())
        self._arrivals = Arrivals()

    def _take(self, arrivals: Arrivals) -> None:
        before, self._arrivals = self._arrivals, arrivals
        if len(arrivals.settled) != len(before.settled):
            self._announce(len(arrivals.settled))

    def _announce_those_taken_in(self) -> None:
        project, was_asked, self._lists_when_ready = self._workspace.project, self._lists_when_ready, False
        self._announce(len(project.arrived) if project and project.has_pile and not was_asked else 0)
        if was_asked:
            self.listing_wanted.emit()

    def _announce(self, count: int) -> None:
        text = tr_count("{count:,} new picture has arrived.", "{count:,} new pictures have arrived.", count)
        self.notice = Notice(text, button=tr("Show them"), act=self._show) if count else None
        self.changed.emit()

    def _show(self) -> None:
        self._announce(0)
        self._lists_when_ready = bool(self._arrivals.settled)
        if self._lists_when_ready:
            self._opener.reread()
        else:
            self.listing_wanted.emit()
