"""Gaussian curves as points to draw."""

import math

import numpy as np

from nbgui.core.base.types import Floats


def log_density(x: Floats, mean: Floats | float, std: Floats | float) -> Floats:
    return -0.5 * ((x - mean) / std) ** 2 - np.log(std * math.sqrt(2 * math.pi))


def bell(mean: float, std: float) -> tuple[Floats, Floats]:
    """Sampled round its own mean, so that the narrowest curve keeps its peak."""
    x = mean + std * np.linspace(-4, 4, 81)
    return x, np.exp(log_density(x, mean, std))
