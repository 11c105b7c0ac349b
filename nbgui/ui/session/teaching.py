"""Editing the open project's classes and labels and adding pictures to it, with undo."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.io import pasted
from nbgui.core.project.catalogue import ChangedPictures, verified
from nbgui.core.project.classes import checked_name, unused_name
from nbgui.core.project.edits import EditChanges, Edits
from nbgui.core.project.label_files import Judgements, with_labels
from nbgui.core.project.labels import REMOVED, UNLABELLED
from nbgui.core.project.originals import sample_key
from nbgui.core.project.picture_files import (
    Addition,
    forgetting_absent,
    keeping_withheld_labels,
    picture_folder,
    prepare_addition,
)
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes
from nbgui.core.project.spot_checks import Draw
from nbgui.core.review.checklist import Entry, advised_edits, disputed, kept_edits
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.workspace import Workspace


class _EditCommand(QUndoCommand):
    """One step of undo. It holds only what it changed, so undoing it spares what another window has done since."""

    def __init__(self, text: str, apply: Callable[[EditChanges], None], before: Edits, changes: EditChanges) -> None:
        super().__init__(text.replace("&", "&&"))
        self._apply, self._forward, self._back = apply, changes, before.inverse(changes)

    def redo(self) -> None:
        self._apply(self._forward)

    def undo(self) -> None:
        self._apply(self._back)


class Teaching(QObject):
    """The part of the session through which the user's edits go, each as one step on the undo stack `history`.

    A `label` argument is the index of a class in the open project.
    """

    added = Signal()
    """Pictures have been added to the project."""

    def __init__(self, workspace: Workspace, runs: CurrentRun) -> None:
        super().__init__(workspace)
        self._workspace, self._runs = workspace, runs
        self._previous_project: Project | None = None
        self.history = QUndoStack(self)
        self.history.setUndoLimit(500)
        workspace.leaving.connect(self._note_project)
        workspace.opened.connect(self._reset_history)

    @property
    def takes_pictures(self) -> bool:
        """Whether a project of pictures is open, so that pictures can be added."""
        return self._workspace.project is not None and not self._workspace.is_table

    def add_class(self, name: str = "") -> int | None:
        """Add a class, and return its index, or None if the name was refused. Without a name, one is made up."""
        if not (name := self._checked_name(name or unused_name(self._project.classes))):
            return None
        self._push_edits(tr("add a class"), self._project.edits.with_class(name)[0])
        return self._project.classes.index(name)

    def rename(self, label: int, name: str) -> None:
        project = self._project
        if (name := self._checked_name(name, label)) and name != project.classes[label]:
            edits = project.edits.changed(
                EditChanges(names=dict.fromkeys(project.samples.edited.keys_of(label, project.edits), name))
            )
            self._push_edits(tr("rename to “{name}”", name=name), edits)

    def describe(self, edits: Edits) -> None:
        """Make the edits that `naming.describing` gave."""
        self._push_edits(tr("name the classes"), edits)

    def merge(self, labels: Sequence[int], into: int | None) -> None:
        """Merge the classes into the class `into` or, if that is None, remove them."""
        project = self._project
        keys = [
            key for label in labels if label != into for key in project.samples.edited.keys_of(label, project.edits)
        ]
        if into is None:
            text = tr_count("remove {count:,} class", "remove {count:,} classes", len(labels))
        else:
            text = tr_count("merge {count:,} class", "merge {count:,} classes", len(labels))
        self._push_edits(text, project.edits.merging(keys, self._class_key(into)))

    def label(self, rows: Sequence[int] | Rows, label: int) -> None:
        """Give rows of `project.pictures` a class, or `UNLABELLED`, `NONE_OF_THESE` or `REMOVED`."""
        text = tr_count("label {count:,} picture", "label {count:,} pictures", len(rows))
        self._push_edits(text, self._project.labelling(rows, label), labelling=True)

    def reject(self, rows: Sequence[int] | Rows, label: int) -> None:
        """Say that rows of `project.pictures` are not of a class."""
        text = tr_count("say no to {count:,} picture", "say no to {count:,} pictures", len(rows))
        self._push_edits(text, self._project.rejecting(rows, label), labelling=True)

    def import_labels(self, labels: Judgements) -> bool:
        """Apply what a table says about the pictures, and return whether the project now has those labels."""
        try:
            edits = with_labels(self._project, labels)
        except NbguiError as error:
            self._workspace.report(error)
            return False
        return self._push_edits(tr("import labels"), edits) or edits == self._project.edits

    def forget_absent(self) -> None:
        """Remove the missing pictures, and drop the withheld labels of overwritten ones."""
        project = self._project
        missing, withheld, _ = project.samples.absences
        self._push_edits(_remove_text(len(missing) + len(withheld)), forgetting_absent(project))

    def keep_withheld_labels(self) -> None:
        """Give the labels of overwritten pictures to what their files hold now."""
        count = len(self._project.samples.absences.questioned)
        self._push_edits(_keep_text(count), keeping_withheld_labels(self._project))

    def draw_check(self, draw: Draw) -> None:
        """Add a draw to the spot check. It cannot be undone, or it would not be random."""
        self._workspace.revise(self._project.with_check(draw.rows, draw.pool), labelling=True)

    def place(self, pictures: Pictures, rows: Sequence[int], label: int | None) -> None:
        """Move pictures of the open data set to a class's training pictures or, with None, remove them."""
        project, run = self._project, self._runs.run
        keys = [sample_key(pictures, row) for row in rows]
        edits = project.placing(dict.fromkeys(keys, self._class_key(label)))
        if run and (label is None or project.classes[label] in run.model.classes):
            edits = edits.advising(disputed(project, run, keys))
        self._push_edits(_remove_text(len(rows)) if label is None else _move_text(len(rows)), edits)

    def teach(self, pictures: Pictures, rows: Sequence[int], own: bool, label: int | None) -> None:
        """Make pictures on screen examples of a class or, if `label` is None, of a new class.

        With `own` they belong to the data set already, and are moved. Otherwise they are added.
        """
        project = self._project
        if not own:
            files = partial(pasted.files_of, pictures, rows, picture_folder(project))
            self._add(files, label, guessed=label is not None)
        elif label is not None:
            self.place(pictures, rows, label)
        elif name := self._checked_name(unused_name(project.classes)):
            edits, key = project.edits.with_class(name)
            places = dict.fromkeys((sample_key(pictures, row) for row in rows), key)
            self._push_edits(tr("move to a new class"), project.placing(places, edits))

    def move_entries(self, targets: Mapping[Entry, str | None]) -> None:
        """Move entries of a checklist to the classes with those keys; None removes them."""
        text = _remove_text(len(targets)) if None in targets.values() else _move_text(len(targets))
        self._push_edits(text, advised_edits(self._project, targets))

    def keep_entries(self, entries: Sequence[Entry]) -> None:
        """Confirm the labels of a checklist's entries, and put back any that were moved or removed."""
        self._push_edits(_keep_text(len(entries)), kept_edits(self._project, entries))

    def add_files(self, paths: Sequence[Path], label: int | None, group: str | None = None) -> None:
        """Add pictures and folders to a class. With None, each folder becomes a class, and so do the loose files.

        Pictures with the same `group`, such as the frames of one recording, stay on one side of every split.
        """
        if label is not None:
            self._add(lambda: paths, label, group=group)
            return
        for folder in filter(Path.is_dir, paths):
            self._add(partial(list, [folder]), None, folder.name)
        if files := [path for path in paths if not path.is_dir()]:
            self._add(lambda: files, None, group=group)

    def add_unlabelled(self, paths: Sequence[Path]) -> None:
        """Add pictures and folders, to be sorted. Those that are in the project already keep their labels."""
        self._add(lambda: paths, UNLABELLED)

    @property
    def _project(self) -> Project:
        assert self._workspace.project is not None
        return self._workspace.project

    def _class_key(self, label: int | None) -> str | None:
        return None if label is None else self._project.samples.edited.place_of(label)

    def _add(
        self,
        paths: Callable[[], Sequence[Path]],
        label: int | None,
        new_name: str = "",
        *,
        group: str | None = None,
        guessed: bool = False,
    ) -> None:
        """Read files in the background, and then add them to a class or, if `label` is None, to a new one.

        `guessed` marks them as labelled after the user saw a prediction, so that they are never scored.
        """
        before, into = self._project, self._class_key(label)
        new_name = before.samples.edited.class_name(into) or new_name

        def prepared(addition: Addition) -> None:
            if addition.skipped:
                self._workspace.notified.emit(Notice.from_skipped(addition.skipped))
            elif not addition.files:
                self._workspace.notified.emit(Notice(tr("There are no pictures there."), "warning"))
            if addition.files:
                self._place_added(addition, into, label == UNLABELLED, new_name, group, guessed)

        work = lambda progress: prepare_addition(before, paths(), progress, label == UNLABELLED)  # noqa: E731
        self._workspace.jobs.start("add", work, prepared, title=tr("Adding pictures"), queue=True)

    def _place_added(
        self, addition: Addition, into: str | None, unlabelled: bool, new_name: str, group: str | None, guessed: bool
    ) -> None:
        """Put the files that `_add` has read into the class with the key `into`, as one step that can be undone.

        If that class was removed, or its making undone, while the files were read, it is made anew.
        """
        project, keys = addition.into(self._project)
        edits = project.edits
        if unlabelled:
            keys = tuple(key for key in keys if project.labels[project.originals.rows_by_id[key]] == REMOVED)
        elif project.samples.edited.class_name(into) is None:
            if not (name := self._checked_name(unused_name(project.classes, new_name))):
                return
            edits, into = edits.with_class(name)
        marks = EditChanges(
            groups=dict.fromkeys(keys, group) if group else {}, guessed=dict.fromkeys(keys * guessed, True)
        )
        self._workspace.revise_quietly(project)
        text = tr_count("add {count:,} picture", "add {count:,} pictures", len(keys))
        if not self._push_edits(text, project.placing(dict.fromkeys(keys, into), edits).changed(marks)):
            self._workspace.revise(project)
        self.added.emit()

    def _checked_name(self, name: str, label: int | None = None) -> str:
        """Return the name as a class may have it or, after telling the user why it is refused, an empty string."""
        try:
            return checked_name(self._project.classes, name, label)
        except NbguiError as error:
            self._workspace.report(error)
            return ""

    def _push_edits(self, text: str, edits: Edits, labelling: bool = False) -> bool:
        """Make those edits as one step that can be undone, and return whether anything was changed."""
        project = self._project
        if not (changes := edits.changes_since(project.edits)):
            return False
        try:
            digests = verified(project.originals.entries(project.record, changes.judged))
        except ChangedPictures as error:
            self._workspace.report(error)
            return False
        self._workspace.revise_quietly(project.changed(Changes(files=digests)))
        self.history.push(_EditCommand(text, partial(self._apply, labelling), project.edits, changes))
        return True

    def _apply(self, labelling: bool, changes: EditChanges) -> None:
        after = self._project.changed(Changes(edits=self._project.edits.keeping_used_classes(changes)))
        self._workspace.revise(after, labelling=labelling)

    def _note_project(self) -> None:
        self._previous_project = self._workspace.project

    def _reset_history(self) -> None:
        """Clear the undo stack and cancel pending additions, unless the same project was only read again."""
        before, now = self._previous_project, self._workspace.project
        self._previous_project = None
        if not (before and now and now.origin and _identity(before) == _identity(now)):
            self._workspace.jobs.cancel("add")
            self.history.clear()


def _identity(project: Project) -> tuple[object, ...]:
    """Return what two readings of a project must share for one undo stack to serve both."""
    return project.origin, project.record.class_column, project.options.labels_from


def _remove_text(count: int) -> str:
    return tr_count("remove {count:,} picture", "remove {count:,} pictures", count)


def _keep_text(count: int) -> str:
    return tr_count("keep {count:,} label", "keep {count:,} labels", count)


def _move_text(count: int) -> str:
    return tr_count("move {count:,} picture", "move {count:,} pictures", count)
