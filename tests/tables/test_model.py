"""Naive Bayes on tables: worked examples, agreement with scikit-learn, explanations and cross-validation."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import TEXTBOOK, Settings
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.split import folds, hold_out
from nbgui.core.data.table import Table, with_kinds
from nbgui.core.explain.evidence import explain_row
from nbgui.core.explain.working import working
from nbgui.core.models.table.model import TableModel
from nbgui.core.models.table.training import fit as fit_table

WEATHER = ["Outlook", "Temperature", "Humidity", "Wind"]
DAY = Table.from_cells(WEATHER, [["Sunny", "Cool", "High", "Strong"]])
P_NO = 0.795417


@pytest.fixture
def tennis(load, sample):
    return fit_table(load(sample("tennis")), Settings(alpha=0)).model


def mixed(seed, count=60):
    """Return a data set of three classes with two numeric and two categorical columns, and those pairs as arrays."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    numbers, codes = random.normal(labels[:, None], 1, (count, 2)), random.integers(0, 3, (count, 2))
    codes[:3] = np.arange(3)[:, None]
    table = with_kinds(
        Table.from_numbers(np.hstack([numbers, codes]), list("wxyz")), {"y": "category", "z": "category"}
    )
    return Dataset("mixed", ("a", "b", "c"), Samples(table, labels), None, "none"), numbers, codes


def test_tennis(tennis, load, sample):
    answer = tennis.predict(DAY)
    assert tennis.classes == ("No", "Yes")
    assert np.exp(answer.joint[0]) == pytest.approx([18 / 875, 1 / 189])
    assert answer.probabilities[0, 0] == pytest.approx(P_NO, abs=5e-7)
    smoothed = fit_table(load(sample("tennis")), Settings()).model
    assert smoothed.predict(DAY).probabilities[0, 0] == pytest.approx(0.720067, abs=5e-7)


def test_fifteen_irises(load, sample):
    model = fit_table(load(sample("iris15")), TEXTBOOK).model
    means = [[4.86, 3.28, 1.40, 0.20], [6.46, 2.92, 4.54, 1.44], [6.40, 2.98, 5.68, 2.10]]
    deviations = [
        [0.207364, 0.258844, 0.070711, 0.01],
        [0.594138, 0.383406, 0.336155, 0.089443],
        [0.469042, 0.216795, 0.356371, 0.273861],
    ]
    np.testing.assert_allclose(np.transpose([column.mean for column in model.columns]), means)
    np.testing.assert_allclose(np.transpose([column.std for column in model.columns]), deviations, atol=5e-7)
    flower = Table.from_numbers(np.array([[5.4, 3.7, 1.5, 0.2]]))
    setosa = [math.exp(column.log_likelihood(model.row(flower, 0))[0, 0]) for column in model.columns]
    assert setosa == pytest.approx([0.0648059, 0.4131994, 2.0755375, 39.894228], rel=1e-6)
    np.testing.assert_allclose(np.exp(model.predict(flower).log_likelihood[0]), [2.21725, 3.0424e-61, 4.9904e-44], 2e-5)
    assert max(model.columns, key=lambda column: column.separation).name == "petal length"
    assert working(model, flower, 0).lines[4].cells[0] == "39.8942 (μ 0.2, σ 0 → 0.01)"


@given(st.integers(0, 1000), st.sampled_from([0.5, 1, 3]))
def test_mixed_columns_agree_with_scikit_learn(seed, alpha):
    dataset, numbers, codes = mixed(seed)
    labels = dataset.train.labels
    gaussian = GaussianNB(var_smoothing=0).fit(numbers, labels).predict_joint_log_proba(numbers)
    counted = CategoricalNB(alpha=alpha).fit(codes, labels).predict_joint_log_proba(codes)
    joint = fit_table(dataset, Settings(alpha=alpha)).model.predict(dataset.train.source).joint
    np.testing.assert_allclose(joint, gaussian + counted - math.log(1 / 3))


def test_separation_means_the_same_for_both_kinds():
    table = Table.from_numbers(np.array([[0, 0, 1, 1, 1, 0, 1, 1]] * 2).T, ["number", "code"])
    samples = Samples(with_kinds(table, {"code": "category"}), np.array([0, 0, 0, 1, 1, 1, 1, 1]))
    number, code = fit_table(Dataset("", ("a", "b"), samples, None, "none"), Settings()).model.columns
    assert 0 < number.separation == pytest.approx(code.separation)


@pytest.mark.parametrize(
    "text",
    [
        "wind,Note,HUMIDITY,temperature,Outlook,Play\nstrong,x,high,cool, SUNNY,Yes\n",
        "Sunny,Cool,High,Strong\n",
        "Sunny,Cool,High,Strong\nRain,Mild,Normal,Weak\n",
        "D15,Sunny,Cool,High,Strong\n",
        "Sunny,Cool,High,Strong,No\n",
        "D15,Sunny,Cool,High,Strong,?\n",
    ],
)
def test_queries(tennis, query, text):
    table = tennis.align_columns(query(text))
    assert tennis.predict(table).probabilities[0, 0] == pytest.approx(P_NO, abs=5e-7)
    assert tennis.remarks(table) == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b\n1,2\n", "needs the columns “Outlook”"), ("Sunny,Cool\n", "no header"), (",".join(WEATHER), "No cell")],
)
def test_queries_that_do_not_fit(tennis, query, text, cause):
    with pytest.raises(NbguiError, match=cause):
        tennis.align_columns(query(text))


@pytest.mark.parametrize(
    ("trained", "typed", "value"),
    [(["1,5", "2,5"], "1,234", 1.234), (["1,000.5", "2"], "1,234", 1234), ([".2", ".6"], "45%", 0.45),
     (["20%", "60%"], "45", 45), (["1 kg", "2 kg"], "500 g", np.nan)],
)  # fmt: skip
def test_a_new_row_is_read_as_the_training_rows_were(trained, typed, value):
    samples = Samples(Table.from_cells(["x"], [[cell] for cell in trained]), np.arange(2))
    model = fit_table(Dataset("", ("a", "b"), samples, None, "none"), Settings()).model
    np.testing.assert_allclose(model.columns[0].values(Table.from_cells(["x"], [[typed]])), [value])


def test_a_missing_or_unseen_value_drops_one_factor(tennis):
    rows = Table.from_cells(WEATHER, [[outlook, "Cool", "High", "Strong"] for outlook in ("", "Foggy")])
    absent = Table.from_cells(WEATHER[1:], [["Cool", "High", "Strong"]])
    for table in (rows, absent):
        for joint in tennis.predict(table).joint:
            assert np.exp(joint) == pytest.approx([18 / 875 / (3 / 5), 1 / 189 / (2 / 9)])
    assert "“Foggy”" in tennis.remarks(rows)[0]
    assert "no “Outlook”" in tennis.remarks(absent)[0]
    assert [working(tennis, rows, row).lines[1].cells[0] for row in (0, 1)] == [
        "left out: missing",
        "left out: never seen",
    ]


def test_the_working_of_tennis(tennis):
    assert [line.cells[1] for line in working(tennis, DAY, 0).lines] == [
        "9/14 = 0.642857", "2/9 = 0.222222", "3/9 = 0.333333", "3/9 = 0.333333", "3/9 = 0.333333",
        "2/243 = 0.00823045", "1/189 = 0.00529101", "0.0258624", "0.204583",
    ]  # fmt: skip


def test_a_zero_rules_a_class_out(tennis):
    overcast = Table.from_cells(WEATHER, [["Overcast", "Cool", "High", "Strong"]])
    assert tennis.predict(overcast).probabilities.tolist() == [[0, 1]]
    assert "rules out No" in working(tennis, overcast, 0).remark
    why = explain_row(tennis, overcast, 0, 1, 0)
    assert why.log_odds == why.evidence["Outlook"] == math.inf
    assert all(math.isfinite(step.start) and math.isfinite(step.end) for step in why.steps)
    assert why.steps[-1].end > 0


def test_every_class_ruled_out(load):
    model = fit_table(load("a,b,class\np,r,x\np,r,x\nq,s,y\n"), Settings(alpha=0)).model
    row = Table.from_cells(["a", "b"], [["p", "s"]])
    assert model.predict(row).labels.tolist() == [-1]
    assert "Every class rules this row out" in working(model, row, 0).remark
    assert all(math.isfinite(step.end) for step in explain_row(model, row, 0, 0, 1).steps)


def test_the_working_shows_products_too_small_for_a_float(load, sample):
    model = fit_table(load(sample("iris15")), TEXTBOOK).model
    product = working(model, Table.from_numbers(np.array([[5.4, 3.7, 1.5, 1.2]])), 0).lines[5]
    mantissa, power = map(float, product.cells[0].split("e−"))
    assert math.log(mantissa) - power * math.log(10) == pytest.approx(math.log(2.21725) - 100**2 / 2, abs=1e-4)


@given(st.integers(0, 1000), st.booleans(), st.permutations([0, 1, 2]))
def test_the_waterfall_adds_up_to_the_log_odds(seed, calibrate, order):
    dataset, (label, versus) = mixed(seed)[0], order[:2]
    model = fit_table(dataset, Settings(calibrate=calibrate)).model
    logs = model.predict(dataset.train.source).log_probabilities[7]
    why = explain_row(model, dataset.train.source, 7, label, versus)
    assert why.log_odds == pytest.approx(logs[label] - logs[versus])
    assert why.baseline + sum(why.evidence.values()) == pytest.approx(why.log_odds)
    assert [step.start for step in why.steps[1:-1]] == [step.end for step in why.steps[:-2]]
    assert why.steps[-1].end == pytest.approx(why.log_odds)


def test_cross_validation_never_sees_the_row():
    dataset = hold_out(mixed(0, 30)[0], 0)
    held = folds(dataset.train.labels, 5, 0) == 2
    parts = (dataset.train.take(np.flatnonzero(rows)) for rows in (~held, held))
    alone = fit_table(Dataset("", dataset.classes, *parts, "test"), Settings())
    np.testing.assert_allclose(fit_table(dataset, Settings()).predictions.joint[held], alone.predictions.joint)


def test_a_fold_is_judged_at_a_temperature_fitted_without_it():
    dataset, settings = hold_out(mixed(0, 30)[0], 0), Settings(calibrate=True)
    held = folds(dataset.train.labels, 5, 0) == 2
    parts = (dataset.train.take(np.flatnonzero(rows)) for rows in (~held, held))
    alone, run = fit_table(Dataset("", dataset.classes, *parts, "test"), settings), fit_table(dataset, settings)
    assert alone.model.temperature != run.model.temperature
    np.testing.assert_allclose(run.predictions.probabilities[held], alone.predictions.probabilities)


def test_two_rows_can_be_calibrated(load):
    assert fit_table(hold_out(load("x,c\n1,a\n2,b\n"), 0), Settings(calibrate=True)).metrics.accuracy == 0


@pytest.mark.parametrize("priors", ["empirical", "equal"])
def test_a_fold_may_lack_a_class(load, sample, priors):
    dataset = hold_out(load(sample("iris15") + "9,9,9,9,rare\n"), 0)
    run = fit_table(dataset, Settings(priors=priors, calibrate=True))
    assert run.predictions.probabilities[-1, dataset.classes.index("rare")] == 0
    assert run.metrics.total == 16


def test_calibration_keeps_the_labels_and_ignores_the_test_set():
    dataset = hold_out(mixed(1, 100)[0], 0)
    plain, calibrated = (fit_table(dataset, Settings(calibrate=choice)) for choice in (None, True))
    assert plain.model.temperature == 1 != calibrated.model.temperature
    assert plain.predictions.labels.tolist() == calibrated.predictions.labels.tolist()
    untested = fit_table(replace(dataset, test=None, evaluation="none"), Settings(calibrate=True))
    assert (untested.model.temperature, untested.metrics) == (calibrated.model.temperature, None)


def test_the_state_restores_the_model():
    dataset = mixed(2)[0]
    model = fit_table(dataset, Settings(calibrate=True, variance="map")).model
    state = json.loads(json.dumps(model.state(), default=np.ndarray.tolist))
    restored = TableModel.from_state(model.classes, model.settings, state)
    np.testing.assert_array_equal(*(each.predict(dataset.train.source).probabilities for each in (model, restored)))
    with pytest.raises(ValueError, match="do not fit"):
        TableModel.from_state(model.classes[:2], model.settings, state)


def test_what_is_for_pictures_is_refused(tennis):
    for settings in (Settings(lda=True), Settings(features="hog")):
        with pytest.raises(NbguiError, match="for pictures"):
            fit_table(mixed(0)[0], settings)
    with pytest.raises(NbguiError, match="trained on a table"):
        tennis.predict(ArrayPictures(np.zeros((1, 8, 8, 1), np.uint8), "blank"))
