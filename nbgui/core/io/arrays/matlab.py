"""Converting MATLAB's text, cells, structs and sparse matrices to plain arrays, for every version of MAT-file."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.installation import IS_PACKAGED
from nbgui.core.base.language import translatable
from nbgui.core.io.arrays.variables import ArrayReader, Unusable, Variables

Value = NDArray | Unusable | dict[str, "Value"]
"""A MATLAB value. A struct is a dictionary of its fields."""

OBJECT = Unusable(
    translatable("a MATLAB object that cannot be read: save it with cellstr or table2array")
    if IS_PACKAGED
    else translatable(
        "a MATLAB object: a string, categorical or table needs the extra nbgui[matlab] (pip install mat-io), "
        "or saving with cellstr or table2array"
    )
)
COMPLEX = Unusable(translatable("complex numbers"))
_RAGGED = Unusable(translatable("a cell array whose cells differ in kind or size"))


def flatten(struct: dict[str, Value], prefix: str = "") -> Variables:
    """Return nested structs as variables named "struct.field"."""
    variables: Variables = {}
    for name, value in struct.items():
        variables |= flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return variables


def text(codes: NDArray, reader: ArrayReader) -> NDArray:
    """Return each row of a char matrix as one string, without its padding."""
    if not codes.size:
        return np.array([""])
    reader.reserve_cells(len(codes))
    width = 4 if codes.itemsize > 2 else 2
    rows = codes.reshape(len(codes), -1).astype(f"<u{width}")
    return np.array([row.tobytes().decode(f"utf-{8 * width}-le", "replace").rstrip("\0 ") for row in rows])


def cells(items: Sequence[Value], shape: Sequence[int], reader: ArrayReader) -> Value:
    """Stack a cell array's items along a new first axis, or return `Unusable` if they differ in kind or size.

    `items` are in MATLAB's order, first axis fastest. Scalars keep the cell array's `shape`, structs are stacked field
    by field, and a single item is returned as it is.
    """
    if len(items) == 1:
        return items[0]
    structs = [item for item in items if isinstance(item, dict)]
    if structs and len(structs) == len(items) and all(item.keys() == structs[0].keys() for item in structs):
        return {field: cells([item[field] for item in structs], shape, reader) for field in structs[0]}
    arrays = [item for item in items if isinstance(item, np.ndarray)]
    if len(arrays) < len(items):
        return next((item for item in items if isinstance(item, Unusable)), _RAGGED)
    if not arrays:
        return np.empty(0)
    blank = "" if any(item.dtype.kind == "U" for item in arrays) else math.nan
    arrays = [item.squeeze() if item.size else np.array(blank) for item in arrays]
    if len({(item.shape, item.dtype.kind == "U") for item in arrays}) > 1:
        return _RAGGED
    reader.check_size(len(arrays) * max(item.nbytes for item in arrays))
    stack = np.empty((len(arrays), *arrays[0].shape), np.result_type(*{item.dtype for item in arrays}))
    for row, item in enumerate(arrays):
        stack[row] = item
    return stack.reshape(shape, order="F") if stack.ndim == 1 else stack


def dense(shape: Sequence[int], rows: NDArray, starts: NDArray, values: NDArray, reader: ArrayReader) -> NDArray:
    """Return a sparse CSC matrix as an array. `rows`, `starts` and `values` are SciPy's indices, indptr and data."""
    height, width = shape
    reader.reserve(height * width * values.itemsize)
    matrix = np.zeros(shape, values.dtype, order="F")
    for column in range(width):
        reader.step(column, width)
        filled = slice(starts[column], starts[column + 1])
        matrix[rows[filled], column] = values[filled]
    return matrix
