"""The interfaces of the stages between a picture and naive Bayes, and of the traces that explain them."""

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
"""A rectangle in the frame: top, left, height and width, in pixels."""

_EMBEDDING_WIDTH = 512


class Stage(ABC):
    """A transformer that makes `width` numbers for each picture, and can say what each of them is."""

    name: ClassVar[str]
    title: ClassVar[str]

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def transform(self, batch: NDArray) -> NDArray:
        """Return values of shape (n, width), from n pictures or from the n rows of the stage before."""

    @abstractmethod
    def describe(self, index: int) -> str:
        """Return the translated name of one feature."""

    def draw(self, index: int) -> Pixels | None:
        """Return a small picture of what one feature responds to, or None if it has none."""
        return None

    def place(self, index: int) -> Place | None:
        """Return the part of the frame where one feature is measured, or None if it has no place."""
        return None

    def state(self) -> State:
        """Return the fitted parameters, as saved in the model file."""
        return {}


@dataclass(frozen=True, eq=False)
class Trace(ABC):
    """One picture's features, with what is needed to attribute their evidence to its pixels.

    Feature j's evidence is `weights[j] * (values[j] - reference[j])`.

    Attributes
    ----------
    values : array of shape (n_features,)
        The picture's row of `Features.transform`.
    """

    values: NDArray

    @abstractmethod
    def hand_back(self, weights: Floats, reference: Floats) -> tuple[Floats, dict[str, float]]:
        """Attribute the evidence of all the features to the pixels.

        Parameters
        ----------
        weights, reference : float arrays of shape (n_features,)
            The log-odds that each feature adds for each unit, and the values at which it adds none.

        Returns
        -------
        evidence : float array of shape (height, width)
            Each pixel's share.
        unplaced : dict of str to float
            By translated title, any evidence that has no place. With the map, it adds up to all the evidence.
        """

    @abstractmethod
    def at(self, weights: Floats, reference: Floats, y: int, x: int) -> Floats:
        """Return each feature's evidence at one pixel, up to a common factor.

        Parameters
        ----------
        weights, reference : float arrays of shape (n_features,)
            As for `hand_back`.
        y, x : int
            The pixel's row and column in the frame.

        Returns
        -------
        float array of shape (n_features,)
            NaN for a feature that is not measured there.
        """


@dataclass(frozen=True, eq=False)
class Features(Stage):
    """The base class of feature extractors: the first stage, which reads pictures and never sees their classes.

    A subclass defines `name`, `title`, `cost`, `choose_frame`, `seconds`, `width`, `transform`, `trace` and `describe`.

    Attributes
    ----------
    name : str
        The kind's key in `KINDS`, in `Settings.features` and in model files.
    title, cost : str
        Its name on screen, and a short sentence on its accuracy and speed. Both are English until passed to
        `tr`.
    frame : Frame
        The shape of the pictures that it reads.
    width : int
        The number of features.
    """

    cost: ClassVar[str]
    frame: Frame

    @classmethod
    @abstractmethod
    def choose_frame(cls, natural: Frame | None, channels: int, settings: Settings) -> Frame:
        """Choose the shape that a new model brings its pictures to.

        Parameters
        ----------
        natural : Frame or None
            The shape that an array's pictures or a folder's thumbnails share; None for photos.
        channels : {1, 3}
            Grey or colour.
        settings : Settings
            Its `size` and `fit` are the user's wishes.

        Returns
        -------
        Frame
            Usually made by `sized`.
        """

    @classmethod
    @abstractmethod
    def seconds(cls, frame: Frame) -> float:
        """Return the rough time that one picture takes on one core."""

    @classmethod
    def seconds_with(cls, frame: Frame, settings: Settings) -> float:
        """Return `seconds` under these settings. A kind whose cost depends on them overrides this."""
        return cls.seconds(frame)

    @classmethod
    def fit(cls, frame: Frame, sample: Callable[[int], Pixels], settings: Settings, progress: Progress) -> Self:
        """Make the extractor, learning whatever it needs from unlabelled pictures.

        Parameters
        ----------
        frame : Frame
            The result of `choose_frame`.
        sample : callable
            `sample(n)` reads up to n training pictures, as uint8 of shape (n, height, width, channels).
        settings : Settings
            The training settings, with the `seed`.
        progress : Progress
            Takes reports, and raises if the user cancels.

        Returns
        -------
        Features
            The fitted extractor.
        """
        return cls(frame)

    @classmethod
    def from_state(cls, frame: Frame, settings: Settings, state: State) -> Self:
        """Rebuild a saved extractor from its frame, the model's settings and the result of `state`."""
        return cls(frame)

    @abstractmethod
    def trace(self, pixels: Pixels) -> Trace:
        """Return the features of one picture, of shape (height, width, channels), as a `Trace`."""

    @property
    def cache_key(self) -> bytes | None:
        """Everything but the picture and the frame that decides the values; None if they are not worth caching."""
        return None

    @property
    def shared_weight_groups(self) -> tuple[Rows, ...]:
        """The ways in which LDA may tie features, such as mirror images, to one weight. Each is groups × members."""
        return ()

    def novelty_features(self, values: NDArray, pixels: Callable[[], Pixels]) -> Floats32:
        """Return a few numbers for each row of `values`, in which unfamiliar pictures lie far from every class.

        `pixels()` gives the same pictures, for a kind that needs them.
        """
        return texture(pixels())

    def embed(self, values: NDArray) -> Floats32:
        """Return shorter rows at nearly the same distances from each other: a count sketch, if they are long."""
        if self.width <= _EMBEDDING_WIDTH:
            return values.astype(np.float32)
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), self.width)
        signed = np.pad(values * signs, ((0, 0), (0, -self.width % _EMBEDDING_WIDTH)))
        return signed.reshape(len(values), -1, _EMBEDDING_WIDTH).sum(axis=1)


def sized(natural: Frame | None, channels: int, settings: Settings, side: int, step: int = 1, least: int = 1) -> Frame:
    """Return a frame in the pictures' own proportions, for `Features.choose_frame`.

    Parameters
    ----------
    natural : Frame or None
        The shape that the pictures share. None gives a square.
    channels : {1, 3}
        Grey or colour.
    settings : Settings
        Gives the frame's `fit`. Its `size`, if set, takes the place of `side`.
    side : int
        The default length of the longer side, in pixels.
    step : int, default 1
        Both sides are rounded to a multiple of this, and are at least one step.
    least : int, default 1
        The shortest side allowed.

    Returns
    -------
    Frame
        The shape that pictures are brought to.
    """
    shape = np.array(natural.shape[:2] if natural else (1, 1))
    height, width = np.maximum(np.rint(shape * (settings.size or side) / shape.max() / step) * step, max(step, least))
    return Frame(int(height), int(width), channels, settings.fit)


def longest(natural: Frame) -> int:
    """Return the length of the frame's longer side."""
    return max(natural.height, natural.width)
