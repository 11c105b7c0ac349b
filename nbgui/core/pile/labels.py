"""The user's labels of a pile: for each picture the index of a class, or one of these constants."""

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows
from nbgui.core.project.labels import NONE_OF_THESE as NONE
from nbgui.core.project.labels import REMOVED, UNLABELLED

__all__ = ["NONE", "REMOVED", "UNLABELLED", "is_labelled"]


def is_labelled(labels: Rows) -> NDArray[np.bool_]:
    """Which pictures the user has answered for, with a class or with "none of these"."""
    return (labels >= 0) | (labels == NONE)
