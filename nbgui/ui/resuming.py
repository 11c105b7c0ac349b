"""Bringing a project's window back as it was left: the tab, the selected sample and the Answers."""

from pathlib import Path

from PySide6.QtCore import QObject

from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.explain.explanation import Query
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.models.model import Run
from nbgui.ui.session import Session
from nbgui.ui.tabs import Tabs

_NEVER_UNASKED = "camera"


class Resuming(QObject):
    def __init__(self, session: Session, tabs: Tabs) -> None:
        super().__init__(tabs)
        self._session, self._tabs = session, tabs
        self._awaits_answers = False
        session.leaving.connect(self._remember)
        session.opener.ready.connect(self._resume)
        session.answering.changed.connect(self._show_answers)

    def _remember(self) -> None:
        session, query = self._session, self._session.selection.query
        session.remember("selection", _described(query, session) if query else {})
        session.remember("tab", "answers" if self._awaits_answers else self._tabs.current_name)
        session.remember("answers", [str(each.absolute()) for each in session.answering.paths])
        self._awaits_answers = False

    def _resume(self) -> None:
        session, tab = self._session, self._session.recall("tab", "")
        if tab != _NEVER_UNASKED:
            self._tabs.show_named(tab)
        if query := _recalled(session):
            session.selection.ask(query)
        paths = [Path(each) for each in session.recall("answers", []) if isinstance(each, str)]
        if paths := [each for each in paths if each.exists()]:
            self._awaits_answers = tab == "answers"
            session.answering.resume(paths)

    def _show_answers(self) -> None:
        """Their tab is not there until they are."""
        if self._awaits_answers and self._session.answering.answers is not None:
            self._awaits_answers = False
            self._tabs.show_named("answers")


def _described(query: Query, session: Session) -> dict[str, object]:
    if isinstance(query.source, Pictures):
        if query.truth is None and (path := query.source.path(query.row)):
            return {"file": str(path)}
        return {"id": query.source.id(query.row)}
    parts = _sources(session.run).items() if session.run else ()
    return next(({"part": name, "row": int(query.row)} for name, source in parts if source is query.source), {})


def _recalled(session: Session) -> Query | None:
    """A pile's view keeps its own place."""
    described, run = session.recall("selection", {}), session.run
    if session.is_pile or run is None:
        return None
    if isinstance(file := described.get("file"), str) and not session.is_table and Path(file).is_file():
        return Query(FilePictures([Path(file)], None, run.model.conventions), 0)
    for name in ("test", "scored", "train"):
        if (samples := getattr(run.dataset, name)) is None:
            continue
        rows = range(len(samples))
        if session.is_table:
            row = described.get("row") if described.get("part") == name else None
        else:
            row = (
                next((row for row in rows if samples.pictures.id(row) == described["id"]), None)
                if "id" in described
                else None
            )
        if isinstance(row, int) and row in rows:
            return Query(samples.source, row, run.dataset.classes[samples.labels[row]])
    return None


def _sources(run: Run) -> dict[str, Source]:
    parts = {name: getattr(run.dataset, name) for name in ("test", "train")}
    return {name: samples.source for name, samples in parts.items() if samples is not None}
