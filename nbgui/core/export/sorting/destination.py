"""Planning where each photo's files go in the destination, and which earlier copies leave it."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from nbgui.core.base.language import tr
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.sorting.names import numbered, unnumbered
from nbgui.core.export.sorting.photos import Member, Photo, file_digest
from nbgui.core.export.sorting.steps import are_separate
from nbgui.core.io.companions import COMPANION_SUFFIXES, compared
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.journal import Journal, Step

How = Literal["copy", "link", "move"]
_State = Literal["free", "in place", "identical", "outdated", "edited", "taken"]
"""What lies where one of a photo's files would go. "outdated" and "edited" are said of nbgui's own copy of it."""


class Placement(NamedTuple):
    """Where one file of a photo will be, and the step that puts it there unless it is there already."""

    member: Member
    target: str
    step: Step | None


class Destination:
    """The folder that is sorted into, as it is on the disk and as the plan so far would leave it."""

    def __init__(self, root: str, journal: Journal, photos: Sequence[Photo]) -> None:
        self._root = root
        self._copies = {path: step for path, step in journal.settled().copies().items() if step.root == root}
        self._earlier: defaultdict[str, list[Path]] = defaultdict(list)
        for step in journal.steps:
            if step.is_picture and step.root == root and step.action != "remove":
                self._earlier[step.key].append(Path(step.target))
        self._photos = {photo.key: photo for photo in photos}
        self._originals = {member.path for photo in photos for member in photo.members}
        self._listed: set[Path] = set()
        self._present: dict[str, str] = {}
        self._planned: dict[str, Member] = {}
        self._suffixes: defaultdict[str, set[str]] = defaultdict(set)
        self._numbers: dict[tuple[str, str], int] = {}
        self._unhashed: defaultdict[tuple, list[tuple[Member, str]]] = defaultdict(list)
        self._stems: dict[tuple, str] = {}
        self._moves: dict[str, str] = {}
        self._digest = cache(file_digest)
        self.claimed: set[str] = set()
        """The files that are the photos' own after the sort."""
        self.conflicts: list[Skipped] = []

    def place(self, photo: Photo, folder: Path, how: How) -> list[Placement]:
        """Give all the photo's files one stem in that folder: the one that they have there already, if any."""
        self._list(folder)
        for stem in self._candidate_stems(photo, folder):
            targets = [self._spelt(str(folder / (stem + member.tail))) for member in photo.members]
            states = [self._state(photo, *pair, how) for pair in zip(photo.members, targets, strict=True)]
            made = self._copies.get(targets[-1])
            if targets[-1] == photo.picture.path or (states[-1] == "identical" and made and made.key == photo.key):
                # The picture keeps its name, and with it whatever the user has put beside it.
                states = ["edited" if state == "taken" else state for state in states]
            if "taken" not in states:
                break
        return [self._claim(photo, *each, how) for each in zip(photo.members, targets, states, strict=True)]

    def leave(self, photo: Photo) -> list[Placement]:
        """Let the photo's files stay where they are in the destination."""
        self.claimed.update(member.path for member in photo.members)
        return [Placement(member, member.path, None) for member in photo.members]

    def was_moved_here(self, photo: Photo) -> bool:
        return Path(photo.picture.path) in self._earlier[photo.key]

    def removals(self) -> Iterator[Step | Skipped]:
        """Yield a removal for each of nbgui's copies that no photo has claimed, or the reason why it must stay."""
        twins = _Twins([member for photo in self._photos.values() for member in photo.members if member.path])
        for path, made in self._copies.items():
            if path in self.claimed or path in self._originals or not stamp_of(path) or Path(path).is_symlink():
                continue
            removal, photo = made._replace(action="remove", before=None, existed=False), self._photos.get(made.key)
            remade = photo and any(each.tail.endswith(Path(path).suffix) for each in photo.members)
            has_original = bool(remade or stamp_of(made.source))
            if has_original and self._is_replaceable(made, made.source):
                yield removal._replace(before=zlib.compress(Path(path).read_bytes()))
            elif not made.digest and (twin := twins.of(path, self._digest(path), made.source)):
                yield removal._replace(source=self._moves.get(twin, twin))
            elif has_original:
                yield Skipped(path, tr("it is no longer the same as its original"))
            else:
                yield Skipped(path, tr("its original is gone"))

    def _is_replaceable(self, made: Step, original: str) -> bool:
        """Return whether a small copy is as it was made or, like a link, the same as its original is now."""
        digests = (made.digest, *([self._digest(original)] if made.digest and stamp_of(original) else []))
        return bool(made.digest) and self._digest(made.target) in digests

    def _list(self, folder: Path) -> None:
        if folder not in self._listed:
            self._listed.add(folder)
            for path in folder.iterdir() if os.path.lexists(folder) else ():
                self._present[compared(str(path))] = str(path)
                self._occupy(path, Member(str(path), path.suffix))

    def _occupy(self, path: Path, member: Member) -> None:
        """Note a file under its stem, and a sidecar such as IMG.JPG.xmp under the picture's too."""
        stem = path.with_suffix("")
        for each in (stem, *([stem.with_suffix("")] if path.suffix.lower() in COMPANION_SUFFIXES else [])):
            self._suffixes[compared(str(each))].add(path.suffix.lower())
        self._unhashed[path.parent, unnumbered(path.stem), path.suffix.lower(), member.size].append((member, path.stem))

    def _spelt(self, path: str) -> str:
        """Return the path as it is spelt on the disk, where letter case or Unicode form may differ."""
        present = self._present.get(compared(path), path)
        return path if present == path or os.path.lexists(path) else present

    def _candidate_stems(self, photo: Photo, folder: Path) -> Iterator[str]:
        """Yield the stems that the photo had in the folder, then that of an identical picture, and then unused ones."""
        earlier = (Path(photo.picture.path), *reversed(self._earlier[photo.key]))
        yield from (path.stem for path in earlier if path.parent == folder)
        suffix = photo.picture.tail.lower()
        alike = folder, unnumbered(photo.stem), suffix, photo.picture.size
        if alike in self._unhashed:
            for member, stem in self._unhashed[alike]:
                if member.content or stamp_of(member.path):
                    self._stems.setdefault((alike, member.digest), stem)
            self._unhashed[alike] = []
            if stem := self._stems.get((alike, photo.picture.digest), ""):
                yield stem
        counter, tails = (compared(str(folder / photo.stem)), suffix), [member.tail for member in photo.members]
        while True:
            self._numbers[counter] = number = self._numbers.get(counter, 0) + 1
            others = self._suffixes.get(compared(str(folder / (stem := numbered(photo.stem, number, tails)))))
            # A shared stem would pair one photo with another's raw file or sidecar.
            if not others or not (photo.companions or COMPANION_SUFFIXES & {suffix, *others}):
                yield stem

    def _state(self, photo: Photo, member: Member, target: str, how: How) -> _State:
        if target == member.path:
            return "in place"
        if other := self._planned.get(compared(target)):
            is_same = how != "move" and other.size == member.size and other.digest == member.digest
            return "in place" if is_same and target in self.claimed else "taken"
        if compared(target) not in self._present:
            return "free"
        if (
            not (stamp := stamp_of(target))
            or Path(target).is_symlink()
            or (how == "move" and target in self._originals)
        ):
            return "taken"
        made = self._copies.get(target)
        is_own = made is not None and made.key == photo.key
        untouched = is_own and how != "move" and not member.is_small and stamp[:2] == stamp_of(member.path)[:2]
        if untouched or (stamp[0] == member.size and self._digest(target) == member.digest):
            return "identical"
        if made and is_own and self._is_replaceable(made, member.path):
            return "outdated"
        return "edited" if is_own and how != "move" else "taken"

    def _claim(self, photo: Photo, member: Member, target: str, state: _State, how: How) -> Placement:
        self.claimed.add(target)
        self._planned.setdefault(compared(target), member)
        if state == "edited":
            reason = (
                tr("it differs from the file of that name in the destination")
                if how == "move"
                else tr("it is no longer the same as its original")
            )
            self.conflicts.append(Skipped(member.path if how == "move" else target, reason))
            return Placement(member, member.path if how == "move" else target, None)
        is_link = state == "identical" and target in self._copies and self._copies[target].action == "link"
        if state == "in place" or (state == "identical" and how != "move" and (how, is_link) != ("copy", True)):
            return Placement(member, target, None)
        if state == "free":
            self._occupy(Path(target), member)
        if how == "move":
            self._moves[member.path] = target
        before = zlib.compress(Path(target).read_bytes()) if state == "outdated" else None
        digest, is_picture = member.digest if member.is_small else "", member is photo.picture
        step = Step(how, member.path, target, self._root, photo.key, is_picture, digest, before, state == "identical")
        return Placement(member, target, step)


class _Twins:
    """A lookup of the originals by content, which reads only those of the size that is asked for."""

    def __init__(self, originals: Sequence[Member]) -> None:
        self._originals = originals
        self._by_size: defaultdict[int, list[Member]] | None = None
        self._by_digest: dict[str, str] = {}

    def of(self, path: str, digest: str, likeliest: str) -> str | None:
        """Return another file with the content that `path` has, if there is one."""
        if stamp_of(likeliest) and are_separate(likeliest, path) and file_digest(likeliest) == digest:
            return likeliest
        if self._by_size is None:
            self._by_size = defaultdict(list)
            for member in self._originals:
                self._by_size[member.size] += [member] * (not member.is_small)
        self._by_digest |= {member.digest: member.path for member in self._by_size.pop(stamp_of(path)[0], ())}
        twin = self._by_digest.get(digest)
        return twin if twin and are_separate(twin, path) else None
