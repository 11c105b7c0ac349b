"""One picture of the pile at a large size, and the lines that say where it is from."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.wording import legible
from nbgui.core.data.bursts import frames_of
from nbgui.core.pile.thumbnails import THUMBNAIL_SIDE
from nbgui.core.project.project import Project
from nbgui.core.project.provenance import folder_title, time_of
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.picture_view import paint_thumbnail

_SIDE_STEP = 256


class Stage(QWidget):
    """A picture that fills the widget. Its thumbnail stands in until it has been read, and the next is read ahead."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._pile, self._thumbnails = session.pile, session.thumbnails
        self._rows: list[int] = []
        """The row on show, and those to read ahead."""
        self._images: dict[int, QImage] = {}
        self._read_as: object = None
        self._message = ""
        self.setAccessibleName(tr("This picture"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._reader = QTimer(self, singleShot=True, interval=0)
        self._reader.timeout.connect(self._read)
        self._thumbnails.ready.connect(self._repaint_stand_in)

    @property
    def image(self) -> QImage | None:
        """The picture on show, once it has been read."""
        return self._images.get(self._rows[0]) if self._rows and self._read_as == self._wanted_as else None

    def show_row(self, row: int | None, ahead: Sequence[int] = ()) -> None:
        self._rows = [] if row is None else [row, *ahead]
        self._reader.start()
        self.update()

    def set_message(self, text: str) -> None:
        """Set the text that is shown while there is no picture."""
        self._message = text
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._reader.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reader.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tone("track"))
            if (pictures := self._pile.pictures) is None or not self._rows:
                painter.setPen(tone("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._message)
            else:
                image = self.image or self._thumbnails.get(pictures, self._rows[0], THUMBNAIL_SIDE)
                paint_thumbnail(painter, self.rect(), image)

    @property
    def _wanted_as(self) -> tuple[object, int]:
        """The pictures, and the size to read them at. It grows in steps, so that resizing seldom reads one again."""
        longest = round(max(self.width(), self.height()) * self.devicePixelRatio())
        return self._pile.pictures, longest + -longest % _SIDE_STEP

    def _read(self) -> None:
        pictures, wanted_as = self._pile.pictures, self._wanted_as
        kept = self._rows if wanted_as == self._read_as else ()
        self._images, self._read_as = {row: each for row, each in self._images.items() if row in kept}, wanted_as
        if (
            pictures is not None
            and self.isVisible()
            and (rows := [row for row in self._rows if row not in self._images])
        ):
            self._thumbnails.read_large(pictures, rows[0], partial(self._take, wanted_as, rows[0]), wanted_as[1])

    def _take(self, read_as: object, row: int, image: QImage) -> None:
        if read_as == self._read_as:
            self._images[row] = image
            self.update()
        self._reader.start()

    def _repaint_stand_in(self) -> None:
        if self.image is None:
            self.update()


def picture_facts(project: Project, row: int) -> tuple[str, str, str]:
    """Return a picture's name, its folder, and its time with the size of its burst. An unknown one is empty."""
    path, taken, parts = project.pictures.path(row), time_of(project, row), []
    if taken:
        parts.append(taken.text if taken.is_from_camera else tr("file dated {time}", time=taken.text))
    if project.originals.groups[row] >= 0:
        parts.append(tr("burst of {count:,}", count=len(frames_of(project.originals.groups, [row]))))
    folder = f"{folder_title(project, str(path.parent))}/" if path else ""
    return legible(project.pictures.name(row)), folder, " · ".join(parts)
