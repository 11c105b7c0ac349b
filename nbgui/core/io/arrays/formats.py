"""Which reader a file's name calls for."""

import re
from pathlib import Path
from typing import Literal

from nbgui.core.base.progress import Progress
from nbgui.core.io.arrays import cifar
from nbgui.core.io.arrays.idx import read_idx
from nbgui.core.io.arrays.mat import read_mat
from nbgui.core.io.arrays.npy import read_npy, read_npz
from nbgui.core.io.arrays.variables import Variables, reading

Format = Literal["mat", "numpy", "idx", "cifar", "names"]

ARRAY_SUFFIXES = frozenset(
    {".mat", ".npz", ".npy", ".idx", ".idx1-ubyte", ".idx3-ubyte", ".gz", ".bin", ".tgz", ".tar"}
)
_ENDINGS: dict[Format, str] = {
    "mat": r"\.mat$",
    "numpy": r"\.np[yz]$",
    "idx": r"([-._]idx\d?([-._][a-z]*(byte|int))?|[-._]ubyte)(\.gz)?$",
    "cifar": r"\.bin$",
    "names": r"((?<=^batches\.meta)|(?<=^class_names))\.txt$",
}


def split_name(name: str) -> tuple[str, Format | None]:
    """A file's name without its ending, and the format that the ending shows."""
    for file_format, ending in _ENDINGS.items():
        if found := re.search(ending, name, re.IGNORECASE):
            return name[: found.start()], file_format
    return name, None


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(cifar.ARCHIVE_SUFFIXES)


def read_variables(path: Path, progress: Progress) -> Variables:
    """A file that holds one nameless array gives it the file's name."""
    stem, file_format = split_name(path.name)
    with reading(path.name, progress) as reader:
        if file_format == "mat":
            return read_mat(path, reader)
        if file_format == "idx":
            return {stem: read_idx(path, reader)}
        if path.suffix.lower() == ".npz":
            return read_npz(path, reader)
        with path.open("rb") as file:
            if file_format == "numpy":
                return {stem: read_npy(file, reader)}
            if file_format == "names":
                return cifar.read_names(file)
            return cifar.read_batch(file, path.stat().st_size, reader)
