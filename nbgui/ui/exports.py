"""Saving the model, the report and the answers. Each is of the model that is current when its file has been named."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import Progress
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.answers_csv import write_csv, write_final_labels
from nbgui.core.export.onnx_model import ONNX_SUFFIX, export_onnx, require_exportable
from nbgui.core.export.report import write_report
from nbgui.core.export.sorted_folders import UNSURE, refuse_own_folder, sort_into_folders
from nbgui.core.io.model_file import MODEL_SUFFIX, save_model
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.model import Model
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.project import Project
from nbgui.ui import dialogs, exports
from nbgui.ui.session import Notice, Session
from nbgui.ui.theme import rgb
from nbgui.ui.widgets.controls import number_box
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label

_LEAST_CONFIDENCE_PERCENT = 60

Labelled = Callable[[Progress], tuple[Pictures, FinalLabels]]
"""A job's work that gives pictures and their labels."""


def export_model(session: Session, parent: QWidget) -> None:
    if session.model and (path := ask_model_path(session, parent)) and (model := session.model):
        save_trained(session, path, lambda _: model)


def ask_model_path(session: Session, parent: QWidget) -> Path | None:
    return dialogs.ask_save_path(parent, tr("Save model"), session.title + MODEL_SUFFIX, tr("nbgui model"))


def save_trained(session: Session, path: Path, model: Callable[[Progress], Model]) -> None:
    """Save a model, which may be trained in the background first, and list it among the recent files."""
    remember = partial(session.preferences.remember, str(path))
    save(session, path, lambda progress: save_model(model(progress), path), remember, is_model=True)


def export_report(session: Session, parent: QWidget) -> None:
    path = session.run and dialogs.ask_save_path(parent, tr("Export report"), f"{session.title}.html", tr("Web page"))
    if path and (run := session.run):
        colours = [rgb(colour) for colour in session.colours(run.model.classes)]
        save(session, path, lambda progress: write_report(run, path, colours, progress))


def export_answers(session: Session, parent: QWidget) -> None:
    answering = session.answering
    if answering.answers and (path := _ask_csv_path(parent)):
        current = answering.current()
        save(session, path, lambda progress: write_csv(current(progress), path, progress, with_source=True))


def export_final_labels(session: Session, parent: QWidget, current: Callable[[], Labelled]) -> None:
    """Write the CSV file of `nbgui sort`. `current` is called once the file has been named."""

    def write(path: Path, labelled: Labelled, progress: Progress) -> None:
        pictures, final = labelled(progress)
        write_final_labels((str(pictures.path(row) or pictures.id(row)) for row in range(len(pictures))), final, path)

    if path := _ask_csv_path(parent):
        save(session, path, partial(write, path, current()))


def _ask_csv_path(parent: QWidget) -> Path | None:
    return dialogs.ask_save_path(parent, tr("Export answers"), "answers.csv", tr("CSV table"))


def ask_to_sort(session: Session, parent: QWidget, shown: FinalLabels, current: Callable[[], Labelled]) -> "SortDialog":
    """Open the dialog that copies pictures into folders. `current` is called once the folder has been chosen."""
    dialog = SortDialog(parent, shown, lambda target, least: _copy_into_folders(session, current(), target, least))
    dialog.open()
    return dialog


def save(
    session: Session,
    path: Path,
    write: Callable[[Progress], object],
    then: Callable[[], None] = lambda: None,
    *,
    is_model: bool = False,
) -> None:
    """Write a file in the background, after those that are waiting. Closing the window waits for them all.

    Every export of the window comes this way, and none replaces a file that the window reads. Only a model, for which
    `is_model` is true, may replace an opened model file.
    """
    opened_model = session.model.file if session.model and not is_model else None
    project, inputs = session.project, [*_classified(session), opened_model]

    def work(progress: Progress) -> None:
        guard_export(path, project=project, inputs=inputs)
        write(progress)

    def saved(_: None) -> None:
        then()
        session.told.emit(Notice(tr("Saved {path}", path=path), "good"))

    session.jobs.start("save", work, saved, title=tr("Saving"), queue=True)


def _classified(session: Session) -> list[Path]:
    """The files and folders in the Answers tab, and the selected picture's file."""
    query = session.selection.query
    selected = query.source.path(query.row) if query and isinstance(query.source, Pictures) else None
    return [*session.answering.paths, *([selected] if selected else [])]


def _copy_into_folders(session: Session, labelled: Labelled, target: Path, least_confidence: float) -> None:
    def tell(counts: Counter[str]) -> None:
        text = tr_count(
            "Sorted {count:,} picture into {folder}, {unsure:,} of them unsure.",
            "Sorted {count:,} pictures into {folder}, {unsure:,} of them unsure.",
            counts.total(),
            folder=target,
            unsure=counts[UNSURE],
        )
        session.told.emit(Notice(text, "good"))

    def copy(project: Project | None, progress: Progress) -> Counter[str]:
        refuse_own_folder(project, target)
        return sort_into_folders(*labelled(progress), target, least_confidence, progress)

    session.jobs.start("save", partial(copy, session.project), tell, title=tr("Copying pictures"), queue=True)


class SortDialog(QDialog):
    """Asks for the least confidence and a folder, and calls `sort` with the folder and that share."""

    def __init__(self, parent: QWidget, final: FinalLabels, sort: Callable[[Path, float], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Sort into folders"))
        self._final, self._sort = final, sort
        self._least = number_box(tr("Least confidence"), 0, 100, "%")
        self._least.setKeyboardTracking(True)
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
        self.setLayout(column(intro, row(threshold, self._least, None), self._effect, buttons, margin=16, spacing=12))
        buttons.accepted.connect(self._choose_folder)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self._least.valueChanged.connect(self._preview)
        self._least.setValue(_LEAST_CONFIDENCE_PERCENT)

    def show_labels(self, final: FinalLabels) -> None:
        """For when the answers change while the dialog is open."""
        self._final = final
        self._preview()

    def _preview(self) -> None:
        text = tr_count(
            "{unsure:,} of {count:,} picture would go there.",
            "{unsure:,} of {count:,} pictures would go there.",
            len(self._final),
            unsure=self._final.unsure(self._least.value() / 100).sum(),
        )
        self._effect.setText(text)

    def _choose_folder(self) -> None:
        if target := dialogs.ask_folder(self, tr("Where to make the folders")):
            self._sort(target, self._least.value() / 100)
            self.accept()


def export_model_as_onnx(session: Session, parent: QWidget) -> None:
    """A model that cannot be exported is refused before a file name is asked for."""
    if session.model is None:
        return
    try:
        require_exportable(session.model)
    except NbguiError as error:
        session.report(error)
        return
    path = dialogs.ask_save_path(parent, tr("Export as ONNX"), session.title + ONNX_SUFFIX, tr("ONNX model"))
    if path and (model := session.model):
        exports.save(session, path, lambda _: export_onnx(model, path))
