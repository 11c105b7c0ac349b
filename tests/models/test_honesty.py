"""The accuracy stays honest despite copies, recordings, edits on a model's advice, and small classes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from nbgui.core import Settings, train
from nbgui.core.data.split import hold_out
from nbgui.core.export.report import write_report
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions
from nbgui.core.models.leakage import find_leakage
from nbgui.core.models.training import predict_training
from nbgui.core.review.checklist import find_doubts
from tests.models.making import dataset, samples, scenes, with_copies

LDA = Settings(lda=True, variance="map")
each_learner = pytest.mark.parametrize(
    "settings", [Settings(), LDA, replace(LDA, likelihood="kernel")], ids=["plain", "lda", "kernel"]
)


def cross_validated(train_samples):
    return dataset(train_samples, evaluation="cross-validation")


@each_learner
def test_copies_of_unlearnable_pictures_raise_neither_accuracy_nor_confidence(settings):
    run = train(cross_validated(samples(*with_copies(*scenes(40), 4))), settings)
    low, high = run.metrics.interval
    assert low < 0.5 < high and high - low > 0.25
    assert run.model.predict(samples(*scenes(100, seed=1)).source).confidence.mean() < 0.62
    assert find_leakage(run).count == 0 and not cautions(run)


@each_learner
def test_copies_hide_no_wrong_label_and_make_no_new_picture_unfamiliar(settings):
    pixels, labels = scenes(40, signal=25)
    labels[0] = 1
    run = train(dataset(samples(*with_copies(pixels, labels, 3))), settings)
    assert {doubt.row for doubt in find_doubts(run)} == {0, 40, 80}
    assert run.model.predict(samples(*scenes(100, signal=25, seed=1)).source).unfamiliar.mean() < 0.1


def test_the_interval_is_wilsons_with_copies_counted_once():
    pixels, labels = scenes(100, signal=6)
    run = train(hold_out(dataset(samples(np.tile(pixels, (3, 1, 1, 1)), np.tile(labels, 3))), 0))
    assert run.metrics.total == 60
    assert run.metrics.interval == pytest.approx(binomtest(run.metrics.correct // 3, 20).proportion_ci(method="wilson"))


def test_a_given_test_set_stays_whole_and_its_copies_are_counted(tmp_path):
    (pixels, labels), (fresh, truth) = scenes(40), scenes(30, seed=1)
    test = samples(np.concatenate([fresh, pixels[:10]]), np.concatenate([truth, labels[:10]]), "test")
    run = train(dataset(samples(pixels, labels), test), LDA)
    assert run.metrics.total == 40 and not cautions(run)
    write_report(run, tmp_path / "report.html")
    leakage = find_leakage(run)
    assert (leakage.count, leakage.accuracy) == (10, np.mean(run.predictions.labels[:30] == truth))
    (caution,) = cautions(run)
    assert caution.startswith("10 tested pictures have a copy") and f"{leakage.accuracy:.1%}" in caution
    page = (tmp_path / "report.html").read_text("utf-8")
    assert caution in page and summaries.accuracy_context(run.metrics) in page


def test_no_second_accuracy_is_given_where_copies_hardly_change_it():
    (pixels, labels), (fresh, truth) = scenes(40, signal=25), scenes(300, signal=25, seed=1)
    test = samples(np.concatenate([fresh, pixels[:1]]), np.concatenate([truth, labels[:1]]), "test")
    run = train(dataset(samples(pixels, labels), test), LDA)
    assert find_leakage(run).count == 1
    assert cautions(run) == ("1 tested picture has a copy in training, which hardly changes the accuracy.",)


@pytest.mark.parametrize("times", [6, 30])
def test_classes_that_are_one_picture_each_are_warned_of(times):
    run = train(hold_out(dataset(samples(*with_copies(*scenes(2), times))), 0))
    assert find_leakage(run).accuracy is None
    assert "says nothing about new pictures" in cautions(run)[-1]


@each_learner
def test_one_recording_a_class_gives_a_model_and_no_accuracy(settings):
    pixels, labels = scenes(40, signal=40)
    run = train(cross_validated(replace(samples(pixels, labels), groups=labels)), settings)
    assert run.metrics is None and not find_doubts(run)
    assert cautions(run)[0].startswith("Too small to test: “class 0”, “class 1”")
    fresh, truth = scenes(20, signal=40, seed=1)
    answers = run.model.predict(samples(fresh, truth).source)
    assert (answers.labels == truth).all() and 0.7 < answers.confidence.mean() < 0.9


def test_only_the_classes_with_two_recordings_are_scored():
    pixels, labels = scenes(60, 3, signal=40)
    groups = np.where(labels == 2, 9, np.arange(60) % 6)
    run = train(cross_validated(replace(samples(pixels, labels), groups=groups)), LDA)
    assert run.metrics.support.tolist() == [20, 20, 0] and "“class 2”" in cautions(run)[0]
    assert len(predict_training(run)) == 60


@pytest.mark.parametrize("accept", [True, False], ids=["accept", "remove"])
def test_following_every_doubt_does_not_raise_the_accuracy(accept):
    data = cross_validated(samples(*scenes(60, 3, signal=6)))
    before, labels = train(data, LDA), data.train.labels.copy()
    doubts = find_doubts(before)
    for doubt in doubts:
        labels[doubt.row] = doubt.suggested if accept else -1
    after = train(data.advised(labels), LDA)
    assert len(doubts) > 10
    np.testing.assert_array_equal(after.metrics.confusion, before.metrics.confusion)
    np.testing.assert_array_equal(after.dataset.train.labels, labels[labels >= 0])
    assert f"before {len(doubts)} edits made on the model’s advice" in cautions(after)[0]
    assert len(predict_training(after)) == len(after.dataset.train)


def test_removing_a_whole_class_on_advice_does_not_raise_the_accuracy():
    pixels, labels = scenes(40, signal=30)
    labels += 1
    labels[:3] = 0
    data = cross_validated(samples(pixels, labels))
    before, after = train(data), train(data.advised(np.where(labels == 0, -1, labels)))
    assert after.model.classes == ("class 1", "class 2")
    assert after.metrics.total == 40 and 0.8 < after.metrics.accuracy <= before.metrics.accuracy < 1


def test_labels_that_a_model_gave_are_trained_on_and_not_scored():
    run = train(cross_validated(replace(samples(*scenes(30, signal=30)), guessed=np.arange(30) >= 20)))
    assert (len(run.dataset.train), run.metrics.total) == (30, 20)
    assert cautions(run) == ("10 pictures that a model chose or labelled are trained on, but not tested.",)


def test_classes_that_the_test_lacks_are_named():
    pixels, labels = scenes(63, 3)
    labels[-3:] = 3
    data = dataset(samples(pixels, labels), samples(*scenes(10, seed=1), "test"), "holdout")
    changed, small, untested = cautions(train(replace(data, taken_from_test=2)))
    assert "2 test pictures" in changed
    assert small.startswith("Too small to test: “class 3”.") and "nothing about “class 2”," in untested


def test_uneven_classes_bring_the_mean_over_classes():
    pixels, labels = scenes(80, signal=6)
    rows = np.flatnonzero((labels == 0) | (np.arange(80) < 20))
    even, uneven = (
        train(cross_validated(each)) for each in (samples(pixels, labels), samples(pixels[rows], labels[rows]))
    )
    mean = balanced_accuracy_score(labels[rows], uneven.predictions.labels)
    assert "largest class gets 80.0%" in summaries.accuracy_context(uneven.metrics)
    assert f"mean over them is {mean:.1%}" in summaries.accuracy_context(uneven.metrics)
    assert "mean over" not in summaries.accuracy_context(even.metrics)
