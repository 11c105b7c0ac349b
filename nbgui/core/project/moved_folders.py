"""Giving an automatic project to data that has been renamed, moved or copied since it was last opened.

Data that is no longer at its place may only be unplugged. So its project is moved only where the new place holds the
very same files. A backup gets a copy, and the original keeps its own.
"""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.project.catalogue import digest_of, stamp_of
from nbgui.core.project.journal import Journal
from nbgui.core.project.record import Changes, DataSource, PictureFile, Record
from nbgui.core.project.runs import RUN_BLOB
from nbgui.core.project.sources import identified
from nbgui.core.project.store import PROJECT_SUFFIX, ProjectFile, automatic_folder

_FILES_TRIED = 20
_FORMER_PLACES = "former places"
"""The blob that lists where a project has been moved from. A snapshot of a drive looks like the very same files, so
data that turns up again at one of those places gets a copy of the project."""


def adopt_moved_project(path: str, origin: str) -> None:
    """If the data at `path` has an automatic project under another name, give `origin` that project or a copy."""
    found = []
    for other in map(ProjectFile, automatic_folder().glob(f"*{PROJECT_SUFFIX}")):
        with suppress(NbguiError, OSError):
            sources = other.facts().get("sources")
            if not sources or not Path(sources[0].path).is_absolute() or not (sources[0].unlabelled or origin == path):
                continue
            if (_has_left(sources[0].path, path) or path in _former_places(other)) and _is_at(other, sources[0], path):
                before = Record().changed(other.read()[0])
                after = _rebased(before, path)
                found.append((_same_files(before, after), other.path.stat().st_mtime_ns, other, before, after))
    if found:
        with suppress(NbguiError, OSError):
            transfer_project(*max(found, key=lambda each: each[:2])[2:], origin)


def transfer_project(file: ProjectFile, before: Record, after: Record, origin: str) -> bool:
    """Make `after` the automatic project of `origin`, unless that has one; and return whether it was done.

    `before` is what `file` holds, and `after` is the same record with the data at its new place.
    """
    target, old = ProjectFile.automatic(origin), before.sources[0].path
    if target.path.exists():
        return False
    moves = _has_left(old, after.sources[0].path) and _same_files(before, after)
    blobs = {
        **(Journal.read(file).blobs(target) if moves else {}),
        RUN_BLOB: file.read_blob(RUN_BLOB),
        _FORMER_PLACES: moves and json.dumps([*_former_places(file), old]).encode(),
    }
    target.create(replace(after, name=""), {name: content for name, content in blobs.items() if content})
    if moves:
        with suppress(OSError):
            file.path.unlink()
    return True


def _has_left(old: str, new: str) -> bool:
    """Return whether there is nothing at the old path, or only a link to the new one."""
    return not Path(old).exists() or (old != new and Path(old).resolve() == Path(new))


def _former_places(file: ProjectFile) -> list[str]:
    with suppress(ValueError):
        return json.loads(file.read_blob(_FORMER_PLACES) or "[]")
    return []


def _is_at(project: ProjectFile, source: DataSource, path: str) -> bool:
    """Return whether `path` holds the source's content or, for a folder, most of a sample of its pictures."""
    if source.digest:
        return stamp_of(path)[:1] == source.stamp[:1] and identified(DataSource(path)).digest == source.digest

    def is_there(file: PictureFile) -> bool:
        stamp = stamp_of(there := _moved(file.path, source.path, path))
        if stamp[:3] == file.stamp[:3]:
            return True
        return stamp[:1] == file.stamp[:1] and bool(file.digest) and digest_of(there, stamp) == file.digest

    files = (each for each in project.read(kind="files")[0].files.values() if isinstance(each, PictureFile))
    inside = (each for each in files if not each.successor and Path(each.path).is_relative_to(source.path))
    found = list(map(is_there, islice(inside, _FILES_TRIED)))
    return 2 * sum(found) > len(found)


def _rebased(record: Record, path: str) -> Record:
    first, *others = record.sources
    files = {key: file._replace(path=_moved(file.path, first.path, path)) for key, file in record.files.items()}
    return record.changed(Changes(files=files, facts={"sources": (replace(first, path=path), *others)}))


def _moved(path: str, old: str, new: str) -> str:
    return new + path.removeprefix(old) if path.startswith((f"{old}/", f"{old}\\")) else path


def _same_files(before: Record, after: Record) -> bool:
    """Return whether the data at its new place has the sizes, times and file numbers that it had at the old."""
    if before.sources[0].digest:
        return stamp_of(after.sources[0].path)[:3] == before.sources[0].stamp[:3]
    moved = ((file, after.files[key].path) for key, file in before.files.items() if after.files[key].path != file.path)
    same = [stamp_of(path)[:3] == file.stamp[:3] for file, path in islice(moved, _FILES_TRIED)]
    return 2 * sum(same) > len(same)
