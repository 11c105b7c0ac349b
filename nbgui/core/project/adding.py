"""Bringing picture files from elsewhere into a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped
from nbgui.core.io import pasted
from nbgui.core.io.file_pictures import Known, open_pictures
from nbgui.core.io.folders import find_pictures
from nbgui.core.project.catalogue import stamp_of, unused_key
from nbgui.core.project.project import Project
from nbgui.core.project.record import PictureFile


@dataclass(frozen=True, eq=False)
class Addition:
    """Picture files that have been found readable."""

    files: tuple[PictureFile, ...]
    skipped: tuple[Skipped, ...]

    def into(self, project: Project) -> tuple[Project, tuple[str, ...]]:
        """The project with those files in its catalogue, and their sample keys. They count once they are placed."""
        catalogue = project.record.files
        new: dict[str, PictureFile] = {}
        keys = {file.path: key for key, file in catalogue.items()}
        for file in self.files:
            if file.path not in keys:
                keys[file.path] = unused_key("/".join(["added", *Path(file.path).parts[-2:]]), catalogue, new)
            if keys[file.path] not in project.overlay.rows_by_id:
                new[keys[file.path]] = catalogue.get(keys[file.path], file)
        return project.with_files(new), tuple(keys[file.path] for file in self.files)


def prepare_addition(
    project: Project, paths: Sequence[Path], progress: Progress = SILENT, unlabelled: bool = False
) -> Addition:
    """Check the files, and the pictures under the folders. A pasted picture is copied to the project's own folder."""
    found = (pasted.keep(path, project.picture_folder) for path in find_pictures(paths, progress))
    files = list(dict.fromkeys(path.parent.resolve() / path.name for path in found))
    pictures, skipped = open_pictures(files, progress, known=Known(conventions=project.overlay.base.conventions))
    role, readable = (
        "added unlabelled" if unlabelled else "added",
        (str(pictures.path(row)) for row in range(len(pictures))),
    )
    return Addition(tuple(PictureFile(path, stamp_of(path), role=role, decodes=True) for path in readable), skipped)
