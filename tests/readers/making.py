"""Builders of pictures and files for the readers' tests, and helpers that read the results back."""

import gzip
import io
import json
import os
import struct
import tarfile
import zipfile
from pathlib import Path

import hdf5storage
import numpy as np
from PIL import Image
from scipy.io import savemat
from scipy.ndimage import gaussian_filter

CIFAR_NAMES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]


def photos(count=12, height=16, width=16, channels=3, seed=0):
    """Return random pictures that are smooth and, like photographs, more symmetric left to right than top to bottom."""
    noise = np.random.default_rng(seed).normal(size=(count, height, width, channels))
    smooth = gaussian_filter(noise, (0, 1.5, 1.5, 0.5))
    smooth += 0.5 * smooth[:, :, ::-1]
    return np.clip(128 + 50 * smooth / smooth.std(), 0, 255).astype(np.uint8)


def planar(pixels):
    """Flatten each picture to a row, one colour plane after another, as CIFAR-10 does."""
    return pixels.transpose(0, 3, 1, 2).reshape(len(pixels), -1)


def cell(items):
    """Return an object array that is saved as a MATLAB cell array of one column."""
    array = np.empty((len(items), 1), object)
    for row, item in enumerate(items):
        array[row, 0] = item
    return array


def mat(path, **variables):
    path.parent.mkdir(parents=True, exist_ok=True)
    savemat(path, variables, do_compression=True, oned_as="column")
    return path


def mat73(path, **variables):
    hdf5storage.savemat(str(path), variables, store_python_metadata=False)
    return path


def npz(path, **variables):
    np.savez_compressed(path, **variables)
    return path


def idx_bytes(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.astype(np.uint8).tobytes()


def idx_files(train, test, ending=".gz"):
    """Return MNIST's four files, as content by name. `train` and `test` are pairs of grey pictures and labels."""
    pack = (lambda data: gzip.compress(data, mtime=0)) if ending else bytes
    return {
        f"{split}-{kind}-ubyte{ending}": pack(idx_bytes(array))
        for split, (pixels, labels) in [("train", train), ("t10k", test)]
        for kind, array in [("images-idx3", pixels[..., 0]), ("labels-idx1", labels)]
    }


def cifar_files(kind, pixels, labels):
    """Return CIFAR-10's files, as content by name. The samples fill five training batches and a test batch."""
    names = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]
    batches = zip(names, np.split(planar(pixels), 6), np.split(labels.astype(np.uint8)[:, None], 6), strict=True)
    if kind == "bin":
        files = {f"{name}.bin": np.hstack([label, data]).tobytes() for name, data, label in batches}
        return files | {"batches.meta.txt": "\n".join([*CIFAR_NAMES, "", ""]).encode()}
    files = {f"{name}.mat": mat_bytes(data=data, labels=label, batch_label=name) for name, data, label in batches}
    return files | {"batches.meta.mat": mat_bytes(label_names=cell(CIFAR_NAMES))}


def mat_bytes(compress=True, **variables):
    file = io.BytesIO()
    savemat(file, variables, do_compression=compress, oned_as="column")
    return b"MATLAB 5.0 MAT-file".ljust(116) + file.getvalue()[116:]


def archive_bytes(files, folder="cifar-10-batches"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in {"readme.html": b"<html>", **dict(reversed(files.items()))}.items():
            member = tarfile.TarInfo(f"{folder}/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def picture_bytes(pixels, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels.squeeze()).save(file, kind, **options)
    return file.getvalue()


def pixels_of(source):
    return source.read(np.arange(len(source)), source.native)


def names_of(dataset, samples):
    """Return the class name of each sample."""
    return [dataset.classes[label] for label in samples.labels]


def zip_bytes(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def published_cases():
    """Return the expected result for each published layout in the reference data; without it, one case to skip."""
    shared = os.environ.get("NBGUI_REFERENCE_DATA", Path(__file__).parents[3] / "shared")
    expected = Path(shared, "inputs", "published", "expected.json")
    return json.loads(expected.read_bytes()) if expected.is_file() else {"absent": {}}
