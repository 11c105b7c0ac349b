"""SigLIP 2 (Tschannen et al., 2025): its image and text towers in ONNX, from a Hugging Face checkpoint."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nbgui.core.base.language import translatable
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats32
from nbgui.core.data.pictures import Frame
from nbgui.core.features.family import EncoderFamily, Precision
from nbgui.core.features.stage import sized
from nbgui.core.features.transformer import HEAD_WIDTH, Blocks, Linear, resampling

if TYPE_CHECKING:
    from nbgui.core.features.graph import Graph, Operand

TEXT_LENGTH = 64
"""Every text is padded to so many tokens. The tower was trained so, and reads its answer from the last one."""
TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
LOGIT_SCALE = 112.7
"""The factor that the network has learnt, from the cosine between a picture and a text to their logit."""
_POOLED_WEIGHT = np.array(8, np.float32)
"""It gives the pooled token about the spread of DINOv2's class token, so that both count when they are joined."""
_SIDE = 224
_POSITIONS = 14
_MID_GREY = np.full(3, 127.5, np.float32)


@dataclass(frozen=True)
class Siglip(EncoderFamily):
    """A vision transformer whose pooled token comes from an attention head, and can be compared with a text's."""

    patch_size = 16
    depth = 12
    prefix_tokens = 0
    pooled_description = translatable("Number {number} of the pooled token")
    version = 1

    def choose_frame(self, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        """Return a square, whatever the pictures' shape, for the network has seen nothing else."""
        return sized(None, channels, settings, _SIDE, step=self.patch_size)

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
        blocks = Blocks(graph, weights, rescales=True)
        table = blocks.tensor("vision_model.embeddings.position_embedding.weight")
        tokens = blocks.patch_tokens(inputs["patches"], "vision_model.embeddings.patch_embedding", _MID_GREY, _MID_GREY)
        tokens = graph.add("Add", tokens, blocks.positions(table, inputs["rows"], inputs["columns"]))
        outputs = [
            blocks.layer_norm(each, "vision_model.post_layernorm")
            for number, each in enumerate(_layers(blocks, tokens, "vision_model", precision), 1)
            if number in layers
        ]
        return [*outputs, graph.add("Mul", _pooling_head(blocks, outputs[-1]), _POOLED_WEIGHT)]


def add_text_encoder(graph: "Graph", tokens: str, weights: Path, precision: Precision) -> str:
    """Add the text tower, from `TEXT_LENGTH` rows of `TOKEN_TABLE` to an embedding of shape (1, width)."""
    blocks = Blocks(graph, weights, rescales=True)
    tokens = graph.add("Add", tokens, blocks.tensor("text_model.embeddings.position_embedding.weight"))
    *_, tokens = _layers(blocks, tokens, "text_model", precision)
    last = blocks.layer_norm(graph.add("Gather", tokens, np.array([-1], np.int64)), "text_model.final_layer_norm")
    return blocks.linear(last, blocks.parameters("text_model.head"))


def _layers(blocks: Blocks, tokens: str, tower: str, precision: Precision) -> Iterator[str]:
    """Add a tower's layers, and yield the tokens after each."""
    for number in range(Siglip.depth):
        layer = f"{tower}.encoder.layers.{number}"
        projections = [f"{layer}.self_attn.{part}_proj" for part in "qkv"]
        mixed = blocks.self_attention(blocks.layer_norm(tokens, f"{layer}.layer_norm1"), projections, precision)
        attended = blocks.linear(mixed, blocks.parameters(f"{layer}.self_attn.out_proj"), precision)
        tokens = _with_mlp(blocks, blocks.graph.add("Add", tokens, attended), layer, "layer_norm2", precision)
        yield tokens


def _with_mlp(blocks: Blocks, tokens: str, layer: str, norm: str, precision: Precision) -> str:
    graph, (first, second) = blocks.graph, (blocks.parameters(f"{layer}.mlp.fc{number}") for number in (1, 2))
    hidden = blocks.linear(blocks.layer_norm(tokens, f"{layer}.{norm}"), first, precision)
    return graph.add("Add", tokens, blocks.linear(graph.add("Gelu", hidden, approximate="tanh"), second, precision))


def _pooling_head(blocks: Blocks, tokens: str) -> str:
    """Add the attention of one learnt query to all the tokens. It is little work, so it stays in float32."""
    head = "vision_model.head"
    parts = (np.split(blocks.tensor(f"{head}.attention.in_proj_{part}"), 3) for part in ("weight", "bias"))
    to_query, to_key, to_value = map(Linear, *parts)
    probe = blocks.tensor(f"{head}.probe")[0]
    query, width = (probe @ to_query.weight.T + to_query.bias) * HEAD_WIDTH**-0.5, probe.shape[1]
    key, value = (blocks.split_heads(blocks.linear(tokens, each), width) for each in (to_key, to_value))
    mixed = blocks.attend(blocks.split_heads(query, width), key, value, width)
    pooled = blocks.linear(mixed, blocks.parameters(f"{head}.attention.out_proj"))
    return _with_mlp(blocks, pooled, head, "layernorm", "float32")
