"""Damaged files give the right result or a refusal, and oversized ones a quick refusal."""

import io
import struct
import tracemalloc
import zipfile
import zlib

import h5py
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.data.pictures import Frame
from nbgui.core.io.arrays import child
from nbgui.core.io.file_pictures import open_pictures
from nbgui.core.io.loading import load_dataset
from tests.readers import making
from tests.readers.making import cell, mat_bytes, names_of, photos, picture_bytes, pixels_of, planar, write
from tests.readers.other_tools import ANIMALS, TOOLS, parquet_bytes

GREY, CIFAR = photos(6, 8, 8, 1), photos(12, 32, 32) // 128 * 255
LABELS = np.arange(6) % 2
VARIABLES = {"s": {"Data": planar(GREY), "Label": cell(["ant", "猫"] * 3)}, "weights": sparse.eye_array(2).tocsc()}


def numpy_bytes(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


IDX = {ending: making.idx_files((GREY, LABELS), (GREY, LABELS), ending) for ending in (".gz", "")}
BATCHES = {kind: making.cifar_files(kind, CIFAR, np.arange(12) % 10) for kind in ("bin", "mat")}
NPY = {"x.npy": numpy_bytes(np.save, GREY), "y.npy": numpy_bytes(np.save, np.array(["a", "b"] * 3))}

CLASSES = {f"{'ab'[row % 2]}/{row}.png": picture_bytes(each) for row, each in enumerate(GREY)}
LISTED = {name[2:]: content for name, content in CLASSES.items()}
LISTED["labels.csv"] = b"file,label\n" + "".join(f"{name[2:]},{name[0]}\n" for name in CLASSES).encode()
PIXEL_ROWS = numpy_bytes(np.savetxt, np.c_[LABELS, planar(GREY)], fmt="%d", delimiter=",")

# The files, the one to damage, and whether the format has a checksum that shows any change.
FORMATS = {
    "mat 7": ({"a.mat": mat_bytes(**VARIABLES)}, "a.mat", True),
    "mat 6": ({"a.mat": mat_bytes(compress=False, **VARIABLES)}, "a.mat", False),
    "npz": ({"a.npz": numpy_bytes(np.savez_compressed, x=GREY, y=LABELS)}, "a.npz", True),
    "stored npz": ({"a.npz": numpy_bytes(np.savez, x=GREY, y=LABELS)}, "a.npz", True),
    "npy pictures": (NPY, "x.npy", False),
    "npy labels": (NPY, "y.npy", False),
    "gzipped idx": (IDX[".gz"], "train-images-idx3-ubyte.gz", True),
    "idx pictures": (IDX[""], "train-images-idx3-ubyte", False),
    "idx labels": (IDX[""], "t10k-labels-idx1-ubyte", False),
    "zip": ({"a.zip": making.zip_bytes(CLASSES)}, "a.zip", False),
    "parquet of pictures": ({"a.parquet": parquet_bytes(range(6))}, "a.parquet", False),
    "pixels in a table": ({"a.csv": PIXEL_ROWS}, "a.csv", False),
    "cifar batch": (BATCHES["bin"], "data_batch_2.bin", False),
    "cifar names": (BATCHES["bin"], "batches.meta.txt", False),
    "binary archive": ({"a.tar.gz": making.archive_bytes(BATCHES["bin"])}, "a.tar.gz", True),
    "matlab archive": ({"a.tar.gz": making.archive_bytes(BATCHES["mat"])}, "a.tar.gz", True),
}


@st.composite
def damaged(draw, content):
    """Draw `content` cut short, or with a few bytes changed: anywhere, or near the start, where the structure lies."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    if random.random() < 0.25:
        return content[: random.integers(len(content))]
    changed = bytearray(content)
    for place in random.integers(random.choice([len(content), min(len(content), 300)]), size=random.integers(1, 5)):
        changed[place] = random.choice([0, 1, 127, 255, random.integers(256)])
    return bytes(changed)


def outcome(path):
    """Return the class names of the samples and any pictures' bytes or digest, or None if the file is refused."""
    try:
        dataset = load_dataset(path)
    except NbguiError as error:
        assert "\n" not in str(error)
        return None
    assert len(dataset.train) == len(dataset.train.source) > 0
    return names_of(dataset, dataset.train), None if dataset.is_table else dataset.pictures.digest(
        0
    ) if dataset.pictures.native is None else pixels_of(dataset.pictures).tobytes()


@pytest.mark.parametrize(("files", "name", "checked"), FORMATS.values(), ids=FORMATS)
def test_damaged_arrays(tmp_path, files, name, checked):
    path = write(tmp_path, files) / name
    right = outcome(path)
    assert right

    @settings(max_examples=60)
    @given(damaged(files[name]))
    def check(content):
        path.write_bytes(content)
        assert outcome(path) in (None, right) or not checked

    check()


def test_damaged_version_73(tmp_path):
    path = making.mat73(tmp_path / "a.mat", **VARIABLES["s"])
    right, whole = outcome(path), path.read_bytes()

    @settings(max_examples=3)
    @given(damaged(whole[512:]))
    def check(content):
        path.write_bytes(whole[:512] + content)
        assert outcome(path) in (None, right) or len(content) == len(whole) - 512

    check()


def test_a_damaged_label_table(tmp_path):
    assert outcome(write(tmp_path, LISTED))

    @given(damaged(LISTED["labels.csv"]))
    def check(content):
        found = outcome(write(tmp_path, {"labels.csv": content}))
        assert found is None or len(found[0]) <= len(GREY)

    check()


@pytest.mark.parametrize("tool", TOOLS)
def test_damaged_annotations(tmp_path, tool):
    files = TOOLS[tool]()
    assert outcome(write(tmp_path, files))

    @settings(max_examples=25)
    @given(st.data())
    def check(data):
        name = data.draw(st.sampled_from([name for name in files if files[name] and not name.endswith(".png")]))
        found = outcome(write(tmp_path, files | {name: data.draw(damaged(files[name]))}))
        assert found is None or len(found[0]) <= len(ANIMALS)

    check()


def test_damaged_plain_hdf5(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["x"], file["y"] = GREY, LABELS
    whole = path.read_bytes()
    for content in (whole[:-100], whole[:200] + bytes(600) + whole[800:]):
        path.write_bytes(content)
        with pytest.raises(NbguiError, match="damaged"):
            load_dataset(path)


def test_too_little_memory_in_hdf5_is_not_damage(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path, {"a.h5": b"", "h5py.py": b"def File(*_, **__): raise MemoryError"}))
    with pytest.raises(NbguiError, match="not enough memory"):
        load_dataset(tmp_path / "a.h5")


@pytest.mark.parametrize("fault", ["import os; os._exit(139)", "import time; File = lambda *_, **__: time.sleep(60)"])
def test_a_crash_or_a_stall_in_hdf5_is_a_refusal(tmp_path, monkeypatch, fault):
    path = making.mat73(tmp_path / "a.mat", X=planar(GREY), y=LABELS)
    monkeypatch.syspath_prepend(write(tmp_path / "faulty", {"h5py.py": fault.encode()}))
    monkeypatch.setattr(child, "STALLED_SECONDS", 0.1)
    with pytest.raises(NbguiError, match=r"a\.mat is damaged"):
        load_dataset(path)


@pytest.mark.parametrize(
    "kind", ["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "JPEG2000", "PPM", "deep", "channels"]
)
def test_damaged_pictures(tmp_path, kind):
    paths = (tmp_path / f"{number}.png" for number in range(1000))

    deep = numpy_bytes(tifffile.imwrite, photos(1, 8, 8)[0] / 255, photometric="rgb")

    channels = numpy_bytes(tifffile.imwrite, photos(3, 8, 8)[..., 0], imagej=True, compression="lzw")

    @given(damaged({"deep": deep, "channels": channels}.get(kind) or picture_bytes(photos(1)[0], kind)))
    def check(content):
        path = next(paths)
        path.write_bytes(content)
        pictures, skipped = open_pictures([path])
        assert skipped or pictures.read(np.array([0]), Frame(8, 8, 3)).shape == (1, 8, 8, 3)

    check()


def declared_mat(kind, shape):
    """Return a MAT-file that declares an array of that MATLAB class and shape, and holds no values."""
    body = struct.pack("<4I", 6, 8, kind, 0) + struct.pack("<4I", 5, 8, *shape) + struct.pack("<HH4s", 1, 1, b"X")
    packed = zlib.compress(struct.pack("<II", 14, len(body)) + body)
    return mat_bytes() + struct.pack("<II", 15, len(packed)) + packed


def declared_npz():
    header = numpy_bytes(
        np.lib.format.write_array_header_1_0, {"descr": "f8", "fortran_order": False, "shape": (2**31,)}
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("x.npy", header)
    return file.getvalue()


OVERSIZED = {
    "numbers.mat": declared_mat(6, (10**5, 10**5)),
    "doubles.mat": declared_mat(6, (10**5, 2 * 10**4)),
    "cells.mat": declared_mat(1, (10**8, 1)),
    "sparse.mat": mat_bytes(X=sparse.csc_array((10**9, 100))),
    "a.npz": declared_npz(),
    "train-images-idx3-ubyte": struct.pack(">4I", 0x803, 10**8, 28, 28),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_declared_size_is_refused_in_little_memory(tmp_path, name):
    write(tmp_path, {name: OVERSIZED[name]})
    tracemalloc.start()
    try:
        with pytest.raises(NbguiError, match=r"too large.*limit is 8 GiB"):
            load_dataset(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("shape", "message"), [((10**5, 10**5), "too large"), ((10**4, 10**4), "damaged")])
def test_version_73_is_held_to_its_declared_size(tmp_path, shape, message):
    path = making.mat73(tmp_path / "a.mat", y=LABELS)
    with h5py.File(path, "a") as file:
        file.create_dataset("X", shape, "f8", chunks=(100, 100))
    with pytest.raises(NbguiError, match=message):
        load_dataset(path)


@pytest.mark.parametrize("case", ["mat 7", "npz", "gzipped idx", "binary archive", "matlab archive"])
def test_every_format_keeps_the_limit(tmp_path, monkeypatch, case):
    files, name, _ = FORMATS[case]
    monkeypatch.setattr(limits, "ARRAY_BYTES", 300)
    with pytest.raises(NbguiError, match="too large"):
        load_dataset(write(tmp_path, files) / name)
