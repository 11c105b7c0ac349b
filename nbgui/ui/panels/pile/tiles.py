"""The pile's one grid, whose tiles stay where they are while the labels and the predictions change."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QKeyEvent

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.ui.browser.grid import SampleGrid
from nbgui.ui.browser.tiles import Tiles, label_caption, prediction_caption
from nbgui.ui.session import Session
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.text_table import Cell


def label_name(session: Session, label: int) -> str:
    return tr("None of these") if label == NONE_OF_THESE else session.classes[label]


def label_colour(label: int) -> QColor:
    return tone("muted") if label < 0 else class_colour(label)


class PileGrid(SampleGrid):
    """The grid of pictures that all the views share, captioned with labels and predictions.

    The current picture's prediction is held while it is current, so that Enter accepts what the user saw.
    """

    moved = Signal()
    """The current picture, or what is said of it, has changed."""
    touched = Signal()
    """The user has pressed a key or a button here, or turned the wheel."""

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Pictures of the pile"), session.thumbnails, own=True)
        self.setObjectName("pileGrid")
        self._session, self._pile = session, session.pile
        self.rows = worklist.NO_ROWS
        self._held: tuple[int, PilePredictions] | None = None
        self._unchecked: set[int] = set()
        self._mistakes: Mapping[int, int] = {}
        self.lists_candidates = False
        self._sought: int | None = None
        self.picked.connect(self._hold_prediction)
        self.pressed.connect(self.touched)
        self.verticalScrollBar().actionTriggered.connect(self.touched)
        self._pile.labelled.connect(self._refresh)
        self._pile.results_changed.connect(self._refresh)

    @property
    def row(self) -> int | None:
        """The current picture's row in the pile."""
        return None if self.current is None else int(self.rows[self.current])

    @property
    def selected_rows(self) -> Rows:
        return self.rows[self.selected()]

    def show_rows_of_pile(self, rows: Rows, selected: int = 1) -> None:
        """List those pictures in place of the present ones, and select the first `selected` of them."""
        self.rows, self._held, self._mistakes = rows, None, {}
        self._unchecked = set(self._pile.unchecked.tolist())
        self._fill()
        self.scrollToTop()
        if len(rows):
            self.go_to(0)
            self.select(range(min(selected, len(rows))))
        self.moved.emit()

    def show_mistakes(self, mistakes: Mapping[int, int]) -> None:
        """List checked pictures, each with the wrong answer that the model gave. None is selected."""
        self.show_rows_of_pile(np.array([*mistakes], np.intp), selected=0)
        self._mistakes = mistakes

    def show_as_candidates(self, label: int | None, on: bool = True) -> None:
        """Caption the pictures with the user's answers for the class that is sought, and with no predictions."""
        self.lists_candidates, self._sought = on, label
        self._refresh()

    def append(self, rows: Rows) -> None:
        """Add pictures at the end, and leave the others, the selection and the scroll position as they are."""
        current, selected, scrolled = self.current, self.selected(), self.verticalScrollBar().value()
        self.rows = worklist.extended(self.rows, rows)
        self._fill()
        if current is not None:
            self.go_to(current, quietly=True)
            self.select(selected)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if self.arrangement == "strip":
            self.scrollTo(self.currentIndex())
        self.moved.emit()

    def predictions_for(self, row: int) -> PilePredictions | None:
        """Return the predictions shown for a picture; None where it has none, or is to be judged unswayed."""
        predictions = self._held[1] if self._held and self._held[0] == row else self._pile.predictions
        hidden = self.lists_candidates or row in self._unchecked
        return None if predictions is None or hidden or not predictions.by_model[row] else predictions

    def predicted_label(self, row: int) -> int:
        """Return the predicted label that is shown for a picture, or `UNLABELLED`."""
        predictions = self.predictions_for(row)
        return UNLABELLED if predictions is None else int(predictions.answers[row])

    def captions(self, row: int) -> list[Cell]:
        label, features = int(self._pile.labels[row]), self._pile.measuring.features
        if label == REMOVED:
            return [Cell(tr("removed"), tone="muted")]
        if self._sought is not None and label < 0 and self._pile.is_rejected(row, self._sought):
            return [label_caption(tr("No"), label_colour(NONE_OF_THESE))]
        if label != UNLABELLED:
            said = [self._mistakes[row]] if self._mistakes.get(row, label) != label else []
            captions = [prediction_caption(label_name(self._session, each), label_colour(each)) for each in said]
            return [label_caption(label_name(self._session, label), label_colour(label)), *captions]
        if features is not None and row in features.broken:
            return [Cell(tr("⚠ unreadable"), features.broken[row], tone="warning")]
        if (predictions := self.predictions_for(row)) is None:
            return []
        answer, confidence = int(predictions.answers[row]), float(predictions.confidence[row])
        caption = prediction_caption(label_name(self._session, answer), label_colour(answer), confidence)
        return [caption, Cell(wording.percent(min(confidence, 0.99), 0), caption.hint, tone="muted")]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.touched.emit()
        super().keyPressEvent(event)

    def _fill(self) -> None:
        pictures, rows = self._pile.pictures, self.rows
        if pictures is None:
            self.show_nothing()
        else:
            self.show_tiles(Tiles(pictures, rows, 2, lambda position: self.captions(int(rows[position]))))

    def _hold_prediction(self) -> None:
        row, self._held = self.row, None
        if row is not None and (predictions := self.predictions_for(row)) is not None:
            self._held = row, predictions
        self.moved.emit()

    def _refresh(self) -> None:
        self._unchecked = set(self._pile.unchecked.tolist())
        self._mistakes = {row: said for row, said in self._mistakes.items() if said < len(self._session.classes)}
        self.viewport().update()
        held, latest = self._held, self._pile.predictions
        if held is None or latest is None or held[1].answers[held[0]] == latest.answers[held[0]]:
            self._hold_prediction()
        else:
            self.moved.emit()
        if self.large is not None and self.row is not None:
            self.large.captions.show_captions(self.captions(self.row))
