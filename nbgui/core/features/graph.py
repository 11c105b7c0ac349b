"""A builder that writes an ONNX graph one operator at a time. Importing this loads the `onnx` package."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

OPSET = 20
_FILE_FORMAT = 9
"""The version of ONNX's file format that came with that set of operators."""

Operand = str | NDArray
"""The name of a value in the graph, or a constant."""


class Graph:
    """An ONNX graph under construction. Its generated names start with `prefix`, so that graphs can be nested."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *operands: Operand, output: str | None = None, **attributes: Any) -> str:
        """Append an operator, and return the name of its result."""
        name = output or f"{self._prefix}/{operator}{len(self._nodes)}"
        self._append(operator, operands, [name], attributes)
        return name

    def add_several(self, operator: str, count: int, *operands: Operand, **attributes: Any) -> list[str]:
        """Append an operator that has `count` results, and return their names."""
        names = [f"{self._prefix}/{operator}{len(self._nodes)}.{number}" for number in range(count)]
        self._append(operator, operands, names, attributes)
        return names

    def reshape(self, value: Operand, *shape: int) -> str:
        return self.add("Reshape", value, integers(*shape))

    def cast(self, value: Operand, dtype: DTypeLike, output: str | None = None) -> str:
        return self.add("Cast", value, output=output, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def finish(self, inputs: Sequence[ValueInfoProto], outputs: Sequence[ValueInfoProto]) -> GraphProto:
        """Return the bare graph, as the body of an operator such as Scan."""
        return helper.make_graph(self._nodes, self._prefix, inputs, outputs, self._constants)

    def model(self, inputs: Sequence[ValueInfoProto], outputs: Sequence[ValueInfoProto]) -> ModelProto:
        """Return the graph as a whole ONNX model."""
        return helper.make_model(
            self.finish(inputs, outputs),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=_FILE_FORMAT,
            producer_name="nbgui",
        )

    def _append(self, operator: str, operands: Sequence[Operand], results: list[str], attributes: dict) -> None:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self._nodes.append(helper.make_node(operator, names, results, name=results[0], **attributes))

    def _constant(self, array: NDArray) -> str:
        name = f"{self._prefix}/constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def declare(name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> ValueInfoProto:
    """Return the declaration of an input or an output. A length given as a word may differ from run to run."""
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)


def integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)
