"""The table of formats: how each kind of data file is recognised, and what reads it. Pictures are in `images.py`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.io.archives import unpacked
from nbgui.core.io.arrays import cifar
from nbgui.core.io.arrays.hdf5 import read_hdf5
from nbgui.core.io.arrays.idx import read_idx
from nbgui.core.io.arrays.mat import read_mat
from nbgui.core.io.arrays.npy import read_numpy
from nbgui.core.io.arrays.variables import ArrayReader, Variables, guarded_reader
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.parquet_pictures import holds_pictures
from nbgui.core.io.tables.arff import read_arff
from nbgui.core.io.tables.grid import Grid, TableFile
from nbgui.core.io.tables.json_lines import read_json_lines
from nbgui.core.io.tables.parquet import read_parquet
from nbgui.core.io.tables.sheets import read_workbook
from nbgui.core.io.tables.text import read_delimited

_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Format(Generic[_Read]):
    """A file format: how its files are recognised, and the function that reads them."""

    suffixes: tuple[str, ...]
    read: _Read
    pattern: str = ""
    """A regular expression for how a name ends, where the suffixes do not say it all."""
    signatures: tuple[bytes, ...] = ()
    """How the content begins. This outweighs the name, because programs save text as .xls and people rename files."""

    def stem(self, name: str) -> str | None:
        """Return a file's name without this format's ending, or None where it has another."""
        found = re.search(self.pattern or f"({'|'.join(map(re.escape, self.suffixes))})$", name, re.IGNORECASE)
        return name[: found.start()] if found else None


ARRAYS: dict[str, Format[Callable[[Path, ArrayReader], Variables]]] = {
    "mat": Format((".mat",), read_mat),
    "numpy": Format((".npz", ".npy"), read_numpy),
    "hdf5": Format((".h5", ".hdf5", ".hdf"), read_hdf5),
    "idx": Format(
        (".idx", ".idx1-ubyte", ".idx3-ubyte", ".gz"),
        read_idx,
        r"([-._]idx\d?([-._][a-z]*(byte|int))?|[-._]ubyte)(\.gz)?$",
    ),
    "cifar": Format((".bin",), cifar.read_batch_file),
    "names": Format((".txt",), cifar.read_names_file, r"((?<=^batches\.meta)|(?<=^class_names))\.txt$"),
}
"""The formats of files that hold named arrays."""

TABLES: dict[str, Format[Callable[[TableFile], Grid]]] = {
    "text": Format((".csv", ".tsv", ".tab", ".txt", ".data", ".test"), read_delimited),
    "sheet": Format(
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook, signatures=(b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    ),
    "parquet": Format((".parquet",), read_parquet, signatures=(b"PAR1",)),
    "arff": Format((".arff",), read_arff),
    "json lines": Format((".jsonl", ".ndjson"), read_json_lines),
}
"""The formats of files that hold rows and columns."""

CIFAR_ARCHIVE = Format((".tar.gz", ".tgz", ".tar"), cifar.read_archive)
ZIP = Format((".zip", ".tm"), unpacked)
"""The zip format, which opens as the folder that it holds. Teachable Machine calls its zip files .tm."""

TABLE_SUFFIXES = frozenset(suffix for each in TABLES.values() for suffix in each.suffixes)
_FORMATS: list[Format] = [*ARRAYS.values(), *TABLES.values(), CIFAR_ARCHIVE, ZIP]
DATA_SUFFIXES = frozenset(suffix for each in _FORMATS for suffix in each.suffixes)
AUXILIARY_SUFFIXES = (
    ".txt",
    ".data",
    ".test",
    ".jsonl",
    ".ndjson",
    ".arff",
    ".parquet",
    ".h5",
    ".hdf5",
    ".hdf",
    ".zip",
    ".tm",
)
"""Suffixes that often mark a spare copy, a log or weights. In a folder, such a file counts only if no other does."""


def split_name(name: str) -> tuple[str, str | None]:
    """Return an array file's name without its ending, and its key in `ARRAYS`; for other files, the name and None."""
    stems = ((each.stem(name), key) for key, each in ARRAYS.items())
    return next(((stem, key) for stem, key in stems if stem is not None), (name, None))


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def is_cifar_archive(path: Path) -> bool:
    return path.name.lower().endswith(CIFAR_ARCHIVE.suffixes)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() in ZIP.suffixes


def is_packed_folder(path: Path) -> bool:
    """Return whether a file opens as the folder that it unpacks to: a zip, or a Parquet file of pictures."""
    return path.is_file() and (is_zip(path) or holds_pictures(path))


def is_data_file(path: Path) -> bool:
    """Return whether the file's name is that of an array file, an archive or a table."""
    return bool(split_name(path.name)[1]) or is_cifar_archive(path) or is_zip(path) or is_table(path)


def read_variables(path: Path, progress: Progress) -> Variables:
    """Return the arrays in a file, by name. One that has no name takes the file's."""
    stem, key = split_name(path.name)
    with guarded_reader(path.name, progress) as reader:
        return {name or stem: value for name, value in ARRAYS[str(key)].read(path, reader).items()}


def read_table_bytes(path: Path) -> bytes:
    """Return the content of a table or an annotation file, unless it is past the limit."""
    try:
        if path.stat().st_size > limits.TABLE_FILE_BYTES:
            limit = limits.TABLE_FILE_BYTES >> 20
            raise NbguiError(
                tr("{name} is larger than the {limit} MB allowed for a table.", name=path.name, limit=limit)
            )
        return path.read_bytes()
    except OSError as error:
        raise NbguiError(tr("Could not read {path}: {reason}.", path=path, reason=error.strerror or error)) from error


def read_grid(path: Path, options: ReadOptions, progress: Progress, *, verbatim: bool = False) -> Grid:
    """Return the cells of a table file, as text. `verbatim` is needed for `Grid.verbatim`, and takes longer."""
    content = read_table_bytes(path)
    signed = [each for each in TABLES.values() if content.startswith(each.signatures)]
    named = [each for each in TABLES.values() if path.suffix.lower() in each.suffixes and not each.signatures]
    return (signed or named or [TABLES["text"]])[0].read(TableFile(path.name, content, options, progress, verbatim))
