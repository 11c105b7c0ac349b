"""An array of labels, in any of its usual forms, as classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.io.join_splits import check_classes
from nbgui.core.io.naming import natural


def as_vector(array: NDArray, first: int) -> NDArray | None:
    """One label a sample, or None where it is no list of labels. Indicator columns are counted from `first`."""
    array = np.atleast_1d(array.squeeze())
    if array.ndim == 1:
        return array
    if array.ndim > 2 or array.dtype.kind == "U" or not array.size:
        return None
    for matrix in (array, array.T):
        if np.count_nonzero(matrix[0] == 1) == 1:
            hot = matrix == 1
            if np.all(hot.sum(axis=1) == 1) and np.all(hot | (matrix <= 0)):
                return hot.argmax(axis=1) + first
    return None


def could_be_labels(column: NDArray, most: int | None = None) -> bool:
    """Whether it repeats a few whole numbers: `most` at the most, or else as many as its length makes likely."""
    most = min(limits.CLASSES, max(10, len(column) // 3)) if most is None else most
    distinct = np.unique(column)
    return 1 < len(distinct) <= most and bool(
        np.isfinite(distinct).all() and np.all(distinct == np.rint(distinct * 1.0))
    )


def label_column(rows: NDArray, most: int | None = None) -> int | None:
    """0 or −1, whichever end of the rows is more like a label. A corner pixel has one usual value, or very many."""

    def oddness(column: int) -> tuple[bool, int]:
        counts = np.unique(rows[:, column], return_counts=True)[1]
        return counts.max() > 0.8 * len(rows), len(counts)

    return min((column for column in (-1, 0) if could_be_labels(rows[:, column], most)), key=oddness, default=None)


def classify(vector: NDArray, where: str) -> tuple[Rows, tuple[str, ...]]:
    """Each sample's class, −1 where its label is missing, and each class's label as text."""
    is_text = vector.dtype.kind == "U"
    vector = np.strings.strip(vector) if is_text else vector
    present = vector != "" if is_text else np.isfinite(vector)
    distinct, inverse = np.unique(vector[present], return_inverse=True)
    check_classes(len(distinct), where)
    values = [_as_text(value) for value in distinct]
    order = sorted(range(len(values)), key=lambda place: natural(values[place])) if is_text else range(len(values))
    labels = np.full(len(vector), -1, np.intp)
    labels[present] = np.argsort(order)[inverse]
    return labels, tuple(values[place] for place in order)


def name_values(values: Sequence[str], names: Sequence[str], first: int, where: str) -> dict[str, str]:
    """Each numeric label's name: by counting from `first`, or else from the other of 0 and 1, or else in order."""
    for start in (first, 1 - first):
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
