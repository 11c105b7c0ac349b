"""Planning the sidecars that hold each photo's class as a keyword."""

import os
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.export.sorting.names import LONGEST_NAME
from nbgui.core.export.sorting.photos import Member, Photo
from nbgui.core.io.keywords import embedded_keywords, read_sidecar
from nbgui.core.io.picture_types import RAW_SUFFIXES
from nbgui.core.io.xmp import ClassKeyword, added_keywords, with_keyword
from nbgui.core.project.journal import Step


def plan_sidecars(photo: Photo, keyword: ClassKeyword | None) -> list[tuple[Member, Step | None]]:
    """Return each of the photo's sidecars, with the step that gives it the keyword or None if it has that already.

    The photo's members are updated to what they will be. Where that cannot be done, it raises `NbguiError` instead.
    """
    if photo.why_fixed:
        raise NbguiError(photo.why_fixed)
    sidecars = [each for each in photo.companions if each.path.lower().endswith(".xmp")]
    packets: list[bytes | None] = [read_sidecar(Path(each.path)) for each in sidecars]
    if not sidecars and keyword:
        sidecars, packets = [_new_sidecar(photo)], [None]
    inherited = embedded_keywords(Path(photo.picture.path)) if keyword else []
    added = [name for packet in packets if packet for name in added_keywords(packet)]
    rewrite = partial(with_keyword, new=keyword, inherited=inherited, added=added)
    changed = [rewrite(packet) != packet for packet in packets]
    for sidecar, changes in zip(sidecars, changed, strict=True):
        if changes and not all(os.access(each, os.W_OK) for each in _needed(Path(sidecar.path))):
            raise NbguiError(tr("its folder or its sidecar is read-only"))
    photo.companions += [each for each in sidecars if each not in photo.companions]
    planned: list[tuple[Member, Step | None]] = []
    for sidecar, packet, changes in zip(sidecars, packets, changed, strict=True):
        step = None
        if changes:
            before = None if packet is None else zlib.compress(packet)
            sidecar.content = partial(_content, rewrite, before)
            step = Step("write", photo.picture.path, sidecar.path, key=photo.key, digest=sidecar.digest, before=before)
        planned.append((sidecar, step))
    return planned


def _needed(sidecar: Path) -> list[Path]:
    return [sidecar.parent, *[sidecar] * sidecar.exists()]


def _content(rewrite: Callable[[bytes | None], bytes | None], before: bytes | None) -> bytes:
    return rewrite(None if before is None else zlib.decompress(before)) or b""


def _new_sidecar(photo: Photo) -> Member:
    """Return a sidecar named as Lightroom needs for a raw file, and otherwise as darktable and digiKam do."""
    picture = Path(photo.picture.path)
    has_raw = any(Path(each.path).suffix.lower() in RAW_SUFFIXES for each in photo.members)
    for tail in [*[".xmp"] * has_raw, f"{picture.suffix}.xmp"]:
        path = picture.with_name(picture.stem + tail)
        if len(os.fsencode(path.name)) <= LONGEST_NAME and not os.path.lexists(path):
            return Member(str(path), tail)
    raise NbguiError(tr("its sidecar’s name is taken, or would be too long"))
