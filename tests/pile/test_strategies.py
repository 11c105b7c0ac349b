"""Supervised and semi-supervised training give results of one form."""

import numpy as np
import pytest
from PIL import Image
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from nbgui.core import (
    NbguiError,
    ReadOptions,
    Settings,
    classify,
    label_pictures,
    load_project,
    new_project,
    save_model,
    sort_pile,
)
from nbgui.core.export.project_results import project_results
from nbgui.core.features.lda import fit_lda_to_scatter
from nbgui.core.project.catalogue import ChangedPictures
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED
from nbgui.core.strategies import SemiSupervised, Supervised
from tests.pictures import colour_of, write_folders, write_picture, write_pile

PIXELS = Settings(features="pixels", size=8)


@pytest.fixture
def project(tmp_path):
    folder = write_pile(write_folders(tmp_path / "photos", 4), 3, first=50)
    return new_project(tmp_path / "p.nbproject", folder, settings=PIXELS)


@pytest.mark.parametrize("strategy", [Supervised(), SemiSupervised()], ids=lambda each: type(each).__name__)
def test_results_hold_the_users_labels_the_models_answers_and_the_run(project, strategy, tmp_path):
    Image.new("RGB", (16, 16), "white").save(tmp_path / "photos" / "white.png")
    project = load_project(project.path).labelled([21], NONE_OF_THESE).labelled([1], REMOVED)
    results = project_results(project, strategy, PIXELS)
    *others, odd = results.records()
    assert (odd["label"], odd["source"], odd["unfamiliar"], len(others)) == (None, "user", True, 20)
    by_model = [each for each in others if each["source"] == "model"]
    assert len(by_model) == 9 and all(each["label"] == colour_of(each["input"]) for each in by_model)
    assert results.outcome.run.model.classes == project.classes == strategy.train(project, PIXELS).run.model.classes
    assert results.copy_to(tmp_path / "out") == {"None of these": 1, "blue": 6, "green": 7, "red": 7}
    with pytest.raises(NbguiError, match="input"):
        save_model(results.model, project.pictures.path(3))


def test_a_project_with_every_picture_labelled_and_one_class_is_exported_without_a_model(tmp_path):
    project = new_project(tmp_path / "p.nbproject", write_folders(tmp_path / "photos", 2))
    results = sort_pile(project.edited(project.edits.merging(project.classes, "red")))
    assert results.model is None and [each["label"] for each in results.records()] == ["red"] * 6


def test_no_export_gives_a_label_to_a_picture_that_was_overwritten_since(project, tmp_path):
    results = sort_pile(project)
    write_picture(project.pictures.path(0), "red", 99)
    for export in (results.copy_to, results.write_csv):
        with pytest.raises(ChangedPictures):
            export(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_piles_model_reads_deep_pictures_on_the_piles_scale(tmp_path):
    (folder := tmp_path / "pile").mkdir()
    for number in range(12):
        values = np.random.default_rng(number).normal(940 + 120 * (number % 2), 8, (8, 8))
        Image.fromarray(values.astype(np.uint16)).save(folder / f"{number:02}.png")
    project = new_project(tmp_path / "p.nbproject", folder, settings=PIXELS, options=ReadOptions(levels="900:1100"))
    model = sort_pile(label_pictures(project, {"00.png": "dim", "01.png": "bright"})[0]).model
    assert [each["label"] for each in classify(model, folder).records()] == ["dim", "bright"] * 6


def test_lda_from_the_scatter_matrix_is_scikit_learns():
    random = np.random.default_rng(0)
    labels = np.repeat(range(3), (30, 50, 20))
    values = random.normal(size=(100, 5)) @ random.normal(size=(5, 5)) + random.normal(size=(3, 5))[labels]
    means = np.array([values[labels == label].mean(axis=0) for label in range(3)])
    ours = fit_lda_to_scatter(means, np.bincount(labels).astype(float), values.T @ values, 0).transform(values)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(values, labels).transform(values)
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs - theirs.mean(axis=0)), atol=1e-8)
