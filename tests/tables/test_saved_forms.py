"""Each way of saving a table gives the clean file's result."""

import re

import numpy as np
import pytest

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import Settings
from nbgui.core.io.loading import read_dataset
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.models.table.training import fit as fit_table

QUERIES = {
    "tennis": "Outlook,Temperature,Humidity,Wind\nSunny,Cool,High,Strong\n",
    "iris15": "sepal length,sepal width,petal length,petal width\n5.4,3.7,1.5,0.2\n",
}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def european(text):
    return text.replace(",", ";").replace(".", ",")


FORMS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "aligned with spaces": lambda text: text.replace(" ", "_").replace(",", "   "),
    "markdown": lambda text: each_line(lambda line: f"| {line.replace(',', ' | ')} |")(text).replace(
        "\n", "\n|---|\n", 1
    ),
    "spaces and decimal commas": lambda text: text.replace(" ", "_").replace(",", " ").replace(".", ","),
    "units under a title": lambda text: "Notes from the first week\n" + re.sub(r"(\d\.\d)", r"\1 cm", text),
    "declared separator": lambda text: "sep=~\n" + text.replace(",", "~"),
    "decimal commas": european,
    "decimal commas without a header": lambda text: european(text).split("\n", 1)[1],
    "quoted decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r'"\1,\2"', text),
    "all quoted": each_line(lambda line: ", ".join(f'"{cell}"' for cell in line.split(","))),
    "padded": lambda text: text.replace(",", " \u00a0, "),
    "capitals": str.upper,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "empty rows": lambda text: "\n,,,\n" + text.replace("\n", "\n\n,,,,\n"),
    "empty columns": each_line(lambda line: f",{line},,"),
    "title": lambda text: "Field notes\nWeek 3, second try\n\n" + text,
    "padded title": lambda text: "Field notes,,,,\nSaved by:,me,,,\n" + text,
    "title without a header": lambda text: "Field notes\n\n" + text.split("\n", 1)[1],
    "comments": lambda text: "# one, two, three, four, five, six, seven\n" + text,
    "footer": lambda text: text + "\nSource: a notebook\nPage 1\n",
    "totals": lambda text: text + "Total,14,14,14\n",
    "no header": lambda text: text.split("\n", 1)[1],
    "header repeated": lambda text: text + text.split("\n", 1)[0],
    "units": lambda text: re.sub(r"(\d\.\d)", r"\1 cm", text),
    "row of units": lambda text: text.replace("\n", "\n(cm),(cm),(cm),(cm)\n", 1) if "sepal" in text else text,
    "fenced": lambda text: f"```csv\n{text}```\n",
}


def answer(dataset, table):
    model = fit_table(dataset, Settings()).model
    return model.predict(model.align_columns(table)).joint


@pytest.mark.parametrize("name", QUERIES)
@pytest.mark.parametrize("form", FORMS)
def test_training_file_and_query(form, name, sample, load, query):
    clean, asked = load(sample(name)), query(QUERIES[name])
    saved = load(FORMS[form](sample(name)))
    assert [label.lower() for label in saved.classes] == [label.lower() for label in clean.classes]
    assert saved.train.labels.tolist() == clean.train.labels.tolist()
    np.testing.assert_allclose(answer(saved, asked), answer(clean, asked))
    np.testing.assert_allclose(answer(clean, query(FORMS[form](QUERIES[name]))), answer(clean, asked))


@pytest.mark.parametrize("name", QUERIES)
def test_spreadsheets(name, sample, sample_rows, load, query, xlsx, ods):
    rows = sample_rows(name)
    typed = [[float(cell) if cell[0].isdigit() else cell for cell in row] for row in rows]
    offset = [["Field notes"], [], *([None, *row] for row in typed)]
    files = {
        "plain.xlsx": xlsx({"Data": typed}),
        "third-sheet.xlsx": xlsx({"Empty": [], "About": [["Read me"]] * 30, "Data": offset}),
        "as-text.xlsx": xlsx({"Data": [[cell.replace(".", ",") for cell in row] for row in rows]}),
        "renamed.csv": xlsx({"Data": typed}),
        "really-text.xls": sample(name).replace(",", "\t"),
        "open.ods": ods(rows),
    }
    asked = query(QUERIES[name])
    for file, content in files.items():
        np.testing.assert_allclose(answer(load(content, file), asked), answer(load(sample(name)), asked), err_msg=file)


def test_a_spreadsheets_own_numbers_are_never_thousands(load, xlsx):
    dataset = load(xlsx({"Data": [["a", "b", "class"], [1.234, "2,5", "x"], [2.345, "1.000,5", "y"]]}), "mixed.xlsx")
    assert [column.numbers.tolist() for column in dataset.train.source.columns] == [[1.234, 2.345], [2.5, 1000.5]]


def test_an_ambiguous_encoding_is_asked_about(save):
    path = save("ville,classe\nZürich,été\nGenève,hiver\n".encode("cp1252"))
    with pytest.raises(AmbiguousError, match=r"ambiguous.*gb18030") as caught:
        read_dataset(path, ReadOptions())
    first = caught.value.readings[0]
    assert "Zürich,été" in first.text
    assert set(read_dataset(path, first.options).classes) == {"été", "hiver"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b,class\n", "one line"),
        ("class\nx\ny\nx\n", "one column"),
        ("a,b,class\n1,2,x\n1,5,2,y\n3,4,x\n5,6,y\n", "Line 3 .* 4 cells where 3"),
        ('a,b,class\n1,2,x\n"3,4,y\n5,6,x\n7,8,y\n', "Line 3 .* quotation mark"),
        ("<!DOCTYPE html><html>", "not a table"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_refusals_name_the_cause(load, content, cause):
    with pytest.raises(NbguiError, match=cause):
        load(content)


def test_an_unknown_encoding_and_an_absent_file(load, tmp_path):
    with pytest.raises(NbguiError, match="no encoding called klingon"):
        load("a,b\n1,x\n", encoding="klingon")
    with pytest.raises(NbguiError, match="There is no file"):
        read_dataset(tmp_path / "absent.csv", ReadOptions())


@pytest.mark.parametrize("limit", ["TABLE_FILE_BYTES", "TABLE_CELLS"])
def test_limits(load, sample, monkeypatch, limit):
    monkeypatch.setattr(f"nbgui.core.base.limits.{limit}", 20)
    with pytest.raises(NbguiError, match="allowed"):
        load(sample("tennis"))
