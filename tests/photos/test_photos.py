"""Which files are photos, and how cameras' formats are read."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from nbgui.core import load_dataset, new_project
from nbgui.core.io.companions import Photos
from nbgui.core.io.file_pictures import open_pictures
from nbgui.core.io.folders import walk_pictures
from nbgui.core.io.images import decode
from nbgui.core.io.metadata import read_metadata
from tests.photos.making import write_dng, write_jpeg
from tests.reference_collections import CASES, copy_case

UUID = "10000000-0000-4000-8000-00000000000A"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a.NEF a.jpg A.xmp a.NEF.xmp a_01.NEF.xmp a.MOV a.AAE", {"a.jpg": 6}),
        ("a.HEIC a.mp4 a.HEIC.json a.HEIC.supplemental-metadata.json a.json", {"a.HEIC": 3}),
        ("a.dng a.CR3 a.tif a.xmp a.tif.xmp a.mov", {"a.CR3": 2, "a.tif": 1}),
        ("a.jpg a.png a.1.jpg a.1.xmp b.xmp a.CR2.xmp", {"a.jpg": 1, "a.png": 0, "a.1.jpg": 1}),
        (f"{UUID}.heic {UUID}_3.mov {UUID}_4.nef", {f"{UUID}.heic": 2}),
        ("caf\u00e9.jpg cafe\u0301.nef other/caf\u00e9.nef", {"caf\u00e9.jpg": 1, "other/caf\u00e9.nef": 0}),
    ],
)
def test_files_of_one_name_are_one_photo(names, expected):
    photos = Photos.among([Path(name) for name in names.split()])
    assert {path.as_posix(): len(photos.companions.get(path, ())) for path in photos.pictures} == expected


def test_bins_previews_and_videos_are_no_pictures(tmp_path):
    kept = ["Family.photoslibrary/originals/1/a.jpg", "recycled/b.jpg"]
    others = ["#recycle/c.jpg", "x/@Recycle/c.jpg", "Cat Previews.lrdata/0/d_32", "recycled/film.THM"]
    for name in (*kept, *others, "Family.photoslibrary/resources/derivatives/masters/a.jpg"):
        write_jpeg(tmp_path / "all" / name, "red")
    for name in ("b.MOV", "film.AVI", "c.mp4"):
        (tmp_path / "all/recycled" / name).write_bytes(b"film")
    assert list(walk_pictures(tmp_path / "all")) == [tmp_path / "all" / name for name in kept]
    project = new_project(tmp_path / "p.nbproject", tmp_path / "all", unlabelled=True)
    assert [Path(each.input).name for each in project.skipped] == ["c.mp4", "film.AVI"]
    assert project.dataset.notes == ("2 videos are left out: “c.mp4”, “film.AVI”.",)


def strongest(pixels):
    return "".join("rgb"[pixels[y, x].argmax()] for y in (2, -3) for x in (2, -3))


@pytest.mark.parametrize(("orientation", "corners"), [(1, "rbrb"), (3, "brbr"), (6, "rrbb"), (8, "bbrr")])
def test_a_raw_file_is_developed_upright(tmp_path, orientation, corners):
    pixels = decode(write_dng(tmp_path / "a.DNG", orientation=orientation), 32)
    assert strongest(pixels) == corners and pixels.shape[:2] == ((32, 48) if orientation < 5 else (48, 32))


@pytest.mark.parametrize(("preview", "side", "corners"), [(120, 64, "rbrb"), (480, 224, "gggg"), (480, 600, "rbrb")])
def test_a_raw_files_preview_serves_only_where_it_is_large_enough(tmp_path, preview, side, corners):
    path = write_dng(tmp_path / "a.dng", (640, 960), (preview, preview * 3 // 2))
    assert strongest(decode(path, side)) == corners and read_metadata(str(path)).seconds % 3600 == 7


def test_heic_needs_no_extra():
    path = Path(__file__).with_name("red-and-blue.heic")
    assert strongest(decode(path, 32)) == "rbrb" and read_metadata(str(path))[:2] == ("Phone", 1714716720)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_last_bytes_but_not_its_second_half(tmp_path, progressive):
    for colour in ("red", "blue"):
        path = write_jpeg(tmp_path / colour / "whole.jpg", colour, shape=(160, 160), progressive=progressive)
    content, whole = path.read_bytes(), decode(path, 160)
    for name, cut in {"marker": content[:-2], "end": content[:-40], "half": content[: len(content) // 3]}.items():
        path.with_stem(name).write_bytes(cut)
    path.with_stem("trailer").write_bytes(content + b"a phone's film")
    assert np.array_equal(decode(path.with_stem("end"), 160)[:128], whole[:128])
    assert [Path(each.input).stem for each in open_pictures(sorted(path.parent.iterdir()))[1]] == ["half"]
    note = "2 JPEGs lack their last bytes, and are used as they are: “end.jpg”, “marker.jpg”."
    assert note in load_dataset(tmp_path).notes
    assert note in new_project(tmp_path / "p.nbproject", tmp_path, unlabelled=True).dataset.notes


@pytest.mark.parametrize("name", CASES)
def test_the_reference_collections(shared, nbgui, tmp_path, name):
    case = copy_case(shared, name, tmp_path)
    flags = "--features", "pixels", "--size", "16", "--json", *case.get("flags", ())
    made = nbgui("new", "p.nbproject", case["open"], *flags, *["--unlabelled"] * (case["how"] != "train"))
    assert made.json["pictures"] == case.get("pictures", 36)
    assert made.json["classes"] == case.get("classes", made.json["classes"] if case["how"] == "train" else {})
    assert all(word in made.err for word in case.get("says", ()))
    if case["how"] == "train":
        accuracy = nbgui("train", case["open"], *flags).json["accuracy"]
        assert case.get("accuracy", 0) <= accuracy <= case.get("accuracy_at_most", 1)
    if case["how"] == "sort":
        nbgui("label", "p.nbproject", case["table"])
        assert nbgui("sort", "p.nbproject", "--to", case["to"]).status == 0
        assert Counter(path.suffix.lower() for path in (tmp_path / case["to"]).glob("*/*")) == case["copied"]
