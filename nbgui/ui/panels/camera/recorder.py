"""Recording frames into a class for as long as its button or number is held."""

from pathlib import Path

from PySide6.QtCore import QElapsedTimer, QObject, Signal
from PySide6.QtGui import QImage

from nbgui.core.base.language import tr
from nbgui.core.camera import Recording
from nbgui.core.project.picture_files import picture_folder
from nbgui.ui.qimage import frame_pixels
from nbgui.ui.session import Notice, Session

_MIN_INTERVAL_MS = 100
_CHANNEL = "recording"


class Recorder(QObject):
    """A recorder that collects frames from `start` to `finish`, and adds them to a class as one group.

    `recording` is the recording in progress, if any, and `class_name` the class that it is for.
    """

    changed = Signal()
    added = Signal(str, int)
    """The name of a class, and how many frames have just been handed to it."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.recording: Recording | None = None
        self.class_name = ""
        self._image, self._since_offer = QImage(), QElapsedTimer()
        session.opened.connect(self._abandon)

    @property
    def can_record(self) -> bool:
        return self._session.teaching.takes_pictures and not self._image.isNull()

    def take_frame(self, image: QImage) -> None:
        """Offer a new frame to the recording, unless it comes too soon. A null image ends the recording."""
        before, self._image = self.can_record, image
        if image.isNull():
            self.finish()
        elif (
            self.recording is not None
            and self._since_offer.hasExpired(_MIN_INTERVAL_MS)
            and not self._session.jobs.busy(_CHANNEL)
        ):
            self._offer(self.recording)
        if before != self.can_record:
            self.changed.emit()

    def start(self, label: int) -> None:
        self.finish()
        if self.can_record and label < len(self._session.classes):
            self.recording, self.class_name = Recording(), self._session.classes[label]
            self._offer(self.recording)
            self.changed.emit()

    def finish(self) -> None:
        """End the recording, if any, and in the background save its frames and add them to the class."""
        recording, name, self.recording = self.recording, self.class_name, None
        if recording is not None and self._session.project is not None:
            folder = picture_folder(self._session.project)
            self._session.jobs.start(
                _CHANNEL,
                lambda _: recording.save(folder),
                lambda paths: self._add(paths, name, recording.name),
                queue=True,
            )
            self.changed.emit()

    def _offer(self, recording: Recording) -> None:
        image = self._image
        self._since_offer.start()
        self._session.jobs.start(
            _CHANNEL, lambda _: recording.offer(frame_pixels(image)), lambda _: self.changed.emit(), queue=True
        )

    def _add(self, paths: list[Path], name: str, group: str) -> None:
        session = self._session
        if paths and name in session.classes:
            session.teaching.add_files(paths, session.classes.index(name), group=group)
            self.added.emit(name, len(paths))
        elif paths:
            text = tr(
                "There is no longer a class “{name}”. The frames are in {folder}.", name=name, folder=paths[0].parent
            )
            session.notified.emit(Notice(text, "warning"))

    def _abandon(self) -> None:
        """Discard the recording: frames meant for one project must not land in the next."""
        self.recording = None
        self._session.jobs.cancel(_CHANNEL)
        self.changed.emit()
