"""The dialog that asks how an ambiguous file should be read."""

from collections.abc import Callable

from PySide6.QtWidgets import QButtonGroup, QDialog, QDialogButtonBox, QRadioButton, QWidget

from nbgui.core.base.language import tr
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions
from nbgui.ui.widgets.layouts import Item, boxed, column, row, scrolling
from nbgui.ui.widgets.picture_view import PictureView
from nbgui.ui.widgets.text import ElidedLabel, Label, escape_mnemonics

_PREVIEW_PICTURES = 6
_PREVIEW_LINES = 5


class ReadingsDialog(QDialog):
    """A dialog that previews each way to read a file, and calls `chosen` with the options of the one accepted."""

    def __init__(self, parent: QWidget, error: AmbiguousError, chosen: Callable[[ReadOptions], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Which looks right?"))
        self.group = QButtonGroup(self)
        items: list[Item] = []
        for index, reading in enumerate(error.readings):
            choice = QRadioButton(escape_mnemonics(reading.title))
            choice.setChecked(index == 0)
            self.group.addButton(choice, index)
            items += [row(choice, None), _preview(reading)]
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        advice = Label(tr("Choose the one that looks right."), "small")
        parts = Label(str(error), "strong", wrap=True), advice, (scrolling(boxed(column(*items, None))), 1), buttons
        self.setLayout(column(*parts, margin=14, spacing=8))
        self.resize(600, min(520, 150 + sum(map(_height, error.readings))))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: chosen(error.readings[self.group.checkedId()].options))
        self.finished.connect(self.deleteLater)


def _height(reading: Reading) -> int:
    return 40 + (76 if reading.pictures is not None else 18 * len(reading.text.splitlines()[:_PREVIEW_LINES]))


def _preview(reading: Reading) -> QWidget:
    if reading.pictures is None:
        layout = column(
            *(ElidedLabel(line.expandtabs(), "muted") for line in reading.text.splitlines()[:_PREVIEW_LINES]), spacing=0
        )
    else:
        views = [PictureView(tr("Preview"), 76) for _ in reading.pictures[:_PREVIEW_PICTURES]]
        for view, pixels in zip(views, reading.pictures, strict=False):
            view.show_picture(pixels)
        layout = row(*views, None)
    layout.setContentsMargins(22, 0, 0, 8)
    return boxed(layout)
