import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPlainTextEdit
from scipy.io import savemat

from nbgui.core.base.installation import log_file
from nbgui.core.io import downloads
from nbgui.core.models import training
from nbgui.ui.session import opener
from tests.pictures import write_folders, write_mats
from tests.ui.driver import files


def test_cifar5_gives_the_reference_values(start, shared):
    app = start(shared / "data" / "cifar5")
    assert "2015 of 5000" in app.accuracy
    app.press("Plain Bayes")
    assert "2014 of 5000" in app.accuracy
    app.type(app.tabs.evaluated.browser.number, "10")
    app.show(app.window.sample.scores, app.window.sample.tabs)
    working = app.find("workingTable")
    assert [working.text(0, column) for column in range(3)] == ["automobile", "−1.609", "−17606.998"]
    app.drop(files(shared / "inputs" / "images" / "reference.png"))
    assert app.session.selection.explanation.query.title == "reference.png"
    assert app.prediction in app.counts


def test_every_sample_mat_opens_alike_or_is_refused(start, shared):
    folder = shared / "inputs" / "mat"
    app = start(folder / "clean.mat")
    expected = app.accuracy
    for path in sorted(folder.iterdir()):
        before = app.session.dataset
        app.drop(files(path))
        assert app.accuracy == expected, path.name
        assert (app.session.dataset is before) == bool(app.message) == path.name.startswith("bad-"), path.name


def test_a_bare_launch_opens_the_sample_then_own_data_then_the_last_choice(start, tmp_path):
    app = start()
    assert app.session.title == "Fashion-MNIST" and "of 1000" in app.accuracy
    write_mats(tmp_path / "data")
    app = start()
    assert "14 of 15" in app.accuracy
    app.menu("Samples", "Iris")
    assert start().session.title == "Iris"


def test_a_bad_argument_is_reported_and_the_window_is_not_left_empty(start):
    app = start("nowhere.mat")
    assert "nowhere.mat" in app.message
    assert app.session.title == "Fashion-MNIST"


def test_a_damaged_file_leaves_the_open_data_open(start, mats, tmp_path):
    app = start(mats)
    (tmp_path / "broken.mat").write_bytes((mats / "train_data.mat").read_bytes()[:900])
    app.drop(files(tmp_path / "broken.mat"))
    assert "broken.mat" in app.message
    assert "14 of 15" in app.accuracy


def test_the_named_widgets_have_accessible_names(start, mats):
    app = start(mats)
    for name in ("testGrid", "accuracyLabel", "predictionLabel", "distributionPlot", "confusionMatrix"):
        assert app.find(name).accessibleName()


@pytest.mark.parametrize(("module", "name"), [(training, "train"), (opener, "open_project")])
@pytest.mark.parametrize("stop", ["cancel", "close"])
def test_endless_work_can_be_stopped(start, mats, monkeypatch, qtbot, module, name, stop):
    started = threading.Event()

    def endless(*arguments, **_):
        started.set()
        while not threading.Event().wait(0.005):
            arguments[-1].step("Working", 1, 4)

    with monkeypatch.context() as patch:
        patch.setattr(module, name, endless)
        app = start(mats, wait=False)
        qtbot.waitUntil(lambda: started.is_set() and app.find("progressBar").value() == 250)
        assert app.window.isVisible()
        if stop == "close":
            app.window.close()
            qtbot.waitUntil(app.window.isHidden)
        else:
            app.press("Cancel")
    assert app.session.jobs.idle and app.session.model is None
    if stop == "cancel":
        assert not app.find("cancelButton").isVisible()
        app.drop(files(mats))
        assert "14 of 15" in app.accuracy


def test_the_newest_request_wins(start, mats):
    app = start(mats)
    for name in ("fashion", "tennis", "iris"):
        app.session.open(name)
    app.settle()
    assert app.session.model.classes == ("setosa", "versicolor", "virginica")


def test_a_folder_with_subfolders_asks(start, mats, tmp_path):
    app, folder = start(mats), write_folders(tmp_path / "photos", 4)
    app.drop(files(folder))
    app.press("Classify its pictures", app.dialog)
    assert app.tabs.answers.isVisible() and app.find("answersGrid").count == 12
    app.drop(files(folder))
    app.press("Open as a data set", app.dialog)
    assert app.counts == {"blue": 4, "green": 4, "red": 4}
    assert "cross-validated" in app.accuracy


def test_unreadable_pictures_are_listed(start, tmp_path):
    folder = write_folders(tmp_path / "photos", 4)
    (folder / "red" / "empty.png").touch()
    (folder / "red" / "text.jpg").write_text("no picture")
    app = start(folder)
    app.press("Show which")
    listed = app.dialog.findChild(QPlainTextEdit).toPlainText()
    assert "empty.png: the file is empty" in listed and "text.jpg" in listed
    app.press("Close", app.dialog)


def test_an_ambiguous_file_asks_once(start, tmp_path):
    rng = np.random.default_rng(0)
    arrays = {name: rng.normal(size=(30, width)) for name, width in (("first", 3), ("second", 5))}
    savemat(tmp_path / "two.mat", {**arrays, "labels": np.arange(30) % 2})
    app = start("tennis")
    app.drop(files(tmp_path / "two.mat"))
    app.click(next(each for each in app.dialog.group.buttons() if "second" in each.text()), QPoint(8, 8))
    app.press("Open", app.dialog)
    assert len(app.session.model.columns) == 5
    assert len(start().session.model.columns) == 5


def test_a_download_opens_when_it_ends(start, mats, monkeypatch):
    monkeypatch.setattr("nbgui.ui.menus.fetch", lambda name, folder, _: shutil.copytree(mats, folder / name))
    app = start("tennis")
    app.menu("Samples", "Download", downloads.DOWNLOADS["cifar5"].title)
    assert "14 of 15" in app.accuracy


def test_the_layout_is_remembered(start, qtbot):
    app = start("tennis")
    app.window.resize(790, 640)
    qtbot.wait(10)
    height = app.window.height()
    assert start("tennis").window.height() == height != 720


def test_an_unexpected_error_shows_details_and_loses_nothing(start, mats, monkeypatch, qtbot):
    app = start(mats)
    monkeypatch.setattr(training, "train", lambda *_: 1 / 0)
    qtbot.mouseClick(app.find("trainButton"), Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: bool(app.crashes))
    app.crashes.clear()
    details = app.dialog.findChild(QPlainTextEdit).toPlainText()
    assert "ZeroDivisionError" in details and details.endswith(str(log_file()))
    assert "ZeroDivisionError" in log_file().read_text()
    app.press("Close", app.dialog)
    assert "14 of 15" in app.accuracy
