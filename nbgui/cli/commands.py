"""The commands that need no project: open, train, predict, explain and fetch."""

import gc
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from nbgui.cli import output
from nbgui.cli.arguments import (
    Subparsers,
    add_command,
    add_reading,
    add_training_options,
    add_weights,
    expand_wildcards,
    model_of,
    options_of,
    settings_of,
)
from nbgui.cli.project_commands import train_project
from nbgui.cli.terminal import SOME_SKIPPED, progress_line, warn, with_flags
from nbgui.core import classify, load_dataset, save_model, train
from nbgui.core.base.progress import SILENT
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Source
from nbgui.core.explain.explanation import Query, explain
from nbgui.core.export.evidence_png import write_evidence_png
from nbgui.core.export.report import write_report
from nbgui.core.io.downloads import DOWNLOADS, fetch
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.inputs import read_rows
from nbgui.core.io.loading import SAMPLES, is_data_file
from nbgui.core.io.model_file import MODEL_SUFFIX
from nbgui.core.models.leakage import find_leakage
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.opening import is_project


def add_commands(subparsers: Subparsers) -> None:
    add = add_command(subparsers, "open", _open, "open the window; the word itself may be left out").add_argument
    add("path", nargs="?", metavar="PATH", help="a data set, a sample's name, a project, a pack or a saved model")

    parser = add_command(subparsers, "train", _train, "train, evaluate and print a summary", json=True)
    add = parser.add_argument
    add("data", metavar="DATA", help=f"a file, a folder, a project, a pack, or one of {', '.join(SAMPLES)}")
    add("--out", type=_model_path, metavar="FILE", help=f"save the model as FILE{MODEL_SUFFIX}")
    add("--report", type=Path, metavar="FILE", help="write an HTML report")
    add_training_options(parser)

    parser = add_command(subparsers, "predict", _predict, "classify pictures, folders or the rows of a file", json=True)
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("inputs", nargs="+", metavar="INPUT")
    add("--csv", type=Path, metavar="FILE", help="write the answers for a spreadsheet")
    add_weights(parser)
    add_reading(parser)

    parser = add_command(subparsers, "explain", _explain, "show the evidence for one class against another", json=True)
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("input", metavar="INPUT", help="a picture, or a file whose first row is explained")
    add("--label", type=legible, metavar="A", help="by default the likeliest class")
    add("--versus", type=legible, metavar="B", help="by default the likeliest other class")
    add("--png", type=Path, metavar="FILE", help="draw the evidence")
    add_weights(parser)
    add_reading(parser)

    add = add_command(subparsers, "fetch", _fetch, "download a well-known data set").add_argument
    add("name", choices=DOWNLOADS)
    add("--to", type=Path, default=Path(), metavar="FOLDER", help="where its own folder is made (here)")


def _model_path(text: str) -> Path:
    if not text.lower().endswith(MODEL_SUFFIX):
        raise ArgumentTypeError(f"a model's name ends in {MODEL_SUFFIX}")
    return Path(text)


def _open(arguments: Namespace) -> int:
    gc.disable()  # It would only slow the imports; the window collects on a timer of its own.
    from nbgui.ui.app import run

    return run(arguments.path)


def _train(arguments: Namespace) -> int:
    settings = settings_of(arguments)
    with progress_line() as progress:
        if is_project(arguments.data):
            run = train_project(arguments, progress)
        else:
            dataset = load_dataset(arguments.data, options_of(arguments), progress)
            for target in (arguments.out, arguments.report):
                guard_export(target, inputs=dataset.inputs)
            run = train(dataset, settings, progress)
        if arguments.out:
            save_model(run.model, arguments.out)
            guard_export(arguments.report, inputs=[arguments.out])
        find_leakage(run, progress)
        if arguments.report:
            write_report(run, arguments.report, progress=progress)
    output.show_run(run, arguments.json)
    return 0


def _predict(arguments: Namespace) -> int:
    inputs = expand_wildcards(arguments.inputs)
    guard_export(arguments.csv, inputs=[arguments.model, *inputs])
    model = model_of(arguments.model, arguments.weights)
    with progress_line() as progress:
        answers = classify(model, inputs, options_of(arguments), progress)
        if arguments.csv:
            answers.write_csv(arguments.csv, progress)
    warn(f"{batch.title}: {with_flags(remark)}" for batch in answers.batches for remark in batch.remarks)
    output.show_answers(answers, arguments.json)
    return SOME_SKIPPED if answers.skipped else 0


def _explain(arguments: Namespace) -> int:
    guard_export(arguments.png, inputs=[arguments.model, arguments.input])
    model, path = model_of(arguments.model, arguments.weights), Path(arguments.input)
    source: Source = FilePictures([path], conventions=model.conventions)
    if is_data_file(path):
        source, remarks = read_rows(model, path, options_of(arguments), SILENT)
        warn(map(with_flags, remarks))
    explanation = explain(model, Query(source, 0, label=arguments.label, versus=arguments.versus))
    if arguments.png:
        warn(write_evidence_png(explanation, arguments.png))
    output.show_explanation(explanation, arguments.json)
    return 0


def _fetch(arguments: Namespace) -> int:
    with progress_line() as progress:
        path = fetch(arguments.name, arguments.to, progress)
    print(path)
    return 0
