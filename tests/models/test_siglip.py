"""SigLIP's towers: a tiny one against plain NumPy and, with NBGUI_TEST_SIGLIP=1, the real one against transformers."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from nbgui.core import (
    Frame,
    NbguiError,
    Question,
    Settings,
    examine,
    load_model,
    name_classes,
    new_project,
    save_model,
    sort_pile,
    train,
)
from nbgui.core.features import weights
from nbgui.core.features.encoder import load_encoder
from nbgui.core.features.networks import NETWORKS, SIGLIP, SMALL, Variant
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.siglip import LOGIT_SCALE
from nbgui.core.features.text_encoder import TextEncoder, embed_descriptions
from nbgui.core.io.file_pictures import FilePictures
from tests.models.making import drawing, striped
from tests.models.test_onnx import assert_same_answers
from tests.tiny_siglip import downloads, tensors  # noqa: F401


def unit(values):
    return values / np.linalg.norm(values, axis=-1, keepdims=True)


def linear(values, name):
    return values @ tensors()[f"{name}.weight"].T + tensors()[f"{name}.bias"]


def norm(values, name):
    standard = (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + 1e-6)
    return standard * tensors()[f"{name}.weight"] + tensors()[f"{name}.bias"]


def mlp(values, name):
    x = linear(values, f"{name}.mlp.fc1")
    return linear(x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))), f"{name}.mlp.fc2")


def tower(tokens, name):
    tokens = tokens + tensors()[f"{name}.embeddings.position_embedding.weight"]
    for layer in (f"{name}.encoder.layers.{number}" for number in range(12)):
        query, key, value = (linear(norm(tokens, f"{layer}.layer_norm1"), f"{layer}.self_attn.{p}_proj") for p in "qkv")
        tokens = tokens + linear(softmax(query @ key.T / 8, axis=1) @ value, f"{layer}.self_attn.out_proj")
        tokens = tokens + mlp(norm(tokens, f"{layer}.layer_norm2"), layer)
    return tokens


@pytest.fixture
def tiny(downloads):  # noqa: F811
    network = NETWORKS["siglip"]
    weights.download_missing([network, network.tokenizer], None)
    return network


def text_encoder(network, precision, folder=None):
    paths = (weights.weights_file(folder, each) for each in (network, network.tokenizer))
    return TextEncoder(network, *paths, precision)


@pytest.mark.parametrize(("precision", "cosine"), [("float32", 0.99999), ("int8", 0.995)])
def test_the_image_tower_is_the_published_arithmetic(tiny, precision, cosine):
    picture, known, head = drawing(224, 224), tensors(), "vision_model.head"
    patches = (picture / 127.5 - 1).reshape(14, 16, 14, 16, 3)
    tokens = np.einsum("aybxc,wcyx->abw", patches, known["vision_model.embeddings.patch_embedding.weight"])
    tokens = tokens.reshape(196, -1) + known["vision_model.embeddings.patch_embedding.bias"]
    tokens = norm(tower(tokens, "vision_model"), "vision_model.post_layernorm")
    parts = (np.split(known[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = (
        x @ w.T + b for x, w, b in zip((known[f"{head}.probe"][0], tokens, tokens), *parts, strict=True)
    )
    pooled = linear(softmax(query @ key.T / 8, axis=1) @ value, f"{head}.attention.out_proj")
    pooled += mlp(norm(pooled, f"{head}.layernorm"), head)
    found = load_encoder(Variant(tiny, precision), None)(picture)
    assert unit(found.pooled) @ unit(pooled[0]) > cosine
    assert np.vecdot(unit(found.patches[0]), unit(tokens)).min() > cosine


@pytest.mark.parametrize(("precision", "cosine"), [("float32", 0.99999), ("int8", 0.995)])
def test_the_text_tower_reads_the_last_of_64_padded_tokens_in_lower_case(tiny, precision, cosine):
    encoder = text_encoder(tiny, precision)
    ids = encoder.token_ids("Red GLASS")
    assert ids == encoder.token_ids("red glass") and len(ids) == 64 and ids[ids.index(1) + 1 :] == [0] * ids.count(0)
    assert len(long := encoder.token_ids("fox " * 500)) == 64 and long[-1] == 1
    tokens = tower(tensors()["text_model.embeddings.token_embedding.weight"][ids], "text_model")
    expected = linear(norm(tokens[-1], "text_model.final_layer_norm"), "text_model.head")
    assert encoder("Red GLASS") @ unit(expected) > cosine


def test_known_descriptions_need_no_text_tower_and_braces_stay_text(tiny):
    first = embed_descriptions(["glass", "{0} {x}", "glass"], tiny, None)
    np.testing.assert_allclose(np.linalg.norm(first, axis=1), 1, rtol=1e-5)
    assert (first[0] == first[2]).all() and (first[0] != first[1]).any()
    weights.weights_file(None, tiny).unlink()
    np.testing.assert_array_equal(embed_descriptions(["glass"], tiny, None), first[:1])
    with pytest.raises(NbguiError, match="not on this computer"):
        embed_descriptions(["fox"], tiny, None)


def test_a_damaged_tokenizer_is_refused(tiny):
    weights.weights_file(None, tiny.tokenizer).write_bytes(b"something else")
    with pytest.raises(NbguiError, match=r"tokenizer\.model is damaged"):
        embed_descriptions(["glass"], tiny, None)


@pytest.mark.parametrize(("network", "size"), [("siglip", 48), ("siglip+small", 112)])
def test_it_trains_a_model_that_is_explained_saved_and_exported(tiny, network, size, request, tmp_path):
    folder = request.getfixturevalue("weights") if "small" in network else None
    run = train(striped((8, 8, 8)), Settings(network=network, size=size, weights=folder))
    test, features = run.dataset.test.source, run.model.features
    assert run.metrics.accuracy > 0.8 and run.model.frame.shape == (size, size, 3)
    why = examine(run.model, Question(test, 0)).evidence
    assert why.baseline + why.evidence.sum() == pytest.approx(why.log_odds, rel=1e-4) and np.ptp(why.evidence) > 0
    assert len({features.describe(index) for index in range(features.width)}) == features.width
    assert 0 <= why.strongest(size - 1, size - 1)[1] < features.width
    weights.weights_file(None, tiny.tokenizer).unlink()
    save_model(run.model, tmp_path / "m.nbmodel")
    predictions = load_model(tmp_path / "m.nbmodel", folder).predict(test)
    np.testing.assert_allclose(predictions.probabilities, run.predictions.probabilities)
    assert_same_answers(run.model, test, tmp_path)


def test_two_networks_share_a_square_that_both_can_read():
    for size, side in ((None, 224), (100, 112), (300, 336)):
        frame = Pretrained.choose_frame(Frame(30, 40, 1), 1, Settings(network="siglip+small", size=size))
        assert frame.shape == (side, side, 1)


@pytest.fixture
def real(monkeypatch, home):
    """The real weights, which go to Hugging Face's own cache."""
    if not os.environ.get("NBGUI_TEST_SIGLIP"):
        pytest.skip("NBGUI_TEST_SIGLIP=1 tests the real SigLIP, which is a download of 1.5 GB")
    with monkeypatch.context() as patch:
        patch.delenv("NBGUI_HOME")
        weights.download_missing([SIGLIP, SIGLIP.tokenizer, SMALL], None)
        hub = weights.weights_file(None, SIGLIP).parents[3]
    (place := weights.weights_file(None, SIGLIP).parents[3]).parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(hub)


def test_the_real_towers_agree_with_transformers(real):
    reference = np.load(Path(__file__).with_name("siglip_reference.npz"))
    assert pytest.approx(reference["scale"].item(), rel=1e-3) == LOGIT_SCALE
    for precision, cosine in (("float32", 0.9999), ("int8", 0.97)):
        image = load_encoder(Variant(SIGLIP, precision), None)(drawing(224, 224)).pooled
        assert unit(image) @ reference["image"] > cosine
        encoder = text_encoder(SIGLIP, precision)
        for text, ids, expected in zip(reference["texts"].tolist(), reference["ids"], reference["text"], strict=True):
            assert encoder.token_ids(text) == ids.tolist()
            assert encoder(text) @ expected > cosine


def test_eight_bits_keep_the_real_embeddings_of_photos(real, shared):
    paths = sorted((shared / "data" / "rubbish").rglob("*.jpg"))[7::211]
    pictures = FilePictures(paths).read(np.arange(len(paths)), Frame(224, 224, 3))
    encoders = (load_encoder(Variant(SIGLIP, precision), None) for precision in ("float32", "int8"))
    cosines = np.vecdot(*(unit(np.array([encoder(each).pooled for each in pictures])) for encoder in encoders))
    assert cosines.mean() > 0.98 and cosines.min() > 0.95


def test_the_real_network_sorts_photos_from_their_names(real, shared, tmp_path):
    names = {"cardboard": "", "glass": "玻璃瓶", "metal": "a metal can"}
    paths = [path for name in names for path in sorted((shared / "data" / "rubbish").glob(f"**/{name}/*.jpg"))[:400:30]]
    project = name_classes(new_project(tmp_path / "p.nbproject", paths), names)
    right = [each["label"] == Path(each["input"]).parent.name for each in sort_pile(project).records()]
    assert len(right) == 42 and np.mean(right) > 0.85
