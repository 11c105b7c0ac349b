import csv
from collections import Counter
from pathlib import Path

import pytest

from nbgui.core import label_pictures, load_project
from tests.pictures import colour_of, write_pile

P = "p.nbproject"


@pytest.fixture
def pile(command, tmp_path):
    """Twenty pictures of each colour, in a project."""
    write_pile(tmp_path / "photos", 20)
    command("new", P, "photos", "--features", "pixels")
    return tmp_path / "photos"


def answer(asked):
    label_pictures(P, {each["input"]: colour_of(each["input"]) for each in asked})


def test_a_pile_is_sorted_without_a_window(command, pile):
    first = command("suggest", P, "--count", 20, "--json")
    assert len(first) == 20 and {(each["suggestion"], each["confidence"]) for each in first} == {(None, None)}
    answer(first)
    second = command("suggest", P, "--json")
    assert len(second) == 10 and all(each["suggestion"] == colour_of(each["input"]) for each in second)
    assert not {each["input"] for each in first} & {each["input"] for each in second}

    result = command("sort", P, "--to", "sorted", "--csv", "answers.csv", "--json")
    answers = result.pop("answers")
    assert result.pop("counts")["red"] == {"answered": 20, "interval": None} and "spot check" in result.pop("notes")[0]
    assert len(result.pop("files")) > 20 and result.pop("left") == []
    assert result == {"labelled": 20, "checked": 0, "expected_accuracy": None, "interval": None}
    assert all(Path(each["input"]).is_file() and each["label"] == colour_of(each["input"]) for each in answers)
    assert {each["input"] for each in answers if each["source"] == "user"} == {each["input"] for each in first}
    copies = list(Path("sorted").glob("*/*"))
    assert len(copies) == 60 and all(copy.parent.name == colour_of(copy) for copy in copies)
    with Path("answers.csv").open(encoding="utf-8-sig") as file:
        assert Counter(row["source"] for row in csv.DictReader(file)) == {"user": 20, "model": 40}
    assert sum(load_project(P).counts().values()) == 20


def test_a_spot_check_hides_the_prediction_and_gives_the_estimate(command, pile):
    answer(command("suggest", P, "--count", 20, "--json"))
    drawn = command("suggest", P, "--check", "--count", 15, "--json")
    assert {(each["suggestion"], each["confidence"]) for each in drawn} == {(None, None)}
    assert not {each["input"] for each in drawn} & {each["input"] for each in command("suggest", P, "--json")}
    answer(drawn)
    result = command("sort", P, "--json")
    assert (result["labelled"], result["checked"], result["expected_accuracy"]) == (35, 15, 1)
    assert 0.7 < result["interval"][0] < 0.9 and "from 15 checked" in command("sort", P)


def test_only_the_models_answers_go_to_unsure(command, pile):
    label_pictures(P, {"0000.png": "red", "0001.png": "red"})
    command("sort", P, "--to", "sorted", "--unsure", 0.9)
    assert Counter(copy.parent.name for copy in Path("sorted").glob("*/*")) == {"red": 2, "Unsure": 58}


def test_a_broken_or_missing_file_is_named_and_the_rest_are_sorted(command, pile):
    answer(command("suggest", P, "--json"))
    first, second, *_ = (Path(each["input"]) for each in command("suggest", P, "--json"))
    first.write_bytes(first.read_bytes()[:60])
    second.unlink()
    assert len(command("sort", P, "--json", status=1)["answers"]) == 58
    assert first.name in command.errors and second.name in command.errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["suggest", P, "--count", 0], "1 or more"),
        (["sort", P, "--to", "photos/sorted"], "outside"),
        (["sort", P, "--to", "sorted", "--unsure", 60], "0 to 1"),
        (["sort", P, "--unsure", 0.6], "--to"),
        (["sort", P, "--csv", P], "part of the project"),
        (["sort", "photos"], "not a project"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(command, pile, arguments, cause):
    label_pictures(P, {"0000.png": "red"})
    command(*arguments, status=2)
    assert cause in command.errors and not list(Path().glob("**/sorted"))


def test_there_is_nothing_to_sort_by_without_a_label(command, pile):
    command("sort", P, status=2)
    assert "Label a few" in command.errors
