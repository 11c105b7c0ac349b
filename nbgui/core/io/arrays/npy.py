"""The reader of NumPy's .npy and .npz files, which never unpickles."""

import sys
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from nbgui.core.base.language import translatable
from nbgui.core.io.arrays.variables import NOT_PLAIN, ArrayReader, Unusable, Variables


def read_numpy(path: Path, reader: ArrayReader) -> Variables:
    """Return the arrays of a .npz file by name, or the array of a .npy file under the name ""."""
    if path.suffix.lower() == ".npy":
        with path.open("rb") as single:
            return {"": read_npy(single, reader)}
    variables: Variables = {}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        reader.check_size(sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as file:
                value = variables[member.filename.removesuffix(".npy")] = read_npy(file, reader)
                if not isinstance(value, Unusable) and file.read(1):  # Only at the end is the checksum tested.
                    raise ValueError
    return variables


def read_npy(file: IO[bytes], reader: ArrayReader) -> NDArray | Unusable:
    """Return the next .npy array in a stream, or `Unusable` if it holds neither real numbers nor text."""
    reader.step()
    first_version = npy_format.read_magic(file) == (1, 0)
    read_header = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
    shape, fortran_order, dtype = read_header(file)
    if dtype.hasobject:
        return Unusable(translatable("pickled objects, which are never loaded: save text with astype(str)"))
    if dtype.kind not in "biufSU":
        return NOT_PLAIN
    array = reader.array(file, dtype, shape[::-1]).T if fortran_order else reader.array(file, dtype, shape)
    if dtype.kind == "U" and array.ravel("K").view(f"{dtype.byteorder}u4").max(initial=0) > sys.maxunicode:
        raise ValueError
    return np.strings.decode(array, "utf-8", "replace") if dtype.kind == "S" else array
