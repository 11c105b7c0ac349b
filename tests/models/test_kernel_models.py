"""Models with kernel densities: their accuracy, calibration, evidence and charts."""

import numpy as np
import pytest

from nbgui.core import Settings, load_dataset, load_model, save_model, train
from nbgui.core.bayes.kernels import Kernels
from nbgui.core.explain.distributions import PictureCharts, column_chart
from nbgui.core.explain.explanation import Query, explain
from nbgui.core.export.report import write_report
from tests.models import making

KERNEL = Settings(likelihood="kernel")


@pytest.fixture(scope="module")
def iris():
    return train(load_dataset("iris"), KERNEL)


def test_kernels_beat_bells_on_the_bundled_pictures():
    run = train(load_dataset("fashion"), KERNEL)
    assert run.metrics.accuracy >= 0.74
    assert run.predictions.probabilities.max(axis=1).mean() == pytest.approx(run.metrics.accuracy, abs=0.04)


@pytest.mark.parametrize("lda", [False, True])
@pytest.mark.parametrize("features", ["pixels", "hog"])
def test_a_saved_model_of_pictures_answers_as_before_with_exact_evidence(tmp_path, features, lda):
    dataset = making.striped((9, 6, 4))
    run = train(dataset, Settings(features=features, lda=lda, likelihood="kernel"))
    save_model(run.model, tmp_path / "m.nbmodel")
    model = load_model(tmp_path / "m.nbmodel")
    assert isinstance(model.classifier.curves, Kernels) and run.metrics.accuracy == 1
    assert np.array_equal(model.predict(dataset.test.source).probabilities, run.predictions.probabilities)
    explanation = explain(model, Query(dataset.test.source, 1, label="class 2", versus="class 0"))
    logarithms = run.predictions.log_probabilities[1]
    total = sum(amount for _, amount in explanation.terms())
    assert total == pytest.approx(logarithms[2] - logarithms[0], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("lda", [False, True])
def test_noise_gives_no_confidence(lda):
    """A kernel has a bump at every training picture, so calibration must leave the picture out of the curves."""
    random = np.random.default_rng(0)
    parts = (making.samples(random.integers(0, 256, (80, 8, 8, 1), np.uint8), np.arange(80) % 4, n) for n in "ab")
    run = train(making.dataset(*parts), Settings(lda=lda, likelihood="kernel"))
    assert run.predictions.probabilities.max(axis=1).mean() < 0.4


@pytest.mark.parametrize("counts", [(1, 1), (1, 1, 1), (2, 2), (8, 1, 3)])
@pytest.mark.parametrize("lda", [False, True])
def test_very_few_pictures_still_teach(counts, lda):
    assert train(making.striped(counts), Settings(lda=lda, likelihood="kernel")).metrics.accuracy >= 0.75


def test_the_working_of_a_row_shows_the_densities_that_are_multiplied(iris, tmp_path):
    save_model(iris.model, tmp_path / "m.nbmodel")
    explanation = explain(load_model(tmp_path / "m.nbmodel"), Query(iris.dataset.test.source, 15))
    factors = [line for line in explanation.working.lines if line.role == "factor"]
    assert all("(h " in cell and "kernel" in line.hint for line in factors for cell in line.cells)
    densities = np.array([[float(cell.split()[0].replace("−", "-")) for cell in line.cells] for line in factors])
    np.testing.assert_allclose(np.log(densities).sum(axis=0), iris.predictions.log_likelihood[15], atol=1e-4)
    assert sum(amount for _, amount in explanation.terms()) == pytest.approx(explanation.evidence.log_odds)


def test_each_kind_of_chart_offers_the_curve_that_the_other_model_uses(iris):
    bells, places = train(iris.dataset), np.linspace(0, 8, 50)
    charts = [
        column_chart(run.model.columns[2], run.model.settings, run.dataset.train, None)[0] for run in (iris, bells)
    ]
    for chart, twin in (charts, charts[::-1]):
        np.testing.assert_allclose(chart.other.density(1, places), twin.density(1, places))
    without_data = [column_chart(run.model.columns[2], KERNEL, None, None)[0].has_other for run in (iris, bells)]
    assert without_data == [True, False]


def test_a_chart_draws_the_density_in_use_even_of_a_constant_pixel():
    pixels, labels = making.stripes((8, 8))
    pixels[:, 0, 0] = 0
    run = train(making.dataset(making.samples(pixels, labels)), KERNEL)
    charts, (space,) = PictureCharts(run.model, run), run.model.spaces
    terms = space.curves.log_densities(pixels[0].ravel())
    chart, constant = (charts.density_chart(space, index) for index in (40, 0))
    assert np.log(chart.density(1, pixels[0].ravel()[40:41])) == pytest.approx(terms[1, 40])
    assert np.isfinite(constant.top([0, 1], 0, constant.other))


def test_in_the_report_each_class_has_a_band_of_its_own(iris, tmp_path):
    chart = column_chart(iris.model.columns[0], KERNEL, iris.dataset.train, None)[0]
    for label, base in enumerate((2, 1, 0)):
        for _, densities in (chart.steps(label, chart.low, chart.high), chart.curve(label, chart.low, chart.high)):
            heights = chart.lane(label, [0, 1, 2]).heights(densities)
            assert base <= heights.min() < heights.max() < base + 1
    write_report(iris, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<polygon" in page and "smoothed histograms" in page.lower()
