"""The last step of sorting a pile: its estimated accuracy, and its exports."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.pile.status_text import recommended_rejection
from nbgui.ui import exports
from nbgui.ui.session import Session
from nbgui.ui.sort_dialog import SortDialog
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.text import Label

_WIDTH = 560


class FinishDialog(QDialog):
    """The dialog that sums up a pile and exports it. Each export is computed from the labels of that moment."""

    def __init__(self, session: Session, parent: QWidget, show_view: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._session, self._pile, self._window = session, session.pile, parent
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Finish sorting"))
        self.summary, self.advice, self.waiting = Label(style="strong", wrap=True), Label(wrap=True), Label(wrap=True)
        self.waiting.set_tone("warning")
        steps = (
            (tr("Spot check"), tr("Learn how many of the answers are right."), partial(show_view, "check")),
            (tr("Find a rare class"), tr("The spot check can miss one altogether."), partial(show_view, "find")),
            (tr("Review each class"), tr("The least sure answers come first."), partial(show_view, "by_class")),
            (
                tr("Sort into folders…"),
                tr("Copy, link or move them, or write keywords. You see the plan first."),
                self._copy,
            ),
            (tr("Export CSV…"), tr("Each picture’s label, and whether it is yours."), self._export_csv),
            (
                tr("Export counts…"),
                tr("How many pictures each folder has of each class."),
                partial(exports.export_counts, session, self),
            ),
            (tr("Save the model…"), tr("To sort other pictures in the same way."), self._save_model),
        )
        choices = QGridLayout()
        choices.setColumnStretch(1, 1)
        choices.setHorizontalSpacing(12)
        buttons = [button(title, partial(self._leave_for, act)) for title, _, act in steps]
        for line, (each, (_, meaning, _)) in enumerate(zip(buttons, steps, strict=True)):
            each.setAutoDefault(True)
            choices.addWidget(each, line, 0)
            choices.addWidget(Label(meaning, "muted"), line, 1)
        *_, self._copy_button, self._csv_button, self._counts_button, self._model_button = buttons
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        self.setLayout(column(self.summary, self.advice, self.waiting, choices, close, margin=16, spacing=12))
        self.setMinimumWidth(_WIDTH)
        for signal in (self._pile.results_changed, self._pile.measuring.advanced):
            signal.connect(self._refresh)
        self._pile.replaced.connect(self.reject)
        self._refresh()
        if self._pile.results and self._pile.results.assessment.estimate and self._copy_button.isEnabled():
            self._copy_button.setFocus()

    def _refresh(self) -> None:
        pile, results, features = self._pile, self._pile.results, self._pile.measuring.features
        self.summary.setText(pile.status_line)
        self.advice.set_text_or_hide("\n".join(results.advice) if results else "")
        ready = results is not None and results.predictions.index.features.finished
        left = len(pile.labels if features is None else features.waiting)
        text = tr_count(
            "{count:,} picture is still to be measured.", "{count:,} pictures are still to be measured.", left
        )
        self.waiting.set_text_or_hide(text if left else "")
        for export in (self._copy_button, self._csv_button, self._counts_button):
            export.setEnabled(ready)
        self._model_button.setEnabled(ready and results is not None and results.predictions.has_model)

    def _leave_for(self, act: Callable[[], object]) -> None:
        act()
        self.accept()

    def _copy(self) -> None:
        results, answers = self._pile.results, partial(exports.pile_answers, self._session)
        advised = results and recommended_rejection(results.predictions, results.assessment.estimate)
        threshold = advised.confidence if advised else None
        SortDialog(self._session, self._window, answers, is_project=True, recommended=threshold).open()

    def _export_csv(self) -> None:
        exports.export_csv(self._session, self, partial(exports.pile_answers, self._session), self._pile.note_finish)

    def _save_model(self) -> None:
        session = self._session
        if (path := exports.ask_model_path(session, self)) and session.project:
            train = partial(session.pile.strategy.train, session.project, session.settings)
            exports.save_trained(session, path, lambda progress: train(progress).run.model)
