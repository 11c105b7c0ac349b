"""Decoding picture files to upright 8-bit pixels, and encoding PNG. Every picture file is decoded here."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.installation import extra_needed
from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.levels import Levels
from nbgui.core.data.resizing import shrink_image, shrunk_size, to_image, to_pixels
from nbgui.core.io import deep_pictures
from nbgui.core.io.deep_pictures import ORIENTATION_TAG, DeepPicture, Span
from nbgui.core.io.picture_types import PICTURE_FORMATS, RAW_SUFFIXES, START_BYTES, TIFF_STARTS, is_unsupported
from nbgui.core.io.previews import matching_preview
from nbgui.core.io.raw_files import read_raw
from nbgui.core.io.tiff import MissingCodec, read_tiff

if TYPE_CHECKING:
    from PIL.Image import Image

END_OF_JPEG = b"\xff\xd9"
_MOST_MISSING = 0.1
"""The share of a JPEG's pixels that may be lost with its last bytes."""
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
_METADATA_BYTES = 2**27
_HUGE_PIXELS = 20_000_000
_ONE_HUGE_AT_A_TIME = threading.Lock()


class PictureError(NbguiError):
    """The error for a file that gives no picture. `reason` says why without naming the file."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(tr("Cannot read {path}: {reason}.", path=path, reason=reason))
        self.reason = reason

    @classmethod
    def from_system(cls, path: Path, error: OSError) -> "PictureError":
        gone = isinstance(error, FileNotFoundError)
        return cls(path, tr("the file is missing") if gone else str(error.strerror).lower())


class Decoded(NamedTuple):
    """A decoded picture. For a file of more than 8 bits, `span` and `levels` tell how it was scaled."""

    pixels: Pixels
    span: Span | None = None
    levels: Levels | None = None
    is_cut_short: bool = False
    thumbnail: Pixels | None = None
    """The thumbnail that was asked for, unless `pixels` are large enough to make it from."""


class _Request(NamedTuple):
    side: int
    longer: bool
    conventions: Conventions
    thumbnail: int

    def answer(self, image: "Image", orientation: object) -> Decoded:
        """Return a decoded image upright, at the sizes that were asked for."""
        small = shrink_image(image, self.side, self.longer)
        decoded = Decoded(to_pixels(_upright(small, orientation)))
        if max(small.size) >= min(self.thumbnail, max(image.size)):
            return decoded
        return decoded._replace(thumbnail=to_pixels(_upright(shrink_image(image, self.thumbnail, True), orientation)))


def decode(path: Path, side: int, *, longer: bool = False, conventions: Conventions = Conventions()) -> Pixels:
    """Return the picture upright, in 8 bits and over white, with its shorter (or longer) side at most `side` pixels."""
    return read_picture(path, side, longer, conventions).pixels


def read_picture(
    path: Path, side: int, longer: bool, conventions: Conventions, content: bytes | None = None, thumbnail: int = 0
) -> Decoded:
    """Return the pixels that `decode` gives, together with how they were scaled.

    `content` is the file's, where it has been read already. `thumbnail` is the longer side of a thumbnail to make too.
    """
    from PIL import Image

    pillow_formats()
    request = _Request(side, longer, conventions, thumbnail)
    try:
        with path.open("rb") if content is None else io.BytesIO(content) as file:
            start = file.read(START_BYTES)
            if is_unsupported(path) and start.startswith(TIFF_STARTS):  # Pillow would find only a thumbnail.
                raise Image.UnidentifiedImageError
            file.seek(0)
            if start.startswith(b"\xff\xd8"):
                return _read_jpeg(file, request)
            if path.suffix.lower() in RAW_SUFFIXES:
                with _ONE_HUGE_AT_A_TIME:
                    return request.answer(*read_raw(file, side, longer))
            if isinstance(found := read_tiff(file) if start.startswith(TIFF_STARTS) else 0, int):
                return _read_with_pillow(file, request, found)
            return _scaled(found, found.orientation, request)
    except MissingCodec as error:
        raise PictureError(path, str(error)) from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        reason = tr("it has more than the limit of {limit:,} pixels", limit=limits.PICTURE_PIXELS)
        raise PictureError(path, reason) from error
    except Image.UnidentifiedImageError as error:
        raise PictureError(path, _why_unknown(path, start)) from error
    except MemoryError as error:
        raise PictureError(path, tr("there is not enough memory for it")) from error
    except Exception as error:  # The decoders report damage by many types of error.
        if isinstance(error, OSError) and error.filename is not None:
            raise PictureError.from_system(path, error) from error
        raise PictureError(path, tr("the picture is damaged or cut short")) from error


def _read_jpeg(file: IO[bytes], request: _Request) -> Decoded:
    """Decode a JPEG, even if it lacks its last bytes. Given an end marker, the decoder leaves the lost blocks grey."""
    from PIL import Image

    try:
        return _read_with_pillow(file, request)
    except OSError:
        file.seek(0)
        content = file.read() + END_OF_JPEG
        with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
            image.draft("L", (1, 1))
            blocks = np.asarray(image.convert("L")).ravel()
        missing = len(blocks) - 1 - np.flatnonzero(blocks != 128).max(initial=-1)
        scan = content[content.rindex(b"\xff\xda") + 2 :]
        last_coefficient, precision = scan[scan[1] - 2 : scan[1]]
        is_last_scan = last_coefficient == 63 and not precision & 15  # A progressive JPEG has several.
        if missing > _MOST_MISSING * len(blocks) or not is_last_scan:
            raise
    return _read_with_pillow(io.BytesIO(content), request)._replace(is_cut_short=True)


def _read_with_pillow(file: IO[bytes], request: _Request, page: int = 0) -> Decoded:
    from PIL import Image

    with Image.open(file, formats=pillow_formats()) as image:
        if page:
            image.seek(page)
        if image.width * image.height > limits.PICTURE_PIXELS:
            raise Image.DecompressionBombError
        size = shrunk_size(image.size, request.side, request.longer)
        if preview := matching_preview(image, file, size):
            return request.answer(preview, _orientation(image))
        image.draft(None, size)
        with _ONE_HUGE_AT_A_TIME if image.width * image.height > _HUGE_PIXELS else nullcontext():
            deep = deep_pictures.from_pillow(image, file)
            image.load()
            if deep is not None:
                return _scaled(deep, _orientation(image), request)
            return request.answer(_plain(image), _orientation(image))


def _orientation(image: "Image") -> object:
    with suppress(Exception):  # Broken EXIF spoils no pixel.
        return image.getexif().get(ORIENTATION_TAG)
    return None


def _scaled(deep: DeepPicture, orientation: object, request: _Request) -> Decoded:
    levels = deep.span and request.conventions.file_levels(*deep.span)
    decoded = request.answer(to_image(deep.pixels(levels or Levels(0, 255))), orientation)
    return decoded._replace(span=deep.span, levels=levels)


def encode_png(pixels: Pixels) -> bytes:
    """Return one picture as the content of a PNG file."""
    file = io.BytesIO()
    to_image(pixels).save(file, "PNG")
    return file.getvalue()


@cache
def pillow_formats() -> tuple[str, ...]:
    """Set Pillow up, and return the formats that it may open. For others, such as EPS, it could run a program."""
    from PIL import Image, PngImagePlugin

    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = _METADATA_BYTES
    Image.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS
    warnings.filterwarnings("ignore", module=r"PIL\.")
    Image.init()
    with suppress(ImportError):
        try:
            from pi_heif import register_heif_opener
        except ImportError:  # It has no wheel for Windows on Arm, where the extra brings the other.
            from pillow_heif import register_heif_opener
        register_heif_opener()
    return tuple(name for name in PICTURE_FORMATS if name in Image.OPEN)


def _why_unknown(path: Path, start: bytes) -> str:
    if not start:
        return tr("the file is empty")
    if is_unsupported(path):
        return tr("{suffix} files cannot be read, so export it as JPEG, PNG or TIFF", suffix=path.suffix.lower())
    if path.suffix.lower() in RAW_SUFFIXES:
        return tr("it is damaged, or a kind of raw file that cannot be read")
    if start[4:].startswith(_HEIC_BRANDS) and "HEIF" not in pillow_formats():
        return tr("HEIC pictures need {extra}", extra=extra_needed("heic", "pillow-heif"))
    return tr("the file is not a picture, or is damaged")


def _plain(image: "Image") -> "Image":
    """Return the image in 8-bit grey or RGB, with white behind whatever is transparent."""
    from PIL import Image

    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    layer = image.convert(mode + "A")
    ground = Image.new(mode, image.size, "white")
    ground.paste(layer, mask=layer)
    return ground


def _upright(image: "Image", orientation: object) -> "Image":
    """Return the image turned as its EXIF orientation says.

    Pillow's `exif_transpose` also rewrites the tags, which fails on the odd ones that cameras leave.
    """
    from PIL.Image import Transpose

    turns: dict[object, Transpose] = {
        2: Transpose.FLIP_LEFT_RIGHT,
        3: Transpose.ROTATE_180,
        4: Transpose.FLIP_TOP_BOTTOM,
        5: Transpose.TRANSPOSE,
        6: Transpose.ROTATE_270,
        7: Transpose.TRANSVERSE,
        8: Transpose.ROTATE_90,
    }
    return image.transpose(turns[orientation]) if isinstance(orientation, int) and orientation in turns else image
