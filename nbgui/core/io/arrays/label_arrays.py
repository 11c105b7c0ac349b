"""Recognising labels in arrays (numbers, text or one-hot), encoding them as class indices, and naming the classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.io.join_splits import check_classes
from nbgui.core.io.naming import natural_key


def label_vector(array: NDArray, index_base: int) -> NDArray | None:
    """Return `array` as labels of shape (n_samples,), or None if it is neither a vector nor a one-hot matrix.

    One-hot classes are numbered from `index_base`.
    """
    array = np.atleast_1d(array.squeeze())
    if array.ndim == 1:
        return array
    if array.ndim > 2 or array.dtype.kind == "U" or not array.size:
        return None
    for matrix in (array, array.T):
        if np.count_nonzero(matrix[0] == 1) == 1:
            hot = matrix == 1
            if np.all(hot.sum(axis=1) == 1) and np.all(hot | (matrix <= 0)):
                return hot.argmax(axis=1) + index_base
    return None


def could_be_labels(column: NDArray, max_classes: int | None = None) -> bool:
    """Return whether `column` holds 2 to `max_classes` distinct whole numbers. The default grows with its length."""
    max_classes = min(limits.CLASSES, max(10, len(column) // 3)) if max_classes is None else max_classes
    distinct = np.unique(column)
    return 1 < len(distinct) <= max_classes and bool(
        np.isfinite(distinct).all() and np.all(distinct == np.rint(distinct * 1.0))
    )


def label_column(rows: NDArray, max_classes: int | None = None) -> int | None:
    """Return 0 or −1, whichever end column looks more like labels, or None if neither does.

    The other may be a corner pixel, which has one dominant value or very many values.
    """

    def oddness(column: int) -> tuple[bool, int]:
        counts = np.unique(rows[:, column], return_counts=True)[1]
        return counts.max() > 0.8 * len(rows), len(counts)

    return min(
        (column for column in (-1, 0) if could_be_labels(rows[:, column], max_classes)), key=oddness, default=None
    )


def encode_labels(vector: NDArray, where: str) -> tuple[Rows, tuple[str, ...]]:
    """Return each sample's class index (−1 for a missing label), and each class's label as text, in sorted order."""
    is_text = vector.dtype.kind == "U"
    vector = np.strings.strip(vector) if is_text else vector
    present = vector != "" if is_text else np.isfinite(vector)
    distinct, inverse = np.unique(vector[present], return_inverse=True)
    check_classes(len(distinct), where)
    values = [_as_text(value) for value in distinct]
    order = sorted(range(len(values)), key=lambda index: natural_key(values[index])) if is_text else range(len(values))
    labels = np.full(len(vector), -1, np.intp)
    labels[present] = np.argsort(order)[inverse]
    return labels, tuple(values[index] for index in order)


def names_of_labels(values: Sequence[str], names: Sequence[str], index_base: int, where: str) -> dict[str, str]:
    """Return the class name of each numeric label in `values`.

    The labels index `names` from `index_base`, or else from the other of 0 and 1, or else are matched in ascending
    order. An empty or repeated name gets its label appended.
    """
    for start in (index_base, 1 - index_base):
        counted = {str(number): name for number, name in enumerate(names, start)}
        if counted.keys() >= set(values):
            break
    else:
        if len(names) != len(values):
            ordered = sorted(values, key=float)
            text = tr(
                "{file} has {names} class names, which do not fit {labels} labels from {first} to {last}: "
                "correct it, or give the classes other names.",
                file=where,
                names=len(names),
                labels=len(values),
                first=ordered[0],
                last=ordered[-1],
            )
            raise NbguiError(text, Remedy("class_names"))
        counted = dict(zip(sorted(values, key=float), names, strict=True))
    given = [counted[value] for value in values]
    return {
        value: name if name and given.count(name) == 1 else f"{name} {value}".strip()
        for value, name in zip(values, given, strict=True)
    }


def _as_text(value: np.generic) -> str:
    if isinstance(value, np.str_):
        return str(value).encode(errors="replace").decode()
    number: Any = value.item()
    return str(int(number)) if float(number).is_integer() else str(value)
