"""Telling which files make up one photo: a JPEG or HEIC with its raw file, its sidecars and its Live Photo film."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import splitext
from pathlib import Path

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.naming import natural_key
from nbgui.core.io.picture_types import (
    CAMERA_SUFFIXES,
    PICTURE_SUFFIXES,
    RAW_SUFFIXES,
    VIDEO_SUFFIXES,
    may_be_picture,
    suffix_of,
)

SIDECAR_SUFFIXES = frozenset({".xmp", ".aae", ".pp3", ".dop", ".on1", ".arp", ".json"})
_FILM_SUFFIXES = frozenset({".mov", ".mp4"})
COMPANION_SUFFIXES = RAW_SUFFIXES | SIDECAR_SUFFIXES | _FILM_SUFFIXES | {".acr", ".thm", ".wav"}

_GOOGLE_TAIL = re.compile(r"\.supp[a-z-]*$")
_DARKTABLE_VERSION = re.compile(r"_\d\d$")
_APPLE_RESOURCE = re.compile(r"([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})_\d")


class LeftOut(Skipped):
    """A file that is not damaged, but is no sample. Such files can be thousands, so they share one note."""


class Video(LeftOut):
    """A video that is no part of a photo, and is left out."""


@dataclass(frozen=True)
class Photos:
    """Some files, grouped into photos."""

    pictures: list[Path]
    """The file that stands for each photo, in the order given."""
    companions: dict[Path, list[Path]]
    """Picture → its other files, for those that have any. Each one's name begins with the picture's stem."""
    left_out: tuple[LeftOut, ...]

    @classmethod
    def among(cls, files: Sequence[Path]) -> "Photos":
        """Group the files by folder and name."""
        names = defaultdict(list)
        for path in files:
            names[path.parent].append(path.name)
        grouped = cls.in_folders(names.items())
        pictures = set(grouped.pictures)
        return replace(grouped, pictures=[path for path in files if path in pictures])

    @classmethod
    def in_folders(cls, listings: Iterable[tuple[Path, Sequence[str]]], leave_out: Container[str] = ()) -> "Photos":
        """Group each folder's files, given by name, in natural order. The paths `leave_out` are not listed.

        The work is done on text, for a `Path` takes several times as long to make as a file takes to list.
        """
        pictures, companions, videos = list[Path](), dict[Path, list[Path]](), list[Video]()
        for folder, names in listings:
            prefix = os.path.join(folder, "")  # noqa: PTH118
            if leave_out and all(prefix + name in leave_out for name in names):
                continue
            suffixes = {name: suffix_of(name) for name in names}
            found = [name for name, suffix in suffixes.items() if may_be_picture(prefix + name, suffix)]
            owners = _owners(found, suffixes)
            wanted = (name for name in found if name not in owners and prefix + name not in leave_out)
            paths = {name: folder / name for name in sorted(wanted, key=natural_key)}
            pictures += paths.values()
            for name in sorted((name for name, owner in owners.items() if owner in paths), key=natural_key):
                companions.setdefault(paths[owners[name]], []).append(folder / name)
            alone = (name for name, suffix in suffixes.items() if suffix in VIDEO_SUFFIXES and name not in owners)
            videos += (Video(prefix + name, tr("it is a video")) for name in sorted(alone, key=natural_key))
        return cls(pictures, companions, tuple(videos))


def exports_of(known: Collection[str], paths: Iterable[str]) -> list[str]:
    """Return the paths that are new JPEGs or HEICs beside a known raw file, which stays its photo's picture."""
    raws = {compared(path.rpartition(".")[0]) for path in known if suffix_of(path) in RAW_SUFFIXES}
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


def _owners(pictures: Sequence[str], suffixes: Mapping[str, str]) -> dict[str, str]:
    """Return companion → picture, among the names of one folder with their suffixes.

    A camera's JPEG or HEIC comes before a raw file, and that before a conversion.
    """

    def rank(name: str) -> tuple[bool, bool, bool, str]:
        suffix = suffixes[name]
        return suffix not in CAMERA_SUFFIXES, suffix not in RAW_SUFFIXES, suffix == ".dng", name

    if not (others := [name for name, suffix in suffixes.items() if suffix in COMPANION_SUFFIXES]):
        return {}
    by_name = {compared(name): name for name in sorted(pictures, key=rank, reverse=True)}
    by_stem = {folded.removesuffix(suffixes[name]): name for folded, name in by_name.items()}
    owners: dict[str, str] = {}
    for name in sorted(others, key=lambda name: suffixes[name] not in RAW_SUFFIXES):
        named = (
            by_name.get(whole) or by_stem.get(stem) for whole, stem in _possible_owners(compared(name), suffixes[name])
        )
        owner = next(filter(None, named), None)
        may_own = CAMERA_SUFFIXES if suffixes[name] in _FILM_SUFFIXES else PICTURE_SUFFIXES
        if owner and owner != name and suffixes[owner] in may_own:
            owners[name] = owners.get(owner, owner)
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
