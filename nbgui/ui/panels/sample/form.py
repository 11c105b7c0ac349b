"""A form for editing the selected row's values."""

from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from nbgui.core.base.language import tr
from nbgui.core.data.table import Table
from nbgui.core.explain.explanation import Query
from nbgui.core.models.table.model import CategoryModel, ColumnModel, TableModel
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import boxed, column, scrolling
from nbgui.ui.widgets.text import ElidedLabel, Label

_MAX_FIELDS = 120
_FIELDS_IN_VIEW = 6


class RowForm(QWidget):
    """A form with a field for each of the model's columns. Each edit is classified as a row of its own."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fields: dict[str, QLineEdit] = {}
        self._columns: tuple[ColumnModel, ...] = ()
        self._cells: dict[str, str] = {}
        self._typed: Table | None = None
        self._area = scrolling(QWidget())
        self._area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Or it could not anchor the tab order.
        self._more = Label(style="small", wrap=True)
        self.setLayout(column(self._area, self._more))
        session.selection.changed.connect(self._refresh)
        session.model_changed.connect(self._start_blank)

    def _start_blank(self) -> None:
        """Select an empty row if none is selected, as with a saved model, which comes with no rows."""
        model, selection = self._session.model, self._session.selection
        if isinstance(model, TableModel) and selection.query is None:
            names = [each.name for each in model.columns]
            selection.select(Query(Table.from_cells(names, [[""] * len(names)]), 0, name=tr("An empty row")))

    def _refresh(self) -> None:
        explanation = self._session.selection.row
        if explanation is None:
            return
        columns = explanation.model.columns
        changed = [(each.name, each.kind) for each in columns] != [(each.name, each.kind) for each in self._columns]
        if changed or explanation.query.source is not self._typed:
            if columns is not self._columns:
                self._build(columns)
            given = {each.name: explanation.row.find(each.name) for each in columns}
            self._cells = {name: "" if values is None else values.cell(0) for name, values in given.items()}
            for name, field in self.fields.items():
                with QSignalBlocker(field):
                    field.setText(self._cells[name])

    def _build(self, columns: tuple[ColumnModel, ...]) -> None:
        self._columns, self.fields = columns, {}
        form, boxes = QFormLayout(), []
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(3)
        for each in columns[:_MAX_FIELDS]:
            field = widget = QLineEdit()
            if isinstance(each, CategoryModel):
                widget = self._category_box(each, field)  # type: ignore[assignment]
            field.setPlaceholderText(tr("unknown"))
            field.setAcceptDrops(False)
            field.textChanged.connect(self._classify)  # Not textEdited, which misses what is completed or picked.
            widget.setAccessibleName(each.name)
            label = ElidedLabel(each.name, hint=each.name)
            label.setMaximumWidth(140)
            form.addRow(label, widget)
            boxes.append(widget)
            self.fields[each.name] = field
        self._area.setWidget(boxed(form))
        # New widgets come last in the window's tab order, until they are put back in their place.
        for earlier, later in pairwise([self._area, *boxes]):
            QWidget.setTabOrder(earlier, later)
        self._area.setFixedHeight(form.sizeHint().height() * min(len(self.fields), _FIELDS_IN_VIEW) // len(self.fields))
        self._more.set_text_or_hide(
            tr("The first {count} columns can be typed over.", count=_MAX_FIELDS) if len(columns) > _MAX_FIELDS else ""
        )

    def _category_box(self, model: CategoryModel, field: QLineEdit) -> QComboBox:
        box = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=6)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setLineEdit(field)
        box.addItems(model.categories)
        return box

    def _classify(self) -> None:
        self._cells |= {name: field.text() for name, field in self.fields.items()}
        self._typed = Table.from_cells(list(self._cells), [list(self._cells.values())])
        self._session.selection.select(Query(self._typed, 0, name=tr("Your own row")))
