"""The one picture decoder."""

import io
import threading
import warnings
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.types import Pixels
from nbgui.core.data.resizing import shrink_image, shrunk_size, to_image, to_pixels

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = {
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
PICTURE_SUFFIXES = frozenset(" ".join(_FORMATS.values()).split())

_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
_ORIENTATION_TAG = 0x0112
_HUGE_PIXELS = 20_000_000
_ONE_HUGE_AT_A_TIME = threading.Lock()


class PictureError(NbguiError):
    """A file that gives no picture. `reason` says why without naming it."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Cannot read {path}: {reason}.")
        self.reason = reason

    @classmethod
    def from_system(cls, path: Path, error: OSError) -> "PictureError":
        gone = isinstance(error, FileNotFoundError)
        return cls(path, "the file is missing" if gone else str(error.strerror).lower())


def decode(path: Path, side: int, *, longer: bool = False) -> Pixels:
    """The picture upright, in 8 bits and laid on white, with its shorter (or longer) side at most `side` pixels."""
    from PIL import Image

    formats = _formats()
    too_large = f"it has more than the limit of {limits.PICTURE_PIXELS:,} pixels"
    try:
        with path.open("rb") as file:
            start = file.read(16)
            with Image.open(file, formats=formats) as image:
                if image.width * image.height > limits.PICTURE_PIXELS:
                    raise PictureError(path, too_large)
                image.draft(None, shrunk_size(image.size, side, longer))
                with _ONE_HUGE_AT_A_TIME if image.width * image.height > _HUGE_PIXELS else nullcontext():
                    image.load()
                    small = shrink_image(_plain(image), side, longer)
                    return to_pixels(_upright(small, image.getexif().get(_ORIENTATION_TAG)))
    except PictureError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PictureError(path, too_large) from error
    except Image.UnidentifiedImageError as error:
        raise PictureError(path, _why_unknown(start)) from error
    except Exception as error:  # Pillow's decoders report damage by many types of error.
        if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError):
            raise PictureError.from_system(path, error) from error
        raise PictureError(path, "the picture is damaged or cut short") from error


def encode_png(pixels: Pixels) -> bytes:
    """One picture as the content of a PNG file."""
    file = io.BytesIO()
    to_image(pixels).save(file, "PNG")
    return file.getvalue()


@cache
def _formats() -> tuple[str, ...]:
    """Set Pillow up. Naming the formats keeps it from others, such as EPS, for which it would run a program."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS
    warnings.filterwarnings("ignore", module=r"PIL\.")
    Image.init()
    try:
        import pillow_heif
    except ImportError:
        pass
    else:
        pillow_heif.register_heif_opener()
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def _why_unknown(start: bytes) -> str:
    if not start:
        return "the file is empty"
    if start[4:].startswith(_HEIC_BRANDS) and "HEIF" not in _formats():
        return "HEIC pictures need the extra nbgui[heic]: pip install pillow-heif"
    return "the file is not a picture, or is damaged"


def _plain(image: "Image") -> "Image":
    """In 8-bit grey or RGB, with white behind whatever is transparent."""
    from PIL import Image

    if image.mode.startswith(("I", "F")):
        return Image.fromarray(_eight_bits(image))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    layer = image.convert(mode + "A")
    ground = Image.new(mode, image.size, "white")
    ground.paste(layer, mask=layer)
    return ground


def _eight_bits(image: "Image") -> Pixels:
    """A deep grey picture scaled down. Floats and 32-bit integers state no range, so the brightest value picks one."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    top = float(values.max())
    white = 65535 if image.mode.startswith("I;16") else next(each for each in (1, 255, 65535, top) if top <= each)
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = white
    return np.rint(values.clip(0) * (255 / white)).astype(np.uint8)


def _upright(image: "Image", orientation: object) -> "Image":
    """Pillow's `exif_transpose` also rewrites the tags, which fails on the odd ones that cameras leave."""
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
    return image.transpose(turns[orientation]) if orientation in turns else image
