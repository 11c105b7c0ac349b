"""The classes' colours, the same in the window, in pictures and in reports."""

import colorsys

Colour = tuple[int, int, int]

# After the colour-blind-safe sets of Okabe and Ito and of Paul Tol, adjusted to show on white and on near-black.
# None is grey, which would vanish on an evidence map.
_SAFE = ("1f83c4", "e69f00", "009e73", "cc79a7", "c23b0e", "56b4e9", "999933", "8a6fd1", "a8506b", "e3cd1e")
_GOLDEN_TURN = 0.381966
_DEEP_LIGHTNESS, _PALE_LIGHTNESS = 0.09, 0.88
_LEAST_YELLOWNESS_GAP = 170
_LEAST_HUE_GAP = 0.3


def class_colour(index: int) -> Colour:
    """Return the RGB colour of the class with that index. The first ten are safe for colour-blind readers."""
    if index >= len(_SAFE):
        return _from_hls(index * _GOLDEN_TURN % 1, 0.42 + 0.1 * (index % 3), 0.55)
    red, green, blue = bytes.fromhex(_SAFE[index])
    return red, green, blue


def evidence_colours(in_favour: Colour, against: Colour, on_dark: bool = False) -> tuple[Colour, Colour]:
    """Return the colours of the evidence for and against, given the two classes' own.

    The side in favour keeps its colour. So does the other, if it has another hue and lies at the other end of the axis
    from blue to yellow, which red-green colour-blind readers also see. Otherwise it becomes a very deep shade of
    itself, or a very pale one `on_dark` ground. No class has either.
    """
    hues = [colorsys.rgb_to_hsv(*colour)[0] for colour in (in_favour, against)]
    turn = abs(hues[0] - hues[1])
    first, second = _yellowness(in_favour), _yellowness(against)
    if first * second < 0 and abs(first - second) >= _LEAST_YELLOWNESS_GAP and min(turn, 1 - turn) >= _LEAST_HUE_GAP:
        return in_favour, against
    hue, _, saturation = colorsys.rgb_to_hls(*(part / 255 for part in against))
    return in_favour, _from_hls(hue, _PALE_LIGHTNESS if on_dark else _DEEP_LIGHTNESS, saturation)


def _from_hls(hue: float, lightness: float, saturation: float) -> Colour:
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, saturation))
    return red, green, blue


def _yellowness(colour: Colour) -> float:
    """Return a score that is positive for yellowish colours, and negative for bluish ones."""
    red, green, blue = colour
    return (red + green) / 2 - blue
