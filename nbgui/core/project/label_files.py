"""Labels in and out, as a table with the columns `file` and `label`."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.wording import legible
from nbgui.core.data.cells import fold, tidy
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.spreadsheet import write_rows
from nbgui.core.project.edits import Edits
from nbgui.core.project.encoding import relative_path
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.overlay import sample_key
from nbgui.core.project.project import Project


def write_labels(project: Project, path: Path) -> int:
    """Write a row for every picture that has a class, missing ones too, and return how many."""
    _require_pictures(project)
    folder = path.parent.resolve()
    relative = cache(lambda parent: relative_path(parent, folder))

    def named(file: str) -> str:
        parent, name = os.path.split(file)
        return f"{relative(parent)}/{name}".removeprefix("./")

    pictures, rows = project.pictures, [("file", "label")]
    for row in np.flatnonzero(project.labels >= 0).tolist():
        file = pictures.path(row)
        rows.append((named(str(file)) if file else pictures.id(row), project.classes[project.labels[row]]))
    files, missing = project.record.files, project.missing_labels.items()
    rows += [(named(files[key].path), project.classes[label]) for key, label in missing if label >= 0]
    write_rows(path, ((legible(file), label) for file, label in rows))
    return len(rows) - 1


def find_samples(
    project: Project, labels: Sequence[tuple[str, str]], folder: Path | None = None
) -> tuple[dict[str, str], tuple[Skipped, ...]]:
    """Sample key → the label that the pairs of file and label give it; and the files that are not in the project.

    `folder` is where the table lies.
    """
    _require_pictures(project)
    finder, found, unknown = _Finder(project, [file for file, _ in labels], folder), {}, []
    for file, label in labels:
        keys = finder.keys(file)
        if len(keys) == 1:
            found[keys[0]] = label
        else:
            reason = tr("several pictures have that name") if keys else tr("it is not in the project")
            unknown.append(Skipped(file, reason))
    return found, tuple(unknown)


def with_labels(project: Project, labels: dict[str, str]) -> Edits:
    """The edits with samples in the classes of those names. A new name makes a class; an empty one unlabels."""
    edits, labelling, places = project.edits, project.labelling, {}
    exact: dict[str, str | None] = dict(zip(project.classes, project.class_keys, strict=True))
    exact[""] = project.place_of(UNLABELLED)
    loose = {fold(name): key for name, key in reversed(exact.items())}
    for key, name in labels.items():
        if name not in exact and fold(name) not in loose:
            if len(loose) > limits.CLASSES:
                raise NbguiError(tr("A data set can have {limit} classes at most.", limit=limits.CLASSES))
            edits, loose[fold(name)] = edits.with_class(tidy(name))
        place, row = exact.get(name) or loose[fold(name)], project.overlay.row_of(key)
        if labelling.label_of.get(place) != (project.missing_labels.get(key) if row is None else project.labels[row]):
            places[key] = place
    return project.placing(places, edits)


def _require_pictures(project: Project) -> None:
    if project.is_table:
        raise NbguiError(tr("{name} is a table, whose labels are in its class column.", name=project.name))


def _plain(path: str) -> str:
    """The same however a system or a spreadsheet has written the path."""
    return os.path.normpath(tidy(unicodedata.normalize("NFC", legible(path))).replace("\\", "/"))


class _Finder:
    """From a file as people name it to the sample keys that it may mean."""

    def __init__(self, project: Project, files: Sequence[str], table_folder: Path | None) -> None:
        self._project = project
        present = [key for key in project.overlay.pictures.ids if key in project.record.files]
        self._paths = {key: project.record.files[key].path for key in (*present, *project.missing_labels)}
        self._exact = {path: key for key, path in self._paths.items()}
        self._by_path = self._index(_plain)
        self._by_name = self._index(lambda path: Path(_plain(path)).name)
        self._by_folded_name = self._index(lambda path: Path(_plain(path)).name.casefold())
        self._real = cache(os.path.realpath)
        starts = [Path.cwd(), table_folder, project.path and project.path.parent]
        sources = (Path(source.path) for source in project.record.sources)
        self._sources = [each if each.is_dir() else each.parent for each in sources if each.is_absolute()]
        # A table's paths all start from one folder, which is the one that explains most of them.
        self._starts = sorted(
            filter(None, starts), key=lambda start: -sum(bool(self._at(start, each)) for each in files)
        )

    def keys(self, file: str) -> list[str]:
        for start in self._starts:
            if keys := self._at(start, file):
                return keys
        if keys := list(dict.fromkeys(key for source in self._sources for key in self._at(source, file))):
            return keys
        pictures, row = self._project.pictures, self._project.overlay.rows_by_id.get(file)
        if row is not None and pictures.path(row) is None:
            return [sample_key(pictures, row)]
        return self._by_name.get(_plain(file)) or self._by_folded_name.get(_plain(file).casefold(), [])

    def _at(self, start: Path, file: str) -> list[str]:
        if "\0" in file:
            return []
        path = os.path.normpath(os.path.join(start, file))  # noqa: PTH118  # Ten times as fast as Path.
        if path in self._exact:
            return [self._exact[path]]
        parent, name = os.path.split(os.path.join(start, file.replace("\\", "/")))  # noqa: PTH118
        return self._by_path.get(_plain(f"{parent}/{name}")) or self._by_path.get(
            _plain(f"{self._real(parent)}/{name}"), []
        )

    def _index(self, form: Callable[[str], str]) -> dict[str, list[str]]:
        keys: defaultdict[str, list[str]] = defaultdict(list)
        for key, path in self._paths.items():
            keys[form(path)].append(key)
        return dict(keys)
