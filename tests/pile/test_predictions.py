import numpy as np
import pytest

from nbgui.core import NbguiError, Question, Settings, examine, load_model, save_model, train
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.pile_run import pile_run
from nbgui.core.pile.predictions import predict
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from tests.pictures import picture
from tests.pile.playing import accuracy_of, colour_pile, fashion_pile, follow_suggestions, index_of, label, project_of

NAMES = tuple("abcdefghij")


def test_without_labels_there_is_no_prediction_and_the_first_suggestions_reach_every_class():
    index, truth = colour_pile(60, 30, 4)
    predictions = label(index, truth, [])
    assert (predictions.answers == UNLABELLED).all() and np.isnan(predictions.confidence).all()
    assert set(truth[suggest_rows(predictions, 20)]) == {0, 1, 2}


def test_suggested_labels_beat_random_ones(fashion):
    index, truth = fashion
    suggested = accuracy_of(follow_suggestions(label(index, truth, []), truth, 60), truth)
    draws = (np.random.default_rng(seed).permutation(len(truth))[:60] for seed in range(5))
    assert suggested > np.mean([accuracy_of(label(index, truth, rows), truth) for rows in draws]) + 0.02


def test_the_unlabelled_pictures_help(fashion):
    index, truth = fashion
    pictures, rows = index.features.pictures, np.concatenate([np.flatnonzero(truth == each)[:3] for each in range(10)])
    predictions = label(index, truth, rows)
    dataset = Dataset("", NAMES, Samples(pictures.take(rows), truth[rows]), None, "none")
    alone = train(dataset, Settings(features="pixels", size=14, lda=True)).model.predict(pictures).labels
    assert accuracy_of(predictions, truth) > np.mean((alone == truth)[predictions.by_model])


def test_a_label_that_the_model_disputes_still_wins_and_no_prediction_becomes_a_label():
    index, _ = colour_pile(20, 20)
    labels = np.full(40, UNLABELLED)
    labels[[0, 1, 2, 3, 20, 21, 22]] = 0, 0, 0, 1, 1, 1, 1
    predictions = predict(index, labels, 2)
    assert (predictions.answers[3], predictions.confidence[3], predictions.out_of_fold[3]) == (1, 1, 0)
    assert predictions.labels.tolist() == labels.tolist()
    assert (predictions.by_user.sum(), predictions.by_model.sum()) == (7, 33)


@pytest.mark.parametrize("likelihood", ["gaussian", "kernel"])
def test_the_saved_model_gives_the_predictions_and_its_evidence_adds_up(tmp_path, likelihood):
    index, truth = fashion_pile(300, likelihood=likelihood)
    predictions, pictures = label(index, truth, np.arange(80)), index.features.pictures
    save_model(pile_run(project_of(predictions, NAMES), predictions).model, tmp_path / "pile.nbmodel")
    model = load_model(tmp_path / "pile.nbmodel")
    np.testing.assert_allclose(
        model.predict(pictures).probabilities[80:], predictions.probabilities[80:, :-1], atol=2e-3
    )
    if likelihood == "gaussian":
        evidence = examine(model, Question(pictures, 200)).evidence
        assert evidence.baseline + evidence.evidence.sum() == pytest.approx(evidence.log_odds)


def test_a_class_met_late_is_learnt_from_one_label():
    index, truth = colour_pile(40, 40, 10)
    early = label(index, truth, [0, 1, 2, 40, 41, 42])
    assert 2 in truth[suggest_rows(early, 20)]
    assert label(index, truth, [85], early).answers.tolist() == truth.tolist()


@pytest.mark.parametrize("counts", [(10, 10), (8, 60, 60)])
def test_one_class_is_told_from_the_rest_with_modest_confidence(counts):
    index, truth = colour_pile(*counts)
    predictions = label(index, truth, [0, 1])
    assert predictions.answers.tolist() == np.where(truth == 0, 0, NONE_OF_THESE).tolist()
    assert predictions.confidence[predictions.by_model].max() <= 0.75
    assert pile_run(project_of(predictions, ("red",)), predictions).model.classes == ("red", "not red")


def test_there_is_no_model_where_every_picture_has_the_one_class():
    index, truth = colour_pile(5)
    predictions = label(index, truth, range(5))
    with pytest.raises(NbguiError, match="others that are not"):
        pile_run(project_of(predictions, NAMES[:1]), predictions)


@pytest.mark.parametrize("count", [1, 3, 50])
def test_identical_pictures_take_their_copys_label(count):
    index, truth = index_of(ArrayPictures(np.array([picture("red")] * count), "pile")), np.ones(count, int)
    assert sorted(suggest_rows(label(index, truth, []), 100)) == list(range(count))
    assert label(index, truth, [0]).answers.tolist() == [1] * count


def test_copies_of_a_labelled_picture_are_suggested_last():
    index = index_of(
        ArrayPictures(np.array([picture("red")] * 5 + [picture("blue", seed) for seed in range(5)]), "pile")
    )
    suggested = suggest_rows(label(index, np.repeat([0, 1], 5), [0]), 9)
    assert set(suggested[:5]) == {5, 6, 7, 8, 9}


def test_none_of_these_propagates_and_removed_pictures_get_no_answer():
    index, truth = colour_pile(20, 20, 20)
    labels = np.full(60, UNLABELLED)
    labels[[0, 1, 20, 21, 40, 41, 5]] = 0, 0, 1, 1, NONE_OF_THESE, NONE_OF_THESE, REMOVED
    predictions, expected = predict(index, labels, 2), np.where(truth == 2, NONE_OF_THESE, truth)
    expected[5] = REMOVED
    assert predictions.answers.tolist() == expected.tolist() and 5 not in suggest_rows(predictions, 60)
