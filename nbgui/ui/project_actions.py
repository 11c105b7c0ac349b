"""Actions on a whole project: saving it elsewhere, finding its pictures, importing labels, and exporting."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import Progress
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.annotations import annotations_around
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.pile.store import PileStore
from nbgui.core.project.label_files import Judgements, find_samples, write_labels
from nbgui.core.project.label_import import read_labels
from nbgui.core.project.packs import write_pack
from nbgui.core.project.project import Project
from nbgui.core.project.relinking import relink_project
from nbgui.core.project.saving import continued_in, save_as
from nbgui.core.project.store import PROJECT_SUFFIX
from nbgui.ui import dialogs, exports
from nbgui.ui.panels.readings import ReadingsDialog
from nbgui.ui.session import Notice, Session


class ProjectActions:
    """The handlers of the menu items and banner buttons that act on a whole project."""

    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window
        session.opener.data_missing.connect(self._offer_to_find)

    def trouble(self) -> Notice | None:
        """Return a notice of work that is not saved, or else of pictures that have changed or are missing."""
        session = self._session
        if session.saver.trouble and (unsaved := session.saver.unsaved_projects):
            text = tr(
                "Your work on “{name}” is not saved yet. {reason} nbgui keeps it, and keeps trying.",
                name=unsaved[0].name,
                reason=session.saver.trouble,
            )
            return Notice(text, "bad", button=tr("Save as…"), act=partial(self.save_as, unsaved[0]))
        if session.project and (text := session.project.samples.changed_warning):
            return Notice(text, "warning", button=tr("Keep the labels"), act=session.teaching.keep_withheld_labels)
        if session.project and (count := len(session.project.samples.absences.missing)):
            text = tr_count(
                "{count:,} picture is missing. It keeps its label.",
                "{count:,} pictures are missing. They keep their labels.",
                count,
            )
            return Notice(text, "warning", button=tr("Find the pictures…"), act=self.find_pictures)
        return None

    def save_as(self, project: Project | None = None, then: Callable[[], object] = lambda: None) -> None:
        """Save `project`, by default the open one, to a file that the user names, and call `then` on success."""
        session = self._session
        if (named := project or session.project) is None:
            return
        name = named.name + PROJECT_SUFFIX
        if not (path := dialogs.ask_save_path(self._window, tr("Save the project"), name, tr("nbgui project"))):
            return
        snapshot = session.project if session.project and session.project.file == named.file else named

        def done(saved: Project) -> None:
            if session.project and session.project.file == snapshot.file:
                session.revise_quietly(continued_in(saved, snapshot, session.project))
                session.retitle(saved.name)
                session.runs.flush(even_if_saved=True)
                session.preferences.note_opened(saved.origin)
            session.preferences.remember(saved.origin)
            session.saver.forget(snapshot)
            session.notified.emit(Notice(tr("Saved {path}. Every change is now saved there.", path=path), "good"))
            then()

        session.jobs.start("save", partial(save_as, snapshot, path), done, title=tr("Saving"), queue=True)

    def find_pictures(self, origin: str = "") -> None:
        """Ask for a folder, and search it for the missing files of the project at `origin`, or of the open one."""
        session = self._session
        origin = origin or (session.project.origin if session.project else "")
        if not (folder := dialogs.ask_folder(self._window, tr("A folder to look in"))):
            return
        session.saver.save()
        session.jobs.start(
            "relink", partial(relink_project, origin, folder), session.open, title=tr("Looking for pictures")
        )

    def forget_missing(self) -> None:
        if self._session.project:
            self._session.teaching.forget_absent()

    def delete_store(self) -> None:
        if store := PileStore.of(self._session.project):
            text = tr("Deleted. The room is free once this project is closed. Its labels are all kept.")
            done = Notice(text, "good")
            self._session.jobs.start(
                "save", lambda _: store.delete(), lambda _: self._session.notified.emit(done), queue=True
            )

    def import_labels(self) -> None:
        if path := dialogs.ask_file(self._window, tr("A table of labels, or annotations"), dialogs.LABELS):
            self._import_labels(annotations_around(path), ReadOptions())

    def _import_labels(self, path: Path, options: ReadOptions) -> None:
        session = self._session
        if (project := session.project) is None:
            return

        def read(progress: Progress) -> tuple[Judgements, tuple[Skipped, ...]]:
            rows, unused = read_labels(project, path, progress, options)
            found, unknown = find_samples(project, rows, path.resolve().parent)
            return found, unknown + unused

        def fail(error: Exception) -> None:
            if isinstance(error, AmbiguousError):
                ReadingsDialog(self._window, error, partial(self._import_labels, path)).open()
            else:
                session.jobs.failed.emit(error)

        def apply(result: tuple[Judgements, tuple[Skipped, ...]]) -> None:
            if session.teaching.import_labels(result[0]):
                session.notified.emit(_import_notice(len(result[0]), result[1]))

        session.jobs.start("add", read, apply, title=tr("Reading labels"), failed=fail, queue=True)

    def export_labels(self) -> None:
        if path := dialogs.ask_save_path(self._window, tr("Export your labels"), "labels.csv", tr("CSV table")):
            self._export(path, lambda project, _: write_labels(project, path, bool(project.edits.rejected)))

    def export_pack(self) -> None:
        """Ask for a file, and write a zip archive of the project, its current run and its pictures."""

        def write(project: Project, progress: Progress) -> None:
            save_run()
            write_pack(project, path, progress)

        name = f"{self._session.title}.zip"
        if chosen := dialogs.ask_save_path(self._window, tr("Export a pack"), name, tr("Zip archive")):
            path, save_run = chosen, self._session.runs.save_function()
            self._export(path, write)

    def _export(self, path: Path, write: Callable[[Project, Progress], object]) -> None:
        if project := self._session.project:
            exports.save(self._session, path, partial(write, project))

    def _offer_to_find(self, origin: str, reason: str) -> None:
        find = partial(self.find_pictures, origin)
        self._session.notified.emit(Notice(reason, "bad", button=tr("Find the data…"), act=find))


def _import_notice(applied: int, unknown: tuple[Skipped, ...]) -> Notice:
    if not unknown:
        return Notice(tr_count("Read {count:,} label.", "Read {count:,} labels.", applied), "good")
    text = tr_count(
        "{count:,} row of the table was not applied. Labels read: {applied:,}.",
        "{count:,} rows of the table were not applied. Labels read: {applied:,}.",
        len(unknown),
        applied=applied,
    )
    return Notice(text, "warning", "\n".join(f"{each.input}: {each.reason}" for each in unknown))
