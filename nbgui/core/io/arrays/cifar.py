"""Readers of the official CIFAR-10 archives, and of the batches and class names in them."""

import re
import tarfile
from pathlib import Path, PurePosixPath

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.arrays.idx import unzipped
from nbgui.core.io.arrays.mat import read_mat5
from nbgui.core.io.arrays.variables import CHUNK_BYTES, ArrayReader, Stream, Variables

_MEMBER = re.compile(r"(data_batch_\d+|test_batch|batches\.meta)(\.mat|\.bin|\.txt)?")
_RECORD_BYTES = 1 + 3072
_CLASSES = 10
_NAMES_BYTES = 2**16


def refuse_pickle(name: str) -> None:
    """Raise `NbguiError` if `name` is that of a pickle from CIFAR-10's Python archive, whose files have no suffix."""
    if (member := _MEMBER.fullmatch(name)) and not member[2]:
        raise NbguiError(
            tr(
                "This is the Python version of CIFAR-10, whose pickles can run code and are never loaded: "
                "use its MATLAB or binary version, which nbgui can download."
            )
        )


def read_batch_file(path: Path, reader: ArrayReader) -> Variables:
    with path.open("rb") as file:
        return _read_batch(file, path.stat().st_size, reader)


def read_names_file(path: Path, reader: ArrayReader) -> Variables:
    with path.open("rb") as file:
        return _read_names(file)


def _read_batch(file: Stream, size: int, reader: ArrayReader) -> Variables:
    count, left_over = divmod(size, _RECORD_BYTES)
    records = reader.array(file, np.uint8, (count, _RECORD_BYTES))
    if left_over or not count or records[:, 0].max() >= _CLASSES:
        raise NbguiError(tr("{name} is damaged, or is not a binary batch of CIFAR-10.", name=reader.name))
    return {"data": records[:, 1:], "labels": records[:, 0]}


def _read_names(file: Stream) -> Variables:
    """Return the class names, of which the file has one on each line."""
    lines = file.read(_NAMES_BYTES).decode("utf-8-sig").strip().splitlines()
    return {"label_names": np.array([line[:200] for line in lines], str)}


def read_archive(path: Path, reader: ArrayReader) -> dict[str, Variables]:
    """Return the variables of each file in the archive, by file name. Nothing is written to disk."""
    files = {}
    with unzipped(path) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            name = PurePosixPath(member.name).name
            reader.step()
            reader.check_size(member.size)
            refuse_pickle(name)
            if not member.isfile() or (name.lower().startswith((".", "readme")) and member.size < CHUNK_BYTES):
                continue
            if not _MEMBER.fullmatch(name) or not (file := archive.extractfile(member)):
                raise NbguiError(
                    tr("{name} is not a CIFAR-10 archive: unpack it, and open its folder.", name=path.name)
                )
            if name.endswith(".mat"):
                files[name] = read_mat5(file, reader)
            else:
                files[name] = _read_names(file) if name.endswith(".txt") else _read_batch(file, member.size, reader)
        while padding := stream.read(CHUNK_BYTES):  # Only at the end is the checksum tested.
            reader.step()
            reader.reserve(len(padding))
    return files
