"""Autosave: writing our changes to the project's file, and reading in those of other windows and commands."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from nbgui.core.base.errors import NbguiError
from nbgui.core.project.project import Project
from nbgui.core.project.record import Record
from nbgui.core.project.saving import refreshed, with_work_of
from nbgui.core.project.store import BusyProject, ReplacedProject
from nbgui.ui.session.workspace import Workspace

_SYNC_INTERVAL_MS = 1000
_LOCK_WAIT_SECONDS = 0.02
_LONG_LOCK_WAIT_SECONDS = 3.0
_RETRY_MS = 100
_BUSY_TRIES = 30
"""How often a locked file is tried before the user is told: another program's write is over in a moment."""


class Saver(QObject):
    """The part of the session that keeps the open project and its file in step.

    Work that could not be saved stays in memory, even after something else is opened, and is tried again each second.
    """

    changed = Signal()
    """`trouble` has changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._closed_unsaved: list[Project] = []
        self._busy_tries = 0
        self.trouble = ""
        """The reason why some of the user's work is not saved; empty if all of it is."""
        self._sync_timer = QTimer(self, interval=_SYNC_INTERVAL_MS)
        self._sync_timer.timeout.connect(self.synchronise)
        self._sync_timer.start()
        workspace.save_wanted.connect(self.save)

    @property
    def unsaved_projects(self) -> list[Project]:
        """The projects, open or since closed, that hold labels or edits which their files lack."""
        return [each for each in (self._workspace.project, *self._closed_unsaved) if each and _has_unsaved_work(each)]

    def save(self, timeout: float = _LOCK_WAIT_SECONDS) -> None:
        """Save the open project and any closed unsaved ones, waiting up to `timeout` seconds for a locked file."""
        errors: list[NbguiError] = []

        def saved(project: Project) -> Project:
            try:
                return project.save(timeout)
            except NbguiError as error:
                if isinstance(error, ReplacedProject):
                    project = replace(project, saved=Record())
                errors.extend([error] * _has_unsaved_work(project))
                return project

        if self._workspace.project is not None:
            self._workspace.revise_quietly(saved(self._workspace.project))
        self._closed_unsaved = list(filter(_has_unsaved_work, map(saved, self._closed_unsaved)))
        only_busy = bool(errors) and all(isinstance(error, BusyProject) for error in errors)
        self._busy_tries = self._busy_tries + 1 if only_busy else 0
        trouble = str(errors[0]) if errors and not 0 < self._busy_tries < _BUSY_TRIES else ""
        if 0 < self._busy_tries < _BUSY_TRIES:
            QTimer.singleShot(_RETRY_MS, self, self.save)
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed.emit()

    def save_before_closing(self) -> None:
        """Save with a longer wait for a locked file, and set `trouble` at the first failure."""
        self._busy_tries = _BUSY_TRIES
        self.save(_LONG_LOCK_WAIT_SECONDS)

    def synchronise(self) -> None:
        """Save, and then take in what other windows and commands have written to the open project's file."""
        self.save()
        workspace, before = self._workspace, self._workspace.project
        if before is None or workspace.jobs.busy("open"):
            return
        try:
            latest, outdated = refreshed(before, _LOCK_WAIT_SECONDS)
        except ReplacedProject:  # The work that was in the file is now only here.
            workspace.revise_quietly(replace(before, saved=Record()))
            self.save()
        except NbguiError:
            pass  # It is tried again at the next tick.
        else:
            workspace.revise_quietly(latest)
            if outdated:
                workspace.outdated.emit()
            elif latest.record.changes_since(before.record).holds_work:
                workspace.revise(latest)

    def switch_to(self, opened: Project | None) -> Project | None:
        """Put the open project aside, and return `opened` with any changes made to it while it was being read."""
        self.save()
        earlier_projects = [*self._closed_unsaved, *filter(None, [self._workspace.project])]
        same = [each for each in earlier_projects if opened and opened.file and each.file == opened.file]
        self._closed_unsaved = [each for each in earlier_projects if each not in same and _has_unsaved_work(each)]
        if opened is not None:
            with suppress(NbguiError):
                opened = refreshed(opened, _LONG_LOCK_WAIT_SECONDS)[0]
            for earlier in same:
                opened = with_work_of(opened, earlier)
        return opened

    def forget(self, project: Project) -> None:
        """Stop trying to save a closed project to its old file, now that it has been saved in another place."""
        self._closed_unsaved = [each for each in self._closed_unsaved if each.file != project.file]
        self.save()

    def stop(self) -> None:
        self._sync_timer.stop()


def _has_unsaved_work(project: Project) -> bool:
    return project.unsaved.holds_work
