import csv
import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pytest

from nbgui.core.base.locations import bundled
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.tables.datasets import read_source, read_splits


def _xlsx(sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def _ods(rows):
    def cell(text):
        return f'<table:table-cell office:value-type="string"><text:p>{escape(text)}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return buffer.getvalue()


@pytest.fixture
def xlsx():
    return _xlsx


@pytest.fixture
def ods():
    return _ods


@pytest.fixture
def sample():
    """Return a function that gives a bundled table's text, by name."""
    return lambda name: bundled("data", name, f"{name}.csv").read_text(encoding="utf-8")


@pytest.fixture
def sample_rows(sample):
    return lambda name: list(csv.reader(sample(name).splitlines()))


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    """Return a function that saves content to a file and reads it as a training set."""
    return lambda content, name="table.csv", **options: (
        read_splits(save(content, name), ReadOptions(**options))[0].dataset
    )


@pytest.fixture
def query(save):
    """Return a function that saves content to a file and reads it as rows to classify."""
    return lambda content, name="query.csv": read_source(save(content, name), ReadOptions())
