"""Novelty detection: how far a picture is from the nearest class, by Mahalanobis distance."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Floats, Floats32, Rows, State
from nbgui.core.data.split import FOLDS, folds

_FALSE_ALARM_RATE = 0.025


@dataclass(frozen=True, eq=False)
class NoveltyDetector:
    """Flags the pictures whose Mahalanobis distance from every class mean is over `limit`.

    `centres`, K × D, are the class means after multiplying by `whitening`, D × D.
    """

    whitening: Floats32
    centres: Floats32
    limit: float

    @classmethod
    @single_threaded_blas()
    def fit(
        cls, novelty_features: Floats32, labels: Rows, seed: int, progress: Progress, groups: Rows | None = None
    ) -> Self:
        """Fit to N × D features, and set the limit from the distances of pictures held out with their groups."""
        fold = folds(labels, FOLDS, seed, groups)
        if not np.ptp(fold):  # They are all one group.
            fold = folds(labels, FOLDS, seed)
        distances = []
        for number in np.unique(fold):
            progress.step(tr("Learning what is familiar"), number, FOLDS)
            held = fold == number
            distances.append(cls._fit_gaussians(novelty_features[~held], labels[~held]).novelty(novelty_features[held]))
        return replace(cls._fit_gaussians(novelty_features, labels), limit=_limit(np.concatenate(distances)))

    @classmethod
    def _fit_gaussians(cls, novelty_features: Floats32, labels: Rows) -> Self:
        """Fit the class means and their shared covariance, with a limit of 1."""
        _, inverse, counts = np.unique(labels, return_inverse=True, return_counts=True)
        members = (np.arange(len(counts))[:, None] == inverse).astype(np.float32)
        centres = members @ novelty_features / counts[:, None].astype(np.float32)
        residuals = novelty_features - centres[inverse]
        count, width = novelty_features.shape
        # Shrunk toward a sphere, the more so the more entries there are to estimate. The scale is taken out, so that
        # the folds' distances compare with the final ones even when there are very few pictures.
        sphere = width**2 / 16
        scatter = (residuals.T @ residuals).astype(np.float64)
        variance = np.trace(scatter) / (count * width) + 1e-6
        shape = (scatter / variance + sphere * np.eye(width)) / (count + sphere)
        whitening = np.linalg.inv(np.linalg.cholesky(shape)).T.astype(np.float32, order="C")
        return cls(whitening, centres @ whitening, 1.0)

    def novelty(self, novelty_features: Floats32) -> Floats:
        """Return each picture's distance to the nearest class, divided by the limit. Above 1 it is flagged."""
        points = (novelty_features @ self.whitening).astype(np.float64)
        centres = self.centres.astype(np.float64)
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).min(axis=1) + (points**2).sum(axis=1)
        return np.sqrt(nearest.clip(0)) / self.limit

    def state(self) -> State:
        return {"whitening": self.whitening, "centres": self.centres, "limit": self.limit}

    @classmethod
    def from_state(cls, state: State) -> Self:
        if not state["limit"] > 0:
            raise ValueError("the limit of familiarity is not above 0")
        return cls(np.asarray(state["whitening"], np.float32), np.asarray(state["centres"], np.float32), state["limit"])


def _limit(distances: Floats) -> float:
    """Return the conformal quantile of the distances or, with too few for that, extrapolate beyond the largest."""
    count = len(distances)
    rank = math.ceil((count + 1) * (1 - _FALSE_ALARM_RATE))
    ordered = np.sort(distances)
    spread = max(distances.std(), distances.mean() / count**2 * 4)
    limit = ordered[rank - 1] if rank <= count else ordered[-1] - spread * math.log(_FALSE_ALARM_RATE * (count + 1))
    return max(float(limit), 1e-3)
