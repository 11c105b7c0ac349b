import shutil

from PySide6.QtWidgets import QLabel

from tests.pictures import write_folders, write_pictures


def test_copies_in_a_given_test_set_are_warned_of_beside_the_accuracy(start, tmp_path):
    write_folders(tmp_path / "data" / "train", 6, ["red", "green"])
    for colour in ("red", "green"):
        write_pictures(tmp_path / "data" / "test" / colour, colour, 3, first=50)
    shutil.copy(tmp_path / "data" / "train" / "red" / "red0.png", tmp_path / "data" / "test" / "red")
    app = start(tmp_path / "data")
    status, results = app.window.status, app.tabs.results
    assert "7 of 7" in app.accuracy and status.context.text() == "expect 65% to 100% · largest class 57%"
    assert status.caution.text().startswith("⚠ 1 tested picture has a copy in training")
    app.show(results)
    assert results.cautions.isVisible() and results.cautions.text() == status.caution.text()


def test_a_piles_estimate_takes_the_place_of_the_accuracy(start, mats):
    status, estimate = start(mats).window.status, QLabel("about 91% right")
    estimate.hide()
    status.add_estimate(estimate)
    assert status.accuracy.isVisible() and not status.caution.text()
    estimate.show()
    assert not status.accuracy.isVisible()
    estimate.hide()
    assert status.accuracy.isVisible()
