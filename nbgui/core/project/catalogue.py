"""Knowing picture files by path and by content, so that a renamed or moved file is still the same sample."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.project.record import PictureFile


def stamp_of(path: str) -> tuple[int, ...]:
    """Empty where there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116  # Making a Path would double the time.
    except (OSError, ValueError):
        return ()
    return (status.st_size, status.st_mtime_ns, status.st_ino) if stat.S_ISREG(status.st_mode) else ()


def digest_of(path: str) -> str:
    """Empty where the file cannot be read."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def with_digests(files: Mapping[str, PictureFile], progress: Progress = SILENT) -> dict[str, PictureFile]:
    """Those of the entries whose files are unchanged and readable, with their digests."""
    done = {}
    for number, (key, file) in enumerate(files.items()):
        progress.step(tr("Reading pictures"), number, len(files))
        if stamp_of(file.path) == file.stamp and (digest := digest_of(file.path)):
            done[key] = file._replace(digest=digest)
    return done


def unused_key(wish: str, *taken: Collection[str]) -> str:
    key, number = wish, 1
    while any(key in each for each in taken):
        number += 1
        key = f"{wish} ({number})"
    return key


@dataclass
class Matching:
    """Which entry of the catalogue each file is."""

    known: dict[str, PictureFile] = field(default_factory=dict)
    """Sample key → the file as it is now."""
    new: list[PictureFile] = field(default_factory=list)


def match(entries: Mapping[str, PictureFile], files: Sequence[PictureFile], progress: Progress = SILENT) -> Matching:
    """Pair files with entries: by stamp, then by content, and last by path alone, as changed.

    A file is read only where the first test fails and some entry is left that it could be.
    """
    keys_by_path = {entry.path: key for key, entry in entries.items()}
    matching, rest = Matching(), []
    for file in files:
        key = keys_by_path.get(file.path)
        if key is not None and (entry := entries[key]).stamp == file.stamp:
            matching.known[key] = _as_seen(entry, file)
        else:
            rest.append(file)
    left = {key: entry for key, entry in entries.items() if key not in matching.known}
    rest = _pair(left, rest, matching, lambda file: file.stamp if any(file.stamp[2:]) else file, None)
    sizes = {entry.stamp[:1] for entry in left.values() if entry.digest}
    for number, file in enumerate(rest):
        progress.step(tr("Recognising pictures"), number, len(rest))
        if file.stamp[:1] in sizes:
            rest[number] = file._replace(digest=digest_of(file.path))
    for marks, by_digest in _TESTS:
        rest = _pair(left, rest, matching, marks, by_digest)
    matching.new = rest
    return matching


def _pair(
    entries: dict[str, PictureFile],
    files: list[PictureFile],
    matching: Matching,
    marks: Callable[[PictureFile], object],
    by_digest: bool | None,
) -> list[PictureFile]:
    """Move each of `entries` that has the marks of a file into `matching`, and return the files that are left."""
    waiting: defaultdict[object, list[str]] = defaultdict(list)
    for key, entry in reversed(entries.items()):
        if by_digest in (None, bool(entry.digest)):
            waiting[marks(entry)].append(key)
    unpaired = []
    for file in files:
        if waiting and (keys := waiting.get(marks(file))):
            key = keys.pop()
            matching.known[key] = _as_seen(entries.pop(key), file)
        else:
            unpaired.append(file)
    return unpaired


_TESTS: tuple[tuple[Callable[[PictureFile], object], bool | None], ...] = (
    (lambda file: (file.digest, file.path), True),
    (lambda file: (file.digest, Path(file.path).parts[-2:]), True),
    (lambda file: (file.digest, Path(file.path).name), True),
    (lambda file: file.digest, True),
    (lambda file: file.path, None),
    (lambda file: (file.stamp[:1], Path(file.path).name), False),
)
"""What a file must share with an entry, surest first; and whether the test is for entries with a digest or without."""


def _as_seen(entry: PictureFile, file: PictureFile) -> PictureFile:
    """The entry brought up to date. A file that has left its class folder keeps the class."""
    same = entry.stamp == file.stamp or bool(entry.digest and entry.digest == file.digest)
    changed = not same and bool(entry.digest or (entry.stamp and entry.stamp[:1] != file.stamp[:1]))
    source = entry if file.label is None else file
    return PictureFile(
        file.path,
        file.stamp,
        entry.digest if same else file.digest,
        source.label,
        source.role,
        file.decodes or (same and entry.decodes),
        same and entry.broken,
        entry.versions + changed,
        entry.changed or changed,
    )
