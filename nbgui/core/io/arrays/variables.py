"""What every array format is read into, and the guard under which it is read."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import joined

CHUNK_BYTES = 2**20
_CELL_BYTES = 1024


@dataclass(frozen=True)
class Unusable:
    """A variable that is neither numbers nor text. `what` says what it is, in English until it is shown."""

    what: str


NOT_PLAIN = Unusable(translatable("neither real numbers nor text"))


Variables = dict[str, NDArray | Unusable]
"""Arrays of numbers or of text, by name. A struct's field is named "struct.field"."""


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class TooLarge(NbguiError):
    def __init__(self, name: str, size: int) -> None:
        text = tr(
            "{name} is too large: it would unpack to {size:,.1f} GiB or more, and the limit is {limit:g} GiB.",
            name=name,
            size=size / 2**30,
            limit=limits.ARRAY_BYTES / 2**30,
        )
        super().__init__(text)
        self.size = size


class ArrayReader:
    """Reads one file's arrays in chunks, and refuses by their declared sizes before anything is unpacked."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.name = name
        self.progress = progress
        self._claimed = 0

    def step(self, done: int = 0, total: int = 0) -> None:
        self.progress.step(tr("Reading {name}", name=self.name), done, total)

    def check(self, size: int) -> None:
        """Refuse unless that many more bytes are within the limit."""
        if self._claimed + size > limits.ARRAY_BYTES:
            raise TooLarge(self.name, self._claimed + size)

    def claim(self, size: int) -> None:
        self.check(size)
        self._claimed += size

    def claim_cells(self, count: int) -> None:
        """Each cell is an array of its own, which costs memory even when empty."""
        self.claim(count * _CELL_BYTES)

    def array(self, stream: Stream, dtype: DTypeLike, shape: Sequence[int]) -> NDArray:
        """The next array in the stream, last axis fastest."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        self.claim(size)
        raw = np.empty(size, np.uint8)
        for start in range(0, size, CHUNK_BYTES):
            if size > CHUNK_BYTES:
                self.step(start, size)
            chunk = raw[start : start + CHUNK_BYTES]
            chunk[:] = np.frombuffer(exactly(stream, len(chunk)), np.uint8)
        return raw.view(dtype).reshape(shape)


@contextmanager
def reading(name: str, progress: Progress) -> Iterator[ArrayReader]:
    """Whatever goes wrong while a format is parsed becomes one sentence about the file."""
    reader = ArrayReader(name, progress)
    reader.step()
    try:
        yield reader
    except (NbguiError, Cancelled):
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise NbguiError(tr("Cannot open {name}: {reason}.", name=name, reason=error.strerror)) from error
    except MemoryError as error:
        raise NbguiError(tr("There is not enough memory to read {name}.", name=name)) from error
    except Exception as error:  # Damage can trip any step of any parser.
        raise damaged(name) from error


def damaged(name: str) -> NbguiError:
    return NbguiError(tr("{name} is damaged or cut short: save or download it again.", name=name))


def exactly(stream: Stream, size: int) -> bytes:
    data = stream.read(size)
    if len(data) != size:
        raise EOFError
    return data


def describe(variables: Variables) -> str:
    """The variables, listed for a message."""
    shown = [
        f"{name} ({tr(value.what) if isinstance(value, Unusable) else dimensions(value.shape)})"
        for name, value in list(variables.items())[:12]
    ]
    return joined(shown + ["…"] * (len(variables) > len(shown))) or tr("nothing")


def dimensions(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape)) or "1"
