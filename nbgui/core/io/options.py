"""The options for reading a data set, and the errors that a reader raises when a file leaves something open."""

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
LabelsFrom = Literal["folders", "table", "names", "keywords", "none"]
LONGEST_GAP = 3600


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading a data set, named as the flags of `nbgui train`.

    None means "infer it". A value that is not allowed raises `NbguiError`.

    Attributes
    ----------
    test : str, optional
        Another data set to test on, or "none" to hold nothing out and evaluate nothing.
    read_as : {"pictures", "table"}, optional
        What the rows of a file are. Its flag is `--as`.
    data_var, label_var : str, optional
        The variables of an array file that hold the samples and the labels.
    shape : str, optional
        One picture's shape, such as "32x32x3".
    order : str, optional
        The order of the axes, slowest first, such as "nchw".
    encoding : str, optional
        The encoding of a text file or of the names in a zip, such as "cp1252".
    class_column : str, optional
        The name of the column, or of the family of keywords, that holds the class.
    columns : tuple of (str, str), default ()
        Pairs of a column's name and its kind: "number", "category" or "off".
    class_names : tuple of str, optional
        New names for the classes, in order.
    seed : int, default 0
        The seed of the hold-out split.
    labels_from : {"folders", "table", "names", "keywords", "none"}, optional
        Where picture files get their classes.
    turn : {0, 90, 180, 270}, optional
        Degrees clockwise by which an array's pictures are turned, after any mirroring.
    mirror : bool, optional
        Whether an array's pictures are mirrored left to right.
    levels : str, optional
        The values that stand for black and white, such as "0:4095", in arrays and in files of more than 8 bits.
    burst_gap : float, optional
        The longest pause, in seconds, between the frames of one event: 5 unless given. With 0 there are no events.
    label_file : str, optional
        The table or the annotations to take the classes from, by its name or its path in the folder of pictures.
    class_level : int, optional
        Which level of folders holds the classes: 1 for the top ones, 2 for those inside them, and so on.
    test_folders : tuple of str, optional
        Top folders, such as camera stations, whose pictures are the test set.
    """

    test: str | None = None
    read_as: ReadAs | None = None
    data_var: str | None = None
    label_var: str | None = None
    shape: str | None = None
    order: str | None = None
    encoding: str | None = None
    class_column: str | None = None
    columns: tuple[tuple[str, ColumnKind], ...] = ()
    class_names: tuple[str, ...] | None = None
    seed: int = 0
    labels_from: LabelsFrom | None = None
    turn: int | None = None
    mirror: bool | None = None
    levels: str | None = None
    burst_gap: float | None = None
    label_file: str | None = None
    class_level: int | None = None
    test_folders: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        _check_word("read_as", self.read_as, get_args(ReadAs))
        _check_word("labels_from", self.labels_from, get_args(LabelsFrom))
        _check_word("turn", self.turn, TURNS)
        _check_word("mirror", self.mirror, (False, True))
        for kind in dict(self.columns).values():
            _check_word("columns", kind, get_args(ColumnKind))
        _check_encoding(self.encoding)
        if self.burst_gap is not None and not 0 <= self.burst_gap <= LONGEST_GAP:
            text = tr(
                "The gap within a burst is from 0 to {most} seconds, not {value}.",
                most=LONGEST_GAP,
                value=self.burst_gap,
            )
            raise NbguiError(text, Remedy("burst_gap"))
        if self.class_level is not None and self.class_level < 1:
            raise NbguiError(tr("Levels of folders count from 1."), Remedy("class_level"))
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
        """`order` with the channel axis c, which a grey picture's order may leave out; empty where it is not given."""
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
        """`levels` as numbers; None where it is not given."""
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
    """The error for a file that can be read in several ways. The window previews each of its `readings`."""

    def __init__(self, message: str, readings: tuple[Reading, ...], *remedies: Remedy) -> None:
        super().__init__(message, *remedies)
        self.readings = readings


class NoClassesError(NbguiError):
    """The error for a folder or an archive of pictures in which nothing says what class any of them is in."""
