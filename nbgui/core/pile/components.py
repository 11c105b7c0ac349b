"""The principal components of a pile's features: a linear map, so that it can become part of a model's LDA axes."""

from __future__ import annotations  # Naming `np.random.Generator` would import it, and slow the launch.

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.types import Floats32, Rows

_KEPT = 512
_WHITENING = 0.1
"""Each component is divided by this power of its variance, so that the first few do not decide everything."""
_SAMPLE = 4000
_SAMPLE_VALUES = 2**24
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Components:
    """Where the pictures are all the same, there is one component and every score is 0."""

    mean: Floats32
    axes: Floats32
    """Features × components, the widest first."""

    @classmethod
    def fit(cls, values: NDArray, rows: Rows, random: np.random.Generator, progress: Progress) -> Self:
        """From a sample of those rows, by randomised subspace iteration (Halko, Martinsson and Tropp, 2011)."""
        count = min(_SAMPLE, max(3 * _KEPT, _SAMPLE_VALUES // values.shape[1]))
        sample = values[np.sort(random.permutation(rows)[:count])].astype(np.float32)
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= mean
        variance = np.einsum("ij,ij->j", sample, sample) / len(sample)
        if variance.mean() <= _ROUNDING * np.square(mean).mean():
            return cls(mean, np.zeros((len(mean), 1), np.float32))
        scale = (variance + variance.mean()) ** -0.5
        scale /= np.sqrt(variance @ scale**2)
        sample *= scale
        basis = random.standard_normal((len(mean), min(_KEPT + 16, *sample.shape)), np.float32)
        for _ in range(2):
            progress.step(tr("Finding similar pictures"))
            basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
        scores = sample @ basis
        spread, turn = np.linalg.eigh((scores.T @ scores).astype(np.float64))
        kept = min(_KEPT, np.count_nonzero(spread > 1e-6 * spread[-1]))
        turn = turn[:, ::-1][:, :kept] * (spread[::-1][:kept] / spread[-1]) ** -_WHITENING
        return cls(mean, scale[:, None] * (basis @ turn.astype(np.float32)))

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def scores(self, values: NDArray) -> Floats32:
        return np.subtract(values, self.mean, dtype=np.float32) @ self.axes
