"""A damaged file is read as far as it makes sense, or refused: never a crash."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import Settings
from nbgui.core.models.table.training import fit as fit_table

FORMATS = ["csv", "tsv", "utf-16", "xlsx", "ods", "arff", "jsonl", "parquet"]


@pytest.fixture
def files(sample, sample_rows, xlsx, ods):
    text, rows = sample("iris15"), sample_rows("iris15")
    frame, attributes = pd.read_csv(io.StringIO(text)), "".join(f"@attribute '{name}' real\n" for name in rows[0][:-1])
    return {
        "csv": text.encode(),
        "tsv": text.replace(",", "\t").encode(),
        "utf-16": text.encode("utf-16"),
        "xlsx": xlsx({"Data": rows}),
        "ods": ods(rows),
        "arff": f"{attributes}@attribute species string\n@data\n{text.partition(chr(10))[2]}".encode(),
        "jsonl": frame.to_json(orient="records", lines=True).encode(),
        "parquet": frame.to_parquet(),
    }


def named(kind):
    return f"a.{kind}" if kind in ("arff", "jsonl") else "a.csv"


def trained_or_refused(load, content, kind="csv"):
    try:
        dataset = load(content, named(kind)).trainable()
        model = fit_table(dataset, Settings()).model
    except NbguiError as error:
        assert str(error).isprintable()
        return None
    np.testing.assert_allclose(model.predict(dataset.train.source).probabilities.sum(axis=1), 1)
    return dataset


def corrupted(content, data):
    damaged = bytearray(content)
    for place, byte in data.draw(
        st.lists(st.tuples(st.integers(0, len(content) - 1), st.integers(0, 255)), max_size=4)
    ):
        damaged[place] = byte
    return bytes(damaged)


@pytest.mark.parametrize("kind", FORMATS)
@given(data=st.data())
def test_a_truncated_file_keeps_its_whole_rows(kind, files, load, data):
    dataset = trained_or_refused(load, files[kind][: data.draw(st.integers(0, len(files[kind])))], kind)
    if dataset is not None:
        clean = load(files[kind], named(kind)).train.source.take(np.arange(len(dataset.train)))
        for column, whole in zip(dataset.train.source.columns, clean.columns, strict=True):
            assert column.numbers.tolist() == whole.numbers.tolist()


@pytest.mark.parametrize("kind", FORMATS)
@given(data=st.data())
def test_corrupt_bytes(kind, files, load, data):
    dataset = trained_or_refused(load, corrupted(files[kind], data), kind)
    assert dataset is None or len(dataset.train) <= 20


@pytest.mark.parametrize(("kind", "member"), [("xlsx", "xl/worksheets/sheet1.xml"), ("ods", "content.xml")])
@given(data=st.data())
def test_a_corrupt_sheet_in_a_sound_archive(kind, member, files, load, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(files[kind])) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, corrupted(old.read(name), data) if name == member else old.read(name))
    dataset = trained_or_refused(load, buffer.getvalue())
    assert dataset is None or len(dataset.train) <= 20


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*',,,;\t\n\n\n" .-%()#e1203ab²', "NA", "1e999", "Total", "1/2/24"]), max_size=40))
def test_any_jumble_of_cells(load, pieces):
    dataset = trained_or_refused(load, "".join(pieces))
    assert dataset is None or len(dataset.classes) >= 2


@pytest.mark.parametrize(("separator", "called"), [(",", "“,”"), ("\t", "a tab")])
def test_a_row_with_a_cell_too_many_names_its_separator(load, separator, called):
    text = "size,kind\n1,a\n2,b\n3,a,b\n4,b\n5,a\n".replace(",", separator)
    with pytest.raises(NbguiError, match=f"Line 4 .* holds {called}"):
        load(text)
