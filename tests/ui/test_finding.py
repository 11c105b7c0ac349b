"""Find, the finished spot check and a pile's doubtful labels, in the window."""

import pytest
from PySide6.QtCore import Qt

from nbgui.core import Settings, find, label_pictures, load_project, new_project
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED
from tests.pictures import colour_of, write_picture, write_pile
from tests.ui.driver import files
from tests.ui.test_pile import ALT, CTRL, Key, Sorter


@pytest.fixture
def path(tmp_path):
    """Six blue pictures among eighty others."""
    folder = write_pile(write_pile(tmp_path / "pile", 40, ["red", "green"]), 6, ["blue"])
    return new_project(tmp_path / "p.nbproject", folder, settings=Settings(features="pixels", size=8)).path


def page(user):
    return [user.pile.pictures.name(row) for row in user.grid.rows]


def test_a_rare_class_is_found_with_three_keys_as_the_command_finds_it(start, path):
    label_pictures(path, {"2000.png": "blue"})
    expected = [each["input"][-8:] for each in find(path, "blue").records()]
    user = Sorter(app := start(path))
    user.press(Key.Key_6, ALT)
    first = page(user)
    assert first == expected and not any(map(user.caption, range(10)))
    for key in "yyyyyn":
        user.press(key)
    assert page(user) == first and (user.caption(4), user.caption(5)) == (["blue"], ["No"])
    user.press("r")
    assert not set(page(user)) & set(first) and app.find("foundLabel").text() == "6 found in 11 looked at"
    user.press(Key.Key_Backspace)
    assert page(user) == first and user.grid.current == 6
    for _ in range(5):
        user.press("r")
    bound = find(path, "blue").at_most_left
    assert bound < 10 and f"At most {bound} " in user.panel.view.hint.text()
    looked_at, found = app.find("foundPlot").listDataItems()[0].getData()
    assert (looked_at[-1], found[-1]) == (51, 6) and app.find("noneCount").text() == "45 + 35"


def test_a_no_beside_other_classes_leaves_the_picture_unlabelled_and_can_be_undone(start, path):
    label_pictures(path, {"2000.png": "blue", "0000.png": "red"})
    user = Sorter(start(path))
    user.press(Key.Key_6, ALT)
    row = user.grid.row
    user.press("n")
    assert user.pile.labels[row] == UNLABELLED and user.caption(0) == ["No"] and user.pile.predictions.answers[row] != 0
    user.press(Key.Key_Z, CTRL)
    assert user.grid.row == row and not user.caption(0) and not load_project(path).edits.rejected


def test_a_search_starts_from_a_tile_or_a_dropped_picture_and_makes_its_class(start, path, tmp_path):
    user = Sorter(app := start(path))
    colour = user.truth(example := user.grid.row)
    app.click_sample(user.grid, 0)
    user.press(Key.Key_F, CTRL)
    assert (
        user.panel.view is user.panel.find_view and example not in user.grid.rows and colour_of(page(user)[0]) == colour
    )
    app.drop(files(write_picture(tmp_path / "outside.png", "blue", 99)), "Find pictures like it")
    assert set(map(colour_of, page(user)[:6])) == {"blue"} and len(user.pile.pictures) == 86
    app.press("Yes (Y)")
    app.press("No (N)")
    assert app.session.classes == ("Wanted",) and app.find("foundLabel").text() == "1 found in 2 looked at"


def test_a_tile_and_the_panel_give_one_figure_and_none_of_these_has_its_own(start, path):
    label_pictures(path, {"0000.png": "red", "1000.png": "green"}, rejected={"2000.png": "*", "2001.png": "*"})
    user = Sorter(start(path))
    user.press(Key.Key_2, ALT)
    chooser, predictions = user.panel.current.chooser, user.pile.predictions
    for position, row in enumerate(user.grid.rows):
        user.app.click_sample(user.grid, position)
        assert chooser.probability_of(predictions.answers[row]) == predictions.confidence[row]
        assert sum(chooser.probability_of(label) for label in (0, 1, NONE_OF_THESE)) == pytest.approx(1)


def test_a_finished_check_shows_its_mistakes_and_is_extended_to_new_pictures(start, path, tmp_path):
    label_pictures(path, {"0000.png": "red", "1000.png": "green", "2000.png": "blue"})
    user = Sorter(app := start(path))
    check, status = user.panel.check, app.find("estimateLabel")
    user.press(Key.Key_5, ALT)
    user.press(Key.Key_Return)
    odd = user.grid.row
    user.press("2" if user.truth(odd) == "red" else "1")
    for _ in range(49):
        user.label_truly(wait=False)
    assert status.text().endswith("updating…")
    app.settle()
    assert "check is done" in check.hint.text() and odd in user.grid.rows and "would score" in status.text()
    assert (
        user.caption(user.grid.rows.tolist().index(odd))[1] == f"{user.truth(odd)}?" and "updating" not in status.text()
    )
    assert sum(int(check.counts.text(line, 1)) for line in range(3)) == 86
    app.click(check.find_button)
    assert user.panel.view is user.panel.find_view

    user.press(Key.Key_5, ALT)
    app.drop(files(*write_pile(tmp_path / "more", 4, first=60).iterdir()), "Add to the pile")
    assert "no longer applies" in status.text() and "12 pictures were absent" in check.advice.text()
    app.press("Extend the check")
    assert sorted(user.grid.rows) == list(range(86, 98))
    user.grid.setFocus()
    for _ in range(12):
        user.label_truly(wait=False)
    app.settle()
    assert "no longer applies" not in status.text() and "of the rest right" in status.text()


def test_check_labels_lists_a_slip_and_then_the_earlier_labels_of_a_late_class(start, path, qtbot):
    given = {f"{kind}{number:03}.png": colour for kind, colour in enumerate(("red", "green")) for number in range(15)}
    label_pictures(path, given | {"0003.png": "green", **{f"200{number}.png": "green" for number in range(4)}})
    app = start(path)
    qtbot.waitUntil(lambda: app.session.run is not None, timeout=60_000)
    app.show(review := app.tabs.review)
    app.settle()
    project = app.session.project
    assert project.pictures.name(review.lists[0].entries[0].row) == "0003.png"
    app.key(review.grid, Qt.Key.Key_A)
    assert load_project(path).counts() == {"red": 15, "green": 19}

    teaching = app.session.teaching
    teaching.label([project.originals.rows_by_id["2005.png"]], teaching.add_class("blue"))
    app.settle()
    app.show(app.tabs.pile)
    assert "“blue” is newer" in app.message
    app.press("Check labels", app.window.message)
    app.settle()
    late = [each.row for each in review.lists[0].entries if each.remark == "newer class"]
    assert sorted(map(project.pictures.name, late)) == [f"200{number}.png" for number in range(4)]
