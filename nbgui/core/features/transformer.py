"""The blocks that every transformer here is built from in ONNX, with weights from a safetensors checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nbgui.core.base.types import Floats32
from nbgui.core.features.family import Precision

if TYPE_CHECKING:
    from nbgui.core.features.graph import Graph, Operand

HEAD_WIDTH = 64
_EPSILON = 1e-6
_LARGEST_WEIGHT = 64
"""The limit of 8-bit weights: processors without VNNI add pairs of products in 16 bits, where 2 × 255 × 64 fits."""
_TINY = np.array(1e-12, np.float32)


class Linear(NamedTuple):
    """The parameters of a linear layer; `weight` is outputs × inputs."""

    weight: Floats32
    bias: Floats32

    def scaled(self, factors: Floats32) -> "Linear":
        """Return the layer with each output multiplied by its factor."""
        return Linear(self.weight * factors[:, None], self.bias * factors)


@cache
def resampling(stored: int, patches: int) -> Floats32:
    """Return the matrix that resamples a line of position embeddings to `patches`, bicubically with antialiasing.

    The embeddings vary sharply from patch to patch. Without antialiasing, as Hugging Face's models resample them,
    they turn to noise on a small grid, which costs DINOv2 about seven points of accuracy at 112 pixels.
    """
    from PIL import Image

    identity = Image.fromarray(np.eye(stored, dtype=np.float32))
    return np.asarray(identity.resize((stored, patches), Image.Resampling.BICUBIC))


@dataclass(frozen=True, eq=False)
class Blocks:
    """Adds blocks to `graph`, for one picture or text, since eight bits are scaled to the whole of each input."""

    graph: "Graph"
    weights: Path
    rescales: bool = False
    """Whether to even out the tokens and the channels before rounding, for a network with large outliers."""

    def tensor(self, name: str) -> Floats32:
        """Read one tensor. The file is opened each time, so that only one at a time is in memory."""
        from safetensors import safe_open

        with safe_open(self.weights, "numpy") as file:
            return file.get_tensor(name)

    def parameters(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def layer_norm(self, tokens: "Operand", name: str) -> str:
        return self.graph.add("LayerNormalization", tokens, *self.parameters(name), epsilon=_EPSILON)

    def patch_tokens(self, patches: "Operand", name: str, mean: Floats32, std: Floats32) -> str:
        """Add the convolution of that name as a product, with the normalisation of each colour folded in."""
        kernel, bias = self.parameters(name)
        mean, std = (np.tile(each, kernel[0, 0].size) for each in (mean, std))
        centred = self.graph.add("Sub", self.graph.cast(patches, np.float32), mean)
        return self.linear(centred, Linear(kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1) / std, bias))

    def positions(self, table: Floats32, rows: "Operand", columns: "Operand") -> str:
        """Add a square grid of position embeddings, resampled by the matrices `rows` and `columns`."""
        graph, side, width = self.graph, round(len(table) ** 0.5), table.shape[1]
        resampled = graph.reshape(graph.add("MatMul", rows, table.reshape(side, -1)), -1, side, width)
        return graph.reshape(graph.add("MatMul", columns, resampled), -1, width)

    def self_attention(self, tokens: str, projections: Sequence[str], precision: Precision) -> str:
        """Add attention up to its output layer. `projections` name the layers of the query, the key and the value."""
        graph = self.graph
        joined = Linear(*map(np.concatenate, zip(*map(self.parameters, projections), strict=True)))
        width = joined.weight.shape[1]
        scale = np.repeat(np.array([HEAD_WIDTH**-0.5, 1, 1], np.float32), width)
        heads = self.split_heads(self.linear(tokens, joined.scaled(scale), precision), 3 * width)
        query, key, value = graph.add_several("Split", 3, heads, axis=0, num_outputs=3)
        return self.attend(query, key, value, width)

    def split_heads(self, values: "Operand", width: int) -> str:
        """Add a change of shape from tokens × width to heads × tokens × `HEAD_WIDTH`."""
        heads = self.graph.reshape(values, -1, width // HEAD_WIDTH, HEAD_WIDTH)
        return self.graph.add("Transpose", heads, perm=[1, 0, 2])

    def attend(self, query: str, key: str, value: str, width: int) -> str:
        """Add each query's weighted mean of the values, with the heads joined again. The queries are scaled already."""
        graph = self.graph
        scores = graph.add("MatMul", query, graph.add("Transpose", key, perm=[0, 2, 1]))
        mixed = graph.add("MatMul", graph.add("Softmax", scores, axis=-1), value)
        return graph.reshape(graph.add("Transpose", mixed, perm=[1, 0, 2]), -1, width)

    def linear(self, values: "Operand", layer: Linear, precision: Precision = "float32") -> str:
        if precision == "float32":
            product = self.graph.add("MatMul", values, layer.weight.T)
        else:
            product = (self._rescaled_product if self.rescales else self._rounded_product)(values, layer.weight)
        return self.graph.add("Add", product, layer.bias)

    def _rounded_product(self, values: "Operand", weight: Floats32) -> str:
        """Add a matrix product in eight bits. ONNX Runtime fuses its operators into one."""
        graph = self.graph
        steps = np.maximum(np.abs(weight).max(axis=1) / _LARGEST_WEIGHT, np.finfo(np.float32).tiny)
        rounded, step, zero = graph.add_several("DynamicQuantizeLinear", 3, values)
        products = graph.add("MatMulInteger", rounded, np.rint(weight.T / steps).astype(np.int8), zero)
        return graph.add("Mul", graph.cast(products, np.float32), graph.add("Mul", step, steps))

    def _rescaled_product(self, values: "Operand", weight: Floats32) -> str:
        """Add the same, with each token divided by its largest value, so that a huge one does not round away the rest.

        A channel with large values has small weights, so the root of their norm moves over to it. That is SmoothQuant
        (Xiao et al., 2023) without its sample of pictures.
        """
        graph, last_axis = self.graph, np.array([-1], np.int64)
        shifted = np.sqrt(np.linalg.norm(weight, axis=0).clip(_TINY))
        values = graph.add("Mul", values, shifted)
        largest = graph.add("Max", graph.add("ReduceMax", graph.add("Abs", values), last_axis), _TINY)
        return graph.add("Mul", self._rounded_product(graph.add("Div", values, largest), weight / shifted), largest)
