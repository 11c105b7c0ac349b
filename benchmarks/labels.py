"""How well "Check my labels" finds wrong ones: CIFAR-5, pretrained features, and 5% of the labels changed at random.

The first run downloads the weights and computes the features, which takes minutes. Later runs find them in the cache.
"""

from dataclasses import replace

import numpy as np

from benchmarks.common import reference
from nbgui.core import load_dataset, train
from nbgui.core.base.settings import Settings
from nbgui.core.review.checklist import find_doubts

CHANGED, TOP, TARGET = 0.05, 500, 0.8


def main() -> None:
    dataset, random = load_dataset(reference("cifar5")), np.random.default_rng(0)
    truth, classes = dataset.train.labels, len(dataset.classes)
    changed = random.choice(len(truth), round(CHANGED * len(truth)), replace=False)
    labels = truth.copy()
    labels[changed] = (truth[changed] + random.integers(1, classes, len(changed))) % classes

    spoilt = replace(dataset, train=replace(dataset.train, labels=labels), test=None, evaluation="none")
    doubts = find_doubts(train(spoilt, Settings(features="pretrained")))
    found = [doubt for doubt in doubts[:TOP] if doubt.label != truth[doubt.row]]
    restored = sum(doubt.suggested == truth[doubt.row] for doubt in found)
    print(f"{len(changed)} of {len(truth)} labels were changed, and {len(doubts)} are doubted.")
    print(f"Of the top {TOP}, {len(found)} ({len(found) / TOP:.1%}) are changed ones.")
    print(f"For {restored} of those the suggested class is the original.")
    if len(found) < TARGET * TOP:
        raise SystemExit(f"Missed: {TARGET:.0%} of the top {TOP}")


if __name__ == "__main__":
    main()
