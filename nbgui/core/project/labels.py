"""The negative labels, which mark a project's pictures that are in no class."""

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows

UNLABELLED = -1
NONE_OF_THESE = -2
REMOVED = -3
NO_REJECTIONS: Rows = np.zeros((0, 2), np.intp)
"""An empty list of pairs of a row and a class that it is not."""


def is_labelled(labels: Rows) -> NDArray[np.bool_]:
    """Return which pictures the user has answered for, with a class or with "none of these"."""
    return (labels >= 0) | (labels == NONE_OF_THESE)
