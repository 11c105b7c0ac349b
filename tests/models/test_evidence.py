"""A picture's evidence adds up to its log-odds, and lies where the classes differ."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbgui.core.base.settings import Settings
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.explain.evidence import explain_picture
from nbgui.core.models.picture.training import fit_pictures
from tests.models.making import dataset, samples, striped


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "lda"])
def model(request, kind, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NBGUI_HOME", str(tmp_path_factory.mktemp("home")))
        return fit_pictures(striped((9, 6, 4), (14, 21, 3), noise=90), replace(kind, lda=request.param)).model


@settings(max_examples=6)
@given(seed=st.integers(0, 2**16), contrast=st.sampled_from([0, 3, 60, 400]), classes=st.permutations([0, 1, 2]))
def test_baseline_and_evidence_add_up_to_the_log_odds_of_predict(model, seed, contrast, classes):
    random = np.random.default_rng(seed)
    pixels = random.normal(random.uniform(0, 255), contrast, (3, 14, 21, 3)).clip(0, 255).astype(np.uint8)
    pictures, (label, versus, _) = ArrayPictures(pixels, "new"), classes
    log_probabilities = model.predict(pictures).log_probabilities[1]

    why = explain_picture(model, model.inspect(model.preprocess(pictures, 1).pixels), label, versus)

    assert why.evidence.shape == model.frame.shape[:2]
    assert why.log_odds == pytest.approx(log_probabilities[label] - log_probabilities[versus], rel=1e-4, abs=1e-4)
    assert why.baseline + why.evidence.sum() == pytest.approx(why.log_odds, rel=1e-5, abs=1e-5)


def test_the_baseline_is_the_priors_and_the_reference_whatever_the_picture(model):
    dark, light = (np.full(model.frame.shape, level, np.uint8) for level in (20, 220))
    first, second = (
        dict(explain_picture(model, model.inspect(pixels), 0, 2).baseline_parts) for pixels in (dark, light)
    )
    assert first["How common the classes are"] == pytest.approx(np.log(9 / 4) / model.temperature)
    varying = {name for name in first if first[name] != second[name]}
    assert varying == ({"The picture as a whole"} if model.settings.features == "pretrained" else set())


def test_swapping_the_classes_negates_the_map(model):
    inspection = model.inspect(np.random.default_rng(0).integers(0, 256, model.frame.shape, np.uint8))
    forward, back = explain_picture(model, inspection, 0, 1), explain_picture(model, inspection, 1, 0)
    np.testing.assert_allclose(forward.evidence, -back.evidence, atol=1e-9)


def test_the_strongest_feature_at_a_place_is_measured_there(model):
    inspection = model.inspect(np.random.default_rng(0).integers(0, 256, model.frame.shape, np.uint8))
    why = explain_picture(model, inspection, 0, 1)
    for y, x in ((0, 0), (model.frame.height - 1, model.frame.width - 1)):
        name, index = why.strongest(y, x)
        space = next(space for space in model.spaces if space.name == name)
        assert name == model.settings.features
        if place := space.place(index):
            top, left, height, width = place
            assert top - height <= y < top + 2 * height and left - width <= x < left + 2 * width
        else:
            assert "class token" not in space.describe(index)


def planted(count, seed):
    """Return samples of noise, with level or upright bars in the top right corner according to the class."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    pixels = random.normal(128, 30, (count, 24, 24, 3)).clip(0, 255).astype(np.uint8)
    bars = np.indices((8, 8))[labels] // 2 % 2
    pixels[:, :8, -8:] = (40 + 170 * bars[..., None] + random.normal(0, 10, (count, 8, 8, 3))).clip(0, 255)
    return samples(pixels, labels)


@pytest.mark.parametrize("lda", [False, True])
@pytest.mark.parametrize("features", ["pixels", "hog", "patches"])
def test_most_evidence_lies_in_the_corner_that_decides_the_class(features, lda):
    test = planted(4, seed=1)
    run = fit_pictures(dataset(planted(100, seed=0), test), Settings(features=features, lda=lda))
    assert run.metrics.accuracy == 1
    for row, label in enumerate(test.labels):
        evidence = explain_picture(
            run.model, run.model.inspect(run.model.preprocess(test.source, row).pixels), label, 1 - label
        ).evidence
        assert evidence[:8, -8:].sum() > 0.6 * evidence.sum() > 0
        assert np.abs(evidence[:12, -12:]).sum() > 0.65 * np.abs(evidence).sum()
