"""Heat maps: values over a picture's area, turned into colours and laid over it."""

import numpy as np

from nbgui.core.base.colours import Colour
from nbgui.core.base.types import Floats, Pixels

_FULL_COLOUR_PERCENTILE = 95
_MAGMA = np.array([(12, 8, 38), (81, 18, 124), (183, 55, 121), (252, 137, 97), (252, 253, 191)])


def evidence_scale(evidence: Floats) -> float:
    """Return the evidence that gets the full colour. A few stronger pixels are clipped, or would wash out the rest."""
    strength = np.abs(evidence)
    return float(np.percentile(strength, _FULL_COLOUR_PERCENTILE) or strength.max() or 1)


def evidence_layer(evidence: Floats, in_favour: Colour, against: Colour) -> Pixels:
    """Return the evidence as an H × W × 4 RGBA layer: the colour says for which class, the opacity how strongly."""
    alpha = np.minimum(np.abs(evidence) / evidence_scale(evidence), 1) * 255
    colours = np.where(evidence[..., None] > 0, in_favour, against)
    return np.dstack([colours, alpha.round()]).astype(np.uint8)


def faded(pixels: Pixels) -> Pixels:
    """Return the picture in low-contrast grey, so that its own colours are not taken for evidence."""
    return (105 + pixels.mean(axis=2, keepdims=True) * 0.58).astype(np.uint8)


def overlaid(pixels: Pixels, layer: Pixels, longest: int, opacity: float = 0.85) -> Pixels:
    """Return the layer blended over the faded picture, resized so that its longer side is `longest` pixels."""
    height, width = (max(1, round(side * longest / max(layer.shape[:2]))) for side in layer.shape[:2])
    under, over = enlarged(faded(pixels), height, width), enlarged(layer, height, width)
    alpha = over[..., 3:] / 255 * opacity
    return (under * (1 - alpha) + over[..., :3] * alpha).round().astype(np.uint8)


def enlarged(pixels: Pixels, height: int, width: int) -> Pixels:
    """Resize a picture by nearest-neighbour sampling."""
    rows = np.arange(height) * pixels.shape[0] // height
    columns = np.arange(width) * pixels.shape[1] // width
    return pixels[rows][:, columns]


def intensity_map(values: Floats) -> Pixels:
    """Colour H × W non-negative values as RGB, from dark at 0 to bright at the largest."""
    place = values / (values.max() or 1) * (len(_MAGMA) - 1)
    return np.dstack([np.interp(place, range(len(_MAGMA)), channel) for channel in _MAGMA.T]).astype(np.uint8)
