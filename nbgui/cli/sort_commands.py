"""The command `sort`: a project's answers, its folders and its keywords."""

from argparse import ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from typing import get_args

from nbgui.cli.arguments import Subparsers, add_command, add_weights
from nbgui.cli.pile_commands import NONE_OF_THESE, warn_of_patches
from nbgui.cli.project_commands import warn_about
from nbgui.cli.terminal import SOME_SKIPPED, print_json, print_table, progress_line, warn, warn_of_skipped
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.wording import legible, nearby
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.project_results import sort_pile
from nbgui.core.export.sorting.destination import How
from nbgui.core.export.sorting.plan import SortPlan, left_notes
from nbgui.core.export.sorting.running import tally, undo_sort
from nbgui.core.io.companions import video_notes
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.pile import status_text
from nbgui.core.pile.store import PileStore
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.project import Project
from nbgui.core.strategies import Outcome


def add_commands(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "sort", _sort, "answer for every picture of a project", json=True)
    add = parser.add_argument
    add("project", metavar="PROJECT")
    add("--csv", type=Path, metavar="FILE", help="write the answers for a spreadsheet")
    add("--counts", type=Path, metavar="FILE", help="write how many pictures each folder has of each class")
    add("--to", type=Path, metavar="FOLDER", help="bring a folder for each class up to date")
    add("--how", choices=get_args(How), help="how the pictures get there (copy); a link is a hard link")
    add("--keep-folders", action="store_true", help="keep each picture's subfolders, below its class")
    add("--xmp", action="store_true", help="write each picture's class as a keyword in its sidecar")
    add("--unsure", type=_probability, default=0.0, metavar="P", help="guesses below this confidence go to Unsure")
    add("--dry-run", action="store_true", help="say what would be done, and write nothing")
    add("--undo", action="store_true", help="take back the last --to or --xmp")
    add_weights(parser)


def _probability(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"a confidence is a number from 0 to 1, not {text}")


def _check_flags(arguments: Namespace) -> None:
    flags = "csv", "counts", "to", "how", "keep_folders", "xmp", "unsure", "dry_run"
    if arguments.undo and (others := [flag for flag in flags if getattr(arguments, flag)]):
        raise NbguiError(f"--undo takes back the last sort, and cannot go with --{others[0].replace('_', '-')}.")
    if arguments.unsure and not (arguments.to or arguments.xmp):
        raise NbguiError(
            "--unsure chooses what goes into the folder Unsure or gets no keyword, so it needs --to or --xmp."
        )
    if (arguments.how or arguments.keep_folders) and not arguments.to:
        raise NbguiError("--how and --keep-folders say how a folder is filled, so they need --to.")


def _sort(arguments: Namespace) -> int:
    _check_flags(arguments)
    if arguments.undo:
        return _undo(arguments)
    with progress_line() as progress:
        pile, plan = sort_pile(arguments.project, weights=arguments.weights, progress=progress), None
        for path in (arguments.csv, arguments.counts):
            guard_export(path, project=pile.project)
        if arguments.counts and not arguments.dry_run:
            pile.write_counts(arguments.counts, progress)
        if arguments.to or arguments.xmp:
            options = {name: getattr(arguments, name) for name in ("keep_folders", "unsure", "xmp")}
            plan = pile.plan(arguments.to, how=arguments.how or "copy", progress=progress, **options)
            plan = plan if arguments.dry_run else plan.carry_out(progress)
        if arguments.csv and not arguments.dry_run:
            pile.write_csv(arguments.csv, plan=plan)
    assert pile.project is not None and pile.outcome is not None
    warn_about(pile.project)
    warn_of_patches(pile.project, pile.outcome.features)
    warn_of_skipped((*pile.project.skipped, *pile.skipped))
    notes = [*video_notes(pile.project.skipped), *(plan.notes if plan else ())]
    warn(notes)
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
                "notes": [*pile.project.warnings, *pile.outcome.advice, *notes],
                "files": list(plan.records()) if plan else [],
                "left": _listed(plan.left if plan else ()),
            }
        )
    else:
        _show_summary(pile.project, pile.labels, pile.outcome)
        if plan is not None:
            _show_plan(plan, arguments)
    return SOME_SKIPPED if pile.skipped else 0


def _undo(arguments: Namespace) -> int:
    with progress_line() as progress:
        undone = undo_sort(arguments.project, progress)
    warn(left_notes(undone.left))
    if arguments.json:
        print_json({"files": list(undone.records()), "left": _listed(undone.left)})
    else:
        print(f"Undone. {tally(undone.changes)}")
    return 0


def _listed(files: Iterable[Skipped]) -> list[dict[str, str]]:
    return [{"input": legible(nearby(each.input)), "reason": each.reason} for each in files]


def _show_plan(plan: SortPlan, arguments: Namespace) -> None:
    if arguments.dry_run:
        print("\nNothing was written. This would be done:")
        for record in plan.records():
            if record["action"] != "keep":
                print(record["action"], record["input"], record["to"], sep="\t")
    print(f"\n{tally(plan.changes)}")
    if arguments.to:
        print(f"\nIn {legible(str(arguments.to))}:")
        totals = sorted((plan.counts + plan.strangers).items())
        remarks = {name: f"{count:,} of them not from this sort" for name, count in plan.strangers.items()}
        print_table([[name, count, *[remarks.get(name, "")] * bool(remarks)] for name, count in totals])


def _show_summary(project: Project, final: FinalLabels, outcome: Outcome) -> None:
    counts = Counter(zip(final.labels.tolist(), final.from_user.tolist(), strict=True))
    names = [*enumerate(final.classes), *([(-1, NONE_OF_THESE)] if -1 in final.labels else [])]
    lines = [[name, counts[label, True], counts[label, False]] for label, name in names]
    estimate, header = outcome.assessment.estimate, ["class", "yours", "the model's"]
    if estimate:
        header.append("true number (95%)")
        for line, bounds in zip_longest(lines, estimate.counts):
            line.append("{:,}–{:,}".format(*bounds) if bounds else "")
    print_table([header, *lines])
    print("", status_text.status_line(project.labels, project.classes, outcome.assessment), *outcome.advice, sep="\n")
    if (store := PileStore.of(project)) and (summary := store.summary()):
        print(f"{summary} They are in {legible(str(store.folder))}, which may be deleted.")
    if estimate is None and len(outcome.rows):
        print("To draw pictures for the check, use suggest with --check --count 50, and label them.")
