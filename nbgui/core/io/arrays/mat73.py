"""MAT-files of version 7.3. The HDF5 library can crash or loop on a damaged file, so it runs in a child process."""

import faulthandler
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import nbgui
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.io.arrays import matlab
from nbgui.core.io.arrays.npy import read_npy
from nbgui.core.io.arrays.variables import CHUNK_BYTES, ArrayReader, Unusable, Variables, damaged, reading

if TYPE_CHECKING:
    import h5py

STALLED_SECONDS = 10
_BEST_COMPRESSION = 1100
_NUMBERS = ("double", "single", "logical", "int", "uint", "canonical empty")


def read_mat73(path: Path, reader: ArrayReader) -> Variables:
    """The child writes a line of JSON, which names the variables or gives a refusal, and then each array as .npy."""
    search = os.pathsep.join([str(Path(nbgui.__file__).parents[1]), *filter(None, sys.path)])
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", str(path), str(STALLED_SECONDS)]
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            command, stdout=output, stderr=subprocess.DEVNULL, env=os.environ | {"PYTHONPATH": search}
        )
        try:
            while child.returncode is None:
                reader.step()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
        finally:
            child.kill()
            child.wait()
        if child.returncode:
            raise damaged(reader.name)
        output.seek(0)
        listing = json.loads(output.readline())
        if isinstance(listing, str):
            raise NbguiError(listing)
        return {name: Unusable(what) if what else read_npy(output, reader) for name, what in listing.items()}


def serve() -> None:
    """The child's side. Each sign of progress winds a watchdog, which needs no GIL to end the process."""
    import h5py

    path, patience, output = Path(sys.argv[1]), float(sys.argv[2]), sys.stdout.buffer
    watched = Progress(lambda _: faulthandler.dump_traceback_later(patience, exit=True))
    try:
        with reading(path.name, watched) as reader, h5py.File(path, "r", locking=False) as file:
            variables = matlab.flatten(_members(file, reader))
    except NbguiError as error:
        output.write(json.dumps(str(error)).encode())
        return
    faulthandler.cancel_dump_traceback_later()
    listing = {name: value.what if isinstance(value, Unusable) else None for name, value in variables.items()}
    output.write(json.dumps(listing).encode() + b"\n")
    for value in variables.values():
        if not isinstance(value, Unusable):
            np.save(output, value, allow_pickle=False)


def _members(group: "h5py.Group", reader: ArrayReader) -> dict[str, matlab.Value]:
    """Names that start with # are MATLAB's own, and it writes no links."""
    import h5py

    names = [name for name in group if name[0] != "#" and isinstance(group.get(name, getlink=True), h5py.HardLink)]
    return {name: _value(group[name], reader) for name in names}


def _value(node: "h5py.Group | h5py.Dataset", reader: ArrayReader) -> matlab.Value:
    import h5py

    reader.step()
    attributes = node.attrs
    kind = attributes.get("MATLAB_class", "")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    if kind not in ("", "struct", "cell", "char") and not kind.startswith(_NUMBERS):
        return matlab.OBJECT
    if isinstance(node, h5py.Group):
        return _sparse(node, reader) if "MATLAB_sparse" in attributes else _members(node, reader)
    if "MATLAB_empty" in attributes:
        return np.array([""]) if kind == "char" else np.empty((0, 0))
    if h5py.check_ref_dtype(node.dtype):
        reader.claim_cells(node.size)
        file = node.file
        return matlab.cells([_value(file[item], reader) for item in node[()].ravel()], node.shape[::-1], reader)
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
    """Read in slabs of whole chunks, so that no chunk is unpacked twice and the watchdog is wound."""
    reader.claim(node.nbytes)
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
