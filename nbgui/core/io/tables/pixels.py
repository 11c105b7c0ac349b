"""Finding pictures in a table: a column for each pixel, or one cell of numbers for each picture."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.data import cells
from nbgui.core.data.levels import finite
from nbgui.core.data.table import spelling_of
from nbgui.core.io.arrays import picture_heuristics
from nbgui.core.io.arrays.label_arrays import label_column
from nbgui.core.io.arrays.variables import Variables
from nbgui.core.io.naming import natural_key
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.tables.classes import class_column, class_note, could_be_class, is_split_column, row_splits
from nbgui.core.io.tables.layout import TableLayout

_FEWEST_PIXELS = 64
_SAMPLE_ROWS = 300
_PIXEL_NAME = re.compile(r"pix|px|^#x#$", re.IGNORECASE)
_LIST_MARKS = str.maketrans("[],;", "    ")


@dataclass(frozen=True, eq=False)
class PixelTable:
    """A table of pictures. `pixels` has shape (n_rows, n_values), and `others` indexes the remaining columns."""

    pixels: NDArray[np.float32]
    layout: TableLayout
    others: list[int]

    def labelled(self, options: ReadOptions, progress: Progress) -> tuple[Variables, str, tuple[str, ...]]:
        """Return the pictures and labels as an array file's variables, the class column's name, and notes."""
        if not self.others:
            raise NbguiError(tr("{name} holds pictures, but no column of labels.", name=self.layout.file))
        table = self.layout.table(progress, self.others)
        split = next(filter(is_split_column, table.columns), None)
        table = table.without(split) if split and len(table.columns) > 1 else table
        fitting = table.columns if len(table.columns) == 1 else tuple(filter(could_be_class, table.columns))
        alone = len(fitting) == 1 and options.class_column is None
        target = fitting[0] if alone else class_column(table, options)
        labels = np.array([*target.factorized[0], ""])[target.factorized[1]]
        notes: list[str] = [
            Note(tr("Each row is read as a picture, of the class in “{name}”.", name=target.name), Remedy("read_as"))
        ]
        notes += class_note(table, target) if options.class_column is None and not alone else ()
        if missing := np.count_nonzero(np.isnan(self.pixels)):
            notes.append(Note(tr("Pixel values that are missing were taken as 0: {count:,}.", count=missing)))
        if split is None:
            return {"data": self.pixels, "labels": labels}, target.name, tuple(notes)
        notes.append(Note(tr("“{name}” says which rows are for testing.", name=split.name)))
        sides = np.array([side or "train" for side in row_splits(split)])
        variables: Variables = {}
        for side in np.unique(sides):
            variables |= {f"{side}_data": self.pixels[sides == side], f"{side}_labels": labels[sides == side]}
        return variables, target.name, tuple(notes)


def find_pixels(layout: TableLayout, options: ReadOptions, progress: Progress, expected: bool) -> PixelTable | None:
    """Return the table's pictures, or None. Unless they are `expected`, its header or its values must suggest them."""
    if options.read_as == "table" or (options.columns and not expected):
        return None
    expected = expected or bool(options.read_as or options.shape or options.order)
    every = range(len(layout.columns))
    for index, column in enumerate(layout.columns[:20]):
        numbers = column[0].translate(_LIST_MARKS).split()
        if (
            len(numbers) >= _FEWEST_PIXELS
            and all(map(cells.is_value, numbers))
            and (expected or _is_picture_length(len(numbers), options))
        ):
            return PixelTable(_read_lists(layout, index, progress), layout, [each for each in every if each != index])
    pattern, block = _numbered_columns(layout)
    if not _is_picture_length(len(block), options) and _is_picture_length(len(block) - 1, options):
        block.remove(_label_index(layout, block, options))
    if not _is_picture_length(len(block), options):
        return None
    if not (expected or _PIXEL_NAME.search(pattern) or picture_heuristics.are_square_pictures(_sample(layout, block))):
        return None
    pixels = np.empty((len(layout.columns[0]), len(block)), np.float32, order="F")
    for place, index in enumerate(block):
        progress.step(tr("Reading the numbers"), place, len(block))
        pixels[:, place] = _numbers(layout.columns[index])
    return PixelTable(pixels, layout, sorted(set(every) - set(block)))


def shape_note(layout: TableLayout, class_name: str) -> tuple[str, ...]:
    """Return a note if the table's rows look like pictures that are not square."""
    block = [index for index in _numbered_columns(layout)[1] if layout.names[index] != class_name]
    return picture_heuristics.shape_note(_sample(layout, block)) if len(block) >= _FEWEST_PIXELS else ()


def _numbered_columns(layout: TableLayout) -> tuple[str, list[int]]:
    """Return the commonest pattern of column name, such as pixel#, and its columns' indices in numeric order."""
    patterns = [re.sub(r"\d+", "#", name) for name in layout.names]
    pattern = Counter(patterns).most_common(1)[0][0]
    block = [index for index, each in enumerate(patterns) if each == pattern]
    return pattern, sorted(block, key=lambda index: natural_key(layout.names[index])) if pattern.count(
        "#"
    ) == 1 else block


def _is_picture_length(length: int, options: ReadOptions) -> bool:
    if shape := options.picture_shape:
        return length in (math.prod(shape), 3 * math.prod(shape[:2]))
    return picture_heuristics.square_side(length) is not None


def _label_index(layout: TableLayout, block: list[int], options: ReadOptions) -> int:
    """Return the index of the label column in a block that has one column more than a picture needs."""
    named = [
        index for index in block if cells.name_key(layout.names[index]) == cells.name_key(options.class_column or "")
    ]
    ends = np.column_stack(
        [_numbers(layout.columns[index][:: 1 + len(layout.columns[0]) // 5000]) for index in (block[0], block[-1])]
    )
    if named or np.isnan(ends[:, 1]).all():
        return (named or block)[-1]
    return block[0] if np.isnan(ends[:, 0]).all() else block[label_column(ends) or 0]


def _sample(layout: TableLayout, block: list[int]) -> NDArray:
    step = 1 + len(layout.columns[0]) // _SAMPLE_ROWS
    return np.column_stack([_numbers(layout.columns[index][::step]) for index in block])


def _numbers(column: list[str]) -> NDArray:
    return cells.read_numbers(column, spelling_of(column)).clip(-1e30, 1e30)


def _read_lists(layout: TableLayout, index: int, progress: Progress) -> NDArray[np.float32]:
    """Parse a column whose every cell lists one picture's values into an array of shape (n_rows, n_values)."""
    column = layout.columns[index]
    length, rows = len(column[0].translate(_LIST_MARKS).split()), []
    for row, cell in enumerate(column):
        progress.step(tr("Reading the numbers"), row, len(column))
        try:
            rows.append(finite(np.array(cell.translate(_LIST_MARKS).split(), float).reshape(length)))
        except ValueError as error:
            text = tr(
                "In row {row} of {name} (counted from 0), “{column}” does not hold {count:,} numbers like the others.",
                row=row,
                name=layout.file,
                column=layout.names[index],
                count=length,
            )
            raise NbguiError(text) from error
    return np.array(rows)
