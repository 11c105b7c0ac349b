"""The settings panel, the advice banner, the questions about weights, and Export → ONNX."""

import shutil

import onnxruntime
import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from nbgui.core.features import pretrained
from nbgui.core.features.networks import NETWORKS
from nbgui.core.features.weights import weights_file
from nbgui.ui.prompts import ask_for_pile_weights
from tests.models.making import files, stripes


@pytest.fixture
def weak(tmp_path):
    """Two folders of pictures that no features can tell apart."""
    (folder := tmp_path / "noise").mkdir()
    for seed, name in enumerate("ab"):
        files(folder / name, stripes((8,), seed=seed, noise=80)[0])
    return folder


def test_the_larger_network_says_its_size_and_time_and_asks_before_it_downloads(start, mats, home):
    app = start(mats)
    app.choose(app.find("featuresChoice"), "Larger network")
    assert "346 MB to download, then " in app.window.settings.about.text()
    app.click(app.find("trainButton"))
    assert "dinov2-base" in app.dialog.text() and "346 MB" in app.dialog.text()
    app.press("Cancel", app.dialog)
    assert not list(home.rglob("*.safetensors"))
    app.choose(app.find("featuresChoice"), "Pixels")
    assert app.session.up_to_date and app.session.settings.network is None


def test_download_and_train_keeps_the_size_and_the_download_is_no_longer_mentioned(start, weak, weights, monkeypatch):
    def download(*_):
        weights_file().parent.mkdir(parents=True)
        shutil.copy(weights_file(weights), weights_file())

    monkeypatch.setattr(pretrained, "download_weights", download)
    app = start(weak)
    panel = app.window.settings
    app.click(panel.advanced_button)
    app.type(panel.size_box, "28")
    app.click(app.find("trainButton"))
    app.press("Download (88 MB) and train", app.window.advice)
    assert (app.session.model.settings.features, app.session.model.frame.height) == ("pretrained", 28)
    assert panel.size_box.value() == 28 and "MB" not in panel.about.text()


def test_the_panel_stays_still_whatever_it_says(start, mats):
    app = start(mats)
    panel, seen = app.window.settings, set()
    for title in ("Pretrained network", "Larger network", "Pixels", "Automatic"):
        app.choose(panel.features, title)
        seen.add((panel.about.text(), panel.train_button.mapTo(app.window, QPoint()).y()))
    assert len(seen) == 4 and len({top for _, top in seen}) == 1


def test_the_likelihood_reaches_the_model_and_outlasts_a_change_of_features(start, mats):
    app = start(mats)
    panel = app.window.settings
    app.click(panel.advanced_button)
    app.choose(panel.choices["likelihood"], "Smoothed histograms")
    assert app.session.model.classifier.curves.name == "kernel"
    app.choose(panel.features, "Edges and colours")
    assert app.session.settings.likelihood == "kernel"


def test_the_first_launch_offers_better_features_until_they_are_declined(start):
    app = start()
    assert "Edges and colours" in app.find("adviceLabel").text() and app.window.advice.button.isVisible()
    app.click(app.window.advice.close_button)
    app.press("Plain Bayes")
    assert app.session.up_to_date and not app.window.advice.isVisible()


def test_export_as_onnx_writes_a_pixel_model_and_refuses_another(start, mats, tmp_path, answer_dialogs):
    app = start(mats)
    answer_dialogs(path := tmp_path / "model.onnx")
    app.menu("File", "Export", "Model as ONNX")
    assert onnxruntime.InferenceSession(path).get_outputs()[0].shape == ["N", len(app.session.classes)]
    path.unlink()
    app.choose(app.find("featuresChoice"), "Edges and colours")
    app.click(app.find("trainButton"))
    app.menu("File", "Export", "Model as ONNX")
    assert "“pixels” or “pretrained”" in app.message and not path.exists()


@pytest.mark.parametrize(("answer", "expected"), [("Download", True), ("Sort without it", False)])
def test_the_question_about_a_piles_network_gives_the_users_answer(qtbot, answer, expected):
    def click():
        next(each for each in QApplication.activeModalWidget().buttons() if each.text() == answer).click()

    qtbot.addWidget(parent := QWidget())
    QTimer.singleShot(0, click)
    assert ask_for_pile_weights(parent, NETWORKS["small"]) is expected
