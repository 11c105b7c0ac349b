import threading
import tracemalloc
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbgui.core.base.errors import Cancelled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.bayes import moments
from nbgui.core.bayes.moments import Moments


def assert_describes(moments, X, labels):
    for label in range(len(moments.mean)):
        mine = X[labels == label].astype(float)
        count = np.sum(~np.isnan(mine), axis=0)
        mean = np.nansum(mine, axis=0) / np.maximum(count, 1)
        assert (moments.count[label] == count).all()
        np.testing.assert_allclose(moments.mean[label], mean, rtol=1e-12, atol=1e-12)
        np.testing.assert_allclose(moments.m2[label], np.nansum((mine - mean) ** 2, axis=0), rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64, bool])
@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("shape", [(3000, 700), (300, 7000), (20_000, 3)])
def test_every_type_layout_and_order_of_rows(arrange, dtype, grouped, shape):
    random = np.random.default_rng(0)
    X = arrange(random.integers(0, 256, shape).astype(dtype))
    labels = random.choice(4, len(X), p=[0.9, 0, 0.09, 0.01])
    labels = np.sort(labels) if grouped else labels
    X.flags.writeable = False
    moments = Moments.of(X, labels, 4)
    assert moments.count.shape == (4, 1)
    assert_describes(moments, X, labels)


def test_bytes_are_exact_at_their_largest(arrange, monkeypatch):
    monkeypatch.setattr("nbgui.core.bayes.moments._SHORTEST_ROW", 0)
    rows = 1_000_003
    X = arrange(np.full((rows, 3), [255, 255, 15], np.uint8))
    X[5, 1] = 254
    moments = Moments.of(X, np.zeros(rows, int), 1)
    assert moments.mean[0].tolist() == [255, float(255 - Fraction(1, rows)), 15]
    assert moments.m2[0].tolist() == [0, pytest.approx(1 - 1 / rows, rel=1e-15), 0]


@pytest.mark.parametrize("classes", [2, 10, 11])
def test_bright_bytes_in_any_order_have_exact_sums(arrange, classes):
    random = np.random.default_rng(0)
    X = random.integers(253, 256, (70_001, 40), np.uint8)
    labels = np.where(random.random(len(X)) < 0.99, 0, random.integers(classes, size=len(X)))
    expected = [[(X[labels == label].astype(int) ** power).sum(axis=0) for label in range(classes)] for power in (1, 2)]
    assert np.array_equal(moments.byte_sums(arrange(X), labels, classes, SILENT, ""), expected)


def test_no_rows_of_bytes_count_as_none(arrange):
    assert not Moments.of(arrange(np.zeros((0, 5), np.uint8)), np.zeros(0, int), 2).count.any()


def test_the_order_of_rows_of_bytes_changes_no_bit():
    random = np.random.default_rng(0)
    X, labels = random.integers(0, 256, (3000, 500), np.uint8), np.arange(3000) % 3
    order = random.permutation(3000)
    assert np.array_equal(Moments.of(X, labels, 3).m2, Moments.of(X[order], labels[order], 3).m2)


def test_a_large_mean_does_not_swamp_a_small_spread():
    X = 1e9 + np.tile([[0.0], [0.5]], (50_000, 1))
    assert Moments.of(X, np.zeros(len(X), int), 1).m2[0, 0] == pytest.approx(len(X) / 16, rel=1e-12)


@given(st.integers(0, 1000), st.lists(st.integers(0, 60), max_size=5), st.sampled_from([0, 0.3, 0.9]))
def test_any_batching_gives_the_same_moments_with_values_missing(seed, cuts, missing):
    random = np.random.default_rng(seed)
    X, labels = random.normal(50, 3, (60, 4)), random.integers(0, 3, 60)
    X[random.random(X.shape) < missing] = np.nan
    batches = np.split(np.arange(60), sorted(cuts))
    assert_describes(reduce(Moments.merged, (Moments.of(X[rows], labels[rows], 3) for rows in batches)), X, labels)


def test_a_weight_counts_as_so_many_rows():
    random = np.random.default_rng(0)
    X, labels, weights = random.normal(size=(900, 3)), np.arange(900) % 2, random.integers(0, 4, 900)
    X[::7, 1] = np.nan
    X[weights == 0] = 1e100
    moments = Moments.of(X, labels, 2, weights=weights.astype(float))
    assert_describes(moments, X.repeat(weights, axis=0), labels.repeat(weights))


def test_no_copy_is_made_of_the_data(arrange):
    X = arrange(np.ones((20_000, 3000), np.uint8))
    tracemalloc.start()
    Moments.of(X, np.arange(len(X)) % 2, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_cancelling_stops_the_work_and_its_threads():
    cancel, threads = threading.Event(), threading.active_count()
    with pytest.raises(Cancelled):
        Moments.of(np.ones((5000, 1000)), np.arange(5000) % 9, 9, Progress(lambda _: cancel.set(), cancel))
    assert threading.active_count() == threads
