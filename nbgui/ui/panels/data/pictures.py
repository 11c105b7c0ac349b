"""“Pictures look wrong?”: turning, mirroring and reshaping an array's pictures, and setting black and white."""

from dataclasses import replace

from PySide6.QtWidgets import QButtonGroup, QLineEdit, QRadioButton, QWidget

from nbgui.core.base.language import tr
from nbgui.core.io.arrays.reshaping import Arrangement
from nbgui.core.io.options import ReadOptions
from nbgui.core.project.project import Project
from nbgui.ui.panels.data.rereading import RereadingDialog
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.labels import Label, literal
from nbgui.ui.widgets.layouts import Item, boxed, column, row, scrolling
from nbgui.ui.widgets.picture_view import PictureView

_LARGE, _SMALL = 84, 44


class PicturesDialog(RereadingDialog):
    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, session, project, tr("Pictures look wrong?"))
        dataset, conventions = project.dataset, project.dataset.conventions
        self._is_table = dataset.is_table
        first = Arrangement.of(dataset)
        self._offered = first.reshaped() if first else []
        self.arrangement = first
        self.shapes, self.table = QButtonGroup(self), QRadioButton(tr("They are not pictures, but the rows of a table"))
        self._views = [PictureView(tr("Preview"), _LARGE) for _ in (first.previews if first else ())]
        levels = conventions.array_levels or conventions.whole_levels or conventions.float_levels
        self._levels = [f"{value:.7g}" for value in levels] if levels else ["", ""]
        self.black, self.white = _field(tr("Black"), self._levels[0]), _field(tr("White"), self._levels[1])
        hint = tr("The stored values that stand for black and white. Empty both to have them inferred.")
        fields = row(Label(tr("Black"), hint=hint), self.black, Label(tr("White"), hint=hint), self.white, None)
        self.lay_out(*(self._arranging_parts() if first else ()), fields, Label(hint, "small", wrap=True))
        if first:
            self._show(first)
            self.resize(620, min(600, 290 + (_SMALL + 4) * len(self._offered)))

    def chosen(self, options: ReadOptions) -> ReadOptions:
        if self.table.isChecked():
            return replace(options, read_as="table", shape=None, order=None)
        if self.arrangement and (self._is_table or self.arrangement is not self._offered[0]):
            options = self.arrangement.options(options, reshaped=self._is_table or self.shapes.checkedId() > 0)
        levels = [self.black.text().strip(), self.white.text().strip()]
        if levels == self._levels:
            return options
        return replace(options, levels=":".join(levels) if any(levels) else None)

    def _arranging_parts(self) -> list[Item]:
        choices: list[Item] = []
        for index, arrangement in enumerate(self._offered):
            choice = QRadioButton(literal(arrangement.title))
            choice.setChecked(index == 0)
            self.shapes.addButton(choice, index)
            views = [PictureView(tr("Preview"), _SMALL) for _ in arrangement.previews[:4]]
            for view, pixels in zip(views, arrangement.previews, strict=False):
                view.show_picture(pixels)
            choices.append(row(*views, choice, None, spacing=6))
        if len(self._offered[0].sizes) == 1:
            self.shapes.addButton(self.table, len(self._offered))
            choices.append(row(self.table, None))
        self.shapes.idToggled.connect(self._choose_shape)
        turns = row(
            button(tr("Turn left"), lambda: self._turn(270)),
            button(tr("Turn right"), lambda: self._turn(90)),
            button(tr("Mirror"), self._mirror),
            None,
        )
        shapes = scrolling(boxed(column(*choices, None, margin=4, spacing=4)))
        return [row(*self._views, None), turns, Label(tr("Shape"), "heading"), (shapes, 1)]

    def _choose_shape(self, index: int, checked: bool) -> None:
        if checked and index < len(self._offered):
            self._show(self._offered[index])

    def _turn(self, degrees: int) -> None:
        if self.arrangement:
            self._show(self.arrangement.turned(degrees))

    def _mirror(self) -> None:
        if self.arrangement:
            self._show(self.arrangement.mirrored())

    def _show(self, arrangement: Arrangement) -> None:
        self.arrangement = arrangement
        for view, pixels in zip(self._views, arrangement.previews, strict=True):
            view.show_picture(pixels)


def _field(name: str, text: str) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    field.setMaximumWidth(110)
    return field
