"""Keeping the open project and its file alike: our changes go out, and other windows' and commands' come in."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from nbgui.core.base.errors import NbguiError
from nbgui.core.project.project import Project
from nbgui.core.project.record import Record
from nbgui.core.project.saving import refreshed, with_work_of
from nbgui.core.project.store import BusyProject, ReplacedProject
from nbgui.ui.session.workspace import Workspace

_TICK_MS = 1000
_PATIENCE = 0.02
_PATIENCE_ON_CLOSING = 3.0
_RETRY_MS = 100
_BUSY_TRIES = 30
"""Another program's write is over in a moment, and is no cause for alarm."""


class Saver(QObject):
    """Work that could not be saved stays in memory, even after something else is opened, and is tried each second."""

    changed = Signal()
    """`trouble` has changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._left: list[Project] = []
        self._busy_tries = 0
        self.trouble = ""
        """Why some of the user's work is not saved; empty where all is."""
        self._ticks = QTimer(self, interval=_TICK_MS)
        self._ticks.timeout.connect(self.synchronise)
        self._ticks.start()
        workspace.save_wanted.connect(self.save)

    @property
    def unsafe(self) -> list[Project]:
        """The projects, open or left, that hold labels or edits which their files lack."""
        return [each for each in (self._workspace.project, *self._left) if each and _has_unsaved_work(each)]

    def save(self, patience: float = _PATIENCE) -> None:
        errors: list[NbguiError] = []

        def saved(project: Project) -> Project:
            try:
                return project.save(patience)
            except NbguiError as error:
                if isinstance(error, ReplacedProject):
                    project = replace(project, saved=Record())
                errors.extend([error] * _has_unsaved_work(project))
                return project

        if self._workspace.project is not None:
            self._workspace.note(saved(self._workspace.project))
        self._left = list(filter(_has_unsaved_work, map(saved, self._left)))
        only_busy = bool(errors) and all(isinstance(error, BusyProject) for error in errors)
        self._busy_tries = self._busy_tries + 1 if only_busy else 0
        trouble = str(errors[0]) if errors and not 0 < self._busy_tries < _BUSY_TRIES else ""
        if 0 < self._busy_tries < _BUSY_TRIES:
            QTimer.singleShot(_RETRY_MS, self, self.save)
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed.emit()

    def save_before_closing(self) -> None:
        self._busy_tries = _BUSY_TRIES
        self.save(_PATIENCE_ON_CLOSING)

    def synchronise(self) -> None:
        self.save()
        workspace, before = self._workspace, self._workspace.project
        if before is None or workspace.jobs.busy("open"):
            return
        try:
            latest, outdated = refreshed(before, _PATIENCE)
        except ReplacedProject:  # The work that was in the file is now only here.
            workspace.note(replace(before, saved=Record()))
            self.save()
        except NbguiError:
            pass  # It is tried again at the next tick.
        else:
            workspace.note(latest)
            if outdated:
                workspace.outdated.emit()
            elif latest.record.changes_since(before.record).holds_work:
                workspace.revise(latest)

    def hand_over(self, opened: Project | None) -> Project | None:
        """Put the open project aside, for `opened`. That gets whatever was done to it while it was being read."""
        self.save()
        left = [*self._left, *filter(None, [self._workspace.project])]
        same = [each for each in left if opened and opened.file and each.file == opened.file]
        self._left = [each for each in left if each not in same and _has_unsaved_work(each)]
        if opened is not None:
            with suppress(NbguiError):
                opened = refreshed(opened, _PATIENCE_ON_CLOSING)[0]
            for earlier in same:
                opened = with_work_of(opened, earlier)
        return opened

    def forget(self, project: Project) -> None:
        """For a project that was left unsaved, and has now been saved in another place."""
        self._left = [each for each in self._left if each.file != project.file]
        self.save()

    def stop(self) -> None:
        self._ticks.stop()


def _has_unsaved_work(project: Project) -> bool:
    return project.unsaved.holds_work
