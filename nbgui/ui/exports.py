"""The window's exports: the model, ONNX, the report, and answers as CSV.

Each uses the model that is current once the user has named the file.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.answers import Answers
from nbgui.core.export.onnx_model import ONNX_SUFFIX, export_onnx, require_exportable
from nbgui.core.export.project_results import project_results
from nbgui.core.export.report import write_report
from nbgui.core.io.model_file import MODEL_SUFFIX, save_model
from nbgui.core.models.model import Model
from nbgui.core.project.export_guard import guard_export
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session
from nbgui.ui.theme import rgb

AnswersWork = Callable[[Progress], Answers]
"""A job function that returns the answers to export."""


def export_model(session: Session, parent: QWidget) -> None:
    if session.model and (path := ask_model_path(session, parent)) and (model := session.model):
        save_trained(session, path, lambda _: model)


def ask_model_path(session: Session, parent: QWidget) -> Path | None:
    return dialogs.ask_save_path(parent, tr("Save model"), session.title + MODEL_SUFFIX, tr("nbgui model"))


def save_trained(session: Session, path: Path, model: Callable[[Progress], Model]) -> None:
    """Save a model, which may be trained in the background first, and list it among the recent files."""
    remember = partial(session.preferences.remember, str(path))
    save(session, path, lambda progress: save_model(model(progress), path), remember, is_model=True)


def export_model_as_onnx(session: Session, parent: QWidget) -> None:
    """Ask for a file, and write the model to it as ONNX. One that cannot be exported is refused first."""
    if session.model is None:
        return
    try:
        require_exportable(session.model)
    except NbguiError as error:
        session.report(error)
        return
    path = dialogs.ask_save_path(parent, tr("Export as ONNX"), session.title + ONNX_SUFFIX, tr("ONNX model"))
    if path and (model := session.model):
        save(session, path, lambda _: export_onnx(model, path))


def export_report(session: Session, parent: QWidget) -> None:
    path = session.run and dialogs.ask_save_path(parent, tr("Export report"), f"{session.title}.html", tr("Web page"))
    if path and (run := session.run):
        colours = [rgb(colour) for colour in session.colours(run.model.classes)]
        save(session, path, lambda progress: write_report(run, path, colours, progress))


def export_csv(
    session: Session, parent: QWidget, current: Callable[[], AnswersWork], then: Callable[[], None] = lambda: None
) -> None:
    """Ask for a file, and write answers to it. `current` is called once the file has been named."""
    if path := dialogs.ask_save_path(parent, tr("Export answers"), "answers.csv", tr("CSV table")):
        answers = current()
        save(session, path, lambda progress: answers(progress).write_csv(path, progress), then)


def export_counts(session: Session, parent: QWidget) -> None:
    """Ask for a file, and write the pile's counts by folder and class to it."""
    if path := dialogs.ask_save_path(parent, tr("Export counts"), "counts.csv", tr("CSV table")):
        answers = pile_answers(session)
        save(session, path, lambda progress: answers(progress).write_counts(path, progress))


def pile_answers(session: Session, among: Rows | None = None) -> AnswersWork:
    """Return the job that gives the pile's results as they are now: for all its pictures, or `among` some rows."""
    assert session.project is not None
    return partial(project_results, session.project, session.pile.strategy, session.settings, among=among)


def save(
    session: Session,
    path: Path,
    write: Callable[[Progress], object],
    then: Callable[[], None] = lambda: None,
    *,
    is_model: bool = False,
) -> None:
    """Write a file in the background, after those that are waiting. Closing the window waits for them all.

    Every export to a single file comes this way, and none replaces a file that the window reads. Only a model, for
    which `is_model` is true, may replace an opened model file.
    """
    opened_model = session.model.file if session.model and not is_model else None
    project, inputs = session.project, [*_classified_paths(session), opened_model]

    def work(progress: Progress) -> None:
        guard_export(path, project=project, inputs=inputs)
        write(progress)

    def saved(_: None) -> None:
        then()
        session.notified.emit(Notice(tr("Saved {path}", path=path), "good"))

    session.jobs.start("save", work, saved, title=tr("Saving"), queue=True)


def _classified_paths(session: Session) -> list[Path]:
    """Return the files and folders in the Answers tab, and the selected picture's file."""
    query = session.selection.query
    selected = query.source.path(query.row) if query and isinstance(query.source, Pictures) else None
    return [*session.answering.paths, *([selected] if selected else [])]
