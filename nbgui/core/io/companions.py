"""Telling which files make up one photo: a JPEG or HEIC with its raw file, its sidecars and its Live Photo film."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from os.path import splitext
from pathlib import Path

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.picture_types import CAMERA_SUFFIXES, PICTURE_SUFFIXES, RAW_SUFFIXES, VIDEO_SUFFIXES, is_picture

SIDECAR_SUFFIXES = frozenset({".xmp", ".aae", ".pp3", ".dop", ".on1", ".arp", ".json"})
_FILM_SUFFIXES = frozenset({".mov", ".mp4"})
COMPANION_SUFFIXES = RAW_SUFFIXES | SIDECAR_SUFFIXES | _FILM_SUFFIXES | {".acr", ".thm", ".wav"}

_GOOGLE_TAIL = re.compile(r"\.supp[a-z-]*$")
_DARKTABLE_VERSION = re.compile(r"_\d\d$")
_APPLE_RESOURCE = re.compile(r"([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})_\d")


class Video(Skipped):
    """A video that is no part of a photo, and is left out."""


@dataclass(frozen=True)
class Photos:
    """Some files, grouped into photos."""

    pictures: list[Path]
    """The file that stands for each photo, in the order given."""
    companions: dict[Path, list[Path]]
    """Picture → its other files, for those that have any. Each one's name begins with the picture's stem."""
    videos: tuple[Video, ...]

    @classmethod
    def among(cls, files: Sequence[Path]) -> "Photos":
        """Group the files by folder and name."""
        suffixes = [path.suffix.lower() for path in files]
        pictures = [path for path in files if is_picture(path)]
        others = [path for path, suffix in zip(files, suffixes, strict=True) if suffix in COMPANION_SUFFIXES]
        owners = _owners(pictures, others) if others else {}
        companions = defaultdict(list)
        for path, owner in owners.items():
            companions[owner].append(path)
        videos = (path for path, suffix in zip(files, suffixes, strict=True) if suffix in VIDEO_SUFFIXES)
        left_out = tuple(Video(str(path), tr("it is a video")) for path in videos if path not in owners)
        return cls([path for path in pictures if path not in owners], dict(companions), left_out)


def exports_of(known: Collection[str], paths: Iterable[str]) -> list[str]:
    """Return the paths that are new JPEGs or HEICs beside a known raw file, which stays its photo's picture."""
    raws = {compared(stem) for stem, suffix in map(splitext, known) if suffix.lower() in RAW_SUFFIXES}
    split = (splitext(path) for path in (set(paths).difference(known) if raws else ()))  # noqa: PTH122
    return [stem + suffix for stem, suffix in split if suffix.lower() in CAMERA_SUFFIXES and compared(stem) in raws]


def compared(name: str) -> str:
    """Return a file name as the file systems that ignore letter case and Unicode form compare it."""
    return unicodedata.normalize("NFC", name.casefold())


def video_notes(skipped: Iterable[Skipped]) -> tuple[str, ...]:
    """Return a note that counts and names the videos among those files, if there are any."""
    names = [legible(Path(each.input).name) for each in skipped if isinstance(each, Video)]
    text = tr_count(
        "{count:,} video is left out: {names}.",
        "{count:,} videos are left out: {names}.",
        len(names),
        names=listed(names, 3),
    )
    return (text,) if names else ()


def _owners(pictures: Sequence[Path], others: Sequence[Path]) -> dict[Path, Path]:
    """Return companion → picture. A camera's JPEG or HEIC comes before a raw file, and that before a conversion."""

    def rank(path: Path) -> tuple[bool, ...]:
        suffix = path.suffix.lower()
        return suffix not in CAMERA_SUFFIXES, suffix not in RAW_SUFFIXES, suffix == ".dng"

    by_stem = {(path.parent, compared(path.stem)): path for path in sorted(pictures, key=rank)[::-1]}
    by_name = {(path.parent, compared(path.name)): path for path in pictures}
    owners: dict[Path, Path] = {}
    for path in sorted(others, key=lambda path: path.suffix.lower() not in RAW_SUFFIXES):
        suffix = path.suffix.lower()
        named = (
            by_name.get((path.parent, name)) or by_stem.get((path.parent, stem))
            for name, stem in _possible_owners(compared(path.name), suffix)
        )
        owner = next(filter(None, named), None)
        may_own = CAMERA_SUFFIXES if suffix in _FILM_SUFFIXES else PICTURE_SUFFIXES
        if owner and owner != path and owner.suffix.lower() in may_own:
            owners[path] = owners.get(owner, owner)
    return owners


def _possible_owners(name: str, suffix: str) -> Iterator[tuple[str, str]]:
    """Yield the name, and failing that the stem, of each picture that a file may belong to, the likeliest first."""
    stem = name.removesuffix(suffix)
    if suffix == ".json":
        yield _GOOGLE_TAIL.sub("", stem), ""
        return
    if resource := _APPLE_RESOURCE.fullmatch(stem):
        yield "", resource[1]
    yield stem if suffix in SIDECAR_SUFFIXES else "", stem
    inner, dot, inner_suffix = stem.rpartition(".")
    if suffix in SIDECAR_SUFFIXES and dot + inner_suffix in PICTURE_SUFFIXES:
        for each in (inner, _DARKTABLE_VERSION.sub("", inner)):
            yield f"{each}.{inner_suffix}", each
