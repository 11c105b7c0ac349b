"""Make the README's pictures from the bundled sample: `xvfb-run python tools/screenshots.py`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from nbgui.core.explain.explanation import explain
from nbgui.core.export.evidence_png import write_evidence_png
from nbgui.ui.app import launch

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    application = QApplication([])
    window = launch("fashion")
    session = window.session

    def settle() -> None:
        while True:
            loop = QEventLoop(application)
            QTimer.singleShot(400, loop.quit)
            loop.exec()
            if session.jobs.idle:
                return

    settle()
    session.choose_features("hog")
    session.train()
    settle()
    window.advice.dismiss()
    window.tabs.evaluated.browser.grid.go_to(0)
    settle()
    window.grab().save(str(IMAGES / "window.png"))
    query = replace(session.selection.query, label="Ankle boot", versus="Sneaker")
    write_evidence_png(explain(session.model, query), IMAGES / "evidence.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["NBGUI_HOME"]:
        main()
