"""However an array holds its samples, the same pictures or rows come out."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from nbgui.cli.terminal import with_flags
from nbgui.core.base.errors import NbguiError
from nbgui.core.io.loading import load_dataset, load_source
from nbgui.core.io.options import AmbiguousError, ReadOptions
from tests.readers.making import mat, npz, photos, pixels_of, planar

COLOUR, GREY, WIDE = photos(), photos(channels=1), photos(width=24)
LABELS = np.arange(12) % 3
RANDOM = np.random.default_rng(0)


def read(tmp_path, array, labels=LABELS, **options):
    return load_dataset(mat(tmp_path / "a.mat", X=array, y=labels), ReadOptions(test="none", **options)).train.source


ARRANGEMENTS = {
    "planar rows": (COLOUR, planar(COLOUR)),
    "planar columns": (COLOUR, planar(COLOUR).T),
    "interleaved rows": (COLOUR, COLOUR.reshape(12, -1)),
    "interleaved columns": (COLOUR, COLOUR.reshape(12, -1).T),
    "nhwc": (WIDE, WIDE),
    "nchw": (WIDE, WIDE.transpose(0, 3, 1, 2)),
    "hwcn": (WIDE, WIDE.transpose(1, 2, 3, 0)),
    "opaque nhwc": (WIDE, np.concatenate([WIDE, np.full_like(WIDE[..., :1], 255)], axis=3)),
    "grey rows": (GREY, planar(GREY)),
    "grey rows with a spare axis": (GREY, planar(GREY)[..., None]),
    "nhw": (GREY, GREY[..., 0]),
    "hwn": (GREY, GREY[..., 0].transpose(1, 2, 0)),
    "hw1n": (GREY, GREY.transpose(1, 2, 3, 0)),
    "n1hw": (GREY, GREY.transpose(0, 3, 1, 2)),
}


@pytest.mark.parametrize(("expected", "array"), ARRANGEMENTS.values(), ids=ARRANGEMENTS)
def test_arrangement_is_found_with_or_without_labels(tmp_path, expected, array):
    pixels = pixels_of(read(tmp_path, array))
    assert pixels.flags.c_contiguous
    assert np.array_equal(pixels, expected)
    assert np.array_equal(pixels_of(load_source(npz(tmp_path / "b.npz", anything=array))), expected)


@pytest.mark.parametrize("array", [planar(COLOUR[:1]), planar(COLOUR[:1]).T, COLOUR[0], COLOUR[:1]])
def test_a_lone_picture(tmp_path, array):
    assert np.array_equal(pixels_of(load_source(mat(tmp_path / "a.mat", Data=array))), COLOUR[:1])


@pytest.mark.parametrize(
    "scale",
    [
        lambda x: x / 255,
        lambda x: (x / 255).astype(np.float32),
        lambda x: x * 1.0,
        lambda x: x.astype(np.int64),
        lambda x: x / 127.5 - 1,
        lambda x: x.astype(np.uint16) * 257,
        lambda x: np.rint(x * (4095 / 255)).astype(np.uint16),
        lambda x: (x - 128.0).astype(np.int8),
        lambda x: (x - 120.0) / 60,
        lambda x: np.where(x == 255, 1.04, np.where(x == 0, -0.03, x / 255)),
    ],
)
def test_any_range_gives_the_same_bytes(tmp_path, scale):
    assert (COLOUR.min(), COLOUR.max()) == (0, 255)
    assert np.array_equal(pixels_of(read(tmp_path, scale(planar(COLOUR)))), COLOUR)


def test_logical_pictures_are_black_and_white(tmp_path):
    assert np.array_equal(pixels_of(read(tmp_path, planar(GREY) > 128)), (GREY > 128) * 255)


def test_a_standardised_test_set_is_scaled_like_its_training_set(tmp_path):
    dim = COLOUR // 2
    path = npz(tmp_path / "a.npz", x_train=COLOUR / 60 - 2, y_train=LABELS, x_test=dim / 60 - 2, y_test=LABELS)
    dataset = load_dataset(path)
    assert np.array_equal(pixels_of(dataset.test.source), dim)
    assert dataset.notes == ("Pixel values from -2 to 2.25 were scaled to run from black to white.",)


def test_as_many_pictures_as_pixels_a_side(tmp_path):
    pixels, labels = photos(16, channels=1), np.arange(16) % 2
    for array in (pixels[..., 0], pixels[..., 0].transpose(1, 2, 0)):
        assert np.array_equal(pixels_of(read(tmp_path, array, labels)), pixels)


def test_noise_follows_the_usual_order(tmp_path):
    noise = RANDOM.integers(0, 256, COLOUR.shape, np.uint8)
    assert np.array_equal(pixels_of(read(tmp_path, planar(noise))), noise)


def test_digits_are_upright_pictures(tmp_path):
    digits = load_digits()
    assert np.array_equal(
        pixels_of(read(tmp_path, digits.data, digits.target))[..., 0], np.rint(digits.images * 255 / 16)
    )


@pytest.mark.parametrize(
    ("array", "flag", "expected"),
    [
        (planar(COLOUR.transpose(0, 2, 1, 3)), "--order ncwh", COLOUR),
        (RANDOM.integers(0, 256, (12, 12, 12), np.uint8), "--order nchw or --order chwn", None),
        (RANDOM.normal(size=(12, 64)), "--as table", None),
    ],
)
def test_an_ambiguous_array_offers_readings_that_settle_it(tmp_path, array, flag, expected):
    with pytest.raises(AmbiguousError) as raised:
        read(tmp_path, array)
    assert flag in with_flags(raised.value) and "--" not in str(raised.value)
    assert len(raised.value.readings) == 2
    for reading in raised.value.readings:
        source = load_dataset(tmp_path / "a.mat", reading.options).train.source
        if reading.pictures is None:
            assert reading.text.startswith(f"{source.columns[0].numbers[0]:.4g}")
        else:
            assert np.abs(reading.pictures[0].astype(int) - pixels_of(source)[0]).mean() < 20
    assert expected is None or np.array_equal(raised.value.readings[0].pictures[0], expected[0])


@pytest.mark.parametrize(
    ("array", "options"),
    [
        (planar(WIDE), {"shape": "16x24x3"}),
        (WIDE.reshape(12, -1), {"shape": "16×24"}),
        (planar(WIDE.transpose(0, 2, 1, 3)), {"shape": "16, 24, 3"}),
        (planar(WIDE.transpose(0, 2, 1, 3)).T, {"shape": "16x24x3", "order": "CWH"}),
        (WIDE.transpose(3, 2, 1, 0), {"order": "cwhn"}),
    ],
)
def test_shape_and_order(tmp_path, array, options):
    assert np.array_equal(pixels_of(read(tmp_path, array, **options)), WIDE)


def test_order_turns_a_grey_stack(tmp_path):
    assert np.array_equal(pixels_of(read(tmp_path, GREY[..., 0].transpose(0, 2, 1), order="nwh")), GREY)


@pytest.mark.parametrize("length", [1, 4, 49, 147, 65])
def test_other_lengths_are_tables(tmp_path, length):
    rows = RANDOM.integers(0, 256, (12, length))
    for array in (rows, rows.T):
        assert np.array_equal(np.column_stack([column.numbers for column in read(tmp_path, array).columns]), rows)


def test_as_table(tmp_path):
    assert len(read(tmp_path, planar(GREY), read_as="table").columns) == 256


def test_a_hundred_unlabelled_rows_are_not_pictures_in_columns(tmp_path):
    rows = np.sort(RANDOM.integers(0, 9, (100, 4)), axis=0)
    assert len(load_source(mat(tmp_path / "a.mat", X=rows))) == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "5x5"}, "12×1152, which gives no pictures of that shape"),
        ({"read_as": "pictures"}, "unless their shape is given"),
        ({"shape": "big"}, "such as 32x32x3"),
        ({"shape": "0x0"}, "such as 32x32x3"),
        ({"order": "nhh"}, "such as nchw"),
        ({"order": "hnwc", "shape": "16x24"}, "no pictures"),
    ],
)
def test_options_that_do_not_fit(tmp_path, options, message):
    with pytest.raises(NbguiError, match=message):
        read(tmp_path, planar(WIDE), **options)
