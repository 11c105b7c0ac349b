"""Exporting a project's labels as a table of `file` and `label`, and matching such a table to its pictures."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.wording import legible
from nbgui.core.data.cells import fold, tidy
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.archives import member_path, readable_path
from nbgui.core.io.label_tables import ANY_CLASS, LabelRow
from nbgui.core.io.spreadsheet import write_rows
from nbgui.core.project.edits import UNLABELLED_PLACE, Edits
from nbgui.core.project.encoding import relative_path
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED, is_labelled
from nbgui.core.project.originals import sample_key
from nbgui.core.project.picture_files import check_files
from nbgui.core.project.project import Project

_FRAGILE_START = re.compile(r"[\s'\ufeff]")
"""What readers of CSV files and spreadsheets may drop from the start of a cell."""


def write_labels(project: Project, path: Path, with_rejections: bool = False) -> int:
    """Write a row for every picture that has a class, missing ones too, and return how many.

    `with_rejections` adds the column `not`, and rows for the pictures that have only that. A missing picture is left
    out where another now has its path, for the row would label that one.
    """
    _require_pictures(project)
    check_files(project)
    folder = path.parent.resolve()
    relative = cache(lambda parent: relative_path(member_path(parent), folder))

    def named(file: str) -> str:
        parent, name = os.path.split(file)
        short = f"{relative(parent)}/{name}".removeprefix("./")
        return f"./{short}" if _FRAGILE_START.match(short) else short

    edited, pictures, files = project.samples.edited, project.pictures, project.record.files

    def name(row: int) -> str:
        return named(files[key].path) if (key := pictures.id(row)) in files else key

    labelled = [(name(row), int(project.labels[row])) for row in np.flatnonzero(is_labelled(project.labels)).tolist()]
    labelled += [(named(path), project.samples.absences.missing[key]) for key, path in _vacant_paths(project).items()]
    rows = [LabelRow(file, project.classes[label]) for file, label in labelled if label >= 0]
    if with_rejections:
        none = edited.place_of(NONE_OF_THESE)
        free = [
            (row, label)
            for row, label in edited.rejected.tolist()
            if project.labels[row] in (UNLABELLED, NONE_OF_THESE)
        ]
        rejected = [
            LabelRow(name(row), "", project.classes[label])
            for row, label in free
            if project.edits.placed.get(project.originals.key_of(row)) != none
        ]
        only_rejected = {each.file for each in rejected}
        rows += [
            LabelRow(file, "", ANY_CLASS)
            for file, label in labelled
            if label == NONE_OF_THESE and file not in only_rejected
        ]
        rows += rejected
    cells = ([legible(file), *rest] for file, *rest in [("file", "label", "not"), *rows])
    write_rows(path, (each[: 2 + with_rejections] for each in cells))
    return len(rows)


@dataclass(frozen=True)
class Judgements:
    """What a table says about a project's pictures, by sample key."""

    labels: dict[str, str]
    """The name of each picture's class; "" takes its label off."""
    rejected: dict[str, list[str]] = field(default_factory=dict)
    """The names of the classes that each picture is not, or `ANY_CLASS`."""

    def __len__(self) -> int:
        return len(self.labels.keys() | self.rejected.keys())


def find_samples(
    project: Project, rows: Sequence[LabelRow], folder: Path | None = None
) -> tuple[Judgements, tuple[Skipped, ...]]:
    """Match the rows of a table of labels to the project's pictures.

    An exact name wins. One that differs in spaces, Unicode form or letter case is used only where it fits one picture,
    and no other row gives that picture another label.

    Parameters
    ----------
    project : Project
        A project of pictures.
    rows : sequence of LabelRow
        The rows, with each file's name as it was written.
    folder : Path, optional
        Where the table lies.

    Returns
    -------
    Judgements
        The labels and the rejections.
    tuple of Skipped
        The rows that are not applied, each with its reason.
    """
    _require_pictures(project)
    resolver = _FileResolver(project, [row.file for row in rows], folder)
    resolved, unknown, rejected = (
        [(row, resolver.match(row.file)) for row in rows],
        [],
        defaultdict[str, list[str]](list),
    )
    matches = []
    for (file, label, refused), match in resolved:
        if label and fold(refused) in (fold(label), ANY_CLASS):
            unknown.append(Skipped(file, tr("its “label” and its “not” contradict each other")))
            continue
        if refused and len(match.keys) == 1:
            rejected[match.keys[0]].append(refused)
        if label or not refused or len(match.keys) != 1:
            matches.append((file, label, match))
    found = {match.keys[0]: label for _, label, match in matches if match.exact and len(match.keys) == 1}
    claims: defaultdict[str, set[str]] = defaultdict(set)
    for _, label, match in matches:
        if not match.exact and len(match.keys) == 1:
            claims[match.keys[0]].add(fold(found.get(match.keys[0], label)))
    for file, label, (keys, exact) in matches:
        if len(keys) != 1:
            reason = tr("several pictures have that name") if keys else tr("it is not in the project")
            unknown.append(Skipped(file, reason))
        elif exact or claims[keys[0]] == {fold(label)}:
            found.setdefault(keys[0], label)
        else:
            unknown.append(Skipped(file, tr("its name is not exact, and another row gives that picture another label")))
    return Judgements(found, dict(rejected)), tuple(unknown)


def with_classes(project: Project, names: Iterable[str]) -> tuple[Edits, dict[str, str]]:
    """Return the edits with a class for each new name, and every name's class key. Letter case makes no new class."""
    edits, keys = project.edits, dict(zip(project.classes, project.samples.edited.keys, strict=True))
    loose = {fold(name): key for name, key in reversed(keys.items())}
    for name in dict.fromkeys(names):
        if name not in keys and fold(name) not in loose:
            if not tidy(name):
                raise NbguiError(tr("A class needs a name."))
            if len(loose) >= limits.CLASSES:
                raise NbguiError(tr("A data set can have {limit} classes at most.", limit=limits.CLASSES))
            edits, loose[fold(name)] = edits.with_class(tidy(name))
        keys.setdefault(name, loose[fold(name)])
    return edits, keys


def with_labels(project: Project, judgements: Judgements) -> Edits:
    """Return the edits that apply what a table says. A new name makes a class."""
    edited, absences, labels = project.samples.edited, project.samples.absences, judgements.labels
    rejected = {key: [name for name in names if name != ANY_CLASS] for key, names in judgements.rejected.items()}
    named = filter(tidy, [*labels.values(), *(name for names in rejected.values() for name in names)])
    edits, keys = with_classes(project, named)
    places: dict[str, str | None] = {key: keys.get(name, UNLABELLED_PLACE) for key, name in labels.items()}
    places |= {key: edited.place_of(NONE_OF_THESE) for key, names in judgements.rejected.items() if ANY_CLASS in names}

    def present(key: str) -> int | None:
        return absences.missing.get(key) if (row := project.originals.row_of(key)) is None else project.labels[row]

    parts = defaultdict[int, list[str]](list)
    for part, label in edited.label_of.items():
        parts[label] += [part] if part else []
    refused = {}
    for key, names in rejected.items():
        known = [edited.label_of[keys[name]] for name in names if keys[name] in edited.label_of]
        if names:
            refused[key] = [*(keys[name] for name in names), *(part for label in known for part in parts[label])]
        if present(key) in known:
            places.setdefault(key, UNLABELLED_PLACE)
    again = absences.questioned | set(edits.rejected)
    moved = {key: place for key, place in places.items() if key in again or edited.label_of.get(place) != present(key)}
    return project.placing(moved, edits).rejecting(refused)


def _vacant_paths(project: Project) -> dict[str, str]:
    """Return the sample key and the path of each missing picture whose path no other picture has taken."""
    files = project.record.files
    taken = (
        {files[key].path for key in project.originals.rows_by_id if key in files}
        if project.samples.absences.missing
        else ()
    )
    return {key: files[key].path for key in project.samples.absences.missing if files[key].path not in taken}


def _require_pictures(project: Project) -> None:
    if project.is_table:
        raise NbguiError(tr("{name} is a table, whose labels are in its class column.", name=project.name))


class _Match(NamedTuple):
    keys: list[str]
    exact: bool


class _Index:
    """An index of sample keys by path and by file name. Both are compared after `form` has normalised them."""

    def __init__(self, paths: dict[str, str], form: Callable[[str], str]) -> None:
        self._form, self._real, self._unpacked = form, cache(os.path.realpath), cache(readable_path)
        self._by_path: dict[str, list[str]] = {}
        self._by_name: dict[str, list[str]] = {}
        for key, path in paths.items():
            self._by_path.setdefault(form(path), []).append(key)
            self._by_name.setdefault(form(os.path.split(path)[1]), []).append(key)

    def at(self, start: Path, file: str) -> list[str]:
        """Return the pictures at that path from `start`, whichever system's separators it has."""
        if "\0" in file:
            return []
        # The functions of `os.path` are ten times as fast as Path.
        if keys := self._by_path.get(self._form(os.path.join(start, file))):  # noqa: PTH118
            return keys
        parent, name = os.path.split(os.path.join(start, file.replace("\\", "/")))  # noqa: PTH118
        parents = parent, self._real(parent), self._unpacked(self._real(parent))
        found = (self._by_path.get(self._form(f"{each}/{name}")) for each in parents)
        return next(filter(None, found), [])

    def called(self, name: str) -> list[str]:
        return self._by_name.get(self._form(name), [])


def _folded_name(path: str) -> str:
    return fold(legible(path[max(path.rfind("/"), path.rfind("\\")) + 1 :]))


class _FileResolver:
    """A resolver from a file's name, as it is written in a table, to the sample keys that it may mean."""

    def __init__(self, project: Project, files: Sequence[str], table_folder: Path | None) -> None:
        self._project = project
        paths = {key: file.path for key, file in project.originals.entries(project.record).items()}
        named = {_folded_name(os.path.normpath(each)) for file in files for each in (file, tidy(file))}
        self._paths = {
            key: path for key, path in (paths | _vacant_paths(project)).items() if _folded_name(path) in named
        }
        folded = cache(fold)

        def normal(path: str) -> str:
            return os.path.normpath(legible(path))

        self._exact = _Index(self._paths, normal)
        self._loose = _Index(self._paths, lambda path: "/".join(map(folded, re.split(r"[/\\]", normal(path)))))
        starts = dict.fromkeys(filter(None, [Path.cwd(), table_folder, project.path and project.path.parent]))
        sources = (Path(source.path) for source in project.record.sources)
        self._sources = [each if each.is_dir() else each.parent for each in sources if each.is_absolute()]

        def explained(start: Path) -> int:
            return sum(bool(self._exact.at(start, file) or self._loose.at(start, tidy(file))) for file in files)

        # A table's paths all start from one folder, which is the one that explains most of them.
        self._starts = sorted(starts, key=explained, reverse=True)

    def match(self, file: str) -> _Match:
        if keys := next(filter(None, self._candidates(self._exact, file)), None):
            return _Match(keys, exact=True)
        found = list(filter(None, self._candidates(self._loose, tidy(file))))
        if not found or (len(found[0]) == 1 and self._names_another_file(file, found[0][0])):
            return _Match([], exact=False)
        # A picture in a less likely place is a rival if its name is spelled otherwise, for that may be the one meant.
        name = self._name(found[0][0])
        rivals = [key for keys in found[1:] for key in keys if self._name(key) != name]
        return _Match(list(dict.fromkeys(found[0] + rivals)), exact=False)

    def _candidates(self, index: _Index, file: str) -> Iterator[list[str]]:
        """Yield the sample keys that each way of reading the name gives, the likeliest way first."""
        yield from (index.at(start, file) for start in self._starts)
        yield list(dict.fromkeys(key for source in self._sources for key in index.at(source, file)))
        pictures, row = self._project.pictures, self._project.originals.rows_by_id.get(file)
        if row is not None and pictures.path(row) is None:
            yield [sample_key(pictures, row)]
        yield index.called(file)

    def _names_another_file(self, file: str, key: str) -> bool:
        """Return whether a file of exactly that name exists outside the project, as an unreadable one does."""
        if key not in self._paths:
            return False
        picture = Path(self._paths[key])
        for start in (*self._starts, *self._sources, picture.parent):
            with suppress(OSError, ValueError):
                if (start / file).is_file() and not (picture.exists() and picture.samefile(start / file)):
                    return True
        return False

    def _name(self, key: str) -> str:
        return os.path.split(self._paths.get(key, key))[1]
