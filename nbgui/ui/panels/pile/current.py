"""The picture that a key would label, shown large above the classes and the model's prediction."""

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.explain.explanation import Query
from nbgui.core.project.labels import UNLABELLED
from nbgui.ui.panels.pile.burst import BurstStrip
from nbgui.ui.panels.pile.chooser import ClassChooser
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.picture_view import paint_thumbnail
from nbgui.ui.widgets.text import ElidedLabel, Label

_WIDTH = 290
_SIDE = 250
_DEBOUNCE_MS = 200


class CurrentPicture(QWidget):
    """The Sort tab's right column: the grid's current picture or its evidence, above the class chooser."""

    def __init__(self, session: Session, grid: PileGrid, evidence_panel: QWidget) -> None:
        super().__init__()
        self._session, self._pile, self._grid = session, session.pile, grid
        self._heading, self._title = Label(style="heading"), ElidedLabel(style="small")
        self._title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.preview, self.chooser, self.evidence_panel = _Preview(session), ClassChooser(session), evidence_panel
        self.evidence_switch = QCheckBox(tr("Show the evidence"))
        self.evidence_switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.burst = BurstStrip(session)
        self.burst.shown.connect(self._show_frame)
        top = row(self._heading, (self._title, 1))
        self.setLayout(
            column(
                top, self.preview, self.evidence_panel, self.burst, (self.chooser, 1), row(self.evidence_switch, None)
            )
        )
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

    def _refresh(self) -> None:
        pictures, current, project = self._pile.pictures, self._grid.row, self._session.project
        predictions = None if current is None else self._grid.predictions_for(current)
        if (state := (pictures, current, project and project.originals, self._grid.lists_candidates)) != self._state:
            self._state = state
            self.preview.show_row(current)
            self.burst.show_event_of(None if self._grid.lists_candidates else current)
            self._title.setText("" if pictures is None or current is None else pictures.name(current))
        if predictions is None or current is None or self._pile.labels[current] != UNLABELLED:
            self.chooser.show_prediction(None, ())
        else:
            self.chooser.show_prediction(int(predictions.answers[current]), predictions.probabilities[current].tolist())
        self._name_selection()
        self._show_evidence()
        if self.isVisible():
            self._debounce.start()

    def _show_frame(self, frame: int) -> None:
        """Show another frame of the burst in place of the current picture."""
        if (pictures := self._pile.pictures) is not None:
            self.preview.show_row(frame)
            self._title.setText(pictures.name(frame))

    def _name_selection(self) -> None:
        count = len(self._grid.selected())
        self._heading.setText(
            tr_count("{count:,} selected", "{count:,} selected", count) if count > 1 else tr("This picture")
        )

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
        self.preview.setVisible(not shown)


class _Preview(QWidget):
    """A large view of one picture, which shows the thumbnail until the sharp picture has been read."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._pile, self._thumbnails, self._jobs = session.pile, session.thumbnails, session.jobs
        self._shown: object = None
        self._row: int | None = None
        self._large: QImage | None = None
        self.setAccessibleName(tr("This picture"))
        self.setFixedHeight(_SIDE)
        self._thumbnails.ready.connect(self.update)

    def show_row(self, row: int | None) -> None:
        pictures = self._pile.pictures
        if self._shown == (shown := (pictures, row)):
            return
        self._shown, self._row, self._large = shown, row, None
        if pictures is not None and row is not None:
            side = round(_WIDTH * self.devicePixelRatio())
            self._thumbnails.read_large(pictures, row, lambda image: self._take_large(shown, image), side)
        self.update()

    def _take_large(self, read: object, image: QImage) -> None:
        if read == self._shown:
            self._large = image
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pictures, image = self._pile.pictures, self._large
        if image is None and pictures is not None and self._row is not None:
            image = self._thumbnails.get(pictures, self._row)
        with QPainter(self) as painter:
            paint_thumbnail(painter, QRect(self.rect()), image)
