"""The Sort tab's right column: what is known of the current picture, and the classes to choose from."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.explain.explanation import Query
from nbgui.core.project.labels import UNLABELLED
from nbgui.ui.panels.pile.burst import BurstStrip
from nbgui.ui.panels.pile.chooser import ClassChooser
from nbgui.ui.panels.pile.stage import Stage, picture_facts
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, tooltip_html

_WIDTH = 290
_PREVIEW_HEIGHTS = 40, 260
_DEBOUNCE_MS = 200


class CurrentPicture(QWidget):
    """The Sort tab's right column: the facts of the grid's current picture and its classes, or its evidence.

    Beside a grid it also shows the picture. A view of single pictures shows that on `stage`, which the tab lays out.
    """

    def __init__(self, session: Session, grid: PileGrid, evidence_panel: QWidget, guide: QWidget) -> None:
        super().__init__()
        self._session, self._pile, self._grid = session, session.pile, grid
        self._title, self._count = ElidedLabel(style="strong"), Label(style="small")
        self.facts = ElidedLabel(style="small"), ElidedLabel(style="small")
        self.stage, self.preview, self._guide = Stage(session), Stage(session), guide
        self.preview.setMinimumHeight(_PREVIEW_HEIGHTS[0])
        self.preview.setMaximumHeight(_PREVIEW_HEIGHTS[1])
        self.preview.set_message(tr("No picture is selected."))
        self.chooser, self.evidence_panel = ClassChooser(session), evidence_panel
        self.evidence_switch = QCheckBox(tr("Show the evidence"))
        self.evidence_switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.burst = BurstStrip(session)
        self.burst.shown.connect(self._show_frame)
        about = column(row((self._title, 1), self._count), *self.facts, spacing=0)
        switch = row(self.evidence_switch, None)
        self.setLayout(column((self.preview, 1), about, self.burst, (self.chooser, 1), evidence_panel, switch, guide))
        self.setFixedWidth(_WIDTH)
        self._state: object = None
        self._debounce = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce.timeout.connect(self._select)
        self.evidence_switch.toggled.connect(self._select)
        grid.moved.connect(self._refresh)
        grid.selectionModel().selectionChanged.connect(self._name_selection)
        session.selection.changed.connect(self._show_evidence)
        session.model_changed.connect(self._refresh)
        self._refresh()

    def use_stage(self, is_used: bool) -> None:
        """Show the current picture on the stage, or else in this column."""
        self.stage.setVisible(is_used)
        self._show_evidence()

    def _refresh(self) -> None:
        pictures, current, project = self._pile.pictures, self._grid.row, self._session.project
        predictions = None if current is None else self._grid.predictions_for(current)
        if (state := (pictures, current, project and project.originals, self._grid.lists_candidates)) != self._state:
            self._state = state
            self.burst.show_event_of(None if self._grid.lists_candidates else current)
            if self._grid.lists_candidates:
                self.burst.hide()
            self._show_frame(current)
        if predictions is None or current is None or self._pile.labels[current] != UNLABELLED:
            self.chooser.show_prediction(None, ())
        else:
            self.chooser.show_prediction(int(predictions.answers[current]), predictions.probabilities[current].tolist())
        self._name_selection()
        self._show_evidence()
        if self.isVisible():
            self._debounce.start()

    def _show_frame(self, row: int | None) -> None:
        """Show the current picture, or another frame of its burst."""
        project, grid = self._session.project, self._grid
        following = grid.rows[(grid.current or 0) + 1 :][:1].tolist()
        self.stage.show_row(row, following)
        self.preview.show_row(row)
        is_known = project is not None and project.pictures is self._pile.pictures and row is not None
        lines = picture_facts(project, row) if project and is_known and row is not None else ("", "", "")
        for label, text in zip((self._title, *self.facts), lines, strict=True):
            label.setText(text)
            label.setToolTip(tooltip_html(text))

    def _name_selection(self) -> None:
        count = len(self._grid.selected())
        self._count.setText(tr_count("{count:,} selected", "{count:,} selected", count) if count > 1 else "")

    @property
    def _may_explain(self) -> bool:
        current = self._grid.row
        has_model = self._session.is_pile and self._session.model is not None
        return has_model and current is not None and current not in self._pile.unchecked

    def _select(self) -> None:
        """Hand the picture to the other tabs once the cursor rests: explaining it costs a pass of the network."""
        pictures, current, query = self._pile.pictures, self._grid.row, self._session.selection.query
        selected = query is not None and (query.source, query.row) == (pictures, current)
        if self._may_explain and pictures is not None and current is not None and not selected:
            self._session.selection.select(Query(pictures, current))
        self._show_evidence()

    def _show_evidence(self) -> None:
        explanation = self._session.selection.explanation
        fits = explanation is not None and (explanation.query.source, explanation.query.row) == (
            self._pile.pictures,
            self._grid.row,
        )
        shown = self._may_explain and self.evidence_switch.isChecked()
        self.evidence_switch.setEnabled(self._may_explain)
        self.evidence_panel.setVisible(shown)
        self.evidence_panel.setEnabled(fits)
        self.preview.setVisible(not shown and self.stage.isHidden())
        self._guide.setVisible(not shown)
