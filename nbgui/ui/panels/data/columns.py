"""Choosing a table's class column, and the kind of each other column."""

from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QWidget

from nbgui.core.base.language import tr
from nbgui.core.io.options import ReadOptions
from nbgui.core.project.project import Project
from nbgui.ui.panels.data.rereading import RereadingDialog
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.labels import ElidedLabel, Label
from nbgui.ui.widgets.layouts import boxed, scrolling

_COLUMNS_LISTED = 400


class ColumnsDialog(RereadingDialog):
    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, session, project, tr("Columns"))
        table, class_name = project.dataset.train.table, project.dataset.class_column
        self._before = {each.name: each.kind for each in table.columns[:_COLUMNS_LISTED]}
        names = [class_name, *self._before] if class_name else []
        kinds = [(tr("Number"), "number"), (tr("Category"), "category"), (tr("Leave out"), "off")]
        self.class_column = Choice(tr("Class column"), [(name, name) for name in names], self._spare_class_column, 14)
        self.kinds = {name: Choice(tr("Kind of {name}", name=name), kinds, lambda _: None) for name in self._before}
        form = QFormLayout()
        if names:
            form.addRow(Label(tr("Predict"), "strong", hint=tr("The class column")), self.class_column)
        for name, choice in self.kinds.items():
            choice.pick(self._before[name])
            label = ElidedLabel(name)
            label.setMaximumWidth(220)
            form.addRow(label, choice)
        self.lay_out(scrolling(boxed(form)))

    def chosen(self, options: ReadOptions) -> ReadOptions:
        target = self.class_column.value or options.class_column
        changed = {name: choice.value for name, choice in self.kinds.items() if choice.value != self._before[name]}
        kinds = tuple((name, kind) for name, kind in (dict(options.columns) | changed).items() if name != target)
        return replace(options, class_column=target, columns=kinds)

    def _spare_class_column(self, chosen: str) -> None:
        for name, choice in self.kinds.items():
            choice.setEnabled(name != chosen)
