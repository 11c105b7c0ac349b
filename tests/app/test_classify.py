import csv
import tempfile
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from nbgui.core import NbguiError, ReadOptions, Settings, classify, load_dataset, train
from nbgui.core.export import answers, classifying
from tests.pictures import picture, write_mats, write_picture


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(load_dataset(write_mats(tmp_path_factory.mktemp("colours")))).model


def answer(model, given):
    (record,) = classify(model, given).records()
    return record["label"], record["probabilities"], record["unfamiliar"]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def test_one_path_is_one_input(model, tmp_path):
    path = write_picture(tmp_path / "a.png", "blue")
    for given in (path, str(path), tmp_path, tmp_path.glob("*.png"), np.array([str(path)])):
        assert [(each["input"], each["label"]) for each in classify(model, given).records()] == [(str(path), "blue")]
    assert ["error" in each for each in classify(model, "").records()] == [True]


@pytest.mark.parametrize("shape", [(16, 16), (90, 130, 3), (40, 30, 4), (1, 1, 3)])
def test_an_array_is_answered_as_its_file(model, tmp_path, shape):
    pixels = noise(*shape)[::-1, ::-1]
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert answer(model, pixels) == answer(model, [pixels]) == answer(model, tmp_path / "a.png")


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [*((mode, "png") for mode in ("1", "LA", "P", "RGBA", "I;16")), *((mode, "tif") for mode in ("RGB", "CMYK", "F"))],
)
def test_an_image_is_answered_as_its_file(model, tmp_path, mode, suffix):
    path, exif = tmp_path / f"a.{suffix}", Image.Exif()
    exif[0x0112] = 6
    pixels = noise(40, 60).astype(np.uint16) * 200 if mode == "I;16" else noise(40, 60, 4)
    Image.fromarray(pixels).convert(mode).save(path, exif=exif)
    with path.open("rb") as file:  # Given its name, Pillow scrambles an uncompressed TIFF that lies on its side.
        assert answer(model, Image.open(file)) == answer(model, path)


def test_a_jpeg_is_answered_as_its_file_until_it_is_drawn_on(model, tmp_path):
    path = write_picture(tmp_path / "a.jpg", "red", shape=(400, 600))
    with Image.open(path) as image:
        assert answer(model, image) == answer(model, path)
        image.paste((50, 50, 200), (0, 0, 600, 400))
        assert answer(model, image)[0] == "blue"


def test_a_dark_drawing_on_white_is_inverted_as_its_file_would_be(tmp_path):
    dataset = load_dataset("fashion")
    model, stored = train(dataset, Settings("pixels")).model, dataset.test.source.view(0, 28)[..., 0]
    assert answer(model, 255 - stored) == answer(model, stored)


def test_mixed_inputs_keep_their_order_and_leave_no_files(model, mats, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path, red = write_picture(tmp_path / "a.png", "green"), picture("red")
    with Image.open(path) as closed:
        pass
    given = [red, path, closed, Image.fromarray(picture("blue")), mats / "test_data.mat", red]
    records = list(classify(model, given).records())
    assert [each.get("label") for each in records[:5] + records[-1:]] == ["red", "green", None, "blue", "red", "red"]
    assert [each["input"] for each in records[:3]] == ["<picture 0>", str(path), "<picture 2>"]
    assert "could not be read" in records[2]["error"] and len(records) == 20 and not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (np.zeros((8, 8)), "not float64"),
        (noise(2, 8, 8, 3), "as a list"),
        (noise(3, 8, 8), "H×W×3"),
        (noise(0, 8), "H×W"),
        (b"\x89PNG", "not bytes"),
        (None, "not NoneType"),
        ([[1, 2], [3, 4]], "not list"),
    ],
)
def test_what_is_no_picture_is_refused(model, given, cause):
    with pytest.raises(NbguiError, match=cause):
        classify(model, given)


@pytest.fixture
def many_classes(tmp_path):
    """A model of 200 classes, and a file of 1500 rows for it."""
    values = np.random.default_rng(0).normal(np.arange(1500) % 200, 2)
    lines = (f"{value:.3f},k{row % 7},c{row % 200}\n" for row, value in enumerate(values))
    (tmp_path / "rows.csv").write_text("x,kind,class\n" + "".join(lines))
    return train(load_dataset(tmp_path / "rows.csv", ReadOptions(test="none"))).model, tmp_path / "rows.csv"


def test_rows_too_many_to_hold_get_the_same_answers_in_little_memory(many_classes, tmp_path, monkeypatch):
    held = list(classify(*many_classes).records())
    monkeypatch.setattr(classifying, "_HELD_PROBABILITIES", 1000)
    monkeypatch.setattr(answers, "_CHUNK_PROBABILITIES", 70 * 200)
    streamed = list(classify(*many_classes).records())
    assert [(each["row"], each["label"]) for each in streamed] == [(each["row"], each["label"]) for each in held]
    assert np.allclose(*([list(each["probabilities"].values()) for each in run] for run in (streamed, held)), 1e-9, 0)
    classify(*many_classes).write_csv(tmp_path / "out.csv")
    tracemalloc.start()
    classify(*many_classes).write_csv(tmp_path / "out.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * 200 * 8
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    assert header[:5] == ["input", "row", "label", "confidence", "unfamiliar"] and header[-1] == "error"
    for line, record in zip(lines, streamed, strict=True):
        shares = [f"{share:.6f}" for share in record["probabilities"].values()]
        assert line == [record["input"], str(record["row"]), record["label"], max(shares), "no", *shares, ""]


def test_pictures_in_memory_can_be_copied_into_folders(model, tmp_path):
    pixels = noise(8, 8, 3)
    answers = classify(model, [pixels])
    (label,) = answers.copy_to(tmp_path / "out")
    (copy,) = (tmp_path / "out" / label).iterdir()
    with Image.open(copy) as image:
        assert np.array_equal(image, pixels)
