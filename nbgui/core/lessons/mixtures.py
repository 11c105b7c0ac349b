"""Classes in a plane that are even mixtures of Gaussians, and how often a rule tells them apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from nbgui.core.base.types import Floats

_LATTICE = 17711  # A Fibonacci number, which spreads the points most evenly.


@dataclass(frozen=True, eq=False)
class Mixture:
    """Equally likely Gaussians with these centres, M × 2, and one covariance."""

    centres: Floats
    covariance: Floats

    def log_density(self, points: Floats) -> Floats:
        """Less a constant that all mixtures share."""
        offsets = points[..., None, :] - self.centres
        exponents = -0.5 * np.sum(offsets @ np.linalg.inv(self.covariance) * offsets, axis=-1)
        return np.logaddexp.reduce(exponents, axis=-1) - np.log(
            len(self.centres) * np.linalg.det(self.covariance) ** 0.5
        )

    def lattice(self) -> Floats:
        """Points that are spread as the mixture is, far more evenly than random ones."""
        index = np.arange(_LATTICE)
        radius, angle = np.sqrt(-2 * np.log((index + 0.5) / _LATTICE)), index * np.pi * (3 - math.sqrt(5))
        noise = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
        return (self.centres[:, None] + noise @ np.linalg.cholesky(self.covariance).T).reshape(-1, 2)


def scores(classes: Sequence[Mixture], points: Floats) -> Floats:
    """Each class's log-density, along a new last axis."""
    return np.stack([each.log_density(points) for each in classes], axis=-1)


def accuracy(truth: Sequence[Mixture], believed: Sequence[Mixture]) -> float:
    """Of choosing the likeliest class as `believed`: exact for two Gaussians, else integrated to about 0.001."""
    if [len(each.centres) for each in truth] == [1, 1]:
        gap = truth[1].centres[0] - truth[0].centres[0]
        normal = np.linalg.solve(believed[0].covariance, gap)
        return NormalDist().cdf(normal @ gap / 2 / math.sqrt(normal @ truth[0].covariance @ normal or 1))
    right = [scores(believed, each.lattice()).argmax(axis=1) == label for label, each in enumerate(truth)]
    return float(np.mean([hits.mean() for hits in right]))
