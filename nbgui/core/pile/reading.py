"""Reading a pile's files once each. The digest, metadata, features and thumbnail all come from that read."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.data.resizing import MINIATURE_SIDE, shrink, to_frame, working_side
from nbgui.core.io.images import PictureError, read_picture
from nbgui.core.io.metadata import may_have_metadata, metadata_of
from nbgui.core.pile.store import content_key
from nbgui.core.pile.thumbnails import THUMBNAIL_SIDE, encode_thumbnail
from nbgui.core.project.catalogue import settled_stamp, stamp_of
from nbgui.core.project.picture_files import Reading


@dataclass(eq=False)
class LoadedFile:
    """A picture file in memory: first its bytes, and after `decode` its pixels."""

    path: Path
    conventions: Conventions
    reading: Reading
    content: bytes
    pixels: Pixels | None = None
    thumbnail: bytes | None = None

    @classmethod
    def read(cls, path: Path, conventions: Conventions) -> "LoadedFile":
        """Read and hash the file. Raises `PictureError`."""
        stamp = settled_stamp(str(path))
        try:
            content = path.read_bytes()
        except OSError as error:
            raise PictureError.from_system(path, error) from error
        stamp = stamp if stamp == stamp_of(str(path)) else ()
        return cls(path, conventions, Reading(stamp, hashlib.sha256(content).hexdigest()), content)

    @property
    def key(self) -> bytes:
        return content_key(bytes.fromhex(self.reading.digest), repr(self.conventions).encode())

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.pixels is None else self.pixels.shape[:2]

    def decode(self, side: int) -> None:
        """Replace the bytes by the pixels that `images.decode` gives for that side. Raises `PictureError`."""
        if self.pixels is None:
            decoded = read_picture(self.path, side, False, self.conventions, self.content, THUMBNAIL_SIDE)
            self.pixels = decoded.pixels
            small = decoded.pixels if decoded.thumbnail is None else decoded.thumbnail
            if max(small.shape[:2]) > MINIATURE_SIDE:
                self.thumbnail = encode_thumbnail(small, min(decoded.pixels.shape[:2]) < side)
            self.read_metadata(decoded.is_cut_short)

    def read_metadata(self, is_cut_short: bool | None = None) -> None:
        """Add the metadata to `reading`, and drop the bytes."""
        if self.content and may_have_metadata(str(self.path)):
            metadata = metadata_of(self.path, io.BytesIO(self.content), is_cut_short)
            self.reading = self.reading._replace(metadata=metadata)
        self.content = b""


class LoadedPictures(Pictures):
    """Decoded files as `Pictures`. A frame for which they were decoded gets exactly the pixels that the files give."""

    def __init__(self, files: Sequence[LoadedFile]) -> None:
        self._files = files

    def __len__(self) -> int:
        return len(self._files)

    def read(self, rows: Rows, frame: Frame) -> Pixels:
        side = working_side(frame)
        return np.array([to_frame(shrink(self._pixels(row), side), frame) for row in rows.tolist()], np.uint8)

    def view(self, row: int, longest: int) -> Pixels:
        return shrink(self._pixels(row), longest, longer=True)

    def id(self, row: int) -> str:
        return str(self._files[row].path)

    def name(self, row: int) -> str:
        return self._files[row].path.name

    def path(self, row: int) -> Path:
        return self._files[row].path

    def digest(self, row: int) -> bytes:
        return bytes.fromhex(self._files[row].reading.digest)

    def decoding_key(self, row: int) -> bytes:
        return repr(self._files[row].conventions).encode()

    def _pixels(self, row: int) -> Pixels:
        pixels = self._files[row].pixels
        assert pixels is not None
        return pixels
