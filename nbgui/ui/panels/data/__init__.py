"""The summary of the open data in the side panel, with the buttons that change how it is read."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.io.questions import class_question, may_be_pictures
from nbgui.core.models import summaries
from nbgui.core.pile.store import PileStore
from nbgui.core.project.labels import REMOVED, UNLABELLED
from nbgui.core.project.project import Project
from nbgui.ui.panels.data.dialogs import ColumnsDialog, LabelsDialog, PicturesDialog, has_label_choices
from nbgui.ui.remedies import with_remedies
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, tooltip_html

_OPTIONS_IN_DIALOGS = (
    "class_column",
    "columns",
    "labels_from",
    "data_var",
    "read_as",
    "shape",
    "turn",
    "levels",
    "burst_gap",
    "label_file",
    "class_level",
    "test_folders",
)
_ASKED_FOR_CLASS_KEY = "asked about the class"


class DataPanel(QWidget):
    """The name and summary of what is open, notes on what was inferred in reading it, and the dialogs' buttons."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._title = ElidedLabel(style="title")
        self._summary = Label(style="small", wrap=True)
        self.stored = Label(style="small", wrap=True)
        self.notes = Label(style="small", wrap=True)
        self.notes.set_tone("warning")
        self.columns_button = button(
            tr("Columns…"),
            lambda: self._open_dialog(ColumnsDialog),
            tr("Choose the class column and each column's kind"),
        )
        self.labels_button = button(
            tr("Source of classes…"),
            lambda: self._open_dialog(LabelsDialog),
            tr("Say where the classes come from, or that there are none"),
        )
        self.pictures_button = button(
            tr("Pictures look wrong?"),
            lambda: self._open_dialog(PicturesDialog),
            tr("Turn, mirror, reshape or brighten them"),
        )
        buttons = row(self.columns_button, self.labels_button)
        self.setLayout(
            column(self._title, self._summary, self.stored, self.notes, buttons, self.pictures_button, spacing=4)
        )
        session.dataset_changed.connect(self._refresh)
        session.model_changed.connect(self._refresh)
        session.pile.measuring.indexed.connect(self._show_store)
        session.opened.connect(self._show_store)
        session.notified.connect(self._show_store)
        session.opener.ready.connect(self._ask_for_the_class)
        self._refresh()
        self._show_store()

    def _show_store(self) -> None:
        project = self._session.project
        store = PileStore.of(project) if project and project.has_pile else None
        self.stored.set_text_or_hide(store.summary() if store else "")

    def _refresh(self) -> None:
        session, project, dataset = self._session, self._session.project, self._session.dataset
        self._title.setText(session.title or tr("Nothing open"))
        self._title.setToolTip(tooltip_html(project.origin if project else ""))
        self._summary.set_text_or_hide(_summary(project) if project else tr("A saved model") if session.model else "")
        noted = session.run.dataset if session.run and session.data_is_trained else dataset
        self.notes.set_text_or_hide(
            " ".join(with_remedies(note, _OPTIONS_IN_DIALOGS) for note in noted.notes) if noted else ""
        )
        read = project if project and project.origin and project.record.sources else None
        self.columns_button.setVisible(bool(read and read.dataset.is_table))
        self.labels_button.setVisible(bool(read and has_label_choices(read)))
        self.pictures_button.setVisible(bool(read and (may_be_pictures(read.dataset) or read.options.levels)))

    def _open_dialog(self, dialog: Callable[[QWidget, Session, Project], QDialog]) -> None:
        if self._session.project is not None:
            dialog(self, self._session, self._session.project).open()

    def _ask_for_the_class(self) -> None:
        """Ask which column is the class, once for each data set with several candidates. Meanwhile the likeliest is."""
        session, project = self._session, self._session.project
        if not (project and project.origin) or session.view_state(_ASKED_FOR_CLASS_KEY, False):
            return
        if question := class_question(project.dataset, project.options):
            session.set_view_state(_ASKED_FOR_CLASS_KEY, True)
            session.ambiguous.emit(project.origin, question)


def _summary(project: Project) -> str:
    if project.is_pile:
        return tr_count("{count:,} picture", "{count:,} pictures", int((project.labels != REMOVED).sum()))
    summary = summaries.data_summary(project.dataset)
    unlabelled = 0 if project.is_table else int((project.labels == UNLABELLED).sum())
    return tr("{summary}; {count:,} with no label", summary=summary, count=unlabelled) if unlabelled else summary
