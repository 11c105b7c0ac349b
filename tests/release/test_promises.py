"""What earlier releases offered and stored must keep working.

Fixtures are never made again: each new format version or release adds a folder.
"""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import nbgui.core
from nbgui.core import Settings, classify, load_model
from nbgui.core.project.edits_file import edits_path
from nbgui.core.project.opening import open_project

FIXTURES = Path(__file__).parent / "fixtures"
ANSWERS = {
    listing.parent / name: answer
    for listing in sorted(FIXTURES.glob("*/answers.json"))
    for name, answer in json.loads(listing.read_text("utf-8")).items()
}
RELEASED = {"GaussianNB", "NbguiError", "ReadOptions", "Settings", "classify"}
RELEASED |= {"load_dataset", "load_model", "save_model", "train"}
RELEASED |= {"KINDS", "Features", "Frame", "Layer", "PooledFeatures", "Question", "Trace", "examine", "sized"}
RELEASED |= {"Project", "export_labels", "export_onnx", "export_pack", "label_pictures", "load_project"}
RELEASED |= {"new_project", "relink", "sort_pile", "suggest"}


def test_the_public_names_are_all_there():
    assert set(nbgui.core.__all__) >= RELEASED and all(hasattr(nbgui.core, name) for name in nbgui.core.__all__)


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_gives_the_answers_that_it_gave(request, path):
    expected = ANSWERS[path]
    model = load_model(path, request.getfixturevalue("weights") if path.stem == "pretrained" else None)
    (answer,) = classify(model, [path.parent / expected["input"]]).records()
    assert (answer["label"], answer["unfamiliar"]) == (expected["label"], expected["unfamiliar"])
    assert list(answer["probabilities"]) == list(expected["probabilities"])
    logarithms = (np.log(np.maximum(list(each["probabilities"].values()), 1e-300)) for each in (answer, expected))
    np.testing.assert_allclose(*logarithms, rtol=0.01, atol=0.01)


def test_a_gaussian_nb_that_the_release_pickled_predicts_and_learns_on():
    """nbgui never unpickles, but its users' programs do. The fixture had predicted, so it holds its cached parts."""
    model = pickle.loads((FIXTURES / "v1" / "gaussian_nb.pickle").read_bytes())
    expected = json.loads((FIXTURES / "v1" / "gaussian_nb.json").read_text("utf-8"))
    for copies in (1, 2000):  # Few rows and many take different routes.
        rows = np.tile(expected["rows"], (copies, 1))
        assert model.predict(rows).tolist() == expected["labels"] * copies
        np.testing.assert_allclose(model.predict_proba(rows), expected["probabilities"] * copies, atol=1e-9)
    assert model.partial_fit(expected["rows"], ["a"] * 4).class_count_.tolist() == [1004, 1000, 1000]


def test_a_model_saved_with_misspelt_settings_keeps_its_answers(tmp_path):
    """The release took `priors="Empirical"`, and any other unknown word, to mean equal priors."""
    (tmp_path / "day.csv").write_text("Outlook,Temperature,Humidity,Wind\nSunny,Cool,High,Strong\n")
    (answer,) = classify(load_model(FIXTURES / "v1" / "misspelt-settings.nbmodel"), [tmp_path / "day.csv"]).records()
    no, yes = 4 / 8 * 2 / 8 * 5 / 7 * 4 / 7, 3 / 12 * 4 / 12 * 4 / 11 * 4 / 11
    assert answer["probabilities"]["No"] == pytest.approx(no / (no + yes))


def test_edits_of_version_1_open_whole():
    edits_path("fashion").parent.mkdir()
    shutil.copy(FIXTURES / "v1" / "edits.json", edits_path("fashion"))
    project = open_project("fashion")
    counts = dict(zip(project.dataset.classes, project.dataset.counts.tolist(), strict=True))
    assert list(counts) == ["Top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Sneaker", "Ankle boot", "Odd"]
    assert (counts["Top"], counts["Ankle boot"], counts["Odd"]) == (560 + 590 - 1, 602 - 1, 1)
    assert project.missing == (str(Path("/pictures/gone.png")),)
    assert len(project.edits.kept) == 1 and project.record.options.seed == 3
    (run,) = tuple(project.record.runs.values())
    assert run.settings == Settings("pixels", False, "mle", "empirical", calibrate=True) and run.train_count == 6000
