"""What the user can say about a file, and how a reader asks when the file does not say."""

from dataclasses import dataclass
from typing import Literal

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.types import Pixels
from nbgui.core.data.table import ColumnKind

ReadAs = Literal["pictures", "table"]


@dataclass(frozen=True)
class ReadOptions:
    """The options of `nbgui train` that concern reading. Each field is named after its flag."""

    test: str | None = None
    """Another data set to test on, or "none"."""
    read_as: ReadAs | None = None
    data_var: str | None = None
    label_var: str | None = None
    shape: str | None = None
    """One picture's shape, such as "32x32x3"."""
    order: str | None = None
    """The order of the axes, slowest first, such as "nchw"."""
    encoding: str | None = None
    class_column: str | None = None
    columns: tuple[tuple[str, ColumnKind], ...] = ()
    class_names: tuple[str, ...] | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to read an ambiguous file, previewed by a few pictures or a few lines of text."""

    title: str
    options: ReadOptions
    pictures: Pixels | None = None
    text: str = ""


class AmbiguousError(NbguiError):
    """The file can be read in several ways. The message names the flag that settles it."""

    def __init__(self, message: str, readings: tuple[Reading, ...]) -> None:
        super().__init__(message)
        self.readings = readings


class NoClassesError(NbguiError):
    """A folder or an archive holds pictures, and nothing says which class any of them is in."""
