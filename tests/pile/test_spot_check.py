from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from nbgui.core.pile.spot_check import draw_check, estimate_accuracy
from nbgui.core.pile.status_text import status_line
from nbgui.core.project.labels import UNLABELLED
from tests.pile.playing import accuracy_of, follow_suggestions, label


@pytest.fixture(scope="module")
def started(fashion):
    index, truth = fashion
    return follow_suggestions(label(index, truth, []), truth, 40)


def estimate(predictions, before, drawn):
    return estimate_accuracy(predictions, drawn, len(drawn) * (predictions.by_user & ~before.by_user))


def test_a_draw_takes_unlabelled_pictures_only_and_none_twice(started):
    first = draw_check(started.labels, [], 50, seed=0)
    second = draw_check(started.labels, first, 2000, seed=0)
    assert len(first) == 50 and sorted([*first, *second]) == np.flatnonzero(started.labels == UNLABELLED).tolist()


def test_there_is_no_estimate_until_a_drawn_picture_has_a_label(started):
    assert estimate(started, started, draw_check(started.labels, [], seed=0)) is None
    assert status_line(started.labels, None) == "40 of 1,000 labelled by you"


@pytest.mark.parametrize("mistakes", [0, 5, 20])
def test_a_fresh_check_gives_about_the_exact_binomial_interval(fashion, started, mistakes):
    index, truth = fashion
    drawn = draw_check(started.labels, [], seed=1)
    predictions = label(index, truth, drawn, started)
    out_of_fold = predictions.out_of_fold.copy()
    out_of_fold[drawn] = (truth[drawn] + (np.arange(50) < mistakes)) % 10
    found = estimate(replace(predictions, out_of_fold=out_of_fold), started, drawn)
    assert found.interval == pytest.approx(tuple(binomtest(50 - mistakes, 50).proportion_ci()), abs=0.01)
    assert found.accuracy == pytest.approx(1 - mistakes / 50, abs=0.01) and found.checked == 50
    assert "about 100%" not in status_line(predictions.labels, found)


def test_the_interval_holds_the_truth_at_once_and_after_more_labels(fashion, started):
    (index, truth), held = fashion, []
    for seed in range(20):
        drawn = draw_check(started.labels, [], seed=seed)
        checked = label(index, truth, drawn, started)
        for predictions in (checked, follow_suggestions(checked, truth, 100, 100)):
            low, high = estimate(predictions, started, drawn).interval
            held.append(low <= accuracy_of(predictions, truth) <= high)
    assert sum(held[::2]) >= 18 and sum(held[1::2]) >= 18


def test_skipping_the_hard_pictures_cannot_raise_the_interval_past_the_truth(fashion, started):
    index, truth = fashion
    drawn = draw_check(started.labels, [], seed=2)
    predictions = label(index, truth, drawn[started.answers[drawn] == truth[drawn]], started)
    found = estimate(predictions, started, drawn)
    assert found.skipped > 5 and found.interval[0] < accuracy_of(predictions, truth)
