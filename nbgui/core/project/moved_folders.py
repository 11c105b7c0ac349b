"""Finding the automatic project of a folder that has been renamed or moved since it was last opened."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.project.catalogue import digest_of, stamp_of
from nbgui.core.project.record import FACTS, DataSource, PictureFile
from nbgui.core.project.sources import identified
from nbgui.core.project.store import PROJECT_SUFFIX, ProjectFile, automatic_folder

_FILES_TRIED = 20


def adopt_moved_project(path: str, origin: str) -> None:
    """If the data at `path` has an automatic project under an earlier name, make that the project of `origin`."""
    for other in map(ProjectFile, sorted(automatic_folder().glob(f"*{PROJECT_SUFFIX}"))):
        with suppress(NbguiError, OSError):
            sources = other.read(kind=FACTS)[0].get(FACTS, {}).get("sources")
            if sources and (sources[0].unlabelled or origin == path) and _has_moved(other, sources[0], path):
                other.write({FACTS: {"sources": (replace(sources[0], path=path), *sources[1:])}})
                follow_data(other, origin)
                return


def follow_data(file: ProjectFile, origin: str) -> bool:
    """Make an automatic project that of `origin`, unless that has one of its own; and say whether it now is."""
    target = ProjectFile.automatic(origin)
    with suppress(OSError):
        if not target.path.exists():
            file.path.rename(target.path)
            target.write({FACTS: {"name": ""}})
            return True
    return target == file


def _has_moved(project: ProjectFile, source: DataSource, path: str) -> bool:
    old = Path(source.path)
    if not old.is_absolute() or old.exists():
        return False
    if not source.holds_files:
        return stamp_of(path)[:1] == source.stamp[:1] and identified(DataSource(path)).digest == source.digest
    files = project.read(kind="files")[0].get("files", {}).values()
    inside = (each for each in files if isinstance(each, PictureFile) and Path(each.path).is_relative_to(old))
    found = [_is_at(each, str(Path(path, Path(each.path).relative_to(old)))) for each in islice(inside, _FILES_TRIED)]
    return 2 * sum(found) > len(found)


def _is_at(file: PictureFile, path: str) -> bool:
    stamp = stamp_of(path)
    return stamp == file.stamp or (stamp[:1] == file.stamp[:1] and bool(file.digest) and digest_of(path) == file.digest)
