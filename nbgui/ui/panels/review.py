"""The Check labels tab: suspected label errors and duplicate pictures, to relabel, keep or remove."""

from PySide6.QtWidgets import QTabBar

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.explain.explanation import Query
from nbgui.core.pile.doubts import doubts_checklist
from nbgui.core.project.edits import NONE_PLACE
from nbgui.core.project.runs import labelled_dataset
from nbgui.core.review.checklist import Checklist, Decision, Entry, check_doubts, check_duplicates
from nbgui.ui.browser.grid import SampleGrid
from nbgui.ui.browser.tiles import Tiles
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import action, button
from nbgui.ui.widgets.layouts import LazyPanel, column, row
from nbgui.ui.widgets.text import Label, Placeholder, named
from nbgui.ui.widgets.text_table import Cell

_DECISION_CAPTIONS: dict[Decision, str] = {
    "accepted": translatable("✓ accepted"),
    "kept": translatable("✓ kept"),
    "moved": translatable("✓ moved"),
    "removed": translatable("✓ removed"),
}


class ReviewPanel(LazyPanel):
    """A grid of the two checklists, doubtful labels and duplicates, with a button for each decision.

    The lists stay as they are while the user works through them, however often the model is trained meanwhile.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.lists: tuple[Checklist, Checklist] | None = None
        self._started = False
        self.pages = QTabBar(drawBase=False, expanding=False)
        self.pages.addTab(tr("Doubtful labels"))
        self.pages.addTab(tr("Duplicates"))
        self.summary = Label(style="small", wrap=True)
        self.grid = named(SampleGrid("", session.thumbnails, own=True), "reviewGrid", tr("Pictures to check"))
        self.again_button = button(tr("Check again"), self._check)
        self._accept_button = button(tr("Accept suggestion (A)"), self.accept)
        self._decision_buttons = [
            self._accept_button,
            button(tr("Keep (K)"), self.keep),
            button(tr("Remove (Del)"), self.remove),
        ]
        decisions = row(*self._decision_buttons, None, button(tr("Undo"), session.teaching.history.undo))
        parts = row(self.pages, None, self.again_button), self.summary, (self.grid, 1), decisions
        self._placeholder = Placeholder(self, column(*parts, margin=8))
        for act, keys in ((self.accept, ["A"]), (self.keep, ["K"]), (self.remove, ["Delete", "Backspace", "R"])):
            action(self, "", act, *keys, local=True)
        self.pages.currentChanged.connect(self._show_list)
        self.grid.picked.connect(self._pick)
        session.opened.connect(self._reset)
        session.dataset_changed.connect(self.grid.viewport().update)
        session.model_changed.connect(self.invalidate)
        session.pile.results_changed.connect(self.invalidate)
        session.activity_changed.connect(self.invalidate)

    def refresh(self) -> None:
        session = self._session
        trained = session.pile.is_up_to_date if session.is_pile else session.data_is_trained
        ready = session.run is not None and trained and not session.is_table
        self.again_button.setEnabled(ready)
        if ready and not self._started:
            self._check()
        waiting = tr("Train the model on the pictures as they are now.") if session.run else session.why_no_results()
        waiting = tr("Label some pictures first.") if session.is_pile else waiting
        self._placeholder.set_message("" if self._started else waiting)

    @property
    def _list(self) -> Checklist | None:
        return self.lists[self.pages.currentIndex()] if self.lists else None

    def _reset(self) -> None:
        self._session.jobs.cancel("review")
        self.lists, self._started = None, False
        self._show_list()

    def check_afresh(self) -> None:
        """Drop the lists, so that they are made again from the labels as they are when the panel is next shown."""
        self._reset()
        self.invalidate()

    def _check(self) -> None:
        project, run = self._session.project, self._session.run
        predictions = self._session.pile.predictions if self._session.is_pile else None

        def work(progress: Progress) -> tuple[Checklist, Checklist]:
            assert project is not None and run is not None
            doubts = (
                doubts_checklist(project, predictions, progress)
                if predictions
                else check_doubts(project, run, progress)
            )
            return doubts, check_duplicates(
                project, labelled_dataset(project, project.classes) if predictions else run.dataset, progress
            )

        if project is not None and run is not None:
            self.lists, self._started = None, True
            self._show_list()
            self._session.jobs.start("review", work, self._set_lists, title=tr("Checking"))

    def _set_lists(self, lists: tuple[Checklist, Checklist]) -> None:
        self.lists = lists
        self._show_list()
        if self.isVisible():
            self.grid.setFocus()

    def _show_list(self) -> None:
        checklist = self._list
        doubts, copies = (len(each.entries) for each in self.lists) if self.lists else (0, 0)
        self.pages.setTabText(
            0, tr("Doubtful labels ({count:,})", count=doubts) if self.lists else tr("Doubtful labels")
        )
        self.pages.setTabText(1, tr("Duplicates ({count:,})", count=copies) if self.lists else tr("Duplicates"))
        for each in self._decision_buttons:
            each.setEnabled(bool(checklist and checklist.entries))
        self._accept_button.setVisible(self.pages.currentIndex() == 0)
        if checklist is None:
            self.summary.setText(tr("The results of the check appear here."))
            self.grid.show_nothing()
            return
        self.summary.setText(checklist.summary)
        self.summary.set_tone("warning" if checklist.alarming else "muted")
        entries = checklist.entries
        self.grid.show_tiles(Tiles(checklist.pictures, checklist.rows, 3, lambda at: self._captions(entries[at])))
        if entries and self.isVisible():
            self.grid.go_to(0)

    def _class_name(self, key: str | None) -> str | None:
        name = self._session.project.samples.edited.class_name(key) if self._session.project else None
        return tr("None of these") if key == NONE_PLACE else name

    def _captions(self, entry: Entry) -> list[Cell]:
        project = self._session.project
        assert project is not None
        name, suggested = self._class_name(entry.label) or tr("(removed)"), self._class_name(entry.suggested)
        lines = [Cell(name, tr("Labelled {name}", name=name), self._session.colours([name])[0])]
        lines.append(
            Cell(f"→ {suggested}", tr("Suggested: {name}", name=suggested))
            if suggested
            else Cell(entry.where, tone="muted")
        )
        decision = entry.decision(project)
        return [
            *lines,
            Cell(tr(_DECISION_CAPTIONS[decision]), tone="good") if decision else Cell(entry.remark, tone="muted"),
        ]

    def _pick(self, position: int) -> None:
        if checklist := self._list:
            entry = checklist.entries[position]
            self._session.selection.select(Query(checklist.pictures, entry.row, self._class_name(entry.label)))

    def accept(self) -> None:
        """Move the selected pictures to their suggested classes, and go on to the next."""
        if entries := [entry for entry in self._selected() if self._class_name(entry.suggested)]:
            self._session.teaching.move_entries({entry: entry.suggested for entry in entries})
            self._advance()

    def keep(self) -> None:
        if entries := self._selected():
            self._session.teaching.keep_entries(entries)
            self._advance()

    def remove(self) -> None:
        if entries := self._selected():
            self._session.teaching.move_entries(dict.fromkeys(entries))
            self._advance()

    def _selected(self) -> list[Entry]:
        return [self._list.entries[position] for position in self.grid.selected()] if self._list else []

    def _advance(self) -> None:
        self.grid.go_to(min(self.grid.selected()[-1] + 1, self.grid.count - 1))
        self.grid.setFocus()
