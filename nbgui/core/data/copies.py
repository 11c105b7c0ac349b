"""Finding near-duplicate pictures: copies of each other, or near-identical frames of one burst.

Short descriptors propose candidate pairs, whose thumbnails are then compared. The thresholds were set on CIFAR-10,
TrashNet and Fashion-MNIST, against resized, recompressed and shaken copies.
"""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import THREADS, in_threads
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.data.dataset import Samples
from nbgui.core.data.groups import connected, count_by_class, leaders, merged
from nbgui.core.data.pictures import Frame, Pictures

_FILE_FRAME = Frame(32, 32, 3)
_FILES_AT_A_TIME = 16
_VALUES_AT_A_TIME = 2**20
_PAIRS_AT_A_TIME = 1024
_SEARCHES_AT_A_TIME = 128
_NEAREST = 2
_WINDOW = 4000  # Each picture is compared with this many of the nearest brightness, so the time grows in step with N.
_SIDE = 16
_DESCRIPTOR_SIDE = 6
_FAINT_GRADIENT = 4.0  # In grey levels. Compression alone makes gradients of about this size.
_COPY_DIFFERENCE = 5.0  # In grey levels, as a root mean square.
_COPY_MISMATCH = 0.15
_RETOUCHED_DIFFERENCE = 30.0
_PLAIN_TEXTURE = 0.5
_LEAST_TO_ALIGN = 0.1
_ALIGNED_MISMATCH = 0.2
_ALIGNING_RIDGE = 0.5
_DESCRIPTOR_DEVIATION = 12.0
_SEARCHED: WeakKeyDictionary[Pictures, Rows] = WeakKeyDictionary()


def find_groups(samples: Samples, progress: Progress = SILENT) -> Rows:
    """Return each sample's group, as its first row, joining the given groups and the copies. Tables have no copies.

    Where copies are so many that no two classes could be tested, only the given groups count. `models.leakage` then
    finds the copies, and the accuracy carries a warning.
    """
    given = np.arange(len(samples)) if samples.groups is None else leaders(samples.groups)
    if not isinstance(samples.source, Pictures):
        return given
    found = merged(find_copies(samples.pictures, progress), given)
    testable = [np.count_nonzero(count_by_class(groups, samples.labels) > 1) for groups in (found, given)]
    return given if testable[0] < 2 <= testable[1] else found


def find_copies(pictures: Pictures, progress: Progress = SILENT) -> Rows:
    """Return, for each picture, the first row among its copies and itself.

    An array is searched once, and that serves for every selection of half of it or more.
    """
    if not len(pictures):
        return np.arange(0)
    whole, rows = pictures.selection
    if whole.native is None or 2 * len(rows) < len(whole):
        return _search(pictures, progress)
    if whole not in _SEARCHED:
        _SEARCHED[whole] = _search(whole, progress)
    return leaders(_SEARCHED[whole][rows])


def _search(pictures: Pictures, progress: Progress) -> Rows:
    return connected(len(pictures), *_copy_pairs(_read_thumbnails(pictures, progress), progress))


def _read_thumbnails(pictures: Pictures, progress: Progress) -> Pixels:
    frame = replace(pictures.native or _FILE_FRAME, fit="pad")
    size = max(_VALUES_AT_A_TIME // math.prod(frame.shape), 1) if pictures.native else _FILES_AT_A_TIME
    parts = np.split(np.arange(len(pictures)), range(size, len(pictures), size))
    threads = THREADS if pictures.native else 1  # Files are decoded in threads already.
    read = in_threads(
        lambda rows: thumbnails(pictures.read(rows, frame)), parts, progress, tr("Reading pictures"), threads
    )
    return np.concatenate([thumbs for _, thumbs in read])


def _copy_pairs(thumbs: Pixels, progress: Progress) -> tuple[Rows, Rows]:
    """Return pairs of copies: just enough to join each group, so that a thousand frames make no million pairs."""
    parts = progress.batches(tr("Sketching pictures"), len(thumbs), _PAIRS_AT_A_TIME)
    descriptors = np.concatenate([coarse_descriptors(thumbs[part]) for part in parts])
    order, everything = np.argsort(descriptors.sum(axis=1)), np.arange(len(thumbs))
    nearest = np.empty((len(thumbs), _NEAREST), np.intp)
    nearest[order] = order[_nearest_earlier(descriptors[order], progress)]
    # Unlike pictures can share a descriptor, which must not hide a twin with the very same thumbnail.
    seen: dict[int, int] = {}
    twins = np.array([seen.setdefault(hash(thumb.tobytes()), row) for row, thumb in enumerate(thumbs)])
    # The frames of a burst follow each other, however their exposure drifts.
    candidates = np.column_stack([nearest, twins, np.maximum(everything - 1, 0)])

    def compare(part: slice) -> Rows:
        rows, others = np.repeat(everything[part], candidates.shape[1]), candidates[part].ravel()
        pairs = np.column_stack([rows, others])[
            (rows != others) & may_be_copies(descriptors[rows], descriptors[others])
        ]
        first, second = thumbs[pairs.T]
        copied = (first == second).all(axis=(1, 2, 3))
        if not copied.all():
            copied[~copied] = are_copies(first[~copied], second[~copied])
        return pairs[copied]

    batches = list(SILENT.batches("", len(thumbs), _PAIRS_AT_A_TIME // candidates.shape[1]))
    found = np.concatenate([pairs for _, pairs in in_threads(compare, batches, progress, tr("Comparing pictures"))])
    return found[:, 0], found[:, 1]


def _nearest_earlier(points: Floats32, progress: Progress) -> Rows:
    """Return each point's `_NEAREST` nearest among the `_WINDOW` before it, padded with the first point if too few."""
    # A point with a 1 appended, times another's column here, is their squared distance less a constant.
    targets = np.vstack([-2 * points.T, np.vecdot(points, points)])

    def search(part: slice) -> Rows:
        start, count = max(part.start - _WINDOW, 0), part.stop - part.start
        distances = np.pad(points[part], ((0, 0), (0, 1)), constant_values=1) @ targets[:, start : part.stop]
        distances[:, -count:][~np.tri(count, k=-1, dtype=bool)] = np.inf
        nearest = np.empty((count, _NEAREST), np.intp)
        for column in nearest.T:
            column[:] = distances.argmin(axis=1)
            distances[np.arange(count), column] = np.inf
        return start + nearest

    batches = list(SILENT.batches("", len(points), _SEARCHES_AT_A_TIME))
    return np.concatenate([nearest for _, nearest in in_threads(search, batches, progress, tr("Looking for copies"))])


def thumbnails(pictures: Pixels) -> Pixels:
    """Shrink N × H × W × C pictures to N × C × h × w, with h and w at most `_SIDE`."""
    count, height, width, channels = pictures.shape
    lower = _triangle_filter(height, _SIDE) @ pictures.reshape(count, height, -1).astype(np.float32)
    across = np.einsum("vw,cd->wcdv", _triangle_filter(width, _SIDE), np.eye(channels, dtype=np.float32))
    small = lower.reshape(-1, width * channels) @ across.reshape(width * channels, -1)
    return np.rint(small).astype(np.uint8).reshape(count, lower.shape[1], channels, -1).swapaxes(1, 2).copy()


def coarse_descriptors(thumbs: Pixels) -> Floats32:
    """Return a short vector for each thumbnail: its coarse shading and its mean colour. Copies lie close together."""
    small = _shrunk(thumbs, _DESCRIPTOR_SIDE) - 128
    return np.hstack([small.mean(axis=1).reshape(len(small), -1), small.mean(axis=(2, 3))])


def may_be_copies(first: Floats32, second: Floats32) -> NDArray[np.bool_]:
    """Return, for each pair of descriptors, whether their thumbnails are worth comparing."""
    return (first - second).std(axis=1) <= _DESCRIPTOR_DEVIATION


def are_copies(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    """Return, for each pair of thumbnails, whether one is a copy of the other, or the next frame of a burst.

    Their values all but match, as they are or once aligned; or they share so much texture that a larger change can be
    forgiven. Plain objects on a plain ground get no such allowance: two pairs of trousers share their outline. Tiny
    pictures have little but an outline, so they must match as they are.
    """
    copied = np.zeros(len(first), bool)
    near = np.flatnonzero(_difference(first, second) <= _RETOUCHED_DIFFERENCE)
    if not len(near):
        return copied
    difference, mismatch, texture = _compared(first[near], second[near])
    copied[near] = (difference <= _COPY_DIFFERENCE) & (mismatch <= _COPY_MISMATCH)
    if first.shape[2:] != (_SIDE, _SIDE):
        return copied
    copied[near] |= mismatch <= texture - _PLAIN_TEXTURE
    if len(rest := near[~copied[near] & (texture > _LEAST_TO_ALIGN)]):
        one, other = _aligned(first[rest], second[rest])
        if len(close := np.flatnonzero(_difference(one, other) <= _COPY_DIFFERENCE)):
            _, mismatch, texture = _compared(one[close], other[close])
            copied[rest[close]] = mismatch <= _ALIGNED_MISMATCH * texture
    return copied


def _difference(first: NDArray, second: NDArray) -> Floats32:
    change = (first - second.astype(np.float32)).reshape(len(first), -1)
    return np.sqrt(np.vecdot(change, change) / change.shape[1])


def _compared(first: NDArray, second: NDArray) -> tuple[Floats32, Floats32, Floats32]:
    """Return each pair's RMS difference, the share of its texture that differs, and its amount of texture, up to 1."""
    difference = _difference(first, second)
    gradients, others = _gradients(first), _gradients(second)
    texture = np.mean(gradients**2 + others**2, axis=1) / 2
    return difference, np.mean((gradients - others) ** 2, axis=1) / 2 / np.maximum(texture, 0.01), texture


def _aligned(first: Pixels, second: Pixels) -> tuple[Floats32, Floats32]:
    """Return each pair without the small shift, zoom, turn and change of exposure that best explains its difference.

    This is one step of Lucas and Kanade's method: the difference is regressed on what each change would do.
    """
    change = second - first.astype(np.float32)
    mean = first + change / 2
    down, across = np.gradient(mean, axis=(2, 3))
    y, x = np.linspace(-1, 1, _SIDE, dtype=np.float32)[:, None], np.linspace(-1, 1, _SIDE, dtype=np.float32)
    effects = [across, down, across * x + down * y, across * y - down * x, mean / 10, np.full_like(mean, 10)]
    design = np.stack(effects, axis=1).reshape(len(mean), len(effects), -1)
    ridge = _ALIGNING_RIDGE * design.shape[2] * np.eye(len(effects), dtype=np.float32)
    amounts = np.linalg.solve(design @ design.mT + ridge, design @ change.reshape(len(mean), -1, 1))
    left = change - (design.mT @ amounts).reshape(mean.shape)
    return mean - left / 2, mean + left / 2


def _gradients(thumbs: NDArray) -> Floats32:
    """Return the brightness gradients down and across, squashed into (−1, 1) so that no strong outline dominates."""
    grey = thumbs.mean(axis=1, dtype=np.float32)
    steps = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    return steps / np.sqrt(steps * steps + _FAINT_GRADIENT**2)


def _shrunk(planes: NDArray, side: int) -> Floats32:
    height, width = planes.shape[-2:]
    return _triangle_filter(height, side) @ planes.astype(np.float32, order="C") @ _triangle_filter(width, side).T


def _triangle_filter(length: int, side: int) -> Floats32:
    """Return the matrix that shrinks an axis of `length` values to at most `side`."""
    side = min(side, length)
    scale = length / side
    distances = np.subtract.outer((np.arange(side) + 0.5) * scale, np.arange(length) + 0.5)
    weights = np.maximum(1 - np.abs(distances) / scale, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
