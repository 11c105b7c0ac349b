from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.playing import User
from nbgui.core.pile.spot_check import assess, draw_check
from nbgui.core.pile.status_text import advice, status_line
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED


@pytest.fixture(scope="module")
def started(fashion):
    index, truth = fashion
    return User.of(index.features, truth).follow_suggestions(40)


def assessed(user):
    return assess(user.predictions, user.project.samples.draws)


def holds(user):
    """Whether the overall interval holds the truth, and the share of the classes' intervals that do."""
    estimate = assessed(user).estimate
    classes = [low <= np.sum(user.truth == label) <= high for label, (low, high) in enumerate(estimate.counts)]
    return estimate.interval[0] <= user.share_right <= estimate.interval[1], np.mean(classes)


def drawn(user, seed, count=50):
    rows, pool, _ = draw_check(user.project.labels, user.project.samples.draws, count, seed)
    return replace(user, project=user.project.with_check(rows, pool)), rows


def test_a_draw_takes_unlabelled_pictures_only_and_none_twice(started):
    user, first = drawn(started, 0)
    second = drawn(user, 0, 2000)[1]
    assert (
        len(first) == 50 and sorted([*first, *second]) == np.flatnonzero(started.project.labels == UNLABELLED).tolist()
    )


def test_there_is_no_estimate_until_a_drawn_picture_has_a_label(started):
    assessment = assessed(drawn(started, 0)[0])
    assert assessment.estimate is None and not assessment.withdrawn
    assert status_line(started.project.labels, started.project.classes, assessment) == "40 of 1,000 labelled by you"


@pytest.mark.parametrize("mistakes", [0, 5, 20])
def test_a_fresh_check_gives_about_the_exact_binomial_interval(started, mistakes):
    user = replace(started, index=replace(started.index)).check(1)
    rows, out_of_fold = user.project.check_rows, user.predictions.out_of_fold.copy()
    out_of_fold[rows] = (user.truth[rows] + (np.arange(50) < mistakes)) % 10
    assessment = assess(replace(user.predictions, out_of_fold=out_of_fold), user.project.samples.draws)
    found = assessment.estimate
    assert found.interval == pytest.approx(tuple(binomtest(50 - mistakes, 50).proportion_ci()), abs=0.01)
    assert found.accuracy == pytest.approx(1 - mistakes / 50, abs=0.01) and found.checked == 50
    assert sorted(found.mistakes) == sorted(rows[:mistakes]) and found.baseline == np.mean(
        user.truth[rows] == found.commonest
    )
    assert "about 100%" not in status_line(user.project.labels, user.project.classes, assessment)


def test_the_intervals_hold_the_truth_at_once_after_more_labels_and_after_corrections(started):
    held = []
    for seed in range(12):
        user = started.check(seed)
        corrected = user.label(np.flatnonzero(user.predictions.answers != user.truth)[:80])
        held.append([holds(each) for each in (user, user.follow_suggestions(100, 100), corrected)])
    assert (np.mean(held, axis=0) >= 0.9).all()


def test_the_interval_follows_labels_that_settle_whole_bursts(fashion):
    index, truth = fashion
    features = replace(index.features, values=index.features.values[:150].repeat(6, axis=0).astype(np.float32))
    features.values[:] += np.random.default_rng(0).normal(0, 2, features.values.shape)
    start = User.of(features, truth[:150].repeat(6)).follow_suggestions(10)
    later = [start.check(seed).follow_suggestions(100, 25) for seed in range(8)]
    assert sum(holds(each)[0] for each in later) >= 7 and min(each.share_right for each in later) > 0.93


def test_skipping_the_hard_pictures_cannot_raise_the_interval_past_the_truth(started):
    user, rows = drawn(started, 2)
    user = user.label(rows[started.predictions.answers[rows] == user.truth[rows]])
    found = assessed(user).estimate
    assert found.skipped > 5 and found.interval[0] < user.share_right


def test_removing_the_models_mistakes_cannot_leave_the_interval_below_the_truth(started):
    user = started.check(3)
    wrong = np.flatnonzero(user.predictions.answers != user.truth)
    assert holds(user.label(wrong, np.full(len(wrong), REMOVED)))[0]


def test_a_check_drawn_without_a_folder_is_withdrawn_until_it_is_extended_to_it(fashion):
    index, truth = fashion
    part = User.of(index.features, truth, np.flatnonzero(np.isin(truth, (1, 9)))).follow_suggestions(10).check(0)
    assert assessed(part).estimate.accuracy > 0.95
    user = part.moved_to(User.of(index.features, truth))
    absent = np.sum(~np.isin(truth, (1, 9)))
    assert assessed(user).estimate is None and f"{absent} pictures were absent" in assessed(user).withdrawn
    user = user.check(0)
    assert not np.isin(truth[user.project.check_rows[50:]], (1, 9)).any() and holds(user) == (True, 1)


def test_a_few_new_pictures_only_widen_the_interval(fashion):
    index, truth = fashion
    part = User.of(index.features, truth, np.arange(980)).follow_suggestions(40).check(0)
    user = part.moved_to(User.of(index.features, truth))
    assert assessed(user).estimate.uncovered == 20 and holds(user)[0]
    assert "20 pictures could not" in advice(user.predictions, user.project.classes, assessed(user))[0]


def test_removing_a_class_withdraws_the_check_until_its_pictures_have_labels_again(started):
    user = started.check(4)
    project = user.project.edited(user.project.edits.merging(["9"], None))
    user = replace(user, project=project, truth=np.where(user.truth == 9, NONE_OF_THESE, user.truth))
    assert assessed(user).estimate is None and "lost their class" in assessed(user).withdrawn
    assert holds(user.label(project.check_rows))[0]


def test_a_rare_class_is_not_hidden_behind_a_high_accuracy(fashion):
    index, truth = fashion
    rows = np.append(np.flatnonzero(truth != 8), np.flatnonzero(truth == 8)[:12])
    user = (
        User.of(index.features, np.where(truth == 8, 0, NONE_OF_THESE), rows).label(np.array([len(rows) - 1])).check(0)
    )
    assessment, names = assessed(user), user.project.classes
    assert "always “None of these” would score 9" in status_line(user.project.labels, names, assessment)
    assert (
        assessment.estimate.counts[0][1] >= 12
        and "says little about “0”" in advice(user.predictions, names, assessment)[0]
    )
