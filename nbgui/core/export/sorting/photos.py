"""The photos to sort, each with all its files."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from nbgui.core.base import limits
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.base.progress import Progress
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.sorting.names import portable, tail_of
from nbgui.core.io.archives import member_path
from nbgui.core.io.companions import SIDECAR_SUFFIXES, Photos
from nbgui.core.io.folders import contents, library_of
from nbgui.core.io.images import encode_png
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.journal import Journal, Step
from nbgui.core.project.project import Project


@dataclass(eq=False)
class Member:
    """One file of a photo."""

    path: str
    """Where it is now; empty for a picture from an array."""
    tail: str
    """What follows the photo's stem in its name."""
    content: Callable[[], bytes] | None = None
    """A function that gives its content, where no file holds that yet."""
    known_digest: str = ""

    @property
    def is_small(self) -> bool:
        """Whether the journal may hold a copy of it. Such a file is remade when its original changes."""
        return not self.path or Path(self.path).suffix.lower() in SIDECAR_SUFFIXES

    @cached_property
    def size(self) -> int:
        return len(self.content()) if self.content else sum(stamp_of(self.path)[:1])

    @cached_property
    def digest(self) -> str:
        if self.content:
            return hashlib.sha256(self.content()).hexdigest()
        return self.known_digest or file_digest(self.path)


@dataclass(eq=False)
class Photo:
    """A picture and its companions."""

    key: str
    """Its sample key, or its id where it is in no project."""
    picture: Member
    companions: list[Member]
    stem: str
    subfolders: tuple[str, ...] = ()
    """The folders between its source and itself, as they were before nbgui first moved it."""
    why_fixed: str = ""
    """Why it may not be moved, linked or given a sidecar; empty if it may."""

    @property
    def members(self) -> list[Member]:
        """Its files. The picture is last, so that an interrupted move leaves no raw file behind to pass for a photo."""
        return [*self.companions, self.picture]


def file_digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def companions_by_file(folder: Path) -> dict[Path, list[Path]]:
    """Return file → the other files of its photo, for a folder that may be gone. A raw file may be the picture."""
    groups = Photos.among(contents(folder)[0] if folder.is_dir() else []).companions.items()
    photos = ([picture, *companions] for picture, companions in groups)
    return {path: [other for other in files if other != path] for files in photos for path in files}


def gather(pictures: Pictures, project: Project | None, journal: Journal, progress: Progress) -> list[Photo]:
    """Return a photo for each picture. `project` is the one that the pictures are from, if any."""
    paths = [str(pictures.path(row) or "") for row in range(len(pictures))]
    catalogue = project.originals.entries(project.record) if project else {}
    own = {*paths, *(file.path for file in catalogue.values())}
    roots = [each.path for each in project.record.sources] if project else _common_folder(paths)
    origins = journal.origins()
    companions_in, why_fixed = cache(companions_by_file), cache(_why_fixed)
    strays, photos = _strays(journal), []
    for row, name in enumerate(paths):
        progress.step(tr("Making a plan"), row, len(paths))
        key, path = pictures.id(row), Path(name)
        if not name:
            picture = Member("", ".png", partial(_as_png, pictures, row))
            photos.append(Photo(key, picture, [], portable(pictures.name(row)), (), tr("it is not a file")))
            continue
        entry, origin = catalogue.get(key), Path(member_path(origins.get(key, name)))
        digest = entry.digest if entry and entry.stamp == stamp_of(name) else ""
        beside = {str(each): tail_of(each.name, path.stem) for each in companions_in(path.parent).get(path, ())}
        files = {each: tail for each, tail in (strays[key] | beside).items() if each not in own and stamp_of(each)}
        root = max((each for each in roots if origin.is_relative_to(each)), key=len, default=origin.parent)
        is_link = any(map(os.path.islink, (name, *files)))
        photos.append(
            Photo(
                key,
                Member(name, path.suffix, known_digest=digest),
                [Member(each, tail) for each, tail in files.items()],
                portable(origin.stem),
                tuple(map(portable, origin.relative_to(root).parts[:-1])),
                tr("it is a link to another file") if is_link else why_fixed(path.parent),
            )
        )
    return photos


def _as_png(pictures: Pictures, row: int) -> bytes:
    return encode_png(pictures.view(row, limits.PICTURE_PIXELS))


def _common_folder(paths: list[str]) -> list[str]:
    folders = {str(Path(path).parent) for path in paths if path}
    return [os.path.commonpath(folders)] if len({Path(each).anchor for each in folders}) == 1 else []


def _why_fixed(folder: Path) -> str:
    if library := library_of(folder):
        return tr("it is in the library {name}", name=library.name)
    if member_path(str(folder)) != str(folder) or folder.is_relative_to(user_folder().resolve() / "packs"):
        return tr("it is in a zip")
    return ""


def _strays(journal: Journal) -> defaultdict[str, dict[str, str]]:
    """Return sample key → path → tail, for the companions that an interrupted move has parted from their picture."""
    moves: list[Step] = [step for step in journal.pending if step.action == "move"]
    strays, stem = defaultdict[str, dict[str, str]](dict), ""
    for step in reversed(moves):
        if step.is_picture:
            stem = Path(step.target).stem
        elif not os.path.lexists(step.source):
            strays[step.key][step.target] = tail_of(Path(step.target).name, stem)
    return strays
