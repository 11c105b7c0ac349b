import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QCheckBox

from nbgui.ui.theme import tone
from nbgui.ui.widgets.text import Label
from tests.pictures import write_picture
from tests.ui.driver import files


@pytest.mark.parametrize(("screen", "maximised"), [((1280, 720), True), ((1366, 728), True), ((1920, 1080), False)])
def test_the_window_fills_a_screen_that_leaves_no_room_for_its_title_bar(start, monkeypatch, screen, maximised):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(*screen))
    assert start("tennis").window.isMaximized() == maximised


def test_an_empty_tick_box_can_be_seen_in_the_dark(start):
    app = start("tennis")
    app.menu("View", "Dark")
    box = QCheckBox(app.window)
    box.setGeometry(0, 400, 20, 20)
    box.show()
    image = app.window.grab(box.geometry()).toImage()
    lightness = [image.pixelColor(x, 10).lightness() for x in range(20)]
    assert max(lightness) - min(lightness) > 60


def test_a_label_that_was_disabled_while_the_theme_changed_follows_it(start):
    app = start("tennis")
    app.menu("View", "Light")
    label = Label("against", "muted")
    label.setParent(app.window)
    label.setEnabled(False)
    app.menu("View", "Dark")
    label.setEnabled(True)
    assert label.palette().windowText().color() == tone("muted")


def test_the_view_menu_lists_the_tabs_as_they_are(start):
    app = start("tennis")
    view = next(each for each in app.window.menuBar().actions() if each.text() == "&View")
    offered = [item.text() for item in view.menu().actions() if item.isEnabled() and not item.shortcut().isEmpty()]
    assert offered == [
        "Test rows",
        "Training rows",
        "Distributions",
        "Results",
        "Learn",
        "La&rger tiles",
        "&Smaller tiles",
    ]


def test_advice_on_the_open_data_keeps_out_of_the_lessons(start):
    app = start("fashion")
    app.show(app.tabs.learn)
    assert not app.window.advice.isVisible()
    app.show(app.tabs.results)
    assert app.window.advice.isVisible()


def test_a_hidden_tab_leaves_no_gap(start, mats, tmp_path, answer_dialogs):
    app = start(mats)
    answer_dialogs(tmp_path / "colours.nbmodel")
    app.press("Save model")
    app.menu("File", "Open recent", "colours.nbmodel")
    app.drop(files(write_picture(tmp_path / "new.png", "green")))
    for bar in (app.window.sample.tabs.tabBar(), app.tabs.tabBar()):
        shown = [bar.tabRect(index) for index in range(bar.count()) if bar.isTabVisible(index)]
        assert [each.left() for each in shown[1:]] == [each.right() + 1 for each in shown[:-1]]
