"""Finding a project's pictures, or its data file, after they have been moved."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.archives import member_path
from nbgui.core.io.folders import walk_pictures
from nbgui.core.io.loading import SAMPLES
from nbgui.core.project.catalogue import match, stamp_of, successors
from nbgui.core.project.moved_folders import transfer_project
from nbgui.core.project.opening import PILE, locate_project
from nbgui.core.project.record import Changes, DataSource, PictureFile, Record
from nbgui.core.project.sources import identified


def relink_project(origin: str, folder: Path, progress: Progress = SILENT) -> str:
    """Search the folder for the missing pictures and sources, store where they are, and return the project's origin.

    An automatic project goes by the place of its data, so that text changes when the data has moved.
    """
    if not folder.is_dir():
        raise NbguiError(tr("There is no folder called {folder}.", folder=folder))
    origin, file = locate_project(origin, progress=progress)
    file = file.identified()
    before = Record().changed(file.read()[0])
    after = _relinked(before, folder.resolve(), progress)
    moved = PILE * origin.startswith(PILE) + after.sources[0].path if after.sources else origin
    if file.is_automatic and after.sources[:1] != before.sources[:1] and transfer_project(file, before, after, moved):
        return moved
    if changes := after.changes_since(before):
        file.write(changes)
    return origin


def _relinked(record: Record, folder: Path, progress: Progress) -> Record:
    entries, has_label = record.files, record.edits.has_label
    path_counts = Counter(file.path for _, file in entries.items() if not file.successor)

    def is_missing(key: str, file: PictureFile) -> bool:
        if file.successor:
            return has_label(key) and bool(later := successors(entries, key)) and not any(map(has_label, later))
        if stamp := stamp_of(file.path):
            return path_counts[file.path] > 1 and stamp != file.stamp  # Another picture has been moved to its path.
        return member_path(file.path) == file.path  # A picture from a zip that exists only awaits unpacking.

    missing = {key: file for key, file in entries.items() if is_missing(key, file)}
    taken = {file.path for _, file in record.files.items()}
    paths = (str(path) for path in walk_pictures(folder, progress) if str(path) not in taken) if missing else ()
    files = [PictureFile(path, stamp) for path in paths if (stamp := stamp_of(path))]
    found = match(missing, files, record.edits.judged, progress).known
    moves = {missing[key].path: file.path for key, file in found.items()}
    sources = tuple(_moved(source, folder, moves, progress) for source in record.sources)
    options = record.options
    if options.test not in (None, "none", *SAMPLES):
        options = replace(options, test=_moved(DataSource(str(options.test)), folder, moves, progress).path)
    return record.changed(Changes(files=found, facts={"sources": sources, "options": options}))


def _moved(source: DataSource, folder: Path, moves: Mapping[str, str], progress: Progress) -> DataSource:
    """Return a missing source at its new path, if that is found under the folder.

    A folder of pictures goes where most of its pictures have gone; a data file is looked for by its content.
    """
    old = Path(source.path)
    if source.path in SAMPLES or old.exists():
        return source
    tails = (
        (before.removeprefix(source.path), now) for before, now in moves.items() if Path(before).is_relative_to(old)
    )
    if roots := Counter(now.removesuffix(tail) for tail, now in tails if now.endswith(tail)):
        root, count = roots.most_common(1)[0]
        return replace(source, path=root) if 2 * count > roots.total() and Path(root).is_relative_to(folder) else source
    for parent, _, names in os.walk(folder):
        progress.step(tr("Looking for the data"))
        for path in (str(Path(parent, name)) for name in names):
            if Path(path).name == old.name or (source.stamp and stamp_of(path)[:1] == source.stamp[:1]):
                with suppress(NbguiError):
                    candidate = replace(source, path=path)
                    if not source.digest or identified(replace(candidate, stamp=())).digest == source.digest:
                        return candidate
    return source
