"""Groups of samples that stay on one side of every split: copies, the frames of a burst, a recording.

A grouping is an array with a number for each sample. Those with the same number are one group; −1 stands alone.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows


def leaders(groups: Rows) -> Rows:
    """Return, for each sample, the first row of its group."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.where(groups < 0, np.arange(len(groups)), first[inverse])


def connected(count: int, rows: Rows, others: Rows) -> Rows:
    """Return the connected components, as `leaders` numbers them, of `count` nodes with edges `rows`–`others`."""
    leader = np.arange(count)
    while len(apart := np.flatnonzero(leader[rows] != leader[others])):
        ends = leader[rows[apart]], leader[others[apart]]
        np.minimum.at(leader, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(leader, leader[leader]):
            leader = leader[leader]
    return leader


def merged(first: Rows, second: Rows) -> Rows:
    """Return the grouping that keeps together whatever either of these does."""
    rows = np.arange(len(first))
    return connected(len(rows), np.tile(rows, 2), np.concatenate([leaders(first), leaders(second)]))


def sizes(groups: Rows) -> Rows:
    """Return, for each sample, the size of its group."""
    leader = leaders(groups)
    return np.bincount(leader)[leader]


def count_by_class(groups: Rows, labels: Rows) -> Rows:
    """Return, for each class, the number of groups in which it has a sample."""
    classes = labels.max(initial=0) + 1
    return np.bincount(np.unique(leaders(groups) * classes + labels) % classes, minlength=classes)


def is_whole_class(groups: Rows, labels: Rows) -> NDArray[np.bool_]:
    """Return, for each sample, whether its class is one group of several samples, such as a single recording."""
    return ((count_by_class(groups, labels) == 1) & (np.bincount(labels) > 1))[labels]


def with_classes_halved(groups: Rows, labels: Rows) -> Rows:
    """Return the grouping with each class that is one group split in two: its earlier and its later rows."""
    groups = leaders(groups)
    for label in np.unique(labels[is_whole_class(groups, labels)]):
        for half in np.array_split(np.flatnonzero(labels == label), 2):
            groups[half] = len(groups) + half[0]
    return leaders(groups)


def blocks(groups: Rows) -> Iterator[Rows]:
    """Yield, for each size of group, the rows of those groups as a matrix of shape (n_groups, size)."""
    order = np.argsort(leaders(groups), kind="stable")
    size = sizes(groups)[order]
    for each in np.unique(size):
        yield order[size == each].reshape(-1, each)


def effective_count(groups: Rows) -> float:
    """Return the effective sample size of a mean, if a group's samples are perfectly correlated (Kish, 1965)."""
    return len(groups) ** 2 / int(sizes(groups).sum())
