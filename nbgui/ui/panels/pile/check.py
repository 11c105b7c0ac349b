"""The spot check: random pictures, shown without the model's guess."""

from nbgui.core.base.language import tr, tr_count
from nbgui.core.pile import worklist
from nbgui.core.pile.spot_check import CHECK_SIZE, draw_check
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.panels.pile.view import PileView
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import column, row


class CheckView(PileView):
    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self.draw_button = button("", self._draw, tr("Enter"))
        self.advice = Label(wrap=True)
        self.setLayout(column(row((self.hint, 1), self.draw_button), self.advice))
        self.pile.labelled.connect(self._describe)
        self.pile.learnt.connect(self._describe)

    def enter(self) -> None:
        self.grid.show_rows_of_pile(self.pile.unchecked)
        self._describe()

    def advance(self, dealt_with: list[int]) -> None:
        ahead = worklist.still_to_label(self.pile.labels, self.grid.rows, dealt_with[-1] + 1)
        if len(ahead):
            self.grid.go_to(int(ahead[0]))
        else:
            self.grid.clearSelection()
        self._describe()

    def confirm(self) -> bool:
        if not self.grid.count:
            self._draw()
        return True

    def _draw(self) -> None:
        if len(rows := draw_check(self.pile.labels, self.pile.check_rows)):
            self.session.teaching.draw_check(rows)
            self.grid.show_rows_of_pile(rows)
            self.grid.setFocus()
            self._describe()

    def _describe(self) -> None:
        pile = self.pile
        if not self.active:
            return
        ahead = worklist.still_to_label(pile.labels, self.grid.rows, self.grid.current or 0)
        left = len(ahead) if self.grid.selectionModel().hasSelection() else 0
        if left:
            text = tr_count(
                "{count:,} to go. Label every one, the hard ones too: each skip widens the interval.",
                "{count:,} to go. Label every one, the hard ones too: each skip widens the interval.",
                left,
            )
        else:
            text = tr(
                "Label pictures drawn at random, without seeing the guess, to learn how often the model is right."
            )
        self.hint.setText(text)
        self.draw_button.setEnabled(not left)
        self.draw_button.setText(tr_count("Check {count:,} picture", "Check {count:,} pictures", CHECK_SIZE))
        # The advice comes and goes with each label, which would shift the tiles.
        self.advice.say(
            "" if left or pile.outlook is None or not pile.outlook.estimate else "\n".join(pile.outlook.advice)
        )
