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
_SEARCHES_AT_A_TIME = 64
_WINDOW = 20_000  # Each picture is compared with this many of the nearest brightness, so the time grows in step with N.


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
    return connected(len(pictures), np.arange(len(pictures)), _links(_read(pictures, progress), progress))


def _read(pictures: Pictures, progress: Progress) -> Pixels:
    frame = replace(pictures.native or _FILE_FRAME, fit="pad")
    size = max(_VALUES_AT_A_TIME // math.prod(frame.shape), 1) if pictures.native else _FILES_AT_A_TIME
    rows, parts = np.arange(len(pictures)), progress.batches(tr("Reading pictures"), len(pictures), size)
    return np.concatenate([likeness.thumbnails(pictures.read(rows[part], frame)) for part in parts])


def _links(thumbs: Pixels, progress: Progress) -> Rows:
    """For each picture, a copy of it that comes earlier in order of brightness, or else itself.

    One link each is enough to join a group, and keeps a thousand frames of one scene from making a million pairs.
    """
    parts = progress.batches(tr("Sketching pictures"), len(thumbs), _PAIRS_AT_A_TIME)
    sketches = np.concatenate([likeness.sketches(thumbs[part]) for part in parts])
    order = np.argsort(sketches.sum(axis=1))
    candidates = order[_nearest_earlier(sketches[order], progress)]

    links = np.arange(len(thumbs))
    twins: dict[int, int] = {}
    for part in progress.batches(tr("Comparing pictures"), len(order), _PAIRS_AT_A_TIME):
        rows, others = order[part], candidates[part]
        # Unlike pictures can share a sketch, which must not hide a twin with the very same thumbnail.
        firsts = np.array([twins.setdefault(hash(thumbs[row].tobytes()), row) for row in rows])
        others = np.where(firsts != rows, firsts, others)
        links[rows] = np.where(likeness.are_alike(thumbs[rows], thumbs[others]), others, rows)
    return links


def _nearest_earlier(points: Floats32, progress: Progress) -> Rows:
    """For each point, the nearest among the `_WINDOW` before it. The first gets itself."""
    # A point with a 1 appended, times another's column here, is their squared distance less a constant.
    targets = np.vstack([-2 * points.T, np.vecdot(points, points)])

    def search(part: slice) -> Rows:
        start, count = max(part.start - _WINDOW, 0), part.stop - part.start
        distances = np.pad(points[part], ((0, 0), (0, 1)), constant_values=1) @ targets[:, start : part.stop]
        distances[:, -count:][~np.tri(count, k=-1, dtype=bool)] = np.inf
        return start + distances.argmin(axis=1)

    searches = in_threads(
        search, list(SILENT.batches("", len(points), _SEARCHES_AT_A_TIME)), progress, tr("Looking for copies")
    )
    return np.concatenate([nearest for _, nearest in searches])
