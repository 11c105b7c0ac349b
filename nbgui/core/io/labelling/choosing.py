"""Each picture file's split and class, from whichever of its folders, a table, its name and its keywords gives them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import joined, legible, listed
from nbgui.core.data.cells import category_key, fold
from nbgui.core.io.annotations import possible_annotations
from nbgui.core.io.companions import Photos
from nbgui.core.io.labelling.from_keywords import labels_from_keywords
from nbgui.core.io.labelling.from_levels import Levels
from nbgui.core.io.labelling.from_paths import Assignment, assign_folders, is_container, labels_from_names
from nbgui.core.io.labelling.from_tables import TableLabels, labels_from_tables, possible_tables
from nbgui.core.io.labelling.picture_index import PictureIndex
from nbgui.core.io.naming import natural_key
from nbgui.core.io.options import LabelsFrom, ReadOptions
from nbgui.core.io.picture_types import is_unsupported

_TRAINING = (None, "train")
_NEARLY_ALL = 0.9
_NAMES_SAMPLED = 2000


@dataclass(frozen=True, eq=False)
class SourceLabels:
    """The splits and classes that came with a folder of pictures, and notes on where they were found."""

    assignments: list[Assignment]
    """The split and the class of each picture, in order."""
    notes: tuple[str, ...] = ()
    class_column: str | None = None
    tables: Sequence[Path] = ()
    """The tables that gave classes."""
    source: LabelsFrom | None = None


def infer_labels(
    root: Path, photos: Photos, files: Sequence[Path], options: ReadOptions, progress: Progress
) -> SourceLabels:
    """Return each picture's split and class, from the source that `options.labels_from` names or else the likeliest.

    Two or more class folders come first, unless a table plainly overrules them; then a table; then the files' names.
    """
    source, pictures = options.labels_from, photos.pictures
    folders = [path.parts[len(root.parts) : -1] for path in pictures]
    readable = dict.fromkeys(each for each, path in zip(folders, pictures, strict=True) if not is_unsupported(path))
    by_folder = assign_folders(readable, force=source == "folders" or bool(options.class_level))
    assigned = [by_folder.get(each, Assignment()) for each in folders]
    if source == "keywords":
        family, labels, notes = labels_from_keywords(photos, options, progress)
        splits = (None if each.split == "other" else each.split for each in assigned)
        return SourceLabels([Assignment(*pair) for pair in zip(splits, labels, strict=True)], notes, family)
    levels = Levels(folders, assigned)
    level = options.class_level or (1 if source else levels.likeliest())
    assigned = levels.assigned(level) if level > 1 else assigned
    chosen = _chosen(root, pictures, files, assigned, options, progress)
    notes, assignments = chosen.notes, chosen.assignments
    by_folders = chosen.source == "folders"
    if by_folders and level > 1 and not options.class_level:
        text = tr("The classes are the folders that recur under {names}.", names=listed(levels.names(1), 3))
        notes += (Note(text, Remedy("labels_from", ("folders",))),)
    if by_folders:
        notes += tuple(levels.notes(level))
    if options.test_folders:
        assignments = levels.with_test_folders(assignments, options.test_folders)
    elif options.test is None and (level > 1 or not by_folders):
        notes += tuple(levels.site_note(assignments))
    return replace(chosen, assignments=assignments, notes=notes)


def _chosen(
    root: Path,
    pictures: Sequence[Path],
    files: Sequence[Path],
    assigned: list[Assignment],
    options: ReadOptions,
    progress: Progress,
) -> SourceLabels:
    """Return the labels of the likeliest source, given those that the folders have `assigned`."""
    source = options.labels_from or ("table" if options.label_file else "folders" if options.class_level else None)
    classes = {assignment.label for assignment in assigned if assignment.label and assignment.split in _TRAINING}
    may_have_tables = source != "names" and len(files) > len(pictures)
    index = PictureIndex(pictures if may_have_tables else [], [assignment.split for assignment in assigned])
    tables = _tables(root, files, index, options.label_file) if may_have_tables else []
    found = labels_from_tables(tables if source != "folders" else [], root, index, (), options, progress)
    by_folders = source == "folders" or (source is None and len(classes) > 1)
    if found.labels and (not by_folders or options.class_column or _overrules(found, assigned, classes)):
        return _from_tables(assigned, found, _unused_notes(found, root) + _folders_note(found, assigned, classes))
    if by_folders:
        lacking = any(assignment.split in ("test", "val") and not assignment.label for assignment in assigned)
        for_tests = labels_from_tables(tables if lacking else [], root, index, classes, options, progress)
        found.other_tables = {path: each for path, each in found.other_tables.items() if path not in for_tests.tables}
        unused = *_table_note(found, assigned), *_unused_notes(found, root), *map(str, found.errors)
        return _completed(
            assigned, pictures, classes, for_tests, (*unused, *_names_note(pictures, assigned)) if not source else ()
        )
    if found.errors:
        raise found.errors[0]
    names = [None] * len(pictures) if source == "table" else _names_by_split(pictures, assigned, source == "names")
    if any(names):
        path, label = next((path, label) for path, label in zip(pictures, names, strict=True) if label)
        text = tr("The classes are taken from the files' names: {file} is “{label}”.", file=path.name, label=label)
        named = [assignment._replace(label=label) for assignment, label in zip(assigned, names, strict=True)]
        return SourceLabels(named, (Note(text, Remedy("labels_from", ("none",))), *_unused_notes(found, root)))
    unlabelled = [assignment._replace(label=None) for assignment in assigned]
    return SourceLabels(unlabelled if source else assigned, _unused_notes(found, root))


def _tables(root: Path, files: Sequence[Path], index: PictureIndex, named: str | None) -> list[Path]:
    """Return the annotations and the tables that may hold labels, or only the one that is `named`."""
    tables = [*possible_annotations(files, index.__contains__), *possible_tables(files, root)]
    if named is None:
        return tables
    wanted = fold(named.replace("\\", "/").strip("/"))
    if not (
        tables := [
            each for each in dict.fromkeys([*tables, *files]) if wanted in (fold(each.name), fold(_title(each, root)))
        ]
    ):
        raise NbguiError(tr("There is no {name} in {folder}.", name=named, folder=root), Remedy("label_file"))
    return tables


def _title(table: Path, root: Path) -> str:
    return legible(table.relative_to(root).as_posix() if table != root else root.name)


def _unused_notes(found: TableLabels, root: Path) -> tuple[str, ...]:
    """Return notes on the tables that were not used: those with other classes, with none, or with no reader."""
    others = {_title(path, root): listed(classes) for path, classes in found.other_tables.items() if classes}
    strays = [_title(path, root) for path, classes in found.other_tables.items() if not classes]
    other = tr("Not used, although they give other classes: {files}.", files=listed([*others]))
    stray = tr("Not used, because they give none of these pictures a class: {files}.", files=listed(strays))
    offer = Note(other, Remedy("label_file", tuple(others), tuple(others.values())))
    unread = tr(
        "Not used, because nbgui can read no labels from them: {files}. If they hold any, export those as CSV or COCO.",
        files=listed([_title(path, root) for path in found.unread]),
    )
    return (*[offer] * bool(others), *[stray] * bool(strays), *[unread] * bool(found.unread))


def _folders_note(found: TableLabels, assigned: list[Assignment], classes: set[str]) -> tuple[str, ...]:
    """Return a note if folders that could be classes differ from the table's, which are used."""
    if len(classes) < 2 or _are_alike(_pairs(found, assigned)):
        return ()
    names = listed(sorted(classes, key=natural_key))
    text = tr("The folders could also be the classes: {names}.", names=names)
    return (Note(text, Remedy("labels_from", ("folders",), (names,))),)


def _names_note(pictures: Sequence[Path], assigned: list[Assignment]) -> tuple[str, ...]:
    """Return a note if the files' names hold classes that cut across the folders, which are used."""
    step = 1 + len(pictures) // _NAMES_SAMPLED
    names = labels_from_names(pictures[::step])
    pairs = [(name, each.label) for name, each in zip(names, assigned[::step], strict=True) if name and each.label]
    if _determines(pairs):
        return ()
    classes = listed(sorted({name for name, _ in pairs}, key=natural_key))
    text = tr("The files’ names could also give the classes: {names}.", names=classes)
    return (Note(text, Remedy("labels_from", ("names",), (classes,))),)


def _from_tables(assigned: list[Assignment], found: TableLabels, unused: tuple[str, ...]) -> SourceLabels:
    labelled = [
        Assignment(found.splits.get(row, each.split), found.labels.get(row), each.folder)
        for row, each in enumerate(assigned)
    ]
    files = joined(dict.fromkeys(found.files))
    if found.column:
        text = tr("The classes are taken from “{column}” in {files}.", column=found.column, files=files)
    else:
        text = tr("The classes are taken from the columns of 0 and 1 in {files}.", files=files)
    notes = Note(text, Remedy("labels_from")), *_columns_note(found), *found.notes, *map(str, found.errors), *unused
    return SourceLabels(labelled, notes, found.column, found.tables, "table")


def _columns_note(found: TableLabels) -> tuple[str, ...]:
    others = found.other_columns
    text = tr(
        "The class is the column “{name}”. Others that could be: {others}.", name=found.column, others=listed([*others])
    )
    return (Note(text, Remedy("class_column", tuple(others), tuple(map(listed, others.values())))),) * bool(others)


def _completed(
    assigned: list[Assignment], pictures: Sequence[Path], classes: set[str], tabled: TableLabels, notes: tuple[str, ...]
) -> SourceLabels:
    """Return the folders' labels, with those that a test folder lacks filled in from a table or the files' names."""
    rows = [
        row for row, assignment in enumerate(assigned) if assignment.split in ("test", "val") and not assignment.label
    ]
    labels = {row: tabled.labels[row] for row in rows if row in tabled.labels}
    tables = tabled.tables if labels else []
    if labels:
        notes += (tr("The test pictures' classes are taken from {files}.", files=joined(tabled.files)), *tabled.notes)
    else:
        known = set(map(category_key, classes))
        names = zip(rows, labels_from_names([pictures[row] for row in rows], force=True), strict=True)
        labels = {row: name for row, name in names if name and category_key(name) in known and not name.isdecimal()}
        labels = labels if len(labels) >= _NEARLY_ALL * len(rows) else {}
        notes += (
            (tr("The test pictures' classes are taken from their names."),)
            if labels
            else tuple(map(str, tabled.errors))
        )
    completed = [each._replace(label=labels.get(row, each.label)) for row, each in enumerate(assigned)]
    return SourceLabels(completed, tuple(dict.fromkeys(notes)), None, tables, "folders")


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
    if _are_alike(_pairs(found, assigned)):
        return ()
    text = tr("The classes are the folders, although {file} gives others.", file=found.files[0])
    return (
        Note(text, Remedy("labels_from", ("table",), (listed(sorted({*found.labels.values()}, key=natural_key)),))),
    )


def _pairs(found: TableLabels, assigned: list[Assignment]) -> list[tuple[str, str]]:
    """Return the table's label and the folder's, for each training picture that has both."""
    both = ((label, assigned[row]) for row, label in found.labels.items())
    return [
        (label, assignment.label) for label, assignment in both if assignment.label and assignment.split in _TRAINING
    ]


def _are_alike(pairs: Sequence[tuple[str, str]]) -> bool:
    """Return whether two labellings differ in little but the names of their classes."""
    return _determines(pairs) and _determines((second, first) for first, second in pairs)


def _determines(pairs: Iterable[tuple[str, str]]) -> bool:
    """Return whether the first of a pair nearly always determines the second."""
    counts = Counter(pairs)
    commonest = {first: count for (first, _), count in reversed(counts.most_common())}
    return sum(commonest.values()) >= _NEARLY_ALL * counts.total()
