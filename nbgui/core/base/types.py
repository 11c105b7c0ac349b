"""Type aliases for the arrays and the stored state that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Rows = NDArray[np.intp]
"""An array of indexes: of samples, classes or features."""
Pixels = NDArray[np.uint8]
"""One picture, height × width × channels, or a batch with one more axis in front. Channels are 1 or 3."""
State = dict[str, Any]
"""What a model file stores of an object: JSON values, nested at will, with numeric arrays allowed as leaves."""
