"""Whitened patches matched against a learnt dictionary, then pooled (Coates, Lee and Ng, 2011)."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.threads import in_threads
from nbgui.core.base.types import Floats32, Pixels, Rows, State
from nbgui.core.data.pictures import Frame
from nbgui.core.features.pooling import Layer, PooledFeatures, brightness, resample, shrunk
from nbgui.core.features.tones import tone_layers

_SIDE = 5
_GRID = 3
_ORIENTATIONS = 8
_THRESHOLD = 0.5
_WHITENING_FLOOR = 0.1
_SAMPLED_PICTURES = 128
_SAMPLED_PATCHES = 30_000
_ROUNDS = 10
_LAYOUT_SIDE = 8
_THUMBNAIL_AREA = 40 * 40
_VERSION = b"2"
"""Part of the cache's key. Raise it when the values, or the way that they are stored, change."""
_TASK = translatable("Learning a dictionary of patches")
_PATCH_NAMES = {
    (False, 1): translatable("Grey patch {number}"),
    (False, 3): translatable("Colour patch {number}"),
    (True, 1): translatable("Large grey patch {number}"),
    (True, 3): translatable("Large colour patch {number}"),
}
"""The name of a dictionary's measures, by whether the picture is shrunk first and by the patch's channels."""


def _orientations(patches: NDArray) -> NDArray:
    """Return K × side × side × channels patches in all eight rotations and reflections, as a new second axis."""
    ways = [
        way[:, ::down, ::right] for way in (patches, patches.swapaxes(1, 2)) for down in (1, -1) for right in (1, -1)
    ]
    return np.stack(ways, axis=1)


def _patches(planes: Floats32, channels: int) -> Floats32:
    """Return a view of the patch around each position: N × h × w × side × (side × channels)."""
    if channels == 1:
        planes = brightness(planes)[..., None]
    padded = np.pad(planes, ((0, 0), (_SIDE // 2,) * 2, (_SIDE // 2,) * 2, (0, 0)), "reflect")
    lines = padded.reshape(*padded.shape[:2], -1)
    return sliding_window_view(lines, (_SIDE, _SIDE * channels), axis=(1, 2))[:, :, ::channels]


def _normalised(patches: Floats32, faint: float) -> Floats32:
    """Return flat patches with their mean removed, and at unit variance wherever that is well above `faint`."""
    width = patches.shape[-1]
    centred = patches - (patches @ np.full(width, 1 / width, np.float32))[..., None]
    centred *= (np.vecdot(centred, centred)[..., None] / width + faint) ** -0.5
    return centred


@dataclass(frozen=True, eq=False)
class Dictionary(Layer):
    """A layer of learnt filters: how well each patch matches each shape in all eight orientations, then negated."""

    shapes: Floats32
    """The dictionary's atoms, K × side × side × channels, with the whitening folded in."""
    faint: float
    """What is added to a patch's variance before normalising, so that noise is not magnified."""
    layout: NDArray
    """Each measure's mean over the sampled training pictures, on a coarse grid: rows × columns × depth."""

    @classmethod
    def learn(cls, pixels: Pixels, shrink: int, channels: int, count: int, seed: int, progress: Progress) -> Self:
        """Learn `count` shapes by spherical k-means, in which a patch may match in any orientation and either sign."""
        random = np.random.default_rng(seed)
        everywhere = _patches(shrunk(pixels, shrink), channels)
        sampled = int(np.clip(math.prod(everywhere.shape[:3]), count, _SAMPLED_PATCHES))
        places = tuple(random.integers(side, size=sampled) for side in everywhere.shape[:3])
        patches = everywhere[places].reshape(sampled, -1)
        faint = float(np.median(patches.var(axis=1))) / 4 + 1
        patches = _normalised(patches, faint)

        turns = _orientations(np.arange(patches.shape[1]).reshape(1, _SIDE, _SIDE, channels)).reshape(_ORIENTATIONS, -1)
        scatter = patches.T @ patches / len(patches)
        spectrum, basis = np.linalg.eigh(np.mean([scatter[np.ix_(turn, turn)] for turn in turns], axis=0))
        whitening = (basis / np.sqrt(spectrum + _WHITENING_FLOOR)) @ basis.T
        patches = patches @ whitening

        shapes = patches[:count] + 0.01 * random.standard_normal(patches[:count].shape, np.float32)
        for _ in range(_ROUNDS):
            progress.check()
            shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
            shapes += _cluster_sums(patches, shapes, turns)
        shapes = shapes / np.linalg.norm(shapes, axis=1, keepdims=True) @ whitening
        learnt = cls(shrink, _GRID, shapes.reshape(count, _SIDE, _SIDE, channels), faint, np.empty(0))

        total = np.zeros((_LAYOUT_SIDE, _LAYOUT_SIDE, learnt.depth))
        for maps in learnt.maps(pixels):
            progress.check()
            total += resample(maps, _LAYOUT_SIDE, _LAYOUT_SIDE).sum(axis=0)
        return replace(learnt, layout=(total / len(pixels)).astype(np.float16))

    @cached_property
    def _filters(self) -> Floats32:
        return _orientations(self.shapes).reshape(self.depth // 2, -1).T.copy()

    @property
    def depth(self) -> int:
        return 2 * _ORIENTATIONS * len(self.shapes)

    def measure(self, planes: Floats32) -> Floats32:
        count, height, width, _ = planes.shape
        patches = _patches(planes, self.shapes.shape[3]).reshape(count, height * width, -1)
        matches = _normalised(patches, self.faint) @ self._filters
        amounts = np.empty((count, height * width, 2, self.depth // 2), np.float32)
        np.subtract(matches, _THRESHOLD, out=amounts[:, :, 0])
        np.subtract(-_THRESHOLD, matches, out=amounts[:, :, 1])
        return np.maximum(amounts, np.zeros(self.depth // 2, np.float32), out=amounts).reshape(count, height, width, -1)

    def turned(self) -> tuple[Rows, Rows]:
        ways = _orientations(np.arange(4).reshape(1, 2, 2, 1))[0]
        starts = np.arange(0, self.depth, _ORIENTATIONS)[:, None]
        mirror, swap = (
            (starts + (turned[:, None] == ways).all(axis=(2, 3, 4)).argmax(axis=1)).ravel()
            for turned in (ways[:, :, ::-1], ways.swapaxes(1, 2))
        )
        return mirror, swap

    def usual(self) -> Floats32:
        return self.layout.astype(np.float32) + 1e-4

    def describe(self, measure: int) -> str:
        return tr(_PATCH_NAMES[self.shrink > 1, self.shapes.shape[3]], number=measure + 1)

    def draw(self, measure: int) -> Pixels:
        negative, column = divmod(measure, self.depth // 2)
        patch = self._filters[:, column].reshape(self.shapes.shape[1:])
        patch = (patch - patch.mean()) * (-1 if negative else 1)
        return (128 + 127 * patch / (np.abs(patch).max() + 1e-9)).astype(np.uint8)


def _cluster_sums(patches: Floats32, shapes: Floats32, turns: Rows) -> Floats32:
    """Return for each shape the sum of the patches that match it best, turned its way up and weighted by the match."""
    filters = shapes[:, turns].reshape(-1, shapes.shape[1])
    sums = np.zeros_like(filters)
    for block in np.array_split(patches, 32):
        matches = block @ filters.T
        best = np.abs(matches).argmax(axis=1)[:, None]
        sums += np.where(np.arange(len(filters)) == best, matches, 0).T @ block
    turned_back = np.take_along_axis(sums.reshape(len(shapes), _ORIENTATIONS, -1), turns.argsort()[None], axis=2)
    return turned_back.sum(axis=1)


@dataclass(frozen=True, eq=False)
class Patches(PooledFeatures):
    """Dictionaries of grey, colour and large patches, and the tones that normalising a patch throws away."""

    name = "patches"
    title = translatable("Learnt patches")
    cost = translatable("The most accurate that needs no download.")
    dtype = np.float16
    dictionaries: tuple[Dictionary, ...]

    @classmethod
    def seconds(cls, frame: Frame) -> float:
        return 4e-3

    @classmethod
    def fit(cls, frame: Frame, sample: Callable[[int], Pixels], settings: Settings, progress: Progress) -> Self:
        pixels = sample(_SAMPLED_PICTURES)

        def learn(sizes: tuple[int, int, int]) -> Dictionary:
            return Dictionary.learn(pixels, *sizes, settings.seed, progress)

        return cls(
            frame, tuple(learnt for _, learnt in in_threads(learn, _dictionary_sizes(frame), progress, tr(_TASK)))
        )

    def state(self) -> State:
        fields = ("shrink", "shapes", "faint", "layout")
        return {"dictionaries": [{name: getattr(each, name) for name in fields} for each in self.dictionaries]}

    @classmethod
    def from_state(cls, frame: Frame, settings: Settings, state: State) -> Self:
        dictionaries = tuple(
            Dictionary(each["shrink"], _GRID, np.asarray(each["shapes"], np.float32), each["faint"], each["layout"])
            for each in state["dictionaries"]
        )
        for each in dictionaries:
            if each.shapes.shape[1:] not in ((_SIDE, _SIDE, 1), (_SIDE, _SIDE, frame.channels)):
                raise ValueError("a dictionary does not fit the frame")
            if np.shape(each.layout)[2:] != (each.depth,) or not (each.shrink >= 1 and each.faint > 0):
                raise ValueError("a dictionary's parts do not fit together")
        return cls(frame, dictionaries)

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        return *self.dictionaries, *tone_layers(self.frame.channels, _GRID)

    @cached_property
    def cache_key(self) -> bytes:
        parts = (each.shapes.tobytes() + repr((each.shrink, each.faint)).encode() for each in self.dictionaries)
        return hashlib.sha256(_VERSION + b"".join(parts)).digest()


def _dictionary_sizes(frame: Frame) -> list[tuple[int, int, int]]:
    """Return each dictionary's shrink, channels and number of shapes. More positions leave room for fewer shapes."""
    small = frame.height * frame.width <= _THUMBNAIL_AREA
    if frame.channels == 1:
        return [(1, 1, 40), (2, 1, 24)] if small else [(1, 1, 20), (2, 1, 20)]
    return [(1, 1, 24), (1, 3, 52), (2, 3, 32)] if small else [(1, 1, 16), (2, 3, 28)]
