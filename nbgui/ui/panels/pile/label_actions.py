"""What the keys and buttons do to the selected pictures of a pile."""

from collections import defaultdict
from collections.abc import Callable

from PySide6.QtCore import QObject

from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.project.labels import UNLABELLED
from nbgui.ui.panels.pile.burst import BurstStrip
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.panels.pile.views import PileView
from nbgui.ui.session import Session


class LabelActions(QObject):
    """The labelling commands of the Sort tab, which act on the grid's selection and move its cursor."""

    def __init__(self, session: Session, grid: PileGrid, view: Callable[[], PileView], burst: BurstStrip) -> None:
        super().__init__(grid)
        self._session, self._grid, self._view, self._burst = session, grid, view, burst
        self._labels_before, self._steps_done = worklist.NO_ROWS, 0
        session.pile.labelled.connect(self._note_change)
        session.pile.replaced.connect(lambda: self._note_change(session.pile.labels))
        session.teaching.history.indexChanged.connect(self._follow_undo)

    def give(self, label: int) -> None:
        """Give the selected pictures that label, and move on. Another frame that is on show takes it in their place."""
        if (frame := self._burst.other_frame) is not None:
            self._label({label: [frame]})
            self._burst.step(1)
        elif positions := self._grid.selected():
            self._label({label: self._grid.selected_rows.tolist()})
            self._view().advance(positions)

    def give_new(self, name: str) -> None:
        """Make a class of that name, and put the selected pictures in it."""
        if (label := self._session.teaching.add_class(name)) is not None:
            self.give(label)

    def accept(self) -> None:
        """Make the predictions on the selected tiles the user's labels, unless the view handles Enter itself."""
        if self._view().handle_enter() or not (positions := self._grid.selected()):
            return
        if self._burst.other_frame is not None:
            if self._grid.row is not None and (label := self._grid.predicted_label(self._grid.row)) != UNLABELLED:
                self.give(label)
            return
        waiting = worklist.unlabelled(self._session.pile.labels, self._grid.selected_rows).tolist()
        predicted: defaultdict[int, list[int]] = defaultdict(list)
        for row in waiting:
            if (label := self._grid.predicted_label(row)) != UNLABELLED:
                predicted[label].append(row)
        if predicted or not waiting:
            self._label(predicted)
            self._view().advance(positions)

    def skip(self) -> None:
        if positions := self._grid.selected():
            self._view().advance(positions)

    def clear_labels(self) -> None:
        frame = self._burst.other_frame
        self._label({UNLABELLED: self._grid.selected_rows.tolist() if frame is None else [frame]})

    def _label(self, rows_by_label: dict[int, list[int]]) -> None:
        teaching, several = self._session.teaching, len(rows_by_label) > 1
        if several:
            teaching.history.beginMacro(tr("accept the guesses"))
        for label, rows in rows_by_label.items():
            teaching.label(self._burst.with_frames(rows), label)
        if several:
            teaching.history.endMacro()

    def _note_change(self, labels_before: Rows) -> None:
        self._labels_before = labels_before

    def _follow_undo(self, steps_done: int) -> None:
        """Go back to the picture whose label was undone."""
        undone, self._steps_done = steps_done < self._steps_done, steps_done
        if undone and self._grid.isVisible():
            self._view().return_to(self._labels_before)
