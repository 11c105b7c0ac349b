"""Folds and held-out sets keep groups together, and stay stable as pictures are added."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nbgui.core.data.groups import connected, leaders, sizes
from nbgui.core.data.split import extend_split, folds, hold_out
from tests.models.making import dataset, samples, scenes, with_copies


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), min_size=1, max_size=40))
def test_linked_rows_are_grouped_as_scipy_groups_them(pairs):
    rows, others = np.array(pairs).T
    _, expected = connected_components(coo_array((np.ones(len(rows)), (rows, others)), (30, 30)), directed=False)
    np.testing.assert_array_equal(connected(30, rows, others), leaders(expected))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 25)), min_size=1, max_size=60), st.integers(0, 9))
def test_a_group_shares_a_fold_and_the_others_keep_theirs(rows, seed):
    labels, groups = np.array(rows).T
    fold, alone = folds(labels, 5, seed, groups), sizes(groups) == 1
    np.testing.assert_array_equal(fold, fold[leaders(groups)])
    np.testing.assert_array_equal(fold[alone], folds(labels, 5, seed)[alone])
    np.testing.assert_array_equal(fold, folds(3 - labels, 5, seed, groups))


def test_the_groups_of_each_class_are_shared_evenly_among_the_folds():
    groups = np.repeat(np.arange(30), 4)
    labels = groups % 3
    assert (np.bincount(labels * 5 + folds(labels, 5, 0, groups)) == 8).all()


def test_pictures_without_copies_keep_the_first_releases_split():
    split = hold_out(dataset(samples(*scenes(60, 3))), 0)
    assert split.test.pictures.numbers.tolist() == [5, 11, 12, 16, 20, 22, 27, 30, 36, 40, 43, 53]


def test_copies_are_held_out_together():
    split = hold_out(dataset(samples(*with_copies(*scenes(60), 3))), 0)
    assert len(split.test) == 36
    assert not set(split.test.pictures.numbers % 60) & set(split.train.pictures.numbers % 60)


def test_too_few_different_pictures_are_cross_validated():
    assert hold_out(dataset(samples(*with_copies(*scenes(20), 5))), 0).evaluation == "cross-validation"


def test_a_picture_that_a_model_labelled_is_never_held_out():
    guessed = np.arange(120) >= 60
    split = hold_out(dataset(replace(samples(*scenes(120)), guessed=guessed)), 0)
    assert len(split.test) == 12 and split.test.pictures.numbers.max() < 60


def test_a_new_class_is_tested_and_no_earlier_picture_changes_sides():
    every = samples(*scenes(90, 3))
    pinned = every.labels < 2
    before = pinned & (np.arange(90) < 18)
    held = extend_split(every, before, pinned, 0)
    np.testing.assert_array_equal(held[pinned], before[pinned])
    assert held[~pinned].sum() == 6


def test_a_new_copy_joins_its_original():
    every, rows = samples(*with_copies(*scenes(50), 2)), np.arange(100)
    np.testing.assert_array_equal(extend_split(every, rows < 10, rows < 50, 0), rows % 50 < 10)


def test_an_untested_class_gives_up_only_pictures_that_no_kept_model_saw():
    every, pinned = samples(*scenes(60)), np.ones(60, bool)
    before = (every.labels == 0) & (np.arange(60) < 12)
    np.testing.assert_array_equal(extend_split(every, before, pinned, 0), before)
    assert np.bincount(every.labels, extend_split(every, before, pinned, 0, seen=~pinned)).tolist() == [6, 6]
