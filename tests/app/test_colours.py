from itertools import permutations

import numpy as np
import pytest

from nbgui.core.base.colours import class_colour, evidence_colours


def seen(colour, eyes):
    """Where a colour lies in the plane of hues: red against green, which some cannot see, and yellow against blue."""
    red, green, blue = colour
    return np.array([(red - green) * (eyes == "usual"), (red + green) / 2 - blue])


@pytest.mark.parametrize("eyes", ["usual", "red-green blind"])
def test_the_two_sides_of_the_evidence_are_always_far_apart(eyes):
    for label, versus in permutations(range(40), 2):
        in_favour, against = evidence_colours(class_colour(label), class_colour(versus))
        assert in_favour == class_colour(label)
        assert np.linalg.norm(seen(in_favour, eyes) - seen(against, eyes)) >= 170


def test_blue_and_orange_keep_their_own_colours():
    assert evidence_colours(class_colour(0), class_colour(1)) == (class_colour(0), class_colour(1))
