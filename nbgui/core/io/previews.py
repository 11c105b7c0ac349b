"""The large preview that many cameras embed in a JPEG, which is far quicker to decode than the photo."""

import io
from contextlib import suppress
from typing import IO, TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

_ENTRIES_TAG = 0xB002
_COMPARED_SHARE = 0.08
"""How much of the photo, from its top, is decoded to see that the preview still shows it."""
_COMPARED_SIZE = 64, 3
_LARGEST_DIFFERENCE = 4.0


def matching_preview(image: "Image", file: IO[bytes], size: tuple[int, int]) -> "Image | None":
    """Return an embedded preview of at least that size, if it has the photo's proportions and its top strip.

    An editor may keep a preview that no longer shows the photo. Those of the Multi-Picture Format are meant here,
    and not the EXIF thumbnail, which is too small to be checked.
    """
    from PIL import Image

    if image.format != "MPO" or image.mode != "RGB" or image.info.get("progressive"):
        return None
    with suppress(Exception):  # The decoders report damage by many types of error, and the photo may still be whole.
        entries = image.mpinfo[_ENTRIES_TAG]  # type: ignore[attr-defined]
        for number, entry in enumerate(entries):
            if entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
                file.seek(0)
                (frame := Image.open(file, formats=["JPEG"])).seek(number)
                is_alike = abs(frame.width / frame.height * image.height / image.width - 1) < 0.01
                if is_alike and 2 * size[0] <= frame.width < image.width:
                    frame.draft(None, size)
                    if _shows_the_same(preview := frame.convert("RGB"), file, entries[0]["Size"]):
                        return preview
    return None


def _shows_the_same(preview: "Image", file: IO[bytes], photo_bytes: int) -> bool:
    from PIL import Image

    file.seek(0)
    start = file.read(2**17 + int(2 * _COMPARED_SHARE * photo_bytes)) + b"\xff\xd9"
    with Image.open(io.BytesIO(start), formats=["JPEG"]) as photo:
        photo.draft(None, (1, 1))
        strips = (
            each.resize(_COMPARED_SIZE, Image.Resampling.BOX, (0, 0, each.width, _COMPARED_SHARE * each.height))
            for each in (photo, preview)
        )
        ours, theirs = (np.asarray(strip, np.float32) for strip in strips)
    return bool(np.sqrt(np.mean((ours - theirs) ** 2)) <= _LARGEST_DIFFERENCE)
