"""The accuracy of sorting a pile, with a user who is simulated from the true labels.

python -m benchmarks.pile [accuracy] [sampling] [--piles NAME ...]
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from benchmarks.common import parts_parser, print_machine, reference
from nbgui.core import ReadOptions, Settings, load_dataset
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Samples
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import FITTING_SAMPLE, PileIndex
from nbgui.core.pile.predictions import PilePredictions, predict
from nbgui.core.pile.status_text import forecast_rejection
from nbgui.core.pile.words import WordPrior
from nbgui.core.project.labels import UNLABELLED

SEEDS = range(5)
BUDGETS = 30, 100, 200


def rubbish() -> Samples:
    return load_dataset(reference("rubbish"), ReadOptions(test="none")).train


def cifar() -> Samples:
    return load_dataset(reference("cifar5")).test.take(np.arange(0, 5000, 2))


def uneven_cifar() -> Samples:
    """Return training pictures in classes of 1200, 600, 200, 80 and 30."""
    samples = load_dataset(reference("cifar5")).train
    sizes = enumerate((200, 30, 1200, 80, 600))
    return samples.take(np.concatenate([np.flatnonzero(samples.labels == label)[:size] for label, size in sizes]))


PILES: dict[str, tuple[Callable[[], Samples], str]] = {
    "rubbish": (rubbish, "pretrained"),
    "cifar": (cifar, "pretrained"),
    "uneven-cifar": (uneven_cifar, "pretrained"),
    "rubbish-no-network": (rubbish, "patches"),
    "fashion-no-network": (lambda: load_dataset("fashion").test, "patches"),
}


@cache
def measured(pile: str) -> tuple[PileFeatures, Rows]:
    load, kind = PILES[pile]
    samples = load()
    return PileFeatures.start(samples.pictures, Settings(features=kind)).advanced(), samples.labels


def indexed(pile: str, seed: int) -> tuple[PileIndex, Rows]:
    features, truth = measured(pile)
    return PileIndex.of(replace(features, settings=replace(features.settings, seed=seed))), truth


def after_labelling(
    index: PileIndex, labels: Rows, rows: Rows, truth: Rows, words: WordPrior | None = None
) -> PilePredictions:
    labels = labels.copy()
    labels[rows] = truth[rows]
    return predict(index, labels, truth.max() + 1, words=words)


def unlabelled(index: PileIndex, truth: Rows, words: WordPrior | None = None) -> PilePredictions:
    return predict(index, np.full(len(truth), UNLABELLED), truth.max() + 1, words=words)


def follow_suggestions(predictions: PilePredictions, truth: Rows, count: int, at_once: int = 10) -> PilePredictions:
    for _ in range(count // at_once):
        rows = suggest_rows(predictions, at_once)
        predictions = after_labelling(predictions.index, predictions.labels, rows, truth, predictions.words)
    return predictions


def accuracy_of(predictions: PilePredictions, truth: Rows, among: np.ndarray | slice = slice(None)) -> float:
    return float(np.mean((predictions.answers == truth)[among]))


def play(pile: str, seed: int) -> Iterator[tuple[float, ...]]:
    """Yield the figures of one line of `accuracy` for each budget of labels."""
    index, truth = indexed(pile, seed)
    predictions = start = unlabelled(index, truth)
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    for budget in BUDGETS:
        predictions = follow_suggestions(predictions, truth, budget - predictions.by_user.sum())
        at_random = after_labelling(index, start.labels, shuffled[:budget], truth)
        rest = accuracy_of(predictions, truth, predictions.by_model)
        rejection = forecast_rejection(predictions, rest)
        kept = predictions.by_model & (predictions.confidence >= (rejection.confidence if rejection else 0))
        yield (
            accuracy_of(predictions, truth),
            accuracy_of(at_random, truth),
            rest,
            predictions.confidence[predictions.by_model].mean(),
            rejection.accuracy if rejection else rest,
            accuracy_of(predictions, truth, kept),
        )


def accuracy(piles: list[str]) -> None:
    print("| pile | labels | suggested | at random | rest right | mean confidence | kept: forecast | kept: right |")
    for pile in piles:
        figures = np.array([list(play(pile, seed)) for seed in SEEDS])
        for budget, each in zip(BUDGETS, figures.swapaxes(0, 1), strict=True):
            first, *others = (f"{mean:.3f}" for mean in each.mean(axis=0))
            spread = f"{first} ({each[:, 0].min():.3f} to {each[:, 0].max():.3f})"
            print(f"| {pile} | {budget} | {spread} | {' | '.join(others)} |")
        left = (1 - figures[:, 2, 2]) / (1 - figures[:, 1, 2])
        print(f"From 100 labels to 200, the share of mistakes is multiplied by {left.min():.2f} to {left.max():.2f}.\n")


def sampling(_: list[str]) -> None:
    """Compare fitting on a sample with fitting on everything, on all 14,968 pictures of CIFAR-5."""
    samples = load_dataset(reference("cifar5")).all_pictures
    features, truth = PileFeatures.start(samples.pictures, Settings(features="pretrained")).advanced(), samples.labels
    print("| fitted on | 30 labels | 100 labels |")
    for size in (len(truth), FITTING_SAMPLE):
        figures = []
        for seed in range(3):
            with patch("nbgui.core.pile.index.FITTING_SAMPLE", size):
                index = PileIndex.of(replace(features, settings=replace(features.settings, seed=seed)))
            first = follow_suggestions(unlabelled(index, truth), truth, 30)
            figures.append([accuracy_of(each, truth) for each in (first, follow_suggestions(first, truth, 70))])
        print("| {:,} | {:.3f} | {:.3f} |".format(size, *np.mean(figures, axis=0)), flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, sampling)}
    parser = parts_parser(__doc__, parts)
    parser.add_argument("--piles", nargs="+", choices=PILES, default=list(PILES))
    arguments = parser.parse_args()
    print_machine()
    for name in arguments.parts:
        parts[name](arguments.piles)
        print()


if __name__ == "__main__":
    main()
