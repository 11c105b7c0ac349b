"""Closing the window without losing anything."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.ui import dialogs
from nbgui.ui.project_actions import ProjectActions
from nbgui.ui.session import Notice, Session, current_run

_WRITING_CHANNELS = ("recording", "add", "save", current_run.SAVE_RUN_CHANNEL)


class Closing(QObject):
    """The steps by which the window closes.

    Saves and exports finish first. Then the user is asked where to put any unsaved work. Then the other jobs are
    stopped.
    """

    def __init__(self, session: Session, window: QWidget, actions: ProjectActions) -> None:
        super().__init__(window)
        self._session, self._window, self._actions = session, window, actions
        self._waiting = self._discarding = self._committed = False
        session.jobs.changed.connect(self._try_again, Qt.ConnectionType.QueuedConnection)
        session.jobs.failed.connect(self._cancel_closing)

    def may_close(self) -> bool:
        """Take the next steps, and return whether the window may close now.

        If it must wait for jobs, the window is closed again as soon as they end.
        """
        session = self._session
        if not self._committed:
            session.runs.flush()
            self._waiting = self._is_writing()
            if self._waiting:
                if session.jobs.busy("save"):
                    session.notified.emit(Notice(tr("nbgui closes when it has finished saving.")))
                return False
            session.leaving.emit()
            session.saver.save_before_closing()
            if session.saver.unsaved_projects and not self._discarding:
                self._offer_to_save()
                return False
            self._committed = True
            session.saver.stop()
            session.jobs.close()
        self._waiting = not session.jobs.idle
        self._window.setEnabled(not self._waiting)
        return not self._waiting

    def _is_writing(self) -> bool:
        return any(map(self._session.jobs.busy, _WRITING_CHANNELS))

    def _try_again(self) -> None:
        if self._waiting and (self._session.jobs.idle if self._committed else not self._is_writing()):
            self._window.close()

    def _cancel_closing(self) -> None:
        """Keep the window open after a job has failed, so that the user can read why, unless it is too late."""
        self._waiting = self._waiting and self._committed

    def _offer_to_save(self) -> None:
        project = self._session.saver.unsaved_projects[0]
        text = tr(
            "Your work on “{name}” is not saved. {reason} Save it in another place?",
            name=project.name,
            reason=self._session.saver.trouble,
        )
        choices: dict[str, Callable[[], object]] = {
            tr("Save as…"): partial(self._actions.save_as, project, self._window.close),
            tr("Close without saving"): self._discard,
        }
        dialogs.offer_choices(self._window, tr("Unsaved work"), text, choices)

    def _discard(self) -> None:
        self._discarding = True
        self._window.close()
