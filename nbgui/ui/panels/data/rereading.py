"""A dialog whose answer is to read the open data again, in another way."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.io.options import ReadOptions
from nbgui.core.project.project import Project
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import Item, column


class RereadingDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, project: Project, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._session, self._project = session, project
        self.refusal = Label(wrap=True)
        self.refusal.set_tone("bad")
        self.refusal.hide()
        self.finished.connect(self.deleteLater)

    def chosen(self, options: ReadOptions) -> ReadOptions:
        """The options that the data was read with, changed as the dialog says."""
        raise NotImplementedError

    def lay_out(self, *parts: Item) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, self.refusal, buttons, margin=12, spacing=8))
        self.setMinimumWidth(400)

    def accept(self) -> None:
        try:
            options = self.chosen(self._project.options)
        except NbguiError as error:
            self.refusal.say(str(error))
            return
        super().accept()
        if options != self._project.options:
            self._session.open(self._project.origin, options, settings=self._session.settings)
