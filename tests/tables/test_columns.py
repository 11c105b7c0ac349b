"""What the reader makes of cells, columns and headers."""

import numpy as np
import pytest

from nbgui.core.base.errors import NbguiError
from nbgui.core.data.table import Column, Table, with_kinds
from nbgui.core.io.options import AmbiguousError

NAN = np.nan


def one_column(cells, name="x", separator="\t"):
    lines = (separator.join([cell, "ab"[row % 2]]) for row, cell in enumerate(cells))
    return "\n".join([f"{name}{separator}class", *lines])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "0,125"], [1234.5, 1234, 0.125]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1 234,5", "1\u202f000", "1'234.5", "12,34,567"], [1234.5, 1000, 1234.5, 1234567]),
        (["−2", "(3.5)", "4-", "+5", ".5", "5.", "1e3", "1,5E-1", "１２"], [-2, -3.5, -4, 5, 0.5, 5, 1000, 0.15, 12]),
        (["$1,200.50", "-$3", "$-4", "($5)", "7"], [1200.5, -3, -4, -5, 7]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["45%", "5.5 %"], [45, 5.5]),
        (["20 °C", "-3°C"], [20, -3]),
        (["1", "", "NA", "n/a", "?", "-", "#DIV/0!", "None", "NULL", "inf"], [1, *[NAN] * 9]),
    ],
)
def test_spellings_of_numbers(cells, numbers):
    column = Column.of("x", cells)
    assert column.kind == "number"
    np.testing.assert_array_equal(column.numbers, numbers)


@pytest.mark.parametrize("cells", [["1st", "2nd", "3rd"], ["10-19", "20-29"], ["1.2.3", "1.2.4"], ["5 kg", "5 g"]])
def test_what_only_looks_like_numbers(cells):
    assert Column.of("x", cells).kind == "category"


@pytest.mark.parametrize(("separator", "value"), [("\t", 1234), (";", 1.234)])
def test_a_mark_that_nothing_settles_is_reported(load, separator, value):
    dataset = load(one_column(["1,234", "2,500", "7"], separator=separator))
    assert dataset.train.source.columns[0].numbers[0] == value
    assert f"1,234 is read as {value}" in dataset.notes[0]


def test_another_column_settles_the_mark(load):
    dataset = load("a;b;class\n1.234;0,5;x\n2.500;1,5;y\n")
    assert dataset.train.source.columns[0].numbers.tolist() == [1234, 2500]
    assert dataset.notes == ()


@pytest.mark.parametrize("stray", ["about 5", "oops", "500 g"])
def test_a_stray_word_is_missing_and_reported(load, stray):
    dataset = load(one_column(["1 kg", "5 kg", stray, "2 kg"]))
    column = dataset.train.source.columns[0]
    assert column.kind == "number"
    np.testing.assert_array_equal(column.numbers, [1, 5, NAN, 2])
    assert stray in dataset.notes[0]


def test_codes_with_a_word_among_them_are_categories(load):
    dataset = load(one_column(["0", "1", "2", "3+"] * 3))
    assert dataset.train.source.columns[0].factorized[0] == ("0", "1", "2", "3+")
    assert "read as categories" in dataset.notes[0]


@pytest.mark.parametrize(
    ("cells", "categories", "codes"),
    [
        (["Rain", "rain", "Rain", "RAIN.", "Sun", "", "NA"], ("Rain", "Sun"), [0, 0, 0, 0, 1, -1, -1]),
        (["10", "2", "2.0"], ("2", "10"), [1, 0, 0]),
        (["é", "e\u0301"], ("é",), [0, 0]),
        (["+", "-", "?"], ("+", "-"), [0, 1, -1]),
        (["EU", "NA", "AS"], ("AS", "EU", "NA"), [1, 2, 0]),
        (["None", "Some"], ("None", "Some"), [0, 1]),
    ],
)
def test_categories(cells, categories, codes):
    found, indexes = Column.of("x", cells).factorized
    assert (found, indexes.tolist()) == (categories, codes)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", ["1", "2", "3", "4", "5"], "off"),
        ("", ["7", "2", "31", "4", "15"], "off"),
        ("PassengerId", ["70", "2", "31", "4"], "off"),
        ("who", ["Ann", "Bo", "Cy", "Di"], "off"),
        ("date", ["45292", "45300", "45300", "45311"], "off"),
        ("age", ["70", "2", "31", "4"], "number"),
        ("paid", ["70", "2", "31", "4"], "number"),
        ("who", ["Ann", "Bo", "Ann", "Di"], "category"),
    ],
)
def test_identifiers(load, name, cells, kind):
    dataset = load(one_column(cells, name))
    assert dataset.train.source.columns[0].kind == kind
    assert any("left out" in note for note in dataset.notes) == (kind == "off")


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-01-02", "2024-01-13"],
        ["02.01.2024", "13.01.2024"],
        ["1/2/24", "1/13/24"],
        ["2 Jan 2024", "13-Jan-24"],
        ["January 2, 2024", "Sat, Jan 13th 2024"],
        ["2024-01-02T00:00:00Z", "2024/01/13 12:00 AM"],
    ],
)
def test_dates_are_left_out_until_made_numbers(load, dates):
    assert "dates" in load(one_column(dates)).notes[0]
    column = load(one_column(dates), columns=(("x", "number"),)).train.source.columns[0]
    assert column.numbers.tolist() == [19724, 19735]


def test_an_ambiguous_date_is_refused_where_it_matters(load):
    with pytest.raises(NbguiError, match=r"01/02/2024 may begin with the day or the month"):
        load(one_column(["01/02/2024", "03/04/2024"]), columns=(("x", "number"),))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,A,,class\n1,2,3,x\n4,5,6,y\n", ("a", "A (2)", "Column 3")),
        (",a,class\nr,1,x\ns,2,y\n", ("Column 1", "a")),
        ("a,class\nr,1,x\ns,2,y\nt,2,y\n", ("Column 1", "a")),
        ("2023,2024,class\n1,2,x\n4,3,y\n", ("2023", "2024")),
        ("0,1,2,3\n5,2,3,0\n4,3,9,1\n", ("0", "1", "2")),
        ('"leaf\nlength",class\n1,x\n2,y\n', ("leaf length",)),
        ("Size,,Colour,\nlength,width,hue,class\n1,2,3,x\n4,5,7,y\n", ("length", "width", "hue")),
    ],
)
def test_headers(load, text, names):
    assert load(text).train.source.names == names


def test_rows_without_a_class_are_left_out_and_reported(load):
    dataset = load("a,class\n1.5,x\n2,\n3,?\n4, X\n5,y\n")
    assert (dataset.classes, dataset.train.labels.tolist()) == (("x", "y"), [0, 0, 1])
    assert dataset.train.source.origins.tolist() == [0, 3, 4]
    assert "2 rows have no “class”" in dataset.notes[0]


def test_the_user_chooses_the_class_and_the_kinds(load, sample):
    dataset = load(sample("tennis"), class_column=" WIND", columns=(("day", "category"), ("Play", "off")))
    assert (dataset.class_column, dataset.classes) == ("Wind", ("Strong", "Weak"))
    assert [column.kind for column in dataset.train.source.columns] == [*["category"] * 4, "off"]
    with pytest.raises(NbguiError, match=r"no column called “Rain”.*“Outlook”"):
        load(sample("tennis"), class_column="Rain")
    with pytest.raises(NbguiError, match="holds no numbers"):
        load(sample("tennis"), columns=(("Wind", "number"),))


def test_a_last_column_that_is_no_class(load, sample_rows):
    def reversed_text(name):
        return "\n".join(",".join(reversed(row)) for row in sample_rows(name))

    irises = load(reversed_text("iris15"))
    assert irises.class_column == "species"
    assert "taken from “species”" in irises.notes[0]
    with pytest.raises(AmbiguousError, match="name the class's column") as caught:
        load(reversed_text("tennis"))
    assert caught.value.readings[0].options.class_column == "Play"


def test_a_matrix_can_hold_categories():
    table = with_kinds(Table.from_numbers(np.array([[2.0], [10.0], [NAN], [2.0]])), {"column 1": "category"})
    categories, codes = table.columns[0].factorized
    assert (table.columns[0].kind, categories, codes.tolist()) == ("category", ("2", "10"), [0, 1, -1, 0])


def test_a_table_saved_by_numpy(load, tmp_path):
    np.savetxt(tmp_path / "saved.txt", [[5.1, 3, 0], [4.9, 2, 1], [6.2, 7, 1]], header="a b y")
    dataset = load((tmp_path / "saved.txt").read_bytes())
    assert (dataset.train.source.names, dataset.classes) == (("a", "b"), ("0", "1"))


@pytest.mark.parametrize(
    "text",
    ["grade,n\nGood,1\nAverage,2\n", "film,n\nUp,1\nTotal Recall,2\n", "1,2,3,4,a\n5,3,2,8,a\n", "a,b\nx,y\nz,\n"],
)
def test_rows_that_resemble_a_footer_or_a_header_are_kept(query, text):
    assert len(query(text)) == 2


def test_codes_that_are_often_plain_numbers_are_left_out(load):
    rows = "".join(f"{'PC ' * (row % 3 == 0)}{1000 + 37 * row},{row % 7},{'ab'[row % 2]}\n" for row in range(60))
    dataset = load(f"ticket,age,class\n{rows}")
    assert [column.kind for column in dataset.train.source.columns] == ["off", "number"]
    assert "like a code" in dataset.notes[0]


def test_a_column_called_label_is_taken_or_mentioned(load):
    assert load("label,x\n0,0.31\n1,0.72\n0,0.23\n").class_column == "label"
    last = load("label,x\n0,1\n1,1\n0,2\n")
    assert last.class_column == "x" and "could be: “label”" in last.notes[0]
