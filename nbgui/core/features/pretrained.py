"""What a pretrained vision transformer, DINOv2, sees in a picture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, get_args

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Floats32, Pixels, State
from nbgui.core.data.pictures import Frame
from nbgui.core.features.encoder import Encoder, load_encoder
from nbgui.core.features.networks import LAYERS, NETWORKS, PATCH, Precision, Variant, chosen_network
from nbgui.core.features.stage import Features, Trace, longest, sized
from nbgui.core.features.weights import download_weights, weights_file, weights_ready

PRECISION: Precision = "int8"
"""Of new models. A saved model keeps its own."""
_SMALL_PICTURE = 112
_PHOTO_SIDE = 224


@dataclass(frozen=True, eq=False)
class _TokenTrace(Trace):
    patches: Floats32
    """Means × rows × columns × token width: the tokens that each mean is taken over."""
    windows: Floats
    """Means × rows × columns."""

    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        width = self.patches.shape[-1]
        unplaced = float(weights[:width] @ (self.values - reference)[:width])
        patches = self._shares(weights, reference).sum(axis=(0, 3))
        return np.kron(patches, np.full((PATCH, PATCH), PATCH**-2.0)), {tr("The picture as a whole"): unplaced}

    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        class_token = np.full(self.patches.shape[-1], np.nan)
        return np.append(class_token, self._shares(weights, reference)[:, y // PATCH, x // PATCH])

    def _shares(self, weights: Floats, reference: Floats) -> Floats:
        """In the shape of `patches`."""
        width = self.patches.shape[-1]
        weights, reference = (each[width:].reshape(-1, 1, 1, width) for each in (weights, reference))
        return self.windows[..., None] * weights * (self.patches - reference)


@dataclass(frozen=True, eq=False)
class Pretrained(Features):
    """The last layer's class token, and then the `means` of patch tokens. Each is `token_width` numbers."""

    name = "pretrained"
    title = translatable("Pretrained network")
    cost = translatable("Far more accurate on photos than the kinds above, and slower.")
    variant: Variant
    folder: str | None

    @classmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        small = natural is not None and longest(natural) <= _SMALL_PICTURE
        side = chosen_network(settings).small_side if small else _PHOTO_SIDE
        return sized(natural, channels, settings, side, step=PATCH)

    @classmethod
    def seconds(cls, frame: Frame) -> float:
        return cls.seconds_with(frame, Settings())

    @classmethod
    def seconds_with(cls, frame: Frame, settings: Settings) -> float:
        return chosen_network(settings).seconds_a_patch * frame.height * frame.width / PATCH**2

    @classmethod
    def fit(cls, frame: Frame, sample: Callable[[int], Pixels], settings: Settings, progress: Progress) -> Self:
        network, folder = chosen_network(settings), settings.weights
        if not folder:
            download_weights(progress, network)
        elif not (weights_ready(folder, network) or weights_ready(None, network)):
            path, repository = weights_file(folder), network.repository
            message = (
                tr("{path} is another network's: copy the one from {repository}.", path=path, repository=repository)
                if path.is_file()
                else tr("There is no {path}: copy it from {repository}.", path=path, repository=repository)
            )
            raise NbguiError(message, Remedy("weights"))
        return cls(frame, Variant(network, PRECISION, network.earlier_layers), folder)

    def state(self) -> State:
        network = self.variant.network
        return {
            "repository": network.repository,
            "revision": network.revision,
            "sha256": network.sha256,
            "precision": self.variant.precision,
            "earlier_layers": self.variant.earlier_layers,
        }

    @classmethod
    def from_state(cls, frame: Frame, settings: Settings, state: State) -> Self:
        """Version 1 of the model file names no precision or layers: it had floats, and the last layer alone."""
        network = {each.sha256: each for each in NETWORKS.values()}[state["sha256"]]
        precision, layers = state.get("precision", "float32"), tuple(map(int, state.get("earlier_layers", ())))
        if frame.height % PATCH or frame.width % PATCH or precision not in get_args(Precision):
            raise ValueError("the frame or the precision is impossible")
        if list(layers) != [number for number in range(1, LAYERS) if number in layers]:
            raise ValueError("the network has no such layers")
        return cls(frame, Variant(network, precision, layers), settings.weights)

    @property
    def token_width(self) -> int:
        return self.variant.network.width

    @property
    def width(self) -> int:
        return (1 + len(self.means)) * self.token_width

    @cached_property
    def means(self) -> tuple[tuple[int, Floats], ...]:
        """For each mean of patch tokens, its layer's place in `variant.layers` and its weights, rows × columns.

        The last layer has an even mean and one weighted toward the middle; each earlier layer has an even one.
        """
        sides, last = (self.frame.height // PATCH, self.frame.width // PATCH), len(self.variant.earlier_layers)
        bell = np.outer(*(np.sin(np.pi * (np.arange(side) + 0.5) / side) ** 3 for side in sides))
        even = np.full(sides, 1 / bell.size)
        return (last, even), (last, bell / bell.sum()), *((place, even) for place in range(last))

    @property
    def cache_key(self) -> bytes:
        # Without the weights, refuse at once, and not at the first picture that the cache lacks.
        load_encoder(self.variant, self.folder)
        return self.variant.key

    def transform(self, batch: Pixels) -> Floats32:
        return np.array([self._pool(self._encoder(pixels)) for pixels in batch], np.float32).reshape(-1, self.width)

    def trace(self, pixels: Pixels) -> Trace:
        layers = self._encoder(pixels)
        patches = np.stack([layers[place][1:].reshape(*window.shape, -1) for place, window in self.means])
        return _TokenTrace(self._pool(layers), patches, np.stack([window for _, window in self.means]))

    def novelty_features(self, values: NDArray, pixels: Callable[[], Pixels]) -> Floats32:
        return self.embed(values)

    def embed(self, values: NDArray) -> Floats32:
        """The direction of the class token."""
        token = values[:, : self.token_width].astype(np.float32)
        return token / np.linalg.norm(token, axis=1, keepdims=True)

    def describe(self, index: int) -> str:
        part, number = divmod(index, self.token_width)
        if part == 0:
            return tr("Number {number} of the class token", number=number)
        if part == 1:
            return tr("Number {number} of the mean patch", number=number)
        if part == 2:
            return tr("Number {number} of the middle patches", number=number)
        layer = self.variant.earlier_layers[part - 3]
        return tr("Number {number} of the mean patch in layer {layer}", number=number, layer=layer)

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self.variant, self.folder)

    def _pool(self, layers: list[Floats32]) -> Floats32:
        means = (np.einsum("p,pw->w", window.ravel(), layers[place][1:]) for place, window in self.means)
        return np.concatenate([layers[-1][0], *means], dtype=np.float32)
