"""Starting the Qt application and its main window."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QLoggingCategory, QObject, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from nbgui.core.base.installation import IS_PACKAGED
from nbgui.core.base.locations import bundled, user_folder
from nbgui.ui.language import apply_language
from nbgui.ui.main_window import MainWindow
from nbgui.ui.preferences import Preferences
from nbgui.ui.prompts import show_crash
from nbgui.ui.session import Session
from nbgui.ui.theme import apply_theme

_LOCAL_DATA = Path("data", "train_data.mat")
_FRAME_MS, _UNSEEN_MS = 30, 1000
_COLLECT_MS = 500
_TRIAL_SECONDS = 60
_FULL_COLLECTION_EVERY = 20


def run(path: str | None) -> int:
    """Run the application until its window closes, opening `path` if there is one, and return the exit status."""
    app = QApplication(sys.argv[:1])
    app.setApplicationName("nbgui")
    if IS_PACKAGED:
        app.setDesktopFileName("nbgui")
    gc.freeze()  # The imported modules are most of what a collection would have to look through.
    window = launch(path, paints_first=True)

    def excepthook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        show_crash(window, error)

    sys.excepthook = excepthook
    signal.signal(signal.SIGINT, lambda *_: window.close())
    status = app.exec()
    window.session.jobs.wait()
    return status


def try_window(home: Path) -> bool:
    """Open the window on a sample with `home` as the user's folder, and return whether it trained and then closed."""
    QLoggingCategory.setFilterRules("qt.multimedia.*=false")
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    app = QApplication.instance() or QApplication(["nbgui", *["-platform", "offscreen"] * (not has_screen)])
    errors, earlier, hook = list[BaseException](), os.environ.copy(), sys.excepthook
    os.environ["NBGUI_HOME"], sys.excepthook = str(home), lambda _kind, error, _trace: errors.append(error)

    def wait_until(is_done: Callable[[], object]) -> bool:
        deadline = time.monotonic() + _TRIAL_SECONDS
        while not (is_done() or errors) and time.monotonic() < deadline:
            app.processEvents()
            time.sleep(0.01)
        return bool(is_done())

    try:
        if IS_PACKAGED:
            from nbgui.ui.panels.camera.feed import require_backend

            require_backend()
        window = launch("iris")
        window.session.crashed.connect(errors.append)
        has_trained = wait_until(lambda: window.session.run and window.session.jobs.idle)
        window.close()
        has_closed = wait_until(window.isHidden)
        window.session.jobs.wait()
    finally:
        sys.excepthook = hook
        del os.environ["NBGUI_HOME"]
        os.environ.update(earlier)
    if errors:
        raise errors[0]
    return has_trained and has_closed


def launch(path: str | None, paints_first: bool = False) -> MainWindow:
    """Show the main window, start opening data in it, and return it.

    It opens the first of these that works: `path`, what was last open, data/train_data.mat, and the fashion sample.
    With `paints_first`, the plots in the other tabs are made only once the window is on screen.
    """
    preferences = Preferences(user_folder() / "preferences.ini")
    apply_language(preferences)
    QApplication.setWindowIcon(QIcon(str(bundled("resources", "icon.svg"))))
    apply_theme(preferences.get("appearance", "System"))
    window = MainWindow(Session(preferences))
    QApplication.styleHints().colorSchemeChanged.connect(window.follow_scheme)
    _tune_gil_and_gc(window)
    origins = path, preferences.get("opened"), str(_LOCAL_DATA) if _LOCAL_DATA.exists() else None, "fashion"

    def begin() -> None:
        _open_first(window.session, list(filter(None, origins)), bool(path))
        if paints_first:
            window.tabs.add_plots()  # The data is being read meanwhile.

    if paints_first:
        _AfterFirstFrame(window).timeout.connect(begin)
    else:
        window.tabs.add_plots()
        QTimer.singleShot(0, window, begin)
    window.show()
    return window


class _AfterFirstFrame(QTimer):
    """A timer that fires just after the window's first frame, or in a while if the window stays out of sight."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, singleShot=True)
        window.installEventFilter(self)
        self.start(_UNSEEN_MS)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            watched.removeEventFilter(self)
            if self.isActive():
                self.start(_FRAME_MS)
        return False


def _open_first(session: Session, origins: Sequence[str], chosen: bool) -> None:
    """Open the first of the origins that can be opened. Only one that the user has `chosen` counts as recent."""
    if origins:
        session.open(origins[0], remember=chosen, otherwise=lambda: _open_first(session, origins[1:], False))


def _tune_gil_and_gc(window: MainWindow) -> None:
    """Keep worker threads from stalling the window, or from collecting its garbage.

    A frame takes the GIL hundreds of times, and waits one switch interval for each. And a plot's items crash
    Qt if the collector happens to free them in another thread, so it runs on this thread's timer alone.
    """
    sys.setswitchinterval(0.0005)
    gc.disable()

    def collect() -> None:
        young, _, old = gc.get_count()
        if young > gc.get_threshold()[0]:
            gc.collect(2 if old >= _FULL_COLLECTION_EVERY else 1)

    timer = QTimer(window, interval=_COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()
