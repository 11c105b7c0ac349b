from itertools import permutations

import numpy as np
import pytest

from nbgui.core.base.colours import class_colour, evidence_colours


def seen(colour, eyes):
    """Red against green, which some cannot see; yellow against blue; and light against dark, which counts double."""
    red, green, blue = colour
    return np.array([(red - green) * (eyes == "usual"), (red + green) / 2 - blue, 2 * (max(colour) + min(colour)) / 2])


@pytest.mark.parametrize("on_dark", [False, True])
@pytest.mark.parametrize("eyes", ["usual", "red-green blind"])
def test_the_two_sides_of_the_evidence_are_far_apart_and_take_no_other_class_colour(eyes, on_dark):
    for label, versus in permutations(range(20), 2):
        in_favour, against = evidence_colours(class_colour(label), class_colour(versus), on_dark)
        assert in_favour == class_colour(label)
        assert np.linalg.norm(seen(in_favour, eyes) - seen(against, eyes)) >= 110
        if against != class_colour(versus):
            assert all(abs(seen(against, eyes) - seen(class_colour(each), eyes))[2] >= 80 for each in range(20))


def test_blue_and_orange_keep_their_own_colours():
    assert evidence_colours(class_colour(0), class_colour(1)) == (class_colour(0), class_colour(1))
