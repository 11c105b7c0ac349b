"""What a network's working size and its eight bits do to accuracy, by cross-validation. No test picture is read.

Features are kept in the user's cache, so a second run is quick. Fails if eight bits cost over half a point.
"""

import argparse
from dataclasses import replace
from unittest import mock

import numpy as np

from benchmarks.accuracy import DRAWS, SHOTS, cifar, rubbish
from nbgui.core import Settings, train
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import pretrained
from nbgui.core.features.networks import NETWORKS

SIZES = (112, 168, 196, 224)
PICTURES_A_CLASS = 200
GREATEST_COST = 0.005


def first_of_each_class(dataset: Dataset, start: int, stop: int) -> np.ndarray:
    labels = dataset.train.labels
    return np.concatenate([np.flatnonzero(labels == label)[start:stop] for label in np.unique(labels)])


def some_of_cifar() -> Dataset:
    dataset = cifar()
    return replace(dataset, train=dataset.train.take(first_of_each_class(dataset, 0, PICTURES_A_CLASS)))


def cross_validated(dataset: Dataset, settings: Settings) -> float:
    return train(replace(dataset, test=None, evaluation="cross-validation"), settings).metrics.accuracy


def few_shot_accuracy(dataset: Dataset, settings: Settings) -> float:
    """Return the mean accuracy over several draws of a few pictures a class, each validated on all the others."""
    accuracies = []
    for draw in range(DRAWS):
        rows = first_of_each_class(dataset, draw * SHOTS, (draw + 1) * SHOTS)
        others = dataset.train.take(np.setdiff1d(np.arange(len(dataset.train)), rows))
        accuracies.append(
            train(replace(dataset, train=dataset.train.take(rows), test=others), settings).metrics.accuracy
        )
    return float(np.mean(accuracies))


def compare_sizes(network: str, sizes: list[int]) -> None:
    dataset = some_of_cifar()
    print("| CIFAR-5 | accuracy | ten a class |\n|---|---|---|")
    for size in sizes:
        settings = Settings(network=network, size=size)
        many, few = cross_validated(dataset, settings), few_shot_accuracy(dataset, settings)
        print(f"| `{network}`, {size} px | {many:.3f} | {few:.3f} |", flush=True)


def compare_precisions(network: str) -> None:
    settings, costs = Settings(network=network), []
    print("| | 8 bits | float32 |\n|---|---|---|")
    for title, load in {"CIFAR-5": some_of_cifar, "rubbish": rubbish}.items():
        rounded = cross_validated(dataset := load(), settings)
        with mock.patch.object(pretrained, "PRECISION", "float32"):
            exact = cross_validated(dataset, settings)
        print(f"| {title}, `{network}` | {rounded:.3f} | {exact:.3f} |", flush=True)
        costs.append(exact - rounded)
    if round(max(costs), 6) > GREATEST_COST:
        raise SystemExit(f"Eight bits cost {max(costs):.3f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=["sizes", "bits"])
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    arguments = parser.parse_args()
    if arguments.question == "sizes":
        compare_sizes(arguments.network, arguments.sizes)
    else:
        compare_precisions(arguments.network)


if __name__ == "__main__":
    main()
