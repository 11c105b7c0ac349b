"""A photo's keywords, from its XMP sidecars or else from the file itself."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.io.metadata import tags_of
from nbgui.core.io.xmp import LARGEST_PACKET, Keyword, read_keywords

_XMP_TAG, _WINDOWS_KEYWORDS_TAG = 700, 40094
_IPTC_KEYWORDS, _IPTC_ENCODING, _IPTC_UTF8 = (2, 25), (1, 90), b"\x1b%G"


def sidecars_among(companions: Sequence[Path]) -> list[Path]:
    return [path for path in companions if path.suffix.lower() == ".xmp"]


def read_sidecar(path: Path) -> bytes:
    """Return a sidecar's content, or enough of an oversized one for it to be refused. Raises `NbguiError`."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, LARGEST_PACKET) + 1)
    except OSError as error:
        raise NbguiError(str(error.strerror).lower()) from error


def keywords_of(picture: Path, companions: Sequence[Path]) -> list[Keyword]:
    """Return a photo's keywords. Sidecars that list any overrule the file; one that is unsound raises `NbguiError`."""
    lists = [found for path in sidecars_among(companions) if (found := read_keywords(read_sidecar(path))) is not None]
    return list(dict.fromkeys(each for found in lists for each in found)) if lists else embedded_keywords(picture)


def embedded_keywords(picture: Path) -> list[Keyword]:
    """Return the keywords in a picture file: those of its XMP, or else of its IPTC record, or else of Windows."""
    from PIL.IptcImagePlugin import getiptcinfo

    # The parsers report damage by many types of error.
    with suppress(Exception), picture.open("rb") as file, tags_of(picture, file) as (exif, image):
        if packet := (image and image.info.get("xmp")) or exif.get(_XMP_TAG):
            with suppress(NbguiError):
                if found := read_keywords(packet.encode() if isinstance(packet, str) else bytes(packet)):
                    return found
        record = (image and getiptcinfo(image)) or {}
        words = record.get(_IPTC_KEYWORDS, [])
        encoding = "utf-8" if record.get(_IPTC_ENCODING) == _IPTC_UTF8 else "cp1252"
        names = [each.decode(encoding, "replace") for each in ([words] if isinstance(words, bytes) else words)]
        names = names or bytes(exif.get(_WINDOWS_KEYWORDS_TAG, b"")).decode("utf-16-le").split(";")
        return [(name,) for each in names if (name := each.strip("\0 "))]
    return []
