"""Every piece of text that a window shows, or would show in a tooltip or a menu."""

import html
import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QDialogButtonBox,
    QGraphicsScene,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QMenu,
    QSpinBox,
    QTabBar,
    QWidget,
)

_ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_MOST_ROWS = 12


def texts(window):
    """Those of the widgets' own; what is painted by hand is not among them."""
    for widget in (window, *window.findChildren(QWidget)):
        if isinstance(widget, QMenu):
            widget.aboutToShow.emit()
        elif widget.isVisible() and not _is_worded_by_qt(widget):
            yield from map(plain, (widget.toolTip(), widget.accessibleName(), *_own_texts(widget)))
    for action in window.findChildren(QAction):
        if not isinstance(action.parent(), QGraphicsScene):  # pyqtgraph's own menu, which is switched off.
            yield action.text()


def plain(text):
    return html.unescape(re.sub(r"<[a-z/][^>]*>", "", text or ""))


def _is_worded_by_qt(widget):
    parent = widget.parent()
    if isinstance(parent, QDialogButtonBox) and isinstance(widget, QAbstractButton):
        return parent.standardButton(widget) != QDialogButtonBox.StandardButton.NoButton
    return isinstance(parent, QTabBar)


def _own_texts(widget):
    if widget.isWindow():
        yield widget.windowTitle()
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QLineEdit):
        yield widget.placeholderText()
    elif isinstance(widget, QSpinBox):
        yield from (widget.prefix(), widget.suffix(), widget.specialValueText())
    elif isinstance(widget, QTabBar):
        yield from (text(index) for text in (widget.tabText, widget.tabToolTip) for index in range(widget.count()))
    elif isinstance(widget, QComboBox):
        yield from (widget.itemData(index, role) for role in _ROLES for index in range(min(widget.count(), 40)))
    elif isinstance(widget, QGraphicsView):
        items = (item for item in widget.scene().items() if isinstance(item, QGraphicsTextItem) and item.isVisible())
        yield from (item.toPlainText() for item in items)
    elif isinstance(widget, QAbstractItemView) and hasattr(widget, "cells"):
        model = widget.cells
        for role in _ROLES:
            for column in range(min(model.columnCount(), _MOST_ROWS)):
                yield model.headerData(column, Qt.Orientation.Horizontal, role)
                yield from (model.index(row, column).data(role) for row in range(min(model.rowCount(), _MOST_ROWS)))
