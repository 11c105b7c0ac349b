"""No export replaces a file that it is made from."""

import shutil
from pathlib import Path

import pytest

from nbgui import core
from nbgui.core import NbguiError, ReadOptions, Settings
from tests.pictures import colour_of, write_mats, write_pile

PIXELS = ("--features", "pixels")
TABLE = "size,kind\n" + "".join(f"{size // 2}.5,{'ab'[size > 9]}\n" for size in range(20))


@pytest.fixture(autouse=True)
def data(tmp_path, in_tmp_path):
    for name in ("rows.csv", "more.csv"):
        Path(name).write_text(TABLE)
    write_mats(tmp_path / "mats")
    for name, first in (("listed", 0), ("tested", 50)):
        pictures = sorted(write_pile(tmp_path / name, 4, first=first).iterdir())
        rows = "".join(f"{path.name},{colour_of(path)}\n" for path in pictures)
        Path(name, "labels.csv").write_text("file,label\n" + rows)
    shutil.make_archive("listed", "zip", "listed")


READ = [
    ("rows.csv", None, "rows.csv"),
    ("rows.csv", "more.csv", "more.csv"),
    ("mats", None, "mats/test_data.mat"),
    ("mats/train_data.mat", None, "mats/labels_name.mat"),
    ("listed", None, "listed/labels.csv"),
    ("listed", None, "listed/0001.png"),
    ("listed", "tested", "tested/labels.csv"),
    ("listed", "tested", "tested/0051.png"),
    ("listed.zip", None, "listed.zip"),
]


def refused(command, *arguments):
    """Run a command whose last argument is a file that it must leave alone."""
    before = Path(arguments[-1]).read_bytes()
    command(*arguments, status=2)
    return "choose another name" in command.errors and Path(arguments[-1]).read_bytes() == before


@pytest.mark.parametrize(("name", "test", "target"), READ)
def test_training_keeps_what_it_reads(command, name, test, target):
    flags = ["--test", test] if test else []
    command("new", "p.nbproject", name, *flags)
    Path("link.nbmodel").symlink_to(target)
    for result in (("--out", "link.nbmodel"), ("--report", target)):
        assert refused(command, "train", name, *flags, *result)
        assert refused(command, "train", "p.nbproject", *result)
    assert refused(command, "export", "p.nbproject", "--labels", target)


@pytest.mark.parametrize(("name", "test", "target"), READ)
def test_a_model_in_python_keeps_what_it_was_trained_on(name, test, target):
    before = Path(target).read_bytes()
    model = core.train(core.load_dataset(name, ReadOptions(test=test)), Settings(features="pixels")).model
    for export in (core.save_model, core.export_onnx):
        with pytest.raises(NbguiError, match="also an input"):
            export(model, target)
    assert Path(target).read_bytes() == before


@pytest.mark.parametrize("target", ["link.csv", "hard.csv", "alias/labels.csv", "mats/../listed/./labels.csv"])
def test_another_name_for_the_file_hides_nothing(command, target):
    Path("link.csv").symlink_to("listed/labels.csv")
    Path("hard.csv").hardlink_to("listed/labels.csv")
    Path("alias").symlink_to("listed")
    command("new", "p.nbproject", "listed")
    assert refused(command, "export", "p.nbproject", "--labels", target)
    assert refused(command, "train", "listed", "--report", target)


def test_a_model_file_and_the_classified_pictures_are_kept(command):
    command("train", "listed", *PIXELS, "--out", "m.nbmodel")
    assert refused(command, "predict", "m.nbmodel", "tested", "--csv", "m.nbmodel")
    assert refused(command, "predict", "m.nbmodel", "tested", "--csv", "tested/0050.png")
    assert refused(command, "explain", "m.nbmodel", "tested/0050.png", "--png", "tested/0050.png")
    assert refused(command, "export", "m.nbmodel", "--onnx", "m.nbmodel")


def test_a_project_its_pack_and_its_zip_are_kept(command):
    command("new", "p.nbproject", "listed.zip")
    command("export", "p.nbproject", "--pack", "pack.zip")
    assert refused(command, "train", "p.nbproject", "--report", "p.nbproject")
    assert refused(command, "export", "p.nbproject", "--pack", "listed.zip")
    assert refused(command, "export", "pack.zip", "--pack", "pack.zip")
    assert refused(command, "train", "p.nbproject", "--test", "tested", "--report", "tested/labels.csv")


def test_earlier_results_may_be_replaced_even_among_the_data(command, photos):
    command("new", "p.nbproject", photos)
    for _ in range(2):
        command("train", photos, *PIXELS, "--out", photos / "m.nbmodel", "--report", photos / "report.html")
        command("predict", photos / "m.nbmodel", photos, "--csv", photos / "answers.csv")
        command("export", "p.nbproject", "--pack", "pack.zip")
    core.save_model(core.load_model(photos / "m.nbmodel"), photos / "m.nbmodel")
    assert core.load_model(photos / "m.nbmodel").classes == ("blue", "green", "red")
