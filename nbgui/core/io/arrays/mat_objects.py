"""MATLAB's string, categorical and table objects, through the `matlab` extra, which runs in a child process."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.io.arrays import matlab
from nbgui.core.io.arrays.child import read_in_child
from nbgui.core.io.arrays.variables import ArrayReader, Unusable, Variables
from nbgui.core.io.naming import Name

_MOST_OBJECTS = 100


def with_objects(variables: Variables, path: Path, reader: ArrayReader) -> Variables:
    """The variables, with arrays in place of the objects that can be read. Any others stay unusable."""
    objects = (
        [name for name, value in variables.items() if isinstance(value, Unusable) and value == matlab.OBJECT]
        if find_spec("matio")
        else []
    )
    read: Variables = {}
    with suppress(NbguiError):
        read = read_in_child(_read, path, reader, *objects[:_MOST_OBJECTS]) if objects else {}
    return {name: value for name, value in variables.items() if f"{name}.column_names" not in read} | read


def _read(path: Path, reader: ArrayReader, *names: str) -> Variables:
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
    """Its columns of numbers as one matrix. A column of text, or one named like labels, stands by itself."""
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
    """Numbers as they are, and text with "" for what is missing."""
    array: NDArray = np.asarray(value)
    if array.dtype.kind in "biuf":
        return array
    items = [
        each.item() if isinstance(each, np.ndarray) and each.size == 1 else each for each in array.ravel().tolist()
    ]
    if not all(isinstance(each, str | float) for each in items):
        return matlab.OBJECT
    return np.array([each if isinstance(each, str) else "" for each in items], str).reshape(array.shape)
