"""Loading table files as a training set, a test set or unlabelled rows to classify."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import listed
from nbgui.core.data import cells
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Frame
from nbgui.core.data.table import Column, Table, with_kinds
from nbgui.core.io.arrays import datasets as arrays
from nbgui.core.io.arrays.family import Family
from nbgui.core.io.arrays.variables import Variables
from nbgui.core.io.formats import read_grid
from nbgui.core.io.join_splits import LoadedSplit, LoadedSplits
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.tables.classes import class_column, class_note
from nbgui.core.io.tables.kinds import constant_note, infer_kind, non_numeric_note
from nbgui.core.io.tables.layout import TableLayout, find_layout
from nbgui.core.io.tables.pixels import find_pixels, shape_note


def read_splits(path: Path, options: ReadOptions, progress: Progress = SILENT) -> LoadedSplits:
    """Return the labelled rows as a training set. Rows of pixels become pictures, and may include a test set."""
    layout = read_layout(path, options, progress)
    pictures = find_pixels(layout, options, progress, expected=False)
    if pictures is None:
        if options.read_as == "pictures" or options.shape:
            raise _no_pictures(path)
        return LoadedSplit(_training_set(layout, options, progress)), None
    variables, column, notes = pictures.labelled(options, progress)
    train, test = arrays.read_splits(Family.of_one(path.name), lambda _: variables, _for_pixels(options), progress)
    notes = (*layout.notes, *notes, *train.dataset.notes)
    return LoadedSplit(replace(train.dataset, class_column=column, notes=notes)), test


def read_test(path: Path, training: Dataset, options: ReadOptions, progress: Progress = SILENT) -> LoadedSplit:
    """Return the labelled rows as a test set, read in the same way as `training`."""
    layout = read_layout(path, options, progress)
    if training.is_table:
        return LoadedSplit(_test_set(layout, training, options, progress))
    pictures = find_pixels(layout, options, progress, expected=True)
    if pictures is None:
        raise NbguiError(
            tr("The test set does not match the training set: {name} holds rows, not pictures.", name=path.name)
        )
    variables, _, _ = pictures.labelled(options, progress)
    return arrays.read_test(
        Family.of_one(path.name), lambda _: variables, training.conventions, _for_pixels(options), progress
    )


def read_source(
    path: Path,
    options: ReadOptions,
    progress: Progress = SILENT,
    frame: Frame | None = None,
    conventions: Conventions = Conventions(),
) -> Source:
    """Return samples to classify: pictures if a model's `frame` is given and the rows hold any, else every column."""
    layout = read_layout(path, options, progress)
    shaped = replace(options, shape=options.shape or conventions.shape)
    pictures = frame and (find_pixels(layout, shaped, progress, True) or find_pixels(layout, options, progress, True))
    if not pictures:
        return layout.table(progress)
    # The labels only show which axis runs over the samples.
    variables: Variables = {"data": pictures.pixels, "labels": np.zeros(len(pictures.pixels))}
    return arrays.read_source(path.name, lambda _: variables, _for_pixels(options), progress, frame, conventions)


def read_layout(path: Path, options: ReadOptions, progress: Progress) -> TableLayout:
    return find_layout(read_grid(path, options, progress), path.name, progress)


def _for_pixels(options: ReadOptions) -> ReadOptions:
    return replace(options, read_as="pictures", data_var=None, label_var=None)


def _no_pictures(path: Path) -> NbguiError:
    text = tr("The columns of {name} make no pictures: give their shape, or read it as a table.", name=path.name)
    return NbguiError(text, Remedy("shape"), Remedy("read_as", ("table",)))


def _training_set(layout: TableLayout, options: ReadOptions, progress: Progress) -> Dataset:
    whole, notes, name = layout.table(progress), list(layout.notes), layout.file
    if len(whole.columns) < 2:
        raise NbguiError(tr("{name} has one column: a table needs a class and something to tell it by.", name=name))
    if len(whole) == 1 and not whole.named:
        raise NbguiError(tr("{name} has one line: a table needs a header and rows under it.", name=name))
    if not whole.named:
        notes.append(tr("The first row looks like data, so the columns are numbered."))
    whole = replace(
        whole, columns=tuple(_with_usual_decimal_mark(column, layout.separator) for column in whole.columns)
    )
    notes += [column.note for column in whole.columns]
    target = class_column(whole, options)
    notes += class_note(whole, target) if options.class_column is None else ()
    table, labels, left_out = _labelled(whole, target)
    table, kind_notes = _choose_kinds(table, layout.categories, options, target, progress)
    classes = target.factorized[0]
    notes += [*left_out, *kind_notes, constant_note(table), _singleton_classes_note(classes, labels)]
    notes += () if options.read_as else shape_note(layout, target.name)
    return Dataset(
        Path(name).stem,
        classes,
        Samples(table, labels),
        None,
        "none",
        class_column=target.name,
        notes=tuple(filter(None, notes)),
    )


def _test_set(layout: TableLayout, training: Dataset, options: ReadOptions, progress: Progress) -> Dataset:
    """Return the labelled rows, with the training table's class column and kinds of column."""
    whole, like, name = layout.table(progress), training.train.table, layout.file
    if training.class_column is None:
        target = class_column(whole, options)
    elif not (whole.named and like.named):
        if len(whole.columns) != len(like.columns) + 1:
            text = tr(
                "{name} has {count} columns and the training set {expected}, with the class: "
                "give both a header, so that they can be matched by name.",
                name=name,
                count=len(whole.columns),
                expected=len(like.columns) + 1,
            )
            raise NbguiError(text)
        target = whole.columns[like.class_place or 0]
    elif found := whole.find(training.class_column):
        target = found
    else:
        raise NbguiError(
            tr(
                "{name} has no column “{column}” to test by: classify it instead.",
                name=name,
                column=training.class_column,
            )
        )
    table, labels, left_out = _labelled(whole, target)
    if not len(labels):
        raise NbguiError(
            tr(
                "“{column}” is empty in {name}, so nothing can be tested: classify it instead.",
                column=target.name,
                name=name,
            )
        )
    columns = (replace(each, kind=(like.find(each.name) or each).kind) for each in table.columns)
    samples = Samples(replace(table, columns=tuple(columns)), labels)
    return Dataset(Path(name).stem, target.factorized[0], samples, None, "none", notes=layout.notes + left_out)


def _singleton_classes_note(classes: tuple[str, ...], labels: Rows) -> str:
    """Return a note on the classes that have only one row, or "" if none or all do."""
    lone = [classes[label] for label in np.flatnonzero(np.bincount(labels) == 1)]
    if not 0 < len(lone) < len(classes):
        return ""
    return tr_count(
        "The class {names} has only one row: is it a typing slip?",
        "The classes {names} have only one row each: are they typing slips?",
        len(lone),
        names=listed(lone),
    )


def _with_usual_decimal_mark(column: Column, separator: str) -> Column:
    """Return the column with an ambiguous number, such as 1,234, read as is usual with that separator, and a note."""
    row = column.first_ambiguous_row()
    if row is None or (cells.ambiguous_mark(column.cell(row)) == "." and separator != ";"):
        return column
    comma = separator == ";" and cells.ambiguous_mark(column.cell(row)) == ","
    return column.read_like(cells.Spelling("," if comma else ".")).with_note_on(row)


def _labelled(whole: Table, target: Column) -> tuple[Table, Rows, tuple[str, ...]]:
    """Return the labelled rows without the class column, their labels, and a note on the rows left out."""
    labels = target.factorized[1]
    table = replace(whole.without(target), class_place=whole.columns.index(target))
    unlabelled = table.origins[labels < 0]
    if not len(unlabelled):
        return table, labels, ()
    note = tr_count(
        "Left out: {count:,} row has no “{column}”, from row {first} (counted from 0).",
        "Left out: {count:,} rows have no “{column}”, from row {first} (counted from 0).",
        len(unlabelled),
        column=target.name,
        first=unlabelled[0],
    )
    return table.take(np.flatnonzero(labels >= 0)), labels[labels >= 0], (note,)


def _choose_kinds(
    table: Table, declared: frozenset[str], options: ReadOptions, target: Column, progress: Progress
) -> tuple[Table, list[str]]:
    """Return the table with its kinds of column, and notes. Those not in the options or `declared` are inferred."""
    kinds = [(name, kind) for name, kind in options.columns if cells.name_key(name) != cells.name_key(target.name)]
    table = with_kinds(table, kinds)
    chosen = {table.require(name).name for name, _ in kinds} | declared
    columns, notes = [], []
    for index, column in enumerate(table.columns):
        progress.step(tr("Judging the columns"), index, len(table.columns))
        if column.name in chosen:
            note = non_numeric_note(column) if column.kind == "number" else ""
        else:
            column, note = infer_kind(column, table)
        columns.append(column)
        notes.append(note)
    return replace(table, columns=tuple(columns)), [note for note in notes if note]
