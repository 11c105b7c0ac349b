"""What each command does. Each returns its exit status."""

import gc
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from nbgui.cli import output
from nbgui.cli.arguments import options_of, settings_of
from nbgui.core import classify, load_dataset, load_model, save_model, train
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress, Status
from nbgui.core.data.dataset import Source
from nbgui.core.explain.explanation import Query, explain
from nbgui.core.export.answers_csv import write_csv
from nbgui.core.export.evidence_png import write_evidence_png
from nbgui.core.export.report import write_report
from nbgui.core.io.downloads import fetch
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.inputs import read_rows
from nbgui.core.io.loading import is_data_file

_SOME_SKIPPED = 1
_CLEAR_LINE = "\r\033[K"


def _open(arguments: Namespace) -> int:
    gc.disable()  # It would only slow the imports; the window collects on a timer of its own.
    from nbgui.ui.app import run

    return run(arguments.path)


def _train(arguments: Namespace) -> int:
    settings = settings_of(arguments)
    _protect(arguments.report, [arguments.data, arguments.test or ""])
    with _progress() as progress:
        run = train(load_dataset(arguments.data, options_of(arguments), progress), settings, progress)
        if arguments.out:
            save_model(run.model, arguments.out)
        if arguments.report:
            write_report(run, arguments.report, progress=progress)
    output.show_run(run, arguments.json)
    return 0


def _predict(arguments: Namespace) -> int:
    _protect(arguments.csv, [arguments.model, *arguments.inputs])
    model = load_model(arguments.model, arguments.weights)
    with _progress() as progress:
        answers = classify(model, arguments.inputs, options_of(arguments), progress)
    if arguments.csv:
        write_csv(answers, arguments.csv)
    output.warn(f"{batch.title}: {remark}" for batch in answers.batches for remark in batch.remarks)
    output.show_answers(answers, arguments.json)
    return _SOME_SKIPPED if answers.skipped else 0


def _explain(arguments: Namespace) -> int:
    _protect(arguments.png, [arguments.model, arguments.input])
    model, path = load_model(arguments.model, arguments.weights), Path(arguments.input)
    source: Source = FilePictures([path])
    if is_data_file(path):
        source, remarks = read_rows(model, path, options_of(arguments), SILENT)
        output.warn(remarks)
    explanation = explain(model, Query(source, 0, label=arguments.label, versus=arguments.versus))
    if arguments.png:
        write_evidence_png(explanation, arguments.png)
    output.show_explanation(explanation, arguments.json)
    return 0


def _fetch(arguments: Namespace) -> int:
    with _progress() as progress:
        path = fetch(arguments.name, arguments.to, progress)
    print(path)
    return 0


COMMANDS = {"open": _open, "train": _train, "predict": _predict, "explain": _explain, "fetch": _fetch}


def _protect(target: Path | None, inputs: Sequence[str]) -> None:
    if target and target.is_file() and any(Path(name).is_file() and target.samefile(name) for name in inputs):
        raise NbguiError(f"{target} is also an input: choose another name for the result.")


@contextmanager
def _progress() -> Iterator[Progress]:
    def show(status: Status) -> None:
        share = "" if status.fraction is None else f" ({status.fraction:.0%})"
        print(f"{_CLEAR_LINE}{status}{share}", end="", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield SILENT
        return
    try:
        yield Progress(show)
    finally:
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
