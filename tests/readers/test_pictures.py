"""Picture files and arrays are decoded, oriented and resized alike, and bad files are reported."""

import os
import struct
import threading
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.pictures import Frame
from nbgui.core.data.resizing import to_frame
from nbgui.core.io import file_pictures
from nbgui.core.io.file_pictures import FilePictures, open_pictures
from nbgui.core.io.images import decode, encode_png, read_picture
from tests.readers.making import photos, picture_bytes, write

FIRST = np.array([0])
PHOTO = photos(1, 24, 40)[0]


def saved(tmp_path, image, name="a.png", **options):
    image.save(tmp_path / name, **options)
    return tmp_path / name


@pytest.mark.parametrize("suffix", ["png", "jpg", "tiff", "webp", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = saved(tmp_path, Image.fromarray(PHOTO), f"a.{suffix}", exif=exif)
    with path.open("rb") as file, Image.open(file) as image:
        assert np.array_equal(decode(path, 100), ImageOps.exif_transpose(image))


@pytest.mark.parametrize(
    ("suffix", "dtype", "white"),
    [("png", "u2", 65535), ("tiff", ">u2", 65535), ("pgm", "u2", 65535), ("tiff", "f4", 1), ("tiff", "i4", 255)],
)
def test_deep_grey_is_scaled(tmp_path, suffix, dtype, white):
    grey = PHOTO[..., :1]
    path = saved(tmp_path, Image.fromarray((grey[..., 0] * (white / 255)).astype(dtype)), f"a.{suffix}")
    assert np.array_equal(decode(path, 100), grey)


@pytest.mark.parametrize(
    ("mode", "colour", "options"),
    [
        ("RGBA", (0, 255, 0, 0), {}),
        ("LA", (9, 0), {}),
        ("P", 0, {"transparency": 0}),
        ("L", 9, {"transparency": 9}),
        ("RGB", (0, 255, 0), {"transparency": (0, 255, 0)}),
        ("I;16", 9, {"transparency": 9}),
    ],
)
def test_transparency_is_white(tmp_path, mode, colour, options):
    assert np.all(decode(saved(tmp_path, Image.new(mode, (90, 90), colour), **options), 64) == 255)


def test_cmyk(tmp_path):
    path = saved(tmp_path, Image.fromarray(PHOTO).convert("CMYK"), "a.jpg", quality=100)
    assert np.abs(decode(path, 100).astype(int) - PHOTO).max() <= 3


def test_crop_keeps_the_middle():
    assert np.array_equal(to_frame(PHOTO, Frame(24, 24, 3)), PHOTO[:, 8:32])


def test_pad_keeps_everything_on_the_edge_colour():
    pixels = np.full((20, 40, 3), (200, 30, 60), np.uint8)
    pixels[2:18, 2:38] = PHOTO[:16, :36]
    padded = to_frame(pixels, Frame(40, 40, 3, "pad"))
    assert np.array_equal(padded[10:30], pixels)
    assert np.all(padded[:10] == (200, 30, 60))
    assert np.all(padded[30:] == (200, 30, 60))


def test_colour_and_grey_change_into_each_other():
    grey = to_frame(PHOTO, Frame(24, 40, 1))
    assert np.abs(grey[..., 0] - PHOTO @ [0.299, 0.587, 0.114]).max() < 0.51
    assert np.array_equal(to_frame(grey, Frame(24, 40, 3)), grey.repeat(3, axis=2))


@pytest.mark.parametrize("fit", ["crop", "pad"])
@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1)])
def test_any_shape_fits(tmp_path, fit, size):
    pictures = FilePictures([saved(tmp_path, Image.new("RGB", size, (1, 2, 3)))])
    assert np.all(pictures.read(FIRST, Frame(32, 32, 3, fit)) == (1, 2, 3))


@pytest.mark.parametrize("frame", [Frame(32, 32, 3), Frame(28, 28, 1, "pad"), Frame(112, 112, 3), Frame(150, 200, 3)])
def test_a_file_and_an_array_give_the_same_pixels(tmp_path, frame):
    pixels = photos(1, 150, 200)
    path = write(tmp_path, {"a.png": encode_png(pixels[0])}) / "a.png"
    assert np.array_equal(FilePictures([path]).read(FIRST, frame), ArrayPictures(pixels, "").read(FIRST, frame))


def test_the_cache_saves_decoding_and_changes_no_pixel(tmp_path, monkeypatch):
    path = saved(tmp_path, Image.fromarray(photos(1, 300, 400)[0]), "a.jpg")
    calls = []
    monkeypatch.setattr(file_pictures, "read_picture", lambda *arguments: calls.append(1) or read_picture(*arguments))
    pictures, _ = open_pictures([path])
    remembered = pictures.read(FIRST, Frame(32, 32, 3))
    assert len(calls) == 1
    monkeypatch.setattr(file_pictures, "_CACHE_BYTES", 0)
    os.utime(path, (1, 1))
    for expected in (2, 3):
        assert np.array_equal(pictures.read(FIRST, Frame(32, 32, 3)), remembered)
        assert len(calls) == expected


def test_a_view_is_sharp_and_whole(tmp_path):
    stripes = np.tile(np.repeat(np.uint8([0, 255]), 16), (600, 25))
    pictures, _ = open_pictures([saved(tmp_path, Image.fromarray(stripes), "a.jpg", quality=95)])
    view = pictures.view(0, 200)
    assert view.shape == (150, 200, 1)
    assert view.std() > 110
    assert pictures.view(0, 5000).shape == (600, 800, 1)


def test_a_file_that_vanishes_is_named(tmp_path):
    path = saved(tmp_path, Image.fromarray(PHOTO), "gone.png")
    pictures, _ = open_pictures([path])
    path.unlink()
    for use in (lambda: pictures.read(FIRST, Frame(8, 8, 3)), lambda: pictures.view(0, 9), lambda: pictures.digest(0)):
        with pytest.raises(NbguiError, match=r"gone\.png: the file is missing"):
            use()


def test_ids_are_absolute_and_skipped_inputs_are_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.png": picture_bytes(PHOTO), "b.png": b"words"}))
    pictures, skipped = open_pictures([path.relative_to(tmp_path) for path in sorted(tmp_path.iterdir())])
    assert pictures.id(0) == str(tmp_path / "a.png")
    assert [(each.input, each.reason) for each in skipped] == [("b.png", "the file is not a picture, or is damaged")]


@pytest.mark.parametrize("side", [16_000, 90_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    png = picture_bytes(PHOTO)
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    write(tmp_path, {"a.png": png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]})
    with pytest.raises(NbguiError, match="limit of 250,000,000 pixels"):
        decode(tmp_path / "a.png", 64)


def test_opening_stops_when_cancelled(tmp_path):
    cancel, reports = threading.Event(), []
    progress = Progress(lambda status: (reports.append(status), cancel.set()), cancel)
    with pytest.raises(Cancelled):
        open_pictures([saved(tmp_path, Image.fromarray(PHOTO))] * 1000, progress)
    assert [status.fraction for status in reports] == [0]


def test_an_array_is_read_without_a_copy():
    pixels = photos()
    pictures = ArrayPictures(pixels, "train")
    assert np.shares_memory(pictures.read(np.arange(2, 7), pictures.native), pixels)
    for rows in ([5, 1, 1], [1, 3, 2, 4], []):
        assert np.array_equal(pictures.read(np.array(rows, np.intp), pictures.native), pixels[rows])
    assert (pictures.id(10), pictures.name(10)) == ("train/10", "Image 10")
    assert pictures.digest(3) == ArrayPictures(pixels[3:], "test").digest(0) != pictures.digest(4)
