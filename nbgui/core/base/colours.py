"""The classes' colours, the same in the window, in pictures and in reports."""

import colorsys

Colour = tuple[int, int, int]

# After the colour-blind-safe sets of Okabe and Ito and of Paul Tol, adjusted to show on white and on near-black.
# None is grey, which would vanish on an evidence map.
_SAFE = ("1f83c4", "e69f00", "009e73", "cc79a7", "c23b0e", "56b4e9", "999933", "8a6fd1", "a8506b", "e3cd1e")
_GOLDEN_TURN = 0.381966


def class_colour(index: int) -> Colour:
    if index < len(_SAFE):
        red, green, blue = bytes.fromhex(_SAFE[index])
    else:
        shade = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, 0.42 + 0.1 * (index % 3), 0.55)
        red, green, blue = (round(255 * part) for part in shade)
    return red, green, blue
