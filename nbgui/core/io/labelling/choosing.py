"""Each picture file's split and class, from whichever of its folders, a table, its name and its keywords gives them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import joined
from nbgui.core.data.cells import category_key
from nbgui.core.io.companions import Photos
from nbgui.core.io.labelling.from_keywords import labels_from_keywords
from nbgui.core.io.labelling.from_paths import Assignment, assign_folders, is_container, labels_from_names
from nbgui.core.io.labelling.from_tables import TableLabels, labels_from_tables, possible_tables
from nbgui.core.io.labelling.picture_index import PictureIndex
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_types import is_unsupported

_TRAINING = (None, "train")
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class SourceLabels:
    """The splits and classes that came with a folder of pictures, and notes on where they were found."""

    assignments: list[Assignment]
    """The split and the class of each picture, in order."""
    notes: tuple[str, ...] = ()
    class_column: str | None = None
    tables: Sequence[Path] = ()
    """The tables that gave classes."""


def infer_labels(
    root: Path, photos: Photos, files: Sequence[Path], options: ReadOptions, progress: Progress
) -> SourceLabels:
    """Return each picture's split and class, from the source that `options.labels_from` names or else the likeliest.

    Two or more class folders come first, unless a table plainly overrules them; then a table; then the files' names.
    """
    source, pictures = options.labels_from, photos.pictures
    folders = [path.parts[len(root.parts) : -1] for path in pictures]
    readable = dict.fromkeys(each for each, path in zip(folders, pictures, strict=True) if not is_unsupported(path))
    by_folder = assign_folders(readable, force=source == "folders")
    assigned = [by_folder.get(each, Assignment()) for each in folders]
    if source == "keywords":
        family, labels, notes = labels_from_keywords(photos, options, progress)
        splits = (None if each.split == "other" else each.split for each in assigned)
        return SourceLabels([Assignment(*pair) for pair in zip(splits, labels, strict=True)], notes, family)
    classes = {assignment.label for assignment in assigned if assignment.label and assignment.split in _TRAINING}
    tables = possible_tables(files, root) if source != "names" else []
    index = PictureIndex(pictures if tables else [], [assignment.split for assignment in assigned])
    found = labels_from_tables(tables if source != "folders" else [], root, index, (), options, progress)
    by_folders = source == "folders" or (source is None and len(classes) > 1)
    if found.labels and (not by_folders or options.class_column or _overrules(found, assigned, classes)):
        return _from_tables(assigned, found)
    if by_folders:
        lacking = any(assignment.split in ("test", "val") and not assignment.label for assignment in assigned)
        listed = labels_from_tables(tables if lacking else [], root, index, classes, options, progress)
        return _completed(assigned, pictures, classes, listed, _table_note(found, assigned))
    if found.errors:
        raise found.errors[0]
    names = [None] * len(pictures) if source == "table" else _names_by_split(pictures, assigned, source == "names")
    if any(names):
        path, label = next((path, label) for path, label in zip(pictures, names, strict=True) if label)
        text = tr("The classes are taken from the files' names: {file} is “{label}”.", file=path.name, label=label)
        named = [assignment._replace(label=label) for assignment, label in zip(assigned, names, strict=True)]
        return SourceLabels(named, (Note(text, Remedy("labels_from", ("none",))),))
    return SourceLabels([assignment._replace(label=None) for assignment in assigned] if source else assigned)


def _from_tables(assigned: list[Assignment], found: TableLabels) -> SourceLabels:
    listed = [
        Assignment(found.splits.get(row, each.split), found.labels.get(row), each.folder)
        for row, each in enumerate(assigned)
    ]
    files = joined(dict.fromkeys(found.files))
    if found.column:
        text = tr("The classes are taken from “{column}” in {files}.", column=found.column, files=files)
    else:
        text = tr("The classes are taken from the columns of 0 and 1 in {files}.", files=files)
    notes = (Note(text, Remedy("labels_from")), *found.notes, *map(str, found.errors))
    return SourceLabels(listed, notes, found.column, found.tables)


def _completed(
    assigned: list[Assignment], pictures: Sequence[Path], classes: set[str], listed: TableLabels, notes: tuple[str, ...]
) -> SourceLabels:
    """Return the folders' labels, with those that a test folder lacks filled in from a table or the files' names."""
    rows = [
        row for row, assignment in enumerate(assigned) if assignment.split in ("test", "val") and not assignment.label
    ]
    labels = {row: listed.labels[row] for row in rows if row in listed.labels}
    tables = listed.tables if labels else []
    if labels:
        notes += (tr("The test pictures' classes are taken from {files}.", files=joined(listed.files)), *listed.notes)
    else:
        known = set(map(category_key, classes))
        names = zip(rows, labels_from_names([pictures[row] for row in rows], force=True), strict=True)
        labels = {row: name for row, name in names if name and category_key(name) in known and not name.isdecimal()}
        labels = labels if len(labels) >= _NEARLY_ALL * len(rows) else {}
        notes += (
            (tr("The test pictures' classes are taken from their names."),)
            if labels
            else tuple(map(str, listed.errors))
        )
    completed = [each._replace(label=labels.get(row, each.label)) for row, each in enumerate(assigned)]
    return SourceLabels(completed, notes, tables=tables)


def _names_by_split(pictures: Sequence[Path], assigned: list[Assignment], force: bool) -> list[str | None]:
    """Return the class in each file's name, judging each split alone, because a test set's names often hide it."""
    names: dict[int, str | None] = {}
    for split in {assignment.split for assignment in assigned}:
        rows = [row for row, assignment in enumerate(assigned) if assignment.split == split]
        names |= zip(rows, labels_from_names([pictures[row] for row in rows], force=force), strict=True)
    return [names[row] for row in range(len(pictures))]


def _overrules(found: TableLabels, assigned: list[Assignment], classes: set[str]) -> bool:
    """Return whether a table labels most pictures, with classes that cut across folders that may be mere batches."""
    pairs = _pairs(found, assigned)
    covers = 2 * len(pairs) > sum(bool(assignment.label) and assignment.split in _TRAINING for assignment in assigned)
    return covers and not _determines(pairs) and (found.named_as_labels or all(map(is_container, classes)))


def _table_note(found: TableLabels, assigned: list[Assignment]) -> tuple[str, ...]:
    """Return a note if a table's classes differ from the folders' by more than their names."""
    pairs = _pairs(found, assigned)
    if _determines(pairs) and _determines((folder, label) for label, folder in pairs):
        return ()
    text = tr("The classes are the folders, although {file} gives others.", file=found.files[0])
    return (Note(text, Remedy("labels_from", ("table",))),)


def _pairs(found: TableLabels, assigned: list[Assignment]) -> list[tuple[str, str]]:
    """Return the table's label and the folder's, for each training picture that has both."""
    both = ((label, assigned[row]) for row, label in found.labels.items())
    return [
        (label, assignment.label) for label, assignment in both if assignment.label and assignment.split in _TRAINING
    ]


def _determines(pairs: Iterable[tuple[str, str]]) -> bool:
    """Return whether the first of a pair nearly always determines the second."""
    counts = Counter(pairs)
    commonest = {first: count for (first, _), count in reversed(counts.most_common())}
    return sum(commonest.values()) >= _NEARLY_ALL * counts.total()
