"""Queries and test sets that are spelled otherwise than the training file."""

import pytest

from nbgui.core import NbguiError, ReadOptions, Settings, load_dataset, train
from nbgui.core.models.table.training import fit as fit_table

PERCENTS = ["20%", "30%", "60%", "70%"]
TRAINING = "score,colour,grade\n20%,red,0.0\n30%,red,0.0\n60%,blue,1.0\n70%,green,1.0\n"


@pytest.fixture
def read(load, query):
    """Return a function that trains on a column of cells, and gives the values read from a file and the remarks."""

    def read(trained, content):
        rows = "".join(f"{cell}\t{label}\n" for cell, label in zip(trained, "aabb", strict=True))
        model = fit_table(load(f"x\tclass\n{rows}"), Settings()).model
        table = model.align_columns(query(content))
        values = [model.columns[0].values(model.row(table, row))[0] for row in range(len(table))]
        assert values == model.columns[0].values(table).tolist()
        return values, " ".join(model.remarks(table))

    return read


def test_a_spreadsheet_stores_a_percentage_as_a_share(read, xlsx):
    values, remark = read(PERCENTS, xlsx({"Sheet": [["x"], [0.45], [1.2], [0]]}))
    assert values == pytest.approx([45, 120, 0]) and "0.45 is read as 45%" in remark


@pytest.mark.parametrize(
    ("trained", "cell", "value", "remark"),
    [
        (PERCENTS, "3.5", 3.5, ""),
        (PERCENTS, "0.5%", 0.5, ""),
        (["0.2%", "0.3%", "0.6%", "0.7%"], "0.45", 0.45, "0.45 is read as 0.45%"),
        (["900", "1100", "1500", "1900"], "1,234", 1234, "1,234 is read as 1234"),
        (["0.9", "1.1", "1.5", "1.9"], "1,234", 1.234, "1,234 is read as 1.234"),
        (["0,9", "1,1", "1,5", "1,9"], "1.234", 1.234, ""),
        (["900,5", "1100", "1500", "1900"], "1.234", 1234, "1.234 is read as 1234"),
        (["9.5", "1100", "1500", "1900"], "1.234", 1.234, "1.234 is read as 1.234"),
        (["0.2", "0.3", "0.6", "0.7"], "45", 45, "45 is far from the training values"),
    ],
)
def test_what_a_number_leaves_open_is_settled_and_remarked(read, trained, cell, value, remark):
    values, said = read(trained, f"note;x\nnew;{cell}\n")
    assert values == pytest.approx([value]) and (remark in said if remark else not said)


@pytest.mark.parametrize(
    ("training", "test"),
    [
        (TRAINING, "Grade;Colour;Score\n0;red;0,25\n1;blue;0,65\n"),
        (TRAINING, "25%,red,0\n65%,blue,1\n"),
        (TRAINING.split("\n", 1)[1], "a,b,c\n25%,red,0\n65%,blue,1\n"),
    ],
)
def test_a_test_set_is_read_as_the_training_set_was(save, training, test):
    run = train(load_dataset(save(training), ReadOptions(test=str(save(test, "test.csv")))))
    assert run.model.columns[0].values(run.dataset.test.source) == pytest.approx([25, 65])
    assert (run.metrics.correct, run.metrics.total) == (2, 2)


def test_a_test_set_does_not_choose_its_own_kinds(save):
    test = save("score,colour,grade\n25%,red,0\n65%,blue,1\n60%,green,1\n22%,pink,0\n", "test.csv")
    dataset = load_dataset(save(TRAINING), ReadOptions(test=str(test)))
    assert dataset.test.source.require("colour").kind == "category" and not any(
        "read as" in note for note in dataset.notes
    )


@pytest.mark.parametrize("test", ["score,colour\n25%,red\n", "score,colour,grade\n25%,red,?\n"])
def test_a_test_set_without_classes_points_to_predict(save, test):
    with pytest.raises(NbguiError, match="classify it instead"):
        load_dataset(save(TRAINING), ReadOptions(test=str(save(test, "test.csv"))))
