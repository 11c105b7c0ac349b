"""DINOv2 (Oquab et al., 2023): its input sizes, and its forward pass in ONNX from a Hugging Face checkpoint."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nbgui.core.base.language import translatable
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats32
from nbgui.core.data.pictures import Frame
from nbgui.core.features.family import EncoderFamily, Precision
from nbgui.core.features.stage import longest, sized
from nbgui.core.features.transformer import Blocks, resampling

if TYPE_CHECKING:
    from nbgui.core.features.graph import Graph, Operand

_POSITIONS = 37
"""The side of the grid of patches that the network has position embeddings for."""
_SMALL_PICTURE = 112
_PHOTO_SIDE = 224
_PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_PIXEL_STD = 255 * np.array([0.229, 0.224, 0.225], np.float32)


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

    def position_inputs(self, rows: int, columns: int) -> dict[str, Floats32]:
        return {"rows": resampling(_POSITIONS, rows), "columns": resampling(_POSITIONS, columns)}

    def add_encoder(
        self,
        graph: "Graph",
        inputs: Mapping[str, "Operand"],
        weights: Path,
        precision: Precision,
        layers: tuple[int, ...],
    ) -> list[str]:
        blocks, outputs = Blocks(graph, weights), []
        tokens = _first_tokens(blocks, inputs)
        for number in range(1, self.depth + 1):
            layer = f"encoder.layer.{number - 1}"
            tokens = graph.add("Add", tokens, _attention(blocks, tokens, layer, precision))
            last_precision = "float32" if number in self.float_layers else precision
            tokens = graph.add("Add", tokens, _mlp(blocks, tokens, layer, precision, last_precision))
            if number in layers:
                outputs.append(blocks.layer_norm(tokens, "layernorm"))
        return outputs


def _first_tokens(blocks: Blocks, inputs: Mapping[str, "Operand"]) -> str:
    """Add the class token, and after it those of the patches."""
    graph, table = blocks.graph, blocks.tensor("embeddings.position_embeddings")[0]
    tokens = blocks.patch_tokens(inputs["patches"], "embeddings.patch_embeddings.projection", _PIXEL_MEAN, _PIXEL_STD)
    tokens = graph.add("Add", tokens, blocks.positions(table[1:], inputs["rows"], inputs["columns"]))
    return graph.add("Concat", blocks.tensor("embeddings.cls_token")[0] + table[:1], tokens, axis=0)


def _attention(blocks: Blocks, tokens: str, layer: str, precision: Precision) -> str:
    """Add a layer's attention. Here and in the MLP, the LayerScale is folded into the linear layer before it."""
    projections = [f"{layer}.attention.attention.{part}" for part in ("query", "key", "value")]
    mixed = blocks.self_attention(blocks.layer_norm(tokens, f"{layer}.norm1"), projections, precision)
    output = blocks.parameters(f"{layer}.attention.output.dense")
    return blocks.linear(mixed, output.scaled(blocks.tensor(f"{layer}.layer_scale1.lambda1")), precision)


def _mlp(blocks: Blocks, tokens: str, layer: str, precision: Precision, last_precision: Precision) -> str:
    first, second = (blocks.parameters(f"{layer}.mlp.fc{number}") for number in (1, 2))
    hidden = blocks.graph.add("Gelu", blocks.linear(blocks.layer_norm(tokens, f"{layer}.norm2"), first, precision))
    return blocks.linear(hidden, second.scaled(blocks.tensor(f"{layer}.layer_scale2.lambda1")), last_precision)
