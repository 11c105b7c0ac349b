"""How a data set's stored values became pictures. A model keeps this, to read new samples in the same way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    """Every field is a JSON value with a default, because the model file stores them by name."""
