import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge as OracleRidge

from nbgui.core.base.progress import SILENT
from nbgui.core.base.settings import Settings
from nbgui.core.data.pictures import Frame
from nbgui.core.features import KINDS
from nbgui.core.features.lda import fit_lda
from nbgui.core.features.ridge import Design, Ridge
from nbgui.core.models.picture.training import fit_pictures
from tests.models.making import dataset, samples


@pytest.mark.parametrize(("count", "width"), [(600, 300), (300, 600)])
def test_ridge_and_its_left_out_fits_match_scikit_learn(count, width):
    random = np.random.default_rng(0)
    values, targets = random.normal(3, 1, (count, width)), random.normal(size=(count, 2)).astype(np.float32)
    targets -= targets.mean(axis=0)
    design = Design(values, np.arange(width)[:, None], values.mean(axis=0), np.ones(width, np.float32))
    ridge = Ridge(design, targets, 40, SILENT)

    np.testing.assert_allclose(ridge.weights, OracleRidge(40).fit(values, targets).coef_.T, atol=1e-5)
    rows = np.array([0, 280])
    for row, left_out in zip(rows, ridge.left_out(rows)[rows], strict=True):
        oracle = OracleRidge(40).fit(np.delete(values, row, 0), np.delete(targets, row, 0))
        np.testing.assert_allclose(left_out, oracle.predict(values[[row]])[0], atol=1e-3)


def test_with_plenty_of_data_the_axes_are_fishers():
    random = np.random.default_rng(0)
    labels = random.choice(3, 6000, p=[0.6, 0.3, 0.1])
    values = (random.normal(size=(6000, 6)) + random.normal(size=(3, 6))[labels]) @ (np.eye(6) + 0.4)
    lda = fit_lda(values, labels, 3, (), np.arange(100), 0, SILENT).lda
    oracle = LinearDiscriminantAnalysis().fit(values, labels).scalings_
    assert subspace_angles(lda.axes[:, :1], oracle[:, :1]).max() < 0.05
    assert subspace_angles(lda.axes, oracle).max() < 0.05
    np.testing.assert_allclose(lda.transform(values[labels == 0]).std(axis=0), 1, atol=0.06)


@pytest.mark.parametrize("name", ["hog", "patches"])
def test_tied_features_are_the_same_for_a_turned_picture(name):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 16, 16, 3), np.uint8)
    features = KINDS[name].fit(Frame(16, 16, 3), lambda count: pixels, Settings(), SILENT)
    upright, mirrored, turned = features.transform(np.stack([pixels[0], pixels[0, :, ::-1], np.rot90(pixels[0])]))
    mirror, every_turn = features.shared_weight_groups
    for groups, other in ((mirror, mirrored), (every_turn, mirrored), (every_turn, turned)):
        np.testing.assert_allclose(np.sort(upright[groups]), np.sort(other[groups]), atol=0.01)
    assert np.abs(upright[mirror].sum(axis=1) - turned[mirror].sum(axis=1)).max() > 0.1


@pytest.mark.parametrize("name", ["pixels", "hog", "patches"])
def test_classes_that_are_mirror_images_are_told_apart(name):
    random = np.random.default_rng(0)
    labels = np.arange(30) % 2
    pixels = random.integers(60, 120, (30, 16, 16, 1), np.uint8)
    pixels[:, 4:12, 1:5] = 250
    pixels[labels == 1] = pixels[labels == 1, :, ::-1]
    data = dataset(samples(pixels[:10], labels[:10]), samples(pixels[10:], labels[10:]))
    assert fit_pictures(data, Settings(features=name, lda=True)).metrics.accuracy == 1


def test_a_class_of_two_holds_its_own_among_large_ones():
    random = np.random.default_rng(0)
    ideals = random.normal(128, 9, (3, 20, 20, 1))

    def draw(counts):
        labels = np.repeat(np.arange(3), counts)
        return samples((ideals[labels] + random.normal(0, 25, (len(labels), 20, 20, 1))).astype(np.uint8), labels)

    run = fit_pictures(dataset(draw((2, 60, 60)), draw((50, 50, 50))), Settings(lda=True, variance="map"))
    assert run.metrics.recall.min() > 0.85


@pytest.mark.parametrize(("count", "width"), [(60, 10), (60, 40), (60, 200)])
def test_leaving_a_group_out_matches_scikit_learn(count, width):
    random = np.random.default_rng(0)
    values, targets = random.normal(3, 1, (count, width)), random.normal(size=(count, 2)).astype(np.float32)
    targets -= targets.mean(axis=0)
    groups = random.permutation(np.repeat(np.arange(8), [1, 1, 2, 2, 3, 6, 20, 25]))
    design = Design(values, np.arange(width)[:, None], values.mean(axis=0), np.ones(width, np.float32))
    left_out = Ridge(design, targets, 40, SILENT).left_out(np.arange(count), groups)
    for held in groups == np.arange(8)[:, None]:
        oracle = OracleRidge(40).fit(values[~held], targets[~held])
        np.testing.assert_allclose(left_out[held], oracle.predict(values[held]), atol=1e-3)
