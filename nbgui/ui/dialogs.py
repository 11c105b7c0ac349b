"""Dialogs that ask for a file, a folder or a choice, or that show a long list."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QPlainTextEdit, QWidget

from nbgui.core.base.language import tr, translatable
from nbgui.core.io.annotations import ANNOTATION_SUFFIXES
from nbgui.core.io.formats import TABLE_SUFFIXES
from nbgui.core.io.loading import DATA_SUFFIXES
from nbgui.core.io.model_file import MODEL_SUFFIX
from nbgui.core.io.picture_types import PICTURE_SUFFIXES
from nbgui.core.project.store import PROJECT_SUFFIX
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label

_PLAIN_FILTERS = QFileDialog.Option.HideNameFilterDetails


@dataclass(frozen=True)
class FileKind:
    """A file dialog's name filter: a title, which is translated when it is shown, and the suffixes that it matches."""

    title: str
    suffixes: frozenset[str]

    @property
    def filters(self) -> str:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(self.suffixes))
        anything = tr("All files")  # Python 3.11 hides what is inside an f-string from the catalogue.
        return f"{tr(self.title)} ({patterns});;{anything} (*)"


PICTURES = FileKind(translatable("Pictures"), frozenset(PICTURE_SUFFIXES))
SAMPLES = FileKind(translatable("Pictures and tables"), PICTURES.suffixes | DATA_SUFFIXES)
LABELS = FileKind(translatable("Tables and annotations"), TABLE_SUFFIXES | {*ANNOTATION_SUFFIXES})
MODELS = FileKind(translatable("nbgui models"), frozenset([MODEL_SUFFIX]))
PROJECTS = FileKind(translatable("Projects and packs"), frozenset([PROJECT_SUFFIX, ".zip"]))
DATA = FileKind(
    translatable("Data sets, projects and models"), DATA_SUFFIXES | PROJECTS.suffixes | {MODEL_SUFFIX, "-ubyte"}
)


def ask_file(parent: QWidget, title: str, kind: FileKind) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, "", kind.filters, options=_PLAIN_FILTERS)[0]
    return Path(name) if name else None


def ask_files(parent: QWidget, title: str, kind: FileKind) -> list[Path]:
    names = QFileDialog.getOpenFileNames(parent, title, "", kind.filters, options=_PLAIN_FILTERS)[0]
    return [Path(name) for name in names]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, name: str, kind: str) -> Path | None:
    """Ask where to save a file, suggesting `name`, and return None on Cancel. `kind` titles the name filter.

    The suffix of `name` is added where the user types none, before the dialog asks about overwriting.
    """
    suffix = Path(name).suffix
    dialog = QFileDialog(parent, title, "", f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name.replace("/", " "))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def show_list(parent: QWidget, text: str, details: str) -> QDialog:
    """Open and return a dialog that shows `text` above the many lines of `details`, with a button that copies them."""
    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("nbgui")
    lines = QPlainTextEdit(readOnly=True, plainText=details)
    lines.setAccessibleName(tr("Details"))
    copy = button(tr("Copy"), lambda: QApplication.clipboard().setText(details))
    dialog.setLayout(
        column(Label(text, wrap=True), lines, row(None, copy, button(tr("Close"), dialog.reject)), margin=12)
    )
    dialog.resize(720, 400)
    dialog.open()
    return dialog


def offer_choices(parent: QWidget, title: str, text: str, choices: Mapping[str, Callable[[], object]]) -> QMessageBox:
    """Open and return a message box with a button for each choice, which calls its function. It does not block.

    The first choice is the default, and Escape takes none.
    """
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = [box.addButton(words, QMessageBox.ButtonRole.AcceptRole) for words in choices]
    for each, act in zip(buttons, choices.values(), strict=True):
        each.clicked.connect(lambda _=False, act=act: act())
    box.addButton(QMessageBox.StandardButton.Cancel if choices else QMessageBox.StandardButton.Close)
    if buttons:
        box.setDefaultButton(buttons[0])
    box.open()
    return box
