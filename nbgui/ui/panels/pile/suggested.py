"""The pictures that the model would learn most from, in a list that only ever grows at its end."""

from nbgui.core.base.language import tr
from nbgui.core.pile import worklist
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.panels.pile.view import PileView
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import column

_LOW = 2
"""More are added when only so many are left: late, so that they are chosen with the newest labels."""


class SuggestedView(PileView):
    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._waiting = False
        self.setLayout(column(self.hint))
        self.pile.learnt.connect(self._top_up)
        grid.picked.connect(self._go_on)

    def enter(self) -> None:
        self._waiting = True
        self.grid.show_rows_of_pile(worklist.NO_ROWS)
        self._top_up()

    def advance(self, dealt_with: list[int]) -> None:
        ahead = worklist.still_to_label(self.pile.labels, self.grid.rows, dealt_with[-1] + 1)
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
        pile, grid, outlook = self.pile, self.grid, self.pile.outlook
        if not self.active:
            return
        left = 0 if self._waiting else len(worklist.still_to_label(pile.labels, grid.rows, grid.current or 0))
        if outlook is not None and left <= _LOW:
            fresh = worklist.without(worklist.unlabelled(pile.labels, outlook.suggestions), grid.rows)
            if len(fresh := worklist.without(fresh, pile.check_rows)):
                first, waited, self._waiting = grid.count, self._waiting, False
                grid.append(fresh)
                pile.offered = worklist.extended(pile.offered, fresh)
                pile.learn()
                if waited:
                    grid.go_to(first)
        if not self._waiting:
            self.hint.setText(tr("The model would learn most from these. Press a class’s number, or Enter to agree."))
        elif outlook is None or not pile.measuring.finished or self.session.jobs.busy("pile learning"):
            self.hint.setText(tr("Choosing pictures…"))
        else:
            self.hint.setText(tr("There is nothing left to suggest. Skipped pictures are under By class."))
