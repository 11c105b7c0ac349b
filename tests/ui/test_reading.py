"""Changing, in the window, what was inferred in reading a data set."""

import re

import numpy as np
import pytest
from PySide6.QtWidgets import QDialog

from nbgui.core import classify
from tests.pictures import write_folders, write_pictures
from tests.readers.making import npz, photos, pixels_of, published_cases

CASES = published_cases()
GREY, LABELS = photos(24, 16, 24, 1), np.arange(24) % 2
PASSENGERS = "Survived,Age,Port\n" + "".join(f"{row % 2},{20.5 + row},{'SQC'[row % 3]}\n" for row in range(24))


def test_the_window_asks_once_which_column_is_the_class(start, tmp_path):
    (path := tmp_path / "ship.csv").write_text(PASSENGERS)
    app = start(path)
    assert app.session.classes == ("C", "Q", "S")
    app.press("The class is Survived", app.dialog)
    app.press("Open", app.dialog)
    assert app.session.classes == ("0", "1")
    app = start(path)
    assert app.session.classes == ("0", "1")
    with pytest.raises(ValueError, match="not enough values"):
        _ = app.dialog


def test_turned_pictures_are_remembered_by_the_project_and_the_model(start, tmp_path):
    path = npz(tmp_path / "a.npz", x=GREY.transpose(0, 2, 1, 3), y=LABELS)
    app = start(path)
    app.press("Pictures look wrong?")
    for words in ("Turn right", "Mirror"):
        app.press(words, app.dialog)
    assert np.array_equal(app.dialog.arrangement.previews[0], GREY[0])
    app.press("OK", app.dialog)
    app = start(path)
    assert np.array_equal(pixels_of(app.session.dataset.pictures), GREY)
    assert np.array_equal(pixels_of(classify(app.session.model, [path]).batches[0].source), GREY)


def test_a_table_is_reshaped_into_pictures_and_back(start, tmp_path):
    app = start(npz(tmp_path / "a.npz", x=GREY.reshape(24, -1), y=LABELS))
    assert app.session.is_table and "16×24" in app.window.data.notes.text()
    app.press("Pictures look wrong?")
    app.press("Pictures of 16×24×1, row by row", app.dialog)
    app.press("OK", app.dialog)
    assert np.array_equal(pixels_of(app.session.dataset.pictures), GREY)
    app.press("Pictures look wrong?")
    app.press("They are not pictures, but the rows of a table", app.dialog)
    app.press("OK", app.dialog)
    assert app.session.is_table


def test_black_and_white_are_checked_and_applied(start, tmp_path):
    app = start(npz(tmp_path / "a.npz", x=GREY, y=LABELS))
    app.press("Pictures look wrong?")
    app.type(app.dialog.white, "bright", enter=False)
    app.press("OK", app.dialog)
    assert "such as 0:4095" in app.dialog.refusal.text()
    app.type(app.dialog.white, "510", enter=False)
    app.press("OK", app.dialog)
    assert np.abs(pixels_of(app.session.dataset.pictures) - GREY / 2).max() <= 0.5


def test_folders_can_be_declared_no_classes_and_classes_again(start, tmp_path):
    app = start(write_folders(tmp_path / "days", 4))
    app.press("Source of classes…")
    app.press("Nowhere: these folders are not classes, and I will sort the pictures", app.dialog)
    app.press("OK", app.dialog)
    assert app.session.is_pile and not app.session.classes and len(app.session.project.pictures) == 12
    for dialog in [each for each in app.window.findChildren(QDialog) if each.isVisible()]:
        dialog.reject()
    app.press("Source of classes…")
    app.press("Each folder is a class", app.dialog)
    app.press("OK", app.dialog)
    assert app.counts == {"blue": 4, "green": 4, "red": 4}


def test_another_column_of_a_label_table_is_chosen(start, tmp_path):
    paths = write_pictures(tmp_path / "pile", "red", 12)
    rows = "".join(f"{path.name},{'ab'[row % 2]},{'xyz'[row % 3]}\n" for row, path in enumerate(paths))
    (tmp_path / "pile/labels.csv").write_text(f"photo,owner,room\n{rows}")
    app = start(tmp_path / "pile")
    assert app.session.classes == ("a", "b")
    app.press("The class is room", app.dialog)
    app.press("Open", app.dialog)
    assert app.counts == {"x": 4, "y": 4, "z": 4}


@pytest.mark.parametrize("name", CASES)
def test_a_published_layout_opens(start, shared, name):
    case = CASES[name]
    app = start(shared / "inputs/published" / name / case["open"])
    if name == "splits-without-classes":
        assert app.session.is_pile and not app.session.classes
    elif "refused" in case:
        assert any(case["refused"] in each.text() for each in app.dialog.group.buttons())
    else:
        dataset = app.session.dataset
        assert sorted(dataset.classes) == case.get("classes", sorted(dataset.classes))
        assert len(dataset.train) + len(dataset.test or ()) == case.get(
            "count", len(dataset.train) + len(dataset.test or ())
        )
        assert app.session.run.metrics.accuracy >= case.get("accuracy", 0)
        assert re.search(case.get("says", ""), f"{app.window.data.notes.text()} {dataset.skipped}")
