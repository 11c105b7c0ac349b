"""What the user can say about a file, and how a reader asks when the file does not say."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.base.wording import joined
from nbgui.core.data.conventions import TURNS
from nbgui.core.data.levels import Levels, checked_levels
from nbgui.core.data.table import ColumnKind

ReadAs = Literal["pictures", "table"]
LabelsFrom = Literal["folders", "table", "names", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """The options of `nbgui train` that concern reading. Each field is named after its flag; None means "infer it"."""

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
    labels_from: LabelsFrom | None = None
    """Where picture files get their classes."""
    turn: int | None = None
    """Degrees clockwise by which an array's pictures are turned, after any mirroring."""
    mirror: bool | None = None
    levels: str | None = None
    """The values that stand for black and white, such as "0:4095", in arrays and in files of more than 8 bits."""

    def __post_init__(self) -> None:
        _check_word("read_as", self.read_as, get_args(ReadAs))
        _check_word("labels_from", self.labels_from, get_args(LabelsFrom))
        _check_word("turn", self.turn, TURNS)
        _check_word("mirror", self.mirror, (False, True))
        for kind in dict(self.columns).values():
            _check_word("columns", kind, get_args(ColumnKind))
        _check_encoding(self.encoding)
        _ = self.picture_shape, self.axes, self.black_and_white

    @property
    def picture_shape(self) -> tuple[int, ...]:
        """`shape` as two or three numbers; empty where it is not given."""
        if self.shape is None:
            return ()
        if not re.fullmatch(r"\s*[1-9]\d{0,8}(\s*[x×,*]\s*[1-9]\d{0,8}){1,2}\s*", str(self.shape).lower()):
            text = tr(
                "A shape is a height, a width and perhaps channels, such as 32x32x3, not {shape}.", shape=self.shape
            )
            raise NbguiError(text, Remedy("shape"))
        return tuple(map(int, re.findall(r"\d+", self.shape)))

    @property
    def axes(self) -> str:
        """`order` with c, which a grey picture's order may leave out; empty where it is not given."""
        if self.order is None:
            return ""
        order = str(self.order).lower()
        if len(set(order)) < len(order) or not {"h", "w"} <= set(order) <= set("nchw"):
            text = tr(
                "An order lists the axes n, c, h and w, slowest first, such as nchw, not {order}.", order=self.order
            )
            raise NbguiError(text, Remedy("order"))
        return order if "c" in order else re.sub("(?=[hw])", "c", order, count=1)

    @property
    def black_and_white(self) -> Levels | None:
        """`levels` as numbers."""
        if self.levels is None:
            return None
        try:
            return checked_levels(*map(float, str(self.levels).replace("−", "-").split(":")))
        except (TypeError, ValueError) as error:
            text = tr(
                "Levels are the value of black and the greater one of white, such as 0:4095, not {levels}.",
                levels=self.levels,
            )
            raise NbguiError(text, Remedy("levels")) from error


def _check_word(option: str, word: object, known: tuple[object, ...]) -> None:
    if word is not None and word not in known:
        raise NbguiError(
            tr(
                "“{option}” cannot be “{word}”: it takes {known}.",
                option=option,
                word=word,
                known=joined(map(str, known)),
            )
        )


def _check_encoding(name: str | None) -> None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        text = tr("There is no encoding called {name}: try utf-8, utf-16, cp1252 or gb18030.", name=name)
        raise NbguiError(text, Remedy("encoding")) from error


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to read an ambiguous file, previewed by a few pictures or a few lines of text."""

    title: str
    options: ReadOptions
    pictures: Pixels | None = None
    text: str = ""


class AmbiguousError(NbguiError):
    """The file can be read in several ways, each of which the window previews."""

    def __init__(self, message: str, readings: tuple[Reading, ...], *remedies: Remedy) -> None:
        super().__init__(message, *remedies)
        self.readings = readings


class NoClassesError(NbguiError):
    """A folder or an archive holds pictures, and nothing says which class any of them is in."""
