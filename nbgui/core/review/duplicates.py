"""Groups of pictures that are copies of each other, within and across the training and test sets."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import in_threads
from nbgui.core.base.types import Floats32, Pixels, Rows
from nbgui.core.bayes.tiles import slices
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.review import likeness

_FILE_FRAME = Frame(32, 32, 3)
_FILES_AT_A_TIME = 16
_VALUES_AT_A_TIME = 2**20
_PAIRS_AT_A_TIME = 1024
_SEARCHES_AT_A_TIME = 64
_WINDOW = 20_000  # Each picture is compared with this many of the nearest brightness, so the time grows in step with N.


@dataclass(frozen=True)
class Duplicates:
    """Two or more copies of one picture. With rows in both sets, the test flatters the model."""

    train_rows: tuple[int, ...]
    test_rows: tuple[int, ...]
    exact: bool
    """All have the very same content. Otherwise some were resized, recompressed or retouched."""


def find_duplicates(dataset: Dataset, progress: Progress = SILENT) -> tuple[Duplicates, ...]:
    """The groups that span both sets first, then exact ones before near ones. A table has none."""
    if dataset.is_table:
        return ()
    pictures, first_test = dataset.all_pictures.pictures, len(dataset.train)
    thumbs = _read(pictures, progress)
    groups, found = _groups(_links(thumbs, progress)), []
    for done, rows in enumerate(groups):
        progress.step("Checking the copies", done, len(groups))
        train, test = rows[rows < first_test], rows[rows >= first_test] - first_test
        found.append(Duplicates(tuple(train.tolist()), tuple(test.tolist()), _are_exact(pictures, rows, progress)))
    return tuple(sorted(found, key=lambda group: (not (group.train_rows and group.test_rows), not group.exact)))


def _read(pictures: Pictures, progress: Progress) -> Pixels:
    frame = replace(pictures.native or _FILE_FRAME, fit="pad")
    size = max(_VALUES_AT_A_TIME // math.prod(frame.shape), 1) if pictures.native else _FILES_AT_A_TIME
    rows, parts = np.arange(len(pictures)), progress.batches("Reading pictures", len(pictures), size)
    return np.concatenate([likeness.thumbnails(pictures.read(rows[part], frame)) for part in parts])


def _links(thumbs: Pixels, progress: Progress) -> Rows:
    """For each picture, a copy of it that comes earlier in order of brightness, or else itself.

    One link each is enough to join a group, and keeps a thousand frames of one scene from making a million pairs.
    """
    parts = progress.batches("Sketching pictures", len(thumbs), _PAIRS_AT_A_TIME)
    sketches = np.concatenate([likeness.sketches(thumbs[part]) for part in parts])
    order = np.argsort(sketches.sum(axis=1))
    candidates = order[_nearest_earlier(sketches[order], progress)]

    links = np.arange(len(thumbs))
    twins: dict[int, int] = {}
    for part in progress.batches("Comparing pictures", len(order), _PAIRS_AT_A_TIME):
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

    searches = in_threads(search, slices(len(points), _SEARCHES_AT_A_TIME), progress, "Looking for copies")
    return np.concatenate([nearest for _, nearest in searches])


def _groups(links: Rows) -> list[Rows]:
    """The rows whose links lead to the same picture, where there are several, in order of their first rows."""
    while not np.array_equal(links, links[links]):
        links = links[links]
    rows = np.flatnonzero(np.bincount(links)[links] > 1)
    rows = rows[np.argsort(links[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(links[rows])) + 1) if len(rows) else []
    return sorted(groups, key=lambda group: group[0])


def _are_exact(pictures: Pictures, rows: Rows, progress: Progress) -> bool:
    first = pictures.digest(rows[0])
    for row in rows[1:]:
        progress.check()
        if pictures.digest(row) != first:
            return False
    return True
