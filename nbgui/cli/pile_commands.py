"""The commands that choose pictures to look at: suggest, find and doubts."""

from argparse import Namespace

from nbgui.cli.arguments import Subparsers, add_command, add_weights, expand_wildcards
from nbgui.cli.project_commands import warn_about
from nbgui.cli.terminal import print_json, print_json_list, progress_line, warn
from nbgui.core.base.wording import legible, percent
from nbgui.core.export.finding import doubts, find
from nbgui.core.export.suggestions import suggest
from nbgui.core.pile.status_text import unmeasured_note
from nbgui.core.project.project import Project

NONE_OF_THESE = "(none of these)"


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
    add("--words", type=legible, default="", metavar="TEXT", help="a description; downloads the text model once")
    add("--count", type=int, default=10, metavar="N", help="how many (10)")
    add_weights(parser)

    parser = add_command(subparsers, "doubts", _doubts, "list the labels likeliest to be slips", json=True)
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--count", type=int, default=10, metavar="N", help="how many (10)")
    add_weights(parser)


def _suggest(arguments: Namespace) -> int:
    with progress_line() as progress:
        options = {"check": arguments.check, "weights": arguments.weights, "progress": progress}
        found = suggest(arguments.project, arguments.count, **options)
    warn_about(found.project)
    warn_of_patches(found.project, found.predictions.index.features.settings.features if found.predictions else "")
    warn(unmeasured_note(found.predictions) if found.predictions else ())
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
        options = {
            "words": arguments.words,
            "count": arguments.count,
            "weights": arguments.weights,
            "progress": progress,
        }
        result = find(arguments.project, arguments.class_name, like=expand_wildcards(arguments.like), **options)
    warn_about(result.project)
    warn_of_patches(result.project, result.features)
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
        print(f"{record['input']}\t{record['label'] or NONE_OF_THESE}\t{record['suggestion'] or NONE_OF_THESE}?")
    if not result.doubts:
        warn(["There are too few labels to judge any by the others."])
    return 0


def warn_of_patches(project: Project, features: str) -> None:
    """Warn if `auto` fell back to learnt patches because the pretrained network is missing."""
    if project.settings.features == "auto" and features == "patches":
        advice = "A project made with --features pretrained downloads it."
        warn([f"The pretrained network is not on this computer, and photos sort far worse without it. {advice}"])
