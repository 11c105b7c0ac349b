"""The pretrained networks on offer: their checkpoints, and the variants in which they are run."""

from dataclasses import dataclass

from nbgui.core.base.settings import NetworkSize, Settings
from nbgui.core.features.dinov2 import Dinov2
from nbgui.core.features.family import EncoderFamily, Precision
from nbgui.core.features.siglip import Siglip


@dataclass(frozen=True, kw_only=True)
class HubFile:
    """One pinned file on Hugging Face."""

    repository: str
    revision: str
    sha256: str
    file_size: int
    """The digest and the length in bytes of the file."""
    file_name: str = "model.safetensors"

    @property
    def megabytes(self) -> int:
        return round(self.file_size / 10**6)


@dataclass(frozen=True)
class Network(HubFile):
    """One checkpoint, and how nbgui uses it."""

    size: NetworkSize
    """Its name in `Settings.network`."""
    family: EncoderFamily
    width: int
    """How many numbers a token has."""
    seconds_per_patch: float
    """The rough time that a patch takes on one core."""
    earlier_layers: tuple[int, ...]
    """The layers, from 1, whose mean patch token new models use beside the last layer's tokens."""
    tokenizer: HubFile | None = None
    """The SentencePiece model of its text tower, if it has one."""


@dataclass(frozen=True)
class Variant:
    """One graph of a network: its arithmetic, and which layers' tokens it gives."""

    network: Network
    precision: Precision
    earlier_layers: tuple[int, ...] = ()

    @property
    def layers(self) -> tuple[int, ...]:
        return *self.earlier_layers, self.network.family.depth

    @property
    def name(self) -> str:
        """The stem of the cached graph's file, such as "small-int8-3-6-9-12"."""
        return "-".join(map(str, (self.network.size, self.precision, *self.layers)))

    @property
    def key(self) -> bytes:
        """The cache key: everything but the picture that decides the tokens."""
        return f"{self.name} {self.network.sha256} {self.network.family.version}".encode()


SMALL = Network(
    "small",
    Dinov2(small_side=196),
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    file_size=88_249_960,
    width=384,
    seconds_per_patch=2.6e-4,
    earlier_layers=(3, 6, 9),
)
BASE = Network(
    "base",
    Dinov2(small_side=224, float_layers=(9, 10, 11, 12)),
    repository="facebook/dinov2-base",
    revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    file_size=346_345_912,
    width=768,
    seconds_per_patch=9e-4,
    earlier_layers=(3, 6, 9),
)
SIGLIP = Network(
    "siglip",
    Siglip(),
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    sha256="612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    file_size=1_500_800_904,
    width=768,
    seconds_per_patch=9e-4,
    earlier_layers=(),
    tokenizer=HubFile(
        repository="google/siglip2-base-patch16-224",
        revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        sha256="61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
        file_size=4_241_003,
        file_name="tokenizer.model",
    ),
)
NETWORKS: dict[str, Network] = {"small": SMALL, "base": BASE, "siglip": SIGLIP}


def chosen_networks(settings: Settings) -> tuple[Network, ...]:
    """Return the networks that pretrained features use with these settings. One that knows words comes first."""
    return tuple(NETWORKS[name] for name in (settings.network or "small").split("+"))


def chosen_network(settings: Settings) -> Network:
    return chosen_networks(settings)[0]
