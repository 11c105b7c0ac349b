import gc
import sys

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QApplication, QFileDialog

from nbgui.core.base.locations import user_folder
from nbgui.ui.app import launch
from nbgui.ui.preferences import Preferences
from tests.ui.driver import Driver


@pytest.fixture
def start(qtbot, tmp_path, monkeypatch, quick_patches):
    """Launches the program, closing the last launch first. A thread or window left behind fails the test."""
    monkeypatch.chdir(tmp_path)
    interval, running = sys.getswitchinterval(), []

    def stop():
        while running:
            driver = running.pop()
            driver.window.close()
            qtbot.waitUntil(driver.window.isHidden, timeout=30_000)
            assert not any(thread.isRunning() for thread in driver.window.findChildren(QThread))
            assert not driver.crashes
            driver.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def begin(path=None, wait=True, file_order=True, network_declined=True):
        """In file order, a picture's position in a grid is its row."""
        stop()
        if file_order:
            Preferences(user_folder() / "preferences.ini").set("grid_order", "number")
        if network_declined:
            Preferences(user_folder() / "preferences.ini").set("pile_network_asked", "yes")
        running.append(Driver(qtbot, launch(path and str(path))))
        if wait:
            running[0].settle()
        return running[0]

    yield begin
    stop()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    gc.collect()
    gc.freeze()  # What has survived is modules and their like, which the next collection need not walk again.
    gc.enable()
    sys.setswitchinterval(interval)


@pytest.fixture
def answer_dialogs(monkeypatch):
    """Makes every file dialog choose that path."""

    def answer(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(path)], ""))

    return answer
