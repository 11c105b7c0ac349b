"""The frames of the current picture's burst, and the switch that makes one key label them all."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.data.bursts import frames_of
from nbgui.core.data.pictures import Pictures
from nbgui.core.pile import worklist
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.picture_view import paint_thumbnail
from nbgui.ui.widgets.text import named, tooltip_html

_VIEW_KEY = "label_bursts"
_HEIGHT, _GAP = 54, 3


class BurstStrip(QWidget):
    """A row of small frames under the current picture. It takes room only in a pile that has bursts."""

    shown = Signal(int)
    """The user wants to see the frame in that row of the pile."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.rows, self._at = session, worklist.NO_ROWS, 0
        self._row: int | None = None
        self.frames = named(_Frames(session), "burstStrip", tr("Frames of the burst"))
        self.frames.setToolTip(tooltip_html(tr("Click a frame to see it, or press [ and ]")))
        self.frames.picked.connect(self._show_frame)
        self.switch = QCheckBox()
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.toggled.connect(lambda on: session.set_view_state(_VIEW_KEY, on))
        self.setLayout(column(self.frames, self.switch, spacing=2))

    def show_event_of(self, row: int | None) -> None:
        project, pictures = self._session.project, self._session.pile.pictures
        has_bursts = project is not None and pictures is project.pictures and project.originals.has_groups
        self._row = row
        self.setVisible(has_bursts)
        if not has_bursts or project is None or pictures is None:
            self.rows = worklist.NO_ROWS
            return
        rows = worklist.NO_ROWS if row is None else frames_of(project.originals.groups, [row])
        self.rows = rows = worklist.present(project.labels, rows)
        self._at = rows.tolist().index(row) if row in rows else 0
        self.frames.show_frames(pictures, rows, self._at)
        self.switch.setChecked(self._session.view_state(_VIEW_KEY, False))
        self.switch.setText(
            tr("A key labels all {count:,} frames (=)", count=len(rows))
            if len(rows) > 1
            else tr("A key labels a whole burst (=)")
        )

    def step(self, by: int) -> None:
        """Show the next frame or, for −1, the one before."""
        if len(self.rows):
            self._show_frame((self._at + by) % len(self.rows))

    @property
    def other_frame(self) -> int | None:
        """The row of the frame on show, if that is not the current picture and a key is to label it alone."""
        is_other = len(self.rows) and self.rows[self._at] != self._row and not self.switch.isChecked()
        return int(self.rows[self._at]) if is_other else None

    def with_frames(self, rows: list[int]) -> list[int]:
        """Return the rows and, if the switch is on, the other frames of their bursts that have no label."""
        project, pile = self._session.project, self._session.pile
        if project is None or not self.switch.isChecked() or not len(self.rows):
            return rows
        others = worklist.unlabelled(pile.labels, frames_of(project.originals.groups, rows))
        return [*rows, *worklist.without(others, [*rows, *pile.check_rows]).tolist()]

    def _show_frame(self, place: int) -> None:
        self._at = place
        self.frames.mark(place)
        self.shown.emit(int(self.rows[place]))


class _Frames(QWidget):
    """Thumbnails in a row, which slides to keep the marked one in sight."""

    picked = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._thumbnails = session.thumbnails
        self._pictures: Pictures | None = None
        self._rows, self._marked, self._first = worklist.NO_ROWS, 0, 0
        self.setFixedHeight(_HEIGHT)
        self._thumbnails.ready.connect(self.update)

    def show_frames(self, pictures: Pictures, rows: Rows, marked: int) -> None:
        self._pictures, self._rows, self._first = pictures, rows, 0
        self.mark(marked)

    def mark(self, place: int) -> None:
        fitting = max(3, self.width() // (_HEIGHT + _GAP))
        first = min(max(self._first, place + 2 - fitting), place - 1)
        self._marked, self._first = place, max(0, min(first, len(self._rows) - fitting))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._first + int(event.position().x()) // (_HEIGHT + _GAP)) < len(self._rows):
            self.picked.emit(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._pictures is None or len(self._rows) < 2:
                painter.setPen(tone("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("Not part of a burst") * len(self._rows))
                return
            lefts = range(0, self.width(), _HEIGHT + _GAP)
            for left, place in zip(lefts, range(self._first, len(self._rows)), strict=False):
                box = QRect(left, 0, _HEIGHT, _HEIGHT)
                if place == self._marked:
                    painter.fillRect(box, tone("accent"))
                image = self._thumbnails.get(self._pictures, int(self._rows[place]))
                paint_thumbnail(painter, box.adjusted(2, 2, -2, -2), image)
