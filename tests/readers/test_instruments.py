"""Pictures of more than 8 bits, with extra bands, or with odd metadata."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from nbgui.core import ReadOptions, Settings, classify, load_dataset, load_model, save_model, train
from nbgui.core.data.pictures import Frame
from nbgui.core.io import images
from nbgui.core.io.images import PictureError, decode
from nbgui.core.io.loading import load_or_unlabelled, read_dataset
from tests.readers.making import photos

COLOUR = photos(1, 20, 24)[0]
COLOUR[0, :2] = [[0], [255]]
GREY = COLOUR[..., :1]
DEEP = COLOUR.astype(np.uint16) * 257


def tiff(path, values, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, values, **options)
    return path


@pytest.mark.parametrize(
    ("values", "options", "right"),
    [
        (COLOUR / 255, {"photometric": "rgb"}, COLOUR),
        (np.moveaxis(DEEP, 2, 0), {"photometric": "rgb", "planarconfig": "separate", "compression": "zlib"}, COLOUR),
        (np.rint(COLOUR * (4095 / 255)).astype(np.uint16), {"photometric": "rgb", "bigtiff": True}, COLOUR),
        (np.dstack([COLOUR, COLOUR]), {"photometric": "minisblack", "planarconfig": "contig"}, COLOUR),
        (np.dstack([COLOUR, GREY, GREY]), {}, COLOUR),
        (np.dstack([DEEP, 0 * DEEP[..., 0]]), {"photometric": "rgb", "extrasamples": [0]}, COLOUR),
        (np.dstack([DEEP, 0 * DEEP[..., 0]]), {"photometric": "rgb", "extrasamples": [2]}, 0 * COLOUR + 255),
        (65535 - DEEP[..., 0], {"photometric": "miniswhite"}, GREY),
        (255 - GREY[..., 0], {"photometric": "miniswhite"}, GREY),
        (np.stack([DEEP[..., 0]] * 5), {}, GREY),
        (np.where(GREY == 0, -3.4e38, GREY / 255)[..., 0].astype(np.float32), {}, GREY),
        (DEEP[::-1, ::-1, 0], {"extratags": [(274, "H", 1, 3)]}, GREY),
    ],
)
def test_a_sound_tiff(tmp_path, values, options, right):
    assert np.array_equal(decode(tiff(tmp_path / "a.tif", values, **options), 100), right)


def test_a_codec_that_only_pillow_has(tmp_path):
    Image.fromarray(DEEP[..., 0]).save(tmp_path / "a.tif", compression="tiff_lzw")
    assert np.array_equal(decode(tmp_path / "a.tif", 100), GREY)


def test_twelve_bits_in_a_colour_png(tmp_path):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    lines = b"".join(b"\0" + np.rint(line * (4095 / 255)).astype(">u2").tobytes() for line in COLOUR)
    chunks = chunk(b"IHDR", struct.pack(">IIB4B", 24, 20, 16, 2, 0, 0, 0)) + chunk(b"IDAT", zlib.compress(lines))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks + chunk(b"IEND", b""))
    assert np.array_equal(decode(tmp_path / "a.png", 100), COLOUR)


def test_broken_exif_and_large_metadata(tmp_path):
    (text := PngImagePlugin.PngInfo()).add_text("comment", "x" * 3_000_000, zip=True)
    Image.fromarray(COLOUR).save(tmp_path / "a.png", pnginfo=text, exif=b"Exif\0\0nonsense")
    assert np.array_equal(decode(tmp_path / "a.png", 100), COLOUR)


def test_running_out_of_memory_is_not_damage(tmp_path, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr(images, "shrink_image", exhaust)
    with pytest.raises(PictureError, match="not enough memory"):
        decode(tiff(tmp_path / "a.tif", DEEP), 100)


@pytest.mark.parametrize(
    ("dtype", "cool", "step"), [("f4", 0.5, 0.002), ("f8", -40, 1), ("u2", 29_000, 30), ("u2", 900, 200)]
)
def test_classes_that_differ_in_level_share_a_scale_that_the_model_keeps(tmp_path, dtype, cool, step):
    random = np.random.default_rng(0)

    def scan(path, warm):
        return tiff(tmp_path / path, (cool + step * (warm + random.normal(0, 0.3, (8, 8)))).astype(dtype))

    for number in range(16):
        scan(f"set/{'train' if number > 3 else 'test'}/{'ab'[number % 2]}/{number}.tif", number % 2)
    run = train(load_dataset(tmp_path / "set"), Settings(features="pixels"))
    save_model(run.model, tmp_path / "a.nbmodel")
    assert run.metrics.accuracy == 1 and "were scaled" in run.dataset.notes[0]
    for warm, label in enumerate("ab"):
        (answer,) = classify(load_model(tmp_path / "a.nbmodel"), [scan(f"{label}.tif", warm)]).records()
        assert answer["label"] == label


def test_a_dark_scan_stays_dark_in_its_data_set_and_levels_can_be_given(tmp_path):
    for name, top in (("dark", 1000), ("light", 4000)):
        tiff(tmp_path / name / "1.tif", np.full((8, 8), top, np.uint16))

    def brightness(pictures):
        return pictures.read(np.arange(2), Frame(8, 8, 1)).max(axis=(1, 2, 3)).tolist()

    assert brightness(read_dataset(tmp_path).pictures) == [62, 249]
    assert brightness(load_or_unlabelled(tmp_path, ReadOptions(labels_from="none")).unlabelled) == [62, 249]
    assert brightness(read_dataset(tmp_path, ReadOptions(levels="1000:4000")).pictures) == [0, 255]
