"""Rows of a few thumbnails, which can be picked with the mouse or the keyboard."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.models.model import Run
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.picture_view import paint_thumbnail

_GAP = 4


class PictureStrip(QWidget):
    """A row with room for `slots` thumbnails of up to `side` pixels. `picked` gives the index of the one chosen."""

    picked = Signal(int)

    def __init__(self, name: str, slots: int, side: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.images: Sequence[QImage | None] = ()
        self._slots, self._current = slots, 0
        self.setFixedHeight(side)
        self.setMaximumWidth(slots * (side + _GAP))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_images(self, images: Sequence[QImage | None]) -> None:
        """Replace the thumbnails. None stands for a picture that is still being read."""
        self.images = images
        self.update()

    def frame(self, slot: int) -> QRect:
        """Return the rectangle of the thumbnail in that slot."""
        pitch = self.width() // self._slots
        return QRect(slot * pitch, 0, pitch - _GAP, pitch - _GAP)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for slot, image in enumerate(self.images):
                paint_thumbnail(painter, self.frame(slot), image)
            if self.hasFocus():
                painter.fillRect(self.frame(self._current), tone("accent", 90))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for slot in range(len(self.images)):
            if self.frame(slot).contains(event.position().toPoint()):
                self.picked.emit(slot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.images and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._current = (self._current + (1 if event.key() == Qt.Key.Key_Right else -1)) % len(self.images)
            self.update()
        elif self._current < len(self.images) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.picked.emit(self._current)
        else:
            super().keyPressEvent(event)


class TrainingStrip(PictureStrip):
    """A strip of training pictures. Picking one makes it the session's selected sample."""

    def __init__(self, session: Session, name: str, slots: int, side: int) -> None:
        super().__init__(name, slots, side)
        self._session = session
        self._run: Run | None = None
        self.rows: Sequence[int] = ()
        self.picked.connect(self._select)
        session.thumbnails.ready.connect(self._fetch)
        session.opened.connect(self.show_rows)

    def show_rows(self, run: Run | None = None, rows: Sequence[int] = ()) -> None:
        """Show those rows of `run.fitted`."""
        self._run, self.rows = run, rows
        self._fetch()

    def _fetch(self) -> None:
        get = self._session.thumbnails.get
        self.show_images([get(self._run.fitted.pictures, row) for row in self.rows] if self._run else [])

    def _select(self, slot: int) -> None:
        if self._run is not None:
            self._session.selection.select_fitted(self._run, self.rows[slot])
