"""The argument parser, the flags that commands share, and their conversion to settings, options, models and paths."""

import argparse
import csv
import glob
import os
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, NoReturn, TypeAlias, get_args

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import TEXTBOOK, Fit, LikelihoodName, NetworkSize, Priors, Settings, Variance
from nbgui.core.base.wording import legible
from nbgui.core.data.conventions import TURNS
from nbgui.core.data.table import ColumnKind
from nbgui.core.features import KINDS
from nbgui.core.io.model_file import load_model
from nbgui.core.io.options import LabelsFrom, ReadAs, ReadOptions
from nbgui.core.models.model import Model
from nbgui.core.project.opening import is_project

_SWITCH = argparse.BooleanOptionalAction
_SHELL_EXPANDS_WILDCARDS = os.name != "nt"


class Parser(argparse.ArgumentParser):
    """An argument parser that raises `NbguiError` where argparse would print its usage and exit."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # A later flag must not break a script's abbreviation.

    def error(self, message: str) -> NoReturn:
        raise NbguiError(f"{message} (see {self.prog} --help)")


Subparsers: TypeAlias = "argparse._SubParsersAction[Parser]"


def add_command(
    subparsers: Subparsers, name: str, run: Callable[[argparse.Namespace], int], purpose: str, *, json: bool = False
) -> Parser:
    """Add a command, and return its parser. `run` carries it out and returns the exit status."""
    parser = subparsers.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
    parser.set_defaults(run=run)
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
    return parser


def add_training_options(parser: argparse.ArgumentParser) -> None:
    """Add every flag that `settings_of` and `options_of` read."""
    parser.add_argument("--test", metavar="DATA", help="the test set, or none to train on everything")
    add_weights(parser)
    _add_settings(parser)
    add_labelling(parser)
    add_reading(parser)


def add_weights(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", metavar="FOLDER", help="pretrained weights, in place of the download")


def settings_of(arguments: argparse.Namespace, defaults: Settings = Settings()) -> Settings:
    """Return the settings that the flags give. A flag overrides the preset, and the preset replaces `defaults`."""
    start, given = TEXTBOOK if getattr(arguments, "preset", None) else defaults, _given(arguments, Settings)
    if "network" in given:
        given.setdefault("features", "pretrained")
    elif given.get("features", "pretrained") != "pretrained":
        given["network"] = None
    return replace(start, **given)


def options_of(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**_given(arguments, ReadOptions))


def model_of(name: str, weights: str | None) -> Model:
    """Load the model in that file. A project, which is easily given in its place, is refused with its own message."""
    if is_project(name):
        raise NbguiError(f"{name} is a project, not a model: save one with nbgui train {name} --out FILE.nbmodel")
    return load_model(name, weights)


def expand_wildcards(names: Iterable[str]) -> list[str]:
    """Expand `*` and `?` where the shell leaves that to the program. A pattern that matches nothing stays."""
    if _SHELL_EXPANDS_WILDCARDS:
        return list(names)
    return [match for name in names for match in _matches(name) or [name]]


def _matches(pattern: str) -> list[str]:
    """Return the paths that match a pattern. Brackets are literal, for they are plain characters in a Windows name."""
    return sorted(glob.glob(pattern.replace("[", "[[]"))) if {"*", "?"} & set(pattern) else []  # noqa: PTH207


def _given(arguments: argparse.Namespace, kind: type) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(kind)}
    return {name: tuple(each) if isinstance(each, list) else each for name, each in values.items() if each is not None}


def _add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add("--preset", choices=["textbook"], help="the rule as it is taught: pixels, unbiased, equal priors")
    add("--features", choices=["auto", *KINDS], help="pretrained downloads its weights once")
    add("--network", choices=get_args(NetworkSize), help="the pretrained network (small); siglip also knows words")
    add("--likelihood", choices=get_args(LikelihoodName), help="bells, or kernel densities that follow the data")
    add("--lda", action=_SWITCH, help="project onto the axes that separate the classes")
    add("--variance", choices=get_args(Variance), help="over n, over n-1, or shrunk toward the pooled variance")
    add("--priors", choices=get_args(Priors), help="from the counts, or the same for all")
    add("--min-std", type=float, metavar="X", help="the smallest standard deviation")
    add("--alpha", type=float, metavar="X", help="smoothing of categories (1); 0 is allowed")
    add("--calibrate", action=_SWITCH, help="make the confidence honest; never changes a label")
    add("--size", type=int, metavar="PIXELS", help="the longer side at which pictures are worked on")
    add("--fit", choices=get_args(Fit), help="for pictures of other proportions (crop)")
    add("--seed", type=_seed, metavar="N", help="for the split and all else that is random (0)")


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"a seed is a whole number from 0, not {text}")
    return int(text)


def add_labelling(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("classes and columns").add_argument
    add("--labels-from", choices=get_args(LabelsFrom), help="where picture files get their classes")
    add("--class-column", type=legible, metavar="NAME", help="a table's class column (the last), or a keyword family")
    add("--label-file", type=legible, metavar="NAME", help="the table or annotations beside the pictures to use")
    add("--class-level", type=int, metavar="N", help="the level of folders that holds the classes, from 1 at the top")
    add("--test-folders", type=_names, metavar="A,B,...", help="test on these top folders, such as whole sites")
    add("--burst-gap", type=float, metavar="SECONDS", help="the longest pause within one event (5); 0 for no events")
    add("--column", dest="columns", type=_column, action="append", metavar="NAME=KIND", help="number, category or off")
    add("--label-var", metavar="NAME", help="the variable that holds the labels")
    add("--class-names", type=_names, metavar="A,B,...", help="rename the classes, in order")


def add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("where a file is ambiguous").add_argument
    add("--as", dest="read_as", choices=get_args(ReadAs), help="what an array's rows are")
    add("--data-var", metavar="NAME", help="the variable that holds the samples")
    add("--shape", metavar="HxWxC", help="one picture's shape, such as 32x32x3")
    add("--order", metavar="AXES", help="the axes, slowest first, such as nchw")
    add("--turn", type=int, choices=TURNS, help="turn an array's pictures clockwise, after any mirroring")
    add("--mirror", action=argparse.BooleanOptionalAction, help="mirror an array's pictures left to right")
    add("--levels", metavar="BLACK:WHITE", help="the values of black and white, such as 0:4095")
    add("--encoding", metavar="NAME", help="the encoding of a text table or a zip's names, such as cp1252")


def _column(text: str) -> tuple[str, str]:
    name, _, kind = legible(text).rpartition("=")
    if not name or (kind := kind.strip().lower()) not in get_args(ColumnKind):
        raise argparse.ArgumentTypeError(f"write NAME=number, NAME=category or NAME=off, not {text}")
    return name, kind


def _names(text: str) -> list[str]:
    return next(csv.reader([" ".join(legible(text).split())], skipinitialspace=True))
