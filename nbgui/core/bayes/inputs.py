"""Lists, arrays and data frames, checked and turned into the arrays that `GaussianNB` works on.

Where scikit-learn's estimator checks look for a phrase in a refusal, the message has it.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.types import Floats


class InvalidInput(NbguiError, ValueError):
    """A refusal that is also a `ValueError`, so that code written for scikit-learn catches it."""


def as_matrix(X: Any) -> NDArray:
    """Return X as N × D real numbers, with no copy of an array that already is that."""
    if hasattr(X, "toarray"):
        raise InvalidInput("X is a sparse matrix: pass X.toarray().")
    try:
        matrix = np.asarray(X)
        if matrix.dtype.kind in "OSUT":
            matrix = X.to_numpy(float, na_value=np.nan) if hasattr(X, "isna") else matrix.astype(np.float64)
    except ValueError as error:
        raise InvalidInput(f"X must hold numbers, in rows of one length: {error}") from error
    if matrix.dtype.kind == "c":
        raise InvalidInput("Complex data not supported: X must hold real numbers.")
    if matrix.dtype.kind not in "buif":
        raise InvalidInput(f"X must hold numbers, not {matrix.dtype}.")
    if matrix.ndim != 2:
        raise InvalidInput(f"X has the shape {matrix.shape}. Reshape your data to one row for each sample.")
    if not matrix.size:
        unit = "feature" if len(matrix) else "sample"
        raise InvalidInput(f"X has 0 {unit}(s) (shape={matrix.shape}) while a minimum of 1 is required.")
    return matrix


def column_names(X: Any) -> NDArray[np.object_] | None:
    """Return a data frame's column names if they are all text, and otherwise None."""
    names = list(getattr(X, "columns", ()))
    return np.array(names, object) if names and all(isinstance(name, str) for name in names) else None


def as_labels(y: ArrayLike | None, rows: int) -> NDArray:
    """Return y as one label for each row. A single column, as a MAT-file holds them, will do."""
    if y is None:
        raise InvalidInput("GaussianNB requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InvalidInput(f"X has {rows} rows, so y needs as many labels, not the shape {labels.shape}.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise InvalidInput("A label in y is NaN or infinite.")
    if labels.dtype.kind == "f" and (labels % 1).any():
        raise InvalidInput("Unknown label type: y is continuous, and a classifier needs classes.")
    return labels.ravel()


def distinct(labels: ArrayLike) -> NDArray:
    """Return the classes among some labels, sorted."""
    try:
        return np.unique(np.asarray(labels))
    except TypeError as error:
        raise InvalidInput("The labels must be all text or all numbers, with none missing.") from error


def class_indexes(labels: NDArray, classes: NDArray) -> NDArray[np.intp]:
    unknown = set(distinct(labels).tolist()) - set(classes.tolist())
    if unknown:
        raise InvalidInput(f"The label {min(unknown)!r} is not among the classes given to the first partial_fit.")
    return np.searchsorted(classes, labels)


def as_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (rows,):
        raise InvalidInput(f"X has {rows} rows, so sample_weight needs as many numbers, not the shape {weights.shape}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InvalidInput("The sample weights must be finite, 0 or more, and not all zero.")
    return weights
