"""The lessons' arithmetic, against SciPy, scikit-learn and simulations."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.naive_bayes import GaussianNB

from nbgui.core.io.loading import load_dataset
from nbgui.core.lessons import bottle_cap
from nbgui.core.lessons.bottle_cap import THETAS, WEIGHTS, Throws, gaussian_curve
from nbgui.core.lessons.generated import SyntheticSpec, boundary, experiment
from nbgui.core.lessons.pictures import SAMPLE, SETTINGS, SMALLEST_LOG, PixelLesson
from nbgui.core.lessons.tennis import Forecast
from nbgui.core.models.table.training import fit as fit_table
from nbgui.core.models.training import train


def test_with_one_condition_bayes_rule_is_plain_counting():
    weather = {"Outlook": "Sunny", "Temperature": "", "Humidity": "", "Wind": ""}
    forecast = Forecast(load_dataset("tennis"), weather, alpha=0)
    count = forecast.count(len(forecast.working.lines) - 1, 0)
    assert (count.counted.sum(), count.among.sum()) == (3, 5)
    assert forecast.probabilities[0] == pytest.approx(3 / 5)


def test_a_narrow_bell_rises_above_one_and_keeps_its_area():
    x, y = gaussian_curve(0.2, 0.01)
    assert (y.max(), np.trapezoid(y, x)) == pytest.approx((39.894228, 1), rel=1e-4)


def test_three_heads_in_five():
    assert Throws(3, 2).mle == Fraction(3, 5)
    assert Throws(3, 2).likelihood(0.6) == pytest.approx(0.03456)
    assert Throws(3, 2, 2, 2).posterior.mle == Fraction(4, 7)


@given(st.integers(0, 100), st.integers(1, 100), st.integers(1, 50), st.integers(1, 50))
def test_throws_agree_with_scipy(heads, tails, a, b):
    throws = Throws(heads, tails, a, b)
    np.testing.assert_allclose(throws.binomial_pmf(0.3), stats.binom.pmf(range(heads + tails + 1), heads + tails, 0.3))
    posterior, mode = stats.beta(heads + a, tails + b), (heads + a - 1) / (heads + tails + a + b - 2)
    np.testing.assert_allclose(throws.posterior.curve(), posterior.pdf(THETAS) / posterior.pdf(mode), atol=1e-9)


@given(st.floats(*bottle_cap.MEANS), st.floats(*bottle_cap.DEVIATIONS))
def test_no_curve_beats_the_samples_own(mean, std):
    assert bottle_cap.weight_mle() == pytest.approx((WEIGHTS.mean(), WEIGHTS.std()))
    likelihood = bottle_cap.weight_log_likelihood(mean, std)
    assert likelihood == pytest.approx(stats.norm.logpdf(WEIGHTS, mean, std).sum())
    assert likelihood <= bottle_cap.weight_log_likelihood(*bottle_cap.weight_mle())


def test_the_caps_data_gives_the_lessons_estimates():
    side, grams = fit_table(*bottle_cap.cap_or_coin(Throws(3, 2, 2, 2))).model.columns
    assert side.likelihoods[0, 0] == pytest.approx(4 / 7)
    assert (grams.mean[0], grams.std[0]) == pytest.approx(bottle_cap.weight_mle())


@pytest.mark.parametrize(
    ("distance", "correlation", "naive", "best"),
    [(0, 0, 0.5, 0.5), (2, 0, 0.841345, 0.841345), (2, 0.8, 0.841345, 0.95221)],
)
def test_two_generated_classes(distance, correlation, naive, best):
    result = experiment(SyntheticSpec(count=500, distance=distance, correlation=correlation))
    assert (result.naive_accuracy, result.best_accuracy) == pytest.approx((naive, best), abs=5e-7)
    assert result.run.metrics.accuracy == pytest.approx(naive, abs=0.015)


@pytest.mark.parametrize("classes", [3, 4, 5])
def test_more_classes_against_a_simulation(classes):
    spec = SyntheticSpec(classes, dimensions=4, count=10_000, correlation=0.6)
    samples = spec.dataset().train
    points = np.column_stack([column.numbers for column in samples.source.columns])
    truths = (stats.multivariate_normal([*mean, 0, 0], spec.covariance) for mean in spec.means)
    best = np.argmax([truth.logpdf(points) for truth in truths], axis=0)
    assert math.dist(*spec.means[:2]) == pytest.approx(spec.distance)
    assert spec.best_accuracy() == pytest.approx(np.mean(best == samples.labels), abs=0.008)
    naive = GaussianNB().fit(points, samples.labels).score(points, samples.labels)
    assert spec.naive_accuracy() == pytest.approx(naive, abs=0.008)


@pytest.mark.parametrize("likelihood", ["gaussian", "kernel"])
def test_humps_against_a_simulation(likelihood):
    spec = SyntheticSpec(3, dimensions=3, count=10_000, distance=1, correlation=0.6, humps=3, likelihood=likelihood)
    dataset = spec.dataset()
    points = np.column_stack([column.numbers for column in dataset.train.source.columns])
    first, *others = np.pad(spec.means, ((0, 0), (0, 1)))
    humps = sum(stats.multivariate_normal(np.add(first, [side, 0, 0]), spec.covariance).pdf(points) for side in (-3, 3))
    wide = [stats.multivariate_normal(mean, spec.covariance + np.diag([9, 0, 0])).pdf(points) for mean in others]
    best = np.argmax([humps / 2, *wide], axis=0)
    assert spec.best_accuracy() == pytest.approx(np.mean(best == dataset.train.labels), abs=0.008)
    assert spec.naive_accuracy() == pytest.approx(experiment(spec).run.metrics.accuracy, abs=0.02)


def test_the_drawn_boundary_is_where_two_classes_tie():
    result = experiment(SyntheticSpec(classes=3, dimensions=5))
    ends = result.boundary[::20, 0]
    assert len(ends) > 5
    for end in ends:
        second, first = sorted(result.classify(*end))[-2:]
        assert first == pytest.approx(second, abs=0.01)
    places = np.stack(np.meshgrid([0.0, 1.0], [0.0, 1.0]), axis=-1)
    assert boundary(np.ones((2, 2, 2)), places).shape == (0, 2, 2)


def test_products_underflow_where_logarithms_give_the_models_answer():
    lesson = PixelLesson.load()
    product = lesson.multiply(0)
    limit = product.all_zero_from
    assert product.products[:, limit - 1].any() and not product.products[:, limit:].any()
    assert product.sums[:, limit].max() == pytest.approx(SMALLEST_LOG, abs=10)
    model = train(load_dataset(SAMPLE), SETTINGS).model
    np.testing.assert_allclose(product.sums[:, -1], model.inspect(product.pixels).predictions.joint[0], rtol=1e-5)
