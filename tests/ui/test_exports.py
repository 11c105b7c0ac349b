import csv
import threading
from dataclasses import replace

import pytest

from nbgui.core import classify
from nbgui.ui import exports
from nbgui.ui.sort_dialog import SortDialog
from tests.pictures import write_folders, write_picture, write_pictures
from tests.ui.driver import files


@pytest.fixture
def inbox(tmp_path):
    """Two blue pictures, then three red."""
    write_pictures(tmp_path / "inbox", "red", 3, 50)
    write_pictures(tmp_path / "inbox", "blue", 2, 50)
    return tmp_path / "inbox"


def columns(path, *names):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[name] for name in names) for row in csv.DictReader(file)]


def sorted_names(folder):
    return {each.name: sorted(path.stem for path in each.iterdir()) for each in folder.iterdir()}


def test_the_users_label_wins_in_both_exports(start, mats, inbox, tmp_path, answer_dialogs):
    app = start(mats)
    app.drop(files(inbox))
    app.session.teaching.add_files([inbox / "red50.png"], app.session.classes.index("blue"))
    app.settle()
    assert [each.text for each in app.find("answersGrid").tiles.captions(2)] == ["blue", "red?", "red50.png"]
    answer_dialogs(tmp_path / "out.csv")
    app.press("Export CSV…")
    expected = [("blue", "model")] * 2 + [("blue", "user")] + [("red", "model")] * 2
    assert columns(tmp_path / "out.csv", "label", "source") == expected
    answer_dialogs(tmp_path / "sorted")
    app.press("Sort into folders…")
    app.sort_into_chosen_folder()
    assert sorted_names(tmp_path / "sorted") == {"blue": ["blue50", "blue51", "red50"], "red": ["red51", "red52"]}
    app.session.teaching.history.undo()
    app.settle()
    assert app.find("answersGrid").tiles.captions(2)[0].text == "red?"


def test_an_export_during_classifying_is_of_the_new_model(start, mats, inbox, tmp_path, answer_dialogs):
    app, release = start(mats), threading.Event()
    app.drop(files(inbox))
    session, old = app.session, app.session.model
    session.jobs.start("classify", lambda _: release.wait(30), lambda _: None)
    try:
        session.teaching.merge([session.classes.index("blue")], session.classes.index("green"))
        app.qtbot.waitUntil(lambda: session.model.classes == ("red", "green"), timeout=30_000)
        assert session.answering.answers.model is old
        answer_dialogs(tmp_path / "out.csv")
        app.tabs.answers.csv_button.click()
        app.qtbot.waitUntil((tmp_path / "out.csv").exists, timeout=30_000)
    finally:
        release.set()
    app.settle()
    assert columns(tmp_path / "out.csv", "label") == [("green",)] * 2 + [("red",)] * 3
    assert "P(blue)" not in (tmp_path / "out.csv").read_text("utf-8")


def test_a_new_model_answers_the_same_pictures_and_skips_those_that_have_gone(start, mats, inbox):
    app = start(mats)
    app.drop(files(inbox))
    write_picture(inbox / "a late one.png", "green")
    app.session.teaching.rename(0, "rouge")
    app.settle()
    grid = app.find("answersGrid")
    assert grid.count == 5 and grid.tiles.captions(4)[0].text == "rouge?" and grid.current == 0
    app.click_sample(grid, 3)
    for name in ("blue50.png", "blue51.png"):
        (inbox / name).unlink()
    app.session.teaching.rename(0, "rot")
    app.settle()
    assert grid.count == 4


def test_tiles_stay_where_they_are_while_their_answers_change(start, mats, inbox):
    app = start(mats)
    app.drop(files(inbox))
    browser = app.tabs.answers.browser
    app.choose(browser.predicted, "Predicted: red")
    app.choose(browser.order, "Least sure first")
    app.click_sample(browser.grid, 1)
    before = browser.rows.tolist()
    app.session.teaching.merge([app.session.classes.index("red")], None)
    app.settle()
    assert app.session.answering.answers.classes == ("green", "blue")
    assert (browser.rows.tolist(), browser.grid.current) == (before, 1) and len(before) == 3


def test_copies_are_not_sorted_into_the_open_data_set(start, inbox, tmp_path, answer_dialogs):
    for colour in ("red", "blue"):
        write_pictures(tmp_path / "data" / colour, colour, 3)
    app = start(tmp_path / "data")
    app.drop(files(*inbox.iterdir()), "Classify")
    answer_dialogs(tmp_path / "data")
    app.press("Sort into folders…")
    app.press("Choose a folder…", app.dialog)
    assert "outside" in app.find("planLabel").text() and len(list(tmp_path.glob("data/*/*"))) == 6


def test_a_pile_is_exported_as_it_is_once_the_file_is_named(start, mats, inbox, tmp_path, answer_dialogs):
    app = start(mats)
    answers = classify(app.session.model, inbox)
    (batch,) = answers.batches
    answers = replace(
        answers, batches=(replace(batch, user_labels=[None, "", "=new", None, None]),), names_sources=True
    )
    answer_dialogs(tmp_path / "out.csv")
    exports.export_csv(app.session, app.window, lambda: lambda _: answers)
    app.settle()
    lines = columns(tmp_path / "out.csv", "input", "label", "source")
    assert lines[:3] == [
        (str(inbox / "blue50.png"), "blue", "model"),
        (str(inbox / "blue51.png"), "", "user"),
        (str(inbox / "red50.png"), "'=new", "user"),
    ]
    answer_dialogs(tmp_path / "sorted")
    SortDialog(app.session, app.window, lambda: lambda _: answers).open()
    app.sort_into_chosen_folder()
    expected = {"blue": ["blue50"], "None of these": ["blue51"], "=new": ["red50"], "red": ["red51", "red52"]}
    assert sorted_names(tmp_path / "sorted") == expected and "5 pictures" in app.message


def test_answers_do_not_replace_the_data_set_or_the_classified_file(start, tmp_path, answer_dialogs):
    texts = {
        tmp_path / "rows.csv": "size,kind\n" + "".join(f"{size // 2}.5,{'ab'[size > 9]}\n" for size in range(20)),
        tmp_path / "new.csv": "size\n3\n15\n",
    }
    for path, text in texts.items():
        path.write_text(text)
    app = start(tmp_path / "rows.csv")
    answer_dialogs(tmp_path / "new.csv")
    app.menu("File", "Classify pictures or rows")
    for path, text in texts.items():
        answer_dialogs(path)
        app.press("Export CSV…")
        assert path.name in app.message and "choose another name" in app.message and path.read_text() == text


@pytest.mark.parametrize("item", ["Report", "Your labels", "Plot as PNG"])
def test_no_export_replaces_a_picture_of_the_data_set(start, tmp_path, answer_dialogs, item):
    app = start(write_folders(tmp_path / "data", 4))
    app.show(app.tabs.distributions)
    before = (path := tmp_path / "data" / "red" / "red0.png").read_bytes()
    answer_dialogs(path)
    app.menu("File", "Export", item)
    assert "part of the project" in app.message and path.read_bytes() == before


def test_only_a_model_replaces_the_opened_model(start, mats, inbox, tmp_path, answer_dialogs):
    answer_dialogs(path := tmp_path / "colours.nbmodel")
    start(mats).menu("File", "Save model")
    app, before = start(path), path.read_bytes()
    app.drop(files(inbox))
    app.press("Export CSV…")
    assert "also an input" in app.message and path.read_bytes() == before
    app.menu("File", "Save model")
    assert app.message.startswith("Saved")
