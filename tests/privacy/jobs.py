"""A program that does nbgui's main jobs in the current folder. Its argument is a folder with the pretrained weights."""

import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from nbgui import cli, core
from nbgui.core.features.weights import weights_file
from nbgui.ui.app import launch
from tests.pictures import write_folders, write_pile
from tests.ui.driver import Driver, files

UPLOAD_SECONDS = 12
"""With its telemetry on, ONNX Runtime makes its first upload about nine seconds after it is imported."""


def use_python():
    run = core.train(core.load_dataset("photos"), core.Settings(features="pretrained", size=28))
    (answer,) = core.classify(run.model, "pile/0000.png").records()
    assert answer["label"] == "red"


def use_commands():
    network = "--features pretrained --size 28"
    Path("labels.csv").write_text("file,label\npile/0000.png,red\npile/1000.png,green\n")
    for command in (
        f"train photos {network} --out photos.nbmodel --report photos.html",
        "predict photos.nbmodel pile",
        "explain photos.nbmodel pile/0000.png --png evidence.png",
        "train photos --features pixels --out pixels.nbmodel",
        "export pixels.nbmodel --onnx pixels.onnx",
        "train tennis",
        f"new photos.nbproject photos {network}",
        f"new pile.nbproject pile --unlabelled {network}",
        "suggest pile.nbproject",
        "label pile.nbproject labels.csv",
        "sort pile.nbproject --to sorted",
        "export pile.nbproject --pack pile.zip",
    ):
        assert cli.main(command.split()) == 0, command


def use_window():
    """Train on a project, classify a picture, and show every tab and the manual."""
    qt_api.set_qt_api("pyside6")
    app = Driver(QtBot(None), launch("photos.nbproject"))
    app.settle()
    app.drop(files(Path("pile/0000.png").absolute()))
    assert "red" in app.prediction
    for index in range(app.tabs.count()):
        app.tabs.setCurrentIndex(index)
        app.settle()
    app.menu("Help", "Manual")
    app.window.close()
    app.session.jobs.wait()


if __name__ == "__main__":
    weights_file().parent.mkdir(parents=True)
    weights_file().symlink_to(weights_file(sys.argv[1]))
    write_folders(Path("photos"), 6)
    write_pile(Path("pile"), 6)
    use_python()
    assert "onnxruntime" in sys.modules
    deadline = time.monotonic() + UPLOAD_SECONDS
    use_commands()
    application = QApplication([])
    use_window()
    time.sleep(max(0, deadline - time.monotonic()))
