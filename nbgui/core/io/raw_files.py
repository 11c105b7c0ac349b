"""Decoding cameras' raw files with LibRaw: from the embedded preview where that is large enough, and else in full."""

import io
from contextlib import suppress
from typing import IO, TYPE_CHECKING

from nbgui.core.base import limits
from nbgui.core.data.resizing import shrunk_size

if TYPE_CHECKING:
    from PIL.Image import Image

_SMALLEST_PREVIEW = 480
"""A preview with a shorter side than this is a thumbnail, which may have black bars."""
_ORIENTATIONS = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
"""LibRaw's codes for flips and turns → EXIF's."""


def read_raw(file: IO[bytes], side: int, longer: bool) -> tuple["Image", int]:
    """Return a raw file's picture, at least as large as `shrunk_size` asks for, and its EXIF orientation."""
    import rawpy
    from PIL import Image

    try:
        with rawpy.imread(file) as raw:
            size, orientation = (raw.sizes.width, raw.sizes.height), _ORIENTATIONS.get(raw.sizes.flip, 1)
            if size[0] * size[1] > limits.PICTURE_PIXELS:
                raise Image.DecompressionBombError
            wanted = min(shrunk_size(size, side, longer))
            with suppress(rawpy.LibRawError, OSError):
                kind, data = raw.extract_thumb()
                is_jpeg = kind == rawpy.ThumbFormat.JPEG
                preview = Image.open(io.BytesIO(data), formats=["JPEG"]) if is_jpeg else Image.fromarray(data)
                if min(preview.size) >= min(max(wanted, _SMALLEST_PREVIEW), 0.9 * min(size)):
                    preview.draft(None, shrunk_size(preview.size, side, longer))
                    return preview.convert("RGB"), orientation
            pixels = raw.postprocess(half_size=2 * wanted <= min(size), use_camera_wb=True, user_flip=0)
            return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels), orientation
    except rawpy.LibRawFileUnsupportedError as error:
        raise Image.UnidentifiedImageError from error
