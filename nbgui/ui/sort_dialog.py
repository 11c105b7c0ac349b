"""The dialog that shows the plan of a sort, carries it out, and takes it back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import legible, percent
from nbgui.core.export.answers import Answers
from nbgui.core.export.sorting.names import UNSURE
from nbgui.core.export.sorting.plan import SortPlan, left_notes
from nbgui.core.export.sorting.running import ACTION_TITLES, FileChange, UndoneSort, tally, undo_sort
from nbgui.core.project.catalogue import ChangedPictures
from nbgui.ui import dialogs, exports
from nbgui.ui.session import Notice, Session
from nbgui.ui.widgets.controls import Choice, button, number_box
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, named
from nbgui.ui.widgets.text_table import Cell, TextTable

_CHANNEL = "sort plan"
_CHOICES_KEY = "sort_choices"
_DEFAULT_THRESHOLD_PERCENT = 60
_SIZE = 760, 560


class SortDialog(QDialog):
    """The choices for a sort above its plan, which is made again whenever a choice changes. Sort does just that plan.

    `current` gives the job that computes the answers. Only a project's own results, for which `is_project` is true,
    can be moved, given keywords or brought up to date. `recommended` is a threshold of confidence to offer.
    """

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        current: Callable[[], exports.AnswersWork],
        file: str | None = None,
        *,
        is_project: bool = False,
        recommended: float | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Sort into folders"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._current, self._file, self._is_project = session, current, file, is_project
        self._answers: Answers | None = None
        self._folder: Path | None = None
        self.plan: SortPlan | None = None
        self._is_sorting = False
        self._recommended = None if recommended is None else round(100 * recommended)
        self._folder_label = ElidedLabel()
        self._clear_button = button(tr("No folders"), partial(self._set_folder, None), tr("Only write keywords"))
        ways = [(tr("Copy them"), "copy"), (tr("Make hard links, which take no space"), "link")]
        self.how = Choice(tr("How"), [*ways, *[(tr("Move them"), "move")] * is_project], lambda _: self._replan())
        self.keep_folders = QCheckBox(tr("Keep their subfolders"))
        self.xmp = QCheckBox(tr("Write each class into an XMP sidecar, with guesses marked as guesses"))
        self.threshold = number_box(tr("Least confidence"), 0, 100, "%")
        self.summary = named(Label(style="strong", wrap=True), "planLabel", tr("The plan"))
        self.notes = Label(wrap=True)
        self.table = named(TextTable(tr("Files")), "planTable", tr("Files"))
        self.table.use_small_font()
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.sort_button = button(tr("&Sort"), self._carry_out)
        self._csv_button = button(tr("Export CSV…"), self._export_csv, tr("Each picture’s label, and where it went"))
        self._lay_out()
        self._restore_choices()
        for signal in (self.keep_folders.toggled, self.xmp.toggled, self.threshold.valueChanged):
            signal.connect(self._replan)
        session.jobs.changed.connect(self._follow_job)
        self.finished.connect(lambda: session.jobs.cancel(_CHANNEL))
        self._replan()

    def forget_answers(self) -> None:
        """Make the plan again, for the answers have changed."""
        self._answers = None
        if self._choices.isEnabled():
            self._replan()

    def _lay_out(self) -> None:
        form, choose = QFormLayout(), button(tr("Choose a folder…"), self._choose_folder)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(Label(tr("Into")), row(choose, (self._folder_label, 1), self._clear_button))
        form.addRow(Label(tr("Pictures")), row(self.how, self.keep_folders, None, spacing=12))
        below = Label(tr("Guesses below this confidence go into “{folder}”.", folder=UNSURE), "muted")
        if self._recommended is not None:
            below.setText(tr("{rule} Recommended: {percent}%.", rule=below.text(), percent=self._recommended))
        form.addRow(Label(tr("Unsure")), row(self.threshold, below, None))
        form.addRow(Label(tr("Keywords")), self.xmp)
        form.setRowVisible(self.xmp, self._is_project)
        self._choices = QWidget()
        self._choices.setLayout(form)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.sort_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        self._stop_button = button(tr("Stop"), lambda: self._session.jobs.cancel("save"))
        bottom = row(self._csv_button, self._stop_button, None, buttons)
        self._csv_button.hide()
        self._stop_button.hide()
        self.setLayout(column(self._choices, self.summary, self.notes, (self.table, 1), bottom, margin=16, spacing=10))
        self.resize(*_SIZE)

    def _restore_choices(self) -> None:
        stored = self._session.view_state(_CHOICES_KEY, {}) if self._is_project else {}
        folder, least = stored.get("folder"), stored.get("percent")
        self._folder = Path(folder) if isinstance(folder, str) and Path(folder).is_dir() else None
        self.how.set_value(stored.get("how"))
        self.keep_folders.setChecked(stored.get("keep_folders") is True)
        self.xmp.setChecked(stored.get("xmp") is True)
        least = least if isinstance(least, int) and 0 <= least <= 100 else _DEFAULT_THRESHOLD_PERCENT
        self.threshold.setValue(least if self._recommended is None or stored.get("is_own") else self._recommended)
        self._offered_threshold = None if stored.get("is_own") else self.threshold.value()

    def _choose_folder(self) -> None:
        if folder := dialogs.ask_folder(self, tr("Where to make the folders")):
            self._set_folder(folder)

    def _set_folder(self, folder: Path | None) -> None:
        self._folder = folder
        self._replan()

    def _replan(self) -> None:
        folder, xmp, known, compute = self._folder, self.xmp.isChecked(), self._answers, self._current()
        self._folder_label.setText(legible(str(folder or "")))
        self._clear_button.setVisible(folder is not None and self._is_project)
        for control in (self.how, self.keep_folders):
            control.setEnabled(folder is not None)
        self._session.jobs.cancel(_CHANNEL)
        if not (folder or xmp):
            self._show(None, tr("Choose a folder to see the plan. Nothing changes until you press Sort."))
            return
        self._show(None, tr("Making a plan…"))
        how, keep_folders, unsure = self.how.value, self.keep_folders.isChecked(), self.threshold.value() / 100

        def work(progress: Progress) -> tuple[Answers, SortPlan]:
            answers = known or compute(progress)
            return answers, answers.plan(
                folder, how=how, keep_folders=keep_folders, unsure=unsure, xmp=xmp, file=self._file, progress=progress
            )

        self._session.jobs.start(_CHANNEL, work, self._take_plan, failed=self._fail)

    def _take_plan(self, made: tuple[Answers, SortPlan]) -> None:
        self._answers, plan = made
        text = f"{self._totals(plan)} {tally(plan.changes)}".strip()
        if any(step.action == "remove" for step in plan.steps):
            text += " " + tr("Only nbgui’s own, unchanged copies are removed.")
        self._show(plan, text if plan.has_work else tr("Everything is up to date. {counts}", counts=text))
        self.sort_button.setEnabled(plan.has_work)

    def _totals(self, plan: SortPlan) -> str:
        text = tr_count(
            "{count:,} picture, {unsure:,} of them unsure.",
            "{count:,} pictures, {unsure:,} of them unsure.",
            plan.counts.total(),
            unsure=plan.counts[UNSURE],
        )
        return text if self._folder else ""

    def _show(self, plan: SortPlan | None, summary: str) -> None:
        self.plan = plan
        self.summary.setText(summary)
        self.summary.set_tone("ink" if plan else "muted")
        self.notes.set_text_or_hide("\n".join(plan.notes) if plan else "")
        self.notes.set_tone("warning")
        self.sort_button.setEnabled(False)
        lines: Sequence[FileChange] = plan.listing() if plan else ()
        headers = [Cell(tr("Action")), Cell(tr("File")), Cell(tr("Place"))]
        self.table.show_cells(headers, len(lines), lambda line, part: self._cell(lines[line], part), stretch=2)

    def _cell(self, change: FileChange, part: int) -> Cell:
        if part == 0:
            return Cell(tr(ACTION_TITLES[change.action]), tone="muted" if change.action == "keep" else None)
        if part == 1:
            return Cell(legible(Path(change.input).name), legible(change.input))
        inside = self._folder and Path(change.to).is_relative_to(root := self._folder.resolve())
        return Cell(legible(str(Path(change.to).relative_to(root)) if inside else change.to), legible(change.to))

    def _fail(self, error: Exception) -> None:
        if isinstance(error, NbguiError):
            self._answers = None
            self._show(None, str(error))
            self.summary.set_tone("bad")
        if not isinstance(error, NbguiError) or isinstance(error, ChangedPictures):
            self._session.report(error)

    def _carry_out(self) -> None:
        session, plan = self._session, self.plan
        if plan is None:
            return
        if self._is_project:
            choices = {"folder": self._folder and str(self._folder), "how": self.how.value}
            switches = {"keep_folders": self.keep_folders.isChecked(), "xmp": self.xmp.isChecked()}
            percent = self.threshold.value()
            threshold = {"percent": percent, "is_own": percent not in (self._offered_threshold, self._recommended)}
            session.set_view_state(_CHOICES_KEY, choices | switches | threshold)
        self._choices.setEnabled(False)
        self.sort_button.setEnabled(False)
        done = partial(_report_sorted, session, self._folder, self._is_project)
        session.opener.change_files(plan.carry_out, tr("Sorting the files"), done)
        self._is_sorting = True
        self._stop_button.show()
        session.notified.connect(self._end)

    def _follow_job(self) -> None:
        if self._is_sorting and self._session.jobs.busy("save") and (status := self._session.jobs.status):
            self.summary.setText(f"{status} {percent(status.fraction or 0, 0)}")

    def _end(self, notice: Notice | None) -> None:
        """Show how the sort ended, which the session has just announced."""
        if self._is_sorting and notice and not self._session.jobs.busy("save"):
            self._is_sorting = False
            self._stop_button.hide()
            self.sort_button.hide()
            self.summary.setText(notice.text)
            self.summary.set_tone(notice.tone)
            self._csv_button.setVisible(self._is_project and notice.tone == "good")

    def _export_csv(self) -> None:
        answers, plan = self._answers, self.plan
        if answers and (path := dialogs.ask_save_path(self, tr("Export answers"), "answers.csv", tr("CSV table"))):
            exports.save(self._session, path, partial(answers.write_csv, path, plan=plan))
            self.accept()


def undo_last_sort(session: Session) -> None:
    """Take back the open project's last sort, in the background."""

    def report(undone: UndoneSort) -> None:
        text = " ".join([tr("The sort is undone."), tally(undone.changes), *left_notes(undone.left)])
        details = "\n".join(f"{each.input}: {each.reason}" for each in undone.left)
        session.notified.emit(Notice(text, "warning" if details else "good", details))

    if session.project:
        session.opener.change_files(partial(undo_sort, session.project), tr("Undoing the sort"), report)


def _report_sorted(session: Session, folder: Path | None, can_undo: bool, plan: SortPlan) -> None:
    text = tr_count(
        "Sorted {count:,} picture into {folder}, {unsure:,} of them unsure.",
        "Sorted {count:,} pictures into {folder}, {unsure:,} of them unsure.",
        plan.counts.total(),
        folder=folder,
        unsure=plan.counts[UNSURE],
    )
    if can_undo:
        session.pile.note_finish()
    notice = Notice(text if folder else tr("The keywords are written."), "good")
    undo = partial(undo_last_sort, session)
    session.notified.emit(replace(notice, button=tr("Undo"), act=undo) if can_undo else notice)
