import math

import pytest

from nbgui.core.base import wording


@pytest.mark.parametrize(
    ("value", "text"), [(1.234, "+1.23"), (-0.006, "−0.01"), (-0.004, "0.00"), (0.004, "0.00"), (-math.inf, "−∞")]
)
def test_evidence_takes_a_side_only_where_it_shows(value, text):
    assert wording.signed(value) == text


@pytest.mark.parametrize(("seconds", "text"), [(0.004, "<0.1 s"), (1.26, "1.3 s"), (450, "7.5 min")])
def test_a_time_is_never_nothing(seconds, text):
    assert wording.duration(seconds) == text


@pytest.mark.parametrize(("value", "text"), [(0, "0%"), (1e-9, "<0.1%"), (0.5, "50.0%"), (0.99999, ">99.9%")])
def test_a_probability_is_not_rounded_to_certainty(value, text):
    assert wording.probability(value) == text
