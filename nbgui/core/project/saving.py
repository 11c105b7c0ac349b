"""Saving a project to another file, and taking in what other programs have saved to its own."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.journal import Journal
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.picture_files import picture_folder, with_files
from nbgui.core.project.project import Project
from nbgui.core.project.record import ADDED, Changes, Record
from nbgui.core.project.store import BUSY_TIMEOUT, PROJECT_SUFFIX, ProjectFile


def project_file(path: Path) -> ProjectFile:
    """Return the `ProjectFile` at a path that the user chose, refusing a wrong suffix or the automatic folder."""
    if path.suffix.lower() != PROJECT_SUFFIX:
        raise NbguiError(
            tr("A project's name ends in {suffix}, and {name} does not.", suffix=PROJECT_SUFFIX, name=path.name)
        )
    if (file := ProjectFile(path.expanduser().resolve())).is_automatic:
        raise NbguiError(tr("{folder} is for automatic projects: choose another folder.", folder=file.path.parent))
    return file


def save_as(project: Project, path: Path, progress: Progress = SILENT) -> Project:
    """Write the project to a new file, and return it. Pasted and recorded pictures are copied beside the file."""
    file = project_file(path)
    if _holds(file, project):
        return project.save()
    moved = replace(project, origin=str(file.path), file=file)
    own, copies = user_folder().resolve(), {}
    added = {
        key: each
        for key, each in project.record.files.items()
        if each.role in ADDED and key in project.originals.rows_by_id
    }
    for number, (key, each) in enumerate(added.items()):
        progress.step(tr("Copying pictures"), number, len(added))
        if (source := Path(each.path)).is_relative_to(own) and stamp_of(each.path):
            with atomic_write(target := picture_folder(moved) / source.relative_to(own)) as copy:
                copy.write(source.read_bytes())
            # With no time in its stamp, the copy is recognised by its digest when the project is next opened.
            copies[key] = each._replace(
                path=str(target), stamp=each.stamp[:1] if each.digest else stamp_of(str(target))
            )
    moved = moved.changed(Changes(files=copies, facts={"name": file.path.stem}))
    journal = Journal()
    with suppress(NbguiError):  # The old file may be lost, which is one reason to save elsewhere.
        journal = Journal.read(project.file)
    return replace(moved, file=file.create(moved.record, journal.blobs(file)), saved=moved.record, revision=1)


def _holds(file: ProjectFile, project: Project) -> bool:
    with suppress(NbguiError):
        return project.file is not None and file.path == project.file.path and file.identified() == project.file
    return False


def continued_in(saved: Project, snapshot: Project, latest: Project) -> Project:
    """Return `latest` attached to the file of `saved`, which `save_as` made from `snapshot` while the work went on."""
    record = saved.record.changed(latest.record.changes_since(snapshot.record))
    return replace(
        latest, record=record, origin=saved.origin, file=saved.file, saved=saved.saved, revision=saved.revision
    )


def with_work_of(project: Project, earlier: Project) -> Project:
    """Return the project with the unsaved edits and the added pictures of an earlier opening of itself."""
    known = {*project.originals.rows_by_id, *project.originals.absent}
    late = {key: file for key, file in earlier.record.files.items() if file.role in ADDED and key not in known}
    unsaved, draws = earlier.unsaved, max(project.record.draws, earlier.record.draws)
    work = Changes(
        edits=unsaved.edits,
        check=unsaved.check,
        pools=unsaved.pools,
        offers=unsaved.offers,
        view=unsaved.view,
        facts={"draws": draws},
    )
    return with_files(project, late).changed(work)


def refreshed(project: Project, timeout: float = BUSY_TIMEOUT) -> tuple[Project, bool]:
    """Return the project with what other programs have saved, and whether it must be opened again to show it all.

    Its own unsaved changes stay.
    """
    if project.file is None or not project.file.path.exists():
        return project, False
    changes, revision = project.file.read(project.revision, timeout)
    if revision < project.revision:  # An older copy has taken the file's place, so the newer work is saved again.
        return replace(project, saved=Record(), revision=0), False
    if revision == project.revision:
        return project, False
    saved = project.saved.changed(changes)
    incoming = saved.changes_since(project.saved).without(project.unsaved)
    return replace(project.changed(incoming), saved=saved, revision=revision), _alters_samples(project, incoming)


def _alters_samples(project: Project, changes: Changes) -> bool:
    for key, file in changes.files.items():
        known = project.record.files.get(key)
        if file is ABSENT or known is None or (not known.digest and known.stamp != file.stamp):
            return True
        if (known.path, known.label, known.successor) != (file.path, file.label, file.successor):
            return True
    facts, sources = changes.facts, project.record.sources
    return "options" in facts or [each.path for each in facts.get("sources", sources)] != [
        each.path for each in sources
    ]
