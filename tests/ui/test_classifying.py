import base64
import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QSpinBox

from tests.pictures import picture, write_picture, write_pictures
from tests.ui.driver import files


@pytest.mark.parametrize("route", ["file", "zone", "image", "bytes", "data address", "paste", "button"])
def test_every_route_gives_the_model_the_same_pixels(start, mats, tmp_path, answer_dialogs, route):
    app, path, mime = start(mats), write_picture(tmp_path / "new.png", "blue", 77), QMimeData()
    if route in ("file", "zone"):
        app.drop(files(path), "Classify" if route == "zone" else None)
    elif route == "paste":
        QApplication.clipboard().setImage(QImage(str(path)))
        app.shortcut(Qt.Key.Key_V)
    elif route == "button":
        answer_dialogs(path)
        app.press("Classify…")
    else:
        if route == "image":
            mime.setImageData(QImage(str(path)))
        elif route == "bytes":
            mime.setData("image/png", path.read_bytes())
        else:
            mime.setUrls([QUrl("data:image/png;base64," + base64.b64encode(path.read_bytes()).decode())])
        app.drop(mime)
    assert app.prediction == "blue"
    assert np.array_equal(app.session.selection.explanation.seen.pixels, picture("blue", 77))


def test_a_web_address_is_not_fetched(start, mats):
    app, mime = start(mats), QMimeData()
    mime.setUrls([QUrl("https://example.invalid/cat.png")])
    app.drop(mime)
    assert "Copy or save" in app.message


def test_a_bad_picture_keeps_the_last_answer(start, mats, tmp_path):
    app = start(mats)
    (tmp_path / "empty.png").touch()
    app.drop(files(tmp_path / "empty.png"))
    assert "empty" in app.message and app.prediction == "red"


def test_a_picture_dropped_before_training_ends_is_classified(start, mats, tmp_path):
    app = start(mats, wait=False)
    app.drop(files(write_picture(tmp_path / "early.png", "green")))
    assert app.prediction == "green"


def test_a_shop_photo_is_inverted_until_the_switch_says_no(start, tmp_path):
    app = start("fashion")
    test = app.session.dataset.test
    row = int(np.flatnonzero((test.labels == 1) & (app.session.run.predictions.labels == 1))[0])
    original = test.source.view(row, 28)
    Image.fromarray(255 - original[..., 0]).save(tmp_path / "shop.png")
    app.drop(files(tmp_path / "shop.png"))
    assert app.prediction == app.session.classes[1] and app.find("invertSwitch").isChecked()
    app.click(app.find("invertSwitch"))
    assert np.array_equal(app.session.selection.explanation.seen.pixels, 255 - original)


def test_crop_or_pad(start, mats, tmp_path):
    wide = picture("red", shape=(16, 64))
    wide[:, 24:40] = picture("blue")
    Image.fromarray(wide).save(tmp_path / "wide.png")
    app = start(mats)
    app.drop(files(tmp_path / "wide.png"))
    assert app.prediction == "blue"
    app.choose(app.window.sample.pictures.fit, "Pad to fit")
    assert app.prediction == "red"


def test_noise_looks_like_no_class(start, tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (28, 28), np.uint8)).save(tmp_path / "noise.png")
    app = start("fashion")
    app.drop(files(tmp_path / "noise.png"))
    assert "none of my classes" in app.window.sample.caution.text()


def test_the_sample_pictures_give_answers_or_reasons(start, shared):
    app = start(shared / "inputs" / "mat" / "clean.mat")
    app.drop(files(shared / "inputs" / "images"))
    assert app.find("answersGrid").count == 12 and "Skipped 2" in app.message


def test_many_pictures_are_filtered_exported_and_sorted(start, mats, tmp_path, answer_dialogs):
    inbox = tmp_path / "inbox"
    write_pictures(inbox, "red", 3, 50)
    write_pictures(inbox, "blue", 2, 50)
    app = start(mats)
    app.drop(files(inbox))
    browser = app.tabs.answers.browser
    app.choose(browser.predicted, "Predicted: blue")
    assert browser.grid.count == 2 and browser.grid.tiles.captions(0)[-1].text == "blue50.png"

    answer_dialogs(tmp_path / "answers.csv")
    app.press("Export CSV…")
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["blue"] * 2 + ["red"] * 3

    for least, folders in (("0", {"blue": 2, "red": 3}), ("100", {"Unsure": 5})):
        answer_dialogs(target := tmp_path / f"sorted{least}")
        app.press("Sort into folders…")
        app.type(app.dialog.findChild(QSpinBox), least, enter=False)
        app.sort_into_chosen_folder()
        assert {folder.name: len(list(folder.iterdir())) for folder in target.iterdir()} == folders
    assert len(list(inbox.iterdir())) == 5


def test_a_saved_model_works_without_its_data(start, mats, tmp_path, answer_dialogs):
    app = start(mats)
    answer_dialogs(tmp_path / "colours.nbmodel")
    app.press("Save model")
    for file in mats.iterdir():
        file.unlink()
    app = start("tennis")
    app.menu("File", "Open recent", "colours.nbmodel")
    app.drop(files(write_picture(tmp_path / "new.png", "green", 5)))
    plot = app.find("distributionPlot")
    assert app.prediction == "green" and plot.isVisible()
    assert len(plot.chart.mean) == 3 and plot.chart.histograms is None and plot.value is not None


def test_the_report_exports(start, mats, tmp_path, answer_dialogs):
    app = start(mats)
    answer_dialogs(tmp_path / "report.html")
    app.menu("File", "Export", "Report")
    assert "14 of 15" in (tmp_path / "report.html").read_text("utf-8")


def test_saving_a_model_moves_no_tab_and_leaves_the_data_for_the_next_launch(start, mats, tmp_path, answer_dialogs):
    app = start(mats)
    place = app.tabs.mapTo(app.window, QPoint())
    answer_dialogs(tmp_path / "colours.nbmodel")
    app.press("Save model")
    assert "Saved" in app.message and app.tabs.mapTo(app.window, QPoint()) == place
    assert "14 of 15" in start().accuracy
