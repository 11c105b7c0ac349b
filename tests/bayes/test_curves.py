import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import naive_bayes

from nbgui.core.bayes.curves import KAPPA, Curves, log_prior
from nbgui.core.bayes.estimator import GaussianNB
from nbgui.core.bayes.moments import Moments


def fit(X, labels, variance="mle", min_std=None):
    labels = np.asarray(labels)
    return Curves.fit(Moments.of(np.asarray(X), labels, labels.max() + 1), variance, min_std)


def by_the_book(curves, X):
    X = X[:, curves.active].astype(float)
    pairs = zip(curves.mean[:, curves.active], curves.std[:, curves.active], strict=True)
    return np.column_stack([np.nansum(norm.logpdf(X, mean, std), axis=1) for mean, std in pairs])


def blobs(seed, rows=600, features=40, classes=3):
    random = np.random.default_rng(seed)
    labels = random.permutation(rows) % classes
    means, spreads = random.normal(0, 0.3, (classes, features)), random.uniform(0.7, 1.3, (classes, features))
    return random.normal(means[labels], spreads[labels]), labels


@given(st.integers(0, 1000), st.sampled_from([None, [0.7, 0.3, 0.0]]), st.booleans())
def test_it_matches_scikit_learn(seed, priors, weighted):
    X, y = blobs(seed, rows=601)
    weights = np.random.default_rng(seed).random(len(y)) if weighted else None
    ours = GaussianNB(priors=priors or "empirical").fit(X, y, weights)
    theirs = naive_bayes.GaussianNB(priors=priors, var_smoothing=0).fit(X, y, weights)
    for name in ("classes_", "class_count_", "class_prior_", "theta_", "var_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-12)
    for method in ("predict", "predict_proba", "predict_log_proba", "predict_joint_log_proba"):
        with np.errstate(divide="ignore"):
            expected = getattr(theirs, method)(X)
        np.testing.assert_allclose(getattr(ours, method)(X), expected, atol=1e-11)


@pytest.mark.parametrize("variance", ["mle", "unbiased", "map"])
def test_partial_fit_gives_the_model_of_one_fit(variance):
    X, y = blobs(0)
    model = GaussianNB(variance, "equal")
    for rows in np.array_split(np.argsort(y), 7):
        model.partial_fit(X[rows], y[rows], [0, 1, 2])
        assert model.predict(X).max() == y[rows].max()
    np.testing.assert_allclose(model.predict_log_proba(X), GaussianNB(variance, "equal").fit(X, y).predict_log_proba(X))


def test_the_three_variances():
    X, labels = [[0.0], [2], [10], [13], [16]], [0, 0, 1, 1, 1]
    assert fit(X, labels).var.ravel() == pytest.approx([1, 6])
    assert fit(X, labels, "unbiased").var.ravel() == pytest.approx([2, 9])
    shrunk = [(2 + KAPPA * 4) / (2 + KAPPA), (18 + KAPPA * 4) / (3 + KAPPA)]
    assert fit(X, labels, "map").var.ravel() == pytest.approx(shrunk)
    assert fit(X, labels).separation == pytest.approx(1 - 4 / np.var(X))


@pytest.mark.parametrize("variance", ["mle", "unbiased"])
def test_a_class_of_one_sample_sits_on_the_floor(variance):
    X, labels = np.array([[0.0, 0], [4, 4000], [5, 9000]]), [0, 1, 1]
    assert fit(X, labels, variance).var[0] == pytest.approx(0.001 * X.var(axis=0))
    assert fit(X, labels, variance, 0.5).std[0].tolist() == [0.5, 0.5]


def test_a_columns_units_change_no_answer():
    X, y = blobs(0)
    X[y == 0, 0] = 0
    scaled = X * np.logspace(-12, 12, X.shape[1])
    np.testing.assert_allclose(
        GaussianNB().fit(scaled, y).predict_proba(scaled), GaussianNB().fit(X, y).predict_proba(X), atol=1e-9
    )


@pytest.mark.parametrize("min_std", [None, 0.01])
@pytest.mark.parametrize("constant", [0.1, 1e15 / 3, np.nan])
def test_a_feature_that_never_varies_contributes_nothing(constant, min_std):
    X, y = blobs(0, rows=1001)
    curves = fit(np.insert(X, 0, constant, axis=1), y, min_std=min_std)
    assert curves.active.tolist() == [False] + [True] * 40
    assert curves.separation[0] == 0
    query = np.insert(X, 0, 1e6, axis=1)
    np.testing.assert_allclose(curves.log_likelihood(query), fit(X, y).log_likelihood(X), rtol=1e-13)
    assert not curves.log_densities(query[0])[:, 0].any()


@pytest.mark.parametrize("rows", [1, 20_000])
def test_with_nothing_to_go_on_the_prior_decides(rows):
    model = GaussianNB().fit(np.ones((3, 2)), ["a", "b", "b"])
    for query in (np.zeros((rows, 2)), np.full((rows, 2), np.nan)):
        np.testing.assert_allclose(model.predict_proba(query), [[1 / 3, 2 / 3]] * rows)
        assert set(model.predict(query)) == {"b"}


def test_a_class_with_no_value_of_a_feature_takes_the_overall_curve():
    curves = fit([[1.0], [3], [5], [7], [np.nan]], [0, 0, 1, 1, 2])
    assert (curves.mean[2, 0], curves.var[2, 0]) == (4, 5)


def test_priors():
    assert np.exp(log_prior([1, 3, 0], "empirical")) == pytest.approx([0.25, 0.75, 0])
    assert np.exp(log_prior([1, 3, 0], "equal")) == pytest.approx([0.5, 0.5, 0])


def far_from_zero(X, labels):
    return X + 1e9


def on_the_floor(X, labels):
    X[:, :3] = labels[:, None] * 1000.0
    return X


def with_gaps(X, labels):
    X[::3, 1::5] = np.nan
    return X


def as_bytes(X, labels):
    return np.clip(X * 50 + 100, 0, 255).astype(np.uint8)


def as_pale_bytes(X, labels):
    return np.clip(X * 3 + 250, 0, 255).astype(np.uint8)


def tiny(X, labels):
    return (X * 1e-25).astype(np.float32)


def huge(X, labels):
    return X * 1e60


@pytest.mark.parametrize("change", [far_from_zero, on_the_floor, with_gaps, as_bytes, as_pale_bytes, tiny, huge])
@pytest.mark.parametrize("shape", [(1500, 600), (130, 5000)])
def test_the_products_agree_with_the_formula(arrange, change, shape):
    X, labels = blobs(0, *shape)
    X = arrange(change(X, labels))
    X.flags.writeable = False
    curves = fit(X, labels, min_std=1e-6 if change is on_the_floor else None)
    expected = by_the_book(curves, X)
    np.testing.assert_allclose(curves.log_likelihood(X), expected, rtol=1e-12)
    np.testing.assert_allclose(curves.log_densities(X[3]).sum(axis=1), expected[3], rtol=1e-12)
    assert np.array_equal(curves.classify(X, np.zeros(3)), expected.argmax(axis=1))


@pytest.mark.parametrize("shift", [0, 1000])
def test_calls_too_close_for_float32_are_decided_in_float64(arrange, shift):
    X, labels = blobs(0, features=2000, classes=2)
    curves = fit(X + shift, labels)
    low, high = X[labels == 0][0] + shift, X[labels == 1][0] + shift
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (low, middle) if by_the_book(curves, middle[None]).argmax() else (middle, high)
    steps = np.logspace(-10, -3, 200)
    rows = arrange(middle + np.outer([*-steps, *steps], X[labels == 1][0] - X[labels == 0][0]))
    assert curves.classify(rows, np.zeros(2)).tolist() == [0] * 200 + [1] * 200


@given(st.integers(0, 1000), st.integers(1, 12), st.floats(-9, 9), st.floats(0, 1e4), st.sampled_from(["f4", "f8"]))
def test_labels_are_those_of_the_log_likelihoods(seed, classes, magnitude, shift, dtype):
    X, labels = blobs(seed, 1000, classes=classes)
    X = ((X + shift) * 10**magnitude).astype(dtype)
    curves, priors = fit(X, labels), np.log(np.random.default_rng(seed).dirichlet(np.ones(classes)))
    assert np.array_equal(curves.classify(X, priors), (by_the_book(curves, X) + priors).argmax(axis=1))


def test_a_value_that_overflows_float32_is_still_classified():
    X, labels = blobs(0)
    curves = fit(X, labels)
    X[::2, 0] = 1e30
    X[1, 0] = np.inf
    answers = curves.classify(X, np.zeros(3))
    assert set(answers[::2]) == {curves.var[:, 0].argmax()}
    assert answers[1] == -1


def test_an_exact_tie_goes_to_the_first_class():
    assert GaussianNB().fit([[1], [3], [7], [9]], [0, 0, 1, 1]).predict([[5]]) == [0]


def test_no_rows_give_no_answers():
    X, labels = blobs(0)
    assert fit(X, labels).log_likelihood(X[:0]).shape == (0, 3)


def test_the_state_holds_everything():
    X, labels = blobs(0)
    curves = fit(X, labels)
    assert np.array_equal(Curves.from_state(curves.state()).log_likelihood(X), curves.log_likelihood(X))


@pytest.mark.parametrize("damage", [{"var": np.zeros((3, 40))}, {"mean": np.zeros((2, 40))}, {"active": [True]}])
def test_a_damaged_state_is_refused(damage):
    with pytest.raises(ValueError, match="curve"):
        Curves.from_state(fit(*blobs(0)).state() | damage)


def test_narrow_curves_far_apart_are_summed_as_the_formula_says():
    """Two pictures a class on a plain ground: many curves sit on the floor, in every feature some at another place."""
    random = np.random.default_rng(0)
    X = random.choice(np.array([0, 90, 255], np.uint8), (80, 300), p=[0.2, 0.1, 0.7])
    curves = Curves.fit(Moments.of(X, np.arange(80) % 40, 40), "unbiased", 0.01)
    expected = [curves.log_densities(row).sum(axis=1) for row in X]
    np.testing.assert_allclose(curves.log_likelihood(X), expected, rtol=1e-10, atol=1e-7)
