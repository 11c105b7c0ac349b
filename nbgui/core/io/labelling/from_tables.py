"""Classes from the tables and lists that lie beside the pictures."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import listed
from nbgui.core.data.cells import category_key, is_value
from nbgui.core.data.table import Column, Table
from nbgui.core.io.annotations import is_annotations, names_pictures
from nbgui.core.io.formats import AUXILIARY_SUFFIXES, is_table
from nbgui.core.io.label_tables import read_listing
from nbgui.core.io.labelling.from_paths import means_unlabelled
from nbgui.core.io.labelling.picture_index import PictureIndex
from nbgui.core.io.naming import Name, Split
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.io.tables.classes import (
    class_candidates,
    could_be_class,
    is_named_as_class,
    is_split_column,
    row_splits,
)

_MOST_TABLES, _MOST_IN_A_FOLDER, _DEEPEST = 24, 12, 4
_MOST_COLUMNS_SEARCHED = 30
_MOST_GRADES = 10
_NOT_LABELS = re.compile(r"submission|readme|licen[cs]e", re.IGNORECASE)
_LIKE_A_CLASS = re.compile(
    r"(.*[ _])?(class|label|category|choice|breed|diagnosis|dx|kind|type|species)(e?s|[ _]?(name|id))?"
    r"|(common|scientific)[ _]?name",
    re.IGNORECASE,
)
_GEOMETRY = re.compile(r"(.*[ _.])?(width|height|size|channels|[xy]_?(min|max|\d))", re.IGNORECASE)
_PREDICTION_COLUMNS = ("confidence", "unfamiliar")
"""Columns that mark a table as nbgui's own predictions, which are not labels that anyone gave."""


@dataclass(eq=False)
class TableLabels:
    """The labels and splits that tables give, by the picture's row."""

    labels: dict[int, str] = field(default_factory=dict)
    splits: dict[int, Split] = field(default_factory=dict)
    tables: list[Path] = field(default_factory=list)
    column: str | None = None
    named_as_labels: bool = False
    """Whether the first table, or its column, is named as one of labels."""
    column_is_named_as_class: bool = False
    notes: list[str] = field(default_factory=list)
    errors: list[NbguiError] = field(default_factory=list)
    """Why tables that may hold labels could not be read."""
    unmatched: list[str] = field(default_factory=list)
    """The cells that name no picture, or more than one."""
    conflicting: set[int] = field(default_factory=set)
    """The pictures that are given several labels, and get none."""
    other_columns: dict[str, Sequence[str]] = field(default_factory=dict)
    """Name → classes, for each further column of the first table that could be the class."""
    other_tables: dict[Path, Sequence[str]] = field(default_factory=dict)
    """The same for each table that was not used, although it gives other classes. With none, it labels no picture."""
    unread: list[Path] = field(default_factory=list)
    """The JSON and XML files that name pictures, in a format that has no reader."""

    @property
    def files(self) -> list[str]:
        """The names of the tables that the labels came from."""
        return [table.name for table in self.tables]


@dataclass(frozen=True, eq=False)
class _Listing:
    """A table's rows that name pictures: its other columns, and each row's picture and split."""

    path: Path
    table: Table
    pictures: list[int]
    splits: list[Split | None]
    unmatched: list[str]

    @property
    def named_as_labels(self) -> bool:
        return Name.of(self.path.stem).content == "labels" or any(map(_is_like_a_class, self.table.columns))


def possible_tables(files: Sequence[Path], root: Path) -> list[Path]:
    """Return the tables near `root` that may hold labels, shallowest first.

    A folder of many, such as one text file for each picture, has notes and not labels.
    """
    tables = [file for file in files if is_table(file) and len(file.parts) - len(root.parts) <= _DEEPEST]
    crowds = Counter((file.parent, file.suffix) for file in tables)
    tables = [
        file
        for file in tables
        if not _NOT_LABELS.search(file.name)
        and (crowds[file.parent, file.suffix] <= _MOST_IN_A_FOLDER or Name.of(file.stem).content == "labels")
    ]
    return sorted(tables, key=lambda file: len(file.parts))[:_MOST_TABLES]


def labels_from_tables(
    tables: Sequence[Path],
    root: Path,
    index: PictureIndex,
    classes: Collection[str],
    options: ReadOptions,
    progress: Progress,
) -> TableLabels:
    """Return the labels and splits that the tables give to the pictures in `index`.

    The likeliest table sets the classes, unless `classes` gives them. Others add pictures, if they have those classes.
    """
    found = TableLabels()
    listings = list(_listings(tables, root, index, options, progress, found))
    listings.sort(key=lambda each: (each.splits[0] in ("test", "val"), not each.named_as_labels, -len(each.pictures)))
    spelled = {category_key(name): name for name in classes}
    for listing in listings:
        column = _class_column(listing.table, spelled, found.column, options)
        if column is None or all(picture in found.labels for picture in listing.pictures):
            if (own := column or _class_column(listing.table, (), None, ReadOptions())) and _differs(
                listing, own, found
            ):
                found.other_tables[listing.path] = own.factorized[0]
            continue
        if not found.files:
            found.column, found.named_as_labels = column.name or None, listing.named_as_labels
            found.column_is_named_as_class = _is_like_a_class(column)
            found.other_columns = {} if classes else _other_columns(listing.table, column)
        found.tables.append(listing.path)
        _add_labels(listing, column, spelled, found, index)
    if not found.tables and not classes:
        found.other_tables = dict.fromkeys((each.path for each in listings), ()) | found.other_tables
    if listings and options.class_column and not found.files and not classes:
        listings[0].table.require(options.class_column)
    return found


def _listings(
    tables: Sequence[Path],
    root: Path,
    index: PictureIndex,
    options: ReadOptions,
    progress: Progress,
    found: TableLabels,
) -> Iterator[_Listing]:
    """Yield each table that names pictures, and note in `found` the others that may hold labels."""
    for path in tables:
        try:
            if listing := _listing(path, root, index, options, progress):
                yield listing
            elif listing is False and is_table(path) and path.suffix.lower() not in AUXILIARY_SUFFIXES:
                found.other_tables[path] = ()
            elif listing is False and is_annotations(path) and names_pictures(path, index.__contains__):
                found.unread.append(path)
        except NbguiError as error:
            if (
                path.suffix.lower() != ".txt"
                or Name.of(path.stem).content == "labels"
                or _is_foreign_list(error, index)
            ):
                found.errors.append(error)


def _is_foreign_list(error: NbguiError, index: PictureIndex) -> bool:
    """Return whether the error is about a text in an unknown encoding that names pictures."""
    readings = error.readings if isinstance(error, AmbiguousError) else ()
    return any(word in index for reading in readings for word in re.split(r"[\s,;]", reading.text))


def _listing(
    path: Path, root: Path, index: PictureIndex, options: ReadOptions, progress: Progress
) -> _Listing | Literal[False] | None:
    """Return a table's rows that name pictures; False if it names none, and None if it gives them no labels."""
    if (listing := read_listing(path, lambda cell: cell in index, options, progress)) is None:
        return False
    if set(_PREDICTION_COLUMNS) <= set(listing[0].names):
        return None
    layout, verbatim = listing
    place = _file_column(layout.columns, index)
    if len(layout.columns) < 2:
        return None
    if place is None:
        return False
    table = layout.table(progress, [each for each in range(len(layout.columns)) if each != place])
    names = [*path.parts[len(root.parts) : -1], path.stem]
    whole = next((split for name in reversed(names) if (split := Name.of(name).split)), None)
    splits = [whole] * len(table)
    if column := next((each for each in table.columns if is_split_column(each) and not is_named_as_class(each)), None):
        table, splits = table.without(column), row_splits(column)
    pictures = index.find_all(cells := verbatim(place), index.folder_named_in(path), splits)
    rows = [row for row, picture in enumerate(pictures) if picture is not None]
    if not rows:
        return False
    unmatched = [cell for cell, picture in zip(cells, pictures, strict=True) if picture is None]
    matched = [picture for picture in pictures if picture is not None]
    return _Listing(path, table.take(np.array(rows)), matched, [splits[row] for row in rows], unmatched)


def _file_column(columns: list[list[str]], index: PictureIndex) -> int | None:
    """Return the column that names the most pictures. Numbers may match by chance, so words come first."""
    fits = {}
    for place, cells in enumerate(columns[:_MOST_COLUMNS_SEARCHED]):
        distinct = set(cells)
        hits = [cell for cell in distinct if cell in index]
        words = not all(map(is_value, hits[:50]))
        if hits and 2 * len(hits) >= min(len(distinct), len(index)) and (words or 2 * len(distinct) > len(cells)):
            fits[place] = words, len(hits), cells != [str(row) for row in range(len(cells))]
    return max(fits, key=fits.__getitem__, default=None)


def _class_column(table: Table, known: Collection[str], earlier: str | None, options: ReadOptions) -> Column | None:
    """Return the column that holds the classes, or None.

    The user's choice or an `earlier` table's comes first; then one of mostly `known` classes. With none known, it is
    one named like a class, else one-hot columns, else the first that could be.
    """
    chosen = table.find(options.class_column or earlier or "")
    if chosen and (table.named or options.class_column):
        placeholder = len(known) > 1 and len(chosen.factorized[0]) == 1 and len(table) >= 20
        return None if placeholder else chosen
    one_hot = _one_hot(table)
    if known:
        columns = [*([one_hot] if one_hot else []), *table.columns[:_MOST_COLUMNS_SEARCHED]]
        shared = {each: sum(category_key(name) in known for name in each.factorized[0]) for each in columns}
        return next((each for each in columns if 2 * shared[each] > len(each.factorized[0])), None)
    if options.class_column:
        return None
    possible = _possible(table)
    named = [each for each in possible if _is_like_a_class(each)]
    return next(iter(named), None) or one_hot or next(iter(possible), None)


def _possible(table: Table) -> list[Column]:
    """Return the columns that could be the class: those so named first, and words before numbers."""
    likely = class_candidates(table) + [each for each in table.columns[:2] if could_be_class(each)]
    likely += [
        each
        for each in table.columns
        if is_named_as_class(each) or (_is_like_a_class(each) and len(each.factorized[0]) > 1)
    ]
    columns = [each for each in dict.fromkeys(likely) if not _GEOMETRY.fullmatch(each.name)]
    return sorted(
        columns, key=lambda each: (not is_named_as_class(each), not _is_like_a_class(each), each.kind != "category")
    )


def _is_like_a_class(column: Column) -> bool:
    return is_named_as_class(column) or bool(_LIKE_A_CLASS.fullmatch(column.name))


def _one_hot(table: Table) -> Column | None:
    """Decode one-hot columns into a nameless column of classes, empty in a row with no mark or several; else None."""
    marks = {column.name: marked for column in table.columns if (marked := _marks(column)) is not None}
    if len(marks) < 2:
        return None
    matrix = np.column_stack(list(marks.values()))
    single, several = matrix.sum(axis=1) == 1, matrix.sum(axis=1) > 1
    names = np.array(list(marks), object)[matrix.argmax(axis=1)]
    return (
        Column.of("", np.where(single, names, "").tolist()) if single.mean() >= 0.3 and several.mean() <= 0.2 else None
    )


def _marks(column: Column) -> np.ndarray | None:
    """Return a column of 0 and 1, or of true and false, as booleans, and None for any other."""
    if column.kind == "number":
        return column.numbers == 1 if np.isin(column.numbers, (0, 1)).all() else None
    words = [word.casefold() for word in column.factorized[0]]
    is_flag = set(words) <= {"true", "false"}
    return np.array([word == "true" for word in [*words, ""]])[column.factorized[1]] if is_flag else None


def _other_columns(table: Table, chosen: Column) -> dict[str, Sequence[str]]:
    """Return name → classes for the other columns that could be the class, such as grades from 0 to 1."""
    graded = (
        each
        for each in table.columns[:_MOST_COLUMNS_SEARCHED]
        if 1 < len(each.factorized[0]) <= min(_MOST_GRADES, len(table) // 3) and not _GEOMETRY.fullmatch(each.name)
    )
    others = (each for each in (*_possible(table), *graded) if each is not chosen)
    return {each.name: each.factorized[0] for each in others} if chosen.name else {}


def _differs(listing: _Listing, column: Column, found: TableLabels) -> bool:
    """Return whether a table has classes of its own, which are not just those found, under these or other names."""
    categories, codes = column.factorized
    pairs = {
        (code, found.labels.get(picture))
        for picture, code in zip(listing.pictures, codes.tolist(), strict=True)
        if code >= 0 and picture not in found.conflicting
    }
    return len(categories) > 1 and not (len(pairs) == len(dict(pairs)) == len({label for _, label in pairs} - {None}))


def _add_labels(
    listing: _Listing, column: Column, spelled: dict[str, str], found: TableLabels, index: PictureIndex
) -> None:
    """Add to `found` the labels of pictures that have none yet. One that the table gives two labels gets neither."""
    categories, codes = column.factorized
    names = [spelled.setdefault(category_key(name), name) for name in categories]
    given: dict[int, set[str]] = {}
    for picture, split, code in zip(listing.pictures, listing.splits, codes, strict=True):
        if code >= 0 and picture not in found.labels and not means_unlabelled(names[code]):
            given.setdefault(picture, set()).add(names[code])
            found.splits |= {picture: split} if split else {}
    conflicting = [picture for picture, labels in given.items() if len(labels) > 1]
    found.conflicting.update(conflicting)
    found.unmatched += listing.unmatched
    found.labels |= {picture: labels.pop() for picture, labels in given.items() if len(labels) == 1}
    name = listing.path.name
    if conflicting:
        found.notes.append(
            tr(
                "Pictures that {name} gives more than one label get none: {count:,} ({names}).",
                name=name,
                count=len(conflicting),
                names=listed([index.name(each) for each in conflicting], 3),
            )
        )
    if listing.unmatched:
        found.notes.append(
            tr(
                "Rows of {name} that name no picture, or more than one: {count:,}.",
                name=name,
                count=len(listing.unmatched),
            )
        )
