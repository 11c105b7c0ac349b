"""Finding labels that have no variable of their own: in the variables' names, or in a column of the matrix."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.wording import listed
from nbgui.core.io.arrays import picture_heuristics
from nbgui.core.io.arrays.label_arrays import could_be_labels, label_column
from nbgui.core.io.arrays.layouts import layouts_along
from nbgui.core.io.arrays.roles import FileVariables, variable_split
from nbgui.core.io.arrays.variables import Variables
from nbgui.core.io.naming import Name
from nbgui.core.io.options import AmbiguousError, ReadOptions

_ENDS = {"first": 0, "last": -1}
_WIDEST_TABLE = 64


def with_classes_stacked(contents: FileVariables, options: ReadOptions) -> FileVariables:
    """Stack per-class matrices (train0, train1, test0, …) into one matrix and one label vector for each split.

    Variables that include labels, or do not follow that pattern, are returned unchanged.
    """
    matrices = contents.matrices()
    if len(matrices) < 2 or contents.has_labels():
        return contents
    classes = _class_words(list(matrices))
    axes = _sample_axes([matrices[name].shape for name in classes])
    if len(set(classes.values())) < 2 or not axes:
        return contents
    axis = _likeliest_axis(axes, matrices[next(iter(classes))], options, contents.file)
    numbered = all(map(str.isdecimal, classes.values()))
    variables: Variables = {name: value for name, value in contents.variables.items() if name not in classes}
    for split in dict.fromkeys(variable_split(name) or "train" for name in classes):
        names = [name for name in classes if (variable_split(name) or "train") == split]
        labels = np.repeat([classes[name] for name in names], [matrices[name].shape[axis] for name in names])
        variables[f"{split}_x"] = np.concatenate([matrices[name] for name in names], axis)
        variables[f"{split}_y"] = labels.astype(float) if numbered else labels
    text = tr("Each of the variables {names} is read as the samples of one class.", names=listed(list(classes), 4))
    if len(axes) > 1 and matrices[next(iter(classes))].ndim == 2:
        where = tr("Each column is a sample.") if axis else tr("Each row is a sample.")
        return replace(
            contents, variables=variables, notes=(text, Note(where, Remedy("order", ("nchw" if axis else "chwn",))))
        )
    return replace(contents, variables=variables, notes=(text,))


def _class_words(names: list[str]) -> dict[str, str]:
    """Return each variable's class: the number that ends its name or, if none has one, the words it does not share."""
    numbers = {name: found for name in names if (found := re.fullmatch(r"(\D+)(\d{1,9})", name))}
    if numbers:
        stems = {Name.of(found[1]).words for found in numbers.values()}
        return {name: str(int(found[2])) for name, found in numbers.items()} if len(stems) == 1 else {}
    words = {name: Name.of(name).subject for name in names}
    shared = set.intersection(*map(set, words.values()))
    classes = {name: " ".join(word for word in each if word not in shared) for name, each in words.items()}
    return classes if all(len(each) > 1 for each in classes.values()) else {}


def _sample_axes(shapes: list[tuple[int, ...]]) -> list[int]:
    """Return the end axes, 0 and −1, without which the shapes agree."""
    rests = {0: {shape[1:] for shape in shapes}, -1: {shape[:-1] for shape in shapes}}
    return [axis for axis, rest in rests.items() if len(rest) == 1]


def _likeliest_axis(axes: list[int], matrix: NDArray, options: ReadOptions, where: str) -> int:
    """Return the axis of the samples: as the options say, or the one that leaves pictures, or that looks it."""
    if len(axes) == 1 or "n" in options.axes:
        return axes[0] if options.axes[:1] == "n" else axes[-1]
    fitting = [axis for axis in axes if _is_picture(matrix.size // max(1, matrix.shape[axis]), options)]
    if len(fitting) < 2 or options.read_as == "table":
        return (fitting or axes)[0]
    rows = {axis: np.moveaxis(matrix, axis, 0).reshape(matrix.shape[axis], -1) for axis in axes}
    looks = [axis for axis in axes if picture_heuristics.are_square_pictures(rows[axis])]
    if len(looks) == 1 or matrix.ndim > 2:
        return (looks or axes)[0]
    layouts = [layout for axis in (0, 1) for layout in layouts_along(matrix, axis, options)[:1]]
    raise AmbiguousError(
        tr("In {where}, either the rows or the columns could be the samples.", where=where),
        tuple(layout.reading(matrix, options) for layout in layouts),
        Remedy("order", tuple(layout.order for layout in layouts)),
        Remedy("read_as", ("table",)),
    )


def split_off_labels(matrix: NDArray, options: ReadOptions) -> tuple[NDArray, NDArray, Note] | None:
    """Split a matrix into rows of samples, the labels in its first or last column, and a note on which it was.

    The matrix may be stored transposed. Return None if neither end looks like labels.
    """
    if matrix.ndim != 2 or min(matrix.shape) < 2:
        return None
    pictures = [rows for rows in (matrix, matrix.T) if _is_picture(rows.shape[1] - 1, options)]
    tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
    narrow = tall.shape[1] < _WIDEST_TABLE and not any(_is_picture(size, options) for size in matrix.shape)
    for rows in pictures + [tall] * narrow:
        max_classes = None if pictures else min(20, len(rows) // 5)
        column = _ENDS.get(str(options.class_column), label_column(rows, max_classes))
        if column is not None:
            other = ("first" if column else "last",) if could_be_labels(rows[:, ~column], max_classes) else ()
            first, last = (
                tr("The labels are the first column of the matrix."),
                tr("The labels are the last column of the matrix."),
            )
            note = Note(last if column else first, Remedy("class_column", other))
            return rows[:, :-1] if column else rows[:, 1:], rows[:, column], note
    return None


def _is_picture(length: int, options: ReadOptions) -> bool:
    shape = options.picture_shape
    return length == np.prod(shape) if shape else picture_heuristics.square_side(length) is not None
