"""A table of how many of a project's pictures each folder has of each class."""

from collections import Counter
from pathlib import Path

import numpy as np

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.io.spreadsheet import write_rows
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.project.project import Project
from nbgui.core.project.provenance import Provenance

_COLUMNS = "folder", "label", "pictures", "user", "model", "events"


def write_counts(project: Project, rows: Rows, final: FinalLabels, path: Path, progress: Progress = SILENT) -> None:
    """Write a line for each folder and class of those rows. A burst is one event of each class that it shows."""
    provenance, bursts = Provenance.of(project, progress), project.originals.groups[rows]
    cells = list(zip(provenance.folder_numbers[rows].tolist(), final.labels.tolist(), strict=True))
    pictures, by_user = Counter(cells), Counter(cell for cell, own in zip(cells, final.from_user, strict=True) if own)
    events = Counter(cell for cell, _ in set(zip(cells, np.where(bursts < 0, -1 - rows, bursts).tolist(), strict=True)))
    names = *final.classes, ""

    def line(cell: tuple[int, int]) -> list[str]:
        numbers = pictures[cell], by_user[cell], pictures[cell] - by_user[cell], events[cell]
        return [provenance.folders[cell[0]], names[cell[1]], *map(str, numbers)]

    write_rows(path, [_COLUMNS, *map(line, sorted(pictures))])
