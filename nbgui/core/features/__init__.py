"""The feature extractors between a picture and naive Bayes, and `KINDS`, their registry."""

from nbgui.core.features.hog import Hog
from nbgui.core.features.patches import Patches
from nbgui.core.features.pixels import RawPixels
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.stage import Features

Kind = type[Features]

KINDS: dict[str, Kind] = {kind.name: kind for kind in (RawPixels, Hog, Patches, Pretrained)}
"""Each `Features` subclass by its `name`, from the least accurate to the most. Add a class to offer a new kind."""


def better_kind(name: str) -> str | None:
    """Return the name of the next more accurate kind of features, or None after the last."""
    names = list(KINDS)
    return next(iter(names[names.index(name) + 1 :]), None)
