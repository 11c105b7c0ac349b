"""The reader of IDX files, gzipped or not, which is the format of MNIST and its relatives."""

import gzip
import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.arrays.variables import ArrayReader, Variables, read_exactly

_DTYPES = {b"\0\0\x08": "u1", b"\0\0\x09": "i1", b"\0\0\x0b": ">i2", b"\0\0\x0c": ">i4", b"\0\0\x0d": ">f4"}
_DTYPES |= {b"\0\0\x0e": ">f8"}


@contextmanager
def unzipped(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file, decompressing it if its content is gzip: browsers may unpack a download and keep its name."""
    with path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file


def read_idx(path: Path, reader: ArrayReader) -> Variables:
    """Return the file's single array, under the name ""."""
    with unzipped(path) as file:
        magic = read_exactly(file, 4)
        if magic[:3] not in _DTYPES:
            raise NbguiError(tr("{name} is not an IDX file.", name=path.name))
        shape = struct.unpack(f">{magic[3]}I", read_exactly(file, 4 * magic[3]))
        array = reader.array(file, _DTYPES[magic[:3]], shape)
        if file.read(1):  # Only at the end is the checksum tested.
            raise ValueError
        return {"": array}
