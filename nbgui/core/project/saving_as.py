"""Saving a project to a file of the user's choice."""

from dataclasses import replace
from pathlib import Path

from nbgui.core.base.atomic import replacing
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.project import Project
from nbgui.core.project.record import ADDED, FACTS
from nbgui.core.project.store import PROJECT_SUFFIX, ProjectFile


def project_file(path: Path) -> ProjectFile:
    if path.suffix.lower() != PROJECT_SUFFIX:
        raise NbguiError(
            tr("A project's name ends in {suffix}, and {name} does not.", suffix=PROJECT_SUFFIX, name=path.name)
        )
    return ProjectFile(path.expanduser().resolve())


def save_as(project: Project, path: Path, progress: Progress = SILENT) -> Project:
    """The project in its new file. Pasted and recorded pictures, which have no other home, are copied beside it."""
    file = project_file(path)
    if file == project.file and file.path.is_file():
        return project.save()
    moved = replace(project, origin=str(file.path), file=file)
    own, copies = user_folder().resolve(), {}
    added = {key: each for key, each in project.record.files.items() if each.role in ADDED and stamp_of(each.path)}
    for number, (key, each) in enumerate(added.items()):
        progress.step(tr("Copying pictures"), number, len(added))
        if (source := Path(each.path)).is_relative_to(own):
            with replacing(target := moved.picture_folder / source.relative_to(own)) as copy:
                copy.write(source.read_bytes())
            copies[key] = each._replace(path=str(target), stamp=stamp_of(str(target)))
    moved = moved.changed({"files": copies, FACTS: {"name": file.path.stem}})
    file.create(moved.record)
    return replace(moved, saved=moved.record, revision=1)


def continued_in(saved: Project, snapshot: Project, latest: Project) -> Project:
    """`latest` in the file of `saved`, where `save_as` made that from `snapshot` while the work went on."""
    record = saved.record.changed(latest.record.changes_since(snapshot.record))
    return replace(
        latest, record=record, origin=saved.origin, file=saved.file, saved=saved.saved, revision=saved.revision
    )
