"""What a pretrained vision transformer, DINOv2-small, sees in a picture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Floats32, Pixels, State
from nbgui.core.data.pictures import Frame
from nbgui.core.features import weights
from nbgui.core.features.dinov2 import PATCH, WIDTH, Network
from nbgui.core.features.stage import Features, Trace, longest, sized

_PARTS = ("the class token", "the mean patch", "the middle patches")
_SMALL_SIDE, _PHOTO_SIDE = 112, 224
_VERSION = b"1"


@dataclass(frozen=True, eq=False)
class _TokenTrace(Trace):
    patches: Floats32
    """Rows × columns × WIDTH."""
    windows: Floats

    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        unplaced = float(weights[:WIDTH] @ (self.values - reference)[:WIDTH])
        patches = self._shares(weights, reference).sum(axis=(0, 3))
        return np.kron(patches, np.full((PATCH, PATCH), PATCH**-2.0)), {"The picture as a whole": unplaced}

    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        return np.append(np.full(WIDTH, np.nan), self._shares(weights, reference)[:, y // PATCH, x // PATCH])

    def _shares(self, weights: Floats, reference: Floats) -> Floats:
        """Windows × rows × columns × WIDTH."""
        weights, reference = (each[WIDTH:].reshape(-1, 1, 1, WIDTH) for each in (weights, reference))
        return self.windows[..., None] * weights * (self.patches - reference)


@dataclass(frozen=True, eq=False)
class Pretrained(Features):
    """The last layer's class token, the mean of its patch tokens, and their mean weighted toward the middle."""

    name = "pretrained"
    title = "Pretrained network"
    cost = f"By far the most accurate on photos; {weights.WEIGHTS_MEGABYTES} MB to download, about 10 photos a second"
    folder: str | None

    @classmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        small = natural is not None and longest(natural) <= _SMALL_SIDE
        return sized(natural, channels, settings, _SMALL_SIDE if small else _PHOTO_SIDE, step=PATCH)

    @classmethod
    def seconds(cls, frame: Frame) -> float:
        return 7e-4 * frame.height * frame.width / PATCH**2

    @classmethod
    def fit(cls, frame: Frame, sample: Callable[[int], Pixels], settings: Settings, progress: Progress) -> Self:
        if not settings.weights:
            weights.download_weights(progress)
        elif not (weights.weights_ready(settings.weights) or weights.weights_ready()):
            raise NbguiError(
                f"There is no {weights.weights_file(settings.weights)}: copy it from {weights.REPOSITORY}."
            )
        return cls(frame, settings.weights)

    def state(self) -> State:
        return {"repository": weights.REPOSITORY, "revision": weights.REVISION, "sha256": weights.SHA256}

    @classmethod
    def from_state(cls, frame: Frame, settings: Settings, state: State) -> Self:
        if state["sha256"] != weights.SHA256 or frame.height % PATCH or frame.width % PATCH:
            raise ValueError("the model was trained with other weights")
        return cls(frame, settings.weights)

    @property
    def width(self) -> int:
        return len(_PARTS) * WIDTH

    @property
    def cache_key(self) -> bytes:
        # Without the weights, refuse at once, and not at the first picture that the cache lacks.
        weights.load_network(self.folder)
        return weights.SHA256.encode() + _VERSION

    def transform(self, batch: Pixels) -> Floats32:
        return self._pool(self._network(batch))

    def trace(self, pixels: Pixels) -> Trace:
        tokens = self._network(pixels[None])
        return _TokenTrace(self._pool(tokens)[0], tokens[0, 1:].reshape(*self._windows.shape[1:], WIDTH), self._windows)

    def novelty_features(self, values: NDArray, pixels: Callable[[], Pixels]) -> Floats32:
        return self.embed(values)

    def embed(self, values: NDArray) -> Floats32:
        """The direction of the class token."""
        token = values[:, :WIDTH].astype(np.float32)
        return token / np.linalg.norm(token, axis=1, keepdims=True)

    def describe(self, index: int) -> str:
        return f"Number {index % WIDTH} of {_PARTS[index // WIDTH]}"

    @cached_property
    def _network(self) -> Network:
        return weights.load_network(self.folder)

    @cached_property
    def _windows(self) -> Floats:
        """Two sets of weights over the patches, each adding up to 1: even, and a bell."""
        sides = self.frame.height // PATCH, self.frame.width // PATCH
        bell = np.outer(*(np.sin(np.pi * (np.arange(side) + 0.5) / side) ** 3 for side in sides))
        return np.stack([np.full(sides, 1 / bell.size), bell / bell.sum()])

    def _pool(self, tokens: Floats32) -> Floats32:
        means = self._windows.reshape(len(self._windows), -1) @ tokens[:, 1:]
        return np.concatenate([tokens[:, :1], means], axis=1, dtype=np.float32).reshape(len(tokens), self.width)
