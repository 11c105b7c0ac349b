"""Accuracy, calibration and time for every kind of features, beside logistic regression on the same features.

Name rows to run only those. Times run from loading to the last test picture, with an empty feature cache and the
weights on disk; with --cached the user's own cache is used, and the times say little.
"""

import argparse
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_machine, reference
from nbgui.core import ReadOptions, Settings, load_dataset, train
from nbgui.core.base.progress import SILENT
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.split import folds
from nbgui.core.features.networks import chosen_network
from nbgui.core.features.weights import download_weights, weights_file
from nbgui.core.io.loading import load_source
from nbgui.core.models.model import Run
from nbgui.core.models.picture.extraction import extract_all

FASHION = Path("/usr/share/datasets/fashion-mnist")
DRAWS, SHOTS = 10, 10
STRENGTHS = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)


def cifar() -> Dataset:
    return load_dataset(reference("cifar5"))


def trashnet() -> Dataset:
    return load_dataset(reference("trashnet"))


def rubbish() -> Dataset:
    return load_dataset(reference("rubbish"))


def fashion() -> Dataset:
    if not FASHION.is_dir():
        raise SystemExit(f"{FASHION} is absent: install Debian's package dataset-fashion-mnist.")
    dataset = load_dataset(FASHION)
    return replace(dataset, train=dataset.train.take(np.arange(10_000)))


@dataclass(frozen=True)
class Row:
    title: str
    load: Callable[[], Dataset]
    settings: Settings
    floor: float
    few: bool = False


SMALL, BASE = Settings(network="small"), Settings(network="base")
ROWS = {
    "pixels": Row("CIFAR-5, `pixels`", cifar, Settings(features="pixels"), 0.40),
    "pixels-lda": Row("CIFAR-5, `pixels` with LDA", cifar, Settings(features="pixels", lda=True), 0.47),
    "hog": Row("CIFAR-5, `hog`", cifar, Settings(features="hog"), 0.63),
    "patches": Row("CIFAR-5, `patches`", cifar, Settings(features="patches"), 0.79),
    "pretrained": Row("CIFAR-5, `pretrained`", cifar, SMALL, 0.95),
    "few": Row("CIFAR-5, `pretrained`, ten a class", cifar, SMALL, 0.84, few=True),
    "base": Row("CIFAR-5, `base` network", cifar, BASE, 0.97),
    "base-few": Row("CIFAR-5, `base` network, ten a class", cifar, BASE, 0.93, few=True),
    "rubbish": Row("Rubbish, `pretrained`", rubbish, SMALL, 0.92),
    "trashnet-hog": Row("TrashNet, `hog`", trashnet, Settings(features="hog"), 0.57),
    "trashnet-patches": Row("TrashNet, `patches`", trashnet, Settings(features="patches"), 0.57),
    "trashnet-pretrained": Row("TrashNet, `pretrained`", trashnet, SMALL, 0.89),
    "fashion": Row("Fashion-MNIST, `patches`", fashion, Settings(features="patches"), 0.88),
}


def with_weights(row: Row) -> Row:
    """The row with its network's weights downloaded and named, so that they are found from an empty home folder."""
    network = chosen_network(row.settings)
    download_weights(network=network)
    return replace(row, settings=replace(row.settings, weights=str(weights_file(None, network).parent)))


def few_a_class(dataset: Dataset, draw: int) -> Dataset:
    random, labels = np.random.default_rng(draw), dataset.train.labels
    rows = [random.choice(np.flatnonzero(labels == label), SHOTS, replace=False) for label in np.unique(labels)]
    return replace(dataset, train=dataset.train.take(np.concatenate(rows)))


def logistic_accuracy(run: Run) -> float:
    """On the run's standardised features. Its strength is raised for as long as a fifth of the training set gains."""
    model, labels = run.model, run.dataset.train.labels
    training, test = (
        extract_all(model.features, model.preprocessor, samples.source, "", SILENT).astype(np.float32)
        for samples in (run.dataset.train, run.dataset.test)
    )
    mean, std = training.mean(axis=0), training.std(axis=0) + 1e-6
    training, test = (training - mean) / std, (test - mean) / std
    held = folds(labels, 5, 0) == 0
    fitting, best, best_loss = training[~held], STRENGTHS[0], np.inf
    classifier = LogisticRegression(max_iter=200, warm_start=True)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        for strength in STRENGTHS:
            classifier.set_params(C=strength).fit(fitting, labels[~held])
            loss = -classifier.predict_log_proba(training[held])[np.arange(held.sum()), labels[held]].mean()
            if loss > best_loss:
                break
            best, best_loss = strength, loss
        return classifier.set_params(C=best).fit(training, labels).score(test, run.dataset.test.labels)


def other_classes(run: Run) -> str:
    """How well unfamiliarity tells CIFAR-10's other five classes from the test set."""
    others = run.model.predict(load_source(reference("cifar-other-classes.mat"), ReadOptions(), SILENT))
    scores = np.concatenate([run.predictions.novelty, others.novelty])
    area = roc_auc_score(np.arange(len(scores)) >= len(run.predictions), scores)
    return f"AUROC {area:.3f}, {others.unfamiliar.mean():.0%} flagged"


def measure(row: Row) -> float:
    """Print the row, and give its accuracy."""
    figures = []
    for draw in range(DRAWS if row.few else 1):
        started = time.perf_counter()
        run = train(few_a_class(row.load(), draw) if row.few else row.load(), row.settings)
        seconds = time.perf_counter() - started
        alarms = run.predictions.unfamiliar.mean()
        figures.append((run.metrics.accuracy, logistic_accuracy(run), run.metrics.calibration_error, alarms, seconds))
    accuracy, logistic, error, alarms, _ = np.mean(figures, axis=0)
    # After the first draw the test pictures' features are in the cache.
    timing = f"{figures[-1][-1]:.1f} s" + (" a draw, test features cached" if row.few else "")
    unfamiliar = other_classes(run) if row.load is cifar and not row.few else ""
    print(
        f"| {row.title} | {accuracy:.3f} | {logistic:.3f} | {error:.3f} | {alarms:.1%} | {unfamiliar} | {timing} |",
        flush=True,
    )
    return accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--cached", action="store_true", help="use the features that earlier runs left")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no row is called {', '.join(unknown)}")
    rows = [ROWS[name] for name in arguments.rows or ROWS]
    rows = [with_weights(row) if row.settings.network else row for row in rows]

    print_machine()
    heading = "time, with features cached" if arguments.cached else "time"
    print(f"| | accuracy | logistic regression | calibration error | false alarms | other classes | {heading} |")
    print("|---|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, {} if arguments.cached else {"NBGUI_HOME": home}),
    ):
        missed = [row.title for row in rows if measure(row) < row.floor]
    if missed:
        raise SystemExit(f"Below the floor: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
