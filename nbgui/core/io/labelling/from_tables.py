"""Classes from the tables and lists that lie beside the pictures."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import listed
from nbgui.core.data.cells import category_key, is_value
from nbgui.core.data.table import Column, Table
from nbgui.core.io.formats import is_table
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
_NOT_LABELS = re.compile(r"submission|readme|licen[cs]e", re.IGNORECASE)
_LIKE_A_CLASS = re.compile(r"(.*[ _])?(class|label|category|breed|diagnosis|dx|kind|type)(e?s|[ _]?(name|id))?", re.I)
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
    notes: list[str] = field(default_factory=list)
    errors: list[NbguiError] = field(default_factory=list)
    """Why tables that may hold labels could not be read."""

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
    unmatched: int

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
    listings = list(_listings(tables, root, index, options, progress, found.errors))
    listings.sort(key=lambda each: (each.splits[0] in ("test", "val"), not each.named_as_labels, -len(each.pictures)))
    spelled = {category_key(name): name for name in classes}
    for listing in listings:
        column = _class_column(listing.table, spelled, found.column, options)
        if column is None or all(picture in found.labels for picture in listing.pictures):
            continue
        if not found.files:
            found.column, found.named_as_labels = column.name or None, listing.named_as_labels
            found.notes += _alternatives_note(listing.table, column) if not (classes or options.class_column) else ()
        found.tables.append(listing.path)
        _add_labels(listing, column, spelled, found)
    if listings and options.class_column and not found.files and not classes:
        listings[0].table.require(options.class_column)
    return found


def _listings(
    tables: Sequence[Path],
    root: Path,
    index: PictureIndex,
    options: ReadOptions,
    progress: Progress,
    errors: list[NbguiError],
) -> Iterator[_Listing]:
    """Yield each table that names pictures, and add to `errors` the errors of those that may hold labels."""
    for path in tables:
        try:
            if listing := _listing(path, root, index, options, progress):
                yield listing
        except NbguiError as error:
            if (
                path.suffix.lower() != ".txt"
                or Name.of(path.stem).content == "labels"
                or _is_foreign_list(error, index)
            ):
                errors.append(error)


def _is_foreign_list(error: NbguiError, index: PictureIndex) -> bool:
    """Return whether the error is about a text in an unknown encoding that names pictures."""
    readings = error.readings if isinstance(error, AmbiguousError) else ()
    return any(word in index for reading in readings for word in re.split(r"[\s,;]", reading.text))


def _listing(path: Path, root: Path, index: PictureIndex, options: ReadOptions, progress: Progress) -> _Listing | None:
    listing = read_listing(path, lambda cell: cell in index, options, progress)
    if listing is None or set(_PREDICTION_COLUMNS) <= set(listing[0].names):
        return None
    layout, verbatim = listing
    place = _file_column(layout.columns, index)
    if place is None or len(layout.columns) < 2:
        return None
    table = layout.table(progress, [each for each in range(len(layout.columns)) if each != place])
    names = [*path.parts[len(root.parts) : -1], path.stem]
    whole = next((split for name in reversed(names) if (split := Name.of(name).split)), None)
    splits = [whole] * len(table)
    if column := next((each for each in table.columns if is_split_column(each) and not is_named_as_class(each)), None):
        table, splits = table.without(column), row_splits(column)
    pictures = index.find_all(verbatim(place), path.parent, splits)
    rows = [row for row, picture in enumerate(pictures) if picture is not None]
    if not rows:
        return None
    matched = [picture for picture in pictures if picture is not None]
    return _Listing(path, table.take(np.array(rows)), matched, [splits[row] for row in rows], len(table) - len(rows))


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


def _alternatives_note(table: Table, chosen: Column) -> list[str]:
    alternatives = [each.name for each in _possible(table) if each is not chosen]
    if not alternatives or not chosen.name or is_named_as_class(chosen):
        return []
    text = tr(
        "The class is the column “{name}”. Others that could be: {others}.",
        name=chosen.name,
        others=listed(alternatives),
    )
    return [Note(text, Remedy("class_column", tuple(alternatives)))]


def _add_labels(listing: _Listing, column: Column, spelled: dict[str, str], found: TableLabels) -> None:
    """Add to `found` the labels of pictures that have none yet. One that the table gives two labels gets neither."""
    categories, codes = column.factorized
    names = [spelled.setdefault(category_key(name), name) for name in categories]
    given: dict[int, set[str]] = {}
    for picture, split, code in zip(listing.pictures, listing.splits, codes, strict=True):
        if code >= 0 and picture not in found.labels and not means_unlabelled(names[code]):
            given.setdefault(picture, set()).add(names[code])
            found.splits |= {picture: split} if split else {}
    conflicting = sum(len(labels) > 1 for labels in given.values())
    found.labels |= {picture: labels.pop() for picture, labels in given.items() if len(labels) == 1}
    name = listing.path.name
    if conflicting:
        found.notes.append(
            tr("Pictures that {name} gives more than one label get none: {count:,}.", name=name, count=conflicting)
        )
    if listing.unmatched:
        found.notes.append(
            tr("Rows of {name} that name no picture, or more than one: {count:,}.", name=name, count=listing.unmatched)
        )
