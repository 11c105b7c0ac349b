"""Saving the model, the report and the answers. Each is of the model that is current when its file has been named."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import Progress
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.answers_csv import write_csv
from nbgui.core.export.report import write_report
from nbgui.core.export.sorted_folders import UNSURE, sort_into_folders
from nbgui.core.io.model_file import MODEL_SUFFIX, save_model
from nbgui.core.models.final_labels import FinalLabels
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session
from nbgui.ui.theme import rgb
from nbgui.ui.widgets.controls import number_box
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import column, row

_LEAST_CONFIDENCE_PERCENT = 60


def export_model(session: Session, parent: QWidget) -> None:
    name = session.title + MODEL_SUFFIX
    path = session.model and dialogs.ask_save_path(parent, tr("Save model"), name, tr("nbgui model"))
    if path and (model := session.model):
        save(session, path, lambda _: save_model(model, path), lambda: session.preferences.remember(str(path)))


def export_report(session: Session, parent: QWidget) -> None:
    path = session.run and dialogs.ask_save_path(parent, tr("Export report"), f"{session.title}.html", tr("Web page"))
    if path and (run := session.run):
        colours = [rgb(colour) for colour in session.colours(run.model.classes)]
        save(session, path, lambda progress: write_report(run, path, colours, progress))


def export_answers(session: Session, parent: QWidget) -> None:
    answering = session.answering
    path = answering.answers and dialogs.ask_save_path(parent, tr("Export answers"), "answers.csv", tr("CSV table"))
    if path:
        current = answering.current()
        save(session, path, lambda progress: write_csv(current(progress), path, progress, with_source=True))


def save(
    session: Session, path: Path, write: Callable[[Progress], None], then: Callable[[], None] = lambda: None
) -> None:
    """Write a file in the background, after those that are waiting. Closing the window waits for them all."""

    def saved(_: None) -> None:
        then()
        session.told.emit(Notice(tr("Saved {path}", path=path), "good"))

    session.jobs.start("save", write, saved, title=tr("Saving"), queue=True)


def copy_into_folders(
    session: Session,
    labelled: Callable[[Progress], tuple[Pictures, FinalLabels]],
    target: Path,
    least_confidence: float,
) -> None:
    """Sort pictures into folders in the background, in turn with `save`. `labelled` is called there."""

    def tell(counts: Counter[str]) -> None:
        text = tr_count(
            "Sorted {count:,} picture into {folder}, {unsure:,} of them unsure.",
            "Sorted {count:,} pictures into {folder}, {unsure:,} of them unsure.",
            counts.total(),
            folder=target,
            unsure=counts[UNSURE],
        )
        session.told.emit(Notice(text, "good"))

    session.jobs.start(
        "save",
        lambda progress: sort_into_folders(*labelled(progress), target, least_confidence, progress),
        tell,
        title=tr("Copying pictures"),
        queue=True,
    )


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
