"""Sorting a pile from its classes' names, and searching it by words. It downloads SigLIP, 1.5 GB.

python -m benchmarks.words [accuracy] [corrections] [features] [early] [search]
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.common import parts_parser, print_machine, reference
from benchmarks.pile import accuracy_of, after_labelling, follow_suggestions, rubbish, unlabelled
from nbgui.core import Settings, load_dataset
from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Samples
from nbgui.core.export.naming import ready_for_words
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.pile.search import PAGE, Search, candidates
from nbgui.core.pile.words import WordPrior, word_logits

SEEDS, BUDGETS, BOTH = range(3), (0, 30, 100), "siglip+small"
RUBBISH = "cardboard", "glass", "metal", "paper", "plastic", "trash"
CHINESE = "纸板", "玻璃", "金属", "纸", "塑料", "垃圾"
CIFAR = "automobile", "bird", "cat", "deer", "dog"
FASHION = "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"


def cifar() -> Samples:
    return load_dataset(reference("cifar5")).test.take(np.arange(0, 5000, 5))


def fashion() -> Samples:
    return load_dataset("fashion").test.take(np.arange(600))


Load = Callable[[], Samples]
PILES: dict[str, tuple[Load, Sequence[str], Sequence[int]]] = {
    "Rubbish": (rubbish, RUBBISH, ()),
    "Rubbish, named in Chinese": (rubbish, CHINESE, ()),
    "Rubbish in classes of 40, 60, 15, 594, 120 and 10": (rubbish, RUBBISH, (40, 60, 15, 594, 120, 10)),
    "Rubbish, with the names on the wrong classes": (rubbish, (*RUBBISH[1:], RUBBISH[0]), ()),
    "Rubbish, named “type A” to “type F”": (rubbish, [f"type {letter}" for letter in "ABCDEF"], ()),
    "CIFAR-5, 1000 pictures": (cifar, CIFAR, ()),
    "The Fashion sample, 600 pictures": (fashion, FASHION, ()),
}


@cache
def measured(load: Load, network: str) -> tuple[PileFeatures, Rows]:
    samples = load()
    return PileFeatures.start(samples.pictures, Settings(network=network)).advanced(), samples.labels


@cache
def indexed(load: Load, network: str, seed: int, sizes: Sequence[int] = ()) -> tuple[PileIndex, Rows]:
    """Return the index of a pile, or of random pictures of each class up to those sizes, and the true labels."""
    (features, truth), random = measured(load, network), np.random.default_rng(seed)
    ready = features.ready.copy()
    for label, size in enumerate(sizes):
        ready[random.permutation(np.flatnonzero(truth == label))[size:]] = False
    return PileIndex.of(replace(features, ready=ready, settings=replace(features.settings, seed=seed))), truth


def named(index: PileIndex, truth: Rows, names: Sequence[str]) -> PilePredictions:
    return unlabelled(index, truth, WordPrior.of(index, tuple(enumerate(names))))


def played(pile: str, network: str, budgets: Sequence[int], with_names: bool = True) -> str:
    """Return table cells with the mean share of the pile that is right after each number of suggested labels."""
    (load, names, sizes), figures = PILES[pile], []
    for index, truth in (indexed(load, network, seed, sizes) for seed in SEEDS):
        predictions = named(index, truth, names if with_names else ())
        for budget in budgets:
            predictions = follow_suggestions(predictions, truth, budget - predictions.by_user.sum())
            figures.append(accuracy_of(predictions, truth, index.rows))
    return " | ".join(f"{each:.3f}" for each in np.reshape(figures, (len(SEEDS), -1)).mean(axis=0))


def accuracy() -> None:
    print("| pile | SigLIP's own | no labels | 30 | 100 | without words: 30 | 100 | confidence, no labels |")
    without = {}
    for pile, (load, names, sizes) in PILES.items():
        piles = [indexed(load, BOTH, seed, sizes) for seed in SEEDS]
        own = np.mean(
            [np.mean(word_logits(index, names).argmax(axis=1) == truth[index.rows]) for index, truth in piles]
        )
        if (load, sizes) not in without:
            without[load, sizes] = played(pile, BOTH, BUDGETS[1:], with_names=False)
        confidence = np.nanmean(named(*piles[0], names).confidence)
        print(f"| {pile} | {own:.3f} | {played(pile, BOTH, BUDGETS)} | {without[load, sizes]} | {confidence:.2f} |")


def corrections() -> None:
    """Play a user who names the rubbish classes and then labels nothing but the first guesses' mistakes."""
    for count in (10, 30, 100):
        figures = []
        for seed in SEEDS:
            index, truth = indexed(rubbish, BOTH, seed, ())
            start = named(index, truth, RUBBISH)
            wrong = np.random.default_rng(seed).permutation(np.flatnonzero(start.answers != truth))[:count]
            figures.append(accuracy_of(after_labelling(index, start.labels, wrong, truth, start.words), truth))
        print(f"{count} mistakes corrected: {np.mean(figures):.3f}")


def features() -> None:
    print("| pile | SigLIP alone: no labels | 30 | DINOv2 alone, without words: 30 |")
    for pile in ("Rubbish", "CIFAR-5, 1000 pictures", "The Fashion sample, 600 pictures"):
        print(f"| {pile} | {played(pile, 'siglip', BUDGETS[:2])} | {played(pile, 'small', [30], with_names=False)} |")


def early() -> None:
    """Show how good the first guesses are, while only some of the rubbish photos have been measured."""
    for share in (0.01, 0.04, 0.12):
        sizes = tuple(round(share * size) for size in np.bincount(measured(rubbish, BOTH)[1]))
        piles = [indexed(rubbish, BOTH, seed, sizes) for seed in SEEDS]
        right = np.mean([accuracy_of(named(index, truth, RUBBISH), truth, index.rows) for index, truth in piles])
        print(f"{sum(sizes)} pictures measured, no labels: {right:.3f} of them right")


def search() -> None:
    """Cut one class of the rubbish to 40 pictures, and look at a tenth of the pile, starting from its name alone."""
    print("| class | found, with answers | found, by SigLIP's order |")
    for label, name in enumerate(RUBBISH):
        index, truth = indexed(rubbish, BOTH, 0, tuple(40 if each == label else 10**6 for each in range(6)))
        judged, answered = np.zeros(len(truth), bool), np.zeros(0, np.intp)
        while len(answered) < len(index) // 10:
            state = Search(judged & (truth == label), judged, ~judged, answered, ())
            answered = np.append(answered, candidates(index, state, None, PAGE, words=[name])[0])
            judged[answered] = True
        plain = index.rows[np.argsort(-word_logits(index, [name])[:, 0])[: len(answered)]]
        print(f"| {name} | {np.sum(truth[answered] == label) / 40:.2f} | {np.sum(truth[plain] == label) / 40:.2f} |")


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, corrections, features, early, search)}
    chosen = parts_parser(__doc__, parts).parse_args().parts
    print_machine()
    ready_for_words(Settings())
    for name in chosen:
        parts[name]()
        print(flush=True)


if __name__ == "__main__":
    main()
