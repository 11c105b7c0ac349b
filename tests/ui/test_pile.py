"""Sorting a pile in the window."""

import csv
import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from nbgui.core import Settings, load_model, new_project
from nbgui.core.pile.features import PileFeatures
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED
from tests.pictures import COLOURS, colour_of, write_folders, write_pile
from tests.ui.driver import LEFT, PLAIN

Key, ALT, CTRL = Qt.Key, Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def pile(tmp_path):
    return write_pile(tmp_path / "pile", 30)


class Sorter:
    """A user at the keyboard: each key goes to whatever has the focus."""

    def __init__(self, app):
        self.app, self.pile, self.panel, self.grid = app, app.session.pile, app.tabs.pile, app.find("pileGrid")
        app.window.activateWindow()
        app.qtbot.waitUntil(app.window.isActiveWindow)

    def press(self, key, modifier=PLAIN, wait=True):
        self.app.qtbot.keyClick(QApplication.focusWidget(), key, modifier)
        if wait:
            self.app.settle()

    def write(self, text):
        for letter in text:
            self.press(letter, wait=False)
        self.press(Key.Key_Return)

    def truth(self, row):
        return colour_of(self.pile.pictures.name(row))

    def label_truly(self, wait=True):
        name, classes = self.truth(self.grid.row), self.app.session.classes
        if name in classes and self.panel.view is not self.panel.groups:
            self.press(str(classes.index(name) + 1), wait=wait)
        else:
            self.write(name)

    def name_the_classes(self):
        for _ in range(50):
            if len(self.app.session.classes) < len(COLOURS):
                self.label_truly()

    @property
    def labelled(self):
        return int(np.count_nonzero(self.pile.labels != UNLABELLED))

    def caption(self, position):
        return [cell.text for cell in self.grid.tiles.captions(position)]


@pytest.fixture
def sorter(start, pile):
    """A user at a pile whose features are pixels, which are the quickest."""
    new_project(path := pile.with_suffix(".nbproject"), pile, settings=Settings(features="pixels", size=8))
    return Sorter(start(path))


def test_a_pile_is_sorted_by_keyboard_with_a_restart_halfway(start, pile, tmp_path, answer_dialogs):
    user = Sorter(app := start(pile))
    assert app.tabs.currentWidget() is user.panel and app.find("estimateLabel").text() == "0 of 90 labelled by you"
    user.name_the_classes()
    user.press(Key.Key_2, ALT)
    for _ in range(3):
        user.press(Key.Key_Return)
    labels = user.pile.labels.tolist()

    user = Sorter(app := start())
    assert user.pile.labels.tolist() == labels and user.panel.view is user.panel.suggested
    assert not app.find("accuracyLabel").isVisible() and "right" not in app.find("estimateLabel").text()
    before = user.labelled
    user.press(Key.Key_5, ALT)
    user.press(Key.Key_Return)
    drawn = user.grid.count
    for _ in range(drawn):
        user.label_truly(wait=False)
    app.settle()
    assert user.labelled == before + drawn
    assert re.search(rf"of the rest right \(\d+–100%, from {drawn} checked\)", app.find("estimateLabel").text())

    answer_dialogs(tmp_path / "answers.csv")
    user.press(Key.Key_Return, CTRL)
    app.press("Export CSV…", app.dialog)
    rows = list(csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 90 and all(row["label"] == colour_of(row["input"]) for row in rows)
    assert sum(row["source"] == "user" for row in rows) == user.labelled < 90

    answer_dialogs(tmp_path / "sorted")
    app.press("Finish…")
    app.press("Sort into folders…", app.dialog)
    app.sort_into_chosen_folder()
    assert {each.name: len(list(each.iterdir())) for each in (tmp_path / "sorted").iterdir()} == dict.fromkeys(
        COLOURS, 30
    )

    answer_dialogs(tmp_path / "pile.nbmodel")
    app.press("Finish…")
    app.press("Save the model…", app.dialog)
    model = load_model(tmp_path / "pile.nbmodel")
    assert set(model.classes) == set(COLOURS)


def test_the_question_about_the_network_is_asked_once(start, pile):
    asked = []

    def decline():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            box.reject()

    timer = QTimer(interval=10)
    timer.timeout.connect(decline)
    timer.start()
    for _ in range(2):
        app = start(pile, network_declined=False)
        assert len(asked) == 1 and app.session.pile.measuring.finished
    timer.stop()


def test_labelling_starts_before_the_features_are_there(start, pile, monkeypatch):
    go, begin = threading.Event(), PileFeatures.start
    monkeypatch.setattr(PileFeatures, "start", lambda *given: go.wait(30) and begin(*given))
    app = start(pile, wait=False)
    app.qtbot.waitUntil(lambda: app.session.pile.measuring.running, timeout=30_000)
    user = Sorter(app)
    shown = user.grid.rows.tolist()
    for key in (*"blue", Key.Key_Return, "1", Key.Key_Return):
        user.press(key, wait=False)
    assert len(shown) == 90 and user.labelled == 2
    go.set()
    app.settle()
    assert user.grid.rows.tolist() == shown and user.grid.current == 2
    app.press("Show the groups")
    assert user.grid.count < 90


def test_cancelled_measuring_can_go_on(start, pile, monkeypatch):
    go, begin = threading.Event(), PileFeatures.start
    monkeypatch.setattr(PileFeatures, "start", lambda *given: go.wait(30) and begin(*given))
    app = start(pile, wait=False)
    app.qtbot.waitUntil(lambda: app.session.pile.measuring.running, timeout=30_000)
    app.session.jobs.cancel_titled()
    go.set()
    app.settle()
    assert not app.session.pile.measuring.finished
    app.press("Go on measuring")
    assert app.session.pile.measuring.finished


def test_a_named_group_labels_only_what_is_selected_and_undo_goes_back_to_it(sorter):
    group, typical = sorter.grid.rows.tolist(), sorter.grid.selected_rows.tolist()
    sorter.write("mine")
    assert np.flatnonzero(sorter.pile.labels == 0).tolist() == sorted(typical) and len(typical) < len(group)
    assert sorter.grid.rows.tolist() != group
    sorter.press(Key.Key_Backspace)
    assert sorter.labelled == 0 and sorter.grid.rows.tolist() == group
    sorter.press(Key.Key_A, CTRL)
    sorter.write("1")
    assert np.flatnonzero(sorter.pile.labels == 0).tolist() == sorted(group)


def test_tiles_stay_in_place_while_the_model_follows(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_2, ALT)
    for position in range(14):
        shown, predictions = sorter.grid.rows.tolist(), sorter.pile.predictions
        assert sorter.grid.current == position and sorter.caption(position)[0].endswith("?")
        sorter.label_truly()
        assert sorter.grid.rows[: len(shown)].tolist() == shown and sorter.pile.predictions is not predictions
        assert sorter.caption(position) == [sorter.truth(shown[position])]


def test_enter_accepts_the_prediction_that_was_shown_even_if_the_model_has_moved_on(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_2, ALT)
    row, shown = sorter.grid.row, sorter.grid.predicted_label(sorter.grid.row)
    alike = [each for each in range(90) if each != row and sorter.truth(each) == sorter.truth(row)]
    other = sorter.app.session.teaching.add_class("other")
    sorter.app.session.teaching.label(alike, other)
    sorter.app.settle()
    assert sorter.pile.predictions.answers[row] == other != shown
    sorter.press(Key.Key_Return)
    assert sorter.pile.labels[row] == shown


def test_skip_none_of_these_and_undo(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_2, ALT)
    first, second = sorter.grid.rows[:2]
    sorter.press(".")
    sorter.press("0")
    assert sorter.pile.labels[[first, second]].tolist() == [UNLABELLED, NONE_OF_THESE] and sorter.grid.current == 2
    sorter.press(Key.Key_Z, CTRL)
    assert sorter.pile.labels[second] == UNLABELLED and sorter.grid.row == second


def test_the_keys_work_in_the_large_view_and_past_an_input_method(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_2, ALT)
    assert not sorter.grid.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    sorter.press(Key.Key_Space)
    before = sorter.labelled
    sorter.label_truly()
    assert sorter.labelled == before + 1 and sorter.grid.large.hasFocus() and sorter.grid.current == 1
    assert not sorter.grid.large.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    sorter.press("/")
    field = QApplication.focusWidget()
    assert field is sorter.app.find("classFinder") and not field.text()
    assert field.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)


def test_typing_finds_a_class_beyond_the_ninth(sorter):
    for name in [*"abcdefghi", "cardboard", "Postcard"]:
        sorter.app.session.teaching.add_class(name)
    sorter.press(Key.Key_2, ALT)
    rows = sorter.grid.rows[:3]
    sorter.write("CARD")
    sorter.write("tc")
    for key in (*"card", Key.Key_Up):
        sorter.press(key, wait=False)
    sorter.press(Key.Key_Return)
    assert [sorter.app.session.classes[label] for label in sorter.pile.labels[rows]] == [
        "cardboard",
        "Postcard",
        "card",
    ]


def test_a_drawn_picture_shows_no_prediction_anywhere(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_5, ALT)
    sorter.press(Key.Key_Return)
    drawn, before = set(sorter.grid.rows.tolist()), sorter.labelled
    sorter.press(Key.Key_Return)
    assert sorter.labelled == before and not sorter.caption(0) and not sorter.panel.current.chooser.probabilities
    assert not sorter.panel.current.evidence_switch.isEnabled()
    for view in (Key.Key_2, Key.Key_3):
        sorter.press(view, ALT)
        assert sorter.grid.count and not drawn & set(sorter.grid.rows.tolist())


def test_a_class_is_reviewed_least_sure_first_and_counted_in_two_parts(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_3, ALT)
    rows, own = sorter.grid.rows, int((sorter.pile.labels == 0).sum())
    assert {sorter.truth(row) for row in rows} == {sorter.app.session.classes[0]}
    assert (np.diff(sorter.pile.predictions.confidence[rows]) >= 0).all() and (
        sorter.pile.labels[rows[-own:]] == 0
    ).all()
    sorter.press(Key.Key_PageDown, CTRL)
    assert {sorter.truth(row) for row in sorter.grid.rows} == {sorter.app.session.classes[1]}
    assert sorter.app.find("classList").text(0, 1) == f"{own} + {30 - own}"


def test_the_lasso_selects_what_it_circles(sorter):
    sorter.press(Key.Key_4, ALT)
    canvas, qtbot = sorter.app.find("pileMap"), sorter.app.qtbot
    red = [row for row in range(90) if sorter.truth(row) == "red"]
    spot = canvas.to_screen.map(QPointF(*canvas.map.coordinates[red[0]].tolist())).toPoint()
    qtbot.mouseMove(canvas, spot)
    assert sorter.truth(canvas.hovered) == "red"
    (left, top), (right, bottom) = canvas.map.coordinates[red].min(0) - 0.01, canvas.map.coordinates[red].max(0) + 0.01
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    points = [canvas.to_screen.map(QPointF(float(x), float(y))).toPoint() for x, y in corners]
    qtbot.mousePress(canvas, LEFT, PLAIN, points[0])
    for point in points[1:]:
        qtbot.mouseMove(canvas, point)
    qtbot.mouseRelease(canvas, LEFT, PLAIN, points[-1])
    sorter.write("red")
    assert np.flatnonzero(sorter.pile.labels == 0).tolist() == red


def test_the_pile_has_an_ordinary_model_with_exact_evidence(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_2, ALT)
    sorter.app.qtbot.waitUntil(sorter.panel.current.evidence_switch.isEnabled, timeout=30_000)
    sorter.app.press("Show the evidence")
    selection = sorter.app.session.selection
    found = selection.picture.evidence
    assert selection.query.row == sorter.grid.row and sorter.panel.current.evidence_panel.isVisible()
    assert selection.explanation.model.classes[found.label] == sorter.truth(sorter.grid.row)
    assert found.baseline + found.evidence.sum() == pytest.approx(found.log_odds, rel=1e-4)


def test_merging_classes_leaves_no_prediction_under_an_old_number(sorter):
    sorter.name_the_classes()
    sorter.press(Key.Key_2, ALT)
    sorter.app.session.teaching.merge([0], 2)
    sorter.app.window.grab()
    sorter.app.settle()
    assert len(sorter.app.session.classes) == 2 and set(sorter.pile.predictions.answers.tolist()) == {0, 1}


def test_pictures_added_to_labelled_data_are_sorted_beside_its_own_accuracy(start, tmp_path):
    app = start(write_folders(tmp_path / "known", 10))
    assert not app.tabs.isTabVisible(app.tabs.indexOf(app.tabs.pile))
    app.session.teaching.add_unlabelled([write_pile(tmp_path / "new", 4, ["red"], first=100)])
    app.settle()
    app.show(app.tabs.pile)
    user = Sorter(app)
    user.press(Key.Key_2, ALT)
    assert [user.caption(position)[0] for position in range(user.grid.count)] == ["red?"] * 4 and app.accuracy


def test_three_pictures_and_a_broken_one(start, tmp_path):
    (write_pile(tmp_path / "few", 3, ["red"]) / "0999.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    user = Sorter(app := start(tmp_path / "few"))
    for view in (Key.Key_4, Key.Key_3, Key.Key_2):
        user.press(view, ALT)
    for _ in range(4):
        user.write("red")
    assert user.labelled == 3 and "nothing left" in user.panel.suggested.hint.text()
    app.press("Finish…")
    app.press("Spot check", app.dialog)
    assert user.panel.view is user.panel.check


def test_a_folder_that_was_classified_is_one_click_from_being_a_pile(start, mats, pile):
    app = start(mats)
    app.session.answering.classify([pile])
    app.settle()
    app.click(app.tabs.answers.pile_button)
    app.settle()
    assert app.session.is_pile and app.tabs.currentWidget() is app.tabs.pile
    assert len(app.session.pile.pictures) == len(list(pile.iterdir()))
