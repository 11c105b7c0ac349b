"""The reader of HDF5 files, including MAT-files of version 7.3.

The HDF5 library can crash or loop on a damaged file, so it runs in a child process.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from nbgui.core.io.arrays import matlab
from nbgui.core.io.arrays.child import read_in_child
from nbgui.core.io.arrays.variables import CHUNK_BYTES, NOT_PLAIN, ArrayReader, Variables

if TYPE_CHECKING:
    import h5py

_BEST_COMPRESSION = 1100
_NUMBERS = ("double", "single", "logical", "int", "uint", "canonical empty")


def read_hdf5(path: Path, reader: ArrayReader) -> Variables:
    return read_in_child(_read, path, reader)


def _read(path: Path, reader: ArrayReader) -> Variables:
    import h5py

    reader.step()
    with path.open("rb") as start:
        value = _matlab_value if start.read(6) == b"MATLAB" else _plain_value
    with h5py.File(path, "r", locking=False) as file:
        return matlab.flatten(_members(file, value, reader))


def _members(group: "h5py.Group", value: Callable[..., matlab.Value], reader: ArrayReader) -> dict[str, matlab.Value]:
    """Return a group's members by name, except MATLAB's own (#…) and links, which may lead to other files."""
    import h5py

    names = [name for name in group if name[0] != "#" and isinstance(group.get(name, getlink=True), h5py.HardLink)]
    return {name: value(group[name], reader) for name in names}


def _plain_value(node: "h5py.Group | h5py.Dataset", reader: ArrayReader) -> matlab.Value:
    import h5py

    reader.step()
    if isinstance(node, h5py.Group):
        return _members(node, _plain_value, reader)
    if not isinstance(node, h5py.Dataset) or node.shape is None:
        return NOT_PLAIN
    if h5py.check_string_dtype(node.dtype):
        reader.check_size(node.nbytes + 64 * node.size)
        return np.array(node.asstr("utf-8", "replace")[()], str)
    return _numbers(node, reader).view(node.dtype.str) if node.dtype.kind in "biuf" else NOT_PLAIN


def _matlab_value(node: "h5py.Group | h5py.Dataset", reader: ArrayReader) -> matlab.Value:
    import h5py

    reader.step()
    attributes = node.attrs
    kind = attributes.get("MATLAB_class", "")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    if kind not in ("", "struct", "cell", "char") and not kind.startswith(_NUMBERS):
        return matlab.OBJECT
    if isinstance(node, h5py.Group):
        return _sparse(node, reader) if "MATLAB_sparse" in attributes else _members(node, _matlab_value, reader)
    if "MATLAB_empty" in attributes:
        return np.array([""]) if kind == "char" else np.empty((0, 0))
    if h5py.check_ref_dtype(node.dtype):
        reader.reserve_cells(node.size)
        file = node.file
        return matlab.cells([_matlab_value(file[item], reader) for item in node[()].ravel()], node.shape[::-1], reader)
    if node.dtype.kind not in "biuf":
        return matlab.COMPLEX if node.dtype.names else matlab.OBJECT
    values = _numbers(node, reader).T
    return matlab.text(values, reader) if kind == "char" else values


def _sparse(group: "h5py.Group", reader: ArrayReader) -> matlab.Value:
    starts, rows, values = (
        _numbers(group[name], reader) if name in group else np.empty(0, np.intp) for name in ("jc", "ir", "data")
    )
    if values.dtype.names:
        return matlab.COMPLEX
    return matlab.dense((int(group.attrs["MATLAB_sparse"]), len(starts) - 1), rows, starts, values, reader)


def _numbers(node: "h5py.Dataset", reader: ArrayReader) -> NDArray:
    """Read a numeric dataset in slabs of whole chunks, so that none is unpacked twice and the watchdog is reset."""
    reader.reserve(node.nbytes)
    if node.nbytes <= CHUNK_BYTES and not (node.external or node.is_virtual):
        return np.asarray(node[()])
    if node.external or node.is_virtual or node.nbytes > _BEST_COMPRESSION * node.id.get_storage_size():
        raise ValueError
    values = np.empty(node.shape, node.dtype)
    axis = int(np.argmax(np.divide(node.shape, node.chunks))) if node.chunks else 0
    length, unit = node.shape[axis], node.chunks[axis] if node.chunks else 1
    step = unit * max(1, 8 * CHUNK_BYTES * length // (node.nbytes * unit))
    for start in range(0, length, step):
        reader.step(start, length)
        slab = (*[slice(None)] * axis, slice(start, start + step))
        values[slab] = node[slab]
    return values
