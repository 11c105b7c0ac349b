"""Tables as repositories publish them: other formats, pixels, and classes that may be a slip."""

import io
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from nbgui.core import NbguiError, ReadOptions, Settings, classify, train
from nbgui.core.base import limits
from nbgui.core.io.loading import read_dataset
from tests.readers.making import names_of, photos, pixels_of, planar

ROWS = [(1.5, "dark, red", "a"), (None, "it's", "b"), (0, "blue", "a"), (4.25, "blue", "b"), (5, "it's", "a")]
FRAME = pd.DataFrame(ROWS, columns=["full size", "tint", "class"])
ARFF = """% A comment
@RELATION x
@ATTRIBUTE 'full size' REAL
@attribute tint {blue, "dark, red", 'it\\'s'}
@attribute class {a,b} % the last
@DATA
1.5, "dark, red", a
?,'it\\'s',b
{}
{0 4.25, 2 b}
5,"it's",a, {2}
"""
GREY, LABELS = photos(30, 10, 10, 1), np.arange(30) % 3
PIXELS = planar(GREY)


def text(rows, header=""):
    return header + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.arff", ARFF),
        ("a.parquet", FRAME.set_axis([9, 7, 5, 3, 2]).to_parquet()),
        ("a.jsonl", "\n".join(json.dumps(dict(zip(FRAME.columns, row, strict=True))) for row in ROWS)),
        ("a.data", FRAME.to_csv(index=False, quotechar="'", quoting=2)),
        ("a.csv", FRAME.to_csv(index=False, sep=";", quotechar="'", quoting=1)),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_format_gives_the_same_table(load, name, content):
    dataset = load(content, name)
    size, tint = dataset.train.table.columns
    np.testing.assert_array_equal(size.numbers, FRAME["full size"])
    assert (size.name, size.kind, tint.cells) == ("full size", "number", list(FRAME["tint"]))
    assert names_of(dataset, dataset.train) == list("ababa")


def test_arff_declares_numbers_to_be_categories(load):
    dataset = load("@attribute n {1,2}\n@attribute class {a,b}\n@data\n1,a\n2,b\n", "a.arff")
    assert dataset.train.table.columns[0].kind == "category"


def test_parquet_names_its_extra(load, monkeypatch):
    content = FRAME.to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(NbguiError, match=r"nbgui\[parquet\]"):
        load(content, "a.parquet")


def test_an_apostrophe_is_no_quotation_mark(load):
    assert load("x,y\n1,'tis\n2,o'clock\n3,'tis\n4,o'clock\n").classes == ("'tis", "o'clock")


def test_merged_cells_away_from_the_corner(load):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [
        [],
        [None, "Title"],
        [None, "size", "kind"],
        *([None, n + 0.5, {0: "a", 3: "b"}.get(n)] for n in range(6)),
    ]:
        book.active.append(row)
    for cells in ("B2:C2", "C4:C6", "C7:C9"):
        book.active.merge_cells(cells)
    book.save(file)
    dataset = load(file.getvalue(), "a.xlsx")
    assert names_of(dataset, dataset.train) == list("aaabbb")


def test_the_class_first_without_a_header(load):
    assert load(text(np.c_[LABELS, PIXELS[:, :2] / 7]), "wine.data").class_column == "Column 1"


def test_constant_columns_and_lone_classes_are_named(load):
    notes = load("x,volts,site,class\n1.5,230,A,cat\n2,230,A,dog\n3,,A,cat\n4,230,A,dog\n5,230,A,dgo\n").notes
    assert "“volts”, “site” never vary" in notes[0] and "“dgo” has only one row" in notes[1]


def test_the_limit_on_cells_is_exact(load, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 6)
    assert len(load("x,y\n1,a\n2,b\n").train) == 2
    with pytest.raises(NbguiError, match="more than the 6 cells"):
        load("x,y\n1,a\n2,b\n3,a\n")


NAMES = ",".join(f"p{n}" for n in range(100))


@pytest.mark.parametrize(
    "content",
    [
        text(np.c_[LABELS, PIXELS]),
        text(np.c_[PIXELS / 255, LABELS]),
        text(np.c_[np.arange(30), PIXELS, LABELS], f"id,{NAMES},digit\n"),
        text(np.c_[PIXELS[:, ::-1], LABELS, ["train"] * 30], ",".join(NAMES.split(",")[::-1]) + ",y,set\n"),
        text(np.c_[PIXELS, LABELS], ",".join(map(str, range(101))) + "\n"),
        text([(" ".join(map(str, row)), label) for row, label in zip(PIXELS, LABELS, strict=True)], "image,mood\n"),
    ],
    ids=range(6),
)
def test_pixels_are_pictures_for_training_and_for_new_rows(save, content):
    dataset = read_dataset(path := save(content))
    assert np.array_equal(pixels_of(dataset.pictures), GREY) and np.array_equal(dataset.train.labels, LABELS)
    model = train(dataset, Settings(features="pixels")).model
    assert np.array_equal(pixels_of(classify(model, [path]).batches[0].source), GREY)
    assert np.array_equal(pixels_of(classify(model, [save(text(PIXELS[:1]), "b.csv")]).batches[0].source), GREY[:1])
    assert np.array_equal(pixels_of(read_dataset(path, ReadOptions(test=str(path))).test.source), GREY)


def test_a_column_says_which_pictures_are_for_testing(save):
    rows = [(*row, "PrivateTest" if n < 6 else "Training") for n, row in enumerate(np.c_[LABELS, PIXELS])]
    dataset = read_dataset(save(text(rows, f"y,{NAMES},Usage\n")))
    assert (dataset.class_column, len(dataset.train)) == ("y", 24)
    assert np.array_equal(pixels_of(dataset.test.source), GREY[:6])


def test_spectra_and_unrelated_columns_stay_tables(load):
    noise = np.random.default_rng(0).normal(size=(30, 100))
    for rows in (noise, np.rint(100 + 5 * noise.cumsum(axis=1))):
        dataset = load(text(np.c_[rows, LABELS]))
        assert dataset.is_table and not any("pictures" in note for note in dataset.notes)
    assert load(text(np.c_[PIXELS, LABELS]), read_as="table").is_table


def test_oblong_pixels_are_pointed_out(load):
    wide = photos(30, 12, 17, 1)
    content = text(np.c_[planar(wide), LABELS])
    assert "12×17" in load(content).notes[-1]
    assert np.array_equal(pixels_of(load(content, shape="12x17").pictures), wide)
