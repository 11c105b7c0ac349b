"""The catalogue of picture files, which identifies each by its content, so that a label never passes to another.

A sample key stands for one content for ever. A file's digest is its SHA-256, and its stamp is a few numbers from
`os.stat`. The stamp spares reading the file only where it cannot be mistaken.
"""

import hashlib
import os
import stat
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import legible, listed
from nbgui.core.project.record import PictureFile, Stamp

_CLOCK_TICK_NS = 10_000_000
"""The coarsest step of the clock with which a kernel marks files."""
_HASHED_AT_ONCE = 32 * 2**20
"""How many bytes of newly labelled files are hashed before the labels are stored. The others follow shortly."""

_MatchKey = Callable[[PictureFile], Hashable]


class ChangedPictures(NbguiError):
    """Raised when files have been overwritten since the project was opened, so that it must be opened again."""

    def __init__(self, paths: Sequence[str]) -> None:
        text = tr(
            "That was not done, because pictures have changed since they were opened: {names}. Please try again.",
            names=file_names(paths),
        )
        super().__init__(text)


def stamp_of(path: str) -> Stamp:
    """Return the file's size, `mtime`, file number and `ctime`, or nothing where there is no such file.

    Programs can restore the first three, but not `ctime`. It is given as 0 where it proves nothing: on Windows, where
    it is the time of creation, and on drives that round it.
    """
    try:
        status = os.stat(path)  # noqa: PTH116  # Making a Path would double the time.
    except (OSError, ValueError):
        return ()
    ctime = status.st_ctime_ns if os.name != "nt" and status.st_ctime_ns % _CLOCK_TICK_NS else 0
    return (status.st_size, status.st_mtime_ns, status.st_ino, ctime) if stat.S_ISREG(status.st_mode) else ()


def settled_stamp(path: str) -> Stamp:
    """Return the stamp of a file that is about to be read, once any further write would change it."""
    _let_the_clock_tick(stamp := stamp_of(path))
    return stamp


def _let_the_clock_tick(stamp: Stamp) -> None:
    if is_conclusive(stamp) and abs(time.time_ns() - stamp[3]) < 2 * _CLOCK_TICK_NS:
        time.sleep(2 * _CLOCK_TICK_NS / 1e9)  # Another write within the same tick would leave the stamp as it is.


def digest_of(path: str, stamp: Stamp) -> str:
    """Return the file's SHA-256, or "" where it cannot be read or no longer has that stamp."""
    _let_the_clock_tick(stamp)
    try:
        with Path(path).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
    return digest if stamp_of(path) == stamp else ""


def with_digests(files: Mapping[str, PictureFile], progress: Progress = SILENT) -> dict[str, PictureFile]:
    """Return those of the entries whose files are unchanged and readable, with their digests."""
    done = {}
    for number, (key, file) in enumerate(files.items()):
        progress.step(tr("Reading pictures"), number, len(files))
        if digest := digest_of(file.path, file.stamp):
            done[key] = file._replace(digest=digest)
    return done


def is_overwritten(file: PictureFile) -> bool:
    """Return whether there is a file at the entry's path that may hold another content."""
    stamp = stamp_of(file.path)
    return stamp not in ((), file.stamp) and not (file.digest and digest_of(file.path, stamp) == file.digest)


def refuse_overwritten(files: Collection[PictureFile], progress: Progress = SILENT) -> None:
    """Raise `ChangedPictures` if any of the entries' files has been overwritten."""
    changed = []
    for file in files:
        progress.check()
        changed += [file.path] * is_overwritten(file)
    if changed:
        raise ChangedPictures(changed)


def verified(files: Mapping[str, PictureFile]) -> dict[str, PictureFile]:
    """Check entries that are about to get a label, and return those that lacked a digest, with it.

    Raises `ChangedPictures` if any was overwritten, for the user may have seen either content.
    """
    refuse_overwritten(files.values())
    unread = {key: file for key, file in files.items() if not file.digest}
    sizes = accumulate(sum(file.stamp[:1]) for file in unread.values())
    return with_digests(dict(islice(unread.items(), max(1, sum(size <= _HASHED_AT_ONCE for size in sizes)))))


def file_names(paths: Sequence[str]) -> str:
    """Return the names of the first few files, for a message."""
    return listed([legible(os.path.basename(path)) for path in paths], most=3)  # noqa: PTH119  # Much faster than Path.


def new_key(preferred: str, file: PictureFile, *taken: Collection[str], marked: bool = True) -> str:
    """Return an unused sample key.

    A `marked` key ends in a hash of the file's stamp. Two programs that find the same new file then agree on its key,
    and two that find different files under one name do not.
    """
    if marked:
        preferred += " @" + hashlib.sha256(repr(file.stamp).encode()).hexdigest()[:8]
    key, number = preferred, 1
    while any(key in each for each in taken):
        number += 1
        key = f"{preferred} ({number})"
    return key


def successors(catalogue: Mapping[str, PictureFile], key: str) -> list[str]:
    """Return the keys of the contents that have overwritten that entry's file, earliest first."""
    chain = [key]
    while (following := catalogue[chain[-1]].successor) in catalogue and following not in chain:
        chain.append(following)
    return chain[1:]


@dataclass
class Matching:
    """The result of `match`: the files that the catalogue knows already, and the new ones."""

    known: dict[str, PictureFile] = field(default_factory=dict)
    """Sample key → the file as it is now."""
    new: list[PictureFile] = field(default_factory=list)


def match(
    entries: Mapping[str, PictureFile],
    files: Sequence[PictureFile],
    placed: Mapping[str, str | None],
    progress: Progress = SILENT,
    settled: Iterable[PictureFile] = (),
) -> Matching:
    """Match files to the catalogue's entries: by stamp where that is proof, then by content, then by size and path.

    A file is read only where its stamp does not settle it and some entry of its size is left. `placed` is
    `Edits.judged`: an entry that the user has placed is never paired on a guess. `settled` are the entries that
    were left out of `entries` because their files are unchanged.
    """

    def rank(key: str) -> tuple[int, bool]:
        """Return the sort key that puts labelled entries first and removed ones last, for copies of one content."""
        return 1 if key not in placed else 0 if placed[key] else 2, bool(entries[key].successor)

    left = {key: entries[key] for key in sorted(entries, key=rank)}
    matching = Matching(new=list(files))
    alike = Counter(entry.stamp[:2] for entry in chain(left.values(), settled if files and left else ()))

    def pair(match_key: _MatchKey, eligible: Callable[[str, PictureFile], object]) -> None:
        if matching.new:
            _pair(left, matching, match_key, [key for key, entry in left.items() if eligible(key, entry)])

    def is_unique(entry: PictureFile) -> bool:
        """Return whether no other entry has the same size and `mtime`, which the files of one archive may share."""
        return alike[entry.stamp[:2]] == 1

    pair(lambda file: (file.path, file.stamp), lambda _, entry: is_conclusive(entry.stamp) or is_unique(entry))
    pair(lambda file: file.stamp, lambda _, entry: is_conclusive(entry.stamp))
    _read_candidates(left, matching, progress)
    for match_key in _BY_CONTENT:
        pair(match_key, lambda _, entry: entry.digest)

    # What follows is for entries whose digests had not been computed when their files moved or changed.
    left = {key: entry for key, entry in left.items() if not entry.digest}
    occupied = {file.path for file in matching.new}

    def may_be_renamed(_: str, entry: PictureFile) -> bool:
        return any(entry.stamp[2:3]) and is_unique(entry) and entry.path not in occupied

    pair(lambda file: file.stamp[:3], may_be_renamed)
    pair(lambda file: (file.path, file.stamp[:3]), lambda _, entry: len(entry.stamp) == 3)  # From project version 1.
    pair(lambda file: file.path, lambda _, entry: not entry.stamp and not entry.successor)  # From an edits file.
    pair(lambda file: (file.stamp[:1], file.path), lambda key, _: key not in placed)
    pair(lambda file: (file.stamp[:1], Path(file.path).parts[-2:]), lambda key, _: key not in placed)
    pair(lambda file: (file.stamp[:1], Path(file.path).name), lambda key, entry: key not in placed and not entry.label)
    return matching


_BY_CONTENT: tuple[_MatchKey, ...] = (
    lambda file: (file.digest, file.path),
    lambda file: (file.digest, Path(file.path).parts[-2:]),
    lambda file: (file.digest, Path(file.path).name),
    lambda file: file.digest,
)
"""The keys for matching by content, strictest first, so that each copy goes to the entry with the closest path."""


def is_conclusive(stamp: Stamp) -> bool:
    """Return whether a file that still has this stamp is sure to be unchanged."""
    return len(stamp) == 4 and stamp[3] != 0


def _read_candidates(entries: Mapping[str, PictureFile], matching: Matching, progress: Progress) -> None:
    """Give a digest to each unpaired file that has the size of an entry.

    A file that cannot be read at an entry's path is dropped, so that the entry counts as missing and not as changed.
    """
    sizes = {entry.stamp[:1] for entry in entries.values() if entry.digest}
    paths = {entry.path for entry in entries.values() if entry.digest}
    files, matching.new = matching.new, []
    for number, file in enumerate(files):
        if file.stamp[:1] in sizes and not file.digest:
            progress.step(tr("Recognising pictures"), number, len(files))
            file = file._replace(digest=digest_of(file.path, file.stamp))
            if not file.digest and file.path in paths:
                continue
        matching.new.append(file)


def _pair(entries: dict[str, PictureFile], matching: Matching, match_key: _MatchKey, keys: Sequence[str]) -> None:
    """Move those entries whose match key equals that of an unpaired file into `matching.known`."""
    if not keys:
        return
    waiting: defaultdict[Hashable, list[str]] = defaultdict(list)
    for key in reversed(keys):
        waiting[match_key(entries[key])].append(key)
    files, matching.new = matching.new, []
    for file in files:
        if candidates := waiting.get(match_key(file)):
            key = candidates.pop()
            matching.known[key] = _as_seen(entries.pop(key), file)
        else:
            matching.new.append(file)


def _as_seen(entry: PictureFile, file: PictureFile) -> PictureFile:
    """Return the entry with the file's present path and stamp. A file that left its class folder keeps the class."""
    same = bool(entry.digest) or entry.stamp == file.stamp[: max(3, len(entry.stamp))]
    source = entry if file.label is None else file
    decodes, broken = file.decodes or (same and entry.decodes), same and entry.broken
    return PictureFile(file.path, file.stamp, entry.digest or file.digest, source.label, source.role, decodes, broken)
