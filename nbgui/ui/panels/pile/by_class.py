"""Each class's pictures, with the model's least sure answers first."""

from nbgui.core.base.language import tr
from nbgui.core.pile import worklist
from nbgui.core.pile.labels import NONE, UNLABELLED
from nbgui.ui.panels.pile.tiles import PileGrid, label_colour, label_name
from nbgui.ui.panels.pile.view import PileView
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice, button
from nbgui.ui.widgets.layouts import column, row


class ByClassView(PileView):
    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._guessed = False
        self.choice = Choice(tr("Class to review"), [], lambda _: self.enter(), 14)
        again = button(tr("Sort again"), self.enter, tr("Pictures keep their places until you ask"))
        self._next = button(tr("Next class"), lambda: self.turn_page(1), tr("Ctrl+Page Down"))
        self.setLayout(column(row(self.choice, self._next, (self.hint, 1), again)))
        self.pile.labelled.connect(self._offer)
        self.pile.learnt.connect(self._fill_if_empty)

    def enter(self) -> None:
        self._offer()
        guesses, label = self.pile.guesses, self.choice.value
        if label is None:
            rows = worklist.present(self.pile.labels)
        else:
            rows = worklist.NO_ROWS if guesses is None else guesses.rows_of(label)
            rows = worklist.without(rows, self.pile.unchecked)
        self._guessed = guesses is not None or label is None
        self.grid.show_rows_of_pile(rows)
        self.grid.setFocus()
        self.hint.setText("" if label in (None, UNLABELLED) else tr("Least sure first, and your own labels last."))

    def _offer(self) -> None:
        labels = [*range(len(self.session.classes)), NONE]
        options = [(label_name(self.session, label), label) for label in labels]
        others = [(tr("No answer yet"), UNLABELLED), (tr("All pictures"), None)]
        before = self.choice.currentIndex()
        self.choice.offer([*options, *others], [label_colour(label) for label in labels])
        if before < 0:
            self.choice.pick(0 if self.session.classes else None)

    def forget(self) -> None:
        self.choice.offer([])

    def turn_page(self, step: int) -> None:
        self.choice.setCurrentIndex((self.choice.currentIndex() + step) % self.choice.count())

    def _fill_if_empty(self) -> None:
        if self.active and not self._guessed:
            self.enter()
