"""Labels from other tools, and the notes on whatever else could have given the classes."""

import io
import struct
import zipfile
import zlib

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest

from nbgui.cli.terminal import with_flags
from nbgui.core import NbguiError, ReadOptions, classify, label_pictures, load_dataset, load_project, new_project, train
from nbgui.core.io.options import AmbiguousError
from nbgui.core.io.questions import other_readings
from tests.readers.making import mat, names_of, photos, picture_bytes, planar, write
from tests.readers.other_tools import EXPECTED, PICTURES, TOOLS, parquet_bytes

WHOLE = ReadOptions(test="none")


def labels(path, **options):
    dataset = load_dataset(path, ReadOptions(test="none", **options))
    return list(names_of(dataset, dataset.train))


def offers(path):
    """Return the classes that each offer previews, after checking that taking it gives them."""
    readings = other_readings(load_dataset(path), ReadOptions())
    for reading in readings:
        assert all(name in reading.text for name in load_dataset(path, reading.options).classes)
    return {reading.title: load_dataset(path, reading.options).classes for reading in readings}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_picture_with_one_category_has_that_class(tmp_path, tool):
    dataset = load_dataset(write(tmp_path, TOOLS[tool]()), WHOLE)
    assert list(names_of(dataset, dataset.train)) == EXPECTED and len(dataset.unlabelled) == 2
    (note,) = (each for each in dataset.notes if "more than one label" in each)
    assert dataset.unlabelled.name(0) in note


@pytest.mark.parametrize("tool", TOOLS)
def test_the_label_command_takes_them_too(tmp_path, tool):
    files = TOOLS[tool]()
    new_project(project := tmp_path / "p.nbproject", write(tmp_path / "data", files), unlabelled=True)
    named = {
        "voc": "Annotations",
        "yolo": "train/labels",
        "labelimg": ".",
        "labelme": ".",
        "camtrap": "observations.csv",
    }
    after, skipped = label_pictures(project, tmp_path / "data" / named.get(tool, [*files][-1]))
    assert [each.reason for each in skipped] == ["it is given more than one label"]
    assert [after.classes[label] for label in after.labels[after.labels >= 0]] == EXPECTED


def test_the_label_command_asks_which_of_several_columns(tmp_path):
    rows = "".join(f"{row}.png,s,{'ab'[row % 2]},{'xy'[row // 4]}\n" for row in range(8))
    files = {f"s/{row}.png": each for row, each in enumerate(PICTURES)}
    folder = write(tmp_path / "data", files | {"t.csv": f"File,RelativePath,Animal,Sky\n{rows}".encode()})
    project = new_project(tmp_path / "p.nbproject", folder, unlabelled=True)
    with pytest.raises(AmbiguousError, match=r"Animal.*Sky"):
        label_pictures(project, folder / "t.csv")
    assert label_pictures(project, folder / "t.csv", class_column="sky")[0].classes == ("x", "y")


def survey(folder, sites=("Station A", "Station B", "Station C"), **more):
    names = (f"{site}/{animal}/{turn}.png" for site in sites for animal in ("deer", "fox") for turn in range(2))
    return write(folder, dict(zip(names, map(picture_bytes, photos(4 * len(sites), 8, 8)), strict=True)) | more)


def test_annotations_that_have_no_reader_are_named_and_other_json_is_passed_over(tmp_path):
    others = {
        "detections.json": b'{"images": [{"file": "Station A/deer/0.png", "detections": [{"category": "1"}]}]}',
        "settings.json": b'{"icon": "logo.png", "annotations": true}',
        "Station A/deer/0.png.json": b'{"title": "0.png", "photoTakenTime": {}}',
    }
    dataset = load_dataset(survey(tmp_path / "a", **others), WHOLE)
    (note,) = (each for each in dataset.notes if ".json" in each)
    assert "can read no labels from them: “detections.json”." in note and dataset.classes == ("deer", "fox")


def test_classes_that_recur_under_sites_are_taken_and_whole_sites_are_offered_as_the_test(tmp_path):
    folder = survey(tmp_path / "a")
    assert offers(folder) == {"The folders at level 1": ("Station A", "Station B", "Station C")}
    assert '--test-folders "Station A"' in " ".join(map(with_flags, load_dataset(folder).notes))
    dataset = load_dataset(folder, options := ReadOptions(test_folders=("station a",)))
    assert dataset.classes == ("deer", "fox") and len(dataset.train) == 8
    assert {dataset.test.pictures.path(row).parts[-3] for row in range(len(dataset.test))} == {"Station A"}
    new_project(tmp_path / "p.nbproject", folder, options=options)
    assert len(load_project(tmp_path / "p.nbproject").dataset.test) == 4
    with pytest.raises(NbguiError, match=r"no folder .?Z"):
        load_dataset(folder, ReadOptions(test_folders=("Z",)))


def test_top_folders_that_may_be_classes_stay_so_and_the_inner_ones_are_offered(tmp_path):
    folder = survey(tmp_path, ("Marsh", "Wood"))
    assert load_dataset(folder).classes == ("Marsh", "Wood")
    assert offers(folder) == {"The folders at level 2": ("deer", "fox")}


def test_a_project_that_was_edited_with_the_sites_as_classes_keeps_them(tmp_path):
    project = new_project(tmp_path / "p.nbproject", survey(tmp_path / "a"), options=ReadOptions(labels_from="folders"))
    project = label_pictures(project, {"Station A/fox/0.png": "Station B"})[0]
    project.changed(type(project.unsaved)(facts={"options": ReadOptions()})).save()
    assert load_project(tmp_path / "p.nbproject").classes == ("Station A", "Station B", "Station C")


def test_every_unused_table_column_and_folder_is_named(tmp_path):
    files = {f"{('cats', 'dogs')[row // 4]}/{row}.png": each for row, each in enumerate(PICTURES)}
    tables = {
        "labels.csv": "file,label,sex\n"
        + "".join(f"{row}.png,{'ab'[row % 2]},{'fm'[row // 2 % 2]}\n" for row in range(8)),
        "second opinion.csv": "file,label\n" + "".join(f"{row}.png,{'pq'[row > 2]}\n" for row in range(8)),
        "species.csv": "file,species\nelsewhere.png,fox\nother.png,deer\n",
    }
    folder = write(tmp_path, files | {name: text.encode() for name, text in tables.items()})
    assert offers(folder) == {
        "The class is sex": ("f", "m"),
        "The file second opinion.csv": ("p", "q"),
        "The folders": ("cats", "dogs"),
    }
    assert any("species.csv" in note and "give none" in note for note in load_dataset(folder).notes)


@pytest.mark.parametrize("column", ["species", "last"])
def test_a_class_column_that_had_no_effect_gets_a_note(tmp_path, column):
    for options in (ReadOptions(class_column=column), ReadOptions(class_column=column, test=str(survey(tmp_path)))):
        assert any("had no effect" in note for note in load_dataset(tmp_path, options).notes)


@pytest.mark.parametrize("mask", ["{0}/{1}.png", "{0}/{1}_mask.png", "ground_truth/{0}/{1}_mask.png", "masks/{1}.jpg"])
def test_masks_are_no_samples_but_photos_named_like_them_are(tmp_path, mask):
    disc = (np.hypot(*np.mgrid[-16:16, -16:16]) < 9).astype(np.uint8)[..., None] * 255
    pixels, kind = photos(6, 32, 32), "JPEG" if mask.endswith("jpg") else "PNG"
    files = {f"{'ab'[row % 2]}/{row}.jpg": picture_bytes(each, "JPEG") for row, each in enumerate(pixels)}
    for name, contents, count in (("masks", [disc] * 6, 6), ("photos", pixels[::-1], 12)):
        others = {mask.format("ab"[row % 2], row): picture_bytes(each, kind) for row, each in enumerate(contents)}
        dataset = load_dataset(folder := write(tmp_path / name, files | others), WHOLE)
        assert len(dataset.train) == count and any("masks of" in note for note in dataset.notes) == (count == 6)
        new_project(path := tmp_path / f"{name}.nbproject", folder, unlabelled=True)
        assert len(load_project(path).pictures) == count


def test_the_shards_of_a_hugging_face_data_set_are_one(tmp_path):
    shards = {"train-00000-of-00002": [0, 1, 2], "train-00001-of-00002": [3, 4, 5, 6], "test-00000-of-00001": [1, 2]}
    folder = write(tmp_path / "set", {f"data/{name}.parquet": parquet_bytes(rows) for name, rows in shards.items()})
    for path in (folder, folder / "data" / "test-00000-of-00001.parquet"):
        dataset = load_dataset(path)
        assert list(names_of(dataset, dataset.train)) == EXPECTED and len(dataset.unlabelled) == 1
        assert list(names_of(dataset, dataset.test)) == EXPECTED[1:3]
    alone = write(tmp_path, {"new.parquet": parquet_bytes([6, 7])}) / "new.parquet"
    assert [each["row"] for each in classify(train(dataset).model, [alone]).records()] == [0, 1]
    new_project(tmp_path / "p.nbproject", folder)
    project = load_project(tmp_path / "p.nbproject")
    assert not project.missing and len(project.pictures) == 9


def test_a_class_before_the_dot(tmp_path):
    names = [f"{animal}.{pose}{suffix}" for animal, suffix in (("cat", ".png"), ("dog", "")) for pose in "uvwx"]
    assert labels(write(tmp_path, dict(zip(names, PICTURES, strict=True)))) == ["cat"] * 4 + ["dog"] * 4


def chinese_zip(path, with_unicode_field):
    """Write a zip whose names are in GBK. The second byte of 乗 is a backslash."""
    names = [f"{'猫乗'[row % 2]}/12:0{row}.png" for row in range(8)]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in zip(names, PICTURES, strict=True):
            member, field = zipfile.ZipInfo(f"@{name[-5]}{name[1:]}"), name.encode()
            if with_unicode_field:
                member.extra = struct.pack("<HHBI", 0x7075, 5 + len(field), 1, zlib.crc32(name.encode("gbk"))) + field
            archive.writestr(member, content)
    content = file.getvalue()
    for name in names:
        content = content.replace(f"@{name[-5]}{name[1:]}".encode(), name.encode("gbk"))
    path.write_bytes(content)
    return path


def test_a_zips_names_are_read_from_its_unicode_field_or_in_the_encoding_given(tmp_path):
    assert sorted(labels(chinese_zip(tmp_path / "winrar.zip", True))) == ["乗"] * 4 + ["猫"] * 4
    path = chinese_zip(tmp_path / "a.zip", False)
    assert any("not UTF-8" in note for note in load_dataset(path).notes)
    assert other_readings(load_dataset(path), WHOLE)[0].options.encoding == "gb18030"
    assert sorted(labels(path, encoding="gb18030")) == ["乗"] * 4 + ["猫"] * 4
    with pytest.raises(NbguiError, match="not in the encoding"):
        load_dataset(path, ReadOptions(encoding="utf-8"))


def test_rows_and_columns_are_compared_as_the_samples_of_a_class(tmp_path):
    first, second = (planar(photos(300, 16, 16, 1, seed)) for seed in range(2))
    for turn in (np.asarray, np.transpose):
        dataset = load_dataset(mat(tmp_path / "a.mat", train2=turn(first), train3=turn(second)), WHOLE)
        assert len(dataset.train) == 600 and dataset.pictures.native.shape == (16, 16, 1)
    noise = np.random.default_rng(0).integers(256, size=(2, 256, 300))
    with pytest.raises(AmbiguousError, match="rows or the columns") as asked:
        load_dataset(path := mat(tmp_path / "b.mat", train2=noise[0], train3=noise[1]), WHOLE)
    assert [len(load_dataset(path, each.options).train) for each in asked.value.readings] == [512, 600]


def test_nanoseconds_need_no_pandas(tmp_path, monkeypatch):
    kinds = pyarrow.timestamp("ns", "UTC"), pyarrow.duration("ns"), pyarrow.time64("ns")
    columns = {str(kind): pyarrow.array([10**9 + 1, 2 * 10**9 + 1] * 2, kind) for kind in kinds}
    pyarrow.parquet.write_table(
        pyarrow.table(columns | {"size": [1, 2, 3, 4], "kind": [*"abab"]}), path := tmp_path / "a.parquet"
    )
    assert load_dataset(path, WHOLE).train.table.columns[0].cell(0) == "1970-01-01 00:00:01+00:00"


def test_in_arff_only_a_question_mark_is_missing(tmp_path):
    text = "@attribute from {NA,null,-}\n@attribute to {NA,None}\n@data\nNA,NA\nnull,None\n-,None\n?,NA\nNA,?\n"
    dataset = load_dataset(path := write(tmp_path, {"a.arff": text.encode()}) / "a.arff", WHOLE)
    assert list(names_of(dataset, dataset.train)) == ["NA", "None", "None", "NA"]
    assert dataset.train.table.columns[0].factorized[1].tolist().count(-1) == 1
    assert [each["label"] for each in classify(train(dataset).model, [path]).records()][:3] == ["NA", "None", "None"]
