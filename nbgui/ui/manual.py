"""The manual: a window that shows the pages of docs/, with no need of a network."""

import re
from itertools import product
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QKeySequence,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.locations import bundled
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import action
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label, named

_READING_ORDER = (
    "walk-throughs",
    "install",
    "window",
    "projects",
    "pile",
    "camera",
    "lessons",
    "method",
    "accuracy",
    "formats",
    "tables",
)
_LIST_WIDTH = 210


def show_manual(window: QWidget, page: str = "window.md") -> "Manual":
    """Bring up the window's one manual at that page, which may name a heading, as in "method.md#evidence"."""
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()
    manual.activateWindow()
    manual.follow(QUrl(page))
    return manual


class Manual(QDialog):
    """A dialog that lists, searches and shows the manual's Markdown pages."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        named(self, "manual", tr("Manual"))
        self.setWindowTitle(tr("nbgui manual"))
        self._folder = bundled("docs")
        self.pages = {
            path.name: path.read_text(encoding="utf-8") for path in sorted(self._folder.glob("*.md"), key=_sort_key)
        }
        self.contents = QListWidget()
        self.contents.setAccessibleName(tr("Pages"))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setSpacing(2)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self.pages.values()])
        self.search = QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Search"))
        self.note = Label(style="small", wrap=True)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName(tr("Manual"))
        self.text.setSearchPaths([str(self._folder)])
        for part in (self.search, self.contents, self.note):
            part.setFixedWidth(_LIST_WIDTH)
        self.setLayout(row(column(self.search, (self.contents, 1), self.note), (self.text, 1), margin=8))
        self.resize(980, 640)
        self.contents.currentRowChanged.connect(self._show_page)
        self.text.anchorClicked.connect(self.follow)
        self.search.textChanged.connect(self._filter_pages)
        self.search.returnPressed.connect(self._find_next)
        action(self, tr("Search"), self.search.setFocus, QKeySequence.StandardKey.Find, local=True)
        self._filter_pages("")

    @property
    def page(self) -> str:
        """The file name of the page on show."""
        return list(self.pages)[self.contents.currentRow()]

    def follow(self, link: QUrl) -> None:
        """Go to the page and heading that the link names. A web address goes to the system's browser."""
        name = link.path() or self.page
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif name not in self.pages:
            self.note.setText(tr("{name} is not part of the manual. It is among nbgui's source files.", name=name))
        else:
            self.search.clear()
            self.contents.setCurrentRow(list(self.pages).index(name))
            document = self.text.document()
            heading = next((block for block in _blocks(document) if anchor(block) == link.fragment() != ""), None)
            top = document.documentLayout().blockBoundingRect(heading).top() if heading else 0
            self.text.verticalScrollBar().setValue(round(top))

    def _show_page(self, _: int) -> None:
        self.text.setMarkdown(self.pages[self.page])
        _typeset(self.text.document())
        self._find_next()

    def _filter_pages(self, words: str) -> None:
        """List only the pages that hold the words, and go to the first place where they stand."""
        found = [words.casefold() in " ".join(text.split()).casefold() for text in self.pages.values()]
        for index, shown in enumerate(found):
            self.contents.setRowHidden(index, not shown)
        self.note.setText("" if any(found) else tr("No page has those words."))
        if words and any(found):
            if not found[self.contents.currentRow()]:
                self.contents.setCurrentRow(found.index(True))
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.text.find(words):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words)


def anchor(block: QTextBlock) -> str:
    """Return the name by which Markdown links to a heading, or "" for other text."""
    return re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-") if block.blockFormat().headingLevel() else ""


def _sort_key(page: Path) -> tuple[int, str]:
    return _READING_ORDER.index(page.stem) if page.stem in _READING_ORDER else len(_READING_ORDER), page.stem


def _blocks(document: QTextDocument) -> list[QTextBlock]:
    return [document.findBlockByNumber(number) for number in range(document.blockCount())]


def _typeset(document: QTextDocument) -> None:
    """Add spacing around headings, and padding and rules to tables, which Qt's Markdown leaves cramped."""
    document.setDocumentMargin(18)
    edit = QTextCursor(document)
    edit.beginEditBlock()
    for block in filter(anchor, _blocks(document)):
        spaced = QTextBlockFormat()
        spaced.setTopMargin(18 if block.position() else 0)
        spaced.setBottomMargin(6)
        QTextCursor(block).mergeBlockFormat(spaced)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            style = table.format()
            style.setBorder(0)
            style.setCellPadding(5)
            style.setTopMargin(6)
            style.setBottomMargin(10)
            table.setFormat(style)
            for place in product(range(table.rows()), range(table.columns())):
                ruled = table.cellAt(*place).format().toTableCellFormat()
                ruled.setBottomBorder(1)
                ruled.setBottomBorderBrush(tone("line"))
                ruled.setBottomBorderStyle(style.BorderStyle.BorderStyle_Solid)
                table.cellAt(*place).setFormat(ruled)
    edit.endEditBlock()
