"""A made-up encoder that is unlike DINOv2 in every way that `EncoderFamily` allows."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pytest
from safetensors.numpy import load_file, save
from scipy.special import softmax

from nbgui.core import Frame, Question, Settings, examine, load_model, save_model, train
from nbgui.core.features.family import EncoderFamily
from nbgui.core.features.networks import NETWORKS, Network
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.weights import weights_file
from tests.models.making import drawing, striped
from tests.models.test_onnx import assert_same_answers

SIDE, WIDTH = 12, 5


@dataclass(frozen=True)
class Tiny(EncoderFamily):
    """Two dense layers on a fixed grid of 3 × 3 patches, with no class token and an attention-pooling head."""

    patch_size, depth, prefix_tokens, version = 4, 2, 0, 1
    pooled_description = "Number {number} of the head"

    def choose_frame(self, natural, channels, settings):
        return Frame(SIDE, SIDE, channels, settings.fit)

    def accepts(self, frame):
        return frame.height == frame.width == SIDE

    def position_inputs(self, rows, columns):
        return {}

    def add_encoder(self, graph, inputs, weights, precision, layers):
        tensors, outputs = load_file(weights), []
        tokens = graph.add("Div", graph.cast(inputs["patches"], np.float32), np.array(127.5, np.float32))
        tokens = graph.add("Sub", tokens, np.array(1, np.float32))
        for number in (1, 2):
            tokens = graph.add("Tanh", graph.add("MatMul", tokens, tensors[f"dense{number}"]))
            if number in layers:
                outputs.append(tokens)
        attention = graph.add("Softmax", graph.add("MatMul", tensors["probe"], graph.add("Transpose", tokens)))
        return [*outputs, graph.add("MatMul", attention, tokens)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder with the tiny network's weights. It takes the place of the base network."""
    random, shapes = np.random.default_rng(0), {"dense1": (48, WIDTH), "dense2": (WIDTH, WIDTH), "probe": (1, WIDTH)}
    content = save({name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()})
    weights_file(str(tmp_path)).write_bytes(content)
    digest = hashlib.sha256(content).hexdigest()
    pinned = {"repository": "made/up", "revision": "0", "sha256": digest, "file_size": len(content)}
    network = Network("base", Tiny(), WIDTH, 1e-6, earlier_layers=(1,), **pinned)
    monkeypatch.setitem(NETWORKS, "base", network)
    return str(tmp_path)


@pytest.fixture(params=[False, True], ids=["plain", "lda"])
def run(request, folder):
    return train(striped((12, 12, 12)), Settings(network="base", weights=folder, lda=request.param))


def test_it_trains_at_its_own_size_and_its_model_is_saved(run, folder, tmp_path):
    assert run.model.frame.shape == (SIDE, SIDE, 3)
    assert run.metrics.accuracy > 0.9
    assert run.model.features.describe(2) == "Number 2 of the head"
    save_model(run.model, tmp_path / "m.nbmodel")
    predictions = load_model(tmp_path / "m.nbmodel", folder).predict(run.dataset.test.source)
    np.testing.assert_allclose(predictions.probabilities, run.predictions.probabilities)
    with pytest.raises(ValueError, match="frame"):
        Pretrained.from_state(Frame(28, 28, 3), run.model.settings, run.model.features.state())


def test_the_features_are_its_head_and_means_over_every_patch(run, folder):
    picture, tensors = drawing(SIDE, SIDE), load_file(weights_file(folder))
    patches = np.array([picture[y : y + 4, x : x + 4].ravel() for y in (0, 4, 8) for x in (0, 4, 8)])
    first = np.tanh((patches / 127.5 - 1) @ tensors["dense1"])
    last = np.tanh(first @ tensors["dense2"])
    head, mean, _, earlier = run.model.features.transform(picture[None]).reshape(4, WIDTH)
    expected = [softmax(last @ tensors["probe"][0]) @ last, last.mean(axis=0), first.mean(axis=0)]
    np.testing.assert_allclose([head, mean, earlier], expected, atol=1e-5)


def test_its_evidence_lies_on_its_patches_and_adds_up_to_the_log_odds(run):
    why = examine(run.model, Question(run.dataset.test.source, 0)).evidence
    assert why.baseline + why.evidence.sum() == pytest.approx(why.log_odds, rel=1e-5)
    np.testing.assert_array_equal(why.evidence, np.kron(why.evidence[::4, ::4], np.ones((4, 4))))
    assert len(np.unique(why.evidence)) == 9
    assert why.strongest(SIDE - 1, SIDE - 1)[1] >= WIDTH


def test_its_onnx_file_gives_our_probabilities(run, tmp_path):
    assert_same_answers(run.model, run.dataset.test.source, tmp_path)
