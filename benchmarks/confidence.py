"""With few labels, how often the answers given over 80% are right: every kind of features, over twenty draws."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.common import reference
from nbgui.core import ReadOptions, Settings, load_dataset, train
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import KINDS

SURE, TARGET = 0.8, 0.7
DRAWS, FRESH = 20, 200
FEWEST_JUDGED = 20
"""Of the 4000 answers. Fewer sure ones than this give no share worth judging, and do no harm."""
SHAPES = {"5 a class": (5, 5), "10 a class": (10, 10), "50 and 5": (50, 5)}


def draw(dataset: Dataset, large: int, small: int, seed: int) -> Dataset:
    """One or two large classes and the rest small. The fresh pictures keep the whole set's mix of classes."""
    random, labels, classes = np.random.default_rng([large, small, seed]), dataset.train.labels, len(dataset.classes)
    counts = random.permutation(np.where(np.arange(classes) <= seed % 2, large, small))
    rows = np.concatenate(
        [random.choice(np.flatnonzero(labels == each), counts[each], False) for each in range(classes)]
    )
    others = dataset.test or dataset.train.take(np.setdiff1d(np.arange(len(labels)), rows))
    fresh = others.take(random.choice(len(others), FRESH, replace=False))
    return replace(dataset, train=dataset.train.take(rows), test=fresh, evaluation="test")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of {', '.join(KINDS)}; by default all")
    kinds = parser.parse_args().kinds or KINDS
    rubbish, cifar = load_dataset(reference("rubbish"), ReadOptions(test="none")), load_dataset(reference("cifar5"))
    print("| data | features | labels | accuracy | mean confidence | over 80% | of those, right |\n" + "|---" * 7 + "|")
    missed = []
    for kind in kinds:
        for name, dataset in (("rubbish", rubbish), ("CIFAR-5", cifar)):
            for shape, counts in SHAPES.items():
                runs = [train(draw(dataset, *counts, seed), Settings(features=kind)) for seed in range(DRAWS)]
                confidence = np.concatenate([run.predictions.confidence for run in runs])
                right = np.concatenate([run.predictions.labels == run.dataset.test.labels for run in runs])
                sure = right[confidence > SURE]
                share = f"{sure.mean():.0%}" if len(sure) >= FEWEST_JUDGED else f"{sure.sum()} of {len(sure)}"
                figures = f"{right.mean():.0%} | {confidence.mean():.0%} | {len(sure) / len(right):.1%} | {share}"
                print(f"| {name} | `{kind}` | {shape} | {figures} |", flush=True)
                if len(sure) >= FEWEST_JUDGED and sure.mean() < TARGET:
                    missed.append(f"{name}, {kind}, {shape}")
    if missed:
        raise SystemExit(f"Right less than {TARGET:.0%} of the time: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
