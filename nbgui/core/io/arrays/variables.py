"""The named variables that every array format is read into, with the size limit and error handling for reading them."""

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
    """A variable that cannot be read as an array. `what` describes it, and is translated when shown."""

    what: str


NOT_PLAIN = Unusable(translatable("neither real numbers nor text"))


Variables = dict[str, NDArray | Unusable]
"""Arrays of numbers or of text, by name. A struct's field is named "struct.field"."""


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class TooLargeError(NbguiError):
    """The error for a file that would unpack to `size` bytes or more, which is past `limits.ARRAY_BYTES`."""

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
    """A reader of one file's arrays, which reports progress and checks declared sizes before anything is unpacked."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.name = name
        self.progress = progress
        self._claimed = 0

    def step(self, done: int = 0, total: int = 0) -> None:
        """Report progress, which also lets the job be cancelled."""
        self.progress.step(tr("Reading {name}", name=self.name), done, total)

    def check_size(self, size: int) -> None:
        """Raise `TooLargeError` if `size` more bytes would pass the limit."""
        if self._claimed + size > limits.ARRAY_BYTES:
            raise TooLargeError(self.name, self._claimed + size)

    def reserve(self, size: int) -> None:
        """Count `size` bytes against the limit, or raise `TooLargeError`."""
        self.check_size(size)
        self._claimed += size

    def reserve_cells(self, count: int) -> None:
        """Count `count` MATLAB cells against the limit. Each is an array, which costs memory even when empty."""
        self.reserve(count * _CELL_BYTES)

    def array(self, stream: Stream, dtype: DTypeLike, shape: Sequence[int]) -> NDArray:
        """Read the next array from the stream in chunks, in C order."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        self.reserve(size)
        raw = np.empty(size, np.uint8)
        for start in range(0, size, CHUNK_BYTES):
            if size > CHUNK_BYTES:
                self.step(start, size)
            chunk = raw[start : start + CHUNK_BYTES]
            chunk[:] = np.frombuffer(read_exactly(stream, len(chunk)), np.uint8)
        return raw.view(dtype).reshape(shape)


@contextmanager
def guarded_reader(name: str, progress: Progress) -> Iterator[ArrayReader]:
    """Yield an `ArrayReader`, and turn any error in the block, but not cancelling, into a `NbguiError` on the file."""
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
        raise damaged_error(name) from error


def damaged_error(name: str) -> NbguiError:
    return NbguiError(tr("{name} is damaged or cut short: save or download it again.", name=name))


def read_exactly(stream: Stream, size: int) -> bytes:
    data = stream.read(size)
    if len(data) != size:
        raise EOFError
    return data


def describe_variables(variables: Variables) -> str:
    """Return the first few variables with their shapes, as text for a message."""
    shown = [
        f"{name} ({tr(value.what) if isinstance(value, Unusable) else format_shape(value.shape)})"
        for name, value in list(variables.items())[:12]
    ]
    return joined(shown + ["…"] * (len(variables) > len(shown))) or tr("nothing")


def format_shape(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape)) or "1"
