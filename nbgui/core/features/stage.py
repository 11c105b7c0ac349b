"""What every stage between a picture and naive Bayes must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Floats32, Pixels, Rows, State
from nbgui.core.data.pictures import Frame
from nbgui.core.features.texture import texture

Place = tuple[int, int, int, int]
"""Top, left, height and width in the frame."""

_EMBEDDING_WIDTH = 512


class Stage(ABC):
    """Makes `width` numbers for each picture, and can say what each of them is."""

    name: ClassVar[str]
    title: ClassVar[str]

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def transform(self, batch: NDArray) -> NDArray:
        """N × `width` values, from N outputs of the stage before or from N pictures."""

    @abstractmethod
    def describe(self, index: int) -> str: ...

    def draw(self, index: int) -> Pixels | None:
        """A small picture of what the value responds to."""
        return None

    def place(self, index: int) -> Place | None:
        return None

    def state(self) -> State:
        """What was learnt."""
        return {}


@dataclass(frozen=True, eq=False)
class Trace(ABC):
    """One picture's features, with where in the picture each came from.

    Feature j's evidence is `weights[j] * (values[j] - reference[j])`.
    """

    values: NDArray

    @abstractmethod
    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        """All the features' evidence: a map over the frame, and by name whatever has no place in it."""

    @abstractmethod
    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        """In proportion to each feature's evidence at one pixel; NaN for a feature that is not measured there."""


@dataclass(frozen=True, eq=False)
class Features(Stage):
    """A first stage. It reads pictures in `frame` and never sees their classes."""

    cost: ClassVar[str]
    """A short sentence on its accuracy and speed. Like `title`, it is English until it is passed to `tr`."""
    frame: Frame

    @classmethod
    @abstractmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        """`natural` is the shape that an array's pictures or a folder's thumbnails share, and None for photos."""

    @classmethod
    @abstractmethod
    def seconds(cls, frame: Frame) -> float:
        """Roughly what one picture takes on one core."""

    @classmethod
    def seconds_with(cls, frame: Frame, settings: Settings) -> float:
        """As `seconds`, for a kind whose cost depends on the settings."""
        return cls.seconds(frame)

    @classmethod
    def fit(cls, frame: Frame, sample: Callable[[int], Pixels], settings: Settings, progress: Progress) -> Self:
        """`sample(n)` reads up to n training pictures."""
        return cls(frame)

    @classmethod
    def from_state(cls, frame: Frame, settings: Settings, state: State) -> Self:
        return cls(frame)

    @abstractmethod
    def trace(self, pixels: Pixels) -> Trace:
        """`transform` for one picture, keeping what evidence needs."""

    @property
    def cache_key(self) -> bytes | None:
        """All that decides the values beyond the picture and the frame; None where they are not worth keeping."""
        return None

    @property
    def shared_weight_groups(self) -> tuple[Rows, ...]:
        """Ways for LDA to give several features one weight, such as mirror images. Each is groups × members."""
        return ()

    def novelty_features(self, values: NDArray, pixels: Callable[[], Pixels]) -> Floats32:
        """A few numbers for each of these pictures, in which unfamiliar ones lie far from every class."""
        return texture(pixels())

    def embed(self, values: NDArray) -> Floats32:
        """Shorter rows at nearly the same distances from each other: a count sketch, if any shortening is needed."""
        if self.width <= _EMBEDDING_WIDTH:
            return values.astype(np.float32)
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), self.width)
        signed = np.pad(values * signs, ((0, 0), (0, -self.width % _EMBEDDING_WIDTH)))
        return signed.reshape(len(values), -1, _EMBEDDING_WIDTH).sum(axis=1)


def sized(natural: Frame | None, channels: int, settings: Settings, side: int, step: int = 1, least: int = 1) -> Frame:
    """The natural proportions or else a square, `settings.size` or else `side` long, in whole `step`s."""
    shape = np.array(natural.shape[:2] if natural else (1, 1))
    height, width = np.maximum(np.rint(shape * (settings.size or side) / shape.max() / step) * step, max(step, least))
    return Frame(int(height), int(width), channels, settings.fit)


def longest(natural: Frame) -> int:
    return max(natural.height, natural.width)
