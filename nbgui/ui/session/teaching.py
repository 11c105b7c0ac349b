"""Changing a data set's classes and pictures, with undo."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from nbgui.core.base import wording
from nbgui.core.base.errors import NbguiError
from nbgui.core.data.pictures import Pictures
from nbgui.core.io import pasted
from nbgui.core.project.edits import Edits
from nbgui.core.project.overlay import sample_key
from nbgui.core.project.project import Addition, Project, prepare_addition
from nbgui.core.review.checklist import Entry
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.workspace import Workspace


class _Change(QUndoCommand):
    def __init__(self, text: str, take: Callable[[Edits], None], before: Edits, after: Edits) -> None:
        super().__init__(text.replace("&", "&&"))
        self._take, self._before, self._after = take, before, after

    def redo(self) -> None:
        self._take(self._after)

    def undo(self) -> None:
        self._take(self._before)


class Teaching(QObject):
    """Classes are given by their index in the open data set."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.history = QUndoStack(self)
        self.history.setUndoLimit(500)
        workspace.opened.connect(self._start_afresh)

    @property
    def takes_pictures(self) -> bool:
        dataset = self._workspace.dataset
        return dataset is not None and not dataset.is_table

    def add_class(self) -> None:
        if name := self._checked(self._project.unused_name()):
            self._change("add a class", self._project.edits.with_class(name)[0])

    def rename(self, label: int, name: str) -> None:
        project = self._project
        if (name := self._checked(name, label)) and name != project.dataset.classes[label]:
            self._change(f"rename to “{name}”", project.edits.renamed(project.class_keys[label], name))

    def merge(self, labels: Sequence[int], into: int | None) -> None:
        """Merge the classes into one or, with None, remove them."""
        keys = self._project.class_keys
        text = f"{'remove' if into is None else 'merge'} {wording.count(len(labels), 'class')}"
        merged = self._project.edits.merging([keys[label] for label in labels], self._key(into))
        self._change(text, merged)

    def place(self, pictures: Pictures, rows: Sequence[int], label: int | None) -> None:
        """Move pictures of the open data set to a class's training pictures or, with None, remove them."""
        keys = [sample_key(pictures, row) for row in rows]
        text = f"{'remove' if label is None else 'move'} {wording.count(len(rows), 'picture')}"
        self._change(text, self._project.edits.placing(keys, self._key(label)))

    def teach(self, pictures: Pictures, rows: Sequence[int], own: bool, label: int | None) -> None:
        """Make pictures on screen examples of a class, or of a new one. `own` ones belong to the data set."""
        if not own:
            self._add(lambda: [pasted.file_of(pictures, row) for row in rows], self._key(label), "")
        elif label is not None:
            self.place(pictures, rows, label)
        elif name := self._checked(self._project.unused_name()):
            edits, key = self._project.edits.with_class(name)
            self._change("move to a new class", edits.placing([sample_key(pictures, row) for row in rows], key))

    def relabel(self, targets: Mapping[str, str | None], verb: str) -> None:
        """Give samples their own classes, all by key."""
        self._change(f"{verb} {wording.count(len(targets), 'picture')}", self._project.edits.relabelling(targets))

    def keep(self, entries: Sequence[Entry]) -> None:
        edits = reduce(lambda edits, entry: entry.kept_in(edits), entries, self._project.edits)
        self._change(f"keep {wording.count(len(entries), 'label')}", edits)

    def add_files(self, paths: Sequence[Path], label: int | None) -> None:
        """Add pictures and folders to a class. With None, each folder becomes a class, and so do the loose files."""
        if label is not None:
            self._add(lambda: paths, self._key(label), "")
            return
        for folder in filter(Path.is_dir, paths):
            self._add(partial(list, [folder]), None, folder.name)
        if files := [path for path in paths if not path.is_dir()]:
            self._add(lambda: files, None, "")

    @property
    def _project(self) -> Project:
        assert self._workspace.project is not None
        return self._workspace.project

    def _key(self, label: int | None) -> str | None:
        return None if label is None else self._project.class_keys[label]

    def _add(self, paths: Callable[[], Sequence[Path]], key: str | None, new_name: str) -> None:
        def prepared(addition: Addition) -> None:
            project = self._workspace.project = replace(self._project, overlay=addition.overlay)
            if addition.skipped:
                self._workspace.told.emit(Notice.of_skipped(addition.skipped))
            elif not addition.keys:
                self._workspace.told.emit(Notice("There are no pictures there.", "warning"))
            if not addition.keys:
                return
            if key is not None:
                edits, into = project.edits, key
            elif name := self._checked(project.unused_name(new_name)):
                edits, into = project.edits.with_class(name)
            else:
                return
            text = f"add {wording.count(len(addition.keys), 'picture')}"
            self._change(text, edits.adding(addition.outside).placing(addition.keys, into))

        # The overlay is looked up when the job starts, so that it includes the drops queued before this one.
        self._workspace.jobs.start(
            "add",
            lambda progress: prepare_addition(self._project.overlay, paths(), progress),
            prepared,
            title="Adding pictures",
            queue=True,
        )

    def _checked(self, name: str, label: int | None = None) -> str:
        try:
            return self._project.checked_name(name, label)
        except NbguiError as error:
            self._workspace.report(error)
            return ""

    def _change(self, text: str, edits: Edits) -> None:
        if edits != self._project.edits:
            self.history.push(_Change(text, self._take, self._project.edits, edits))

    def _take(self, edits: Edits) -> None:
        self._workspace.revise(self._project.edited(edits))

    def _start_afresh(self) -> None:
        self._workspace.jobs.cancel("add")
        self.history.clear()
