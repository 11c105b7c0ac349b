import csv
import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from nbgui import __version__
from nbgui.cli import parse
from nbgui.cli.arguments import settings_of
from nbgui.core import Settings
from tests.pictures import write_picture, write_pictures

QUERY = "Outlook,Temperature,Humidity,Wind\nSunny,Cool,High,Strong\nOvercast,Cool,High,Strong\n"


def test_train_reports_each_class_and_the_confusion(nbgui, mats):
    document = nbgui("train", mats, "--json").json
    assert document["classes"] == ["red", "green", "blue"] and document["features"] == "pixels"
    assert (document["train_count"], document["test_count"], document["accuracy"]) == (60, 15, 14 / 15)
    assert document["confusion"] == [[4, 1, 0], [0, 5, 0], [0, 0, 5]]
    assert document["recall"] == [0.8, 1, 1] and document["skipped"] == []
    assert 0 <= document["calibration_error"] < 0.1
    text = nbgui("train", mats)
    assert "93.3% correct (14 of 15)" in text.out and "83.3%" in text.out and text.err == ""


def test_without_a_test_the_figures_are_null(nbgui):
    document = nbgui("train", "iris", "--test", "none", "--class-names", "a, b,c", "--json").json
    assert document["classes"] == ["a", "b", "c"] and document["train_count"] == 150
    assert document["accuracy"] is document["confusion"] is document["calibration_error"] is None
    assert document["interval"] is document["copies_in_test"] is document["accuracy_without_copies"] is None


def test_copies_in_a_given_test_set_stand_beside_the_accuracy(nbgui, tmp_path):
    for colour in ("red", "blue"):
        write_pictures(tmp_path / "data" / "train" / colour, colour, 6)
        write_pictures(tmp_path / "data" / "test" / colour, colour, 3, 5)
    write_picture(tmp_path / "data" / "test" / "red" / "wrong.png", "blue", 40)
    document = nbgui("train", "data", "--features", "pixels", "--json").json
    assert (document["accuracy"], document["copies_in_test"], document["accuracy_without_copies"]) == (6 / 7, 2, 4 / 5)
    assert document["interval"][0] < 6 / 7 < document["interval"][1] and document["chance"] == 4 / 7
    assert "2 tested pictures have a copy" in document["notes"][-1]
    assert document["notes"][-1] in nbgui("train", "data", "--features", "pixels").out


def test_a_network_implies_pretrained_features_and_other_features_drop_it():
    def settings(line, defaults=Settings()):
        chosen = settings_of(parse(["train", "data", *line.split()]), defaults)
        return chosen.features, chosen.network

    assert settings("--network base --preset textbook") == settings("--network base", Settings("hog"))
    assert settings("--network base") == settings("", Settings("pretrained", network="base")) == ("pretrained", "base")
    assert settings("--features hog", Settings("pretrained", network="base")) == ("hog", None)


@pytest.mark.parametrize(("flags", "correct"), [([], 2015), (["--preset", "textbook"], 2014)])
def test_cifar5(nbgui, shared, flags, correct):
    assert nbgui("train", shared / "data" / "cifar5", *flags, "--json").json["accuracy"] == correct / 5000


@pytest.mark.parametrize(("alpha", "no"), [(0, 0.795417), (1, 0.720067)])
def test_tennis(nbgui, tmp_path, alpha, no):
    (tmp_path / "query.csv").write_text(QUERY)
    nbgui("train", "tennis", "--alpha", alpha, "--out", "t.nbmodel")
    first, second = nbgui("predict", "t.nbmodel", "query.csv", "--json").json
    assert (first["input"], first["row"], first["label"], second["row"]) == ("query.csv", 0, "No", 1)
    assert first["probabilities"]["No"] == pytest.approx(no, abs=1e-6)
    found = nbgui("explain", "t.nbmodel", "query.csv", "--png", "why.png", "--json").json
    assert found["log_odds"] == pytest.approx(math.log(no / (1 - no)), abs=1e-5)
    assert found["baseline"] == pytest.approx(math.log(5 / 9))
    assert found["baseline"] + sum(found["evidence"].values()) == pytest.approx(found["log_odds"])
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


def test_a_table_model_skips_a_folder_of_pictures_as_one_input(nbgui, tmp_path):
    write_pictures(tmp_path / "photos", "red", 3)
    nbgui("train", "tennis", "--out", "t.nbmodel")
    result = nbgui("predict", "t.nbmodel", "photos", "--json")
    assert result.status == 1 and [each["input"] for each in result.json] == ["photos"]


def test_infinite_evidence_is_null(nbgui, tmp_path):
    (tmp_path / "query.csv").write_text("Outlook,Wind\nOvercast,Weak\n")
    nbgui("train", "tennis", "--alpha", 0, "--out", "t.nbmodel")
    found = nbgui("explain", "t.nbmodel", "query.csv", "--json").json
    assert found["log_odds"] is found["evidence"]["Outlook"] is None


def test_predict_keeps_the_input_order_and_skips_the_unreadable(nbgui, model_file, mats, tmp_path):
    write_picture(tmp_path / "z.png", "blue")
    write_pictures(tmp_path / "folder", "green", 2)
    (tmp_path / "empty.png").touch()
    result = nbgui(
        "predict", model_file, "./z.png", "./empty.png", "folder", mats / "test_data.mat", "./z.png", "--json"
    )
    assert result.status == 1
    assert [each.get("label") for each in result.json[:6]] == ["blue", None, "green", "green", "red", "green"]
    assert result.json[1] == {"input": "./empty.png", "error": "the file is empty"}
    assert [each.get("row") for each in result.json[4:]] == [*range(15), None]
    assert result.json[0] == result.json[-1] and result.json[0].keys() == {
        "input",
        "label",
        "probabilities",
        "unfamiliar",
    }


def test_the_csv_opens_in_a_spreadsheet_with_no_formula(nbgui, mats, tmp_path):
    nbgui("train", mats, "--class-names", '=1+1,-3,"猫, @x"', "--out", "m.nbmodel")
    names = [
        write_picture(tmp_path / name, colour).name
        for name, colour in (("@a.png", "red"), ("+b.png", "green"), ("c.png", "blue"))
    ]
    assert nbgui("predict", "m.nbmodel", *names, "--csv", "out.csv").status == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["input"], row["label"]) for row in csv.DictReader(file)]
    assert rows == [("'@a.png", "'=1+1"), ("'+b.png", "-3"), ("c.png", "猫, @x")]


def test_explain_adds_up_to_what_predict_implies(nbgui, model_file, tmp_path):
    path = write_picture(tmp_path / "green.png", "green", 8)
    shares = nbgui("predict", model_file, path, "--json").json[0]["probabilities"]
    found = nbgui(
        "explain", model_file, path, "--label", "Blue", "--versus", "green", "--png", "map.png", "--json"
    ).json
    assert (found["label"], found["versus"], np.shape(found["evidence"])) == ("blue", "green", (16, 16))
    assert found["log_odds"] == pytest.approx(math.log(shares["blue"] / shares["green"]))
    assert found["baseline"] + np.sum(found["evidence"]) == pytest.approx(found["log_odds"])
    with Image.open(tmp_path / "map.png") as image:
        red, green, blue = np.asarray(image)[100:400, 500:900].mean(axis=(0, 1))
    assert red > green > blue  # The colour of the second class, which the evidence is for.


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--", "COMMAND"),
        ("trian iris", "choose from"),
        ("train nowhere", "nowhere"),
        ("train iris --variance wide", "--variance"),
        ("train iris --alpha -1", "smoothing"),
        ("train iris --min-std nan", "deviation"),
        ("train iris --seed -1", "seed"),
        ("train iris --out iris.mat", ".nbmodel"),
        ("train tennis --column Wind", "NAME=number"),
        ("train iris --out colours.nbmodel/inside.nbmodel", "Could not save"),
        ("predict gone.nbmodel red.png", "gone.nbmodel"),
        ("predict red.png red.png", "not an nbgui model"),
        ("predict colours.nbmodel red.png --csv red.png", "also an input"),
        ("explain colours.nbmodel red.png --label pink", "pink"),
        ("explain colours.nbmodel red.png --label red --versus red", "different"),
        ("explain colours.nbmodel gone.png", "missing"),
    ],
)
def test_refusals_are_one_line(nbgui, model_file, tmp_path, arguments, cause):
    write_picture(tmp_path / "red.png", "red")
    result = nbgui(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1) and cause in result.err


def test_a_project_given_for_a_model_is_not_called_damaged(nbgui):
    nbgui("new", "t.nbproject", "tennis")
    for line in ("predict t.nbproject a.csv", "explain t.nbproject a.csv", "export t.nbproject --onnx t.onnx"):
        assert "nbgui train t.nbproject --out" in nbgui(*line.split()).err


def test_only_the_window_imports_qt_or_anything_heavy():
    script = "import sys, nbgui.cli; print(*sys.modules); nbgui.cli.main(['train', 'iris']); print(*sys.modules)"
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.splitlines()
    assert not {b"scipy", b"PIL", b"h5py", b"pooch", b"huggingface_hub"} & set(lines[0].split())
    assert not {b"PySide6", b"sklearn"} & set(lines[-1].split())


@pytest.mark.skipif(os.name == "nt", reason="the names of Windows's files do not depend on the locale")
def test_an_ascii_locale_keeps_names_whole(tmp_path):
    for name, colour in (("猫", "red"), ("犬", "blue")):
        write_pictures(tmp_path / "pets" / name, colour, 3)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(line):
        command = [sys.executable, "-m", "nbgui", *line.split(), "--json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=os.environ | ascii_only))

    assert run("train pets --features pixels --out m.nbmodel")["classes"] == ["犬", "猫"]
    assert run("predict m.nbmodel pets/猫")[0]["input"] == "pets/猫/red0.png"
    assert run("explain m.nbmodel pets/猫/red0.png --label 犬")["versus"] == "猫"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among its files, and few users may link")
def test_a_result_goes_through_a_link_and_never_replaces_a_device(nbgui, tmp_path):
    (tmp_path / "latest.nbmodel").symlink_to("first.nbmodel")
    assert nbgui("train", "tennis", "--out", "latest.nbmodel").status == 0
    assert (tmp_path / "latest.nbmodel").is_symlink() and (tmp_path / "first.nbmodel").is_file()
    os.mkfifo(tmp_path / "pipe")
    assert "not a file" in nbgui("train", "tennis", "--report", "pipe").err and (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("shape", [(10, 14), (64, 64)])
def test_an_array_of_the_models_own_shape_needs_no_flag(nbgui, tmp_path, shape):
    labels = np.arange(20) % 2
    ramp = np.add.outer(*map(np.arange, shape))
    pictures = (ramp + 90 * labels[:, None, None] + np.arange(20)[:, None, None]).astype(np.uint8)
    np.savez(tmp_path / "ramps.npz", images=pictures, labels=labels)
    np.save(tmp_path / "one.npy", pictures[1])
    np.save(tmp_path / "flat.npy", pictures[:2].reshape(2, -1))
    nbgui("train", "ramps.npz", "--out", "m.nbmodel")
    one, *flat = nbgui("predict", "m.nbmodel", "one.npy", "flat.npy", "--json").json
    assert [each["label"] for each in flat] == ["0", "1"]
    assert one["probabilities"] == pytest.approx(flat[1]["probabilities"])


def test_the_class_column_is_named_or_said_not_to_apply(nbgui):
    assert "with the class in “Play”" in nbgui("train", "tennis").out
    assert "had no effect" in nbgui("train", "iris", "--class-column", "petal width").out


def test_version():
    result = subprocess.run([sys.executable, "-m", "nbgui", "--version"], capture_output=True, text=True, check=True)
    assert result.stdout == f"nbgui {__version__}\n"
