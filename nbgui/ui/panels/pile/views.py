"""The views of the Sort tab that list pictures: their base class, the suggestions and one class."""

from functools import partial
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.pile.words import misfits
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED
from nbgui.ui.panels.pile.tiles import PileGrid, label_colour, label_name
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice, button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label

Shape = Literal["single", "grid", "none"]
"""How a view shows its pictures: one at a time above a strip of its neighbours, all in a grid, or not at all."""

_MISFITS = "misfits"
_TOP_UP_AT = 2
"""How few suggestions are left when more are added. It is low, so that they are chosen with the newest labels."""


class PileView(QWidget):
    """The base class of the controls above the grid. While it is `active`, a view decides what the grid lists."""

    finished = Signal()
    """The user has worked through this view, and may go on to the next."""
    names_first = False
    """Whether digits start a name here, and are not the classes' keys."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__()
        self.session, self.pile, self.grid = session, session.pile, grid
        self.active = False
        self.hint = Label(style="muted", wrap=True)
        self.pile.replaced.connect(self.reset)

    @property
    def shape(self) -> Shape:
        return "grid"

    @property
    def when_empty(self) -> str:
        """What stands in place of a single picture while there is none."""
        return ""

    def filtered(self, rows: Rows | None = None) -> Rows:
        """Return those of `rows`, or of all, that the filter lets through."""
        return worklist.within(worklist.present(self.pile.labels, rows), self.pile.passing())

    def follow_filter(self) -> None:
        """Show what passes a new filter. This is called for the active view alone."""
        self.enter()

    def enter(self) -> None:
        """Fill the grid afresh."""
        raise NotImplementedError

    def reset(self) -> None:
        """Drop whatever belongs to the last pile."""

    def advance(self, handled: list[int]) -> None:
        """Move the cursor on from those grid positions, which have just been labelled or skipped."""
        self.grid.go_to(min(handled[-1] + 1, self.grid.count - 1))

    def return_to(self, labels_before: Rows) -> None:
        """Move the cursor to the first picture whose label differs from `labels_before`, as after an undo."""
        if (position := worklist.first_change(labels_before, self.pile.labels, self.grid.rows)) is not None:
            self.grid.go_to(position)

    def turn_page(self, step: int) -> None:
        """Show the next group or class or, for −1, the one before."""

    def handle_enter(self) -> bool:
        """Act on Enter if this view has a use of its own for it, and return whether it had."""
        return False

    def handle_letter(self, letter: str) -> bool:
        """Act on a letter if this view has a use of its own for it, and return whether it had."""
        return False


class SuggestedView(PileView):
    """The view "To label next": a queue of suggested pictures, which is topped up as the user labels them."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._waiting = False
        self.setLayout(column(self.hint))
        self.pile.results_changed.connect(self._top_up)
        grid.picked.connect(self._go_on)

    @property
    def shape(self) -> Shape:
        return "single"

    @property
    def when_empty(self) -> str:
        return self.hint.text()

    def enter(self) -> None:
        self._waiting = True
        self.grid.show_rows_of_pile(worklist.NO_ROWS)
        self._top_up()

    def advance(self, handled: list[int]) -> None:
        ahead = worklist.still_to_label(self.pile.labels, self.grid.rows, handled[-1] + 1)
        self._waiting = not len(ahead)
        if len(ahead):
            self.grid.go_to(int(ahead[0]))
        else:
            self.grid.clearSelection()  # A key pressed before the next picture comes must not relabel this one.
            self._top_up()

    def _go_on(self) -> None:
        self._waiting = False
        self._top_up()

    def _top_up(self) -> None:
        pile, grid, results = self.pile, self.grid, self.pile.results
        if not self.active:
            return
        left = 0 if self._waiting else len(worklist.still_to_label(pile.labels, grid.rows, grid.current or 0))
        if results is not None and left <= _TOP_UP_AT:
            fresh = worklist.without(self.filtered(worklist.unlabelled(pile.labels, results.suggestions)), grid.rows)
            if len(fresh := worklist.without(fresh, pile.check_rows)):
                first, waited, self._waiting = grid.count, self._waiting, False
                grid.append(fresh)
                pile.offered = worklist.extended(pile.offered, fresh)
                pile.refit()
                if waited:
                    grid.go_to(first)
        if not self._waiting:
            self.hint.setText(tr("The model would learn most from these. Press a class’s number, or Enter to agree."))
        elif results is None or not pile.measuring.finished or self.session.jobs.busy("pile learning"):
            self.hint.setText(tr("Choosing pictures…"))
        elif pile.filtering.is_on:
            self.hint.setText(tr("There is nothing to suggest among the pictures that pass the filter."))
        else:
            self.hint.setText(tr("There is nothing left to suggest. Skipped pictures are under By class."))
        if not grid.count:
            grid.moved.emit()


class ByClassView(PileView):
    """The view that lists one class's pictures for review, least confident first."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._filled = self._lists_misfits = False
        self.choice = Choice(tr("Class to review"), [], lambda _: self._choose(), 14)
        again = button(
            tr("Update the list"),
            self._choose,
            tr("List the class by the newest guesses. Until then, the pictures keep their places"),
        )
        self._next = button(tr("Next class"), lambda: self.turn_page(1), tr("Ctrl+Page Down"))
        self.setLayout(column(row(self.choice, self._next, (self.hint, 1), again)))
        self.pile.labelled.connect(self._fill_choice)
        self.pile.results_changed.connect(self._fill_if_empty)

    def enter(self) -> None:
        self._fill_choice()
        predictions, label = self.pile.predictions, self.choice.value
        self.session.jobs.cancel(_MISFITS)
        if label == _MISFITS:
            self._list_misfits()
            return
        if label is None:
            rows = None
        else:
            rows = worklist.NO_ROWS if predictions is None else predictions.rows_of(label)
            rows = worklist.without(rows, self.pile.unchecked)
        self._filled = predictions is not None or label is None
        self.grid.show_rows_of_pile(self.filtered(rows))
        self.hint.setText("" if label in (None, UNLABELLED) else tr("Least sure first, and your own labels last."))

    @property
    def _has_words(self) -> bool:
        return bool(self.pile.predictions and self.pile.predictions.words)

    def _list_misfits(self) -> None:
        def show(rows: Rows) -> None:
            if self.active and self.choice.value == _MISFITS:
                self.grid.show_rows_of_pile(self.filtered(worklist.unlabelled(self.pile.labels, rows)))

        predictions, self._filled = self.pile.predictions, True
        self.grid.show_rows_of_pile(worklist.NO_ROWS)
        self.hint.setText(tr("The worst fit comes first. It may need a new class, or 0."))
        if predictions and predictions.words:
            self.session.jobs.start(_MISFITS, partial(misfits, predictions.index, predictions.words.descriptions), show)

    def show_all(self) -> None:
        """List the pictures of every class together."""
        self._fill_choice()
        self.choice.set_value(None)
        self.enter()

    def _choose(self) -> None:
        self.enter()
        self.grid.setFocus()

    def _fill_choice(self) -> None:
        labels = [*range(len(self.session.classes)), NONE_OF_THESE]
        options = [(label_name(self.session, label), label) for label in labels]
        others: list[tuple[str, object]] = [(tr("No answer yet"), UNLABELLED), (tr("All pictures"), None)]
        self._lists_misfits = self._has_words
        others += [(tr("Fitting none of the names"), _MISFITS)] * self._lists_misfits
        before = self.choice.currentIndex()
        self.choice.set_options([*options, *others], [label_colour(label) for label in labels])
        if before < 0:
            self.choice.set_value(0 if self.session.classes else None)

    def reset(self) -> None:
        self.session.jobs.cancel(_MISFITS)
        self.choice.set_options([])

    def turn_page(self, step: int) -> None:
        self.choice.setCurrentIndex((self.choice.currentIndex() + step) % self.choice.count())

    def _fill_if_empty(self) -> None:
        if self.active and not self._filled:
            self.enter()
        elif self.active and self._lists_misfits != self._has_words:
            self._fill_choice()
