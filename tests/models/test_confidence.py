"""Temperature scaling, its correction for few labels, and novelty detection."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbgui.core import load_dataset
from nbgui.core.base.progress import SILENT
from nbgui.core.base.settings import Settings
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.models.calibration import SmallSampleCorrection, fit_corrected_temperature, fit_temperature
from nbgui.core.models.picture.novelty import NoveltyDetector
from nbgui.core.models.picture.training import fit_pictures
from tests.models.making import dataset, samples, scenes


@pytest.mark.parametrize("exaggeration", [0.1, 1, 300])
def test_the_temperature_undoes_an_exaggeration(exaggeration):
    random = np.random.default_rng(0)
    honest = random.normal(0, 2, (20_000, 4))
    labels = (honest + random.gumbel(size=honest.shape)).argmax(axis=1)
    assert fit_temperature(honest * exaggeration, labels) == pytest.approx(exaggeration, rel=0.05)


@given(count=st.integers(2, 40), margin=st.floats(1, 1e9))
def test_all_right_answers_give_the_rule_of_succession_and_not_certainty(count, margin):
    labels = np.arange(count) % 2
    joint = np.eye(2)[labels] * margin
    confidence = np.exp(log_normalise(joint / fit_temperature(joint, labels))).max(axis=1)
    np.testing.assert_allclose(confidence, (count + 1) / (count + 2), rtol=1e-4)


def test_all_wrong_answers_keep_their_order_and_claim_little():
    joint = np.array([[0.0, 50], [50, 0]] * 10)
    confidence = np.exp(log_normalise(joint / fit_temperature(joint, np.arange(20) % 2))).max(axis=1)
    assert (confidence > 0.5).all() and (confidence < 0.53).all()


def test_ties_do_not_push_the_other_answers_to_certainty():
    joint = np.array([[0.0, 0.0]] * 6 + [[3.0, 0.0]] * 2)
    temperature = fit_temperature(joint, np.zeros(8, int))
    assert np.exp(log_normalise(joint / temperature))[-1, 0] == pytest.approx(3 / 4, rel=1e-4)


def test_classes_that_are_ruled_out_are_allowed():
    assert fit_temperature(np.array([[0, -np.inf], [-np.inf, -np.inf]]), np.array([0, 1])) == 1
    assert 1 < fit_temperature(np.array([[0, -90, -np.inf], [-80, 0, -np.inf]]), np.array([0, 1])) < 1000


def strange_pictures(side, channels):
    random = np.random.default_rng(0)
    y, x, _ = np.indices((side, side, channels))
    bars = np.array([[1, 1, 1], [1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 0, 1]])[:, :channels]
    noise = [random.integers(0, 256, x.shape), random.normal(128, 20, x.shape)]
    blanks = [0 * x + level for level in (0, 128, 255)]
    patterns = [(x // 4 + y // 4) % 2 * 255, x % 2 * 255, x * 255 // side, 255 * bars[x[..., 0] * 7 // side]]
    return np.array(noise + blanks + patterns).astype(np.uint8)


@pytest.mark.parametrize("data", ["fashion", "cifar5"])
def test_pixels_flag_noise_blanks_and_test_patterns_but_few_real_pictures(data, request):
    run = fit_pictures(
        load_dataset(data if data == "fashion" else request.getfixturevalue("shared") / "data" / data), Settings()
    )
    strange = ArrayPictures(strange_pictures(run.model.frame.height, run.model.frame.channels), "strange")
    assert run.model.predict(strange).unfamiliar.all()
    assert 0.005 < run.predictions.unfamiliar.mean() <= 0.05


@pytest.mark.parametrize("count", [2, 6, 20, 200])
@pytest.mark.parametrize("width", [13, 100])
def test_false_alarms_are_rare_however_few_the_training_pictures(count, width):
    rates = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        points = random.normal(size=(count + 200, width)).astype(np.float32) * np.linspace(
            0.2, 2, width, dtype=np.float32
        )
        novelty_detector = NoveltyDetector.fit(points[:count], np.arange(count) % 2, 0, SILENT)
        rates.append(np.mean(novelty_detector.novelty(points[count:]) > 1))
        assert (novelty_detector.novelty(points[count:] + 20) > 1).all()
    assert np.mean(rates) <= 0.05


def honest_scores(count, seed=0, strength=1.0):
    random = np.random.default_rng(seed)
    joint = random.normal(0, strength, (count, 5))
    return joint, (joint + random.gumbel(size=joint.shape)).argmax(axis=1)


def test_the_small_sample_correction_fades_as_labels_grow_many():
    def ratio(count):
        joint, labels = honest_scores(count)
        corrected = fit_corrected_temperature(
            joint, labels, np.ones(count), np.ones(count, bool), SmallSampleCorrection(25)
        )
        return corrected / fit_temperature(joint, labels)

    assert ratio(30) > 1.5 and ratio(2500) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("counts", [(5, 5, 5), (50, 5, 5), (10, 1, 1)])
@pytest.mark.parametrize("lda", [False, True])
def test_few_labels_of_a_hard_problem_give_hardly_a_sure_wrong_answer(counts, lda):
    fresh, wrong = samples(*scenes(90, 3, signal=3, seed=100)), 0
    for seed in range(6):
        pixels, labels = scenes(150, 3, signal=3, seed=seed)
        rows = np.flatnonzero(np.arange(150) // 3 < np.array(counts)[labels])
        answers = fit_pictures(dataset(samples(pixels[rows], labels[rows]), fresh), Settings(lda=lda)).predictions
        wrong += np.count_nonzero((answers.confidence > 0.8) & (answers.labels != fresh.labels))
    assert wrong <= 5
