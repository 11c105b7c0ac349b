import re

import PySide6
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from nbgui import __version__
from nbgui.ui.manual import Manual, anchor


def test_help_opens_the_manual_which_can_be_searched(start):
    app = start("tennis")
    app.menu("Help", "Manual")
    manual = app.dialog
    assert manual.text.toPlainText().startswith("The window")
    app.type(manual.search, "partial_fit", enter=False)
    assert "partial_fit" in manual.pages[manual.page] and manual.text.textCursor().selectedText() == "partial_fit"
    app.type(manual.search, "zzzz")
    assert manual.isVisible() and manual.note.text() == "No page has those words."
    app.qtbot.keyClick(manual, Qt.Key.Key_Escape)
    assert not manual.isVisible()


def test_every_link_between_pages_leads_to_its_heading(qtbot, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    qtbot.addWidget(manual := Manual(None))
    links = {
        (name or page, heading)
        for page, text in manual.pages.items()
        for name, heading in re.findall(r"\]\(([\w-]+\.md)?(?:#([^)]+))?\)", text)
    }
    assert len(links) > 5
    for name, heading in sorted(links):
        manual.follow(QUrl(f"{name}#{heading}"))
        document = manual.text.document()
        assert manual.page == name
        assert heading in {anchor(document.findBlockByNumber(at)) for at in range(document.blockCount())}, name
    assert not opened


def test_about_copies_the_versions_for_a_bug_report(start):
    app = start("tennis")
    app.menu("Help", "About nbgui")
    app.press("Copy the versions", app.dialog)
    lines = QApplication.clipboard().text().splitlines()
    assert lines[0] == f"nbgui {__version__}" and f"PySide6_Essentials {PySide6.__version__}" in lines
