"""DINOv2's forward pass as ONNX operators, written from the tensors of its Hugging Face checkpoint."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import ModelProto
from safetensors import safe_open

from nbgui.core.base.types import Floats32
from nbgui.core.features.graph import Graph, Operand, declare
from nbgui.core.features.networks import LAYERS, PATCH, POSITIONS, Precision, Variant

_HEAD_WIDTH = 64
_EPSILON = 1e-6
_PIXEL_MEAN = np.tile(255 * np.array([0.485, 0.456, 0.406], np.float32), PATCH**2)
_PIXEL_STD = np.tile(255 * np.array([0.229, 0.224, 0.225], np.float32), PATCH**2)
_LARGEST_WEIGHT = 64
"""Processors without VNNI add pairs of products in 16 bits, and 2 × 255 × 64 is the most that fits."""


def encoder_graph(variant: Variant, weights: Path) -> ModelProto:
    """The network for a picture of any size. Its inputs and outputs are those of `Dinov2.tokens`."""
    graph = Graph("dinov2")
    outputs = Dinov2(graph, variant, weights).tokens("patches", "rows", "columns")
    inputs = [
        declare("patches", np.uint8, ["patches", 3 * PATCH**2]),
        *(declare(name, np.float32, [name, POSITIONS]) for name in ("rows", "columns")),
    ]
    return graph.model(inputs, [declare(name, np.float32, ["tokens", variant.network.width]) for name in outputs])


@dataclass(frozen=True, eq=False)
class Dinov2:
    """Adds the network to `graph`. It takes one picture, because eight bits are scaled to the whole of each input."""

    graph: Graph
    variant: Variant
    weights: Path

    def tokens(self, patches: Operand, rows: Operand, columns: Operand) -> list[str]:
        """The normalised tokens after each of the variant's layers: (1 + patches) × width, class token first.

        `patches` holds one patch's bytes in each row. `rows` and `columns` resample the position embeddings.
        """
        tokens, outputs = self._embed(patches, rows, columns), []
        for number in range(1, LAYERS + 1):
            layer = f"encoder.layer.{number - 1}"
            tokens = self.graph.add("Add", tokens, self._attention(tokens, layer))
            last = "float32" if number in self.variant.network.float_layers else self.variant.precision
            tokens = self.graph.add("Add", tokens, self._perceptron(tokens, layer, last))
            if number in self.variant.layers:
                outputs.append(self._normalise(tokens, "layernorm"))
        return outputs

    def _embed(self, patches: Operand, rows: Operand, columns: Operand) -> str:
        graph, width = self.graph, self.variant.network.width
        kernel, bias = self._parameters("embeddings.patch_embeddings.projection")
        centred = graph.add("Sub", graph.cast(patches, np.float32), _PIXEL_MEAN)
        embedded = self._linear(centred, kernel.transpose(0, 2, 3, 1).reshape(width, -1) / _PIXEL_STD, bias, "float32")
        table = self._tensor("embeddings.position_embeddings")[0]
        positions = graph.reshape(graph.add("MatMul", rows, table[1:].reshape(POSITIONS, -1)), -1, POSITIONS, width)
        positions = graph.reshape(graph.add("MatMul", columns, positions), -1, width)
        class_token = self._tensor("embeddings.cls_token")[0] + table[:1]
        return graph.add("Concat", class_token, graph.add("Add", embedded, positions), axis=0)

    def _attention(self, tokens: str, layer: str) -> str:
        graph, width = self.graph, self.variant.network.width
        parts = (self._parameters(f"{layer}.attention.attention.{part}") for part in ("query", "key", "value"))
        weight, bias = map(np.concatenate, zip(*parts, strict=True))
        scale = np.repeat(np.array([_HEAD_WIDTH**-0.5, 1, 1], np.float32), width)
        normalised = self._normalise(tokens, f"{layer}.norm1")
        joined = self._linear(normalised, weight * scale[:, None], bias * scale, self.variant.precision)
        heads = graph.add("Transpose", graph.reshape(joined, -1, 3 * width // _HEAD_WIDTH, _HEAD_WIDTH), perm=[1, 0, 2])
        query, key, value = graph.add_several("Split", 3, heads, axis=0, num_outputs=3)
        shares = graph.add("Softmax", graph.add("MatMul", query, graph.add("Transpose", key, perm=[0, 2, 1])), axis=-1)
        mixed = graph.reshape(graph.add("Transpose", graph.add("MatMul", shares, value), perm=[1, 0, 2]), -1, width)
        return self._scaled(mixed, f"{layer}.attention.output.dense", f"{layer}.layer_scale1", self.variant.precision)

    def _perceptron(self, tokens: str, layer: str, last: Precision) -> str:
        normalised = self._normalise(tokens, f"{layer}.norm2")
        hidden = self.graph.add(
            "Gelu", self._linear(normalised, *self._parameters(f"{layer}.mlp.fc1"), self.variant.precision)
        )
        return self._scaled(hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2", last)

    def _scaled(self, values: str, linear: str, layer_scale: str, precision: Precision) -> str:
        """A linear map with the scale that follows it folded in."""
        (weight, bias), scale = self._parameters(linear), self._tensor(f"{layer_scale}.lambda1")
        return self._linear(values, weight * scale[:, None], bias * scale, precision)

    def _linear(self, values: str, weight: Floats32, bias: Floats32, precision: Precision) -> str:
        """`weight` is outputs × inputs. ONNX Runtime fuses the 8-bit operators into one."""
        graph = self.graph
        if precision == "float32":
            return graph.add("Add", graph.add("MatMul", values, weight.T), bias)
        steps = np.maximum(np.abs(weight).max(axis=1) / _LARGEST_WEIGHT, np.finfo(np.float32).tiny)
        rounded, step, zero = graph.add_several("DynamicQuantizeLinear", 3, values)
        products = graph.add("MatMulInteger", rounded, np.rint(weight.T / steps).astype(np.int8), zero)
        return graph.add("Add", graph.add("Mul", graph.cast(products, np.float32), graph.add("Mul", step, steps)), bias)

    def _normalise(self, tokens: str, name: str) -> str:
        return self.graph.add("LayerNormalization", tokens, *self._parameters(name), epsilon=_EPSILON)

    def _parameters(self, name: str) -> tuple[Floats32, Floats32]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Floats32:
        """The file is opened for each, so that only one tensor at a time is in memory."""
        with safe_open(self.weights, "numpy") as file:
            return file.get_tensor(name)
