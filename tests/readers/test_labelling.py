"""Where picture files get their classes and splits."""

import json

import pytest

from nbgui.core.base.errors import NbguiError
from nbgui.core.io import file_pictures
from nbgui.core.io.label_tables import read_label_table
from nbgui.core.io.loading import dataset_key, load_or_unlabelled, read_dataset
from nbgui.core.io.options import AmbiguousError, NoClassesError, ReadOptions
from tests.readers.making import names_of, photos, picture_bytes, write

PNG = picture_bytes(photos(1, 8, 8)[0])
KINDS = ["ant", "bee", "owl"] * 4


def files(pattern, count=12):
    return {pattern.format(n=n, kind=KINDS[n]): PNG for n in range(count)}


def table(header, row, count=12):
    fields = ({"n": n, "kind": KINDS[n], "hot": ",".join("01"[n % 3 == k] for k in range(3))} for n in range(count))
    return "\n".join([*filter(None, [header]), *(row.format(**each) for each in fields)]).encode()


def summary(dataset):
    """Return each training picture's class by its id, the same for the test set, and how many are unlabelled."""
    splits = [
        {each.source.id(row): name for row, name in enumerate(names_of(dataset, each))} if each else {}
        for each in (dataset.train, dataset.test)
    ]
    return *splits, len(dataset.unlabelled or ())


def expected(pattern, count=12):
    return {pattern.format(n=n, kind=KINDS[n]): KINDS[n] for n in range(count)}


JSON_LINES = "\n".join(json.dumps({"path": f"{n}.png", "tag": kind}) for n, kind in enumerate(KINDS)).encode()


@pytest.mark.parametrize(
    ("pattern", "name", "content"),
    [
        ("{n}.png", "gt.csv", table("photo,animal", "{n}.png,{kind}")),
        ("{n}.png", "gt.csv", table("", "{kind},{n}.png")),
        ("{n}.png", "gt.ndjson", JSON_LINES),
        ("pics/{n:04}.png", "y.csv", table("Id,Category", "{n},{kind}")),
        ("pics/x{n}.png", "y.csv", table(",name,width,dx", "{n},X{n}.JPG,{n},{kind}")),
        ("pics/x{n}.png", "meta/list.txt", table("", "pics/x{n}.png {kind}")),
        ("pics/x{n}.png", "y.tsv", table("Survey of 2020\n\nfile\tclass", "C:\\Users\\me\\pics\\x{n}.png\t{kind}")),
        ("pics/x{n}.png", "truth.csv", table("image,ant,bee,owl", "x{n},{hot}")),
        ("scan.{n}.png", "a.csv", table("id;place;label", "scan.{n};lab{n};{kind}")),
        ("images_part_1/x{n}.png", "about.csv", table("image_id,dx", "x{n},{kind}")),
    ],
)
def test_labels_from_a_table(tmp_path, pattern, name, content):
    dataset = read_dataset(write(tmp_path, {**files(pattern), name: content}))
    assert summary(dataset) == (expected(pattern), {}, 0)
    assert name.split("/")[-1] in dataset.notes[0]
    assert dataset.key == dataset_key(tmp_path) == dataset_key(dataset.key)


def test_a_table_overrules_folders_that_are_only_parts(tmp_path):
    pictures = {f"batch_{n // 6}/x{n}.png": PNG for n in range(12)}
    write(tmp_path, {**pictures, "about.csv": table("id,animal", "x{n},{kind}")})
    assert read_dataset(tmp_path).classes == ("ant", "bee", "owl")
    assert read_dataset(tmp_path, ReadOptions(labels_from="folders")).classes == ("batch_0", "batch_1")


def test_class_folders_come_before_a_table_about_something_else(tmp_path):
    pictures = {f"{'ab'[n // 6]}/x{n}.png": PNG for n in range(12)}
    dataset = read_dataset(write(tmp_path, {**pictures, "about.csv": table("id,seen by", "x{n},{kind}")}))
    assert dataset.classes == ("a", "b") and "although about.csv" in dataset.notes[0]
    assert read_dataset(tmp_path, ReadOptions(labels_from="table")).classes == ("ant", "bee", "owl")


def test_the_same_ids_in_two_splits(tmp_path):
    pictures = files("train/{n}.png") | files("test/{n}.png", 6)
    write(tmp_path, {**pictures, "train.csv": table("id,y", "{n},{kind}"), "test.csv": table("id", "{n}", 6)})
    write(tmp_path, {"sample_submission.csv": table("id,y", "{n},{kind}", 6)})
    assert summary(read_dataset(tmp_path)) == (expected("train/{n}.png"), {}, 6)
    write(tmp_path, {"test.csv": table("id,y", "{n},{kind}", 6)})
    assert summary(read_dataset(tmp_path)) == (expected("train/{n}.png"), expected("test/{n}.png", 6), 0)


def test_a_column_gives_the_split(tmp_path):
    rows = "".join(f"{n}.png,{'train' if n > 2 else 'Test'},{kind}\n" for n, kind in enumerate(KINDS))
    train, test, _ = summary(read_dataset(write(tmp_path, {**files("{n}.png"), "a.csv": f"f,set,y\n{rows}".encode()})))
    assert (len(train), test) == (9, expected("{n}.png", 3))


def test_unlisted_conflicting_and_missing_pictures_are_noted(tmp_path):
    content = table("file,label", "{n}.png,{kind}", 9) + b"\n0.png,owl\n9.png,\ngone.png,ant"
    dataset = read_dataset(write(tmp_path, {**files("{n}.png"), "a.csv": content}))
    assert (len(dataset.train), len(dataset.unlabelled)) == (8, 4)
    assert all(
        words in " ".join(dataset.notes) for words in ("get none: 1", "no picture, or more than one: 1", "4 pic")
    )


def test_a_models_own_answers_are_not_labels(tmp_path):
    answers = table("input,label,source,confidence,unfamiliar", "{n}.png,{kind},model,0.9,no")
    with pytest.raises(NoClassesError):
        read_dataset(write(tmp_path, {**files("{n}.png"), "answers.csv": answers}))


def test_a_label_table_that_cannot_be_read_is_not_passed_over(tmp_path):
    content = table("file,label", "{n}.png,{kind}").decode().replace("owl", "鸟").encode("gb18030")
    write(tmp_path, {**files("{n}.png"), "a.csv": content})
    with pytest.raises(AmbiguousError, match="gb18030"):
        load_or_unlabelled(tmp_path)
    assert "鸟" in read_dataset(tmp_path, ReadOptions(encoding="gb18030")).classes
    with pytest.raises(NbguiError, match="no column called “colour”"):
        read_dataset(tmp_path, ReadOptions(encoding="gb18030", class_column="colour"))


def test_a_list_labels_a_test_folder_beside_class_folders(tmp_path):
    write(
        tmp_path,
        {**files("train/{kind}/{n}.png"), **files("val/img/v{n}.png"), "val/a.txt": table("", "v{n} {n} {kind}")},
    )
    assert summary(read_dataset(tmp_path))[1] == expected("val/img/v{n}.png")


@pytest.mark.parametrize(
    "pattern", ["{kind}.{n}.png", "all/{kind}_{n:03}.png", "{kind} ({n}).png", "{kind}{n}.png", "{n}-{kind}.png"]
)
def test_labels_from_names(tmp_path, pattern):
    dataset = read_dataset(write(tmp_path, files(pattern)))
    assert summary(dataset) == (expected(pattern), {}, 0) and "files' names" in dataset.notes[0]


def test_names_label_the_training_split_alone(tmp_path):
    write(tmp_path, files("train/{kind}.{n}.png") | files("test1/{n}.png", 5))
    assert summary(read_dataset(tmp_path)) == (expected("train/{kind}.{n}.png"), {}, 5)


@pytest.mark.parametrize(
    "patterns",
    [
        ["IMG_{n}.png", "DSC{n:04}.png", "Screenshot {n}.png"],
        ["20240501_{n}.png", "20240502_{n}.png"],
        ["train_{n}.png", "test_{n}.png"],
        ["train/{n}.png", "test/{n}.png"],
        ["Training Set/{n}.png", "valid/{n}.png", "extra/{n}.png"],
        ["train/images/{n}.png", "valid/images/{n}.png"],
        ["images/train/{n}.png", "images/val/{n}.png"],
        ["a/b/photos/{n}.png"],
        ["DCIM/100CANON/{n}.png", "DCIM/101CANON/{n}.png"],
        ["2024-05-01/{n}.png", "2024-05-02/{n}.png"],
    ],
)
def test_pictures_without_classes_open_as_a_pile_and_undecoded(tmp_path, monkeypatch, patterns):
    write(tmp_path, {name.replace(".png", ".jpg"): PNG for pattern in patterns for name in files(pattern)})
    monkeypatch.delattr(file_pictures, "read_picture")
    with pytest.raises(NoClassesError, match="no labels"):
        read_dataset(tmp_path)
    pile = load_or_unlabelled(tmp_path)
    assert (pile.classes, len(pile.unlabelled), pile.key) == ((), 12 * len(patterns), dataset_key(tmp_path))


@pytest.mark.parametrize(
    "names", [("test", "control"), ("valid", "invalid"), ("freight train", "test tube"), ("0", "1")]
)
def test_classes_that_only_sound_like_splits(tmp_path, names):
    assert set(read_dataset(write(tmp_path, {f"{name}/1.png": PNG for name in names})).classes) == set(names)


def test_a_test_folder_and_an_unsorted_one_among_classes(tmp_path):
    write(tmp_path, files("{kind}/{n}.png") | files("test/{kind}/{n}.png", 3) | files("Unsorted/{n}.png", 2))
    assert summary(read_dataset(tmp_path)) == (expected("{kind}/{n}.png"), expected("test/{kind}/{n}.png", 3), 2)


def test_folders_that_the_user_says_are_no_classes(tmp_path):
    pile = load_or_unlabelled(write(tmp_path, files("{kind}/{n}.png")), ReadOptions(labels_from="none"))
    assert (pile.classes, len(pile.unlabelled)) == ((), 12)


def test_odd_suffixes_and_unsupported_formats(tmp_path):
    write(tmp_path, {**files("{kind}/{n}.wink"), "ant/a.NEF": b"II*\0raw", "fox/a.psd": b"8BPS", "ant/a.log": b"words"})
    dataset = read_dataset(tmp_path)
    assert (dataset.classes, len(dataset.train)) == (("ant", "bee", "owl"), 12)
    assert [each.reason[:13] for each in dataset.skipped] == ["the picture i", ".psd files ca"]


def test_a_table_with_a_few_illustrations_is_still_a_table(tmp_path):
    assert read_dataset(
        write(tmp_path, {"figures/plot.png": PNG, "a.csv": table("size,animal", "{n}.5,{kind}")})
    ).is_table


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"Label;File\nant;1.png\n;2.png\n"),
        ("a.txt", b"1.png\tant\n2.png\t\n"),
        ("a.jsonl", b'{"file":"1.png","label":"ant"}\n{"file":"2.png"}'),
    ],
)
def test_a_table_of_files_and_labels(tmp_path, name, content):
    assert read_label_table(write(tmp_path, {name: content}) / name) == [("1.png", "ant", ""), ("2.png", "", "")]


def test_a_label_column_that_is_only_begun_or_only_a_placeholder(tmp_path):
    write(tmp_path, {f"{split}/{split}{n}.png": PNG for split in ("train", "test") for n in range(60)})
    rows = "".join(f"train{n},{'ab'[n % 2]},{KINDS[n] if n < 6 else ''}\n" for n in range(60))
    placeholders = "".join(f"test{n},ant\n" for n in range(60))
    write(tmp_path, {"train.csv": f"id,site,label\n{rows}".encode(), "test.csv": f"id,label\n{placeholders}".encode()})
    assert summary(read_dataset(tmp_path)) == (expected("train/train{n}.png", 6), {}, 114)
