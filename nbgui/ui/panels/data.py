"""What is open and, for a table, what each of its columns is."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from nbgui.core.data.table import ColumnKind, Table
from nbgui.core.models import summaries
from nbgui.core.project.project import Project
from nbgui.ui.remedies import with_controls
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice, button
from nbgui.ui.widgets.labels import ElidedLabel, Label, tip
from nbgui.ui.widgets.layouts import boxed, column, scrolling

_KINDS: list[tuple[str, ColumnKind]] = [("Number", "number"), ("Category", "category"), ("Leave out", "off")]
_COLUMNS_LISTED = 400


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._title = ElidedLabel(style="title")
        self._summary = Label(style="small", wrap=True)
        self.notes = Label(style="small", wrap=True)
        self.notes.set_tone("warning")
        self.columns_button = button("Columns…", self._ask_columns, "Choose the class column and each column's kind")
        self.setLayout(column(self._title, self._summary, self.notes, self.columns_button, spacing=4))
        session.dataset_changed.connect(self._refresh)
        session.model_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, dataset = self._session, self._session.dataset
        self._title.setText(session.title or "Nothing open")
        self._title.setToolTip(tip(session.project.origin if session.project else ""))
        self._summary.say(summaries.data_summary(dataset) if dataset else "A saved model" if session.model else "")
        noted = session.run.dataset if session.run and session.data_is_trained else dataset
        self.notes.say(" ".join(map(with_controls, noted.notes)) if noted else "")
        self.columns_button.setVisible(
            bool(dataset and dataset.is_table and session.project and session.project.origin)
        )

    def _ask_columns(self) -> None:
        if self._session.project is not None:
            ColumnsDialog(self, self._session, self._session.project).open()


class ColumnsDialog(QDialog):
    """Applying it reads the file again, with the choices as its options."""

    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns")
        self._session, self._project = session, project
        table, self._class_name = project.dataset.train.source, project.dataset.class_column
        assert isinstance(table, Table)
        self._before = {each.name: each.kind for each in table.columns[:_COLUMNS_LISTED]}
        names = [self._class_name, *self._before] if self._class_name else []
        self.class_column = Choice("Class column", [(name, name) for name in names], self._spare_class_column, 14)
        self.kinds = {name: Choice(f"Kind of {name}", _KINDS, lambda _: None) for name in self._before}
        form = QFormLayout()
        if names:
            form.addRow(Label("Predict", "strong", hint="The class column"), self.class_column)
        for name, choice in self.kinds.items():
            choice.pick(self._before[name])
            label = ElidedLabel(name)
            label.setMaximumWidth(220)
            form.addRow(label, choice)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.setLayout(column(scrolling(boxed(form)), buttons, margin=10))
        self.setMinimumWidth(400)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._apply)
        self.finished.connect(self.deleteLater)

    def _spare_class_column(self, chosen: str) -> None:
        for name, choice in self.kinds.items():
            choice.setEnabled(name != chosen)

    def _apply(self) -> None:
        options, target = self._project.record.options, self.class_column.value
        changed = {name: choice.value for name, choice in self.kinds.items() if choice.value != self._before[name]}
        kinds = tuple((name, kind) for name, kind in (dict(options.columns) | changed).items() if name != target)
        options = replace(options, class_column=target, columns=kinds)
        self._session.open(self._project.origin, options, settings=self._session.settings)
