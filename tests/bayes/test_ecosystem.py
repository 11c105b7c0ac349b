import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import base, calibration, config_context, datasets, model_selection, naive_bayes, pipeline, preprocessing
from sklearn.utils.estimator_checks import parametrize_with_checks

from nbgui.core.base.errors import NbguiError
from nbgui.core.bayes.estimator import GaussianNB

X, Y = datasets.load_iris(return_X_y=True)

LEFT_OUT = {
    "check_supervised_y_2d": "it wants a warning for a column of labels, which is how every MAT-file holds them",
}

every_check = parametrize_with_checks([GaussianNB()], expected_failed_checks=lambda _: LEFT_OUT, xfail_strict=True)


@every_check
def test_estimator_checks(estimator, check):
    check(estimator)


def test_cross_validation_of_a_pipeline_scores_as_scikit_learns():
    ours, theirs = (
        model_selection.cross_val_score(pipeline.make_pipeline(preprocessing.StandardScaler(), model), X, Y)
        for model in (GaussianNB(), naive_bayes.GaussianNB())
    )
    assert np.array_equal(ours, theirs)


def test_grid_search_finds_the_floor_that_does_no_harm():
    grid = {"min_std": [50.0, 0.01], "variance": ["mle", "map"]}
    search = model_selection.GridSearchCV(GaussianNB(), grid, scoring="neg_log_loss").fit(X, Y)
    assert search.best_params_["min_std"] == 0.01
    assert search.best_estimator_.score(X, Y) > 0.95


def test_no_priors_means_those_of_the_data_as_in_scikit_learn():
    ours, theirs = (kind(priors=None).fit(X[20:], Y[20:]) for kind in (GaussianNB, naive_bayes.GaussianNB))
    np.testing.assert_allclose(ours.class_prior_, theirs.class_prior_)
    assert base.clone(ours).priors is None


def test_with_metadata_routing_it_scores_and_takes_weights_as_scikit_learns():
    def scores(model, **params):
        steps = pipeline.make_pipeline(preprocessing.Normalizer(), model)
        return model_selection.cross_val_score(steps, X, Y, params=params, error_score="raise")

    weights = np.random.default_rng(0).exponential(size=len(Y)) * (1 + 30 * (Y == 1))
    with config_context(enable_metadata_routing=True):
        assert np.array_equal(scores(GaussianNB()), scores(naive_bayes.GaussianNB()))
        ours, theirs = (
            scores(
                kind().set_fit_request(sample_weight=True).set_score_request(sample_weight=True), sample_weight=weights
            )
            for kind in (GaussianNB, naive_bayes.GaussianNB)
        )
        np.testing.assert_allclose(ours, theirs)
        assert not np.allclose(ours, scores(GaussianNB()))
        with pytest.raises(ValueError, match="not explicitly set as requested"):
            scores(GaussianNB(), sample_weight=weights)


def test_it_can_be_calibrated():
    assert calibration.CalibratedClassifierCV(GaussianNB()).fit(X, Y).score(X, Y) > 0.9


def test_a_clone_has_the_parameters_and_not_the_fit():
    copy = base.clone(GaussianNB("map", [0.2, 0.3, 0.5], 0.1).fit(X, Y))
    assert repr(copy) == "GaussianNB(variance='map', priors=[0.2, 0.3, 0.5], min_std=0.1)"
    assert not hasattr(copy, "theta_")


def test_it_needs_no_scikit_learn():
    program = """
import sys
sys.modules["sklearn"] = None
from nbgui.core.bayes.estimator import GaussianNB
print(*GaussianNB().fit([[0], [1], [8], [9]], list("aabb")).predict([[2], [7]]))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "a b\n"


def test_a_data_frame_with_gaps_and_text_labels():
    frame = pd.DataFrame({"legs": pd.array([2, 2, None, 4, 4, 3], "Int64"), "kg": [1, 2, 3, 20, None, 40]})
    model = GaussianNB().fit(frame, pd.Series(["hen"] * 3 + ["dog"] * 3, dtype="category"))
    assert model.feature_names_in_.tolist() == ["legs", "kg"]
    np.testing.assert_allclose(model.theta_, [[11 / 3, 30], [2, 2]])
    assert model.class_count_.tolist() == [3, 3]
    assert model.predict(frame).tolist() == ["hen"] * 3 + ["dog"] * 3
    with pytest.raises(ValueError, match="names and the order"):
        model.predict(frame[["kg", "legs"]])
    assert not hasattr(model.fit(X, Y), "feature_names_in_")


def test_labels_may_be_a_column_and_need_not_count_from_zero():
    labels = np.array([10, 3, 7], np.uint8)[Y, None]
    model = GaussianNB().fit(X, labels)
    assert model.classes_.tolist() == [3, 7, 10]
    assert model.score(X, labels) == 0.96


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda model: model.fit(X, Y[1:]), "150 rows"),
        (lambda model: model.fit(X[:, 0], Y), "one row for each sample"),
        (lambda model: model.fit([[1, 2], [3]], [0, 1]), "rows of one length"),
        (lambda model: model.fit([["tall"], ["short"]], [0, 1]), "must hold numbers"),
        (lambda model: model.fit(sparse.csr_array(X), Y), "toarray"),
        (lambda model: model.fit([[np.inf], [1]], [0, 1]), "infinite"),
        (lambda model: model.fit([[1], [-np.inf], [np.nan], [1]], [0, 0, 0, 1]), "infinite"),
        (lambda model: model.fit([[1e200], [-1e200]], [0, 1]), "too large"),
        (lambda model: model.fit([[1], [2]], ["a", None]), "none missing"),
        (lambda model: model.fit(X, Y, -np.ones(150)), "0 or more"),
        (lambda model: model.set_params(variance="exact").fit(X[::2], Y[::2]), "variance must be"),
        (lambda model: model.set_params(priors="flat").fit(X, Y), "priors must be"),
        (lambda model: model.set_params(priors=[0.5, 0.5]).fit(X, Y), "3 classes but 2 priors"),
        (lambda model: model.set_params(priors=[0.5, 0.5, 0.5]).fit(X, Y), "add up to 1"),
        (lambda model: model.set_params(min_std=0).fit(X, Y), "above 0"),
        (lambda model: model.set_params(var_smoothing=1), "var_smoothing"),
        (lambda model: model.partial_fit(X, Y + 1), "label 3 is not among"),
        (lambda model: model.partial_fit(X, Y, [0, 1, 2, 3]), "not the same"),
        (lambda model: GaussianNB().partial_fit(X, Y), "needs `classes`"),
        (lambda model: model.predict(X[:, :3]), "3 features"),
        (lambda model: model.predict([X[0], [1, np.inf, 1, 1]]), "Row 1"),
        (lambda model: model.predict_proba([X[0], [1, np.inf, 1, 1]]), "Row 1"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_model_alone(attempt, message):
    model = GaussianNB().fit(X, Y)
    before = model.predict_proba(X)
    with pytest.raises(NbguiError, match=message) as refusal:
        attempt(model)
    assert isinstance(refusal.value, ValueError)
    assert np.array_equal(model.predict_proba(X), before)
