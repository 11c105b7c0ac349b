"""Writing to standard output and standard error: JSON, tables, warnings, progress, and hints at flags."""

import errno
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO, TypeVar, cast
from unicodedata import combining, east_asian_width

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.progress import SILENT, Progress, Status
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.companions import LeftOut

SOME_SKIPPED = 1
"""The exit status of a command that did its work for all but some of its inputs."""

_CLOSED = (errno.EPIPE, errno.EINVAL)  # Windows reports a closed pipe as EINVAL.
_Result = TypeVar("_Result")
_FLAGS = {"read_as": "as", "columns": "column"}
"""The options whose flags are not simply their names."""
_SWITCHES = ("lda", "calibrate", "mirror")
_MOST_VALUES = 3


class PipeClosed(Exception):
    """Raised when the program that was reading standard output has stopped, as `head` does."""


def warn(sentences: Iterable[str]) -> None:
    """Print each sentence on standard error. If that fails there is nowhere left to say so, and the work goes on."""
    for sentence in sentences:
        _to_standard_error(f"nbgui: {sentence}\n")


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def print_json_list(items: Iterable[object]) -> None:
    """Print the items as a JSON list, holding only one in memory at a time."""
    print("[", end="")
    for index, item in enumerate(items):
        print(", " * bool(index) + json.dumps(item, allow_nan=False), end="")
    print("]")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Print the rows in columns, the first aligned left and the others right."""
    texts = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    for name, *cells in texts:
        first, *gaps = (" " * (width - _width(text)) for text, width in zip((name, *cells), widths, strict=True))
        print(name + first, *(gap + cell for gap, cell in zip(gaps, cells, strict=True)), sep="  ")


def _width(text: str) -> int:
    """Return the text's width in a terminal's cells: a Chinese character takes two, and a combining accent none."""
    return sum(2 if east_asian_width(letter) in "WF" else 0 if combining(letter) else 1 for letter in text)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Yield a `Progress` that rewrites one line of standard error, if that is a terminal.

    It uses no escape codes, for Windows' sake.
    """
    width = 0

    def replace_line(text: str) -> None:
        nonlocal width
        _to_standard_error(f"\r{text:{width}}\r")
        width = len(text)

    def show(status: Status) -> None:
        replace_line(str(status) if status.fraction is None else f"{status} ({status.fraction:.0%})")

    if not (sys.stderr and sys.stderr.isatty()):
        yield SILENT
        return
    try:
        yield Progress(show)
    finally:
        replace_line("")


@contextmanager
def checked_output() -> Iterator[None]:
    """Make `print` raise `PipeClosed` or `NbguiError` when it fails, and escape what the encoding cannot hold."""
    if sys.stdout is None:  # As under pythonw, where `print` does nothing.
        yield
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with redirect_stdout(cast(TextIO, _CheckedStream(sys.stdout))) as stream:
        try:
            yield
        finally:
            stream.flush()


class _CheckedStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._checked(self._stream.write, text)

    def flush(self) -> None:
        self._checked(self._stream.flush)

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def _checked(self, act: Callable[..., _Result], *arguments: str) -> _Result:
        try:
            return act(*arguments)
        except OSError as error:
            _discard(self._stream)
            if error.errno in _CLOSED:
                raise PipeClosed from error
            raise NbguiError(f"Could not write to standard output: {error.strerror}.") from error


def _to_standard_error(text: str) -> None:
    if sys.stderr is not None:
        try:
            sys.stderr.write(text)
            sys.stderr.flush()
        except OSError:
            _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Point a failed stream at the null device, or Python's last flush would fail too and change the exit status."""
    with suppress(io.UnsupportedOperation), open(os.devnull, "wb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), stream.fileno())


def warn_of_skipped(skipped: Iterable[Skipped]) -> None:
    """Name each file that could not be used. Videos and masks have a note among the data set's."""
    warn(f"skipped {legible(each.input)}: {each.reason}" for each in skipped if not isinstance(each, LeftOut))


def with_flags(message: str | Exception) -> str:
    """Return the message, followed by the flags that would settle a refusal, or change what a note tells."""
    flags = " or ".join(flag for remedy in getattr(message, "remedies", ()) for flag in _flags(remedy))
    if not flags:
        return str(message)
    return f"{message} Use {flags}." if isinstance(message, Exception) else f"{message} To change that, use {flags}."


def _flags(remedy: Remedy) -> list[str]:
    name = _FLAGS.get(remedy.option, remedy.option).replace("_", "-")
    if remedy.option in _SWITCHES and remedy.values == ("off",):
        return [f"--no-{name}"]
    values = (value if re.fullmatch(r"[\w.,:=/-]+", value) else f'"{value}"' for value in remedy.values[:_MOST_VALUES])
    return [f"--{name} {value}" for value in values] or [f"--{name}"]
