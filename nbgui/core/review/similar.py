"""Nearest-neighbour search among a run's training pictures, in the model's feature space."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.models.model import Run
from nbgui.core.models.picture.model import Inspection, PictureModel
from nbgui.core.models.picture.trainer import embed, embedding


@dataclass(frozen=True, eq=False)
class _Members:
    """One class's embeddings, kept together so that a search reads no others."""

    rows: Rows
    embeddings: NDArray[np.float32]
    squared_norms: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A nearest-neighbour index of one run's training pictures. It is slow to build and quick to query."""

    _model: PictureModel
    _classes: tuple[_Members, ...]

    @classmethod
    def of(cls, run: Run, progress: Progress = SILENT) -> "Neighbours":
        assert isinstance(run.model, PictureModel)
        embeddings, classes = embedding(run, progress), []
        for label in range(len(run.model.classes)):
            progress.check()
            rows = np.flatnonzero(run.fitted.labels == label)
            mine = embeddings[rows]
            classes.append(_Members(rows, mine, np.vecdot(mine, mine)))
        return cls(run.model, tuple(classes))

    def nearest(self, inspection: Inspection, label: int, count: int) -> Rows:
        """Return up to `count` rows of `run.fitted` in that class, the nearest to the inspected picture first."""
        members = self._classes[label]
        # The squared distance, less the picture's own squared length, which is the same for all.
        distances = members.squared_norms - 2 * (members.embeddings @ embed(self._model, inspection))
        return members.rows[np.argsort(distances)[:count]]
