import csv
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from nbgui.core.project.api import load_project
from nbgui.core.project.labels import REMOVED
from nbgui.core.project.record import DataSource
from nbgui.core.project.store import ProjectFile
from tests.pictures import write_folders, write_mats, write_picture
from tests.projects.looking import labels

P = "work/p.nbproject"


def table(*rows, name="labels.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("file", "label"), *rows])
    return name


def test_new_counts_what_it_finds_and_never_overwrites(command, photos, pile):
    (pile / "broken.jpg").touch()
    write_picture(photos / "loose.png", "red", 30)
    made = command("new", P, photos, pile, write_picture(Path("one.png"), "red", 31), "--json")
    assert [Path(each["input"]).name for each in made.pop("skipped")] == ["broken.jpg"]
    assert made == {"pictures": 22, "labelled": 12, "missing": 0, "classes": {"blue": 4, "green": 4, "red": 4}}
    before = Path(P).read_bytes()
    command("new", P, pile, status=2)
    assert "exists" in command.errors and Path(P).read_bytes() == before
    assert command("new", "q.nbproject", photos, "--unlabelled", "--labels-from", "folders", "--json")["classes"] == {}


@pytest.mark.parametrize(
    "arguments",
    [
        ["new", "p.txt", "iris"],
        ["new", "p.nbproject", "nowhere"],
        ["new", "p.nbproject", "."],
        ["new", "p.nbproject", "iris", "tennis"],
        ["new", "p.nbproject", "iris", "--unlabelled"],
        ["label", "p.nbproject", "labels.csv"],
        ["relink", ".", "."],
        ["export", "p.nbproject", "--pack", "p.zip"],
        ["train", "p.nbproject"],
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(command, tmp_path, arguments):
    command(*arguments, status=2)
    assert command.errors.count("\n") == 1 and not list(tmp_path.iterdir())


def test_label_takes_every_way_to_name_a_file_and_lists_the_unknown(command, photos, pile):
    command("new", P, photos, pile, "--unlabelled")
    rows = [
        ("work/photos/red/red0.png", "warm"),
        ("photos\\red\\red1.png", "Warm"),
        ("red/red2.png", "=SUM(1)"),
        ("green0.png", "猫"),
        (pile / "p0.png", "cold"),
        ("blue/none.png", "never"),
    ]
    result = command("label", P, table(*rows), "--json", status=1)
    assert result["classes"] == {"warm": 2, "=SUM(1)": 1, "猫": 1, "cold": 1}
    assert [each["input"] for each in result["skipped"]] == ["blue/none.png"]
    assert command("label", P, table(("green0.png", "")), "--json")["labelled"] == 4


def test_a_name_that_occurs_twice_is_not_guessed(command, photos):
    write_picture(photos / "blue" / "red0.png", "blue", 40)
    command("new", P, photos)
    result = command("label", P, table(("red0.png", "green"), ("green0.png", "")), "--json", status=1)
    assert "several" in result["skipped"][0]["reason"] and result["classes"] == {"blue": 5, "green": 3, "red": 4}


@pytest.mark.parametrize("data", ["photos", "mats"])
def test_exported_labels_give_another_project_the_same_labels(command, request, data):
    data = request.getfixturevalue(data)
    command("new", "a.nbproject", data, "--class-names==1+1,@b,007")
    command("export", "a.nbproject", "--labels", "out/labels.csv")
    command("new", "b.nbproject", data, "--unlabelled")
    command("label", "b.nbproject", "out/labels.csv")
    one, other = load_project("a.nbproject"), load_project("b.nbproject")
    assert one.labels.tolist() == other.labels.tolist() and one.classes == other.classes == ("=1+1", "@b", "007")
    first = Path("out/labels.csv").read_text("utf-8-sig").splitlines()[:2]
    assert first == ["file,label", ("../work/photos/blue/blue0.png" if data.name == "photos" else "train/0") + ",'=1+1"]


def test_an_export_never_replaces_a_file_of_the_project(command, photos):
    command("new", P, photos)
    for target in (P, photos / "red" / "red0.png"):
        command("export", P, "--labels", target, status=2)
    assert len(load_project(P).pictures) == 12


@pytest.mark.parametrize("data", ["folder", "mats", "iris"])
def test_a_new_project_trains_as_its_data_does_with_its_own_settings(command, tmp_path, mats, data):
    data = {"folder": write_folders(tmp_path / "photos", 18), "mats": mats}.get(data, data)
    options = ["--preset", "textbook", "--seed", "3"]
    command("new", P, data, *options)
    assert command("train", P, "--json") == command("train", data, *options, "--json")
    assert command("train", P, "--test", "none", "--json")["evaluation"] == "none"
    project = load_project(P)
    assert len(tuple(project.record.runs.values())) == 1 and project.options.test is None


def test_training_a_project_uses_its_labels_and_training_its_folder_does_not(command, photos):
    command("new", P, photos)
    command("label", P, table(*((f"green{number}.png", "") for number in range(4))))
    assert command("train", P, "--json")["classes"] == ["blue", "red"]
    assert command("train", photos, "--json")["classes"] == ["blue", "green", "red"]


@pytest.mark.parametrize("data", ["pile", "splits", "mats", "table", "zip"])
def test_a_pack_gives_the_same_labels_and_answers_with_the_originals_gone(command, tmp_path, monkeypatch, pile, data):
    work, source = pile.parent, pile
    if data == "splits":
        source = write_folders(work / "set" / "train", 4).parent
        write_folders(source / "test", 2)
    elif data == "mats":
        source = write_mats(work / "mats")
    elif data == "table":
        (source := work / "t.csv").write_text("x,y\n1,a\n2,a\n8,b\n9,b\n")
    elif data == "zip":
        source = shutil.make_archive(work / "z", "zip", write_folders(work / "z", 4))
    command("new", P, source)
    if data == "pile":
        command("label", P, table(*((f"p{number}.png", "blue" if number < 4 else "red") for number in range(1, 7))))
    trained, before = command("train", P, "--json"), load_project(P)
    command("export", P, "--pack", "pack.zip")
    shutil.rmtree(work)
    monkeypatch.setenv("NBGUI_HOME", str(tmp_path / "other home"))
    assert command("train", "pack.zip", "--json") == trained
    after = load_project("pack.zip")
    assert labels(after) == labels(before) and after.is_pile == before.is_pile and not after.warnings
    shutil.unpack_archive("pack.zip", "by hand")
    assert command("train", "by hand/p.nbproject", "--json") == trained


def test_a_pack_leaves_out_removed_pictures_and_keeps_the_labels_of_missing_ones(command, photos):
    command("new", P, photos)
    load_project(P).labelled([0], REMOVED).save()
    (photos / "red" / "red0.png").unlink()
    command("export", P, "--pack", "pack.zip")
    with zipfile.ZipFile("pack.zip") as pack:
        assert len(pack.namelist()) == 11 and "pictures/blue/blue0.png" not in pack.namelist()
    project = load_project("pack.zip")
    assert project.counts() == {"blue": 3, "green": 4, "red": 4} and len(project.missing) == 1


@pytest.mark.parametrize("fault", ["member", "source"])
def test_a_pack_that_reaches_outside_itself_is_refused(command, photos, tmp_path, home, fault):
    command("new", P, photos)
    record = replace(load_project(P).record, sources=(DataSource(str(photos)),))
    with zipfile.ZipFile("pack.zip", "w") as pack:
        pack.writestr("p.nbproject", ProjectFile(tmp_path / "elsewhere" / "p.nbproject").content(record))
        if fault == "member":
            pack.writestr("../../escaped.txt", "")
    command("train", "pack.zip", status=2)
    assert "outside" in command.errors and not [each for each in home.rglob("*") if each.is_file()]
