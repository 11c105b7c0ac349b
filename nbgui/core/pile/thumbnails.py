"""A pile's thumbnails on disk, so that showing a known picture reads no original."""

import io
from collections.abc import Iterable

import numpy as np

from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.pictures import Frame, Pictures, PictureSubset
from nbgui.core.data.resizing import MINIATURE_SIDE, shrink, to_frame, to_image, to_pixels
from nbgui.core.features.cache import FeatureCache
from nbgui.core.pile.store import PileStore, content_key

THUMBNAIL_SIDE = 224
THUMBNAIL_BYTES = 10_000
"""About what one takes."""


def encode_thumbnail(pixels: Pixels, is_whole: bool) -> bytes:
    """Return a thumbnail as it is stored. `is_whole` says that the original has no more pixels than these."""
    small, file = shrink(pixels, THUMBNAIL_SIDE, longer=True), io.BytesIO()
    is_whole &= small is pixels
    to_image(small).save(file, "PNG" if is_whole else "JPEG", compress_level=1, quality=88)
    return bytes([is_whole]) + file.getvalue()


def save_thumbnails(store: PileStore, thumbnails: Iterable[tuple[bytes, bytes]]) -> None:
    with _database(store) as database:
        database.put(thumbnails)


def thumbnail(pictures: Pictures, row: int, longest: int, store: PileStore | None) -> Pixels:
    """Return a small view of a picture, from the store if its file is known and unchanged. It may come out small."""
    from PIL import Image

    digest = pictures.known_digest(row) if store and pictures.path(row) else None
    if store is None or digest is None:
        return pictures.view(row, longest)
    key = content_key(digest, pictures.decoding_key(row))
    with _database(store) as database:
        if stored := database.get([key]).get(key):
            with Image.open(io.BytesIO(stored[1:]), formats=["JPEG", "PNG"]) as image:
                if stored[0] or max(image.size) >= min(longest, THUMBNAIL_SIDE):
                    return shrink(to_pixels(image), longest, longer=True)
        pixels = pictures.view(row, THUMBNAIL_SIDE + 1)
        if pictures.known_digest(row) == digest:
            database.put([(key, encode_thumbnail(pixels, is_whole=True))])
    return shrink(pixels, longest, longer=True)


class Thumbnailed(PictureSubset):
    """Pictures that are read from their thumbnails. They serve for describing a pile, and never for measuring it."""

    def __init__(self, pictures: Pictures, store: PileStore) -> None:
        super().__init__([pictures])
        self._pictures, self._store = pictures, store

    def read(self, rows: Rows, frame: Frame) -> Pixels:
        if self.native is not None:
            return self._pictures.read(rows, frame)
        side = max(frame.height, frame.width, MINIATURE_SIDE)
        small = (thumbnail(self._pictures, row, side, self._store) for row in rows.tolist())
        return np.array([to_frame(each, frame) for each in small], np.uint8)


def _database(store: PileStore) -> FeatureCache:
    return FeatureCache(store.folder / "thumbnails.sqlite", is_limited=False)
