"""The reader of MAT-files. Version 7.3 goes to `hdf5.py`, and MATLAB objects to the optional package mat-io.

Versions 5 to 7 are parsed here, because `scipy.io.loadmat` trusts the sizes and types that a file declares: damage can
crash the interpreter, and it can neither be cancelled nor held to a limit. In a child process it would be safe, but
slow: see `benchmarks/mat_reader.py`.
"""

import io
import math
import struct
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.arrays import matlab
from nbgui.core.io.arrays.child import read_in_child
from nbgui.core.io.arrays.hdf5 import read_hdf5
from nbgui.core.io.arrays.variables import CHUNK_BYTES, ArrayReader, Stream, Unusable, Variables, read_exactly
from nbgui.core.io.naming import Name

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"\0\1IM": "<", b"\1\0MI": ">"}
_VERSION_73 = (b"\0\2IM", b"\2\0MI")

# The types of a data element.
_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16
_DTYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_DTYPES |= {_UTF8: "u1", 17: "u2", 18: "u4"}

# The classes and flags of an array.
_CELL, _STRUCT, _CHAR, _SPARSE, _OPAQUE = 1, 2, 4, 5, 17
_NUMBER_BYTES = {6: 8, 7: 4, 8: 1, 9: 1, 10: 2, 11: 2, 12: 4, 13: 4, 14: 8, 15: 8}
_LOGICAL, _COMPLEX = 0x200, 0x800
_MOST_OBJECTS = 100


def read_mat(path: Path, reader: ArrayReader) -> Variables:
    with path.open("rb") as file:
        is_hdf5 = file.read(_HEADER_BYTES)[124:] in _VERSION_73
        file.seek(0)
        variables = read_hdf5(path, reader) if is_hdf5 else read_mat5(file, reader)
    return with_objects(variables, path, reader)


def read_mat5(file: Stream, reader: ArrayReader) -> Variables:
    """Return the variables in a stream of the level 5 format, which MAT-file versions 5 to 7 share."""
    header = file.read(_HEADER_BYTES)
    order = _BYTE_ORDERS.get(header[124:])
    if order is None:
        if header.startswith(b"MATLAB"):
            raise EOFError
        raise NbguiError(_not_mat_message(header, reader.name))
    variables = {}
    while tag := file.read(8):
        kind, size = struct.unpack(order + "II", tag)
        if kind == _COMPRESSED:
            unpacked = io.BufferedReader(_Inflater(file, size))
            name, value = _VariableParser(unpacked, order, reader).element()
            if len(unpacked.read(64)) == 64:  # Reading on to the end tests the checksum.
                raise ValueError
        else:
            name, value = _VariableParser(file, order, reader).matrix(kind, size)
        if name:  # What has no name is MATLAB's own store of objects.
            variables[name] = value
    return matlab.flatten(variables)


def _not_mat_message(header: bytes, name: str) -> str:
    if not header:
        return tr("{name} is not a MAT-file: it is empty.", name=name)
    if header.lstrip().startswith(b"<"):
        return tr("{name} is not a MAT-file: it is a web page, so download it again.", name=name)
    return tr("{name} is not a MAT-file of version 5 or later: in MATLAB or Octave, write it with save -v7.", name=name)


class _Inflater(io.RawIOBase):
    """A stream of the next `size` bytes of a file, decompressed only as far as it is read."""

    def __init__(self, file: Stream, size: int) -> None:
        self._file = file
        self._left = size
        self._zlib = zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target, data = memoryview(buffer), b""
        while not data and not self._zlib.eof:
            packed = self._zlib.unconsumed_tail
            if not packed:
                packed = read_exactly(self._file, min(self._left, CHUNK_BYTES // 8))
                self._left -= len(packed)
            data = self._zlib.decompress(packed, len(target))
            if not (data or packed or self._zlib.eof):
                raise EOFError
        target[: len(data)] = data
        return len(data)


class _VariableParser:
    """A parser of one variable, which reads its stream without seeking. `order` is the byte order, "<" or ">"."""

    def __init__(self, stream: Stream, order: str, reader: ArrayReader) -> None:
        self._stream = stream
        self._order = order
        self._reader = reader
        self._position = 0

    def read(self, size: int) -> bytes:
        self._position += size
        return read_exactly(self._stream, size)

    def element(self) -> tuple[str, matlab.Value]:
        return self.matrix(*struct.unpack(self._order + "II", self.read(8)))

    def matrix(self, kind: int, size: int) -> tuple[str, matlab.Value]:
        """Return the name and the value of the array whose tag has just been read."""
        self._reader.step()
        if kind != _MATRIX:
            raise ValueError
        if not size:
            return "", np.empty((0, 0))
        end = self._position + size
        flags = int(self._data()[1][0])
        shape = [] if flags & 0xFF == _OPAQUE else self._data()[1].tolist()
        if min(shape, default=0) < 0 or len(shape) > 32:
            raise ValueError
        name = self._data()[1].tobytes().decode(errors="replace")
        value = self._value(flags, shape)
        if value is matlab.OBJECT or value is matlab.COMPLEX:
            self._reader.reserve(max(0, end - self._position))
            while self._position < end:
                self._reader.step()
                self.read(min(end - self._position, CHUNK_BYTES))
        return name, value

    def _value(self, flags: int, shape: list[int]) -> matlab.Value:
        kind, count = flags & 0xFF, math.prod(shape)
        if flags & _COMPLEX:
            return matlab.COMPLEX
        if kind in _NUMBER_BYTES:
            self._reader.check_size(count * _NUMBER_BYTES[kind])
            return self._data()[1].reshape(shape, order="F")
        if kind == _CHAR:
            return matlab.text(self._characters(shape), self._reader)
        if kind == _SPARSE:
            rows, starts = self._data()[1], self._data()[1]
            # MATLAB declares a logical matrix's values as doubles, and writes them as bytes.
            values = self._data(as_bytes=bool(flags & _LOGICAL))[1]
            values = np.ones(len(rows), np.uint8) if flags & _LOGICAL else values
            return matlab.dense(shape, rows, starts, values, self._reader)
        if kind == _CELL:
            self._reader.reserve_cells(count)
            return matlab.cells([self.element()[1] for _ in range(count)], shape, self._reader)
        if kind == _STRUCT:
            width = int(self._data()[1][0])
            names: list[bytes] = list(self._data()[1].view(f"S{width}")) if width else []
            self._reader.reserve_cells(max(1, count) * max(1, len(names)))
            fields = [name.split(b"\0")[0].decode(errors="replace") for name in names]
            structs = [{field: self.element()[1] for field in fields} for _ in range(count if fields else 1)]
            return matlab.cells(structs, shape, self._reader)
        return matlab.OBJECT

    def _characters(self, shape: list[int]) -> NDArray:
        kind, codes = self._data()
        if kind == _UTF8 and len(codes) != math.prod(shape):
            codes = np.frombuffer(codes.tobytes().decode(errors="replace").encode("utf-32-le"), "<u4")
        elif kind == _UTF8 and shape[0]:  # Octave counts bytes, where others count characters.
            rows = [row.tobytes().decode(errors="replace") for row in codes.reshape(shape[0], -1, order="F")]
            return np.array(rows).view(np.uint32).reshape(len(rows), -1)
        return codes.reshape(shape[0], -1, order="F") if codes.size else codes

    def _data(self, *, as_bytes: bool = False) -> tuple[int, NDArray]:
        """Return the type code and the numbers of the next data element. Up to four bytes fit in its tag."""
        tag = self.read(8)
        kind, size = struct.unpack(self._order + "II", tag)
        if kind >> 16:
            kind, raw = kind & 0xFFFF, np.frombuffer(tag[4 : 4 + (kind >> 16)], np.uint8)
        else:
            raw = self._reader.array(self, np.uint8, [size])
            self.read(-size % 8)
        return kind, raw if as_bytes else raw.view(self._order + _DTYPES[kind])


def with_objects(variables: Variables, path: Path, reader: ArrayReader) -> Variables:
    """Return the variables with MATLAB objects replaced by arrays, where mat-io is installed and can read them."""
    objects = (
        [name for name, value in variables.items() if isinstance(value, Unusable) and value == matlab.OBJECT]
        if find_spec("matio")
        else []
    )
    read: Variables = {}
    with suppress(NbguiError):
        read = read_in_child(_read_objects, path, reader, *objects[:_MOST_OBJECTS]) if objects else {}
    return {name: value for name, value in variables.items() if f"{name}.column_names" not in read} | read


def _read_objects(path: Path, reader: ArrayReader, *names: str) -> Variables:
    """Read the named MATLAB objects with mat-io. This runs in a child process."""
    import matio

    reader.step()
    loaded = matio.load_from_mat(path, variable_names=sorted({name.split(".")[0] for name in names}))
    values = {}
    for name in names:
        top, *fields = name.split(".")
        value = loaded[top]
        for field in fields:
            value = value[field].item()
        values[name] = _table(value) if hasattr(value, "columns") else _array(value)
    return matlab.flatten(values)


def _table(frame: Any) -> dict[str, matlab.Value]:
    """Return a DataFrame as a struct: one matrix of its numbers, and a field for each text or label column."""
    columns = {str(name): _array(frame[name].to_numpy()) for name in frame.columns}
    numbers = {
        name: column
        for name, column in columns.items()
        if isinstance(column, np.ndarray) and column.dtype.kind != "U" and Name.of(name).content != "labels"
    }
    matrix = np.column_stack(list(numbers.values())) if numbers else np.empty(0)
    apart = {name: column for name, column in columns.items() if name not in numbers}
    return apart | {"data": matrix, "column_names": np.array(list(numbers), str)}


def _array(value: Any) -> matlab.Value:
    """Return numbers unchanged, text as strings with "" for missing values, and anything else as `matlab.OBJECT`."""
    array: NDArray = np.asarray(value)
    if array.dtype.kind in "biuf":
        return array
    items = [
        each.item() if isinstance(each, np.ndarray) and each.size == 1 else each for each in array.ravel().tolist()
    ]
    if not all(isinstance(each, str | float) for each in items):
        return matlab.OBJECT
    return np.array([each if isinstance(each, str) else "" for each in items], str).reshape(array.shape)
