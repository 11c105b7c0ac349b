"""The Sort tab as a place to work in: its layout, its guide, its groups and its filter."""

import csv
import os
import threading
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from PySide6.QtCore import QDate, QPointF
from PySide6.QtWidgets import QApplication

from nbgui.core import Settings, label_pictures, new_project
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.status_text import RejectionForecast
from tests.pictures import COLOURS, colour_of, write_pile
from tests.ui.test_pile import ALT, CTRL, Key, Sorter


@pytest.fixture
def path(tmp_path):
    """Twenty pictures of each colour in the north, from May, and ten of each in the south, from June."""
    for folder, count, first, month in (("north", 20, 0, 5), ("south", 10, 100, 6)):
        for file in write_pile(tmp_path / "pile" / folder, count, first=first).iterdir():
            os.utime(file, (datetime(2024, month, 3, 12).timestamp(),) * 2)
    new_project(
        path := tmp_path / "p.nbproject",
        tmp_path / "pile",
        unlabelled=True,
        settings=Settings(features="pixels", size=8),
    )
    return path


@pytest.fixture
def user(start, path):
    label_pictures(path, {f"north/{1000 * number:04}.png": name for number, name in enumerate(COLOURS)})
    return Sorter(start(path))


def area(widget):
    return widget.width() * widget.height() * widget.isVisible()


def folders(user, rows):
    return {user.pile.pictures.path(row).parent.name for row in rows}


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_picture_being_judged_is_the_largest_thing_above_a_strip_that_keeps_it_in_sight(user):
    user.press(Key.Key_2, ALT)
    stage, grid = user.panel.current.stage, user.grid
    for _ in range(14):
        user.label_truly()
    assert area(stage) > 0.45 * area(user.panel) > 3 * area(grid) and stage.image is not None
    shown = [
        grid.viewport().rect().contains(grid.visualRect(grid.index_of(grid.current + step))) for step in (-2, 0, 1)
    ]
    assert all(shown) and grid.model().rowCount() == 1
    folder, time = (each.text() for each in user.panel.current.facts)
    assert folder == f"pile/{folders(user, [grid.row]).pop()}/" and "-03 12:00:00" in time
    user.press(Key.Key_Space)
    assert area(grid.large) > area(user.panel) / 2 and not stage.isVisible()
    user.press(Key.Key_Space)
    assert stage.isVisible() and grid.hasFocus()


def test_a_few_tiles_fill_their_grid_and_the_map_has_the_pane_until_something_is_selected(user):
    user.press(Key.Key_6, ALT)
    assert user.grid.count == 10 and user.grid.side > 120 and not user.grid.verticalScrollBar().maximum()
    user.press(Key.Key_4, ALT)
    canvas = user.app.find("pileMap")
    assert canvas.height() > 0.75 * user.panel.height() and not user.grid.isVisible()
    user.app.click(canvas, canvas.to_screen.map(QPointF(*canvas.map.coordinates[0].tolist())).toPoint())
    assert user.grid.hasFocus() and user.grid.count
    user.press(Key.Key_Escape)
    assert not user.grid.isVisible()
    user.press(Key.Key_2, ALT)
    assert user.grid.hasFocus()


def test_the_guide_leads_from_naming_to_finishing(start, path):
    user = Sorter(app := start(path))
    guide, steps = user.panel.guide, []
    assert guide.step == "name"
    user.name_the_classes()
    for _ in range(120):
        if guide.step not in steps:
            steps.append(guide.step)
            user.press(Key.Key_G, CTRL)
        if guide.step == "finish" and "finish" in steps:
            break
        user.label_truly() if user.grid.selected() else user.press(Key.Key_Return)
    assert steps == ["label", "check", "finish"] and app.dialog.windowTitle() == "Finish sorting"


def test_a_groups_name_may_begin_with_digits(user):
    before = user.labelled
    user.write("2023 trip")
    assert user.app.session.classes[-1] == "2023 trip" and user.grid.large is None
    assert np.sum(user.pile.labels == 3) == 3 >= user.labelled - before


@pytest.mark.parametrize("starts_early", [False, True])
def test_groups_follow_the_pile_until_the_user_starts_on_them(start, path, monkeypatch, starts_early):
    go, advance = threading.Event(), PileFeatures.advanced

    def in_two_steps(features, *given):
        if features.ready.any():
            return go.wait(30) and advance(features)
        first = advance(replace(features, waiting=features.waiting[:24]))
        return replace(first, waiting=features.waiting[24:])

    monkeypatch.setattr(PileFeatures, "advanced", in_two_steps)
    app = start(path, wait=False)
    groups = app.tabs.pile.groups
    app.qtbot.waitUntil(lambda: bool(groups.groups), timeout=30_000)
    if starts_early:
        Sorter(app).press(Key.Key_Right, wait=False)
    go.set()
    app.settle()
    assert groups.outdated.isVisible() == starts_early
    if starts_early:
        assert "24 pictures, and 90" in groups.outdated.text()
        app.press("Group again")
    assert sum(map(len, groups.groups)) == 90 and not groups.outdated.isVisible()


def test_a_reopened_pile_says_that_its_guesses_are_coming(start, user, path, monkeypatch):
    go, build = threading.Event(), PileIndex.of
    monkeypatch.setattr(PileIndex, "of", lambda *given: go.wait(30) and build(*given))
    app = start(path, wait=False)
    app.qtbot.waitUntil(lambda: app.session.jobs.busy("pile index"), timeout=30_000)
    assert app.find("classList").text(0, 1) == "1 + …" and "working out" in app.find("estimateLabel").text()
    app.qtbot.waitUntil(app.find("progressBar").isVisible)
    app.session.jobs.cancel_titled()
    go.set()
    app.settle()
    app.press("Go on measuring")
    assert app.find("classList").text(0, 1) == "1 + 29"


def test_one_filter_narrows_every_view_but_the_spot_check(user):
    app, bar = user.app, user.panel.filters
    user.press(Key.Key_L, CTRL)
    app.choose(bar.folder, "south")
    Sorter(app).press(Key.Key_Return)
    assert app.find("filterCount").text() == "30 of 90 pictures"
    assert folders(user, np.concatenate(user.panel.groups.groups)) == {"south"}
    for number in (2, 3, 6):
        user.press(str(number), ALT)
        assert user.panel.bar.currentIndex() == number - 1 and folders(user, user.grid.rows) == {"south"}
    assert not app.session.project.record.offers
    user.press(Key.Key_4, ALT)
    assert len(app.find("pileMap").map.rows) == 30 and user.pile.predictions.by_model.sum() == 87
    user.press(Key.Key_5, ALT)
    user.press(Key.Key_Return)
    assert folders(user, user.grid.rows) == {"north", "south"} and "whole pile" in app.find("filterCount").text()


def test_conditions_combine_and_what_passes_is_labelled_and_exported(user, tmp_path, answer_dialogs):
    app, bar = user.app, user.panel.filters

    def passing():
        return int(app.find("filterCount").text().split()[0])

    user.press(Key.Key_L, CTRL)
    user.write("00?.PNG")
    assert passing() == 30 and user.labelled == 3
    app.type(bar.name, " ")
    bar.since.setDate(QDate(2024, 5, 4))
    app.choose(bar.label, "green")
    assert passing() == 10
    app.choose(bar.source, "Labelled by you")
    assert passing() == 0
    app.choose(bar.source, "Guessed")
    app.choose(bar.confidence, "Under 95% sure")
    answer_dialogs(tmp_path / "part.csv")
    app.press("Export CSV…", bar)
    assert [colour_of(each["input"]) for each in table(tmp_path / "part.csv")] == ["green"] * 10
    answer_dialogs(tmp_path / "copies")
    app.press("Copy to folders…", bar)
    app.sort_into_chosen_folder()
    assert len([*(tmp_path / "copies").glob("*/*")]) == 10
    app.press("Select all", bar)
    Sorter(app).write("lawn")
    assert np.sum(user.pile.labels == 3) == 10 and passing() == 0
    app.click(bar.switch)
    assert user.grid.count == 90 and not bar.isVisible()


def test_finish_gives_counts_and_marks_what_comes_later_as_new(start, user, path, tmp_path, answer_dialogs):
    for title, name in (("Export counts…", "counts.csv"), ("Export CSV…", "answers.csv")):
        answer_dialogs(tmp_path / name)
        user.app.press("Finish…")
        user.app.press(title, user.app.dialog)
    assert [*table(tmp_path / "counts.csv")[0].values()] == ["pile/north", "red", "20", "1", "19", "20"]
    write_pile(tmp_path / "pile" / "south", 2, first=500)
    user = Sorter(app := start(path))
    user.press(Key.Key_L, CTRL)
    app.choose(user.panel.filters.new, "New since the last Finish")
    assert app.find("filterCount").text() == "6 of 96 pictures"


def test_sorting_offers_the_recommended_threshold_unless_the_user_has_their_own(
    user, tmp_path, answer_dialogs, monkeypatch
):
    monkeypatch.setattr("nbgui.ui.panels.pile.finish.recommended_rejection", lambda *_: RejectionForecast(0.86, 9, 0.9))
    for offered in (86, 70):
        user.app.press("Finish…")
        user.app.press("Sort into folders…", user.app.dialog)
        assert QApplication.activeModalWidget().threshold.value() == offered
        user.app.dialog.threshold.setValue(70)
        answer_dialogs(tmp_path / f"sorted {offered}")
        user.app.sort_into_chosen_folder()
