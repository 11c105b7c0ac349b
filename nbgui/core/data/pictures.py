"""Collections of pictures, read in batches at whatever size is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nbgui.core.base.settings import Fit
from nbgui.core.base.types import Pixels, Rows


@dataclass(frozen=True)
class Frame:
    """The shape that pictures are brought to, and what happens to those of other proportions.

    Attributes
    ----------
    height, width : int
        The size in pixels.
    channels : int
        1 for grey, or 3 for RGB.
    fit : {"crop", "pad"}, default "crop"
        Whether to keep a picture's middle, or all of it on a background of its edge colour.
    shape : tuple of int
        `(height, width, channels)`. It is derived, and is not an argument.
    """

    height: int
    width: int
    channels: int
    fit: Fit = "crop"

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.height, self.width, self.channels


class Pictures(ABC):
    """An immutable list of pictures. Every method is safe to call from any thread."""

    native: Frame | None = None
    """The shape of an array's pictures; None where they are files, each of its own size."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def read(self, rows: Rows, frame: Frame) -> Pixels:
        """Return those pictures, of shape (n_rows, *frame.shape). The result may be a view: do not write to it."""

    @abstractmethod
    def view(self, row: int, longest: int) -> Pixels:
        """Return one whole picture to show, in its own proportions, at most `longest` pixels on its longer side."""

    @abstractmethod
    def id(self, row: int) -> str:
        """Return an identifier of the sample that stays the same each time its data set is opened."""

    @abstractmethod
    def name(self, row: int) -> str:
        """Return what to call the sample on screen."""

    @abstractmethod
    def digest(self, row: int) -> bytes:
        """Return a hash of the sample's content."""

    def known_digest(self, row: int) -> bytes | None:
        """Return `digest` if it can be had without reading a file."""
        return None if self.path(row) else self.digest(row)

    @abstractmethod
    def decoding_key(self, row: int) -> bytes:
        """Return all that decides the sample's pixels beyond its `digest` and the frame, such as the levels."""

    @property
    def numbers(self) -> Rows:
        """Each picture's number in its array; files are simply counted from 0."""
        return np.arange(len(self))

    @property
    def selection(self) -> tuple["Pictures", Rows]:
        """The one collection that these pictures were taken from, which may be themselves, and their rows in it."""
        return self, np.arange(len(self))

    def path(self, row: int) -> Path | None:
        """Return the picture's own file, or None if it has none."""
        return None

    def take(self, rows: Rows) -> "Pictures":
        """Return those pictures as a collection that keeps their ids and names, and copies no pixels."""
        return PictureSubset([self], rows)


class PictureSubset(Pictures):
    """Chosen rows of several collections laid end to end. The first decides the native shape."""

    def __init__(self, parts: Sequence[Pictures], rows: Rows | None = None) -> None:
        starts = np.cumsum([0, *map(len, parts)])
        rows = np.arange(starts[-1]) if rows is None else np.asarray(rows, np.intp)
        self._parts = tuple(parts)
        self._part = np.searchsorted(starts, rows, side="right") - 1
        self._row = rows - starts[self._part]
        self.native = parts[0].native

    def __len__(self) -> int:
        return len(self._row)

    def read(self, rows: Rows, frame: Frame) -> Pixels:
        if len(self._parts) == 1:
            return self._parts[0].read(self._row[rows], frame)
        pixels = np.empty((len(rows), *frame.shape), np.uint8)
        for number in np.unique(self._part[rows]):
            mine = self._part[rows] == number
            pixels[mine] = self._parts[number].read(self._row[rows][mine], frame)
        return pixels

    def view(self, row: int, longest: int) -> Pixels:
        return self._owner(row).view(int(self._row[row]), longest)

    def id(self, row: int) -> str:
        return self._owner(row).id(int(self._row[row]))

    def name(self, row: int) -> str:
        return self._owner(row).name(int(self._row[row]))

    def digest(self, row: int) -> bytes:
        return self._owner(row).digest(int(self._row[row]))

    def known_digest(self, row: int) -> bytes | None:
        return self._owner(row).known_digest(int(self._row[row]))

    def decoding_key(self, row: int) -> bytes:
        return self._owner(row).decoding_key(int(self._row[row]))

    def path(self, row: int) -> Path | None:
        return self._owner(row).path(int(self._row[row]))

    @property
    def numbers(self) -> Rows:
        if self.native is None:
            return super().numbers
        starts = np.cumsum([0, *map(len, self._parts)])
        return np.concatenate([part.numbers for part in self._parts])[starts[self._part] + self._row]

    @property
    def selection(self) -> tuple[Pictures, Rows]:
        wholes, rows = zip(*(part.selection for part in self._parts), strict=True)
        if len(set(wholes)) > 1:
            return super().selection
        starts = np.cumsum([0, *map(len, self._parts)])
        return wholes[0], np.concatenate(rows)[starts[self._part] + self._row]

    def _owner(self, row: int) -> Pictures:
        return self._parts[self._part[row]]
