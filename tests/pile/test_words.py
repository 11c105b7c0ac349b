"""Sorting a pile from its classes' names, and searching it by words, with a tiny network that knows three colours."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image

from nbgui.core import (
    NbguiError,
    Question,
    classify,
    examine,
    export_labels,
    export_pack,
    find,
    label_pictures,
    load_model,
    load_project,
    name_classes,
    new_project,
    save_model,
    sort_pile,
    suggest,
)
from nbgui.core.base.settings import Settings
from nbgui.core.export.naming import describing, parse_names, written_words
from nbgui.core.features.text_encoder import TextEncoder
from nbgui.core.pile.words import misfits
from nbgui.core.strategies import SemiSupervised
from tests.pictures import COLOURS, colour_of, write_picture, write_pile
from tests.tiny_siglip import colour_words, downloads  # noqa: F401

P = "p.nbproject"


@pytest.fixture
def fetched(colour_words, in_tmp_path, tmp_path):  # noqa: F811
    """Fifteen pictures of each colour, in a project. It lists what has been downloaded."""
    new_project(P, write_pile(tmp_path / "photos", 15), settings=Settings(features="pixels", size=8))
    return colour_words


def answers():
    return list(sort_pile(P).records())


def accuracy(names=None):
    return np.mean([each["label"] == (names or {}).get(c := colour_of(each["input"]), c) for each in answers()])


def label_suggestions(count):
    label_pictures(P, {each["input"]: colour_of(each["input"]) for each in suggest(P, count).records()})


def test_names_alone_sort_a_pile_and_give_nobody_a_label(command, fetched, tmp_path):
    assert command("suggest", P, "--json")[0]["suggestion"] is None and not fetched
    named = command("name", P, "red", "lawn=fresh grass", "blue = 蓝色", "--json")
    assert named == {
        "pictures": 45,
        "labelled": 0,
        "missing": 0,
        "classes": {"red": 0, "lawn": 0, "blue": 0},
        "skipped": [],
    }
    assert fetched == ["model.safetensors", "tokenizer.model"]
    result = command("sort", P, "--json")
    assert {each["source"] for each in result["answers"]} == {"model"} and accuracy({"green": "lawn"}) == 1
    assert result["labelled"] == 0 and result["expected_accuracy"] is None and "unmeasured" in result["notes"][0]
    assert all(each["suggestion"] for each in command("suggest", P, "--json"))
    assert export_labels(P, tmp_path / "labels.csv") == 0


def test_the_confidence_is_called_unmeasured_until_there_are_labels_or_a_spot_check(command, fetched):
    name_classes(P, COLOURS.keys())
    label_pictures(P, {"photos/0000.png": "red"})
    assert "unmeasured" in " ".join(command("sort", P, "--json")["notes"])
    drawn = command("suggest", P, "--check", "--count", 20, "--json")
    assert {each["suggestion"] for each in drawn} == {None}
    label_pictures(P, {each["input"]: colour_of(each["input"]) for each in drawn})
    result = command("sort", P, "--json")
    assert "unmeasured" not in " ".join(result["notes"]) and result["interval"][0] < 1 == result["interval"][1]


def test_labels_overrule_words_that_are_given_to_the_wrong_classes(fetched):
    name_classes(P, {"red": "green", "green": "blue", "blue": "red"})
    assert accuracy() == 0
    label_suggestions(10)
    assert accuracy() == 1


def test_a_name_that_fits_no_picture_gets_none(fetched):
    name_classes(P, ["red", "giraffe", "green", "blue"])
    assert accuracy() == 1 and sort_pile(P).model.classes == ("red", "green", "blue")


def test_a_class_without_words_is_learnt_from_its_labels(fetched):
    name_classes(P, ["red", "green"])
    label_pictures(P, {f"photos/200{number}.png": "blue" for number in range(3)})
    assert accuracy() == 1


def test_one_name_is_told_from_everything_else(fetched):
    name_classes(P, "red")
    assert accuracy({"green": None, "blue": None}) == 1


def test_a_name_that_claims_all_or_nothing_still_gives_answers(fetched, tmp_path):
    for number, (names, expected) in enumerate([(["red", "green"], "red"), (["green"], None)]):
        project = new_project(f"{number}.nbproject", write_pile(tmp_path / "reds", 6, ["red"]))
        assert {each["label"] for each in sort_pile(name_classes(project, names)).records()} == {expected}


def test_the_model_is_an_ordinary_one_that_needs_no_text_tower(fetched, monkeypatch, tmp_path):
    save_model(sort_pile(name_classes(P, COLOURS.keys())).model, "m.nbmodel")
    monkeypatch.delattr(TextEncoder, "__init__")
    model = load_model("m.nbmodel")
    found = classify(model, [write_picture(tmp_path / "new.png", "green", 777)])
    assert [each["label"] for each in found.records()] == ["green"]
    why = examine(model, Question(found.batches[0].source, 0)).evidence
    assert why.baseline + why.evidence.sum() == pytest.approx(why.log_odds, rel=1e-4)


def test_words_follow_a_class_through_renaming_merging_removal_and_a_pack(fetched):
    project = name_classes(P, {"red": None, "Green": "grass", "blue": ""})
    project = name_classes(project, {"GREEN": "green  things"})
    assert written_words(project) == {"red": "", "Green": "green things", "blue": ""}
    red, green, blue = project.samples.edited.keys
    project = project.edited(project.edits.renamed(blue, "sky").merging([green], red)).save()
    assert project.samples.descriptions == ((0, "green things"), (0, "red"), (1, "sky"))
    assert accuracy({"green": "red", "blue": "sky"}) == 1
    assert describing(project, written_words(project), only=True) == project.edits
    assert project.edited(describing(project, {"sky": ""}, only=True)).samples.descriptions == ((1, "sky"),)
    assert project.edited(project.edits.merging([red], None)).samples.descriptions == ((0, "sky"),)
    export_pack(P, "pack.zip")
    assert load_project("pack.zip").samples.descriptions == project.samples.descriptions


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["cat", " ", "dog = a dog, a=b "], {"cat": "", "dog": "a dog, a=b"}),
        (["猫＝一只猫"], {"猫": "一只猫"}),
        (["x=1", "x=1=the first"], {"x=1": "the first"}),
    ],
)
def test_names_are_read_as_people_type_them(lines, expected):
    assert parse_names(lines, ["x=1"]) == expected


def test_bad_names_and_a_failed_download_change_nothing(fetched, monkeypatch):
    before = load_project(P).record
    for names in ([], [" "], {"": "red"}):
        with pytest.raises(NbguiError, match="needs a name"):
            name_classes(P, names)
    assert not fetched

    def fail(*_):
        raise NbguiError("no connection")

    monkeypatch.setattr("nbgui.core.features.weights.download_weights", fail)
    with pytest.raises(NbguiError, match="no connection"):
        name_classes(P, ["red"])
    assert load_project(P).record == before


def test_words_find_pictures_and_leave_the_project_as_it_is(command, fetched):
    found = command("find", P, "--words", "the sky", "--count", 15, "--json")
    assert {colour_of(each["input"]) for each in found["candidates"]} == {"blue"} and found["found"] is None
    project = load_project(P)
    assert project.settings.features == "pixels" and not project.classes


def test_answers_put_a_search_by_misleading_words_right(fetched):
    for _ in range(3):
        shown = [each["input"] for each in find(P, "wanted", words="sky", count=5).records()]
        wanted = [name for name in shown if colour_of(name) == "red"] or ["photos/0000.png"]
        label_pictures(P, dict.fromkeys(wanted, "wanted"), rejected={n: "wanted" for n in shown if n not in wanted})
    assert Counter(map(colour_of, shown)) == {"red": 5}


def test_a_named_class_is_found_without_an_example(fetched):
    found = find(name_classes(P, {"lawn": "grass", "red": ""}), "lawn")
    assert {colour_of(each["input"]) for each in found.records()} == {"green"} and found.found == 0


def test_pictures_that_fit_no_name_come_first_among_the_misfits(fetched, tmp_path):
    Image.new("RGB", (16, 16), "yellow").save(tmp_path / "photos" / "9000.png")
    project = name_classes(P, COLOURS.keys())
    index = SemiSupervised().pile_index(project, project.settings)
    assert project.pictures.name(misfits(index, project.samples.descriptions)[0]) == "9000.png"


def test_a_large_pile_is_fitted_on_its_sample(fetched, monkeypatch):
    monkeypatch.setattr("nbgui.core.pile.index.FITTING_SAMPLE", 30)
    name_classes(P, COLOURS.keys())
    assert accuracy() == 1
    label_suggestions(8)
    assert accuracy() == 1
