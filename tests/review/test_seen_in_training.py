import pytest

from nbgui.core import Settings, train
from nbgui.core.base.wording import probability
from nbgui.core.review.checklist import find_doubts
from nbgui.core.review.seen_in_training import seen_in_training
from tests.models.making import dataset, samples, scenes


@pytest.mark.parametrize("evaluation", ["test", "cross-validation"])
def test_a_doubted_picture_has_the_same_doubt_beside_its_answer(evaluation):
    pixels, labels = scenes(40, signal=25)
    labels[4] = 1
    test = samples(*scenes(4, seed=1), "test") if evaluation == "test" else None
    run = train(dataset(samples(pixels, labels), test, evaluation), Settings(lda=True))
    (doubt,) = find_doubts(run)
    note = seen_in_training(run, run.dataset.all_pictures.pictures, doubt.row)
    assert note.doubted and f"said class 0: {probability(doubt.doubt)} doubt of class 1" in note.sentence
    assert not seen_in_training(run, run.dataset.train.source, 5).doubted


def test_only_pictures_that_were_trained_on_have_a_note():
    run = train(dataset(samples(*scenes(10)), samples(*scenes(4, seed=1), "test")))
    assert "no test of it" in seen_in_training(run, run.dataset.train.source, 0).sentence
    assert seen_in_training(run, run.dataset.test.source, 0) is None
    assert seen_in_training(run, run.dataset.all_pictures.pictures, 10) is None
    assert seen_in_training(run, samples(*scenes(4, seed=2)).source, 0) is None  # Another array of the same name.
