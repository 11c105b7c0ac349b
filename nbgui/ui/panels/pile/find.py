"""The view that looks for one class: pages of candidates to answer with yes or no, and how many may be left."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.pile import worklist
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.search import PAGE, Search, candidates, offering
from nbgui.core.pile.words import knows_words, words_for
from nbgui.core.project.classes import unused_name
from nbgui.ui.panels.pile.tiles import PileGrid, label_colour
from nbgui.ui.panels.pile.views import PileView
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import Choice, button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, named

if TYPE_CHECKING:
    from nbgui.ui.widgets.plot import Plot

_CHANNEL = "find"
_CLASS_KEY = "find_class"
_PLOT_SIZE = 250, 124


class FindView(PileView):
    """A page stays as it is until all of it is answered or skipped. The next one is ranked with those answers."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._like: Pictures | None = None
        self._like_rows, self._words = worklist.NO_ROWS, ""
        self._pages: list[Rows] = []
        self._search: Search | None = None
        self._wants_page = self._is_touched = False
        self.plot: Plot | None = None
        """Made when it is first shown, because a plot is slow to make."""
        self.choice = Choice(tr("Class to find"), [], lambda _: self._choose(), 14)
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.example = ElidedLabel(style="muted")
        self.tally = named(Label(style="strong"), "foundLabel", tr("Pictures found"))
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.buttons = (
            button(tr("Yes (Y)"), self.yes),
            button(tr("No (N)"), self.no, tr("It is not of this class, and stays free for another")),
            button(tr("No to the rest (R)"), self.no_to_the_rest, tr("Every picture on screen without an answer")),
        )
        top = row(Label(tr("Find")), self.choice, (self.example, 1))
        self._layout = row((column(top, self.tally, (self.hint, 1)), 1))
        self.setLayout(self._layout)
        self.setFixedHeight(_PLOT_SIZE[1])
        self.pile.labelled.connect(self._follow_answers)
        self.pile.measuring.indexed.connect(self._follow_index)
        grid.touched.connect(lambda: setattr(self, "_is_touched", True))

    def start(
        self, label: int | None, like: Pictures | None = None, like_rows: Rows = worklist.NO_ROWS, words: str = ""
    ) -> None:
        """Prepare a search for a class or, with None, for a new one. `like_rows` are the examples' rows in the pile."""
        self._like, self._like_rows, self._words = like, like_rows, words
        self._fill_choice()
        self.choice.set_value(label)

    def enter(self) -> None:
        self._fill_choice()
        self._pages, self._wants_page, self._is_touched = [], True, False
        self._search = self._current_search()
        self.grid.show_rows_of_pile(worklist.NO_ROWS)
        self._fetch_page()

    def reset(self) -> None:
        self._like, self._like_rows, self._pages, self._search = None, worklist.NO_ROWS, [], None
        self._words = ""
        self.session.jobs.cancel(_CHANNEL)
        self.choice.set_options([])

    def advance(self, handled: list[int]) -> None:
        ahead = [at for at in self._unanswered() if at > handled[-1]]
        if ahead:
            self.grid.go_to(ahead[0])
        else:
            self.grid.clearSelection()  # A key pressed before the next page comes must not answer for this one.
            self._wants_page = True
            self._fetch_page()

    def return_to(self, labels_before: Rows) -> None:
        """Do nothing: `_follow_answers` goes back, for undoing a "no" may change no label."""

    def handle_enter(self) -> bool:
        return True

    def handle_letter(self, letter: str) -> bool:
        if act := {"y": self.yes, "n": self.no, "r": self.no_to_the_rest}.get(letter.lower()):
            act()
        return act is not None

    def yes(self) -> None:
        self._answer(self.grid.selected(), wanted=True)

    def no(self) -> None:
        self._answer(self.grid.selected(), wanted=False)

    def no_to_the_rest(self) -> None:
        """Reject the pictures from the cursor on. Those that are scrolled out of sight have not been looked at."""
        grid, selected = self.grid, self.grid.selected()
        ahead = (at for at in self._unanswered() if selected and at >= selected[0])
        self._answer(
            [at for at in ahead if grid.viewport().rect().contains(grid.visualRect(grid.index_of(at)).center())],
            wanted=False,
        )

    def _answer(self, positions: list[int], wanted: bool) -> None:
        if not positions or (label := self._label_to_answer()) is None:
            return
        teaching, self._is_touched = self.session.teaching, True
        (teaching.label if wanted else teaching.reject)(self.grid.rows[positions], label)
        if self.grid.count:
            self.advance(positions)

    def _label_to_answer(self) -> int | None:
        """Return the class that is sought. A search by example or by words gets a new class with its first answer."""
        if (label := self.choice.value) is None:
            label = self.session.teaching.add_class(unused_name(self.session.classes, self._words or tr("Wanted")))
            self.choice.set_value(label)
            self._follow_answers()
            self._record_offers(self.pile.measuring.index)
        return label

    def _unanswered(self) -> list[int]:
        return np.flatnonzero(self._search.eligible[self.grid.rows]).tolist() if self._search else []

    def _fill_choice(self) -> None:
        names, was_empty = self.session.classes, not self.choice.count()
        colours = [*map(label_colour, range(len(names))), None]
        self.choice.set_options([*zip(names, range(len(names)), strict=True), (tr("New class"), None)], colours)
        if was_empty:
            last = self.session.view_state(_CLASS_KEY, "")
            self.choice.set_value(names.index(last) if last in names else 0 if names else None)

    def _choose(self) -> None:
        """Start afresh for the class that the user has chosen. An example that has no answer yet comes along."""
        if len(self._pages) > 1:
            self._like, self._like_rows, self._words = None, worklist.NO_ROWS, ""
        self.enter()
        self.grid.setFocus()

    def _current_search(self) -> Search | None:
        project = self.session.project
        return Search.of(project, self.choice.value) if project and self.pile.pictures is not None else None

    @property
    def _index(self) -> PileIndex | None:
        """The index to search. Words wait for one that knows them."""
        index = self.pile.measuring.index
        return index if index and (not self._words or knows_words(index.features.settings)) else None

    @property
    def _descriptions(self) -> list[str]:
        """The words that were typed, or else those of the class."""
        project, index = self.session.project, self._index
        return (
            [self._words] if self._words else words_for(project, self.choice.value, index) if project and index else []
        )

    def _follow_index(self) -> None:
        """Rank a first page of words again as more pictures are measured, until the user starts on it."""
        if self.active and self._words and len(self._pages) == 1 and not self._is_touched:
            self._pages, self._wants_page = [], True
        self._fetch_page()

    def _fetch_page(self) -> None:
        index, search, like, words = self._index, self._search, self._like, self._descriptions
        if self.active and self._wants_page and index is not None and search is not None:
            shown = np.concatenate([self._like_rows, *self._pages, np.flatnonzero(~self.pile.passing())])
            if like is not None and not self._pages:  # The first page is of this example, whatever the class holds.
                search = replace(search, wanted=np.zeros_like(search.wanted), judged=search.judged & ~search.wanted)

            def work(progress: Progress) -> Rows:
                examples = None if like is None else index.embed(like, progress)
                return candidates(index, search, examples, PAGE, shown, progress, words)[0]

            self.session.jobs.start(_CHANNEL, work, partial(self._show_page, index), failed=self._drop_example)
        self._describe()

    def _drop_example(self, error: Exception) -> None:
        self._like, self._words = None, ""
        self.session.report(error)
        self._describe()

    def _show_page(self, index: PileIndex, rows: Rows) -> None:
        if self.active and self._wants_page and len(rows):
            self._wants_page = False
            self._pages.append(rows)
            self.grid.show_rows_of_pile(rows)
            self._record_offers(index)
        self._describe()

    def _record_offers(self, index: PileIndex | None) -> None:
        project, label = self.session.project, self.choice.value
        # The best of a part of the pile may be worse than random pictures of the whole, so they cannot bound it.
        if project is not None and index is not None and label is not None and not self.pile.filtering.is_on:
            self.session.revise_quietly(project.changed(offering(project, label, index, self.grid.rows)))
            self.session.set_view_state(_CLASS_KEY, project.classes[label])

    def _follow_answers(self) -> None:
        """Take in the new labels. After an undo, go back to the picture that has lost its answer."""
        if not self.active:
            return
        label, count = self.choice.value, self.choice.count()
        self._fill_choice()
        if self.choice.count() < count or self.choice.value != label:  # Classes were merged or removed.
            self._like, self._like_rows, self._words = None, worklist.NO_ROWS, ""
            self.enter()
            return
        before, self._search = self._search, self._current_search()
        for number, page in enumerate(self._pages if before and self._search else ()):
            assert before is not None and self._search is not None
            if len(undone := np.flatnonzero(before.judged[page] & self._search.eligible[page])):
                self._pages, self._wants_page = self._pages[: number + 1], False
                self.grid.show_rows_of_pile(page)
                self.grid.go_to(int(undone[0]))
                break
        self._describe()

    def _describe(self) -> None:
        search, label, like = self._search, self.choice.value, self._like
        if not self.active or search is None:
            return
        self.grid.show_as_candidates(label)
        example = tr("“{words}”", words=self._words) if self._words else ""
        self.example.setText(example if like is None else tr("like {name}", name=like.name(0)))
        line, bound = search.summary()
        self.tally.setText("" if label is None else line)
        if not search.found and like is None and not self._descriptions:
            bound = tr("Start from words or an example: search above, choose More like this, or drop a picture here.")
        elif self._index is None:
            bound = tr("Choosing pictures…")
        elif label is None:
            bound = tr("Your first answer makes a class of these pictures, which you can rename.")
        elif self.pile.filtering.is_on:
            bound = tr("Answers that you give under a filter teach the search, but do not bound how many are left.")
        self.hint.setText(bound)
        self._draw_curve(search, label)

    def _draw_curve(self, search: Search, label: int | None) -> None:
        from nbgui.ui.widgets.plot import Plot

        if self.plot is None:
            self.plot = named(Plot("", tr("looked at"), tr("found")), "foundPlot", tr("Found against looked at"))
            self.plot.setFixedSize(*_PLOT_SIZE)
            self.plot.restyled.connect(self._describe)
            self._layout.addWidget(self.plot)
        looked_at, found = search.curve()
        self.plot.clear()
        self.plot.plot(
            looked_at, found, pen={"color": tone("accent") if label is None else label_colour(label), "width": 2}
        )
        self.plot.setRange(
            xRange=(looked_at[0], max(looked_at[-1], looked_at[0] + PAGE)), yRange=(0, max(found[-1], PAGE))
        )
