"""Folders of picture files open as data sets, with their classes and splits."""

import os

import pytest

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.io.folders import find_pictures
from nbgui.core.io.loading import dataset_key, load_dataset
from nbgui.core.io.options import ReadOptions
from tests.readers.making import names_of, photos, picture_bytes, write

PNG = picture_bytes(photos(1)[0])


def tree(root, *names):
    return write(root, dict.fromkeys(names, PNG))


def ids(samples):
    return [samples.source.id(row) for row in range(len(samples))]


def test_pictures_are_found_in_natural_order_without_system_files(tmp_path):
    tree(tmp_path, "10.png", "9.PNG", "b/1.jpg", "._9.png", ".git/1.png", "__MACOSX/1.png", "@eaDir/a.png", "notes.txt")
    found = find_pictures([tmp_path, tmp_path / "notes.txt"])
    assert [path.relative_to(tmp_path).as_posix() for path in found] == ["9.PNG", "10.png", "b/1.jpg", "notes.txt"]


def test_class_folders(tmp_path):
    root = tree(tmp_path / "my_pets", "dog/1.png", "dog/old/2.png", "Cat/1.png", "loose.png", "docs/a.txt")
    write(root, {"Cat/bad.jpg": b"", ".DS_Store": b"", "labels.csv": b"a,b"})
    dataset = load_dataset(root)
    assert (dataset.name, dataset.classes, dataset.evaluation) == ("My pets", ("Cat", "dog"), "cross-validation")
    assert ids(dataset.train) == ["Cat/1.png", "dog/1.png", "dog/old/2.png"]
    assert names_of(dataset, dataset.train) == ["Cat", "dog", "dog"]
    assert {
        each.input.removeprefix(f"{root}{os.sep}").replace(os.sep, "/"): each.reason for each in dataset.skipped
    } == {
        "Cat/bad.jpg": "the file is empty",
    }
    assert dataset.unlabelled.id(0) == "loose.png"


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "test"),
        ("Train", "VAL"),
        ("TRAIN", "valid"),
        ("Training", "Validation"),
        ("training_set", "test_set"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("archive/train", "archive/test"),
    ],
)
def test_splits_match_their_classes_by_name(tmp_path, train, test):
    tree(tmp_path, *(f"{train}/{name}/1.png" for name in ("ant", "café", "dog")))
    tree(tmp_path, *(f"{test}/{name}/1.png" for name in ("bee", "cafe\u0301", "DOG")))
    dataset = load_dataset(tmp_path)
    assert (dataset.classes, dataset.evaluation) == (("ant", "café", "dog", "bee"), "test")
    assert names_of(dataset, dataset.test) == ["bee", "café", "dog"]
    assert dataset.key == dataset_key(tmp_path) == dataset_key(dataset.key)


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege on Windows")
def test_links_that_lead_nowhere_or_in_circles(tmp_path):
    tree(tmp_path, "a/1.png", "b/1.png")
    for link, target in {"a/up": "..", "a/gone.png": "nowhere", "a/self.png": "self.png", "loop": "loop"}.items():
        (tmp_path / link).symlink_to(target)
    dataset = load_dataset(tmp_path)
    assert ids(dataset.train) == ["a/1.png", "b/1.png"]
    assert [each.input for each in dataset.skipped] == [str(tmp_path / "a/gone.png"), str(tmp_path / "a/self.png")]


def test_test_comes_before_val(tmp_path):
    dataset = load_dataset(tree(tmp_path, "train/a/1.png", "train/b/1.png", "val/a/1.png", "test/b/1.png"))
    assert (ids(dataset.test), dataset.notes) == (["test/b/1.png"], ("Not used: val/.",))


def test_a_test_folder_without_classes_gives_way(tmp_path):
    dataset = load_dataset(tree(tmp_path, "train/a/1.png", "train/b/1.png", "val/a/1.png", "test/1.png"))
    assert (ids(dataset.test), dataset.unlabelled.id(0)) == (["val/a/1.png"], "test/1.png")


@pytest.mark.parametrize("names", [["car/1.png", "train/1.png"], ["bus/1.png", "car/1.png", "train/steam/1.png"]])
def test_a_class_may_be_called_train(tmp_path, names):
    assert load_dataset(tree(tmp_path, *names)).classes[-2:] == ("car", "train")


def test_a_fifth_is_held_out_by_the_seed(tmp_path):
    write(tmp_path, {f"{'ab'[row % 2]}/{row}.png": picture_bytes(each) for row, each in enumerate(photos(50))})
    first, again, other = (load_dataset(tmp_path, ReadOptions(seed=seed)) for seed in (0, 0, 1))
    assert (first.evaluation, len(first.train), len(first.test)) == ("holdout", 40, 10)
    assert ids(first.test) == ids(again.test) != ids(other.test)
    assert len(load_dataset(tmp_path, ReadOptions(test="none")).train) == 50


def test_another_folder_as_the_test_set(tmp_path):
    tree(tmp_path, "ours/a/1.png", "ours/b/1.png", "theirs/b/1.png")
    dataset = load_dataset(tmp_path / "ours", ReadOptions(test=str(tmp_path / "theirs")))
    assert names_of(dataset, dataset.test) == ["b"]
    assert not set(ids(dataset.test)) & set(ids(dataset.train))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no data set"),
        ({"1.png": PNG}, "put each class's pictures in a subfolder"),
        ({"a/1.png": b"", "b/1.png": b""}, r"No picture.*1\.png: the file is empty"),
        ({"train/a/1.png": PNG, "test/b/1.png": PNG}, "shares no class"),
    ],
)
def test_a_folder_that_is_no_data_set(tmp_path, files, message):
    with pytest.raises(NbguiError, match=message):
        load_dataset(write(tmp_path, files))


def test_too_many_class_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CLASSES", 2)
    with pytest.raises(NbguiError, match="3 classes, and the limit is 2"):
        load_dataset(tree(tmp_path, "a/1.png", "b/1.png", "c/1.png"))
