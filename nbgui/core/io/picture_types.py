"""Telling picture files from others, by name and by content."""

import re
from pathlib import Path

PICTURE_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png .apng",
    "GIF": ".gif",
    "BMP": ".bmp",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "JPEG2000": ".jp2",
    "PPM": ".pbm .pgm .ppm .pnm",
    "HEIF": ".heic .heif .hif",
}
"""Pillow's name for each format that is read, and its suffixes."""
_RAW = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl .sr2 "
    ".srf .srw .x3f"
)
_VIDEOS = ".3gp .asf .avi .flv .m2ts .m4v .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .ogv .tlv .webm .wmv"
_UNSUPPORTED = (
    ".ai .eps .emf .wmf .svg .psd .psb .xcf .kra .jxl .jxr .exr .hdr .tga .ico .pcx .dds .qoi .ras .sgi .dcm .dicom "
    ".nii .nrrd .mha .fits .fit .fts .czi .nd2 .lif .lsm .svs .ndpi .dm3 .dm4 .mrc"
)
RAW_SUFFIXES = frozenset(_RAW.split())
CAMERA_SUFFIXES = frozenset(f"{PICTURE_FORMATS['JPEG']} {PICTURE_FORMATS['HEIF']}".split())
"""Suffixes of the pictures that a camera writes beside a raw file or a film."""
PICTURE_SUFFIXES = frozenset(" ".join(PICTURE_FORMATS.values()).split()) | RAW_SUFFIXES
VIDEO_SUFFIXES = frozenset(_VIDEOS.split())
UNSUPPORTED_SUFFIXES = frozenset(_UNSUPPORTED.split())
"""Suffixes of pictures that are reported and not read: drawings, and instruments' formats."""
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
START_BYTES = 16

_NO_PICTURES = re.compile(
    r"\.(txt|[ct]sv|jsonl?|xm[lp]|md|html|ya?ml|py|js|np[yz]|mat|db|ini|bak|tmp|part|ovr|thm|co[pt]|lrprev|aae|mov|mp4)"
)
"""Suffixes whose content is not checked, because they mark no picture or only a spare copy of one."""
_PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|BM....\0\0\0\0|RIFF....WEBP|....ftyp(avif|hei[cx]|mif1)|\0\0\0\x0cjP  "
    rb"|\xff\x4f\xff\x51|P[1-6]\s+[\d#]",
    re.DOTALL,
)


def suffix_of(name: str) -> str:
    """Return a file name's suffix in lower case, sooner than `Path` would."""
    _, dot, suffix = name.rpartition(".")
    return dot and f".{suffix.lower()}"


def is_picture(path: Path) -> bool:
    """Return whether the file has a picture's suffix or, where its suffix says nothing, begins as a picture does."""
    return may_be_picture(str(path), path.suffix.lower())


def may_be_picture(path: str, suffix: str) -> bool:
    """Do the same as `is_picture` for a path as text, whose lower-case suffix is known."""
    if suffix in PICTURE_SUFFIXES or suffix in UNSUPPORTED_SUFFIXES:
        return True
    try:
        if _NO_PICTURES.fullmatch(suffix) or not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            start = file.read(START_BYTES)
    except OSError:
        return False
    return start.startswith(TIFF_STARTS) or bool(_PICTURE_START.match(start))


def suffix_by_content(content: bytes) -> str:
    """Return a suffix for a file with that content: .bin if it is no picture, and .img for the rarer formats."""
    if not (content.startswith(TIFF_STARTS) or _PICTURE_START.match(content)):
        return ".bin"
    starts = {b"\xff\xd8": ".jpg", b"\x89P": ".png", b"RI": ".webp", b"II": ".tif", b"MM": ".tif", b"GI": ".gif"}
    return starts.get(content[:2], ".img")


def is_unsupported(path: Path) -> bool:
    """Return whether the file's suffix is that of a picture format that cannot be read."""
    return path.suffix.lower() in UNSUPPORTED_SUFFIXES
