"""The pretrained networks on offer: two sizes of DINOv2 (Oquab et al., 2023), a vision transformer."""

from dataclasses import dataclass
from typing import Literal

from nbgui.core.base.settings import NetworkSize, Settings

Precision = Literal["float32", "int8"]

PATCH = 14
"""The side in pixels of the squares that the network cuts a picture into. Each becomes one token."""
LAYERS = 12
POSITIONS = 37
"""The side of the grid of patches that the network has position embeddings for."""
_GRAPH_VERSION = 1
"""Raise it with any change to `dinov2.py`, so that graphs and features in the cache are not used."""


@dataclass(frozen=True)
class Network:
    """One checkpoint on Hugging Face, and how nbgui uses it."""

    size: NetworkSize
    revision: str
    sha256: str
    file_size: int
    """The digest and the length in bytes of its `model.safetensors`."""
    width: int
    """How many numbers a token has."""
    small_side: int
    """The working size for pictures far smaller than photos."""
    seconds_a_patch: float
    """Roughly, on one core."""
    earlier_layers: tuple[int, ...]
    """The layers, from 1, whose mean patch token new models use beside the last layer's tokens."""
    float_layers: tuple[int, ...] = ()
    """The layers, from 1, whose last matrix is given values too far apart for eight bits."""

    @property
    def repository(self) -> str:
        return f"facebook/dinov2-{self.size}"

    @property
    def megabytes(self) -> int:
        return round(self.file_size / 10**6)


@dataclass(frozen=True)
class Variant:
    """One graph of a network: its arithmetic, and which layers' tokens it gives."""

    network: Network
    precision: Precision
    earlier_layers: tuple[int, ...] = ()

    @property
    def layers(self) -> tuple[int, ...]:
        return *self.earlier_layers, LAYERS

    @property
    def name(self) -> str:
        """Such as "small-int8-3-6-9-12"."""
        return "-".join(map(str, (self.network.size, self.precision, *self.layers)))

    @property
    def key(self) -> bytes:
        """All that decides the tokens beyond the picture."""
        return f"{self.name} {self.network.sha256} {_GRAPH_VERSION}".encode()


SMALL = Network(
    "small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    file_size=88_249_960,
    width=384,
    small_side=196,
    seconds_a_patch=2.6e-4,
    earlier_layers=(3, 6, 9),
)
BASE = Network(
    "base",
    revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    file_size=346_345_912,
    width=768,
    small_side=224,
    seconds_a_patch=9e-4,
    earlier_layers=(3, 6, 9),
    float_layers=(9, 10, 11, 12),
)
NETWORKS: dict[NetworkSize, Network] = {"small": SMALL, "base": BASE}


def chosen_network(settings: Settings) -> Network:
    """The network that pretrained features use with these settings."""
    return NETWORKS[settings.network or "small"]
