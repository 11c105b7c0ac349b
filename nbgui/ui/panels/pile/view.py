"""What the ways of looking at a pile have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import Label


class PileView(QWidget):
    """The controls above the grid. While it is `active`, a view decides what the grid lists."""

    finished = Signal()
    """The user has worked through this view, and may go on to the next."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__()
        self.session, self.pile, self.grid = session, session.pile, grid
        self.active = False
        self.hint = Label(style="muted", wrap=True)
        self.pile.replaced.connect(self.forget)

    def enter(self) -> None:
        """Fill the grid afresh."""
        raise NotImplementedError

    def forget(self) -> None:
        """Drop whatever belongs to the last pile."""

    def advance(self, dealt_with: list[int]) -> None:
        """Go on from those positions, which have just been labelled or skipped."""
        self.grid.go_to(min(dealt_with[-1] + 1, self.grid.count - 1))

    def return_to(self, labels_before: Rows) -> None:
        """Go to the first picture whose label is no longer that one."""
        if (position := worklist.first_change(labels_before, self.pile.labels, self.grid.rows)) is not None:
            self.grid.go_to(position)

    def turn_page(self, step: int) -> None:
        """Show the next group or class or, for −1, the one before."""

    def confirm(self) -> bool:
        """Act on Enter, if this view has a use of its own for it, and say whether it had."""
        return False
