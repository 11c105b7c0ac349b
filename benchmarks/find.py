"""Finding a rare class, the bound on what is left, and the user's own slips.

python -m benchmarks.find [finding] [one_class] [bound] [doubts] [--pile NAME]
"""

from dataclasses import replace

import numpy as np

from benchmarks.common import parts_parser, print_machine
from benchmarks.pile import PILES, measured
from benchmarks.playing import User, with_rare_class
from nbgui.core.pile.doubts import doubtful_labels
from nbgui.core.pile.search import PAGE, Search
from nbgui.core.project.labels import NONE_OF_THESE

SEEDS = range(3)
RUNS = 100


def with_one_example(pile: str, wanted: list[int], seed: int, size: int | None = 40) -> User:
    """Return a user of a pile whose one class joins the classes `wanted`. The first of those is cut to `size`."""
    features, truth = measured(pile)
    rows = None if size is None else with_rare_class(truth, wanted[0], seed, size)
    user = User.of(features, np.where(np.isin(truth, wanted), 0, NONE_OF_THESE), rows, seed)
    examples = np.flatnonzero((truth if rows is None else truth[rows]) == wanted[0])
    return user.label(np.random.default_rng(seed).choice(examples, 1))


def finding(pile: str) -> None:
    """From one example, the user looks at a tenth of the pile. Then the rest is sorted as that class or not."""
    print("| rare class | found | by nearest neighbours | bound on the rest | wrongly given it at first | after |")
    table = []
    for label in range(measured(pile)[1].max() + 1):
        figures = []
        for seed in SEEDS:
            user = start = with_one_example(pile, [label], seed)
            budget, wanted = len(user.truth) // 10, user.truth == 0
            nearest = user.index.similar(int(np.flatnonzero(user.project.labels == 0)[0]), budget - 1)
            while (left := budget - (search := Search.of(user.project, 0)).looked_at) > 0:
                user = user.find(0, min(PAGE, left))
            false = [np.sum((each.predictions.answers == 0) & ~wanted) for each in (start, user)]
            figures.append((search.found / 40, (1 + wanted[nearest].sum()) / 40, search.at_most_left(), *false))
        table.append(np.mean(figures, axis=0))
        print("| {} | {:.3f} | {:.3f} | {:.0f} | {:.0f} | {:.0f} |".format(label, *table[-1]), flush=True)
    print("| mean | {:.3f} | {:.3f} | {:.0f} | {:.0f} | {:.0f} |".format(*np.mean(table, axis=0)))


def one_class(pile: str) -> None:
    """Each class in turn is the only one, and the pile is sorted as that class or not."""
    print("| after | of the class's other pictures, given it | of the pictures given it, right |")
    counts: dict[str, list] = {"30 candidates": [], "30 suggestions": [], "90 suggestions": []}
    for label in range(measured(pile)[1].max() + 1):
        start = with_one_example(pile, [label], 0, None)
        users = start.find(0).find(0).find(0), (some := start.follow_suggestions(30)), some.follow_suggestions(60)
        for found, user in zip(counts.values(), users, strict=True):
            given, wanted = (user.predictions.by_model & (each == 0) for each in (user.predictions.answers, user.truth))
            found.append((np.sum(given & wanted), wanted.sum(), given.sum()))
    for title, found in counts.items():
        right, wanted, given = np.sum(found, axis=0)
        print(f"| {title} | {right / wanted:.2f} | {right / given:.2f} |")


def bound(pile: str) -> None:
    """The bound is read after every page, so it must hold for a user who stops at the most flattering moment."""
    print("| wanted | runs in which it always held | left at the end | bound at the end |")
    classes = measured(pile)[1].max() + 1
    for title, size, kinds, pages in (
        ("40 pictures", 40, 1, 30),
        ("a whole class", None, 1, 80),
        ("40, and a whole class unlike them", 40, 2, 80),
    ):
        outcomes = []
        for run in range(RUNS):
            user, held = with_one_example(pile, [(run + step) % classes for step in range(kinds)], run, size), True
            for _ in range(pages):
                user = user.find(0)
                search = Search.of(user.project, 0)
                left, most = np.sum(user.truth == 0) - search.found, search.at_most_left()
                held &= left <= most
            outcomes.append((held * RUNS, left, most))
        print("| {} | {:.0f} | {:.1f} | {:.0f} |".format(title, *np.mean(outcomes, axis=0)), flush=True)


def doubts(pile: str) -> None:
    features, truth = measured(pile)
    slips, split, last = [], [], truth.max()
    for seed in range(5):
        user, random = User.of(features, truth, seed=seed).follow_suggestions(200), np.random.default_rng(seed)
        for _ in range(2):
            rows = random.choice(np.flatnonzero(user.project.labels >= 0), 10, replace=False)
            slipped = user.label(rows, (truth[rows] + random.integers(1, last + 1, 10)) % (last + 1))
            slips.append(
                np.isin([each.row for each in doubtful_labels(slipped.project, slipped.predictions)[:20]], rows).sum()
            )

        late = seed % last
        joined = np.where(truth == late, late + 1, truth)
        user = User.of(features, joined - (joined > late), seed=seed).follow_suggestions(200)
        user = replace(user, project=user.project.edited(user.project.edits.with_class("late")[0]))
        user = user.label(
            random.choice(np.flatnonzero((truth == late) & (user.project.labels < 0)), 3, replace=False),
            np.full(3, last),
        )
        listed = [each for each in doubtful_labels(user.project, user.predictions)[:20] if each.suggestion == last]
        split.append(
            (
                sum(truth[each.row] == late for each in listed),
                len(listed),
                np.sum((truth == late) & (user.project.labels >= 0)) - 3,
            )
        )
    print(f"Of 10 slips in 200 labels, {np.mean(slips):.1f} are among the first 20 doubts.")
    print(
        "A class split off with 3 labels: {:.1f} of {:.1f} offered among the first 20 belong to it, of {:.1f}.".format(
            *np.mean(split, axis=0)
        )
    )


def main() -> None:
    parts = {part.__name__: part for part in (finding, one_class, bound, doubts)}
    parser = parts_parser(__doc__, parts)
    parser.add_argument("--pile", choices=PILES, default="rubbish")
    arguments = parser.parse_args()
    print_machine()
    for name in arguments.parts:
        parts[name](arguments.pile)
        print()


if __name__ == "__main__":
    main()
