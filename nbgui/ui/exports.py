"""The window's exports: the model, ONNX, the report, answers as CSV, and pictures sorted into folders.

Each uses the model that is current once the user has named the file or folder.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import Progress
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.answers import Answers
from nbgui.core.export.onnx_model import ONNX_SUFFIX, export_onnx, require_exportable
from nbgui.core.export.report import write_report
from nbgui.core.export.sorted_folders import UNSURE
from nbgui.core.io.model_file import MODEL_SUFFIX, save_model
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Model
from nbgui.core.project.export_guard import guard_export
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session
from nbgui.ui.theme import rgb
from nbgui.ui.widgets.controls import number_box
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label

_DEFAULT_THRESHOLD_PERCENT = 60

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


def export_csv(session: Session, parent: QWidget, current: Callable[[], AnswersWork]) -> None:
    """Ask for a file, and write answers to it. `current` is called once the file has been named."""
    if path := dialogs.ask_save_path(parent, tr("Export answers"), "answers.csv", tr("CSV table")):
        answers = current()
        save(session, path, lambda progress: answers(progress).write_csv(path, progress))


def ask_to_sort(
    session: Session, parent: QWidget, shown: FinalLabels, current: Callable[[], AnswersWork], file: str | None = None
) -> None:
    """Open the dialog that copies pictures into folders. `current` is called once the folder has been chosen."""

    def copy(target: Path, least_confidence: float) -> None:
        answers = current()
        work = lambda progress: answers(progress).copy_to(target, least_confidence, progress, file)  # noqa: E731
        session.jobs.start(
            "save", work, partial(_report_sorted, session, target), title=tr("Copying pictures"), queue=True
        )

    SortDialog(parent, shown, copy).open()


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


class SortDialog(QDialog):
    """A dialog that asks for a confidence threshold and a folder, and calls `sort(folder, threshold)`.

    The threshold is passed as a fraction, from 0 to 1.
    """

    def __init__(self, parent: QWidget, final: FinalLabels, sort: Callable[[Path, float], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Sort into folders"))
        self._final, self._sort = final, sort
        self._threshold_box = number_box(tr("Least confidence"), 0, 100, "%")
        self._threshold_box.setKeyboardTracking(True)
        self._effect = Label(style="muted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(tr("Choose a folder…"), QDialogButtonBox.ButtonRole.AcceptRole)
        intro = Label(
            tr(
                "Each picture is copied into a folder named after your label, or else the model's answer.\n"
                "Nothing is moved or overwritten."
            )
        )
        threshold = Label(tr("Put the model's answers in “{folder}” below a confidence of", folder=UNSURE))
        self.setLayout(
            column(intro, row(threshold, self._threshold_box, None), self._effect, buttons, margin=16, spacing=12)
        )
        buttons.accepted.connect(self._choose_folder)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self._threshold_box.valueChanged.connect(self._preview)
        self._threshold_box.setValue(_DEFAULT_THRESHOLD_PERCENT)

    def show_labels(self, final: FinalLabels) -> None:
        """Update the count of unsure pictures, for when the answers change while the dialog is open."""
        self._final = final
        self._preview()

    def _preview(self) -> None:
        text = tr_count(
            "{unsure:,} of {count:,} picture would go there.",
            "{unsure:,} of {count:,} pictures would go there.",
            len(self._final),
            unsure=self._final.unsure(self._threshold_box.value() / 100).sum(),
        )
        self._effect.setText(text)

    def _choose_folder(self) -> None:
        if target := dialogs.ask_folder(self, tr("Where to make the folders")):
            self._sort(target, self._threshold_box.value() / 100)
            self.accept()


def _classified_paths(session: Session) -> list[Path]:
    """Return the files and folders in the Answers tab, and the selected picture's file."""
    query = session.selection.query
    selected = query.source.path(query.row) if query and isinstance(query.source, Pictures) else None
    return [*session.answering.paths, *([selected] if selected else [])]


def _report_sorted(session: Session, target: Path, counts: Counter[str]) -> None:
    text = tr_count(
        "Sorted {count:,} picture into {folder}, {unsure:,} of them unsure.",
        "Sorted {count:,} pictures into {folder}, {unsure:,} of them unsure.",
        counts.total(),
        folder=target,
        unsure=counts[UNSURE],
    )
    session.notified.emit(Notice(text, "good"))
