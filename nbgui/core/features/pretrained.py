"""Features pooled from the tokens of a pretrained vision transformer, of any `EncoderFamily`."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Floats32, Pixels, State
from nbgui.core.data.pictures import Frame
from nbgui.core.features.encoder import Encoder, Tokens, load_encoder
from nbgui.core.features.family import EncoderFamily, Precision
from nbgui.core.features.networks import NETWORKS, Variant, chosen_networks
from nbgui.core.features.stage import Features, Trace, sized
from nbgui.core.features.weights import download_weights, find_weights, is_here, weights_file

PRECISION: Precision = "int8"
"""The arithmetic of new models. A saved model keeps its own."""


@dataclass(frozen=True, eq=False)
class _TokenTrace(Trace):
    """Evidence goes to each patch by its share of the means. That of the pooled token has no place in the picture."""

    patches: Floats32
    """The tokens that each mean is taken over: means × rows × columns × token width."""
    windows: Floats
    """The weight of each patch in each mean: means × rows × columns."""
    patch_size: int

    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        width, side = self.patches.shape[-1], self.patch_size
        unplaced = float(weights[:width] @ (self.values - reference)[:width])
        patches = self._shares(weights, reference).sum(axis=(0, 3))
        return np.kron(patches, np.full((side, side), side**-2.0)), {tr("The picture as a whole"): unplaced}

    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        pooled, side = np.full(self.patches.shape[-1], np.nan), self.patch_size
        return np.append(pooled, self._shares(weights, reference)[:, y // side, x // side])

    def _shares(self, weights: Floats, reference: Floats) -> Floats:
        """Return the evidence of each number of each token, in the shape of `patches`."""
        width = self.patches.shape[-1]
        weights, reference = (each[width:].reshape(-1, 1, 1, width) for each in (weights, reference))
        return self.windows[..., None] * weights * (self.patches - reference)


@dataclass(frozen=True, eq=False)
class _JoinedTrace(Trace):
    """The traces of two networks, whose features stand side by side."""

    first: Trace
    second: Trace

    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        (ours, unplaced), (theirs, more) = (trace.hand_back(*own) for trace, *own in self._parts(weights, reference))
        return ours + theirs, {title: amount + more[title] for title, amount in unplaced.items()}

    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        return np.concatenate([trace.at(*own, y, x) for trace, *own in self._parts(weights, reference)])

    def _parts(self, weights: Floats, reference: Floats) -> Iterable[tuple[Any, ...]]:
        cut = [len(self.first.values)]
        return zip((self.first, self.second), np.split(weights, cut), np.split(reference, cut), strict=True)


@dataclass(frozen=True, eq=False)
class Pretrained(Features):
    """A network's pooled token, and then the `means` of its patch tokens. Each is `token_width` numbers."""

    name = "pretrained"
    title = translatable("Pretrained network")
    cost = translatable("Far more accurate on photos than the kinds above, and slower.")
    variant: Variant
    folder: str | None
    """Where to look for the weights before the downloads."""
    partner: "Pretrained | None" = None
    """A second network, whose features follow these."""

    @classmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        families = [network.family for network in chosen_networks(settings)]
        frame = families[0].choose_frame(natural, channels, settings)
        step = math.lcm(*(family.patch_size for family in families))
        return sized(frame, channels, settings, frame.height, step) if families[1:] else frame

    @classmethod
    def seconds(cls, frame: Frame) -> float:
        return cls.seconds_with(frame, Settings())

    @classmethod
    def seconds_with(cls, frame: Frame, settings: Settings) -> float:
        networks = chosen_networks(settings)
        return frame.height * frame.width * sum(each.seconds_per_patch / each.family.patch_size**2 for each in networks)

    @classmethod
    def fit(cls, frame: Frame, sample: Callable[[int], Pixels], settings: Settings, progress: Progress) -> Self:
        folder, parts = settings.weights, []
        for network in chosen_networks(settings):
            if not folder:
                download_weights(progress, network)
            elif not is_here(folder, network):
                path, repository = weights_file(folder), network.repository
                message = (
                    tr("{path} is another network's: copy the one from {repository}.", path=path, repository=repository)
                    if path.is_file()
                    else tr("There is no {path}: copy it from {repository}.", path=path, repository=repository)
                )
                raise NbguiError(message, Remedy("weights"))
            parts.append(cls(frame, Variant(network, PRECISION, network.earlier_layers), folder))
        return replace(parts[0], partner=parts[1]) if parts[1:] else parts[0]

    def state(self) -> State:
        network = self.variant.network
        return {
            "repository": network.repository,
            "revision": network.revision,
            "sha256": network.sha256,
            "precision": self.variant.precision,
            "earlier_layers": self.variant.earlier_layers,
        } | ({"partner": self.partner.state()} if self.partner else {})

    @classmethod
    def from_state(cls, frame: Frame, settings: Settings, state: State) -> Self:
        """Restore the features. Version 1 of the model file had float32 and no earlier layers, and names neither."""
        network = {each.sha256: each for each in NETWORKS.values()}[state["sha256"]]
        precision, layers = state.get("precision", "float32"), tuple(map(int, state.get("earlier_layers", ())))
        if not network.family.accepts(frame) or precision not in get_args(Precision):
            raise ValueError("the frame or the precision is impossible")
        if list(layers) != [number for number in range(1, network.family.depth) if number in layers]:
            raise ValueError("the network has no such layers")
        partner = cls.from_state(frame, settings, state["partner"]) if "partner" in state else None
        if partner and partner.partner:
            raise ValueError("there are too many networks")
        return cls(frame, Variant(network, precision, layers), settings.weights, partner)

    @cached_property
    def networks(self) -> "tuple[Pretrained, ...]":
        """The features of each network alone."""
        return (replace(self, partner=None), self.partner) if self.partner else (self,)

    @property
    def family(self) -> EncoderFamily:
        return self.variant.network.family

    @property
    def token_width(self) -> int:
        return self.variant.network.width

    @property
    def width(self) -> int:
        return (1 + len(self.means)) * self.token_width + (self.partner.width if self.partner else 0)

    @cached_property
    def means(self) -> tuple[tuple[int, Floats], ...]:
        """The weighted means of patch tokens: for each, an index into `variant.layers` and its weights, rows × columns.

        The last layer has an even mean and one weighted toward the middle; each earlier layer has an even one.
        """
        sides = self.frame.height // self.family.patch_size, self.frame.width // self.family.patch_size
        last = len(self.variant.earlier_layers)
        bell = np.outer(*(np.sin(np.pi * (np.arange(side) + 0.5) / side) ** 3 for side in sides))
        even = np.full(sides, 1 / bell.size)
        return (last, even), (last, bell / bell.sum()), *((layer, even) for layer in range(last))

    @property
    def cache_key(self) -> bytes:
        # Without the weights, refuse at once, and not at the first picture that the cache lacks.
        find_weights(self.folder, self.variant.network)
        return self.variant.key + (self.partner.cache_key if self.partner else b"")

    def transform(self, batch: Pixels) -> Floats32:
        if self.partner:
            return np.hstack([each.transform(batch) for each in self.networks])
        return np.array([self._pool(self._encoder(pixels)) for pixels in batch], np.float32).reshape(-1, self.width)

    def trace(self, pixels: Pixels) -> Trace:
        if self.partner:
            first, second = (each.trace(pixels) for each in self.networks)
            return _JoinedTrace(np.concatenate([first.values, second.values]), first, second)
        tokens = self._encoder(pixels)
        patches = np.stack([tokens.patches[layer].reshape(*window.shape, -1) for layer, window in self.means])
        windows = np.stack([window for _, window in self.means])
        return _TokenTrace(self._pool(tokens), patches, windows, self.family.patch_size)

    def novelty_features(self, values: NDArray, pixels: Callable[[], Pixels]) -> Floats32:
        return self.embed(values)

    def embed(self, values: NDArray) -> Floats32:
        """Return each picture's pooled token, scaled to unit length."""
        token = values[:, : self.token_width].astype(np.float32)
        return token / np.linalg.norm(token, axis=1, keepdims=True)

    def describe(self, index: int) -> str:
        if self.partner:
            own, other = self.networks
            features, index = (own, index) if index < own.width else (other, index - own.width)
            return f"{features.describe(index)} ({features.variant.network.size})"
        part, number = divmod(index, self.token_width)
        if part == 0:
            return tr(self.family.pooled_description, number=number)
        if part == 1:
            return tr("Number {number} of the mean patch", number=number)
        if part == 2:
            return tr("Number {number} of the middle patches", number=number)
        layer = self.variant.earlier_layers[part - 3]
        return tr("Number {number} of the mean patch in layer {layer}", number=number, layer=layer)

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self.variant, self.folder)

    def _pool(self, tokens: Tokens) -> Floats32:
        means = (np.einsum("p,pw->w", window.ravel(), tokens.patches[layer]) for layer, window in self.means)
        return np.concatenate([tokens.pooled, *means], dtype=np.float32)
