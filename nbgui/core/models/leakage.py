"""Train-test leakage: tested pictures that have a copy in training, and the accuracy without them."""

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.copies import find_copies
from nbgui.core.data.dataset import Samples
from nbgui.core.data.groups import merged, sizes
from nbgui.core.models.metrics import Leakage, Metrics
from nbgui.core.models.model import Run


def find_leakage(run: Run, progress: Progress = SILENT) -> Leakage | None:
    """Count the tested pictures that have a copy in training. Return None for a table, or if nothing was tested.

    This reads every picture, so the result is cached in `run.findings`.
    """
    dataset, tested, predictions = run.dataset, run.dataset.evaluated, run.predictions
    if dataset.is_table or tested is None or predictions is None:
        return None
    if run.findings.leakage is None:
        if dataset.test is None:
            clean = _rows_without_leakage(tested, progress)
        else:
            copies = find_copies(dataset.all_pictures.pictures, progress)
            clean = np.flatnonzero(copies[len(dataset.train) :] >= len(dataset.train))
        groups = None if tested.groups is None else tested.groups[clean]
        others = Metrics.of(predictions.take(clean), tested.labels[clean], groups, run.missed) if len(clean) else None
        run.findings.leakage = Leakage(len(tested) - len(clean), others)
    return run.findings.leakage


def _rows_without_leakage(tested: Samples, progress: Progress) -> Rows:
    """Return the rows whose copies all shared their fold: every row, unless copies were too many for that."""
    assert tested.groups is not None
    return np.flatnonzero(sizes(merged(find_copies(tested.pictures, progress), tested.groups)) == sizes(tested.groups))
