"""Groups of pictures that are copies of each other, within and across the training and test sets."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.copies import find_copies
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.pictures import Pictures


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
    groups, found = _groups(find_copies(pictures, progress)), []
    for done, rows in enumerate(groups):
        progress.step(tr("Checking the copies"), done, len(groups))
        train, test = rows[rows < first_test], rows[rows >= first_test] - first_test
        found.append(Duplicates(tuple(train.tolist()), tuple(test.tolist()), _are_exact(pictures, rows, progress)))
    return tuple(sorted(found, key=lambda group: (not (group.train_rows and group.test_rows), not group.exact)))


def _groups(links: Rows) -> list[Rows]:
    """The rows that have the same first copy, where there are several, in order of their first rows."""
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
