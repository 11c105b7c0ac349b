"""The Answers tab: predictions for the user's own files, and the buttons that export them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.answers import Batch
from nbgui.core.project.opening import PILE
from nbgui.ui import exports
from nbgui.ui.browser.browser import Browser
from nbgui.ui.browser.listing import Listing
from nbgui.ui.browser.tiles import label_caption, prediction_caption
from nbgui.ui.session import Session
from nbgui.ui.sort_dialog import SortDialog
from nbgui.ui.widgets.controls import Choice, button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label
from nbgui.ui.widgets.text_table import Cell


@dataclass(frozen=True, eq=False)
class _AnswerListing(Listing):
    """A listing that captions a picture with the user's label, as its export will, above any differing prediction."""

    user_labels: Sequence[str | None] = field(kw_only=True)
    user_colours: Mapping[str, QColor] = field(kw_only=True)

    def captions(self, row: int) -> list[Cell]:
        assert self.predictions is not None
        answer, remark, name = super().captions(row)
        if (label := self.predictions.labels[row]) >= 0:
            answer = prediction_caption(self.classes[label], self.colours[label], self.predictions.confidence[row])
        if self.user_labels and (given := self.user_labels[row]) is not None:
            agrees = label < 0 or self.classes[label] == given
            remark = Cell(tr("your label"), tone="muted") if agrees else answer
            answer = label_caption(given or tr("None of these"), self.user_colours[given])
        return [answer, remark, name]


class AnswersPanel(QWidget):
    """A browser of `session.answering`, which shows one batch of its answers at a time."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Batch | None = None
        self.browser = Browser(session, "answersGrid", tr("Answers"), own=False)
        self._file = Choice(tr("File"), [], lambda _: self._show_batch(), 16)
        self._remarks = Label(style="small", wrap=True)
        self.sort_button = button(tr("Sort into folders…"), self._ask_to_sort, tr("Copy each picture under its label"))
        self.csv_button = button(
            tr("Export CSV…"), lambda: exports.export_csv(session, self, session.answering.current)
        )
        hint = tr("Leave this model, and teach these pictures classes of your own")
        self.pile_button = button(tr("Sort as a pile"), lambda: session.open(f"{PILE}{session.answering.folder}"), hint)
        close = button(tr("Close"), session.answering.clear)
        bar = row(self.sort_button, self.csv_button, self._file, None, self.pile_button, close)
        self.setLayout(column(bar, self._remarks, self.browser, margin=8))
        session.answering.changed.connect(self._refresh)
        session.answering.arrived.connect(self._select_first)

    def _refresh(self) -> None:
        batches = self._session.answering.answers.batches if self._session.answering.answers else ()
        self._file.set_options((batch.title, index) for index, batch in enumerate(batches))
        self._file.setVisible(len(batches) > 1)
        self._show_batch()

    def _show_batch(self) -> None:
        answers, colours = self._session.answering.answers, self._session.colours
        if answers is None:
            self._shown = None
            self.browser.show_listing(None)
            return
        before, batch = self._shown, answers.batches[self._file.value]
        self._shown = batch
        given = [name for name in set(batch.user_labels) if name is not None]
        self.browser.show_listing(
            _AnswerListing(
                batch.source,
                answers.classes,
                colours(answers.classes),
                None,
                batch.predictions,
                user_labels=batch.user_labels,
                user_colours=dict(zip(given, colours(given), strict=True)),
            ),
            keep_rows=before is not None and before.source is batch.source,
        )
        self._remarks.set_text_or_hide(" ".join(batch.remarks))
        self.sort_button.setVisible(isinstance(batch.source, Pictures))
        self.pile_button.setVisible(isinstance(batch.source, Pictures) and self._session.answering.folder is not None)
        for dialog in self.findChildren(SortDialog):
            dialog.forget_answers()

    def _select_first(self) -> None:
        self.browser.reset_filter()
        self.browser.grid.go_to(0)

    def _ask_to_sort(self) -> None:
        answering, shown = self._session.answering, self._shown
        if answering.answers is None or shown is None:
            return
        SortDialog(self._session, self, answering.current, shown.file).open()
