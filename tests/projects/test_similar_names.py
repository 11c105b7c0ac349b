"""Labels for files whose names differ only in spaces, letter case or Unicode form."""

import json
from pathlib import Path

import pytest

from nbgui.core import ReadOptions, export_labels, label_pictures, load_dataset, new_project
from tests.pictures import write_picture
from tests.projects.looking import labels

NAMES = ["a b.png", "a  b.png", "a\xa0b.png", "a\u3000b.png", "a\u200b b.png", " a b.png", "a b .png"]
GIVEN = {name: ("cat", "dog", "owl")[number % 3] for number, name in enumerate(NAMES)}
FORMS = {
    "labels.csv": "file,label\n" + "".join(f"{name},{label}\n" for name, label in GIVEN.items()),
    "quoted labels.csv": "My labels\n\nlabel;file\n" + "".join(f'{label};"{name}"\n' for name, label in GIVEN.items()),
    "bare labels.tsv": "".join(f"{name}\t{label}\n" for name, label in GIVEN.items()),
    "labels.jsonl": "\n".join(json.dumps({"file": name, "label": label}) for name, label in GIVEN.items()),
}


def write_all(names):
    for seed, name in enumerate(names):
        write_picture(Path("pile", name), "red", seed)


def pile_of(names):
    write_all(names)
    return new_project("p.nbproject", "pile", unlabelled=True)


def read_beside():
    dataset = load_dataset("pile", ReadOptions(test="none"))
    found = {dataset.pictures.name(row): dataset.classes[label] for row, label in enumerate(dataset.train.labels)}
    return found, " ".join(dataset.notes)


@pytest.mark.parametrize("table", FORMS)
def test_an_imported_label_goes_to_the_exact_name(table):
    Path(table).write_text(FORMS[table], "utf-8")
    project, skipped = label_pictures(pile_of(NAMES), table)
    assert (labels(project), skipped) == (GIVEN, ())


@pytest.mark.parametrize("table", FORMS)
def test_a_table_beside_the_pictures_labels_the_exact_name(table):
    write_all(NAMES)
    Path("pile", table).write_text(FORMS[table], "utf-8")
    assert read_beside()[0] == GIVEN


def test_exported_labels_come_back_to_the_same_pictures():
    export_labels(label_pictures(pile_of(NAMES), GIVEN)[0], "pile/labels.csv")
    project, _ = label_pictures(new_project("other.nbproject", "pile", unlabelled=True), "pile/labels.csv")
    assert labels(project) == read_beside()[0] == GIVEN


@pytest.mark.parametrize(
    ("rows", "given", "reason"),
    [
        ({"A  B.png": "owl"}, {}, "several pictures"),
        ({"c  d.png": "owl", "c d.png": "cat"}, {"c d.png": "cat"}, "not exact"),
        ({"c d.png": "cat", "c\xa0d.png": "owl"}, {"c d.png": "cat"}, "not exact"),
        ({"c  d.png": "owl", "c\xa0d.png": "cat"}, {}, "not exact"),
    ],
)
def test_a_doubtful_row_is_reported_and_not_applied(rows, given, reason):
    rows, given = rows | {"x  y.png": "cat", "z.png": "dog"}, given | {"x y.png": "cat", "z.png": "dog"}
    project, skipped = label_pictures(pile_of(["a b.png", "a\xa0b.png", "c d.png", "x y.png", "z.png"]), rows)
    assert labels(project) == given
    assert [reason in each.reason for each in skipped] == [True] * (len(rows) - len(given))
    Path("pile/labels.csv").write_text("file,label\n" + "".join(f"{a},{b}\n" for a, b in rows.items()), "utf-8")
    found, notes = read_beside()
    assert found == given and "more than one" in notes


def test_the_label_of_a_file_outside_the_project_goes_to_no_similar_name():
    project = pile_of(["a b.png", "z.png"])
    Path("a  b.png").write_bytes(Path("pile/z.png").read_bytes())
    project, skipped = label_pictures(project, {"a  b.png": "cat"})
    assert labels(project) == {} and [each.reason for each in skipped] == ["it is not in the project"]
