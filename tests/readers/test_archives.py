"""Zip files open as their folders would, within limits, and write nowhere else."""

import os
import zipfile

import pytest

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.io.archives import unpack
from nbgui.core.io.loading import dataset_key, load_dataset, load_or_unlabelled
from tests.readers.making import photos, picture_bytes, write, zip_bytes

PNG = picture_bytes(photos(1)[0])


def zipped(folder, names, name="my_pets.zip"):
    return write(folder, {name: zip_bytes(dict.fromkeys(names, PNG))}) / name


def test_a_zip_opens_as_its_folder_and_follows_its_changes(tmp_path):
    path = zipped(tmp_path, ["x/y/cat/1.png", "x\\y\\dog\\1.png", "__MACOSX/x/y/cat/._1.png"])
    dataset = load_dataset(path)
    assert (dataset.name, dataset.classes, dataset.pictures.id(1)) == ("My pets", ("cat", "dog"), "dog/1.png")
    assert dataset.key == dataset_key(path) == str(path)
    assert load_dataset(zipped(tmp_path, ["ant/1.png", "bee/1.png"])).classes == ("ant", "bee")
    assert not dataset.pictures.path(0).exists() and list(tmp_path.iterdir()) == [path]


def test_a_zip_of_one_folder_of_photos_is_a_pile(tmp_path):
    pile = load_or_unlabelled(zipped(tmp_path, ["holiday/1.png", "holiday/2.png"]))
    assert (pile.classes, len(pile.unlabelled)) == ((), 2)


def test_teachable_machine(tmp_path):
    path = zipped(tmp_path, ["Class 1-!-0.jpg", "image-!-0.jpg", "image-!-1.jpg"], "a.tm")
    assert load_dataset(path).classes == ("Class 1", "image")


def test_a_zipped_table(tmp_path):
    write(tmp_path, {"a.zip": zip_bytes({"train.csv": "x,y\n1.5,a\n2.5,b\n", "test.csv": "x\n1\n"})})
    assert load_dataset(tmp_path / "a.zip").classes == ("a", "b")


@pytest.mark.parametrize("name", ["../a.png", "a/../../a.png", "/a.png", "..\\a.png", "C:/a.png"])
def test_a_path_that_leads_out_is_refused_before_anything_is_written(tmp_path, name):
    path = zipped(tmp_path, ["fine.png", name])
    with pytest.raises(NbguiError, match="outside its folder"):
        unpack(path, tmp_path / "deep/out")
    assert list(tmp_path.iterdir()) == [path]


def test_links_are_left_out(tmp_path):
    with zipfile.ZipFile(path := zipped(tmp_path, ["a.png"]), "a") as archive:
        (link := zipfile.ZipInfo("up")).external_attr = 0o120777 << 16
        archive.writestr(link, os.pardir)
    unpack(path, tmp_path / "out")
    assert [each.name for each in (tmp_path / "out").iterdir()] == ["a.png"]


@pytest.mark.parametrize("limit", ["ARCHIVE_MEMBERS", "ARCHIVE_BYTES"])
def test_limits(tmp_path, monkeypatch, home, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(NbguiError, match="more than the limit"):
        load_dataset(zipped(tmp_path, ["a/1.png", "b/1.png"]))
    assert not list(home.rglob("*.png"))
