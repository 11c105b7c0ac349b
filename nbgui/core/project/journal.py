"""The journal of sorted files, which a project keeps so that a sort can be resumed, brought up to date and undone.

A sort's steps are stored before the first is taken. No step needs a mark once it is done, for the files show that.
`docs/stored-files.md` describes the format.
"""

import base64
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.companions import SIDECAR_SUFFIXES
from nbgui.core.project.catalogue import digest_of, stamp_of
from nbgui.core.project.encoding import relative_path
from nbgui.core.project.record import Changes, Record
from nbgui.core.project.store import ProjectFile

Action = Literal["folder", "copy", "link", "move", "remove", "write"]

JOURNAL_VERSION = 1
_FINISHED, _PENDING = "journal", "pending sort"
_LARGEST = 2**31


class Step(NamedTuple):
    """One change to one file. Paths are absolute."""

    action: Action
    source: str
    """The file that is copied, linked or moved; for a removal, its twin that stays; for a sidecar, its picture.

    It is empty for a folder, and for a picture from an array.
    """
    target: str
    root: str = ""
    """The folder that is being sorted into."""
    key: str = ""
    """The sample key of the photo that the file belongs to."""
    is_picture: bool = False
    """Whether the file is that photo's picture, and not a companion."""
    digest: str = ""
    """The SHA-256 of what the target gets, where that is a sidecar or has no file of its own."""
    before: bytes | None = None
    """The target's earlier content, compressed, where no other file holds it."""
    existed: bool = False
    """Whether the target was already there, with the source's content."""


Sort = tuple[Step, ...]


@dataclass(frozen=True)
class Journal:
    """The sorts that have not been undone, earliest first."""

    finished: tuple[Sort, ...] = ()
    pending: Sort = ()
    """The steps of a sort that is under way, was interrupted, or is being undone."""

    @classmethod
    def read(cls, file: ProjectFile | None) -> "Journal":
        return cls(_read(file, _FINISHED), read_pending(file))

    def write(self, file: ProjectFile) -> None:
        file.write_blobs(dict.fromkeys((_FINISHED, _PENDING)) | self.blobs(file))

    def blobs(self, file: ProjectFile) -> dict[str, bytes]:
        """Return the journal as that file stores it."""
        parts = {_FINISHED: self.finished, _PENDING: (self.pending,) if self.pending else ()}
        return {name: _encoded(sorts, file) for name, sorts in parts.items() if sorts}

    @property
    def steps(self) -> Iterable[Step]:
        return chain(*self.finished, self.pending)

    def settled(self) -> "Journal":
        """Return the journal without the pending copies and removals that were never made."""

        def was_taken(step: Step) -> bool:
            is_there = bool(stamp_of(step.target))
            if step.action not in ("copy", "link"):
                return step.action != "remove" or not is_there
            if step.before is None:
                return is_there
            return not is_there or Path(step.target).read_bytes() != zlib.decompress(step.before)

        return Journal(self.finished, tuple(filter(was_taken, self.pending)))

    def origins(self) -> dict[str, str]:
        """Return sample key → where the picture was before it was first moved, for those that have been."""
        return {step.key: step.source for step in reversed([*self.steps]) if step.action == "move" and step.is_picture}

    def copies(self) -> dict[str, Step]:
        """Return path → the step that made it, for the copies and links that nbgui has made and not removed."""
        made = {}
        pending = (step for step in self.pending if step.action != "move" or not os.path.lexists(step.source))
        for step in chain(*self.finished, pending):
            if step.action in ("copy", "link"):
                made[step.target] = step
            elif step.action in ("move", "remove"):
                made.pop(step.target, None)
        return made


def read_pending(file: ProjectFile | None) -> Sort:
    return tuple(chain(*_read(file, _PENDING)))


def following(record: Record, steps: Iterable[Step], restamp: bool = False) -> Changes:
    """Return the changes that put each picture that the steps concern at the earliest of its places that holds it.

    With `restamp`, a file that has kept its size and time is trusted to be unchanged, and need not be read again.
    """
    places = defaultdict[str, list[str]](list)
    for step in steps:
        if step.is_picture and step.action in ("move", "link") and step.key in record.files:
            places[step.key] += [step.source, step.target] if step.action == "move" else [step.source]
    files = {}
    for key, paths in places.items():
        entry = record.files[key]
        found = {path: stamp for path in paths if (stamp := stamp_of(path))[:1] == entry.stamp[:1]}
        if len(found) > 1:
            found = {path: stamp for path, stamp in found.items() if digest_of(path, stamp) == entry.digest}
        if found and (entry.path in paths or not stamp_of(entry.path)):
            path, stamp = next(iter(found.items()))
            trusted = restamp and stamp[:2] == entry.stamp[:2]
            files[key] = entry._replace(path=path, stamp=stamp if trusted else entry.stamp)
    return Changes(files={key: entry for key, entry in files.items() if entry != record.files[key]})


def _encoded(sorts: tuple[Sort, ...], file: ProjectFile) -> bytes:
    relative = cache(lambda folder: folder if file.is_automatic else relative_path(folder, file.path.parent))

    def stored(path: str) -> str:
        folder, name = os.path.split(path)
        return path and f"{relative(folder)}/{name}"

    def row(step: Step) -> list[Any]:
        before = None if step.before is None else base64.b64encode(step.before).decode()
        return [step.action, *map(stored, step[1:4]), *step[4:7], before, step.existed]

    document = {"version": JOURNAL_VERSION, "sorts": [list(map(row, sort)) for sort in sorts]}
    return zlib.compress(json.dumps(document).encode())


def _read(file: ProjectFile | None, name: str) -> tuple[Sort, ...]:
    if file is None or not file.path.is_file() or not (content := file.read_blob(name)):
        return ()

    def step(row: list[Any]) -> Step:
        action, source, target, root, key, is_picture, digest, before, existed = row
        paths = (each and os.path.normpath(os.path.join(file.path.parent, each)) for each in (source, target, root))  # noqa: PTH118
        source, target, root = paths
        before = None if before is None else base64.b64decode(before)
        read = Step(action, source, target, root, str(key), bool(is_picture), str(digest), before, bool(existed))
        if not _is_plausible(read):
            raise ValueError(action)
        return read

    try:
        document = json.loads(zlib.decompressobj().decompress(content, _LARGEST))
        if document["version"] > JOURNAL_VERSION:
            raise NbguiError(tr("{name} was saved by a newer nbgui: upgrade to open it.", name=file.path.name))
        return tuple(tuple(map(step, sort)) for sort in document["sorts"])
    except (zlib.error, ValueError, TypeError, LookupError, RecursionError) as error:
        raise NbguiError(tr("The journal of sorted files in {name} is damaged.", name=file.path.name)) from error


def _is_plausible(step: Step) -> bool:
    """Return whether nbgui could have planned the step. A project may come from anyone, and undoing writes files."""
    source, target = (Path(each) for each in (step.source, step.target))
    if step.action not in get_args(Action) or not step.target or "\0" in step.source + step.target:
        return False
    if step.before is not None and target.suffix.lower() not in {*SIDECAR_SUFFIXES, ".png"}:
        return False
    return step.action != "move" or source.suffix.lower() == target.suffix.lower()
