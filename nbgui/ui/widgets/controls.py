"""Buttons, actions, combo boxes and spin boxes, set up the same way everywhere."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QColor, QDesktopServices, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QPushButton, QSpinBox, QTabWidget, QWidget

from nbgui.ui.theme import swatch
from nbgui.ui.widgets.text import tooltip_html


def button(text: str, on_click: Callable[[], object], hint: str = "") -> QPushButton:
    """Return a push button that calls `on_click`, with `hint` as its tooltip. It is never a dialog's default."""
    widget = QPushButton(text)
    widget.setToolTip(tooltip_html(hint))
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: on_click())
    return widget


def set_tab_visible(tabs: QTabWidget, page: QWidget, visible: bool) -> None:
    """Show or hide the tab of `page`, unless it is so already.

    A `setTabVisible` that changes nothing makes Qt forget the layout that an earlier one asked for.
    """
    if tabs.isTabVisible(index := tabs.indexOf(page)) != visible:
        tabs.setTabVisible(index, visible)


def action(
    owner: QWidget,
    text: str,
    on_trigger: Callable[[], object],
    *keys: str | QKeySequence.StandardKey,
    local: bool = False,
) -> QAction:
    """Return a QAction that calls `on_trigger`, with `keys` as its shortcuts.

    A `local` action is added to `owner`, and its keys work only while the owner or a child of it has the focus.
    """
    made = QAction(text, owner)
    bindings = ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys)
    made.setShortcuts(list(dict.fromkeys(sequence for binding in bindings for sequence in binding)))
    made.triggered.connect(lambda: on_trigger())
    if local:
        made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        owner.addAction(made)
    return made


def show_in_folder(file: Path) -> None:
    """Open the file's folder in the system's file manager."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(file.parent))


def number_box(name: str, minimum: int, maximum: int, suffix: str = "") -> QSpinBox:
    """Return a spin box with the accessible name `name`, which reports a typed value only once it is complete."""
    box = QSpinBox()
    box.setAccessibleName(name)
    box.setRange(minimum, maximum)
    box.setSuffix(suffix)
    box.setKeyboardTracking(False)
    box.lineEdit().setAcceptDrops(False)
    return box


class Choice(QComboBox):
    """A combo box whose options are pairs of a text and a value.

    `on_change` is called with the new value when the choice changes, unless `set_options` or `set_value` changed it.
    """

    def __init__(
        self, name: str, options: Iterable[tuple[str, Any]], on_change: Callable[[Any], object], min_chars: int = 0
    ) -> None:
        """Make the box `min_chars` characters wide whatever its texts or, for 0, as wide as they are."""
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumContentsLength(min_chars)
        policy = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(policy.AdjustToMinimumContentsLengthWithIcon if min_chars else policy.AdjustToContents)
        self.set_options(options)
        self.currentIndexChanged.connect(lambda: on_change(self.value))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_options(self, options: Iterable[tuple[str, Any]], colours: Sequence[QColor | None] = ()) -> None:
        """Replace the options, keeping the choice where it is still among them."""
        before, pairs = self.value, list(options)
        self.blockSignals(True)
        self.clear()
        self._values = [value for _, value in pairs]
        self.addItems([text for text, _ in pairs])
        for index, colour in enumerate(colours):
            if colour is not None:
                self.setItemIcon(index, swatch(colour))
        self.blockSignals(False)
        self.set_value(before)

    def set_value(self, value: Any) -> None:
        """Select the option with that value, or else the first, without calling `on_change`."""
        self.blockSignals(True)
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)
        self.blockSignals(False)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel: scrolling a panel must not change the settings that pass under the pointer."""
        event.ignore()
