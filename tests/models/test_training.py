"""Training and cross-validating picture models with every kind of features."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from nbgui.core import load_dataset, load_model, save_model
from nbgui.core.base import limits
from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import TEXTBOOK, Settings
from nbgui.core.data.dataset import Samples
from nbgui.core.data.split import folds
from nbgui.core.data.table import Table
from nbgui.core.features import KINDS, better_kind
from nbgui.core.models.picture.trainer import embed, embedding, predict_training
from nbgui.core.models.picture.training import fit_pictures
from nbgui.core.models.training import is_quick
from tests.models.making import dataset, files, samples, striped, stripes


def test_cifar_gives_the_reference_counts_and_honest_confidence(shared):
    cifar = load_dataset(shared / "data" / "cifar5")
    run = fit_pictures(cifar, Settings())
    assert run.metrics.correct == 2015
    assert run.metrics.calibration_error <= 0.04 < 0.5 < run.metrics.raw_reliability.error
    assert run.predictions.unfamiliar.mean() <= 0.05
    assert fit_pictures(cifar, TEXTBOOK).metrics.correct == 2014


def test_each_kind_is_well_ahead_of_pixels_on_the_bundled_sample():
    fashion = load_dataset("fashion")
    part = replace(
        fashion, train=fashion.train.take(np.arange(0, 6000, 15)), test=fashion.test.take(np.arange(0, 1000, 5))
    )
    accuracy = {
        name: fit_pictures(part, Settings(features=name)).metrics.accuracy for name in ("pixels", "hog", "patches")
    }
    assert min(accuracy["hog"], accuracy["patches"]) > max(0.75, accuracy["pixels"] + 0.1)


def test_plain_pixels_match_scikit_learn():
    (pixels, labels), (new, truth) = stripes((30, 20, 10), noise=80), stripes((3, 3, 3), seed=1, noise=80)
    run = fit_pictures(dataset(samples(pixels, labels), samples(new, truth)), Settings())
    oracle = GaussianNB(var_smoothing=0).fit(pixels.reshape(60, -1).astype(float), labels)
    np.testing.assert_allclose(run.predictions.joint, oracle.predict_joint_log_proba(new.reshape(9, -1)))


@pytest.mark.parametrize("shape", [(16, 16, 3), (9, 30, 1)])
def test_every_kind_learns_from_three_pictures_a_class(kind, shape):
    run = fit_pictures(striped((3, 3), shape, noise=10), kind)
    assert run.metrics.accuracy == 1
    assert run.predictions.confidence.mean() < 0.97
    assert run.model.frame.channels == shape[2]


@pytest.mark.parametrize("lda", [False, True])
def test_every_kind_starts_from_one_picture_a_class(kind, lda):
    run = fit_pictures(striped((1, 1), (12, 12, 1), noise=5), replace(kind, lda=lda))
    assert run.metrics.accuracy > 0.85
    assert run.predictions.confidence.mean() < 0.85


def test_pictures_that_are_all_the_same_claim_nothing(kind):
    same = samples(np.zeros((6, 8, 8, 1), np.uint8), np.array([0, 0, 0, 0, 1, 1]))
    run = fit_pictures(dataset(same, same), kind)
    assert run.predictions.confidence.max() < 0.8
    assert not run.predictions.unfamiliar.any()


def test_a_saved_model_answers_and_describes_as_before(kind, tmp_path):
    data = striped((4, 4), (12, 12, 3))
    run = fit_pictures(data, kind)
    save_model(run.model, tmp_path / "m.nbmodel")
    model = load_model(tmp_path / "m.nbmodel", kind.weights)
    again = model.predict(data.test.source)
    np.testing.assert_array_equal(again.probabilities, run.predictions.probabilities)
    np.testing.assert_array_equal(again.novelty, run.predictions.novelty)

    names = ["pixels"] if kind.features == "pixels" else ["pixels", kind.features, "lda"]
    assert [(space.name, space.used) for space in model.spaces] == [(name, name == names[-1]) for name in names]
    inspection = model.inspect(model.preprocess(data.test.source, 0).pixels)
    for space in model.spaces:
        width = len(inspection.values[space.name])
        assert space.curves.mean.shape == (2, width)
        indexes = range(0, width, 7)
        assert len({space.describe(index) for index in indexes}) == len(indexes)
        assert all(drawn is None or (drawn.dtype, drawn.ndim) == (np.uint8, 3) for drawn in map(space.draw, indexes))

    state = run.model.state()
    with pytest.raises(ValueError, match="do not fit"):
        model.from_state(model.classes, kind, state | {"reference": state["reference"][1:]})


def test_a_picture_is_nearest_to_itself_in_the_embedding(kind):
    run = fit_pictures(striped((4, 4)), kind)
    point = embed(run.model, run.model.inspect(run.model.preprocess(run.dataset.train.source, 5).pixels))
    distances = np.linalg.norm(embedding(run) - point, axis=1)
    assert distances[5] < 1e-3 * np.delete(distances, 5).min()


@pytest.mark.parametrize("lda", [False, True])
def test_a_fold_is_judged_as_a_model_trained_without_it_would_judge_it(lda):
    train, settings = samples(*stripes((9, 8, 7), noise=200)), Settings(lda=lda)
    run = fit_pictures(dataset(train, evaluation="cross-validation"), settings)
    held = folds(train.labels, 5, 0) == 2
    alone = fit_pictures(dataset(train.take(np.flatnonzero(~held)), train.take(np.flatnonzero(held))), settings)
    np.testing.assert_allclose(run.predictions.probabilities[held], alone.predictions.probabilities, atol=1e-9)
    np.testing.assert_allclose(run.predictions.novelty[held], alone.predictions.novelty, rtol=1e-5)


@pytest.mark.parametrize("lda", [False, True])
@pytest.mark.parametrize("counts", [(1, 1), (1, 4, 4)])
def test_a_fold_that_lacks_a_class_rules_it_out(counts, lda):
    run = fit_pictures(dataset(samples(*stripes(counts)), evaluation="cross-validation"), Settings(lda=lda))
    assert run.predictions.probabilities[0, 0] == 0
    np.testing.assert_allclose(run.predictions.probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("lda", [False, True])
def test_held_out_answers_do_not_learn_labels_by_heart(lda):
    random = np.random.default_rng(0)
    noise = samples(random.integers(0, 256, (200, 20, 20, 3), np.uint8), np.arange(200) % 2)
    run = fit_pictures(dataset(noise, noise), Settings(lda=lda))
    held_out = predict_training(run)
    assert run.metrics.accuracy > 0.95
    assert np.mean(held_out.labels == noise.labels) < 0.62
    assert held_out.confidence.mean() < 0.65


@pytest.mark.parametrize("lda", [False, True])
def test_a_thousand_classes(lda):
    random = np.random.default_rng(0)
    ideals, labels = random.uniform(30, 220, (1000, 8, 8, 1)), np.arange(2000) % 1000
    noisy = (ideals[labels] + random.normal(0, 5, (2000, 8, 8, 1))).astype(np.uint8)
    test = samples(ideals.astype(np.uint8), labels[:1000])
    assert fit_pictures(dataset(samples(noisy, labels), test), Settings(lda=lda, variance="map")).metrics.accuracy == 1


def test_size_keeps_an_arrays_proportions_and_lda_works_on_large_pictures_made_smaller():
    data = striped((2, 2), (100, 200, 3))
    assert fit_pictures(data, Settings(size=20, fit="pad")).model.frame.shape == (10, 20, 3)
    assert fit_pictures(data, Settings()).model.frame.shape == (100, 200, 3)
    assert fit_pictures(data, Settings(lda=True)).model.frame.shape == (24, 48, 3)
    assert fit_pictures(data, Settings(lda=True, size=200)).metrics.accuracy == 1


def test_with_many_curves_the_pixels_are_described_at_a_stride(monkeypatch):
    monkeypatch.setattr("nbgui.core.models.picture.model._MAX_DESCRIPTIVE_CURVES", 500)
    pixels, labels = stripes((4, 4), (15, 15, 3))
    space = fit_pictures(dataset(samples(pixels, labels)), Settings(features="hog")).model.spaces[0]
    expected = pixels[:4, ::2, ::2].mean(axis=0).repeat(2, 0).repeat(2, 1)[:15, :15]
    assert space.stored_curves.mean.shape == (2, 8 * 8 * 3)
    np.testing.assert_allclose(space.curves.mean[0].reshape(15, 15, 3), expected)


@pytest.mark.parametrize(("limit", "settings"), [("LDA_SIDE", Settings(lda=True)), ("CURVES", Settings())])
def test_a_model_past_a_limit_is_refused(monkeypatch, limit, settings):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(NbguiError, match=r"limit of|at most"):
        fit_pictures(striped(), settings)


def test_unknown_features_and_tables_are_refused():
    with pytest.raises(NbguiError, match="choose from auto, pixels, hog"):
        fit_pictures(striped(), Settings(features="sift"))
    with pytest.raises(NbguiError, match="classifies pictures"):
        fit_pictures(striped(), Settings()).model.predict(Table.from_cells(["a"], [["1"]]))


def test_auto_says_what_it_chose(tmp_path, weights):
    pixels, labels = stripes((3, 3))
    folder = dataset(Samples(files(tmp_path, pixels), labels))
    for data, settings, name in (
        (striped(), Settings(), "pixels"),
        (folder, Settings(), "patches"),
        (folder, Settings(weights=weights, size=28), "pretrained"),
    ):
        run = fit_pictures(data, settings)
        assert run.model.settings.features == name
        assert run.notes[0].startswith(f"Chose {name}:")
    assert not fit_pictures(folder, Settings(features="pixels")).notes


def test_only_short_work_is_quick():
    fashion = load_dataset("fashion")
    assert is_quick(fashion, Settings())
    assert not is_quick(fashion, Settings(features="patches"))
    assert is_quick(striped(), Settings(features="hog"))
    assert not is_quick(striped(), Settings(features="pretrained"))


def test_kinds_lead_to_better_ones():
    assert [better_kind(name) for name in KINDS] == ["hog", "patches", "pretrained", None]


def test_training_can_be_cancelled(kind):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        fit_pictures(striped(), kind, Progress(lambda status: status.text.startswith("Look") or cancel.set(), cancel))
