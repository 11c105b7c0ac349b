"""Reading the TIFFs that Pillow would misread: deep, banded or planar ones, and those of ImageJ and OME."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.installation import extra_needed
from nbgui.core.base.language import tr
from nbgui.core.base.wording import legible
from nbgui.core.io.deep_pictures import ORIENTATION_TAG, WHITE_IS_ZERO, DeepPicture

SUFFIXES = (".tif", ".tiff")

_BLACK_IS_ZERO, _RGB = 1, 2
_OPACITIES = (1, 2)  # The kinds of extra band that are opacity.
_PILLOWS_CODECS = {1, 2, 3, 4, 5, 6, 7, 8, 32773, 32946}  # None, fax, LZW, JPEG, Deflate and PackBits.
_MOST_BANDS = 16
_PAGES_SEARCHED = 4
_SURVEYED = 12


class MissingCodec(NbguiError):
    """The error for a TIFF that needs imagecodecs. Its message names no file."""


def read_tiff(file: IO[bytes]) -> DeepPicture | int:
    """Return a TIFF's picture or, where Pillow reads it rightly, the number of the page to give to Pillow.

    The picture is the first page that is not marked as a thumbnail, together with the pages of its other channels.
    """
    number = 0
    with suppress(ValueError), _opened(file) as tiff:  # Pillow may open what tifffile cannot.
        number, page = _main_page(tiff)
        if (
            page.photometric not in (WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB)
            or page.dtype is None
            or page.dtype.kind == "c"
        ):
            return number
        colours, pages = 3 if page.photometric == _RGB else 1, _channel_pages(tiff, page)
        stack = tiff.series[0] if tiff.is_shaped and page.ndim == 2 and page.imagewidth <= _MOST_BANDS else None
        banded = stack is not None and stack.ndim == 3 and min(stack.shape[:2]) > stack.shape[2]
        source = stack if stack is not None and banded else page
        is_alone = len(pages) == 1 and not banded and not page.is_subifd
        is_plain = page.bitspersample <= 8 and page.dtype.kind in "ub" and page.samplesperpixel == colours
        is_huge = source.size > 4 * limits.PICTURE_PIXELS or page.imagelength * page.imagewidth > limits.PICTURE_PIXELS
        if is_huge or (is_alone and is_plain and page.compression in _PILLOWS_CODECS):
            return number
        try:
            values = _channels(pages) if len(pages) > 1 else source.asarray(maxworkers=1)
        except (ValueError, NotImplementedError, ImportError) as error:
            if "imagecodecs" not in str(error) and not isinstance(error, ImportError):
                raise OSError from error
            if is_alone and _pillow_reads(tiff, page, colours):
                return number
            raise MissingCodec(_missing_codec(page)) from error
        values = np.moveaxis(values, 0, -1) if page.axes[0] == "S" else np.atleast_3d(values)
        has_opacity = values.shape[2] == colours + 1 and any(each in _OPACITIES for each in page.extrasamples)
        return DeepPicture(
            values[:, :, :3] if values.shape[2] >= 3 else values[:, :, :1],
            values[:, :, -1:] if has_opacity else None,
            page.photometric == WHITE_IS_ZERO,
            page.tags.valueof(ORIENTATION_TAG),
        )
    return number


def stack_notes(paths: Sequence[Path]) -> tuple[str, ...]:
    """Return notes on which planes and channels are used, if a sample of the files has more than one picture holds."""
    tiffs, notes = [path for path in paths if path.suffix.lower() in SUFFIXES], dict[str, str]()
    for path in tiffs[:: 1 + len(tiffs) // _SURVEYED]:
        with (
            suppress(Exception),
            path.open("rb") as file,
            _opened(file) as tiff,
        ):  # A damaged file is reported elsewhere.
            page, name = _main_page(tiff)[1], legible(path.name)
            series = next(each for each in tiff.series if each.keyframe.shape == page.shape)
            sizes = dict(zip(series.axes, series.shape, strict=True))
            channels = max(len(_channel_pages(tiff, page)), page.samplesperpixel - page.extrasamples.count(2))
            planes = series.size // page.size // len(_channel_pages(tiff, page))
            if planes > 1 and not (tiff.is_shaped and page.imagewidth <= _MOST_BANDS):
                text = tr(
                    "Of a stack such as {name}, only the first of its {count:,} planes is used", name=name, count=planes
                )
                axes = [f"{axis} = 1" for axis in "ZT" if sizes.get(axis, 1) > 1]
                notes.setdefault("planes", f"{text} ({', '.join(axes)})." if axes else f"{text}.")
            if channels > 3:
                text = tr(
                    "Of a picture such as {name}, only the first three of its {count:,} channels are used.",
                    name=name,
                    count=channels,
                )
                notes.setdefault("channels", text)
    return tuple(notes.values())


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[Any]:
    import tifffile

    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    with tifffile.TiffFile(file, name="picture", _multifile=False) as tiff:
        yield tiff


def _main_page(tiff: Any) -> tuple[int, Any]:
    """Return the first page that is not marked as a reduced copy, which may hang under one that is, and its number."""
    for number, page in zip(range(_PAGES_SEARCHED), tiff.pages, strict=False):
        for each in (page, *((page.pages or ()) if page.is_reduced else ())):
            if not each.is_reduced:
                return number, each
    return 0, tiff.pages.first


def _channel_pages(tiff: Any, page: Any) -> list[Any]:
    """Return the pages with the channels of an ImageJ or OME file's first plane, or else the page alone."""
    series = tiff.series[0] if (tiff.is_imagej or tiff.is_ome) and page.samplesperpixel == 1 else None
    if series is None or "C" not in series.axes[:-2] or len(series) != series.size // page.size:
        return [page]
    axis = series.axes.index("C")
    step = int(np.prod(series.shape[axis + 1 : -2]))
    return [each for channel in range(series.shape[axis]) if (each := series[channel * step]) is not None]


def _channels(pages: Sequence[Any]) -> NDArray:
    """Return the first three pages as one picture. Two become red and green, over no blue."""
    planes = [each.asarray(maxworkers=1) for each in pages[:3]]
    return np.dstack(planes + [np.zeros_like(planes[0])] * (3 - len(planes)))


def _pillow_reads(tiff: Any, page: Any, colours: int) -> bool:
    """Return whether Pillow decompresses the page to the right values. The tests compare every combination."""
    extras, size = tuple(page.extrasamples), page.dtype.itemsize
    is_interleaved = page.samplesperpixel == 1 or page.planarconfig == 1
    if page.compression not in _PILLOWS_CODECS or not is_interleaved or page.samplesperpixel != colours + len(extras):
        return False
    if page.dtype.kind == "u" and size <= 2:
        return not extras or (extras == (2,) and (colours == 3 or size == 1)) or (extras, colours, size) == ((0,), 3, 1)
    return tiff.byteorder == "<" and page.samplesperpixel == 1 and page.dtype.str[1:] in ("f4", "i2", "i4")


def _missing_codec(page: Any) -> str:
    codec = getattr(page.compression, "name", page.compression)
    needs = codec if page.predictor <= 2 else tr("{codec} with a floating-point predictor", codec=codec)
    return tr("its compression, {codec}, needs {extra}", codec=needs, extra=extra_needed("tiff", "imagecodecs"))
