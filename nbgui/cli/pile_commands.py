"""The commands that sort a pile: suggest, find, doubts and sort."""

from argparse import ArgumentTypeError, Namespace
from collections import Counter
from itertools import zip_longest
from pathlib import Path

from nbgui.cli.arguments import Subparsers, add_command, add_weights, expand_wildcards
from nbgui.cli.project_commands import warn_about
from nbgui.cli.terminal import SOME_SKIPPED, print_json, print_json_list, print_table, progress_line, warn
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.wording import legible, percent
from nbgui.core.export.finding import doubts, find
from nbgui.core.export.project_results import sort_pile
from nbgui.core.export.suggestions import suggest
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.pile import status_text
from nbgui.core.project.project import Project
from nbgui.core.strategies import Outcome

_NONE = "(none of these)"


def add_commands(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "suggest", _suggest, "list the pictures most worth labelling", json=True)
    add = parser.add_argument
    add("project", metavar="PROJECT")
    add("--count", type=int, default=10, metavar="N", help="how many (10)")
    add("--check", action="store_true", help="draw them at random; the labels that they then get are the spot check")
    add_weights(parser)

    parser = add_command(subparsers, "find", _find, "list the pictures likeliest to be of a class", json=True)
    add = parser.add_argument
    add("project", metavar="PROJECT")
    add("--class", dest="class_name", type=legible, metavar="NAME", help="the class that is wanted")
    add("--like", nargs="+", default=[], metavar="FILE", help="pictures of what is wanted")
    add("--count", type=int, default=10, metavar="N", help="how many (10)")
    add_weights(parser)

    parser = add_command(subparsers, "doubts", _doubts, "list the labels likeliest to be slips", json=True)
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--count", type=int, default=10, metavar="N", help="how many (10)")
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


def _find(arguments: Namespace) -> int:
    with progress_line() as progress:
        options = {"count": arguments.count, "weights": arguments.weights, "progress": progress}
        result = find(arguments.project, arguments.class_name, like=expand_wildcards(arguments.like), **options)
    warn_about(result.project)
    _warn_of_patches(result.project, result.features)
    if arguments.json:
        figures = {"found": result.found, "looked_at": result.looked_at, "at_most_left": result.at_most_left}
        print_json({"candidates": list(result.records()), **figures})
        return 0
    for record in result.records():
        print(f"{record['input']}\t{record['score']:.3f}")
    if result.search:
        warn([". ".join(result.search.summary())])
    return 0


def _doubts(arguments: Namespace) -> int:
    with progress_line() as progress:
        result = doubts(arguments.project, arguments.count, weights=arguments.weights, progress=progress)
    warn_about(result.project)
    if arguments.json:
        print_json_list(result.records())
        return 0
    for record in result.records():
        print(f"{record['input']}\t{record['label'] or _NONE}\t{record['suggestion'] or _NONE}?")
    if not result.doubts:
        warn(["There are too few labels to judge any by the others."])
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
                "counts": pile.counts(),
                "notes": [*pile.project.warnings, *pile.outcome.advice],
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
    names = [*enumerate(final.classes), *([(-1, _NONE)] if -1 in final.labels else [])]
    lines = [[name, counts[label, True], counts[label, False]] for label, name in names]
    estimate, header = outcome.assessment.estimate, ["class", "yours", "the model's"]
    if estimate:
        header.append("true number (95%)")
        for line, bounds in zip_longest(lines, estimate.counts):
            line.append("{:,}–{:,}".format(*bounds) if bounds else "")
    print_table([header, *lines])
    print("", status_text.status_line(project.labels, project.classes, outcome.assessment), *outcome.advice, sep="\n")
    if estimate is None and len(outcome.rows):
        print("To draw pictures for the check, use suggest with --check --count 50, and label them.")


def _warn_of_patches(project: Project, features: str) -> None:
    """Warn if `auto` fell back to learnt patches because the pretrained network is missing."""
    if project.settings.features == "auto" and features == "patches":
        advice = "A project made with --features pretrained downloads it."
        warn([f"The pretrained network is not on this computer, and photos sort far worse without it. {advice}"])
