"""Saving the model, the report and the answers."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nbgui.core.base.progress import Progress
from nbgui.core.export.answers_csv import write_csv
from nbgui.core.export.report import write_report
from nbgui.core.io.model_file import MODEL_SUFFIX, save_model
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session
from nbgui.ui.theme import rgb


def export_model(session: Session, parent: QWidget) -> None:
    model = session.model
    if model and (path := dialogs.ask_save_path(parent, "Save model", session.title + MODEL_SUFFIX, "nbgui model")):
        _save(session, path, lambda _: save_model(model, path), lambda: session.preferences.remember(str(path)))


def export_report(session: Session, parent: QWidget) -> None:
    run = session.run
    if run and (path := dialogs.ask_save_path(parent, "Export report", f"{session.title}.html", "Web page")):
        colours = [rgb(colour) for colour in session.colours(run.model.classes)]
        _save(session, path, lambda progress: write_report(run, path, colours, progress))


def export_answers(session: Session, parent: QWidget) -> None:
    answers = session.answering.answers
    if answers and (path := dialogs.ask_save_path(parent, "Export answers", "answers.csv", "CSV table")):
        _save(session, path, lambda _: write_csv(answers, path))


def _save(
    session: Session, path: Path, write: Callable[[Progress], None], then: Callable[[], None] = lambda: None
) -> None:
    def saved(_: None) -> None:
        then()
        session.told.emit(Notice(f"Saved {path}", "good"))

    session.jobs.start("save", write, saved, title="Saving", queue=True)
