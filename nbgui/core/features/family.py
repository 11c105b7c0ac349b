"""The interface behind which each architecture of pretrained image encoder keeps its details."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats32
from nbgui.core.data.pictures import Frame

if TYPE_CHECKING:  # The `onnx` package is slow to load, and is needed only to build a graph.
    from nbgui.core.features.graph import Graph, Operand

Precision = Literal["float32", "int8"]


class EncoderFamily(ABC):
    """An architecture of vision transformer. Instances must be hashable, as frozen dataclasses are.

    An encoder gives a token for each patch after each layer, and one *pooled token* for the whole picture.
    """

    patch_size: ClassVar[int]
    """The side in pixels of the squares that a picture is cut into."""
    depth: ClassVar[int]
    """The number of layers."""
    prefix_tokens: ClassVar[int]
    """How many tokens, such as a class token, come before those of the patches."""
    pooled_description: ClassVar[str]
    """What one value of the pooled token is called on screen, before translation. It has the field `{number}`."""
    version: ClassVar[int]
    """Part of the key of cached graphs and features. Raise it with any change to the graph or its inputs."""

    @abstractmethod
    def choose_frame(self, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        """Return the frame for a new model, as `Features.choose_frame` does."""

    def accepts(self, frame: Frame) -> bool:
        """Return whether the encoder can read pictures of that height and width. By default, it needs whole patches."""
        return frame.height % self.patch_size == frame.width % self.patch_size == 0

    @abstractmethod
    def position_inputs(self, rows: int, columns: int) -> dict[str, Floats32]:
        """Return by name any matrices that the graph needs for that grid of patches. Only their heights may vary."""

    @abstractmethod
    def add_encoder(
        self,
        graph: "Graph",
        inputs: Mapping[str, "Operand"],
        weights: Path,
        precision: Precision,
        layers: tuple[int, ...],
    ) -> list[str]:
        """Add the forward pass for one picture to `graph`, and return the names of its outputs.

        Parameters
        ----------
        graph : Graph
            The graph that nbgui runs, or the one that it exports.
        inputs : mapping
            The `position_inputs`, and "patches": uint8 of shape (n_patches, patch_size² × 3), not normalised. Both
            the patches and the RGB pixels within each run row by row.
        weights : Path
            The checkpoint, in safetensors format.
        precision : {"float32", "int8"}
            The arithmetic of the large matrix products.
        layers : tuple of int
            The layers to output, counted from 1, in rising order. The last is `depth`.

        Returns
        -------
        list of str
            For each of `layers`, float32 of shape (prefix_tokens + n_patches, width). A pooling head adds one more
            output, of shape (1, width). Either way, the first row of the last output is the pooled token.
        """
