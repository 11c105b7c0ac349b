"""Whether the spot check's intervals hold the truth, in the situations that could mislead it.

python -m benchmarks.spot_check [SITUATION ...] [--draws N]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks.common import print_machine
from benchmarks.pile import SEEDS, measured, rubbish
from benchmarks.playing import User, with_rare_class
from nbgui.core import Frame, Settings
from nbgui.core.base.types import Rows
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.spot_check import assess
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED

Moments = Iterator[tuple[str, User]]


@cache
def burst_pile() -> tuple[PileFeatures, Rows]:
    """150 of the rubbish photos, each as eight frames that are shifted and a little brighter or darker."""
    samples, random = rubbish(), np.random.default_rng(0)
    rows = random.permutation(len(samples))[:150]
    frames = [
        (photo[y : y + 176, x : x + 176] * random.uniform(0.9, 1.1)).clip(0, 255).astype(np.uint8)
        for photo in samples.pictures.read(rows, Frame(192, 192, 3))
        for y, x in random.integers(17, size=(8, 2))
    ]
    features = PileFeatures.start(ArrayPictures(np.array(frames), "bursts"), Settings(features="pretrained"))
    return features.advanced(), samples.labels[rows].repeat(8)


@cache
def started(kind: str, seed: int) -> User:
    """A user who has given 30 to 110 suggested labels."""
    features, truth = burst_pile() if kind == "bursts" else measured(kind if kind in PILES else "rubbish")
    random = np.random.default_rng(seed)
    rows = {
        "rare": with_rare_class(truth, seed, seed),
        "copies": random.permutation(len(truth))[:300].repeat(4),
        "few new": np.flatnonzero(random.random(len(truth)) > 0.04),
        "many new": np.flatnonzero(random.random(len(truth)) > 0.3),
        "absent": np.flatnonzero(truth < 2),
    }.get(kind)
    return User.of(features, truth, rows, seed).follow_suggestions(30 + 20 * seed)


@cache
def whole(seed: int) -> User:
    return User.of(*measured("rubbish"), seed=seed)


@cache
def hunter(seed: int) -> User:
    """A user who has one class, which is rare, and has looked at a hundred candidates for it."""
    features, truth = measured("rubbish")
    rows = with_rare_class(truth, seed, seed)
    user = User.of(features, np.where(truth == seed, 0, NONE_OF_THESE), rows, seed)
    user = user.label(np.flatnonzero(user.truth == 0)[:1])
    for _ in range(10):
        user = user.find(0)
    return user


def labelling_on(kind: str, seed: int, draw: int) -> Moments:
    yield "at once", (user := started(kind, seed).check(draw))
    yield "100 labels later", user.follow_suggestions(100, 10 if kind in PILES[:2] else 25)


def corrections(seed: int, draw: int) -> Moments:
    user = started("rubbish", seed).check(draw)
    for _ in range(3):
        wrong = np.flatnonzero(user.predictions.answers != user.truth)
        user = user.label(np.random.default_rng(draw).permutation(wrong)[:20])
    yield "60 mistakes put right", user


def merged(seed: int, draw: int) -> Moments:
    user = started("rubbish", seed).check(draw)
    project = user.project.edited(user.project.edits.merging(["5"], "4"))
    yield "two classes merged", replace(user, project=project, truth=user.truth.clip(max=4))


def removed(seed: int, draw: int) -> Moments:
    user = started("rubbish", seed).check(draw)
    project = user.project.edited(user.project.edits.merging(["4", "5"], None))
    yield (
        "two classes removed",
        (user := replace(user, project=project, truth=np.where(user.truth < 4, user.truth, NONE_OF_THESE))),
    )
    drawn = user.project.check_rows
    yield "and the check completed", user.label(drawn[user.project.labels[drawn] == UNLABELLED])


def growing(kind: str, seed: int, draw: int) -> Moments:
    yield "at once", (user := started(kind, seed).check(draw).moved_to(whole(seed)))
    if assess(user.predictions, user.project.samples.draws).withdrawn:
        yield "once extended", user.check(draw)


def second_check(seed: int, draw: int) -> Moments:
    yield "after 50 more labels", started("rubbish", seed).check(draw).follow_suggestions(50, 25).check(draw)


def one_class(seed: int, draw: int) -> Moments:
    yield "at once", (user := hunter(seed).check(draw))
    yield "100 candidates later", user.find(0, 50).find(0, 50)


PILES = "rubbish", "cifar", "rubbish-no-network"
SITUATIONS: dict[str, Callable[[int, int], Moments]] = {
    **{kind: partial(labelling_on, kind) for kind in (*PILES, "rare", "bursts", "copies")},
    "corrections": corrections,
    "merged": merged,
    "removed": removed,
    **{kind.replace(" ", "-"): partial(growing, kind) for kind in ("few new", "many new", "absent")},
    "second-check": second_check,
    "one-class": one_class,
}


def measure(name: str, draws: int) -> None:
    outcomes, classes = defaultdict(list), defaultdict(list)
    for draw in range(draws):
        for when, user in SITUATIONS[name](SEEDS[draw % len(SEEDS)], draw):
            assessment = assess(user.predictions, user.project.samples.draws)
            if estimate := assessment.estimate:
                (low, high), actual = estimate.interval, user.share_right
                outcomes[when].append((low - 1e-9 <= actual <= high + 1e-9, high - low, estimate.accuracy, actual))
                classes[when].append(
                    [low <= np.sum(user.truth == label) <= high for label, (low, high) in enumerate(estimate.counts)]
                )
            else:
                assert assessment.withdrawn
                outcomes[when].append((np.nan,) * 4)
    for when, figures in outcomes.items():
        shown = np.array(figures)[~np.isnan(figures).any(axis=1)]
        cells = ["", "", "", "", ""]
        if len(shown):
            cells = [
                f"{shown[:, 0].sum():.0f}",
                f"{np.sum(classes[when], axis=0).min()}",
                *(f"{each:.3f}" for each in shown.mean(axis=0)[1:]),
            ]
        print(f"| {name} | {when} | {len(figures) - len(shown)} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("situations", nargs="*", default=list(SITUATIONS), help=", ".join(SITUATIONS))
    parser.add_argument("--draws", type=int, default=100)
    arguments = parser.parse_args()
    print_machine()
    print("| situation | when | withdrawn | accuracy held | worst class held | width | estimate | truth |")
    for name in arguments.situations:
        measure(name, arguments.draws)


if __name__ == "__main__":
    main()
