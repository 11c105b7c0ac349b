import json
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QInputDialog

from nbgui.core.models import training
from nbgui.ui.session import trainer
from tests.pictures import write_folders, write_picture, write_pictures
from tests.ui.driver import files

Key, Modifier = Qt.Key, Qt.KeyboardModifier


@pytest.fixture
def empty(start, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Mine", True))
    app = start("tennis")
    app.menu("File", "New")
    return app


def edit_classes(app, *titles):
    menu = app.window.classes.menu
    menu.aboutToShow.emit()
    for title in titles:
        item = next(each for each in menu.actions() if each.text() == title)
        menu = item.menu()
    item.trigger()
    app.settle()


def test_teach_by_drops_save_and_predict_in_a_fresh_process(empty, tmp_path, answer_dialogs):
    app = empty
    write_pictures(tmp_path / "cherries", "red", 5)
    app.drop(files(tmp_path / "cherries"), "New class")
    app.drop(files(*write_pictures(tmp_path / "loose", "blue", 3)), "New class")
    app.drop(files(*write_pictures(tmp_path / "loose", "blue", 2, first=3)), "Add to Class 1")
    assert app.counts == {"cherries": 5, "Class 1": 5}
    app.drop(files(query := write_picture(tmp_path / "query.png", "red", 99)))
    assert app.prediction == "cherries"
    answer_dialogs(model := tmp_path / "mine.nbmodel")
    app.shortcut(Key.Key_S)

    command = [sys.executable, "-m", "nbgui", "predict", model, query, "--json"]
    (answer,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    shown = app.session.selection.explanation.predictions.probabilities[0]
    assert list(answer["probabilities"].values()) == pytest.approx(shown, rel=1e-4)


def test_every_folder_dropped_among_the_training_pictures_becomes_a_class(empty, tmp_path):
    app = empty
    for colour in ("red", "green", "blue"):
        write_pictures(tmp_path / colour, colour, 3)
        app.drop(files(tmp_path / colour), "Make a new class")
    assert app.counts == {"red": 3, "green": 3, "blue": 3}
    app.drop(files(tmp_path / "red"), "Classify")
    assert app.tabs.currentWidget() is app.tabs.answers


def test_what_was_taught_is_there_after_a_restart_less_what_has_gone(empty, start, tmp_path, home):
    app = empty
    app.press("Add class")
    app.type(app.find("classNameEditor"), "warm")
    reds = write_pictures(tmp_path / "red", "red", 4)
    app.drop(files(*reds), "Add to warm")
    pasted = QMimeData()
    pasted.setImageData(QImage(str(write_picture(tmp_path / "paste.png", "blue"))))
    app.drop(pasted, "New class")
    reds[0].unlink()
    shutil.rmtree(home / "cache")
    app = start()
    assert app.counts == {"warm": 3, "Class 1": 1}
    assert app.session.project.missing == (str(reds[0].resolve()),)


def test_a_rename_needs_no_training_and_is_remembered(start, mats, monkeypatch):
    app = start(mats)
    with monkeypatch.context() as patch:
        patch.setattr(training, "train", None)
        app.click_cell(app.find("classList"), 0)
        app.key(app.find("classList"), Key.Key_F2)
        app.type(app.find("classNameEditor"), "cherry")
        assert app.prediction == "cherry" and app.window.sample.verdict.text() == "✓ right"
        app.key(app.find("classList"), Key.Key_F2)
        app.type(app.find("classNameEditor"), "Green")
        assert "already" in app.message
    assert list(start(mats / "test_data.mat").counts) == ["cherry", "green", "blue"]


def test_move_remove_merge_and_undo_leave_the_files_alone(start, tmp_path):
    folder = write_folders(tmp_path / "photos", 6)
    before = {path: path.read_bytes() for path in folder.rglob("*.png")}
    app = start(folder)
    app.show(app.tabs.training)
    grid, history = app.find("trainingGrid"), [app.counts]
    app.click_sample(grid, 0)
    app.click_sample(grid, 1, Modifier.ShiftModifier)
    app.drop(grid.dragged(), "Move to red")
    history.append(app.counts)
    app.click_sample(grid, 7)
    app.key(grid, Key.Key_Delete)
    history.append(app.counts)
    app.click_cell(app.find("classList"), 0)
    app.click_cell(app.find("classList"), 1, modifier=Modifier.ControlModifier)
    edit_classes(app, "Merge into", "green")
    assert history[1:] == [{"blue": 4, "green": 6, "red": 8}, {"blue": 4, "green": 5, "red": 8}]
    assert app.counts == {"green": 9, "red": 8} and app.session.model.classes == ("green", "red")
    app.click_cell(app.find("classList"), 0)
    edit_classes(app, "Remove")
    assert app.counts == {"red": 8} and app.session.model is None and app.prediction == ""
    app.shortcut(Key.Key_Z)
    for counts in reversed(history):
        app.shortcut(Key.Key_Z)
        assert app.counts == counts
    app.menu("Edit", "Redo")
    assert start(folder).counts == history[1]
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_a_corrected_test_picture_leaves_the_test_and_says_so(start, mats):
    app = start(mats)
    app.click_sample(app.find("testGrid"), 1)
    app.drop(app.find("testGrid").dragged(), "Move to green")
    assert app.counts["green"] == 21 and "14 of 14" in app.accuracy
    assert app.session.run.dataset.taken_from_test == 1


def test_a_wrong_answer_is_corrected_and_the_answers_follow(start, tmp_path):
    app = start(write_folders(tmp_path / "photos", 5, ["red", "blue"]))
    app.drop(files(*write_pictures(tmp_path / "inbox", "green", 5)))
    grid = app.find("answersGrid")
    app.click_sample(grid, 0)
    app.click_sample(grid, 3, Modifier.ShiftModifier)
    app.drop(grid.dragged(), "New class")
    assert app.counts["Class 1"] == 4
    assert grid.isVisible() and "guess: Class 1" in grid.index_of(4).data()


def test_a_slow_model_shows_that_it_is_out_of_date(start, mats, monkeypatch, tmp_path):
    app = start(mats)
    monkeypatch.setattr(trainer, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(training, "is_quick", lambda *_: False)
    model = app.session.model
    app.drop(files(write_picture(tmp_path / "more.png", "red")), "Add to red")
    assert app.session.model is model and "out of date" in app.find("adviceLabel").text()
    app.press("Train", app.window.advice)
    assert len(app.session.run.dataset.train) == 61 and "out of date" not in app.accuracy


def test_labels_are_checked_from_the_keyboard(start, tmp_path):
    folder = write_folders(tmp_path / "photos" / "train", 12).parent
    write_folders(folder / "test", 1)
    for name, colour, seed in (("blue/a.png", "red", 60), ("green/b.png", "blue", 61), ("red/c.png", "green", 62)):
        write_picture(folder / "train" / name, colour, seed)
    app = start(folder)
    app.show(review := app.tabs.review)
    doubts, duplicates = review.lists
    assert sorted(entry.key for entry in doubts.entries) == ["train/blue/a.png", "train/green/b.png", "train/red/c.png"]
    accepted, kept, removed = doubts.entries
    for key in (Key.Key_A, Key.Key_K, Key.Key_Delete):
        app.key(review.grid, key)
    assert app.session.project.edits.placed == {accepted.key: accepted.suggested, removed.key: None}
    assert [review.grid.index_of(at).data().split("✓ ")[1] for at in range(3)] == ["accepted", "kept", "removed"]
    app.shortcut(Key.Key_Z)
    app.press("Check again")
    assert [entry.key for entry in review.lists[0].entries] == [removed.key] != [kept.key]
    assert duplicates.alarming and {"train/red/red0.png", "test/red/red0.png"} <= {
        each.key for each in duplicates.entries
    }


def test_until_there_are_two_classes_the_large_zone_makes_one(empty, tmp_path):
    app = empty
    write_folders(tmp_path, 3)
    app.drop(files(tmp_path / "red"), "Make a new class")
    assert "another class" in app.find("adviceLabel").text()
    app.drop(files(tmp_path / "blue"), "Make a new class")
    app.drop(files(write_picture(tmp_path / "query.png", "blue", 99)), "Classify")
    assert app.counts == {"red": 3, "blue": 3} and app.prediction == "blue"


@pytest.mark.parametrize("arrays", [False, True])
def test_the_selection_follows_a_corrected_label_and_its_undoing(start, mats, tmp_path, arrays):
    write_picture(write_folders(tmp_path / "photos", 8) / "red" / "a.png", "green", 50)
    app = start(mats if arrays else tmp_path / "photos")
    grid, selection = app.find("testGrid"), app.session.selection
    app.click_sample(grid, 1 if arrays else 16)
    assert (selection.query.truth, app.prediction) == ("red", "green")
    app.drop(grid.dragged(), "Move to green")
    assert selection.query.truth == "green"
    app.shortcut(Key.Key_Z)
    assert selection.query.truth == "red"
