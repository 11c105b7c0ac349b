"""Make the manual's pictures from the bundled sample: `xvfb-run python tools/screenshots.py`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from nbgui.core import Settings
from nbgui.core.explain.explanation import Query, explain
from nbgui.core.export.evidence_png import write_evidence_png
from nbgui.core.project.opening import PILE
from nbgui.ui.app import launch
from nbgui.ui.main_window import MainWindow

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def settle(window: MainWindow, milliseconds: int = 800) -> None:
    while True:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()
        if window.session.jobs.idle:
            return


def picture_the_results(window: MainWindow) -> None:
    session = window.session
    session.choose_features("hog")
    session.train()
    settle(window)
    window.advice.dismiss()
    window.tabs.evaluated.browser.grid.go_to(0)
    settle(window)
    window.grab().save(str(IMAGES / "window.png"))
    query = Query(session.dataset.test.source, 0, label="Ankle boot", versus="Sneaker")
    write_evidence_png(explain(session.model, query), IMAGES / "evidence.png")


def picture_a_pile(window: MainWindow) -> None:
    """Save a screenshot of the Sort tab, with a user who is simulated from the sample's own labels."""
    session, panel, dataset = window.session, window.tabs.pile, window.session.dataset
    truth = {
        samples.source.digest(row): int(label)
        for samples in (dataset.train, dataset.test)
        for row, label in enumerate(samples.labels)
    }
    session.open(PILE + "fashion", settings=Settings(features="hog"))
    settle(window)
    for name in dataset.classes:
        session.teaching.add_class(name)

    def label(view: str, count: int) -> None:
        panel.show_view(view)
        panel.view.handle_enter()
        for _ in range(count):
            settle(window, 20)
            panel.labelling.give(truth[session.pile.pictures.digest(panel.grid.row)])

    label("suggested", 86)
    label("check", 50)
    label("suggested", 14)
    settle(window, 2000)
    window.grab().save(str(IMAGES / "pile.png"))


def main() -> None:
    application = QApplication([])
    window = launch("fashion")
    settle(window)
    picture_the_results(window)
    picture_a_pile(window)
    window.session.jobs.wait()
    application.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["NBGUI_HOME"]:
        main()
