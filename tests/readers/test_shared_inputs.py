"""Each reference file gives the result stated for it."""

import hashlib

import numpy as np
import pytest

from nbgui.core.base.errors import NbguiError
from nbgui.core.data.pictures import Frame
from nbgui.core.io.file_pictures import open_pictures
from nbgui.core.io.loading import load_dataset, load_source
from nbgui.core.io.options import ReadOptions
from tests.readers.making import mat, pixels_of, planar

SAME_AS_CLEAN = {
    "official-names-zero-based": ("0", "1", "2"),
    "doubles-0-to-1": ("1", "2", "3"),
    "labels-in-a-row": ("1", "2", "3"),
    "samples-in-columns": ("1", "2", "3"),
    "height-width-channel-n": ("1", "2", "3"),
    "one-hot-labels": ("1", "2", "3"),
    "text-labels": ("automobile", "bird", "cat"),
    "chinese-names": ("汽车", "鸟", "猫"),
    "inside-a-struct": ("1", "2", "3"),
    "version-7.3": ("1", "2", "3"),
}


@pytest.fixture
def clean(shared):
    return load_dataset(shared / "inputs/mat/clean.mat").train


@pytest.mark.parametrize(("name", "classes"), SAME_AS_CLEAN.items())
def test_mat_file_matches_the_clean_one(shared, clean, name, classes):
    path = shared / f"inputs/mat/{name}.mat"
    dataset = load_dataset(path)
    assert dataset.classes == classes
    assert np.array_equal(dataset.train.labels, clean.labels)
    assert np.array_equal(pixels_of(dataset.train.source), pixels_of(clean.source))
    assert np.array_equal(pixels_of(load_source(path)), pixels_of(clean.source))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bad-label-count", "36 samples.*34 labels"),
        ("bad-no-labels", r"no labels.*Data \(36×3072\)"),
        ("bad-truncated", "damaged"),
        ("bad-web-page", "not a MAT-file"),
    ],
)
def test_bad_mat_file_is_refused(shared, name, message):
    with pytest.raises(NbguiError, match=message):
        load_dataset(shared / f"inputs/mat/{name}.mat")


def test_a_file_without_labels_can_be_classified(shared, clean):
    assert np.array_equal(pixels_of(load_source(shared / "inputs/mat/bad-no-labels.mat")), pixels_of(clean.source))


@pytest.mark.parametrize("pair", [("clean", "doubles-0-to-1"), ("doubles-0-to-1", "clean")])
def test_doubles_and_bytes_test_each_other(shared, pair):
    train, test = (shared / f"inputs/mat/{name}.mat" for name in pair)
    dataset = load_dataset(train, ReadOptions(test=str(test)))
    assert np.array_equal(pixels_of(dataset.train.source), pixels_of(dataset.test.source))
    assert np.array_equal(dataset.train.labels, dataset.test.labels)


def test_real_pictures_flattened_by_columns_are_questioned(clean, tmp_path):
    path = mat(tmp_path / "a.mat", X=planar(pixels_of(clean.source).transpose(0, 2, 1, 3)), y=clean.labels)
    with pytest.raises(NbguiError, match="more than one way"):
        load_dataset(path)


def test_cifar5(shared):
    dataset = load_dataset(shared / "data/cifar5")
    assert (dataset.name, dataset.classes) == ("CIFAR-5", ("automobile", "bird", "cat", "deer", "dog"))
    assert dataset.counts.tolist() == [1981, 2042, 2011, 2009, 1925]
    digests = [hashlib.sha256(planar(pixels_of(each.source))).hexdigest() for each in (dataset.train, dataset.test)]
    assert digests == [
        "d5769b8ce8c3dd371ad4bd45e2017f602197cccbebe29e0f7a5a0cde678e730e",
        "c02d414b06d8fc1d5f9442a7374dba4d06c650a0957c38387dbc69e81af37f28",
    ]


def test_trashnet(shared):
    dataset = load_dataset(shared / "data/trashnet")
    assert dataset.classes == ("cardboard", "glass", "metal", "paper", "plastic")
    assert dataset.counts.tolist() == np.bincount(dataset.test.labels).tolist() == [60] * 5


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        *((name, "reference.png") for name in ["phone-rotated.jpg", "cmyk.jpg", "palette.gif", "lossless.webp"]),
        *((name, "reference.png") for name in ["scan.tiff", "really-a-jpeg.png", "汽车 (1).JPG"]),
        ("grey-16-bit.png", "grey-reference.png"),
        ("cut-out.png", "cut-out-reference.png"),
    ],
)
def test_picture_looks_like_its_reference(shared, name, reference):
    pictures, _ = open_pictures([shared / "inputs/images" / each for each in (name, reference)])
    ours, theirs = pictures.read(np.arange(2), Frame(32, 32, 3)).astype(int)
    assert np.abs(ours - theirs).mean() < 2.5


def test_bad_pictures_are_skipped(shared):
    paths = [shared / "inputs/images" / name for name in ("bad-truncated.jpg", "reference.png", "bad-empty.png")]
    pictures, skipped = open_pictures(paths)
    assert len(pictures) == 1
    assert [each.reason for each in skipped] == ["the picture is damaged or cut short", "the file is empty"]
