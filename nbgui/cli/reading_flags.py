"""The flags that say how data is read: one for each field of `ReadOptions`."""

import argparse
import csv
from typing import get_args

from nbgui.core.base.wording import legible
from nbgui.core.data.conventions import TURNS
from nbgui.core.data.table import ColumnKind
from nbgui.core.io.options import LabelsFrom, ReadAs


def add_labelling(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("classes and columns").add_argument
    add("--labels-from", choices=get_args(LabelsFrom), help="where picture files get their classes")
    add("--class-column", type=legible, metavar="NAME", help="a table's class column (the last)")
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
    add("--encoding", metavar="NAME", help="a text table's encoding, such as cp1252")


def _column(text: str) -> tuple[str, str]:
    name, _, kind = legible(text).rpartition("=")
    if not name or (kind := kind.strip().lower()) not in get_args(ColumnKind):
        raise argparse.ArgumentTypeError(f"write NAME=number, NAME=category or NAME=off, not {text}")
    return name, kind


def _names(text: str) -> list[str]:
    return next(csv.reader([" ".join(legible(text).split())], skipinitialspace=True))
