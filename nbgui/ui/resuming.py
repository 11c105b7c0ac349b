"""Restoring a project's window as it was left: the tab, the selected sample and the files in the Answers tab."""

from pathlib import Path

from PySide6.QtCore import QObject

from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Pictures
from nbgui.core.explain.explanation import Query
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.models.model import Run
from nbgui.ui.session import Session
from nbgui.ui.tabs import Tabs

_TAB_NEVER_RESTORED = "camera"


class Resuming(QObject):
    """The keeper of the view state, which is stored in a project on leaving it and restored on opening it."""

    def __init__(self, session: Session, tabs: Tabs) -> None:
        super().__init__(tabs)
        self._session, self._tabs = session, tabs
        self._awaits_answers = False
        session.leaving.connect(self._save_state)
        session.opener.ready.connect(self._restore_state)
        session.answering.changed.connect(self._show_answers)

    def _save_state(self) -> None:
        session, query = self._session, self._session.selection.query
        session.set_view_state("selection", _query_to_json(query, session) if query else {})
        session.set_view_state("tab", "answers" if self._awaits_answers else self._tabs.current_name)
        session.set_view_state("answers", [str(each.absolute()) for each in session.answering.paths])
        self._awaits_answers = False

    def _restore_state(self) -> None:
        session, tab = self._session, self._session.view_state("tab", "")
        if tab != _TAB_NEVER_RESTORED:
            self._tabs.show_named(tab)
        if query := _saved_query(session):
            session.selection.select(query)
        paths = [Path(each) for each in session.view_state("answers", []) if isinstance(each, str)]
        if paths := [each for each in paths if each.exists()]:
            self._awaits_answers = tab == "answers"
            session.answering.resume(paths)

    def _show_answers(self) -> None:
        """Bring the Answers tab to the front once its answers are ready, because it is hidden until then."""
        if self._awaits_answers and self._session.answering.answers is not None:
            self._awaits_answers = False
            self._tabs.show_named("answers")


def _query_to_json(query: Query, session: Session) -> dict[str, object]:
    """Return what finds the sample again: a file's path, a picture's id, or a table's split and row."""
    if isinstance(query.source, Pictures):
        if query.truth is None and (path := query.source.path(query.row)):
            return {"file": str(path)}
        return {"id": query.source.id(query.row)}
    parts = _sources_by_split(session.run).items() if session.run else ()
    return next(({"part": name, "row": int(query.row)} for name, source in parts if source is query.source), {})


def _saved_query(session: Session) -> Query | None:
    """Return the selection that was stored, if it can be found. A pile has none: its view keeps its own place."""
    saved, run = session.view_state("selection", {}), session.run
    if session.is_pile or run is None:
        return None
    if isinstance(file := saved.get("file"), str) and not session.is_table and Path(file).is_file():
        return Query(FilePictures([Path(file)], None, run.model.conventions), 0)
    for name in ("test", "scored", "train"):
        if (samples := getattr(run.dataset, name)) is None:
            continue
        rows = range(len(samples))
        if session.is_table:
            row = saved.get("row") if saved.get("part") == name else None
        else:
            row = (
                next((row for row in rows if samples.pictures.id(row) == saved["id"]), None) if "id" in saved else None
            )
        if isinstance(row, int) and row in rows:
            return Query(samples.source, row, run.dataset.classes[samples.labels[row]])
    return None


def _sources_by_split(run: Run) -> dict[str, Source]:
    parts = {name: getattr(run.dataset, name) for name in ("test", "train")}
    return {name: samples.source for name, samples in parts.items() if samples is not None}
