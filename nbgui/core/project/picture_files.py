"""Changes to the picture files of an open project: adding some, and dealing with those that have gone or changed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from nbgui.core.base.locations import user_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped
from nbgui.core.io import pasted
from nbgui.core.io.archives import is_outdated, member_path
from nbgui.core.io.companions import Photos
from nbgui.core.io.file_pictures import Known, open_pictures
from nbgui.core.io.folders import find_pictures
from nbgui.core.io.metadata import Metadata
from nbgui.core.project.catalogue import ChangedPictures, match, new_key, refuse_overwritten, stamp_of, with_digests
from nbgui.core.project.edits import EditChanges, Edits
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, PictureFile, Stamp
from nbgui.core.project.samples import ProjectSamples

_Value = TypeVar("_Value")


class Reading(NamedTuple):
    """What reading a picture file gave. The stamp is empty if the file changed meanwhile."""

    stamp: Stamp
    digest: str
    metadata: Metadata | None = None


@dataclass(frozen=True, eq=False)
class Addition:
    """Picture files that are ready to be added to a project, and those that could not be read."""

    files: tuple[PictureFile, ...]
    skipped: tuple[Skipped, ...]

    def into(self, project: Project) -> tuple[Project, tuple[str, ...]]:
        """Return the project with the files in its catalogue, and their sample keys. They count only once placed."""
        catalogue, originals = project.record.files, project.originals
        keys = {file.path: key for key, file in originals.entries(project.record).items()}
        others = [file for file in self.files if file.path not in keys]
        matching = match({key: catalogue[key] for key in originals.absent}, others, project.edits.judged)
        entries = matching.known
        for file in matching.new:
            entries[new_key("/".join(["added", *Path(file.path).parts[-2:]]), file, catalogue, entries)] = file
        keys |= {file.path: key for key, file in entries.items()}
        return with_files(project, entries), tuple(keys[file.path] for file in self.files)


def prepare_addition(
    project: Project, paths: Sequence[Path], progress: Progress = SILENT, unlabelled: bool = False
) -> Addition:
    """Find, check and hash the pictures among those files and folders. Pasted ones are copied to `picture_folder`."""
    found = (pasted.keep(path, picture_folder(project)) for path in find_pictures(paths, progress))
    files = list(dict.fromkeys(path.parent.resolve() / path.name for path in found))
    companions = {path for each in Photos.among(files).companions.values() for path in each}
    files = [path for path in files if path not in companions]
    pictures, skipped = open_pictures(files, progress, known=Known(conventions=project.originals.base.conventions))
    role = "added unlabelled" if unlabelled else "added"
    readable = (str(pictures.path(row)) for row in range(len(pictures)))
    entries = {path: PictureFile(path, stamp_of(path), role=role, decodes=True) for path in readable}
    present = project.originals.entries(project.record).values()
    refuse_overwritten([file for file in present if file.path in entries], progress)
    return Addition(tuple(with_digests(entries, progress).values()), skipped)


def picture_folder(project: Project) -> Path:
    """Return the folder for the project's pictures that have no file of their own, such as pasted ones.

    Inside a folder that the project reads it is hidden, or it would be taken for a class.
    """
    if (path := project.path) is None:
        return user_folder().resolve() / "pasted"
    hidden = any(path.is_relative_to(source.path) for source in project.record.sources)
    return path.with_name(f"{'.' * hidden}{path.stem} pictures")


def with_files(project: Project, files: Mapping[str, PictureFile]) -> Project:
    """Return the project with those entries in its catalogue, and their pictures after the others."""
    if not files:
        return project
    record = project.record.changed(Changes(files=files))
    originals = project.originals.with_files(list(files), record.files)
    return replace(project, record=record, samples=ProjectSamples.of(originals, record))


def unhashed(project: Project, everything: bool = True) -> dict[str, PictureFile]:
    """Return the entries that have no digest: those that the user has placed and, with `everything`, the others."""
    files, placed = project.record.files, project.edits.placed
    first = {key: file for key in placed if (file := files.get(key)) and not file.digest}
    return first | {key: file for key, file in (files.items() if everything else ()) if not file.digest}


def with_hashed(project: Project, files: Mapping[str, PictureFile]) -> Project:
    """Return the project with the digests of those entries, where nothing else about them has changed meanwhile."""
    known = project.record.files
    fitting = {key: file for key, file in files.items() if known.get(key) == file._replace(digest="")}
    return _noting_digests(project.changed(Changes(files=fitting)), fitting)


def with_readings(project: Project, readings: Mapping[int, Reading]) -> Project:
    """Return the project with what was learnt by decoding those of its pictures, where their files are as listed."""
    pictures, files, metadata = project.originals.pictures, {}, {}
    for row, reading in readings.items():
        entry = project.record.files.get(key := pictures.ids[row])
        if entry and entry.stamp == reading.stamp and entry.digest in ("", reading.digest):
            if not (entry.digest and entry.decodes):
                files[key] = entry._replace(digest=reading.digest, decodes=True)
            if reading.metadata and key not in project.record.metadata:
                metadata[key] = reading.metadata
    return _noting_digests(project.changed(Changes(files=files, metadata=metadata)), files)


def _noting_digests(project: Project, files: Mapping[str, PictureFile]) -> Project:
    rows, entries = project.originals.located(files.items())
    project.originals.pictures.learnt.update(zip(rows.tolist(), (each[1:3] for each in entries), strict=True))
    return project


def with_events(project: Project) -> Project:
    """Return the project with its events brought up to date with the metadata that it holds."""
    return replace(project, samples=ProjectSamples.of(project.originals.with_events(project.record), project.record))


def check_files(project: Project, progress: Progress = SILENT) -> None:
    """Raise `ChangedPictures` if any picture's file was overwritten after the project was opened."""
    files = project.originals.entries(project.record).values()
    folders = {os.path.dirname(file.path) for file in files}  # noqa: PTH120  # Much faster than Path.
    if outdated := sorted(filter(is_outdated, folders)):
        raise ChangedPictures(list(map(member_path, outdated)))
    refuse_overwritten(files, progress)


def keeping_withheld_labels(project: Project) -> Edits:
    """Return the edits with each label that is held back given to its file's new content, and the others confirmed."""
    edits, pairs = project.edits, project.samples.absences.withheld.items()

    def passed_on(entries: Mapping[str, _Value]) -> dict[str, _Value]:
        return {new: entries[old] for old, new in pairs if old in entries}

    marks = EditChanges(
        kept=dict.fromkeys(project.samples.absences.unconfirmed, True),
        groups=passed_on(edits.groups),
        guessed=passed_on(edits.guessed),
        advised=passed_on(edits.advised),
    )
    return project.placing(passed_on(edits.placed), edits.changed(marks))


def forgetting_absent(project: Project) -> Edits:
    """Return the edits without the missing pictures and without the labels that are held back."""
    missing, withheld, _ = project.samples.absences
    return project.edits.changed(EditChanges(placed=dict.fromkeys(missing) | dict.fromkeys(withheld, ABSENT)))
