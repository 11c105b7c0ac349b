"""Each translation is whole, up to date and safe to fill in, and the source leaves no sentence out of it."""

import ast
import gettext
import json
import re
import string

import pytest

from nbgui.core.base import language, wording
from tools import catalogues

LANGUAGES = sorted(catalogues.FOLDER.glob("*.po"))
each_language = pytest.mark.parametrize("path", LANGUAGES, ids=lambda path: path.stem)


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def keys(catalogue):
    return {(message.context, tuple(forms(message.id))) for message in catalogue if message.id}


def fields(text):
    braces = {parts[1:] for parts in string.Formatter().parse(text) if parts[1] is not None}
    return braces | set(re.findall(r"%\(\w+\)s", text))


def translations(path):
    return [(forms(each.id)[-1], text) for each in catalogues.read(path) if each.id for text in forms(each.string)]


@each_language
def test_it_has_the_texts_of_the_source_and_no_others(path):
    assert keys(catalogues.read(path)) == keys(catalogues.extracted()), "run: python tools/catalogues.py"


@each_language
def test_every_text_is_translated(path):
    assert [english for english, text in translations(path) if not text] == []
    assert [message.id for message in catalogues.read(path) if message.fuzzy] == []


@each_language
def test_a_translation_has_the_fields_and_shortcut_of_its_text(path):
    def shape(text):
        return fields(text), len(re.findall(r"&\w", text))

    assert [(english, text) for english, text in translations(path) if shape(english) != shape(text)] == []


@each_language
def test_the_compiled_catalogue_is_up_to_date(path):
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    plain = [
        message for message in catalogues.read(path) if message.id and not (message.pluralizable or message.context)
    ]
    assert [message.id for message in plain if compiled.gettext(message.id) != message.string] == []


def test_chinese_follows_the_glossary():
    page = (catalogues.ROOT / "docs" / "translation.md").read_text("utf-8")
    glossary = re.findall(r"^\| ([A-Za-z][\w -]+) \| ([\u4e00-\u9fff]+) \|$", page, re.MULTILINE)
    assert ("naive Bayes", "朴素贝叶斯") in glossary
    astray = [
        (term, text)
        for english, text in translations(catalogues.FOLDER / "zh_CN.po")
        for term, chinese in glossary
        if re.search(rf"\b{term}s?\b", re.sub(r"\{[^}]*\}", "", english), re.IGNORECASE) and chinese not in text
    ]
    assert astray == []


def calls():
    for folder in ("core", "ui"):
        for path in (catalogues.ROOT / "nbgui" / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Call) and node.args:
                    name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
                    yield f"{path.relative_to(catalogues.ROOT)}:{node.lineno}", name, node.args[0]


def test_no_text_is_put_together_before_it_is_translated():
    glued = ast.JoinedStr | ast.BinOp | ast.IfExp
    assert [place for place, name, text in calls() if name in ("tr", "tr_count") and isinstance(text, glued)] == []


def test_no_refusal_or_notice_is_written_straight_in_english():
    def is_english(text):
        parts = text.values if isinstance(text, ast.JoinedStr) else [text]
        return any(isinstance(part, ast.Constant) and re.search("[a-z]{2}", str(part.value)) for part in parts)

    spoken = "NbguiError", "AmbiguousError", "Notice", "Note", "step", "batches"
    found = [place for place, name, text in calls() if name in spoken and is_english(text)]
    assert [place for place in found if "io/inputs.py" not in place] == []  # Only programs meet those.


def test_a_stored_text_is_english_and_brings_no_format_of_its_own():
    with (catalogues.FOLDER / "zh_CN.mo").open("rb") as file:
        language.use_catalogue(gettext.GNUTranslations(file))
    try:
        text = language.tr("Not used: {folders}.", folders=wording.listed(["a", "{b}", "c"], most=2))
        stored = json.loads(json.dumps(language.to_stored(text)))
        assert text == "未使用：“a”、“{b}” 及另外 1 项。" and language.from_stored(stored).startswith("未使用")
        assert stored["text"] == "Not used: “a”, “{b}” and 1 more."
        assert language.from_stored({"text": "as is", "forms": ["{x.__class__}"], "fields": {"x": 1}}) == "as is"
    finally:
        language.use_catalogue(None)
