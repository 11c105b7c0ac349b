"""A real collection in the window: sorting it again and again, its bursts, and new arrivals."""

import csv
import threading
from pathlib import Path

import pytest

from nbgui.core import label_pictures, load_project, new_project
from nbgui.core.export.sorting import steps
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.xmp import read_keywords
from nbgui.core.pile.reading import LoadedFile
from nbgui.core.project.labels import UNLABELLED
from tests.photos.making import PIXELS, labelled_project, sidecar, tree, write_collection, write_jpeg
from tests.ui.test_pile import ALT, Key, Sorter


def sort_dialog(app):
    app.press("Finish…")
    app.press("Sort into folders…", app.dialog)
    return app.dialog


def sort_as_planned(app, root):
    """Press Sort, and check that the files are then what the table said."""
    dialog, expected = app.dialog, {str(root / name) for name in tree(root)}
    for line, change in enumerate(dialog.plan.listing()):
        assert dialog.table.text(line, 0) == change.action and change.to.endswith(dialog.table.text(line, 2))
        expected -= {{"move": change.input, "remove": change.to}.get(change.action)}
        expected |= {change.to} if change.action != "remove" else set()
    app.press("Sort", dialog)
    assert {str(root / name) for name in tree(root)} == expected


def test_a_collection_is_sorted_corrected_moved_and_given_keywords(start, tmp_path, answer_dialogs):
    user = Sorter(app := start(labelled_project(root := tmp_path / "all")))
    pile, out = root / "pile", root / "out"
    answer_dialogs(out)
    app.press("Choose a folder…", sort_dialog(app))
    assert app.find("planLabel").text() == "6 pictures, 0 of them unsure. Files: copy 22." and not out.exists()
    sort_as_planned(app, root)
    assert "Sorted 6 pictures" in app.find("planLabel").text()
    app.press("Close", app.dialog)

    write_collection(pile, 2, colours=["blue"])
    for _ in range(2):
        app.session.watcher.look()
        app.settle()
    assert app.find("arrivalsLabel").text() == "2 new pictures have arrived."
    app.press("Show them")
    assert [user.pile.pictures.name(row) for row in user.grid.rows] == ["2000.JPG", "2001.JPG"]
    assert user.caption(0)[0].endswith("?") and not app.find("arrivalsLabel").isVisible()
    app.session.teaching.label(user.grid.rows, app.session.teaching.add_class("blue"))
    app.session.teaching.label([0], app.session.classes.index("green"))
    app.settle()
    sort_dialog(app)
    assert "copy 11, remove 5, keep 17" in app.find("planLabel").text()
    sort_as_planned(app, root)
    app.press("Close", app.dialog)

    copied = tree(pile), tree(out)
    app.choose(sort_dialog(app).how, "Move them")
    sort_as_planned(app, root)
    answer_dialogs(tmp_path / "answers.csv")
    app.press("Export CSV…", app.dialog)
    rows = csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert {Path(row["sorted_to"]).resolve() for row in rows} == {user.pile.pictures.path(row) for row in range(8)}
    assert (tree(pile), tree(out)) == ({}, copied[1]) and user.labelled == 8 and not app.window.trouble.isVisible()

    user = Sorter(app := start())
    app.menu("File", "Undo the last sort")
    assert (tree(pile), tree(out)) == copied and "undone" in app.message and user.labelled == 8
    assert user.pile.pictures.path(0).is_relative_to(pile) and not app.find("arrivalsLabel").isVisible()

    app.press("No folders", dialog := sort_dialog(app))
    app.click(dialog.xmp, dialog.xmp.rect().topLeft() + type(dialog.pos())(8, dialog.xmp.height() // 2))
    sort_as_planned(app, root)
    assert read_keywords((pile / "north/0000.NEF.xmp").read_bytes()) == [("nbgui", "green"), ("mine 0000",)]
    app.press("Close", dialog)
    app.press("Undo", app.window.message)
    assert (tree(pile), tree(out)) == copied


def test_a_move_that_is_stopped_is_followed_and_can_go_on(start, tmp_path, answer_dialogs, monkeypatch):
    user = Sorter(app := start(labelled_project(tmp_path)))
    answer_dialogs(tmp_path / "out")
    app.press("Choose a folder…", dialog := sort_dialog(app))
    app.choose(dialog.how, "Move them")
    reached, release, take = threading.Event(), threading.Event(), steps.take

    def slowly(step, content):
        take(step, content)
        if step.is_picture:
            reached.set()
            release.wait(30)

    monkeypatch.setattr(steps, "take", slowly)
    dialog.sort_button.click()
    app.qtbot.waitUntil(reached.is_set)
    app.session.jobs.cancel("save")
    release.set()
    app.settle()
    assert "Stopped" in app.find("planLabel").text() and user.pile.pictures.path(0).parent == tmp_path / "out/red"
    app.press("Close", dialog)
    app.press("Sort", sort_dialog(app))
    assert not tree(tmp_path / "pile") and user.labelled == 6 and not app.session.project.missing


@pytest.fixture
def bursts(tmp_path):
    for event in range(8):
        for frame in range(3):
            name = f"{event % 2}{event}{frame}.jpg"
            write_jpeg(tmp_path / "pile" / name, ("red", "green")[event % 2], 3 * event + frame, 60 * event + frame)
    return tmp_path / "pile"


def test_a_bursts_frames_are_shown_and_one_key_labels_them_all(start, bursts):
    new_project(path := bursts.with_suffix(".nbproject"), bursts, settings=PIXELS)
    label_pictures(path, {"000.jpg": "red", "110.jpg": "green"})
    user = Sorter(app := start(path))
    user.press(Key.Key_2, ALT)
    burst, row = user.panel.current.burst, user.grid.row
    assert len({each // 3 for each in user.grid.rows[:6]} - {0, 4}) == 6 and row in burst.rows and len(burst.rows) == 3
    user.press("]")
    other = burst.other_frame
    user.press("1")
    assert (user.pile.labels[other], user.pile.labels[row], user.grid.row) == (0, UNLABELLED, row)
    user.press("=")
    frames = burst.rows.tolist()
    user.press("2")
    assert sorted(user.pile.labels[frames]) == [0, 1, 1] and user.grid.row not in frames
    user.press(Key.Key_Backspace)
    assert user.labelled == 3 and app.find("burstStrip").isVisible()


def test_a_folder_that_is_just_opened_gets_its_bursts_and_offers_its_keywords(start, bursts):
    for photo in bursts.glob("??0.jpg"):
        photo.with_suffix(".xmp").write_bytes(sidecar(nested=[f"Animals|{'ab'[int(photo.name[0])]}", "Places|Oslo"]))
    app = start(bursts)
    notes = app.window.data.notes
    assert "in 8 bursts" in notes.text() and "have keywords" in notes.text() and app.find("burstStrip").isVisible()
    app.press("Source of classes…")
    app.dialog.gap.setValue(0)
    app.press("The photos’ keywords", app.dialog)
    app.press("OK", app.dialog)
    assert [each.text() for each in app.dialog.group.buttons()][1:] == ["The keywords under Places"]
    app.press("Open", app.dialog)
    assert app.session.project.counts() == {"a": 4, "b": 4} and "bursts" not in notes.text()


def test_renamed_and_growing_files_are_not_announced_and_arrivals_wait_for_a_restart(start, tmp_path):
    app = start(path := labelled_project(tmp_path))
    (tmp_path / "pile/south/0001.JPG").rename(tmp_path / "pile/renamed.JPG")
    for seed in range(3):
        write_jpeg(tmp_path / "pile/new/growing.jpg", "red", shape=(16, 16 + 16 * seed))
        app.session.watcher.look()
        app.settle()
    assert not app.find("arrivalsLabel").isVisible() and len(load_project(path).pictures) == 7
    write_jpeg(tmp_path / "pile/new/late.jpg", "green", 9)
    user = Sorter(app := start(path))
    app.press("Show them")
    assert user.grid.count == 1 and user.caption(0)[0] == "green?"


def test_the_store_is_shown_serves_the_tiles_and_can_be_deleted(start, tmp_path, monkeypatch):
    for seed in range(30):
        write_jpeg(tmp_path / "pile" / f"{seed}.jpg", ("red", "green")[seed % 2], seed, shape=(300, 400))
    app = start(tmp_path / "pile")
    app.tabs.pile.show_view("by_class")
    app.session.teaching.label([0], app.session.teaching.add_class("red"))
    assert all(file.digest for file in app.session.project.record.files.values())
    sides, view = [], FilePictures.view
    monkeypatch.setattr(FilePictures, "view", lambda *given: sides.append(given[2]) or view(*given))
    monkeypatch.setattr(LoadedFile, "read", None)
    user = Sorter(app := start())
    user.panel.by_class.show_all()
    app.window.repaint()
    app.settle()
    assert (
        app.session.thumbnails.get(user.pile.pictures, user.grid.row).width() == 96 and len(sides) <= 4
    )  # The preview.
    assert app.window.data.stored.text() == "Saved features take 2 MB."
    app.menu("File", "Delete the saved features")
    assert not app.window.data.stored.isVisible() and user.labelled == 1
