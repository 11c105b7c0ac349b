"""The bar that filters every view of the pile, and exports what passes."""

from datetime import date
from typing import cast

from PySide6.QtCore import QDate, Qt, QTimer, Signal
from PySide6.QtWidgets import QDateEdit, QLineEdit, QPushButton, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.pile.filters import AnswerFilter, FileFilter, was_finished
from nbgui.core.project.labels import NONE_OF_THESE
from nbgui.ui import exports
from nbgui.ui.panels.pile.tiles import label_colour, label_name
from nbgui.ui.session import Session
from nbgui.ui.sort_dialog import SortDialog
from nbgui.ui.widgets.controls import Choice, action, button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, named, tooltip_html

_TYPING_PAUSE_MS = 250
_THRESHOLDS = 0.6, 0.8, 0.95
_MAX_FOLDERS = 2000


class FilterBar(QWidget):
    """The filter's controls. They are shown while `switch` is down, and hiding them clears the filter."""

    left = Signal()
    """The keys should go back to the pictures."""
    listing_wanted = Signal()
    """The user wants every picture that passes to be listed and selected."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._filtering, self._applies = session, session.pile.filtering, True
        self._class_keys: tuple[str, ...] = ()
        self.switch = QPushButton(tr("Filter"))
        self.switch.setCheckable(True)
        self.switch.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.switch.setToolTip(tooltip_html(tr("Show only some of the pictures (Ctrl+L)")))
        self.name = named(QLineEdit(clearButtonEnabled=True), "nameFilter", tr("File name"))
        self.name.setPlaceholderText(tr("File name"))
        self.folder, self.label, self.source, self.confidence, self.new = self._choices = [
            Choice(title, [], lambda _: self._apply(), 8)
            for title in (tr("Folder"), tr("Class"), tr("Labelled or guessed"), tr("Confidence"), tr("New pictures"))
        ]
        self.since, self.until = self._dates = [self._date_box(tr("First day")), self._date_box(tr("Last day"))]
        self.count = named(ElidedLabel(style="strong"), "filterCount", tr("Pictures that pass the filter"))
        self._actions = (
            button(tr("Select all"), self.listing_wanted.emit, tr("List them, so that one key labels them all")),
            button(tr("Export CSV…"), lambda: exports.export_csv(session, self, self._answers)),
            button(tr("Copy to folders…"), lambda: SortDialog(session, self.window(), self._answers).open()),
        )
        dates = Label(tr("From")), self.since, Label(tr("to")), self.until
        first = row((self.name, 1), *((each, 1) for each in self._choices))
        self.setLayout(column(first, row(*dates, (self.count, 1), *self._actions), spacing=4))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._apply)
        self.name.textEdited.connect(lambda: self._pause.start())
        action(self, "", self._leave, "Return", "Enter", "Escape", local=True)
        self.switch.toggled.connect(self._toggle)
        self._filtering.surveyed.connect(self._offer_files)
        session.pile.replaced.connect(self._reset)
        session.pile.labelled.connect(self._follow_classes)
        session.pile.results_changed.connect(self._show_count)
        session.pile.measuring.indexed.connect(self._apply)
        self._offer_answers()
        self.hide()

    def start_typing(self) -> None:
        """Show the bar with the cursor in it or, if the cursor is there already, clear and hide it."""
        self.switch.setChecked(not self.isAncestorOf(self.window().focusWidget() or self.switch))
        if self.switch.isChecked():
            self.name.setFocus()

    def show_arrivals(self) -> None:
        self._clear()
        self.switch.setChecked(True)
        self._offer_news()
        self.new.set_value("arrived")
        self._apply()

    def set_applies(self, applies: bool) -> None:
        """Say whether the view in front is filtered. The spot check is not."""
        self._applies = applies
        self.setEnabled(applies)
        self._show_count()

    def _date_box(self, name: str) -> QDateEdit:
        box = QDateEdit()
        box.setCalendarPopup(True)
        box.setAccessibleName(name)
        box.setDisplayFormat("yyyy-MM-dd")
        box.setKeyboardTracking(False)
        box.dateChanged.connect(self._apply)
        return box

    def _toggle(self, is_on: bool) -> None:
        if not is_on:
            self.left.emit()
            self._clear()
        self.setVisible(is_on)
        self._offer_news()
        self._follow_classes()
        self._put_in_force()

    def _reset(self) -> None:
        self._clear()
        self.switch.blockSignals(True)
        self.switch.setChecked(False)
        self.switch.blockSignals(False)
        self.hide()

    def _clear(self) -> None:
        self.name.clear()
        for each in self._choices:
            each.set_value(None)
        self._set_dates(None, None)

    def _leave(self) -> None:
        for each in self._dates:
            each.interpretText()
        self._apply()
        self.left.emit()

    def _apply(self) -> None:
        if self.switch.isChecked():
            self._put_in_force()

    def _put_in_force(self) -> None:
        self._pause.stop()
        files = FileFilter(self.name.text().strip(), self.folder.value, *self._chosen_days(), self.new.value)
        key = self.label.value
        label = self._class_keys.index(key) if key in self._class_keys else key
        answers = AnswerFilter(label, self.source.value, self.confidence.value)
        self._filtering.apply(files, answers, self._session.watcher.rows)

    def _chosen_days(self) -> tuple[date | None, date | None]:
        """Return the days that the user has chosen. A box that shows the pile's own first or last day sets no limit."""
        since, until = (
            None if box.date() == box.property("end") else cast(date, box.date().toPython()) for box in self._dates
        )
        return since, until

    def _set_dates(self, *chosen: date | None) -> None:
        span = self._filtering.provenance.span if self._filtering.provenance else None
        for box, day, end in zip(self._dates, chosen, span or [date.today()] * 2, strict=True):
            box.blockSignals(True)
            box.setProperty("end", QDate(end))
            if box.date() != QDate(day or end):
                box.setDate(QDate(day or end))
            box.setEnabled(span is not None)
            box.blockSignals(False)

    def _offer_answers(self) -> None:
        sources = (tr("Labelled by you"), "user"), (tr("Guessed"), "model"), (tr("No answer yet"), "nobody")
        self.source.set_options([(tr("Labelled or not"), None), *sources])
        under = ((tr("Under {share:.0%} sure", share=each), (0, each)) for each in _THRESHOLDS)
        over = ((tr("At least {share:.0%} sure", share=each), (each, 2)) for each in _THRESHOLDS)
        self.confidence.set_options([(tr("Any confidence"), None), *under, *over])
        self._offer_files()

    def _offer_files(self) -> None:
        provenance = self._filtering.provenance
        folders = provenance.tree()[:_MAX_FOLDERS] if provenance else []
        self.folder.set_options(
            [(tr("Any folder"), None), *((each.partition("/")[2] or each, each) for each in folders)]
        )
        self.folder.setEnabled(bool(folders))
        self._set_dates(*(self._chosen_days() if self.since.isEnabledTo(self) and provenance else (None, None)))
        self._offer_news()
        self._show_count()

    def _offer_news(self) -> None:
        project, options = self._session.project, list[tuple[str, str | None]]([(tr("Old and new"), None)])
        options += [(tr("New since the last Finish"), "since finish")] * bool(project and was_finished(project))
        options += [(tr("Just arrived"), "arrived")] * bool(len(self._session.watcher.rows))
        self.new.set_options(options)
        self.new.setEnabled(len(options) > 1)

    def _follow_classes(self) -> None:
        """Offer the present classes. They go by their keys, so that the filter follows one whose number changes."""
        session, before = self._session, self._class_keys
        if session.project is None or not self.switch.isChecked():
            return
        self._class_keys, labels = tuple(session.project.samples.edited.keys), [*range(len(session.classes))]
        titles = [label_name(session, label) for label in (*labels, NONE_OF_THESE)]
        options = zip(titles, (*self._class_keys, NONE_OF_THESE), strict=True)
        self.label.set_options([(tr("Any class"), None), *options], [None, *map(label_colour, labels)])
        if before != self._class_keys[: len(before)]:
            self._apply()
        self._show_count()

    def _show_count(self) -> None:
        if self.isHidden() or (pile := self._session.pile).pictures is None:
            return
        passing, total = len(self._rows()), len(worklist.present(pile.labels))
        count = tr("{passing:,} of {total:,} pictures", passing=passing, total=total)
        self.count.setText(count if self._applies else tr("The spot check covers the whole pile."))
        for each in self._actions:
            each.setEnabled(bool(passing) and (each is self._actions[0] or pile.measuring.finished))

    def _rows(self) -> Rows:
        return worklist.within(worklist.present(self._session.pile.labels), self._session.pile.passing())

    def _answers(self) -> exports.AnswersWork:
        return exports.pile_answers(self._session, self._rows())
