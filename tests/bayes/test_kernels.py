import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, stats
from sklearn.naive_bayes import BernoulliNB

from nbgui.core.base.errors import NbguiError
from nbgui.core.bayes import histograms
from nbgui.core.bayes.histograms import Histograms
from nbgui.core.bayes.kernels import Kernels
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.bayes.posterior import log_normalise

SHAPES = {
    "two humps": lambda random, count: random.choice([-3, 3], count) + random.normal(size=count),
    "skewed": lambda random, count: random.lognormal(size=count),
    "far from zero": lambda random, count: 1e6 + random.normal(size=count) / 1000,
    "bytes": lambda random, count: random.normal(90, 70, count).clip(0, 255).astype(np.uint8),
}
VALUES = st.floats(-1e9, 1e9) | st.sampled_from([0.0, 1.0, 1e-300, np.nan])


def fit(X, labels, min_std=None, kind=Kernels):
    labels = np.asarray(labels)
    return kind.fit(kind.statistics.of(np.asarray(X), labels, labels.max() + 1), "mle", min_std)


def sample(count=300, features=4, classes=3):
    labels = np.arange(count) % classes
    return np.random.default_rng(0).normal(size=(count, features)) + labels[:, None], labels


@pytest.mark.parametrize(("features", "tolerance"), [(1, 0.01), (3072, 0.1)])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_densities_are_those_of_scipy(shape, features, tolerance):
    """The tolerance is a share of the peak. Among thousands of features, each has fewer bins."""
    labels, values = np.arange(400) % 2, SHAPES[shape](np.random.default_rng(1), 400)
    kernels = fit(np.tile(values[:, None], features), labels)
    places = np.linspace(*kernels.extent(0), 200)
    for label in (0, 1):
        own = values[labels == label].astype(float)
        expected = stats.gaussian_kde(own, kernels.bandwidth[0] / own.std(ddof=1))(places)
        np.testing.assert_allclose(kernels.density(label, 0, places), expected, atol=tolerance * expected.max())


def test_a_density_is_never_zero_and_its_area_is_one():
    kernels = fit(*sample())
    places = np.sinh(np.linspace(-12, 12, 20_001))
    assert integrate.trapezoid(kernels.density(0, 0, places), places) == pytest.approx(1, abs=1e-4)
    assert np.isfinite(kernels.log_likelihood(np.array([[1e300, -1e300, 50, 0]]))).all()


def test_the_units_of_a_feature_do_not_matter():
    X, labels = sample()
    changed = X * [1000, 1, 1e-6, -3] + [0, 5e4, 0, 0]
    before, after = (np.exp(log_normalise(fit(each, labels).log_likelihood(each))) for each in (X, changed))
    np.testing.assert_allclose(before, after, atol=0.02)


@pytest.mark.parametrize("values", [(0, 1), (0, 255), (-2.5, 0.1)])
def test_two_values_amount_to_bernoulli_naive_bayes(values):
    labels = np.arange(90) % 3
    chances = np.array([[0, 0.5, 0.9, 0.3], [0.4, 0.5, 0.1, 1], [0.8, 0.2, 0.5, 0.6]])
    bits = np.random.default_rng(2).random((90, 4)) < chances[labels]
    X = np.array(values)[bits.astype(int)]
    ours = np.exp(log_normalise(fit(X, labels).log_likelihood(X)))
    np.testing.assert_allclose(ours, BernoulliNB().fit(bits, labels).predict_proba(bits), atol=1e-4)


@pytest.mark.parametrize("kind", LIKELIHOODS.values())
def test_missing_values_and_constant_features_drop_their_factors(kind):
    X, labels = sample()
    X[:, 1], X[:, 2], X[labels == 0, 3] = 7, np.nan, np.nan
    curves = fit(X, labels, kind=kind)
    assert curves.active.tolist() == [True, False, False, True]
    for copies in (1, 20):
        rows = np.tile([[0.5, 9, 1, np.nan], [np.nan] * 4], (copies, 1))
        alone = curves.take(slice(0, 1)).log_likelihood(rows[:1, :1])[0]
        np.testing.assert_allclose(curves.log_likelihood(rows)[-2:], [alone, [0, 0, 0]])
    heights = [curves.density(label, 3, np.array([-0.2])) for label in range(3)]
    assert heights[2] < heights[0] < heights[1]  # The class without values has the curve of all together.


@given(arrays(float, (12, 2), elements=VALUES), st.lists(st.integers(0, 12), max_size=3))
@settings(max_examples=60)
def test_any_batching_gives_the_same_counts_and_finite_answers(X, cuts):
    labels = np.arange(12) % 3
    batches = zip(np.split(X, sorted(cuts)), np.split(labels, sorted(cuts)), strict=True)
    whole, merged = Histograms.of(X, labels, 3), Histograms.of_batches(batches, 3, 2)
    assert np.array_equal(whole.counts, merged.counts) and whole.counts.sum() == np.isfinite(X).sum()
    assert np.isfinite(Kernels.fit(merged, "mle", None).log_likelihood(X)).all()


@pytest.mark.parametrize("count", [5, 100, 600])
def test_every_route_gives_the_sum_of_the_terms(arrange, count):
    X, labels = sample(600, 40)
    X = (X * 50 + 80).clip(0, 255).astype(np.uint8)
    X[:, 0] //= 50  # New values will lie far beyond this feature's table.
    kernels = fit(arrange(X), labels)
    assert np.array_equal(kernels.table, fit(X.astype(float), labels).table)
    new = np.random.default_rng(3).integers(0, 256, (count, 40), np.uint8)
    expected = [kernels.log_densities(row).sum(axis=1) for row in new]
    for dtype in (np.uint8, np.float32):
        np.testing.assert_allclose(kernels.log_likelihood(arrange(new.astype(dtype))), expected, rtol=1e-12)


@pytest.mark.parametrize("kind", LIKELIHOODS.values())
def test_slopes_times_the_step_is_the_change(kind):
    curves, start, end = fit(*sample(), kind=kind), np.array([0.0, 1, 2, 3]), np.array([2.5, 1, -40, 3.001])
    change = curves.log_densities(end) - curves.log_densities(start)
    np.testing.assert_allclose(curves.slopes(start, end, [2, 0]) * (end - start), change[[2, 0]], atol=1e-9)


def test_the_size_does_not_grow_with_the_samples():
    assert fit(*sample(30)).table.shape == fit(*sample(30_000)).table.shape


def test_the_smallest_deviation_is_also_the_smallest_bandwidth():
    assert fit(*sample(), min_std=3).bandwidth.tolist() == [3] * 4


def test_infinity_and_too_many_curves_are_refused(monkeypatch):
    with pytest.raises(NbguiError, match="infinite"):
        fit([[np.inf], [1]], [0, 1])
    monkeypatch.setattr(histograms, "MOST_CURVES", 11)
    with pytest.raises(NbguiError, match="limit of 11 kernel") as refusal:
        fit(*sample())
    assert refusal.value.remedies[0].values == ("gaussian",)


@pytest.mark.parametrize(("part", "value"), [("step", 0.0), ("table", np.nan), ("start", np.inf), ("bandwidth", 0.0)])
def test_an_impossible_state_is_refused(part, value):
    state = fit(*sample()).state()
    with pytest.raises(ValueError, match="impossible"):
        Kernels.from_state(state | {part: np.full_like(state[part], value)})
