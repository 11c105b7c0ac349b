"""Using the window as a person does: with the mouse, the keyboard and drops."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QWidget

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def files(*paths):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    return mime


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session, self.tabs = qtbot, window, window.session, window.tabs
        self.crashes = []
        self.session.crashed.connect(self.crashes.append)

    def settle(self):
        for _ in range(6):
            self.qtbot.wait(1)
            self.qtbot.waitUntil(lambda: self.session.jobs.idle and not self.session.training, timeout=120_000)
        if self.crashes:
            raise self.crashes[0]

    def find(self, name):
        return self.window.findChild(QWidget, name)

    @property
    def accuracy(self):
        return self.find("accuracyLabel").text()

    @property
    def prediction(self):
        return self.find("predictionLabel").text()

    @property
    def message(self):
        return self.find("messageLabel").text()

    @property
    def counts(self):
        table = self.find("classList")
        return {table.text(row, 0): int(table.text(row, 1).replace(",", "")) for row in range(table.cells.rowCount())}

    @property
    def dialog(self):
        (dialog,) = (each for each in self.window.findChildren(QDialog) if each.isVisible())
        return dialog

    def click(self, widget, at=None, modifier=PLAIN):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, modifier, at or widget.rect().center())
        self.settle()

    def press(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        self.click(next(each for each in buttons if each.isVisible() and each.text().replace("&", "") == text))

    def sort_into_chosen_folder(self):
        self.press("Choose a folder…", self.dialog)
        self.press("Sort", self.dialog)
        self.press("Close", self.dialog)

    def click_cell(self, view, row, column=0, modifier=PLAIN):
        index = view.model().index(row, column)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center(), modifier)

    def click_sample(self, grid, position, modifier=PLAIN):
        index = grid.index_of(position)
        self.click_cell(grid, index.row(), index.column(), modifier)

    def show(self, panel, tabs=None):
        tabs = tabs or self.tabs
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(panel)).center())
        assert panel.isVisible()

    def choose(self, box, text):
        assert box.isVisible() and box.isEnabled() and box.findText(text) >= 0
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def key(self, widget, key, modifier=PLAIN):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        widget.setFocus()
        self.qtbot.keyClick(widget, key, modifier)
        self.settle()

    def shortcut(self, key):
        self.key(self.tabs, key, Qt.KeyboardModifier.ControlModifier)

    def type(self, field, text, enter=True):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        if enter:
            self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def menu(self, *titles):
        actions = self.window.menuBar().actions()
        for title in titles:
            item = next(each for each in actions if each.text().replace("&", "").startswith(title))
            if menu := item.menu():
                menu.aboutToShow.emit()
                actions = menu.actions()
        assert item.isEnabled()
        item.trigger()
        self.settle()

    def drop(self, mime, zone=None, wait=True):
        """On the zone with that title, or else where there is none. The source proposes a move."""
        actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        shift = Qt.KeyboardModifier.ShiftModifier
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(3, 3), actions, mime, LEFT, shift))
        areas = {each.title: each.area for each in self.window.zones.zones}
        point = QPointF(areas[zone].center() if zone else QPoint(3, 3))
        QApplication.sendEvent(self.window, QDragMoveEvent(point, actions, mime, LEFT, shift))
        QApplication.sendEvent(self.window, event := QDropEvent(point, actions, mime, LEFT, shift))
        assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction
        if wait:
            self.settle()
