import threading

from PySide6.QtCore import QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QDesktopServices, QImage, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication

from nbgui.ui.browser.tiles import label_caption, paint_captions, prediction_caption
from nbgui.ui.jobs import Jobs
from tests.pictures import COLOURS, write_picture
from tests.ui.driver import LEFT, PLAIN

Key = Qt.Key


def turn_wheel(widget, notches, at, modifier=PLAIN):
    turn, none = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
    event = QWheelEvent(QPointF(at), QPointF(at), QPoint(), turn, none, modifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(widget, event)


def test_space_shows_a_picture_large_and_the_arrows_move_on(start, mats):
    app = start(mats)
    grid = app.find("testGrid")
    app.click_sample(grid, 3)
    app.key(grid, Key.Key_Space)
    large = grid.large
    assert large.hasFocus() and large.picture.target.height() > 400 and large.position_label.text() == "4 of 15"
    app.key(large, Key.Key_Right)
    app.click(large.next)
    assert large.position_label.text() == "6 of 15" and large.title.text() == app.session.selection.query.title
    app.key(large, Key.Key_Escape)
    assert not large.isVisible() and grid.hasFocus() and grid.selected() == [5]


def test_a_photo_zooms_about_the_pointer_and_shows_its_folder(start, tmp_path, monkeypatch):
    for colour in COLOURS:
        for seed in range(3):
            write_picture(tmp_path / "photos" / colour / f"{seed}.png", colour, seed, (300, 400))
    app = start(tmp_path / "photos")
    app.show(app.tabs.training)
    grid = app.find("trainingGrid")
    app.click_sample(grid, 1)
    app.qtbot.mouseDClick(grid.viewport(), LEFT, PLAIN, grid.visualRect(grid.index_of(1)).center())
    app.settle()
    view, point = grid.large.picture, QPoint(200, 200)
    assert view.image.width() == 400
    before = view.target
    turn_wheel(view, 2, point)
    assert view.zoom == 2.25
    assert abs((200 - view.target.left()) / view.target.width() - (200 - before.left()) / before.width()) < 1e-6
    app.key(grid.large, Key.Key_Minus)
    assert view.zoom == 1.5
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    app.press("Show in folder")
    query = app.session.selection.query
    assert [url.toLocalFile() for url in opened] == [query.source.path(query.row).parent.as_posix()]


def test_tiles_grow_in_every_grid_and_stay_so(start, mats):
    app = start(mats)
    grid = app.find("testGrid")
    app.click_sample(grid, 7)
    across = grid.cells.columnCount()
    turn_wheel(grid.viewport(), 1, QPoint(50, 50), Qt.KeyboardModifier.ControlModifier)
    larger = grid.cells.columnCount()
    assert larger < across and grid.selected() == [7]
    app = start(mats)
    app.show(app.tabs.training)
    assert app.session.thumbnails.side == 144 < app.find("trainingGrid").rowHeight(0)


def test_a_label_and_a_guess_do_not_look_alike(qapp):
    def coloured(caption):
        image = QImage(96, 16, QImage.Format.Format_RGB32)
        image.fill("white")
        with QPainter(image) as painter:
            paint_captions(painter, image.rect(), [caption])
        return sum(image.pixelColor(x, y) == QColor("red") for x in range(96) for y in range(16)) / (96 * 16)

    assert (
        coloured(label_caption("glass", QColor("red")))
        > 0.5
        > 0.05
        > coloured(prediction_caption("glass", QColor("red")))
    )


def test_a_latest_job_lets_the_running_one_finish_and_replaces_those_that_wait(qtbot):
    owner, go, done = QObject(), threading.Event(), []
    jobs = Jobs(owner)
    for number in range(5):
        jobs.start("frames", lambda _, number=number: go.wait() and number, done.append, latest=True)
    go.set()
    qtbot.waitUntil(lambda: jobs.idle)
    assert done == [0, 4]
