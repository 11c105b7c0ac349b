"""The Sort tab's controls for words: the dialog that names the classes, and the search box."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.settings import Settings
from nbgui.core.export.naming import describing, parse_names, ready_for_words, written_words
from nbgui.core.features.weights import download_size
from nbgui.core.pile.words import knows_words, with_words
from nbgui.ui import dialogs
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import action, button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label, named

_DIALOG_SIZE = 520, 400
_SEARCH_WIDTH = 110, 260


class WordsBar(QWidget):
    """The search box and the button that names the classes. Either asks before the network is downloaded."""

    searched = Signal(str)
    classes_named = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.search = named(QLineEdit(), "searchBox", tr("Search by words"))
        self.search.setPlaceholderText(tr("Search by words…"))
        self.search.setToolTip(tr("Describe the pictures that you want, and press Enter (Ctrl+K)"))
        self.search.setMinimumWidth(_SEARCH_WIDTH[0])
        self.search.setMaximumWidth(_SEARCH_WIDTH[1])
        self.search.returnPressed.connect(self._search)
        self.name_button = button(tr("Name the classes…"), self._name, tr("Sort the pile from the names alone"))
        self.setLayout(row(None, (self.search, 100), self.name_button))
        session.pile.replaced.connect(self.search.clear)

    def _name(self) -> None:
        dialog = NamesDialog(self._session, self.window())
        dialog.accepted.connect(self._take_names)
        dialog.open()

    def _take_names(self) -> None:
        if self._session.project and self._session.project.samples.descriptions:
            self._use_words(self.classes_named.emit)

    def _search(self) -> None:
        if not (text := " ".join(self.search.text().split())):
            return
        start = partial(self._use_words, partial(self.searched.emit, text))
        if cost := _cost(self._session.settings):
            dialogs.offer_choices(
                self.window(), tr("Search by words"), cost, {_go_ahead(self._session.settings): start}
            )
        else:
            start()

    def _use_words(self, then: Callable[[], object]) -> None:
        """Download whatever is missing, give the pile features that know words, and call `then`."""
        session, pictures = self._session, self._session.pile.pictures

        def ready(_: object) -> None:
            if session.pile.pictures is pictures:
                session.set_settings(with_words(session.settings))
                session.pile.start_measuring(as_set=True)
                then()

        session.jobs.start("weights", partial(ready_for_words, session.settings), ready, title=tr("Downloading"))


class NamesDialog(QDialog):
    """The dialog in which the user writes a class on each line. It stores their words as one step of undo."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        assert session.project is not None
        self._session = session
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Name the classes"))
        known = written_words(session.project) or dict.fromkeys(session.classes, "")
        self.lines = named(QPlainTextEdit(), "classNames", tr("The names of the classes"))
        self.lines.setPlainText("".join(f"{name} = {text}\n" if text else f"{name}\n" for name, text in known.items()))
        self.lines.setPlaceholderText(tr("deer\nfox\nempty = a forest with no animal"))
        self.lines.setTabChangesFocus(True)
        self.lines.moveCursor(self.lines.textCursor().MoveOperation.End)
        self.refusal, cost = Label(wrap=True), Label(style="muted", wrap=True)
        self.refusal.set_tone("bad")
        self.refusal.hide()
        cost.set_text_or_hide(_cost(session.settings))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        go_ahead = buttons.addButton(_go_ahead(session.settings), QDialogButtonBox.ButtonRole.AcceptRole)
        go_ahead.setDefault(True)
        go_ahead.setToolTip(tr("Ctrl+Enter"))
        buttons.accepted.connect(self._store)
        buttons.rejected.connect(self.reject)
        action(self, "", self._store, "Ctrl+Return", "Ctrl+Enter", local=True)
        about = tr(
            "Write one class on each line, in any language. If a name says little, describe the pictures after “=”. "
            "The words give the first guesses, and your labels overrule them."
        )
        self.setLayout(column(Label(about, wrap=True), self.lines, self.refusal, cost, buttons, margin=16, spacing=10))
        self.setTabOrder(self.lines, go_ahead)
        self.resize(*_DIALOG_SIZE)
        session.pile.replaced.connect(self.reject)

    def _store(self) -> None:
        session = self._session
        assert session.project is not None
        try:
            names = parse_names(self.lines.toPlainText().splitlines(), session.classes)
            session.teaching.describe(describing(session.project, names, only=True))
        except NbguiError as error:
            self.refusal.set_text_or_hide(str(error))
        else:
            self.accept()


def _cost(settings: Settings) -> str:
    """Return sentences on what must happen before words can be used; none if they can be already."""
    download = tr(
        "Words need one download of {megabytes:,} MB from huggingface.co, and then work offline. "
        "Your pictures never leave this computer.",
        megabytes=(megabytes := download_size(with_words(settings), for_words=True)),
    )
    again = tr("The pictures are measured again, by a slower network that knows words. Your labels stay.")
    return " ".join([download] * bool(megabytes) + [again] * (not knows_words(settings)))


def _go_ahead(settings: Settings) -> str:
    return tr("Download and go on") if download_size(with_words(settings), for_words=True) else tr("Use the words")
