"""Scientific TIFFs: every way to store a picture gives the same pixels, or a message that names the codec."""

import json
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
import tifffile

from nbgui.core import load_dataset
from nbgui.core.io.images import decode
from tests.readers.making import photos

BANDS = photos(1, 20, 24, 5)[0]
KINDS = {
    "grey": (1, "minisblack", ()),
    "grey with opacity": (2, "minisblack", ("unassalpha",)),
    "rgb": (3, "rgb", ()),
    "rgb with opacity": (4, "rgb", ("unassalpha",)),
    "rgb and infrared": (4, "rgb", ("unspecified",)),
    "three bands": (3, "minisblack", ("unspecified",) * 2),
    "four bands": (4, "minisblack", ("unspecified",) * 3),
}
CODECS = [("lzw", False), ("lzw", True), ("deflate", True), ("packbits", False), ("zstd", False), ("lzma", False)]
WITHOUT_IMAGECODECS = """
import json, sys
from pathlib import Path
sys.modules["imagecodecs"] = None
from nbgui.core.io.images import PictureError, decode

def outcome(path):
    try:
        return bool((decode(path, 99) == decode(path.with_name("twin.tiff"), 99)).all())
    except PictureError as error:
        return error.reason

print(json.dumps({f"{path.parent.name}/{path.stem}": outcome(path) for path in Path(sys.argv[1]).glob("*/*.tif")}))
"""


@pytest.fixture(scope="module")
def tiffs(tmp_path_factory):
    """A folder for each depth and kind, with an uncompressed twin beside every other way to store that picture."""
    root = tmp_path_factory.mktemp("tiffs")
    for dtype, (kind, (count, photometric, extras)) in product(
        ("u1", "u2", "i2", "u4", "i4", "f4", "f8"), KINDS.items()
    ):
        (folder := root / f"{dtype} {kind}").mkdir()
        values = (BANDS[..., :count] * (1 / 255 if dtype[0] == "f" else 1.0 if dtype == "u1" else 61.0)).astype(dtype)
        options = {"photometric": photometric, "extrasamples": extras, "metadata": None}
        tifffile.imwrite(
            folder / "twin.tiff", values.squeeze(), planarconfig="contig" if count > 1 else None, **options
        )
        for order, planar, (codec, predictor) in product("<>", [False, True][: 1 + (count > 1)], CODECS):
            tifffile.imwrite(
                folder / f"{codec} {'little' if order == '<' else 'big'} planar={planar} predictor={predictor}.tif",
                np.moveaxis(values, 2, 0) if planar else values.squeeze(),
                byteorder=order,
                planarconfig="separate" if planar else "contig" if count > 1 else None,
                compression=codec,
                predictor=predictor,
                **options,
            )
    return root


def test_every_depth_byte_order_layout_and_compression_reads_as_its_twin(tiffs):
    paths = list(tiffs.glob("*/*.tif"))
    twins = {path.parent: decode(path, 99) for path in tiffs.glob("*/twin.tiff")}
    assert [path for path in paths if not np.array_equal(decode(path, 99), twins[path.parent])] == []
    assert len(paths) > 1000 and all(twin.std() > 10 for twin in twins.values())


def test_without_imagecodecs_a_file_is_read_rightly_or_its_codec_is_named(tiffs):
    printed = subprocess.run([sys.executable, "-c", WITHOUT_IMAGECODECS, tiffs], capture_output=True, check=True).stdout
    outcomes = json.loads(printed)
    refused = {name: reason for name, reason in outcomes.items() if reason is not True}
    named = {name for name, reason in refused.items() if name.split("/")[1].split()[0].upper() in str(reason)}
    assert {name: reason for name, reason in refused.items() if name not in named or "nbgui[tiff]" not in reason} == {}
    for kind in ("u1 rgb with opacity", "u2 grey", "u2 rgb", "f4 grey"):
        assert outcomes[f"{kind}/lzw little planar=False predictor=False"] is True


@pytest.mark.parametrize(("axes", "options"), [("TZCYX", {"imagej": True}), ("CZTYX", {"ome": True})])
@pytest.mark.parametrize("channels", [2, 3, 5])
def test_channels_are_one_picture_and_the_plane_is_named(tmp_path, axes, options, channels):
    stack = np.zeros((2, 3, channels, 20, 24), np.uint8)
    stack[0, 0] = np.moveaxis(BANDS[..., :channels], 2, 0)
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        ordered = stack.transpose(["TZCYX".index(axis) for axis in axes])
        tifffile.imwrite(
            path := tmp_path / name / "1.tif", ordered, photometric="minisblack", metadata={"axes": axes}, **options
        )
    expected = BANDS[..., :3] * (np.arange(3) < channels)
    np.testing.assert_array_equal(decode(path, 99), expected)
    notes = " ".join(load_dataset(tmp_path).notes)
    assert "first of its 6 planes is used (Z = 1, T = 1)" in notes and ("5 channels" in notes) == (channels == 5)


@pytest.mark.parametrize("subifds", [0, 1])
def test_a_page_that_is_marked_as_a_thumbnail_is_passed_over(tmp_path, subifds):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(BANDS[::4, ::4, :3], photometric="rgb", subfiletype=1, subifds=subifds or None, metadata=None)
        file.write(BANDS[..., :3], photometric="rgb", metadata=None)
    np.testing.assert_array_equal(decode(path, 99), BANDS[..., :3])
