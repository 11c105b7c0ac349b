"""Bringing picture files from elsewhere into a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped
from nbgui.core.io import pasted
from nbgui.core.io.file_pictures import Known, open_pictures
from nbgui.core.io.folders import find_pictures
from nbgui.core.project.catalogue import match, new_key, refuse_overwritten, stamp_of, with_digests
from nbgui.core.project.project import Project
from nbgui.core.project.record import PictureFile


@dataclass(frozen=True, eq=False)
class Addition:
    """Picture files that have been found readable."""

    files: tuple[PictureFile, ...]
    skipped: tuple[Skipped, ...]

    def into(self, project: Project) -> tuple[Project, tuple[str, ...]]:
        """The project with those files in its catalogue, and their sample keys. They count once they are placed."""
        catalogue, overlay = project.record.files, project.overlay
        keys = {catalogue[key].path: key for key in overlay.rows_by_id if key in catalogue}
        others = [file for file in self.files if file.path not in keys]
        matching = match({key: catalogue[key] for key in overlay.absent}, others, project.edits.placed)
        entries = matching.known
        for file in matching.new:
            entries[new_key("/".join(["added", *Path(file.path).parts[-2:]]), file, catalogue, entries)] = file
        keys |= {file.path: key for key, file in entries.items()}
        return project.with_files(entries), tuple(keys[file.path] for file in self.files)


def prepare_addition(
    project: Project, paths: Sequence[Path], progress: Progress = SILENT, unlabelled: bool = False
) -> Addition:
    """Check the files, and the pictures under the folders. A pasted picture is copied to the project's own folder."""
    found = (pasted.keep(path, project.picture_folder) for path in find_pictures(paths, progress))
    files = list(dict.fromkeys(path.parent.resolve() / path.name for path in found))
    pictures, skipped = open_pictures(files, progress, known=Known(conventions=project.overlay.base.conventions))
    role = "added unlabelled" if unlabelled else "added"
    readable = (str(pictures.path(row)) for row in range(len(pictures)))
    entries = {path: PictureFile(path, stamp_of(path), role=role, decodes=True) for path in readable}
    present = (file for key, file in project.record.files.items() if key in project.overlay.rows_by_id)
    refuse_overwritten([file for file in present if file.path in entries], progress)
    return Addition(tuple(with_digests(entries, progress).values()), skipped)
