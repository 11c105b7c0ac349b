"""The commands that make, change and export a project: new, label, name, relink and export; and train's part in one."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from nbgui.cli.arguments import (
    Subparsers,
    add_command,
    add_training_options,
    add_weights,
    expand_wildcards,
    model_of,
    options_of,
    settings_of,
)
from nbgui.cli.terminal import SOME_SKIPPED, print_json, print_table, progress_line, warn, warn_of_skipped, with_flags
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.loading import load_pile, new_project
from nbgui.core.export.naming import name_classes, parse_names
from nbgui.core.export.onnx_model import export_onnx
from nbgui.core.models.model import Run
from nbgui.core.pile.doubts import late_class_notes
from nbgui.core.project import api
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.opening import missing_warning, read_project
from nbgui.core.project.project import Project
from nbgui.core.project.runs import save_run, with_run
from nbgui.core.strategies import Supervised

_PILE_NOTE = (
    "This model learns from the labelled pictures alone, and they are no random sample of the pile: "
    "nbgui sort uses every picture, and its spot check says how many answers are right."
)


def add_commands(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "new", _new, "make a project", json=True)
    parser.add_argument("project", metavar="PROJECT", help="a new file, whose name ends in .nbproject")
    parser.add_argument("data", nargs="+", metavar="DATA", help="data sets, folders and pictures")
    parser.add_argument("--unlabelled", action="store_true", help="ignore the classes that the data gives")
    add_training_options(parser)

    add = add_command(subparsers, "label", _label, "give a project's pictures labels", json=True).add_argument
    add("project", metavar="PROJECT")
    add("labels", nargs="?", metavar="LABELS", help="a table with the columns file and label, or another tool's labels")
    add("--class-column", type=legible, metavar="NAME", help="the column with the labels, where several could be")
    add("--keep-changed", action="store_true", help="give overwritten pictures the labels that they had before")

    parser = add_command(subparsers, "name", _name, "name classes, so that their words guide the guesses", json=True)
    parser.add_argument("project", metavar="PROJECT")
    about = "a class, with a description where that helps; downloads the text model once"
    parser.add_argument("names", nargs="+", type=legible, metavar="NAME[=DESCRIPTION]", help=about)
    add_weights(parser)

    add = add_command(subparsers, "relink", _relink, "find a project's missing pictures", json=True).add_argument
    add("project", metavar="PROJECT")
    add("folder", metavar="FOLDER", help="where to look")

    parser = add_command(subparsers, "export", _export, "write a project's labels, a pack, or a model as ONNX")
    parser.add_argument("path", metavar="PROJECT|MODEL")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--labels", type=Path, metavar="FILE.csv", help="file,label for the project's labelled pictures")
    add("--pack", type=Path, metavar="FILE.zip", help="one zip of the project and its pictures")
    add("--onnx", type=Path, metavar="FILE", help="the model, for other programs to run")
    parser.add_argument("--all", action="store_true", help="with --labels, also what pictures are not, in a column not")
    add_weights(parser)


def train_project(arguments: Namespace, progress: Progress) -> Run:
    """Train on a project's labels, and return the run. Flags override the project's settings for this run only.

    Unless the project is a pile, the run joins its history and, if no flag changed anything, becomes its saved model.
    """
    project = stored = api.load_project(arguments.data, progress)
    settings = settings_of(arguments, project.settings)
    options = options_of(arguments)
    given = {name: each for name, each in vars(options).items() if getattr(arguments, name, None) is not None}
    if (options := replace(project.options, **given)) != project.options:
        project = read_project(project.record, options, progress)
    for target, each in product((arguments.out, arguments.report), {stored, project}):
        guard_export(target, project=each)
    trained = Supervised().train(project, settings, progress)
    run = trained.run
    if project.is_pile:
        notes = (*run.dataset.notes, *[_PILE_NOTE] * (UNLABELLED in project.labels))
        return replace(run, dataset=replace(run.dataset, notes=notes))
    with suppress(NbguiError):  # A project that cannot be written to can still be trained on.
        with_run(trained.project, run).save()
        if replace(settings, weights=None) == project.settings:
            save_run(trained)
    return run


def _new(arguments: Namespace) -> int:
    with progress_line() as progress:
        project = new_project(
            arguments.project,
            expand_wildcards(arguments.data),
            unlabelled=arguments.unlabelled,
            settings=settings_of(arguments),
            options=options_of(arguments),
            progress=progress,
        )
    warn(map(with_flags, project.originals.base.notes + project.originals.file_notes))
    _show(project, arguments.json)
    return 0


def _label(arguments: Namespace) -> int:
    if not (arguments.labels or arguments.keep_changed):
        raise NbguiError("label needs a table of labels, or --keep-changed.")
    with progress_line() as progress:
        project, unknown = api.label_pictures(
            arguments.project, arguments.labels or {}, progress, class_column=arguments.class_column
        )
        project = api.keep_changed_labels(project, progress) if arguments.keep_changed else project
    warn(f"{note} nbgui doubts lists them." for note in (late_class_notes(project) if project.has_pile else ()))
    _show(project, arguments.json, unknown)
    return SOME_SKIPPED if unknown else 0


def _name(arguments: Namespace) -> int:
    with progress_line() as progress:
        project = load_pile(arguments.project, None, progress, measures=False)[0]
        names = parse_names(arguments.names, project.classes)
        project = name_classes(project, names, weights=arguments.weights, progress=progress)
    _show(project, arguments.json)
    return 0


def _relink(arguments: Namespace) -> int:
    with progress_line() as progress:
        project = api.relink(arguments.project, arguments.folder, progress)
    _show(project, arguments.json)
    return 0


def _export(arguments: Namespace) -> int:
    if arguments.all and not arguments.labels:
        raise NbguiError("--all adds a column to the table of labels, so it needs --labels.")
    if arguments.onnx:
        return _export_onnx(arguments)
    target = arguments.labels or arguments.pack
    with progress_line() as progress:
        project = api.load_project(arguments.path, progress)
        if arguments.labels:
            api.export_labels(project, target, progress, with_rejections=arguments.all)
        else:
            api.export_pack(project, target, progress)
    warn_about(project)
    print(f"Wrote {target}")
    return 0


def warn_about(project: Project) -> None:
    """Print what is amiss with the project's files on standard error."""
    warn(project.warnings)
    if project.samples.absences.questioned:
        warn(["If they are the same pictures, retouched, use label with --keep-changed."])
    if project.missing:
        warn([missing_warning(project)])


def _show(project: Project, as_json: bool, unknown: Sequence[Skipped] = ()) -> None:
    counts, skipped = project.counts(), (*unknown, *project.skipped)
    pictures, labelled, missing = project.sample_count(), sum(counts.values()), len(project.missing)
    warn_about(project)
    if as_json:
        listed = [{"input": legible(each.input), "reason": each.reason} for each in skipped]
        print_json(
            {"pictures": pictures, "labelled": labelled, "missing": missing, "classes": counts, "skipped": listed}
        )
        return
    warn_of_skipped(skipped)
    print(f"{project.name}: {labelled:,} of {pictures:,} labelled" + (f", {missing:,} missing" if missing else ""))
    if counts:
        print_table([[name, f"{count:,}"] for name, count in counts.items()])


def _export_onnx(arguments: Namespace) -> int:
    export_onnx(model_of(arguments.path, arguments.weights), arguments.onnx)
    print(f"Wrote {arguments.onnx}")
    return 0
