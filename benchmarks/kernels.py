"""Kernel densities on pixels: accuracy beside bells, and speed beside scikit-learn's bells. Fails on a miss."""

import sys
from functools import partial

import numpy as np
from sklearn.naive_bayes import GaussianNB

from benchmarks.common import print_machine, reference
from benchmarks.speed import seconds
from nbgui.core import Settings, load_dataset, train
from nbgui.core.base.types import Pixels
from nbgui.core.bayes.histograms import Histograms
from nbgui.core.bayes.kernels import Kernels
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.pictures import Pictures

ROUNDS = 5


def accuracy(dataset: Dataset, least: float) -> bool:
    runs = [train(dataset, Settings(features="pixels", likelihood=name)) for name in ("gaussian", "kernel")]
    bells, kernels = (run.metrics.accuracy if run.metrics else 0 for run in runs)
    print(f"| {dataset.name} | {bells:.3f} | {kernels:.3f} | {least} |", flush=True)
    return kernels >= least


def matrix(samples: Samples | None) -> Pixels:
    assert samples and isinstance(samples.source, Pictures) and samples.source.native
    return samples.source.read(np.arange(len(samples)), samples.source.native).reshape(len(samples), -1)


def speed(dataset: Dataset) -> bool:
    """The contestants take turns, so that a busy moment falls on both."""
    X, labels, test = matrix(dataset.train), dataset.train.labels, matrix(dataset.test)

    def fit() -> Kernels:
        return Kernels.fit(Histograms.of(X, labels, len(dataset.classes)), "mle", None)

    races = {
        "fit": (fit, partial(GaussianNB().fit, X, labels)),
        "predict": (partial(fit().log_likelihood, test), partial(GaussianNB().fit(X, labels).predict, test)),
    }
    print("\n| CIFAR-5 | kernels, ms | scikit-learn's bells, ms | ratio |\n|---|--:|--:|--:|")
    ratios = []
    for title, calls in races.items():
        ours, theirs = 1000 * np.min([[seconds(call, 1) for call in calls] for _ in range(ROUNDS)], axis=0)
        print(f"| {title} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.1f}× |", flush=True)
        ratios.append(theirs / ours)
    return bool(min(ratios) >= 1)


def main() -> None:
    print_machine()
    cifar = load_dataset(reference("cifar5"))
    print("| pixels, no LDA | bells | kernels | must reach |\n|---|--:|--:|--:|")
    if not all([accuracy(load_dataset("fashion"), 0.74), accuracy(cifar, 0.39), speed(cifar)]):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
