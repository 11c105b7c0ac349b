"""Finding the pictures that are copies of each other, or near-identical frames of one burst."""

import math
from dataclasses import replace

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import in_threads
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.data import likeness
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


def find_groups(samples: Samples, progress: Progress = SILENT) -> Rows:
    """For each sample, the first row that it must stay with: in its given group, or as a copy. Tables have no copies.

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
    """For each picture, the first row among its copies and itself."""
    if not len(pictures):
        return np.arange(0)
    return connected(len(pictures), *_links(_read(pictures, progress), progress))


def _read(pictures: Pictures, progress: Progress) -> Pixels:
    frame = replace(pictures.native or _FILE_FRAME, fit="pad")
    size = max(_VALUES_AT_A_TIME // math.prod(frame.shape), 1) if pictures.native else _FILES_AT_A_TIME
    rows, parts = np.arange(len(pictures)), progress.batches(tr("Reading pictures"), len(pictures), size)
    return np.concatenate([likeness.thumbnails(pictures.read(rows[part], frame)) for part in parts])


def _links(thumbs: Pixels, progress: Progress) -> tuple[Rows, Rows]:
    """Pairs of copies: enough to join each group, so that a thousand frames of one scene make no million pairs."""
    parts = progress.batches(tr("Sketching pictures"), len(thumbs), _PAIRS_AT_A_TIME)
    sketches = np.concatenate([likeness.sketches(thumbs[part]) for part in parts])
    order, everything = np.argsort(sketches.sum(axis=1)), np.arange(len(thumbs))
    nearest = np.empty((len(thumbs), _NEAREST), np.intp)
    nearest[order] = order[_nearest_earlier(sketches[order], progress)]
    # Unlike pictures can share a sketch, which must not hide a twin with the very same thumbnail.
    seen: dict[int, int] = {}
    twins = np.array([seen.setdefault(hash(thumb.tobytes()), row) for row, thumb in enumerate(thumbs)])
    # The frames of a burst follow each other, however their exposure drifts.
    candidates = np.column_stack([nearest, twins, np.maximum(everything - 1, 0)])

    def compare(part: slice) -> Rows:
        rows, others = np.repeat(everything[part], candidates.shape[1]), candidates[part].ravel()
        pairs = np.column_stack([rows, others])[
            (rows != others) & likeness.may_be_alike(sketches[rows], sketches[others])
        ]
        return pairs[likeness.are_alike(*thumbs[pairs.T])] if len(pairs) else pairs

    batches = list(SILENT.batches("", len(thumbs), _PAIRS_AT_A_TIME // candidates.shape[1]))
    found = np.concatenate([pairs for _, pairs in in_threads(compare, batches, progress, tr("Comparing pictures"))])
    return found[:, 0], found[:, 1]


def _nearest_earlier(points: Floats32, progress: Progress) -> Rows:
    """For each point, the `_NEAREST` nearest among the `_WINDOW` before it. The first point makes up for any lack."""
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
