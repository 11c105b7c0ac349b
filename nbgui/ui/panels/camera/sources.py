"""Choosing a camera or a video, and keeping it on only while it can be seen."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLoggingCategory, Signal
from PySide6.QtGui import QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QWidget

from nbgui.core.base.installation import IS_PACKAGED
from nbgui.core.base.language import tr, translatable
from nbgui.ui import dialogs
from nbgui.ui.jobs import Jobs
from nbgui.ui.widgets.controls import Choice, button
from nbgui.ui.widgets.layouts import row

if TYPE_CHECKING:
    from nbgui.ui.panels.camera.feed import Feed

_VIDEOS = frozenset((".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv", ".y4m"))


def _import_feed() -> object:
    from nbgui.ui.panels.camera.feed import Feed

    return Feed


class SourceBar(QWidget):
    """The controls that start and stop a camera or a video. No camera starts without a click.

    `source` is a camera's id, a video's path, or None while nothing is on.
    """

    arrived = Signal(QImage)
    stopped = Signal(str)
    """There are no frames to show; this sentence says why."""
    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._feed: Feed | None = None
        self.source: bytes | Path | None = None
        self._paused = self._showing = False
        self.cameras = Choice(tr("Camera"), [], self._switch_camera, 16)
        self.camera_button = button("", self._toggle_camera)
        self.video_button = button(tr("Play a video…"), self._choose_video)
        self.pause_button = button("", self._toggle_pause)
        self.setLayout(row((self.cameras, 2), self.camera_button, self.video_button, self.pause_button, None))
        self._show_controls()

    def play_video(self, path: Path) -> None:
        self._set_source(path)

    def turn_off(self) -> None:
        self._set_source(None)

    def showEvent(self, event: QShowEvent) -> None:
        self._showing = True
        if self._feed is None:
            QLoggingCategory.setFilterRules("qt.multimedia.*=false")  # Its remarks on codecs would fill the terminal.
            # Loading Qt Multimedia takes longer than the window may stand still.
            self._jobs.start(
                "multimedia",
                lambda _: _import_feed(),
                self._create_feed,
                failed=self._explain_import_error,
            )
        elif isinstance(self.source, bytes):
            self._set_source(self.source)
        else:
            self._feed.pause_video(self._paused)

    def hideEvent(self, event: QHideEvent) -> None:
        """Release the camera or pause the video. Qt also calls this when the window is minimised or closed."""
        self._showing = False
        if self._feed is not None and isinstance(self.source, bytes):
            self._feed.stop()
            self.stopped.emit("")
        elif self._feed is not None:
            self._feed.pause_video(True)

    def _create_feed(self, _: object) -> None:
        from nbgui.ui.panels.camera.feed import Feed

        self._feed = Feed(self)
        self._feed.arrived.connect(self.arrived)
        self._feed.failed.connect(self._fail)
        self._feed.cameras_changed.connect(self._list_cameras)
        self._list_cameras()
        self._set_source(self.source)

    def _explain_import_error(self, error: Exception) -> None:
        if isinstance(error, ModuleNotFoundError) and not IS_PACKAGED:
            self.stopped.emit(
                tr(
                    "The camera and videos need Qt Multimedia, which is not installed.\n\n"
                    "Start nbgui once with “./run --camera” (on Windows, “run.cmd --camera”), "
                    'or install it with “pip install "nbgui[camera]"”.'
                )
            )
        elif isinstance(error, ImportError):
            self.stopped.emit(
                tr(
                    "Qt Multimedia is installed, but could not be loaded: {reason}\n\n"
                    "On Debian and Ubuntu it needs the packages libpulse0, libva2, libva-drm2 and libxrandr2.",
                    reason=error,
                )
            )
        else:
            self._jobs.failed.emit(error)

    def _list_cameras(self) -> None:
        assert self._feed is not None
        before = self.cameras.count()
        self.cameras.set_options((name, camera_id) for camera_id, name in self._feed.cameras.items())
        self._show_controls()
        if self.source is None and self.cameras.count() > before:
            self.stopped.emit(self._idle_text())

    def _set_source(self, source: bytes | Path | None) -> None:
        self.source, self._paused = source, False
        if self._feed is None:
            return
        self._feed.stop()
        self.stopped.emit(self._idle_text() if source is None else tr("Starting…"))
        self._show_controls()
        self.changed.emit()
        if isinstance(source, Path):
            self._feed.play_video(source)
            self._feed.pause_video(not self._showing)
        elif source is not None and self._showing:
            self._feed.start_camera(source)

    def _idle_text(self) -> str:
        if not self.cameras.count():
            return tr("No camera was found. Plug one in, or play a video.")
        return tr("Press “Start camera”, or play a video. Nothing is stored unless you record it.")

    def _fail(self, reason: str) -> None:
        self._set_source(None)
        self.stopped.emit(reason)

    def _toggle_camera(self) -> None:
        self._set_source(None if isinstance(self.source, bytes) else self.cameras.value)

    def _switch_camera(self, camera_id: bytes) -> None:
        if isinstance(self.source, bytes):
            self._set_source(camera_id)

    def _choose_video(self) -> None:
        if path := dialogs.ask_file(self, tr("Play a video"), dialogs.FileKind(translatable("Videos"), _VIDEOS)):
            self._set_source(path)

    def _toggle_pause(self) -> None:
        assert self._feed is not None
        self._paused = not self._paused
        self._feed.pause_video(self._paused)
        self._show_controls()

    def _show_controls(self) -> None:
        self.cameras.setVisible(self.cameras.count() > 0)
        self.camera_button.setEnabled(self.cameras.count() > 0)
        self.camera_button.setText(tr("Stop camera") if isinstance(self.source, bytes) else tr("Start camera"))
        self.video_button.setEnabled(self._feed is not None)
        self.pause_button.setVisible(isinstance(self.source, Path))
        self.pause_button.setText(tr("Play") if self._paused else tr("Pause"))
