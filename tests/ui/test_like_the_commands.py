"""The window and the commands give the same results for the same project."""

import csv
import json
from pathlib import Path

import pytest

from nbgui.cli import main
from nbgui.core import Settings, label_pictures, new_project, save_model
from nbgui.core.project.labels import NONE_OF_THESE
from tests.pictures import write_folders, write_picture, write_pile
from tests.ui.driver import files

PIXELS = Settings(features="pixels", size=8)


def table(path):
    """Return the columns that every CSV export has, by file name."""
    lines = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    return {
        Path(each["input"]).name: [each[name] for name in ("label", "source", "confidence", "unfamiliar")]
        for each in lines
    }


def sorted_by_command(project):
    assert main(["sort", str(project.path), "--csv", "command.csv"]) == 0
    return table("command.csv")


def finished(app, answer_dialogs):
    answer_dialogs(Path("window.csv").absolute())
    app.show(app.tabs.pile)
    app.press("Finish…")
    app.press("Export CSV…", app.dialog)
    return table("window.csv")


@pytest.fixture
def pile(tmp_path):
    project = new_project(tmp_path / "pile.nbproject", write_pile(tmp_path / "pile", 10), settings=PIXELS)
    return label_pictures(project, {"0000.png": "red", "1000.png": "green", "2000.png": "blue"})[0]


def test_loose_pictures_beside_labelled_ones_are_sorted_with_the_projects_features(start, tmp_path, answer_dialogs):
    folder = write_pile(write_folders(tmp_path / "photos", 4), 5, first=50)
    app = start((project := new_project(tmp_path / "p.nbproject", folder, settings=PIXELS)).path)
    exported = finished(app, answer_dialogs)
    assert app.session.pile.measuring.features.settings.features == "pixels"
    assert exported == sorted_by_command(project) and sum(each[1] == "model" for each in exported.values()) == 15


def test_none_of_these_is_exported_alike_from_the_pile_from_answers_and_by_the_command(
    start, pile, answer_dialogs, qtbot
):
    app = start(pile.labelled([1], NONE_OF_THESE).save().path)
    qtbot.waitUntil(lambda: app.session.model is not None, timeout=60_000)
    expected = sorted_by_command(pile)
    assert finished(app, answer_dialogs) == expected and expected["0001.png"] == ["", "user", "1.000000", "yes"]
    app.session.answering.classify([pile.pictures.path(0).parent])
    app.settle()
    answer_dialogs(Path("answers.csv").absolute())
    app.press("Export CSV…", app.tabs.answers)
    assert table("answers.csv")["0001.png"] == expected["0001.png"]


def test_a_piles_photo_is_not_put_to_the_next_model_but_a_dropped_one_is(start, pile, mats, tmp_path, qtbot, capsys):
    app = start(pile.path)
    selection = app.session.selection
    qtbot.waitUntil(
        lambda: bool(selection.query and selection.query.source is app.session.pile.pictures), timeout=60_000
    )
    app.session.open(str(mats))
    app.settle()
    assert selection.query.source is app.session.run.dataset.test.source
    app.drop(files(brought := write_picture(tmp_path / "brought.png", "green", 7)))
    app.session.open(str(write_folders(tmp_path / "photos", 4)))
    app.settle()
    save_model(app.session.model, "model.nbmodel")
    assert main(["predict", "model.nbmodel", str(brought), "--json"]) == 0
    assert selection.query.title == "brought.png" and app.prediction == json.loads(capsys.readouterr().out)[0]["label"]


def test_a_piles_run_shows_no_propagated_label_as_the_users(start, pile, qtbot):
    for _ in range(2):  # The second time, the run comes from the project's file.
        app = start(pile.path)
        qtbot.waitUntil(lambda app=app: app.session.run is not None, timeout=60_000)
        run, selection = app.session.run, app.session.selection
        assert (len(run.dataset.train), len(run.fitted)) == (3, 30)
        truths = []
        for row in range(30):
            selection.select_fitted(run, row)
            truths.append(selection.query.truth)
        assert sorted(filter(None, truths)) == ["blue", "green", "red"]
