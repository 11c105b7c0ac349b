"""The commands that sort a pile: suggest and sort."""

from argparse import ArgumentTypeError, Namespace
from collections import Counter
from pathlib import Path

from nbgui.cli.arguments import Subparsers, add_command, add_weights
from nbgui.cli.project_commands import warn_about
from nbgui.cli.terminal import SOME_SKIPPED, print_json, print_json_list, print_table, progress_line, warn
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.wording import legible, percent
from nbgui.core.export.project_results import sort_pile
from nbgui.core.export.suggestions import suggest
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.pile import status_text
from nbgui.core.project.project import Project
from nbgui.core.strategies import Outcome


def add_commands(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "suggest", _suggest, "list the pictures most worth labelling", json=True)
    add = parser.add_argument
    add("project", metavar="PROJECT")
    add("--count", type=int, default=10, metavar="N", help="how many (10)")
    add("--check", action="store_true", help="draw them at random; the labels that they then get are the spot check")
    add_weights(parser)

    parser = add_command(subparsers, "sort", _sort, "answer for every picture of a project", json=True)
    add = parser.add_argument
    add("project", metavar="PROJECT")
    add("--csv", type=Path, metavar="FILE", help="write the answers for a spreadsheet")
    add("--to", type=Path, metavar="FOLDER", help="copy the pictures into a folder for each class")
    add("--unsure", type=_probability, default=0.0, metavar="P", help="copy guesses below this confidence into Unsure")
    add_weights(parser)


def _probability(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"a confidence is a number from 0 to 1, not {text}")


def _suggest(arguments: Namespace) -> int:
    with progress_line() as progress:
        options = {"check": arguments.check, "weights": arguments.weights, "progress": progress}
        found = suggest(arguments.project, arguments.count, **options)
    warn_about(found.project)
    _warn_of_patches(found.project, found.predictions.index.features.settings.features if found.predictions else "")
    if arguments.json:
        print_json_list(found.records())
        return 0
    for record in found.records():
        prediction = record["suggestion"] and f"\t{record['suggestion']}? ({percent(record['confidence'])})"
        print(record["input"] + (prediction or ""))
    if not len(found.rows):
        warn(["Every picture has a label."])
    return 0


def _sort(arguments: Namespace) -> int:
    if arguments.unsure and not arguments.to:
        raise NbguiError("--unsure chooses what is copied into the folder Unsure, so it needs --to.")
    with progress_line() as progress:
        pile = sort_pile(arguments.project, weights=arguments.weights, progress=progress)
        if arguments.csv:
            pile.write_csv(arguments.csv)
        copied = pile.copy_to(arguments.to, arguments.unsure, progress) if arguments.to else None
    assert pile.project is not None and pile.outcome is not None
    warn_about(pile.project)
    _warn_of_patches(pile.project, pile.outcome.features)
    warn(f"skipped {legible(each.input)}: {each.reason}" for each in (*pile.project.skipped, *pile.skipped))
    if arguments.json:
        estimate = pile.estimate
        print_json(
            {
                "answers": list(pile.records()),
                "labelled": int(pile.labels.from_user.sum()),
                "checked": estimate.checked if estimate else 0,
                "expected_accuracy": estimate and estimate.accuracy,
                "interval": estimate and estimate.interval,
            }
        )
    else:
        _show_summary(pile.project, pile.labels, pile.outcome)
        if copied is not None:
            print(f"\nIn {legible(str(arguments.to))}:")
            print_table(sorted(copied.items()))
    return SOME_SKIPPED if pile.skipped else 0


def _show_summary(project: Project, final: FinalLabels, outcome: Outcome) -> None:
    counts = Counter(zip(final.labels.tolist(), final.from_user.tolist(), strict=True))
    names = [*enumerate(final.classes), *([(-1, "(none of these)")] if -1 in final.labels else [])]
    lines = [[name, counts[label, True], counts[label, False]] for label, name in names]
    print_table([["class", "yours", "the model's"], *lines])
    print("", status_text.status_line(project.labels, outcome.estimate), *outcome.advice, sep="\n")
    if outcome.estimate is None and len(outcome.rows):
        print("To draw one, use suggest with --check --count 50, and label those pictures.")


def _warn_of_patches(project: Project, features: str) -> None:
    """Warn if `auto` fell back to learnt patches because the pretrained network is missing."""
    if project.settings.features == "auto" and features == "patches":
        advice = "A project made with --features pretrained downloads it."
        warn([f"The pretrained network is not on this computer, and photos sort far worse without it. {advice}"])
