"""The panel that works through Bayes' rule for the selected row of a table."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, named
from nbgui.ui.widgets.working_table import WorkingTable


class WorkingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._title = ElidedLabel(style="small")
        self.table = named(WorkingTable(), "rowWorkingTable", tr("Working"))
        self.table.use_small_font()
        self.remark = Label(wrap=True)
        self.remark.set_tone("warning")
        self.setLayout(
            column(row(Label(tr("Working"), "heading"), (self._title, 1)), self.table, self.remark, spacing=4)
        )
        session.selection.changed.connect(self._refresh)

    def sizeHint(self) -> QSize:
        """Ask for enough height to show the whole working for a table with five columns."""
        return QSize(super().sizeHint().width(), 13 * self.table.verticalHeader().defaultSectionSize())

    def _refresh(self) -> None:
        explanation = self._session.selection.row
        if explanation:
            classes = explanation.model.classes
            self.table.show_working(explanation.working, classes, self._session.colours(classes))
        else:
            self.table.cells.clear()
        self._title.setText(explanation.query.title if explanation else "")
        self.remark.set_text_or_hide(explanation.working.remark if explanation else "")
