import numpy as np

from nbgui.core.review.checklist import find_doubts


def test_wrong_labels_are_found_with_their_true_classes(run_with):
    labels = np.arange(90) % 3
    labels[[4, 30, 77]] = [0, 2, 1]
    doubts = find_doubts(run_with(labels))
    assert {(doubt.row, doubt.label, doubt.suggested) for doubt in doubts} == {(4, 0, 1), (30, 2, 0), (77, 1, 2)}
    assert 1 >= doubts[0].doubt >= doubts[1].doubt >= doubts[2].doubt > 0.5


def test_right_labels_raise_no_doubt(run_with):
    assert find_doubts(run_with(np.arange(90) % 3)) == ()


def test_the_only_picture_of_a_class_is_not_doubted(run_with):
    labels = np.arange(90) % 3
    labels[10] = 3
    assert 10 not in [doubt.row for doubt in find_doubts(run_with(labels))]
