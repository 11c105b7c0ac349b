"""Feature extraction for many pictures: on every core, through the cache, a chunk at a time."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import extraction_threads, in_threads
from nbgui.core.base.types import Rows
from nbgui.core.data.pictures import Pictures
from nbgui.core.features.cache import FeatureCache
from nbgui.core.features.pixels import RawPixels
from nbgui.core.features.stage import Features
from nbgui.core.models.picture.preprocessing import Preprocessor

_BATCH_SECONDS = 0.1
_BATCH_PICTURES = 32
_CHUNK_PICTURES = 512
_CHUNK_VALUES = 2**22


def chunk_size(width: int) -> int:
    """Return how many rows of `width` features to hold in memory at a time."""
    return max(1, min(_CHUNK_PICTURES, _CHUNK_VALUES // width))


def batch_size(features: Features) -> int:
    """Return how many pictures one thread measures at a time."""
    return int(np.clip(_BATCH_SECONDS / features.seconds(features.frame), 1, _BATCH_PICTURES))


def pictures_at_once(features: Features) -> int:
    """Return the chunk size for work that may hold the pictures' pixels as well as their features."""
    return chunk_size(max(features.width, math.prod(features.frame.shape)))


@dataclass(frozen=True, eq=False)
class PixelRows:
    """A lazy matrix with one row of pixels for each picture, which is read only when it is indexed."""

    preprocessor: Preprocessor
    pictures: Pictures
    progress: Progress

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, rows: Rows) -> NDArray:
        return RawPixels(self.preprocessor.frame).transform(self.preprocessor.read(self.pictures, rows, self.progress))

    def take(self, rows: Rows, axis: int) -> "PixelRows":
        return replace(self, pictures=self.pictures.take(rows))


Values = NDArray | PixelRows
"""A feature matrix with one row for each picture, in memory or lazy."""


def extract_all(
    features: Features, preprocessor: Preprocessor, pictures: Pictures, text: str, progress: Progress
) -> NDArray:
    """Return the features of all the pictures as one N × D matrix. `text` is the progress message."""
    matrix = np.empty(0)
    for rows, values in extract(features, preprocessor, pictures, text, progress):
        if not len(matrix):
            matrix = np.empty((len(pictures), features.width), values.dtype)
        matrix[rows] = values
    return matrix


def extract(
    features: Features, preprocessor: Preprocessor, pictures: Pictures, text: str, progress: Progress
) -> Iterator[tuple[Rows, NDArray]]:
    """Yield chunks of consecutive rows with their features. Work that is cancelled resumes from the cache."""
    everything, size = np.arange(len(pictures)), pictures_at_once(features)
    if isinstance(features, RawPixels):
        for part in progress.batches(text, len(pictures), size):
            yield everything[part], PixelRows(preprocessor, pictures, progress)[everything[part]]
        return

    prefix = _key_prefix(features, preprocessor)

    def compute(rows: Rows) -> tuple[NDArray, list[int]]:
        """Return the values, and the rows to cache: not those whose files have changed since their keys were made."""
        computed = features.transform(preprocessor.read(pictures, rows, progress))
        return computed, [row for row in rows if prefix and _key(prefix, pictures, row) == keys[row]]

    batch = batch_size(features)
    with FeatureCache() as cache:
        keys, total = _keys(prefix, pictures, cache, progress)
        done = 0
        for start in range(0, len(pictures), size):
            progress.step(text, done, total)
            chunk = everything[start : start + size]
            saved = cache.get(keys[start : start + size]) if keys else {}
            values = {row: _decode(saved[keys[row]]) for row in chunk if saved and keys[row] in saved}
            missing = np.array([row for row in chunk if row not in values])
            batches = [missing[first : first + batch] for first in range(0, len(missing), batch)]
            for rows, (computed, unchanged) in in_threads(compute, batches, SILENT, text, extraction_threads()):
                values.update(zip(rows, computed, strict=True))
                if unchanged:
                    cache.put((keys[row], _encode(values[row])) for row in unchanged)
                done = min(done + len(rows), total)
                progress.step(text, done, total)
            yield chunk, np.stack([values[row] for row in chunk])


def _key_prefix(features: Features, preprocessor: Preprocessor) -> bytes | None:
    """Return the part of the cache key that all pictures share, or None if these features are not cached."""
    if (key := features.cache_key) is None:
        return None
    return key + repr((*preprocessor.frame.shape, preprocessor.frame.fit, preprocessor.light_on_dark)).encode()


def _key(prefix: bytes, pictures: Pictures, row: int) -> bytes:
    # The cache may hold features from releases that read fewer of a TIFF's pages, or misread them.
    reader = b"tiff 2" * str(pictures.path(row)).lower().endswith((".tif", ".tiff"))
    return hashlib.sha256(prefix + pictures.digest(row) + pictures.decoding_key(row) + reader).digest()


def _keys(prefix: bytes | None, pictures: Pictures, cache: FeatureCache, progress: Progress) -> tuple[list[bytes], int]:
    """Return each picture's cache key, if these features are cached, and how many pictures are left to compute."""
    if prefix is None:
        return [], len(pictures)
    keys = []
    for row in range(len(pictures)):
        progress.step(tr("Looking for saved features"), row, len(pictures))
        keys.append(_key(prefix, pictures, row))
    return keys, len(keys) - cache.reserve(keys)


def _encode(values: NDArray) -> bytes:
    return values.dtype.char.encode() + values.tobytes()


def _decode(entry: bytes) -> NDArray:
    return np.frombuffer(entry[1:], chr(entry[0]))
