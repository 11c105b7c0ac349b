"""Naming a pile's classes and searching it by words, in the window."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from nbgui.core import Settings, load_model, new_project, sort_pile
from tests.pictures import write_picture, write_pile
from tests.tiny_siglip import colour_words, downloads  # noqa: F401
from tests.ui.driver import files
from tests.ui.test_pile import CTRL, Key, Sorter


@pytest.fixture
def path(colour_words, tmp_path):  # noqa: F811
    pile = write_pile(tmp_path / "pile", 12)
    new_project(path := tmp_path / "p.nbproject", pile, settings=Settings(features="pixels", size=8))
    return path


def name(app, text, go="Download and go on"):
    app.press("Name the classes…")
    app.dialog.lines.setPlainText(text)
    app.press(go, app.dialog)


def guesses(sorter):
    return [sorter.app.session.classes[label] for label in sorter.pile.predictions.answers]


def test_names_give_lasting_guesses_and_a_model(start, path, colour_words, answer_dialogs, tmp_path):  # noqa: F811
    sorter = Sorter(app := start(path))
    app.press("Name the classes…")
    app.press("Cancel", app.dialog)
    assert not colour_words
    name(app, "red\n\ngreen = grass\nblue")
    assert guesses(sorter) == [*map(sorter.truth, range(36))] and sorter.labelled == 0
    assert "unmeasured" in app.find("estimateLabel").text() and sorter.caption(0)[0].endswith("?")
    app.qtbot.waitUntil(lambda: app.session.model is not None, timeout=30_000)
    app.settle()
    for tab in filter(app.tabs.isTabVisible, range(app.tabs.count())):
        app.show(app.tabs.widget(tab))
    app.show(app.tabs.distributions)
    app.drop(files(write_picture(tmp_path / "new.png", "blue", 555)), "Classify")
    assert "blue" in app.prediction
    answer_dialogs(tmp_path / "m.nbmodel")
    app.menu("File", "Save model")
    assert load_model(tmp_path / "m.nbmodel").classes == ("red", "green", "blue")

    sorter = Sorter(app := start(path))
    app.show(sorter.panel)
    confidence = [each["confidence"] for each in sort_pile(path).records()]
    np.testing.assert_allclose(sorter.pile.predictions.confidence, confidence, rtol=1e-4)
    for _ in range(5):
        sorter.press(Key.Key_Return)
    assert sorter.labelled == 5 and "unmeasured" not in app.find("estimateLabel").text()


def test_words_are_changed_refused_and_undone(start, path):
    sorter = Sorter(app := start(path))
    name(app, "red\nother = green")
    app.press("Name the classes…")
    assert app.dialog.lines.toPlainText() == "red\nother = green\n"
    app.dialog.lines.setPlainText("= blue")
    app.press("Use the words", app.dialog)
    assert "needs a name" in app.dialog.refusal.text()
    app.dialog.lines.setPlainText("red = green\nother = red")
    app.press("Use the words", app.dialog)
    assert guesses(sorter)[0] == "other"
    app.shortcut(Key.Key_Z)
    assert guesses(sorter)[0] == "red"
    app.shortcut(Key.Key_Z)
    assert not app.session.classes and not sorter.pile.predictions.by_model.any()


def test_a_search_asks_once_and_leads_into_find(start, path, colour_words):  # noqa: F811
    sorter = Sorter(app := start(path))
    sorter.press(Key.Key_K, CTRL)
    assert QApplication.focusWidget() is app.find("searchBox")
    sorter.write("2 skys")
    assert "download" in app.dialog.text() and not colour_words and sorter.labelled == 0
    app.press("Download and go on", app.dialog)
    assert sorter.panel.view is sorter.panel.find_view and {*map(sorter.truth, sorter.grid.rows)} == {"blue"}
    app.key(sorter.grid, Key.Key_Y)
    assert app.session.classes == ("2 skys",) and sorter.labelled == 1
    app.type(app.find("searchBox"), "grass")
    assert {*map(sorter.truth, sorter.grid.rows)} == {"green"} and sorter.labelled == 1


def test_pictures_that_fit_no_name_are_listed_first(start, path):
    sorter = Sorter(app := start(path))
    name(app, "red\ngreen")
    sorter.panel.show_view("by_class")
    app.choose(sorter.panel.by_class.choice, "Fitting none of the names")
    assert {*map(sorter.truth, sorter.grid.rows[:12])} == {"blue"}
