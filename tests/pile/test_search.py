"""Finding a class, the bound on what is left, saying no, and doubtful labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.playing import User, with_rare_class
from nbgui.core import (
    Question,
    Settings,
    classify,
    examine,
    export_labels,
    find,
    label_pictures,
    load_model,
    load_project,
    new_project,
    save_model,
    sort_pile,
)
from nbgui.core.pile.doubts import doubtful_labels, late_class_notes
from nbgui.core.pile.search import Search
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED
from nbgui.core.project.record import Offer
from tests.pictures import colour_of, write_picture, write_pile
from tests.projects.looking import labels

P = "p.nbproject"


@pytest.fixture
def pile(tmp_path):
    """Six blue pictures among forty others. One is labelled."""
    write_pile(write_pile(tmp_path / "pile", 20, ["red", "green"]), 6, ["blue"])
    new_project(P, "pile", settings=Settings(features="pixels", size=8))
    return label_pictures(P, {"2000.png": "blue"})[0]


def write_table(*rows, header="file,label,not"):
    Path("labels.csv").write_text("\n".join([header, *rows]))
    return "labels.csv"


def test_a_class_is_hunted_sorted_and_saved_without_a_window(command, pile, tmp_path):
    first = command("find", P, "--class", "Blue", "--json")
    names = [each["input"] for each in first["candidates"]]
    assert [colour_of(name) == "blue" for name in names] == [True] * 5 + [False] * 5
    assert (first["found"], first["looked_at"], first["at_most_left"]) == (1, 1, 45)
    command("label", P, write_table(*(f"{name},blue," for name in names[:5]), *(f"{name},,blue" for name in names[5:])))
    second = command("find", P, "--class", "blue", "--count", 100, "--json")
    assert (second["found"], second["looked_at"], len(second["candidates"])) == (6, 11, 35)
    assert not set(names) & {each["input"] for each in second["candidates"]}

    result = command("sort", P, "--to", "sorted", "--unsure", 0.5, "--json")
    assert {each.name: len(list(each.iterdir())) for each in Path("sorted").iterdir()} == {
        "blue": 6,
        "None of these": 40,
    }
    assert result["counts"] == {"blue": {"answered": 6, "interval": None}}
    save_model(sort_pile(P).model, "blue.nbmodel")
    fresh = [write_picture(tmp_path / f"{colour}.png", colour, 99) for colour in ("blue", "red")]
    answers = classify(model := load_model("blue.nbmodel"), fresh)
    assert [each["label"] for each in answers.records()] == ["blue", "not blue"]
    evidence = examine(model, Question(answers.batches[0].source, 0)).evidence
    assert evidence.baseline + evidence.evidence.sum() == pytest.approx(evidence.log_odds)


def test_an_example_need_not_be_in_the_pile(command, pile, tmp_path):
    found = command("find", P, "--like", write_picture(tmp_path / "outside.png", "green", 99), "--json")
    assert {colour_of(each["input"]) for each in found.pop("candidates")} == {"green"} and set(found.values()) == {None}
    inside = [Path(each["input"]).name for each in find(P, "lime", like="pile/1000.png", count=19).records()]
    assert set(map(colour_of, inside)) == {"green"} and "1000.png" not in inside
    assert load_project(P).classes == ("blue", "lime") and len(load_project(P).pictures) == 46


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "Say what"),
        (("--class", "bleu"), "no class called"),
        (("--like", "absent.png"), "absent.png"),
        (("--class", "blue", "--count", 0), "1 or more"),
    ],
)
def test_a_search_that_cannot_begin_says_why(command, pile, flags, message):
    command("find", P, *flags, status=2)
    assert message in command.errors and load_project(P).classes == ("blue",)


def test_no_is_stored_teaches_and_leaves_the_picture_free_for_another_class(pile):
    project = label_pictures(P, {}, rejected={"2001.png": "blue", "0000.png": "blue"})[0]
    row = project.originals.rows_by_id["2001.png"]
    assert project.labels[row] == NONE_OF_THESE
    project = label_pictures(P, {"0001.png": "red", "1000.png": "green"})[0]
    answers = {Path(each["input"]).name: each["label"] for each in sort_pile(P).records()}
    assert project.labels[row] == UNLABELLED and answers["2001.png"] != "blue" and answers["0000.png"] == "red"
    assert "0000.png" in [Path(each["input"]).name for each in find(P, "red", count=19).records()]
    merged = project.edited(project.edits.merging(project.samples.edited.keys[:2], project.samples.edited.keys[0]))
    assert not len(merged.samples.edited.rejected)


def test_every_answer_goes_out_and_comes_back_through_a_table(command, pile):
    rows = (
        "0000.png,red,",
        "1000.png,green,",
        "0001.png,,blue",
        "0001.png,,GREEN",
        "0002.png,,*",
        "2000.png,,blue",
        "0003.png,red,red",
    )
    result = command("label", P, write_table(*rows, header="File,Label,Not"), "--json", status=1)
    assert "contradict" in result["skipped"][0]["reason"] and labels(load_project(P)) == {
        "0000.png": "red",
        "1000.png": "green",
    }
    command("export", P, "--labels", "all.csv", "--all")
    lines = Path("all.csv").read_text("utf-8-sig").splitlines()
    assert sorted(lines[1:]) == [
        "pile/0000.png,red,",
        "pile/0001.png,,blue",
        "pile/0001.png,,green",
        "pile/0002.png,,*",
        "pile/1000.png,green,",
        "pile/2000.png,,blue",
    ]
    export_labels(label_pictures(new_project("q.nbproject", "pile"), "all.csv")[0], "again.csv", with_rejections=True)
    assert sorted(Path("again.csv").read_text("utf-8-sig").splitlines()) == sorted(lines)
    assert export_labels(P, "plain.csv") == 2 and "not" not in Path("plain.csv").read_text()


def test_answers_find_more_than_the_nearest_neighbours_do(fashion):
    (index, truth), found = fashion, []
    for wanted in (0, 3, 5, 8):
        user = User.of(index.features, truth, with_rare_class(truth, wanted, 0, 20))
        user = user.label(example := np.flatnonzero(user.truth == wanted)[:1])
        nearest = np.sum(user.truth[user.index.similar(example[0], 90)] == wanted)
        for _ in range(9):
            user = user.find(wanted)
        search = Search.of(user.project, wanted)
        assert search.at_most_left() >= 20 - search.found and [each[-1] for each in search.curve()] == [
            91,
            search.found,
        ]
        found.append((search.found - 1, nearest))
    ours, theirs = np.sum(found, axis=0)
    assert ours > 1.2 * theirs


def answered(hits, size=1000, ranked=None):
    """A search in which the first pictures of a pile were the candidates, ten at a time."""
    wanted, judged = np.pad(hits, (0, size - len(hits))).astype(bool), np.arange(size) < len(hits)
    offers = tuple(Offer("", turn, (ranked or size) - turn // 10 * 10, ranked or size, 0) for turn in range(len(hits)))
    return Search(wanted, judged, ~judged, np.arange(len(hits)), offers)


def test_the_bound_holds_at_every_page_even_if_the_candidates_are_only_as_good_as_random_ones():
    random, held = np.random.default_rng(0), 0
    for _ in range(100):
        pile = random.permutation(np.arange(1000) < 60)
        held += all(answered(pile[:end]).at_most_left() >= pile[end:].sum() for end in range(10, 300, 10))
    assert held >= 95


def test_the_bound_narrows_with_a_dry_spell_and_allows_for_pictures_that_came_later():
    spell = [answered([1] * 20 + [0] * misses).at_most_left() for misses in (0, 50, 200, 600)]
    assert spell == sorted(spell, reverse=True) and spell[0] > 900 and spell[2] < 40
    assert answered([1] * 20 + [0] * 200, size=1300, ranked=1000).at_most_left() == spell[2] + 300


def test_answers_for_pictures_that_were_never_offered_bound_nothing(pile):
    label_pictures(P, {}, rejected={f"0{number:03}.png": "blue" for number in range(20)})
    assert find(P, "blue").at_most_left == 25


def test_slips_come_first_with_the_right_class_and_not_again_once_confirmed(command, pile):
    names = [f"{kind}{number:03}.png" for kind in range(3) for number in range(6)]
    label_pictures(P, {name: colour_of(name) for name in names} | {"0003.png": "green", "1002.png": "blue"})
    listed = command("doubts", P, "--count", 2, "--json")
    assert sorted(tuple(each.values()) for each in listed) == [
        (str(Path("pile/0003.png")), "green", "red"),
        (str(Path("pile/1002.png")), "blue", "green"),
    ]
    project = load_project(P)
    project.edited(replace(project.edits, kept=project.edits.kept.updated({"0003.png": True}))).save()
    assert "0003" not in command("doubts", P)


def test_a_class_that_is_split_off_late_is_offered_its_earlier_labels(fashion):
    index, truth = fashion
    user = User.of(index.features, truth.clip(max=8)).label(np.arange(200))
    user = replace(user, project=user.project.edited(user.project.edits.with_class("boot")[0]))
    user = user.label(np.flatnonzero(truth == 9)[-3:], np.full(3, 9))
    offered = [each.row for each in doubtful_labels(user.project, user.predictions)[:20] if each.is_late]
    assert (
        len(offered) == 10
        and np.sum(truth[offered] == 9) >= 8
        and "“boot” is newer" in late_class_notes(user.project)[0]
    )
