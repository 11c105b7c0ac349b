import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

from nbgui.core import NbguiError, Settings, classify, load_dataset, load_model, train
from nbgui.core.export.onnx_model import export_onnx
from tests.models.making import dataset, files, samples, striped, stripes

ROOT = Path(__file__).parents[2]


def exported(model, folder):
    export_onnx(model, folder / "model.onnx")
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    return lambda pixels: session.run(["probabilities"], {"pictures": pixels})[0]


def assert_same_answers(model, pictures, folder):
    """Compare ONNX with nbgui by relative error, since a wrong score hardly shows in a probability near 0 or 1."""
    probabilities = exported(model, folder)(pictures.read(np.arange(len(pictures)), model.frame))
    np.testing.assert_allclose(probabilities, model.predict(pictures).probabilities, rtol=1e-3, atol=1e-30)


@pytest.fixture(scope="module")
def fashion():
    full = load_dataset("fashion")
    return replace(full, train=full.train.take(np.arange(500)), test=full.test.take(np.arange(40)))


@pytest.mark.parametrize("lda", [False, True])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("likelihood", ["gaussian", "kernel"])
def test_a_pixel_model_gives_our_probabilities(tmp_path, lda, channels, likelihood):
    data = striped((12, 6, 9), (12, 16, channels), noise=120)
    model = train(data, Settings(features="pixels", lda=lda, likelihood=likelihood)).model
    extremes = np.repeat(np.uint8([0, 255]), 12 * 16 * channels).reshape(2, 12, 16, channels)
    assert_same_answers(model, data.test.source, tmp_path)
    assert_same_answers(model, samples(extremes, np.arange(2)).source, tmp_path)


@pytest.mark.parametrize(("lda", "shape"), [(True, (28, 42, 3)), (False, (42, 42, 1))])
def test_a_pretrained_model_gives_our_probabilities(tmp_path, weights, lda, shape):
    data = striped((6, 4, 5), shape, noise=120)
    model = train(data, Settings(features="pretrained", lda=lda, size=42, weights=weights)).model
    assert_same_answers(model, data.test.source, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["model.onnx"]
    content = onnx.load(tmp_path / "model.onnx")
    onnx.checker.check_model(content, full_check=True)
    assert [each.domain for each in content.opset_import] == [""]


def test_a_pretrained_model_of_the_first_release_can_be_exported(tmp_path, weights):
    model = load_model(ROOT / "tests/release/fixtures/v1/pretrained.nbmodel", weights)
    assert_same_answers(model, samples(*stripes((1, 1), model.frame.shape)).source, tmp_path)


def test_constant_pixels_and_a_tiny_floor_do_no_harm(tmp_path):
    pixels, labels = stripes((5, 5))
    pixels[:, :4], pixels[labels == 0, 4] = 200, 90
    model = train(dataset(samples(pixels, labels)), Settings(features="pixels", min_std=1e-9)).model
    assert_same_answers(model, samples(*stripes((2, 2), seed=3)).source, tmp_path)


def test_dark_on_light_pictures_are_inverted_as_files_are(tmp_path, fashion):
    model = train(fashion, Settings(features="pixels")).model
    pixels = fashion.test.source.read(np.arange(40), model.frame)
    paler = (255 - pixels) * np.linspace(0.55, 0.7, 40).reshape(-1, 1, 1, 1)
    mixed = np.concatenate([pixels, paler.astype(np.uint8)])
    assert 0 < model.preprocessor.needs_inverting(mixed).sum() < 40
    assert_same_answers(model, files(tmp_path, mixed), tmp_path)


def test_the_file_describes_itself(tmp_path):
    data = replace(striped((2, 2)), classes=("猫", '<b>"dog"'))
    export_onnx(train(data, Settings(features="pixels", size=28, fit="pad")).model, tmp_path / "m.onnx")
    metadata = {each.key: each.value for each in onnx.load(tmp_path / "m.onnx").metadata_props}
    assert (json.loads(metadata["classes"]), metadata["fit"]) == (["猫", '<b>"dog"'], "pad")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    assert [(each.name, each.type, each.shape) for each in (*session.get_inputs(), *session.get_outputs())] == [
        ("pictures", "tensor(uint8)", ["N", 28, 28, 3]),
        ("probabilities", "tensor(float)", ["N", 2]),
    ]


def test_other_models_are_refused_with_the_kinds_that_would_work(tmp_path):
    for run in (train(striped(), Settings(features="hog")), train(load_dataset("tennis"))):
        with pytest.raises(NbguiError, match="“pixels” or “pretrained”"):
            export_onnx(run.model, tmp_path / "model.onnx")
    assert not any(tmp_path.iterdir())


def test_the_example_in_the_manual_gives_our_answer_without_nbgui(tmp_path, fashion):
    (code,) = re.findall(r"^```py\n(.*?)^```", (ROOT / "docs" / "onnx.md").read_text("utf-8"), re.S | re.M)
    assert len(code.splitlines()) <= 10
    model = train(fashion, Settings(features="pixels", lda=True)).model
    export_onnx(model, tmp_path / "fashion.onnx")
    Image.fromarray(255 - fashion.test.source.view(1, 28)[..., 0]).resize((50, 60)).save(tmp_path / "picture.png")
    without_nbgui = "import sys; sys.modules.update(nbgui=None, onnx=None)\n"
    printed = subprocess.check_output([sys.executable, "-c", without_nbgui + code], cwd=tmp_path, text=True)
    label, confidence = printed.rsplit(maxsplit=1)
    (answer,) = classify(model, [tmp_path / "picture.png"]).records()
    assert (label, float(confidence)) == (
        answer["label"],
        pytest.approx(max(answer["probabilities"].values()), abs=1e-3),
    )
