"""Choosing where the classes come from: folders, a table, the files' names, a column or a variable."""

from dataclasses import replace

from PySide6.QtWidgets import QButtonGroup, QFormLayout, QRadioButton, QWidget

from nbgui.core.base.language import tr, translatable
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.questions import offered_values
from nbgui.core.project.project import Project
from nbgui.ui.panels.data.rereading import RereadingDialog
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import Item, row

_SOURCES = {
    None: translatable("Wherever nbgui finds them"),
    "folders": translatable("Each folder is a class"),
    "table": translatable("A table or list beside the pictures"),
    "names": translatable("The files' names, as in cat.12.jpg"),
    "none": translatable("Nowhere: these folders are not classes, and I will sort the pictures"),
}
_NAMED = {
    "class_column": translatable("Class column"),
    "data_var": translatable("Variable of samples"),
    "label_var": translatable("Variable of labels"),
}


def has_label_choices(project: Project) -> bool:
    return _reads_files(project) or any(_values(project, option) for option in _NAMED)


def _reads_files(project: Project) -> bool:
    return any(source.holds_files for source in project.record.sources)


def _values(project: Project, option: str) -> list[str]:
    """What the option is now, and what else the notes offer. A table's class column has a dialog of its own."""
    if option == "class_column" and project.dataset.is_table and project.dataset.class_column:
        return []
    values = [getattr(project.options, option), *offered_values(project.dataset, option)]
    return list(dict.fromkeys(filter(None, values)))


class LabelsDialog(RereadingDialog):
    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, session, project, tr("Labels"))
        self.sources, form = QButtonGroup(self), QFormLayout()
        parts: list[Item] = []
        if _reads_files(project):
            parts.append(Label(tr("Where do the classes come from?"), "strong"))
            for index, (source, words) in enumerate(_SOURCES.items()):
                choice = QRadioButton(tr(words))
                choice.setChecked(source == project.options.labels_from)
                self.sources.addButton(choice, index)
                parts.append(row(choice, None))
        self.named: dict[str, Choice] = {}
        for option, title in _NAMED.items():
            if values := _values(project, option):
                offered = [(tr("As nbgui infers"), None), *((value, value) for value in values)]
                self.named[option] = Choice(tr(title), offered, lambda _: None, 18)
                self.named[option].pick(getattr(project.options, option))
                form.addRow(Label(tr(title)), self.named[option])
        self.lay_out(*parts, form, None)

    def chosen(self, options: ReadOptions) -> ReadOptions:
        changes = {option: choice.value for option, choice in self.named.items()}
        if self.sources.buttons():
            changes["labels_from"] = list(_SOURCES)[self.sources.checkedId()]
        return replace(options, **changes)
