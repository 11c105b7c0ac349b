"""Buttons, lists of choices and number boxes, set up the same way everywhere."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QColor, QDesktopServices, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QPushButton, QSpinBox, QTabWidget, QWidget

from nbgui.ui.theme import swatch
from nbgui.ui.widgets.text import tip


def button(text: str, act: Callable[[], object], hint: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tip(hint))
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: act())
    return widget


def offer_tab(tabs: QTabWidget, page: QWidget, offered: bool) -> None:
    """A `setTabVisible` that changes nothing makes Qt forget the layout that an earlier one asked for."""
    if tabs.isTabVisible(index := tabs.indexOf(page)) != offered:
        tabs.setTabVisible(index, offered)


def action(
    owner: QWidget, text: str, act: Callable[[], object], *keys: str | QKeySequence.StandardKey, local: bool = False
) -> QAction:
    """The keys of a `local` action work only while the owner has the focus."""
    made = QAction(text, owner)
    bindings = ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys)
    made.setShortcuts(list(dict.fromkeys(sequence for binding in bindings for sequence in binding)))
    made.triggered.connect(lambda: act())
    if local:
        made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        owner.addAction(made)
    return made


def show_in_folder(file: Path) -> None:
    """Open the file's folder in the system's file manager."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(file.parent))


def number_box(name: str, least: int, most: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox()
    box.setAccessibleName(name)
    box.setRange(least, most)
    box.setSuffix(suffix)
    box.setKeyboardTracking(False)
    box.lineEdit().setAcceptDrops(False)
    return box


class Choice(QComboBox):
    """Words that stand for values. `chosen` is called when the choice changes, unless `offer` or `pick` changed it."""

    def __init__(
        self, name: str, options: Iterable[tuple[str, Any]], chosen: Callable[[Any], object], letters: int = 0
    ) -> None:
        """With `letters`, the box is that wide whatever its words."""
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumContentsLength(letters)
        policy = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(policy.AdjustToMinimumContentsLengthWithIcon if letters else policy.AdjustToContents)
        self.offer(options)
        self.currentIndexChanged.connect(lambda: chosen(self.value))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Iterable[tuple[str, Any]], colours: Sequence[QColor | None] = ()) -> None:
        """Replace the options, keeping the choice where it is still among them."""
        before, pairs = self.value, list(options)
        self.blockSignals(True)
        self.clear()
        self._values = [value for _, value in pairs]
        self.addItems([words for words, _ in pairs])
        for index, colour in enumerate(colours):
            if colour is not None:
                self.setItemIcon(index, swatch(colour))
        self.blockSignals(False)
        self.pick(before)

    def pick(self, value: Any) -> None:
        self.blockSignals(True)
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)
        self.blockSignals(False)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change the settings that pass under the pointer."""
        event.ignore()
