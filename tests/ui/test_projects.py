"""The window keeps its work in a project, loses none of it, and comes back as it was left."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import Qt

from nbgui.core import NbguiError, ReadOptions, label_pictures, load_project, new_project
from nbgui.core.models import training
from nbgui.core.project.opening import open_project
from nbgui.core.project.saving import save_as
from nbgui.core.project.store import ProjectFile
from nbgui.ui import exports
from nbgui.ui.session import Session, opener, teaching
from tests.pictures import write_folders, write_picture, write_pictures
from tests.projects.looking import labels
from tests.ui.driver import files


@pytest.fixture
def photos(tmp_path):
    return write_folders(tmp_path / "work" / "photos", 4)


@pytest.fixture
def hold(monkeypatch):
    """Makes a function of a module do its work, and then wait for the event that this returns."""
    go = threading.Event()

    def held(module, name):
        real, reached = getattr(module, name), threading.Event()

        def slow(*arguments, **options):
            result = real(*arguments, **options)
            reached.set()
            go.wait(60)
            return result

        monkeypatch.setattr(module, name, slow)
        return reached, go

    yield held
    go.set()


@pytest.fixture
def full_disk(monkeypatch):
    """Call it with True, and nothing more can be written to an existing project."""
    real = ProjectFile.write

    def fail(file, *_):
        raise NbguiError(f"Could not save {file.path}: database or disk is full.")

    return lambda full: monkeypatch.setattr(ProjectFile, "write", fail if full else real)


def trouble(app):
    return app.find("projectLabel").text()


def test_the_window_comes_back_as_it_was_left_without_training(start, mats, tmp_path, monkeypatch):
    app = start(mats)
    app.press("Plain Bayes")
    app.drop(files(*write_pictures(tmp_path / "inbox", "blue", 3, first=70)))
    app.show(app.tabs.evaluated)
    app.click_sample(app.find("testGrid"), 7)
    app.show(app.tabs.results)
    left = app.session.settings, app.accuracy, app.prediction, app.session.selection.query.title
    monkeypatch.setattr(training, "train", None)
    app = start()
    assert (app.session.settings, app.accuracy, app.prediction, app.session.selection.query.title) == left
    assert app.tabs.currentWidget() is app.tabs.results and app.session.up_to_date
    assert len(list(app.session.answering.answers.records())) == 3
    assert app.find("runsTable").text(1, 1) == "60"
    app.show(app.tabs.answers)
    app = start()
    assert app.tabs.currentWidget() is app.tabs.answers


def test_two_windows_and_a_command_keep_each_others_work(start, photos, qtbot, tmp_path):
    path = new_project(tmp_path / "p.nbproject", photos).path
    app = start(path)
    other = Session(app.session.preferences, app.window)
    other.open(str(path))
    qtbot.waitUntil(lambda: other.run is not None and other.jobs.idle, timeout=60_000)
    app.session.teaching.label([0], 1)
    label_pictures(path, {"blue1.png": "violet"})
    other.train()
    qtbot.waitUntil(lambda: other.classes == app.session.classes == ("blue", "green", "red", "violet"), timeout=60_000)
    app.settle()
    assert (
        app.counts
        == load_project(path).counts()
        == other.project.counts()
        == {"blue": 2, "green": 5, "red": 4, "violet": 1}
    )
    app.shortcut(Qt.Key.Key_Z)
    assert load_project(path).counts() == {"blue": 3, "green": 4, "red": 4, "violet": 1}
    other.saver.stop()
    other.jobs.wait()


def test_a_label_waits_out_another_programs_write(start, photos, qtbot):
    app = start(photos)
    with closing(sqlite3.connect(app.session.project.file.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        app.session.teaching.label([0], 1)
        assert app.session.saver.unsaved_projects and not trouble(app)
    qtbot.waitUntil(lambda: not app.session.saver.unsaved_projects)
    assert labels(open_project(photos))["blue0.png"] == "green"


def test_quitting_finishes_the_saves_that_are_waiting(start, photos, tmp_path, answer_dialogs, hold, qtbot):
    app = start(photos)
    _, go = hold(exports, "save_model")
    for name in ("a", "b"):
        answer_dialogs(tmp_path / f"{name}.nbmodel")
        app.window.menus.save_model.trigger()
    app.session.teaching.add_files([write_picture(tmp_path / "late.png", "red", 60)], 2)
    app.window.close()
    assert app.window.isVisible() and "finished saving" in app.message
    go.set()
    qtbot.waitUntil(app.window.isHidden, timeout=60_000)
    assert (tmp_path / "b.nbmodel").exists() and labels(open_project(photos))["late.png"] == "red"


def test_a_failed_save_is_shown_and_tried_again_even_after_something_else_is_opened(start, photos, full_disk, qtbot):
    app = start(photos)
    full_disk(True)
    app.session.teaching.label([0], 1)
    app.menu("Samples", "Iris")
    assert "not saved yet" in trouble(app) and "disk is full" in trouble(app)
    full_disk(False)
    qtbot.waitUntil(lambda: not trouble(app))
    assert labels(open_project(photos))["blue0.png"] == "green"


def test_closing_with_unsaved_work_offers_another_place(start, photos, full_disk, answer_dialogs, tmp_path, qtbot):
    app = start(photos)
    full_disk(True)
    app.session.teaching.label([0], 1)
    app.window.close()
    app.settle()
    app.press("Cancel", app.dialog)
    assert app.window.isVisible() and app.window.isEnabled()
    app.window.close()
    app.settle()
    answer_dialogs(tmp_path / "rescued.nbproject")
    app.press("Save as…", app.dialog)
    qtbot.waitUntil(app.window.isHidden, timeout=60_000)
    assert labels(load_project(tmp_path / "rescued.nbproject"))["blue0.png"] == "green"


@pytest.mark.parametrize("can_save", [True, False])
def test_an_edit_made_while_the_data_reopens_stays_and_can_be_undone(start, photos, hold, qtbot, full_disk, can_save):
    app = start(photos)
    reached, go = hold(opener, "open_project")
    app.session.open(str(photos))
    qtbot.waitUntil(reached.is_set, timeout=60_000)
    full_disk(not can_save)
    app.session.teaching.rename(0, "navy")
    go.set()
    app.settle()
    assert list(app.counts) == ["navy", "green", "red"]
    full_disk(False)
    app.shortcut(Qt.Key.Key_Z)
    assert list(app.counts) == ["blue", "green", "red"]


def test_undoing_a_new_class_while_its_pictures_load_leaves_no_nameless_class(start, photos, tmp_path, hold):
    app = start(photos)
    _, go = hold(teaching, "prepare_addition")
    label = app.session.teaching.add_class("violet")
    app.session.teaching.add_files(write_pictures(tmp_path / "more", "blue", 2, first=50), label)
    app.session.teaching.history.undo()
    go.set()
    app.settle()
    assert app.counts == {"blue": 4, "green": 4, "red": 4, "violet": 2}


def test_a_class_column_that_has_gone_is_reported(start, tmp_path):
    (path := tmp_path / "people.csv").write_text("age,smokes,ill\n31,no,no\n52,yes,yes\n47,no,yes\n")
    open_project(path, ReadOptions(class_column="smokes")).save()
    path.write_text(path.read_text().replace("smokes", "drinks"))
    assert "now “ill”, and no longer “smokes”" in start(path).message


def test_a_renamed_folder_is_counted_as_missing_and_found(start, photos, answer_dialogs):
    start(photos).session.teaching.label([0], 1)
    start("tennis").session.preferences.note_opened(str(photos.resolve()))
    moved = photos.rename(photos.with_name("holiday"))
    app = start()
    assert trouble(app).startswith("12 pictures are missing")
    answer_dialogs(moved.parent)
    app.press("Find the pictures…")
    assert app.counts == {"blue": 3, "green": 5, "red": 4} and not trouble(app)
    assert app.session.project.origin == str(moved.resolve())


def test_save_as_labels_and_a_pack_travel_to_another_home(start, photos, tmp_path, answer_dialogs, monkeypatch, home):
    app = start(photos)
    app.session.teaching.add_files([write_picture(home / "recordings" / "frame.png", "red", 80)], 2, group="one")
    app.settle()
    answer_dialogs(photos / "mine.nbproject")
    app.menu("File", "Save project as")
    (table := tmp_path / "in.csv").write_text("file,label\nblue0.png,green\nnone.png,green\n")
    answer_dialogs(table)
    app.menu("File", "Import labels")
    assert "1 row of the table was not applied" in app.message and app.window.windowTitle() == "mine – nbgui"
    for item, name in (("Your labels", "out.csv"), ("Pack", "pack.zip")):
        answer_dialogs(tmp_path / name)
        app.menu("File", "Export", item)
    assert "work/photos/blue/blue0.png,green" in (tmp_path / "out.csv").read_text("utf-8-sig")
    counts, probabilities = app.counts, app.session.run.predictions.probabilities
    app = start("tennis")
    shutil.rmtree(home / "recordings")
    assert load_project(photos / "mine.nbproject").counts() == counts == {"blue": 3, "green": 5, "red": 5}
    shutil.rmtree(photos)
    monkeypatch.setenv("NBGUI_HOME", str(tmp_path / "other home"))
    monkeypatch.setattr(training, "train", None)
    app = start(tmp_path / "pack.zip")
    assert app.counts == counts and (app.session.run.predictions.probabilities == probabilities).all()


def test_taking_the_models_advice_does_not_raise_the_accuracy(start, tmp_path):
    folder = write_folders(tmp_path / "photos", 8)
    for name, colour in (("red/a.png", "green"), ("blue/b.png", "red")):
        write_picture(folder / name, colour, 50)
    app = start(folder)
    before = app.session.run.metrics.accuracy
    app.show(app.tabs.review)
    app.key(app.tabs.review.grid, Qt.Key.Key_A)
    project = app.session.project
    other = next(
        row
        for row in range(26)
        if project.pictures.name(row) in ("a.png", "b.png") and project.pictures.id(row) not in project.edits.placed
    )
    app.session.teaching.place(project.pictures, [other], None)
    app.settle()
    assert len(app.session.project.edits.advised) == 2 and app.session.run.metrics.accuracy <= before < 1


def test_an_overwritten_picture_is_noticed_on_coming_back_and_its_label_can_be_kept(start, photos, qapp):
    app = start(photos)
    app.session.teaching.label([0], 1)
    write_picture(photos / "blue" / "blue0.png", "blue", 70)
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    app.settle()
    assert "1 picture has changed" in trouble(app) and app.counts == {"blue": 4, "green": 4, "red": 4}
    app.press("Keep the labels")
    assert not trouble(app) and labels(open_project(photos))["blue0.png"] == "green"
    app.shortcut(Qt.Key.Key_Z)
    assert "1 picture has changed" in trouble(app)
    app.menu("File", "Forget the missing")
    assert "check its label" in trouble(app) and app.counts == {"blue": 4, "green": 4, "red": 4}


def test_a_label_for_a_picture_that_has_just_been_overwritten_is_refused_and_the_project_read_again(start, photos):
    app = start(photos)
    write_picture(photos / "blue" / "blue0.png", "red", 70)
    app.session.teaching.label([0], 1)
    assert "That was not done" in app.message and "blue0.png" in app.message
    app.settle()
    assert "check its label" in trouble(app) and not app.session.project.edits.placed


@pytest.mark.parametrize("labels_on", [True, False])
def test_a_window_whose_project_is_saved_over_keeps_its_work_and_offers_another_place(
    start, photos, tmp_path, answer_dialogs, qtbot, labels_on
):
    app = start(path := new_project(tmp_path / "p.nbproject", photos).path)
    app.session.teaching.label([0], 1)
    other = save_as(open_project(write_folders(tmp_path / "other", 2)), path)
    if labels_on:
        app.session.teaching.label([1], 2)
    qtbot.waitUntil(lambda: "Another project has been saved" in trouble(app))
    answer_dialogs(tmp_path / "rescued.nbproject")
    app.press("Save as…")
    rescued = labels(load_project(tmp_path / "rescued.nbproject"))
    assert (rescued["blue0.png"], rescued["blue1.png"]) == ("green", "red" if labels_on else "blue") and not trouble(
        app
    )
    assert labels(load_project(path)) == labels(other)
