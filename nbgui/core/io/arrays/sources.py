"""Converting one split's array to 8-bit pictures or to a table, with corrections for EMNIST and SVHN."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.conventions import Conventions, oriented
from nbgui.core.data.dataset import Source
from nbgui.core.data.levels import Levels, finite
from nbgui.core.data.table import Table, with_kinds
from nbgui.core.io.arrays import picture_heuristics
from nbgui.core.io.arrays.find_variables import SplitArrays
from nbgui.core.io.arrays.layouts import ArrayLayout, choose_layout, sample_axis
from nbgui.core.io.arrays.variables import ArrayReader
from nbgui.core.io.options import ReadOptions

_CHUNK_VALUES = 2**19
_TRANSPOSED = 270, True


@dataclass(frozen=True, eq=False)
class ConvertedSplit:
    """One split's samples as pictures or a table, and how they were read. A table's `layout` is None."""

    source: Source
    layout: ArrayLayout | None
    conventions: Conventions
    notes: tuple[str, ...]


def convert_split(
    found: SplitArrays,
    options: ReadOptions,
    progress: Progress,
    prefix: str,
    trained: Conventions | None = None,
    sibling: ConvertedSplit | None = None,
) -> ConvertedSplit:
    """Convert one split's array to pictures, whose ids begin with `prefix`, or to a table.

    `trained` is how the training set was read, if this is another set. `sibling` is a split that is already converted:
    its layout is reused if its samples are stored alike.
    """
    array = found.array
    axis = sample_axis(array, found.count) or 0
    sizes = tuple(map(int, np.delete(array.shape, axis)))
    columns = found.contents.find_names("column names")
    turn, mirror, notes = _orientation(found.contents.file, options)
    if sibling and sibling.conventions.sizes == sizes and (not sibling.layout or sibling.layout.axis == axis):
        layout = sibling.layout
    elif columns and (len(columns),) == sizes and not (options.read_as or options.shape):
        layout = None
    else:
        # Only MATLAB flattens column by column, and a variable called Data follows CIFAR's rule.
        check_sideways = found.contents.index_base == 1 and found.variable.split(".")[-1].lower() != "data"
        check_sideways = check_sideways and options.turn is None and not (turn or mirror)
        layout = choose_layout(array, found.count, options, found.where, check_sideways=check_sideways)
    if layout is None:
        notes = () if options.read_as or array.ndim > 2 else picture_heuristics.shape_note(np.moveaxis(array, axis, 0))
        return ConvertedSplit(_table(found, axis, columns, options, progress), None, Conventions(sizes=sizes), notes)

    levels, note = _levels(array, layout, options, trained, progress)
    count, (height, width, channels) = array.shape[layout.axis], layout.shape
    pixels = np.empty((count, *((width, height) if turn % 180 else (height, width)), min(channels, 3)), np.uint8)
    for rows in progress.batches(tr("Arranging pictures"), count, max(1, _CHUNK_VALUES // (height * width * channels))):
        stored = oriented(layout.pictures(array, rows), turn, mirror)
        pixels[rows] = levels.to_pixels(stored) if levels else Levels(0, 1).to_pixels(_each_stretched(stored))
    deep = None if levels is None or levels.is_eight_bit else levels
    conventions = Conventions(
        whole_levels=deep,
        array_levels=levels,
        sizes=tuple(map(int, np.delete(array.shape, layout.axis))),
        shape=layout.shape_text,
        order=layout.order,
        layout_chosen=bool(options.shape or options.order),
        turn=turn,
        mirror=mirror,
    )
    return ConvertedSplit(ArrayPictures(pixels, prefix), layout, conventions, notes + note)


def with_training_layout(options: ReadOptions, array: NDArray, trained: Conventions) -> ReadOptions:
    """Return `options` with the training set's orientation and chosen layout, if `array` holds samples of its shape.

    What the user gave for the new array takes precedence.
    """
    if not (trained.order and trained.sizes in (tuple(np.delete(array.shape, axis)) for axis in range(array.ndim))):
        return options
    if options.shape or options.order:
        return options
    if options.turn is None and options.mirror is None and (trained.turn or trained.mirror):
        options = replace(options, turn=trained.turn, mirror=trained.mirror)
    return replace(options, shape=trained.shape, order=trained.order.strip("n")) if trained.layout_chosen else options


def _orientation(file: str, options: ReadOptions) -> tuple[int, bool, tuple[str, ...]]:
    """Return the clockwise turn in degrees, whether to mirror, and notes.

    EMNIST is transposed, unless the user gives an orientation, or an axis order that already undoes it.
    """
    note = transposed_note(file)
    if note and options.turn is None and options.mirror is None and "wh" not in options.axes:
        return *_TRANSPOSED, (note,)
    return options.turn or 0, bool(options.mirror), ()


def _levels(
    array: NDArray, layout: ArrayLayout, options: ReadOptions, trained: Conventions | None, progress: Progress
) -> tuple[Levels | None, tuple[str, ...]]:
    """Return the values of black and white (None to scale each picture by itself), and a note if they may surprise."""
    floats = array.dtype.kind == "f"
    if chosen := options.black_and_white:
        return chosen, ()
    if floats and picture_heuristics.has_unit_length(layout.sample(array)):
        text = tr("Each picture is stored with a length of 1, so each was scaled by its own brightest pixel.")
        return None, (Note(text, Remedy("levels")),)
    low, high = picture_heuristics.value_range(array, progress)
    scale = (
        Levels.of_data_set
        if trained is None
        else trained.array_levels.for_new
        if trained.array_levels
        else Levels.holding
    )
    levels = scale(low, high, floats=floats)
    return levels, levels.notes


def _each_stretched(pictures: NDArray) -> NDArray:
    """Scale each picture to 0–1. Its maximum becomes 1, and 0 stays 0 unless its minimum is negative."""
    values = finite(pictures)
    values -= values.min(axis=(1, 2, 3), keepdims=True, initial=0)
    return values / values.max(axis=(1, 2, 3), keepdims=True, initial=1e-30)


def _table(found: SplitArrays, axis: int, columns: list[str] | None, options: ReadOptions, progress: Progress) -> Table:
    ArrayReader(found.contents.file, progress).check_size(found.array.size * 8)
    rows = np.moveaxis(found.array, axis, 0)
    numbers = np.empty((len(rows), rows[0].size), order="F")
    for part in progress.batches(tr("Arranging rows"), len(rows), max(1, _CHUNK_VALUES // rows[0].size)):
        chunk = rows[part].reshape(-1, rows[0].size)
        numbers[part] = np.where(np.isfinite(chunk), chunk, np.nan)
    columns = columns or found.contents.find_names("column names", [rows[0].size])
    table = Table.from_numbers(numbers, columns if columns and len(columns) == rows[0].size else None)
    return with_kinds(table, options.columns)


def transposed_note(file: str) -> Note | None:
    """Return a note if the file is named as EMNIST's, whose pictures are stored transposed; otherwise None."""
    if not re.search(r"(?<![a-z])emnist", file, re.IGNORECASE):
        return None
    return Note(tr("EMNIST stores its pictures on their sides, so they were turned upright."), Remedy("turn", ("0",)))


def label_names(file: str, values: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """Return {"10": "0"} and a note if the file is SVHN's, which labels the digit 0 as 10; otherwise both are empty."""
    is_svhn = re.search(r"^(train|test|extra)_32x32\b|svhn", file, re.IGNORECASE)
    if not (is_svhn and "10" in values and set(values) <= set(map(str, range(1, 11)))):
        return {}, ()
    return {"10": "0"}, (Note(tr("SVHN labels the digit 0 as 10, so that class is called 0."), Remedy("class_names")),)
