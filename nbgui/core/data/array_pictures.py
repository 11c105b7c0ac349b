"""Pictures of one shape, held in an array."""

import hashlib

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.data.resizing import shrink, to_frame, working_side


class ArrayPictures(Pictures):
    """Pictures held in an N × height × width × channels array. Ids are "prefix/row"."""

    def __init__(self, pixels: Pixels, prefix: str) -> None:
        self._pixels = np.ascontiguousarray(pixels).view()
        self._pixels.flags.writeable = False
        self._prefix = prefix
        _, height, width, channels = pixels.shape
        self.native = Frame(height, width, channels)

    def __len__(self) -> int:
        return len(self._pixels)

    def read(self, rows: Rows, frame: Frame) -> Pixels:
        if frame.shape == self._pixels.shape[1:]:
            consecutive = len(rows) and rows[0] >= 0 and rows[-1] < len(self) and np.all(np.diff(rows) == 1)
            return self._pixels[rows[0] : rows[-1] + 1] if consecutive else self._pixels[np.asarray(rows, np.intp)]
        pixels = np.empty((len(rows), *frame.shape), np.uint8)
        for place, row in enumerate(rows):
            pixels[place] = to_frame(shrink(self._pixels[row], working_side(frame)), frame)
        return pixels

    def view(self, row: int, longest: int) -> Pixels:
        return shrink(self._pixels[row], longest, longer=True)

    def id(self, row: int) -> str:
        return f"{self._prefix}/{row}"

    def name(self, row: int) -> str:
        return tr("Image {number}", number=row)

    def digest(self, row: int) -> bytes:
        return hashlib.sha256(repr(self._pixels.shape[1:]).encode() + self._pixels[row].tobytes()).digest()

    def decoding_key(self, row: int) -> bytes:
        """Return nothing: the digest is of the pixels as they are after scaling and turning."""
        return b""
