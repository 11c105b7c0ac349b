"""DINOv2 (Oquab et al., 2023): its input sizes, and its forward pass in ONNX from a Hugging Face checkpoint."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nbgui.core.base.language import translatable
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats32
from nbgui.core.data.pictures import Frame
from nbgui.core.features.family import EncoderFamily, Precision
from nbgui.core.features.stage import longest, sized

if TYPE_CHECKING:
    from nbgui.core.features.graph import Graph, Operand

_POSITIONS = 37
"""The side of the grid of patches that the network has position embeddings for."""
_SMALL_PICTURE = 112
_PHOTO_SIDE = 224
_HEAD_WIDTH = 64
_EPSILON = 1e-6
_PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_PIXEL_STD = 255 * np.array([0.229, 0.224, 0.225], np.float32)
_LARGEST_WEIGHT = 64
"""The limit of 8-bit weights: processors without VNNI add pairs of products in 16 bits, where 2 × 255 × 64 fits."""


@dataclass(frozen=True)
class Dinov2(EncoderFamily):
    """A vision transformer that reads any whole number of patches. Its pooled token is the class token."""

    patch_size = 14
    depth = 12
    prefix_tokens = 1
    pooled_description = translatable("Number {number} of the class token")
    version = 1
    small_side: int
    """The working size in pixels for pictures far smaller than photos."""
    float_layers: tuple[int, ...] = ()
    """The layers, from 1, whose last matrix stays in float32, because its inputs lie too far apart for eight bits."""

    def choose_frame(self, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        small = natural is not None and longest(natural) <= _SMALL_PICTURE
        return sized(natural, channels, settings, self.small_side if small else _PHOTO_SIDE, step=self.patch_size)

    def accepts(self, frame: Frame) -> bool:
        return frame.height % self.patch_size == frame.width % self.patch_size == 0

    def position_inputs(self, rows: int, columns: int) -> dict[str, Floats32]:
        return {"rows": _resampling(rows), "columns": _resampling(columns)}

    def add_encoder(
        self,
        graph: "Graph",
        inputs: Mapping[str, "Operand"],
        weights: Path,
        precision: Precision,
        layers: tuple[int, ...],
    ) -> list[str]:
        builder = _Builder(graph, weights, precision)
        tokens, outputs = builder.embed(inputs["patches"], inputs["rows"], inputs["columns"]), []
        for number in range(1, self.depth + 1):
            layer = f"encoder.layer.{number - 1}"
            tokens = graph.add("Add", tokens, builder.attention(tokens, layer))
            last_precision = "float32" if number in self.float_layers else precision
            tokens = graph.add("Add", tokens, builder.mlp(tokens, layer, last_precision))
            if number in layers:
                outputs.append(builder.layer_norm(tokens, "layernorm"))
        return outputs


@cache
def _resampling(patches: int) -> Floats32:
    """Return the matrix that resamples a line of position embeddings to that length, bicubically with antialiasing.

    The embeddings vary sharply from patch to patch. Without antialiasing, as Hugging Face's model resamples them,
    they turn to noise on a small grid, which costs about seven points of accuracy at 112 pixels.
    """
    from PIL import Image

    identity = Image.fromarray(np.eye(_POSITIONS, dtype=np.float32))
    return np.asarray(identity.resize((_POSITIONS, patches), Image.Resampling.BICUBIC))


@dataclass(frozen=True, eq=False)
class _Builder:
    """Adds the network's blocks to `graph`, for one picture, since eight bits are scaled to the whole of each input."""

    graph: "Graph"
    weights: Path
    precision: Precision

    @cached_property
    def width(self) -> int:
        return self._tensor("embeddings.cls_token").shape[-1]

    def embed(self, patches: "Operand", rows: "Operand", columns: "Operand") -> str:
        """Add the first tokens, class token first. `rows` and `columns` resample the position embeddings."""
        graph, width = self.graph, self.width
        kernel, bias = self._parameters("embeddings.patch_embeddings.projection")
        mean, std = (np.tile(each, Dinov2.patch_size**2) for each in (_PIXEL_MEAN, _PIXEL_STD))
        centred = graph.add("Sub", graph.cast(patches, np.float32), mean)
        embedded = self._linear(centred, kernel.transpose(0, 2, 3, 1).reshape(width, -1) / std, bias, "float32")
        table = self._tensor("embeddings.position_embeddings")[0]
        positions = graph.reshape(graph.add("MatMul", rows, table[1:].reshape(_POSITIONS, -1)), -1, _POSITIONS, width)
        positions = graph.reshape(graph.add("MatMul", columns, positions), -1, width)
        class_token = self._tensor("embeddings.cls_token")[0] + table[:1]
        return graph.add("Concat", class_token, graph.add("Add", embedded, positions), axis=0)

    def attention(self, tokens: str, layer: str) -> str:
        graph, width = self.graph, self.width
        parts = (self._parameters(f"{layer}.attention.attention.{part}") for part in ("query", "key", "value"))
        weight, bias = map(np.concatenate, zip(*parts, strict=True))
        scale = np.repeat(np.array([_HEAD_WIDTH**-0.5, 1, 1], np.float32), width)
        normalised = self.layer_norm(tokens, f"{layer}.norm1")
        joined = self._linear(normalised, weight * scale[:, None], bias * scale, self.precision)
        heads = graph.add("Transpose", graph.reshape(joined, -1, 3 * width // _HEAD_WIDTH, _HEAD_WIDTH), perm=[1, 0, 2])
        query, key, value = graph.add_several("Split", 3, heads, axis=0, num_outputs=3)
        attention = graph.add(
            "Softmax", graph.add("MatMul", query, graph.add("Transpose", key, perm=[0, 2, 1])), axis=-1
        )
        mixed = graph.reshape(graph.add("Transpose", graph.add("MatMul", attention, value), perm=[1, 0, 2]), -1, width)
        return self._scaled_linear(mixed, f"{layer}.attention.output.dense", f"{layer}.layer_scale1", self.precision)

    def mlp(self, tokens: str, layer: str, last_precision: Precision) -> str:
        normalised = self.layer_norm(tokens, f"{layer}.norm2")
        hidden = self.graph.add("Gelu", self._linear(normalised, *self._parameters(f"{layer}.mlp.fc1"), self.precision))
        return self._scaled_linear(hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2", last_precision)

    def _scaled_linear(self, values: str, linear: str, layer_scale: str, precision: Precision) -> str:
        """Add a linear layer, with the LayerScale that follows it folded in."""
        (weight, bias), scale = self._parameters(linear), self._tensor(f"{layer_scale}.lambda1")
        return self._linear(values, weight * scale[:, None], bias * scale, precision)

    def _linear(self, values: str, weight: Floats32, bias: Floats32, precision: Precision) -> str:
        """Add a linear layer; `weight` is outputs × inputs. ONNX Runtime fuses the 8-bit operators into one."""
        graph = self.graph
        if precision == "float32":
            return graph.add("Add", graph.add("MatMul", values, weight.T), bias)
        steps = np.maximum(np.abs(weight).max(axis=1) / _LARGEST_WEIGHT, np.finfo(np.float32).tiny)
        rounded, step, zero = graph.add_several("DynamicQuantizeLinear", 3, values)
        products = graph.add("MatMulInteger", rounded, np.rint(weight.T / steps).astype(np.int8), zero)
        return graph.add("Add", graph.add("Mul", graph.cast(products, np.float32), graph.add("Mul", step, steps)), bias)

    def layer_norm(self, tokens: str, name: str) -> str:
        return self.graph.add("LayerNormalization", tokens, *self._parameters(name), epsilon=_EPSILON)

    def _parameters(self, name: str) -> tuple[Floats32, Floats32]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Floats32:
        """Read one tensor. The file is opened each time, so that only one at a time is in memory."""
        from safetensors import safe_open

        with safe_open(self.weights, "numpy") as file:
            return file.get_tensor(name)
