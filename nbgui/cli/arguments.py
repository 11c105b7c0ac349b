"""The command line's grammar."""

import argparse
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn, get_args

from nbgui import __version__
from nbgui.cli.reading_flags import add_labelling, add_reading
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import TEXTBOOK, Fit, LikelihoodName, NetworkSize, Priors, Settings, Variance
from nbgui.core.base.wording import legible
from nbgui.core.features import KINDS
from nbgui.core.io.downloads import DOWNLOADS
from nbgui.core.io.loading import SAMPLES
from nbgui.core.io.model_file import MODEL_SUFFIX
from nbgui.core.io.options import ReadOptions

_SWITCH = argparse.BooleanOptionalAction


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # A later flag must not break a script's abbreviation.

    def error(self, message: str) -> NoReturn:
        raise NbguiError(f"{message} (see {self.prog} --help)")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="nbgui", description="A naive Bayes classifier that explains every answer.")
    parser.add_argument("--version", action="version", version=f"nbgui {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    window = commands.add_parser("open", help="open the window; the word itself may be left out")
    window.add_argument("path", nargs="?", metavar="PATH", help="a data set, a sample's name or a saved model")

    train = commands.add_parser("train", help="train, evaluate and print a summary")
    train.add_argument("data", metavar="DATA", help=f"a file, a folder, or one of {', '.join(SAMPLES)}")
    train.add_argument("--test", metavar="DATA", help="the test set, or none to train on everything")
    train.add_argument("--out", type=_model_path, metavar="FILE", help=f"save the model as FILE{MODEL_SUFFIX}")
    train.add_argument("--report", type=Path, metavar="FILE", help="write an HTML report")
    _add_settings(train)
    add_labelling(train)

    predict = commands.add_parser("predict", help="classify pictures, folders, or the rows of a file")
    predict.add_argument("model", metavar="MODEL")
    predict.add_argument("inputs", nargs="+", metavar="INPUT")
    predict.add_argument("--csv", type=Path, metavar="FILE", help="write the answers for a spreadsheet")

    explain = commands.add_parser("explain", help="show the evidence for one class against another")
    explain.add_argument("model", metavar="MODEL")
    explain.add_argument("input", metavar="INPUT", help="a picture, or a file whose first row is explained")
    explain.add_argument("--label", type=legible, metavar="A", help="by default the likeliest class")
    explain.add_argument("--versus", type=legible, metavar="B", help="by default the likeliest other class")
    explain.add_argument("--png", type=Path, metavar="FILE", help="draw the evidence")

    for command in (train, predict, explain):
        command.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
        command.add_argument("--weights", metavar="FOLDER", help="pretrained weights, in place of the download")
        add_reading(command)

    fetch = commands.add_parser("fetch", help="download a well-known data set")
    fetch.add_argument("name", choices=DOWNLOADS)
    fetch.add_argument("--to", type=Path, default=Path(), metavar="FOLDER", help="where its own folder is made (here)")

    named = bool(argv) and (argv[0] in commands.choices or argv[0].startswith("-"))
    return parser.parse_args(argv if named else ["open", *argv])


def settings_of(arguments: argparse.Namespace) -> Settings:
    """A flag overrides the preset."""
    return replace(TEXTBOOK if arguments.preset else Settings(), **_given(arguments, Settings))


def options_of(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**_given(arguments, ReadOptions))


def _given(arguments: argparse.Namespace, kind: type) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(kind)}
    return {name: tuple(each) if isinstance(each, list) else each for name, each in values.items() if each is not None}


def _add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add("--preset", choices=["textbook"], help="the rule as it is taught: pixels, unbiased, equal priors")
    add("--features", choices=["auto", *KINDS], help="pretrained downloads its weights once")
    add("--network", choices=get_args(NetworkSize), help="the size of the pretrained network (small)")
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


def _model_path(text: str) -> Path:
    if not text.lower().endswith(MODEL_SUFFIX):
        raise argparse.ArgumentTypeError(f"a model's name ends in {MODEL_SUFFIX}")
    return Path(text)
