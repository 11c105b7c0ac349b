"""The answers for many of the user's files, and the ways to take them away."""

from collections import Counter

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nbgui.core.base import wording
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.answers import Batch
from nbgui.core.export.sorted_folders import UNSURE, sort_into_folders
from nbgui.core.models.final_labels import FinalLabels
from nbgui.ui import dialogs, exports
from nbgui.ui.browser.browser import Browser
from nbgui.ui.browser.listing import Listing
from nbgui.ui.session import Notice, Session
from nbgui.ui.widgets.controls import Choice, button, number_box
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import column, row


class AnswersPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.browser = Browser(session, "answersGrid", "Answers", own=False)
        self._file = Choice("File", [], lambda _: self._show_batch(), 16)
        self._remarks = Label(style="small", wrap=True)
        self.sort_button = button("Sort into folders…", self._ask_to_sort, "Copy each picture under its answer")
        self.csv_button = button("Export CSV…", lambda: exports.export_answers(session, self))
        bar = row(self.sort_button, self.csv_button, self._file, None, button("Close", session.answering.clear))
        self.setLayout(column(bar, self._remarks, self.browser, margin=8))
        session.answering.changed.connect(self._refresh)
        session.answering.arrived.connect(self._select_first)

    @property
    def _batch(self) -> Batch | None:
        answers = self._session.answering.answers
        return answers.batches[self._file.value] if answers else None

    def _refresh(self) -> None:
        batches = self._session.answering.answers.batches if self._session.answering.answers else ()
        self._file.offer((batch.title, index) for index, batch in enumerate(batches))
        self._file.setVisible(len(batches) > 1)
        self._show_batch()

    def _show_batch(self) -> None:
        answers, batch = self._session.answering.answers, self._batch
        if answers is None or batch is None:
            self.browser.show_listing(None)
            return
        colours = self._session.colours(answers.classes)
        self.browser.show_listing(Listing(batch.source, answers.classes, colours, None, batch.predictions))
        self._remarks.say(" ".join(batch.remarks))
        self.sort_button.setVisible(isinstance(batch.source, Pictures))

    def _select_first(self) -> None:
        self.browser.reset_filter()
        self.browser.grid.go_to(0)

    def _ask_to_sort(self) -> None:
        answers, batch = self._session.answering.answers, self._batch
        if answers and batch:
            _SortDialog(self, self._session, answers.classes, batch).open()


class _SortDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, classes: tuple[str, ...], batch: Batch) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sort into folders")
        self._session, self._classes, self._batch = session, classes, batch
        self._least = number_box("Least confidence", 0, 100, "%")
        self._least.setKeyboardTracking(True)
        self._effect = Label(style="muted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Choose a folder…", QDialogButtonBox.ButtonRole.AcceptRole)
        intro = Label("Each picture is copied into a folder named after its answer.\nNothing is moved or overwritten.")
        threshold = row(Label(f"Put it in “{UNSURE}” below a confidence of"), self._least, None)
        self.setLayout(column(intro, threshold, self._effect, buttons, margin=16, spacing=12))
        buttons.accepted.connect(self._sort)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self._least.valueChanged.connect(self._preview)
        self._least.setValue(60)

    def _preview(self) -> None:
        unsure = FinalLabels.from_model(self._classes, self._batch.predictions).unsure(self._least.value() / 100).sum()
        self._effect.setText(f"{unsure:,} of {wording.count(len(self._batch.source), 'picture')} would go there.")

    def _sort(self) -> None:
        session, batch, classes, least = self._session, self._batch, self._classes, self._least.value() / 100
        pictures, target = batch.source, dialogs.ask_folder(self, "Where to make the folders")
        if target is None or not isinstance(pictures, Pictures):
            return

        def tell(counts: Counter[str]) -> None:
            text = (
                f"Sorted {wording.count(counts.total(), 'picture')} into {target}, {counts[UNSURE]:,} of them unsure."
            )
            session.told.emit(Notice(text, "good"))

        session.jobs.start(
            "save",
            lambda progress: sort_into_folders(
                pictures, FinalLabels.from_model(classes, batch.predictions), target, least, progress
            ),
            tell,
            title="Copying pictures",
            queue=True,
        )
        self.accept()
