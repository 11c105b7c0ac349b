"""The window's language. The pseudo-language has only Cyrillic letters, so a Latin one was not translated."""

import gettext
import io
import json
import re
import sqlite3
import string
import zipfile
from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QInputMethodEvent, QPainter
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialogButtonBox, QLineEdit, QTabWidget

from nbgui.core.base import language
from nbgui.core.project.store import ProjectFile
from nbgui.ui import app as program
from nbgui.ui.language import apply_language, closest_language
from nbgui.ui.preferences import Preferences
from tests.pictures import COLOURS, write_folders, write_pile
from tests.ui import on_screen

CYRILLIC = str.maketrans(string.ascii_letters, "".join(chr(first + n) for first in (0x430, 0x410) for n in range(26)))
SAME_EVERYWHERE = re.compile(r"nbgui|English|LDA|Alt\+\d|\bx\d+\b|\d+(\.\d+)?e[-−+]?\d+|\b[a-zA-Z]\b")


class PseudoLanguage(gettext.NullTranslations):
    def gettext(self, text):
        return re.sub(r"(\{[^{}]*\}|%\(\w+\)s)|[a-zA-Z]", lambda found: found[1] or found[0].translate(CYRILLIC), text)

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)

    def pgettext(self, context, text):
        return self.gettext(text)


class Inspector:
    """Collects the text that bypassed the catalogue, painted text included."""

    def __init__(self, monkeypatch):
        self.seen, draw = set(), QPainter.drawText

        def draw_and_note(painter, *given):
            self.seen.update(each for each in given if isinstance(each, str))
            return draw(painter, *given)

        monkeypatch.setattr(QPainter, "drawText", draw_and_note)

    def look(self, app):
        app.window.grab()
        self.seen.update(on_screen.texts(app.window))

    def visit(self, app, tabs, leave_out=()):
        """Every page, and every page within those."""
        for index in filter(tabs.isTabVisible, range(tabs.count())):
            if tabs.widget(index) not in leave_out:
                tabs.setCurrentIndex(index)
                app.settle()
                self.look(app)
                for inner in app.window.findChildren(QTabWidget):
                    if tabs is app.tabs and inner is not tabs and inner.isVisible():
                        self.visit(app, inner)

    def untranslated(self, *own_words):
        """`own_words` are patterns for the user's names and data."""
        own = re.compile("|".join(own_words or ["$^"]))
        return sorted(text for text in self.seen if re.search("[a-zA-Z]", SAME_EVERYWHERE.sub("", own.sub("", text))))


@pytest.fixture(autouse=True)
def back_to_english(qapp, home):
    yield
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NBGUI_LANGUAGE", "en")
        apply_language(Preferences(home / "preferences.ini"))


@pytest.fixture
def inspector(monkeypatch):
    monkeypatch.setattr(program, "apply_language", lambda _: language.use_catalogue(PseudoLanguage()))
    return Inspector(monkeypatch)


def paths(tmp_path):
    return rf"\S*{re.escape(tmp_path.parent.name)}\S*", r"red|green|blue|\.png"


def test_the_inspector_finds_text_that_bypasses_the_catalogue(start, inspector, mats, tmp_path):
    app = start(mats)
    app.find("accuracyLabel").setText("Left in English")
    inspector.look(app)
    assert "Left in English" in inspector.untranslated()


def test_no_text_about_pictures_bypasses_the_catalogue(start, inspector, tmp_path):
    folder = write_folders(tmp_path / "1", 12)
    (folder / "red" / "red99.png").write_bytes(b"torn")
    app = start(folder)
    app.session.answering.classify([folder / "red"])
    app.settle()
    inspector.visit(app, app.tabs, [app.tabs.learn])
    app.session.choose_features("hog")
    app.session.train()
    app.settle()
    inspector.visit(app, app.tabs, [app.tabs.learn])
    assert inspector.untranslated(*paths(tmp_path)) == []


def test_no_text_about_a_table_bypasses_the_catalogue(start, inspector, tmp_path):
    lines = [f"{row % 7 + 3 * (row % 2)},{'大小'[row % 3 > 0]},1,{'甲乙'[row % 2]}" for row in range(40)]
    (tmp_path / "1.csv").write_text("\n".join(["长,形,常,类", *lines]), "utf-8")
    app = start(tmp_path / "1.csv")
    inspector.visit(app, app.tabs, [app.tabs.learn])
    assert inspector.untranslated(*paths(tmp_path), r"1\.csv") == []


def test_no_text_about_a_pile_bypasses_the_catalogue(start, inspector, tmp_path):
    app = start(write_pile(tmp_path / "1", 25))
    panel, teaching = app.tabs.pile, app.session.teaching
    for row, colour in zip((0, 30, 60), COLOURS, strict=True):
        teaching.label([row], teaching.add_class(colour))
    for view in range(panel.bar.count()):
        panel.bar.setCurrentIndex(view)
        app.settle()
        inspector.look(app)
    panel.show_view("check")
    app.click(panel.check.draw_button)
    for _ in range(8):
        panel.labelling.give(0)
    panel.finish()
    app.settle()
    inspector.look(app)
    app.click(app.dialog._copy_button)
    inspector.look(app)
    app.dialog.reject()
    assert inspector.untranslated(*paths(tmp_path), "Unsure") == []


def test_no_text_in_a_lesson_bypasses_the_catalogue(start, inspector, tmp_path):
    app = start(write_folders(tmp_path / "1", 5))
    learn = app.tabs.learn
    app.show(learn)
    for pill in learn.buttons.buttons():
        app.click(pill)
        app.qtbot.waitUntil(lambda: learn.lesson.ready, timeout=30_000)
        app.settle()
        for button in learn.lesson.findChildren(QAbstractButton):
            if button.text() == language.tr("Show me"):
                button.click()
                app.settle()
                inspector.look(app)
    assert inspector.untranslated(*paths(tmp_path)) == []


@pytest.mark.parametrize(
    ("wishes", "code"),
    [
        (["zh-Hans-CN"], "zh_CN"),
        (["zh_SG"], "zh_CN"),
        (["", "de-DE", "zh"], "zh_CN"),
        (["en-GB", "zh-CN"], "en"),
        (["fr"], "en"),
    ],
)
def test_the_closest_language_is_taken(wishes, code):
    assert closest_language(wishes) == code


def test_the_variable_overrides_the_menu_which_overrides_the_system(start, mats, monkeypatch):
    def first_menu():
        return start(mats).window.menuBar().actions()[0].text()

    monkeypatch.delenv("NBGUI_LANGUAGE", raising=False)
    monkeypatch.setattr(QLocale, "system", lambda: QLocale("zh_CN"))
    assert first_menu() == "文件(&F)"
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text() == "取消"
    start(mats).menu("视图", "语言", "English")
    assert first_menu() == "&File"
    monkeypatch.setenv("NBGUI_LANGUAGE", "zh_CN")
    assert first_menu() == "文件(&F)"


def test_a_class_named_through_an_input_method_is_there_in_english(start, tmp_path, monkeypatch):
    write_pile(tmp_path / "pile", 2)
    monkeypatch.setenv("NBGUI_LANGUAGE", "zh_CN")
    app = start(tmp_path / "pile")
    app.key(app.find("pileGrid"), Qt.Key.Key_Slash)
    field, typed = QApplication.focusWidget(), QInputMethodEvent()
    typed.setCommitString("玻璃")
    QApplication.sendEvent(field, typed)
    app.key(field, Qt.Key.Key_Return)
    assert all(
        each.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled) for each in app.window.findChildren(QLineEdit)
    )
    labels = app.session.project.labels.tolist()
    monkeypatch.setenv("NBGUI_LANGUAGE", "en")
    project = start(tmp_path / "pile").session.project
    assert project.classes == ("玻璃",) and project.labels.tolist() == labels and 0 in labels


@pytest.mark.parametrize("sample", ["iris", "fashion"])
def test_nothing_translated_is_stored(start, home, tmp_path, monkeypatch, answer_dialogs, sample):
    monkeypatch.setenv("NBGUI_LANGUAGE", "zh_CN")
    app = start(sample)
    answer_dialogs(tmp_path / "saved.nbmodel")
    app.press("保存模型")
    start(write_folders(tmp_path / "other", 2))
    with closing(sqlite3.connect(ProjectFile.automatic(sample).path)) as database:
        texts = [value for (value,) in database.execute("SELECT value FROM entries WHERE value IS NOT NULL")]
        blobs = [content for (content,) in database.execute("SELECT content FROM blobs WHERE name = 'run'")]
    for blob in blobs:
        with np.load(io.BytesIO(blob)) as run:
            texts.append(run["facts"].tobytes())
    with zipfile.ZipFile(tmp_path / "saved.nbmodel") as model:
        texts += [model.read(name) for name in model.namelist() if name.endswith(".json")]
    assert len(texts) > len(blobs) > 0
    assert [text for text in texts if re.search("[\u4e00-\u9fff]", str(json.loads(text)))] == []


def test_a_saved_model_and_its_notes_come_back_in_either_language(start, mats, monkeypatch):
    runs = []
    for code in ("zh_CN", "en", "zh_CN"):
        monkeypatch.setenv("NBGUI_LANGUAGE", code)
        runs.append(start(mats).session.run)
    assert len({run.seconds for run in runs}) == 1
    assert runs[1].notes == ("Chose pixels: the quickest kind.",) and runs[0].notes == runs[2].notes != runs[1].notes
