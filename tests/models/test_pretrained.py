import hashlib
import os
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save

from nbgui.core import load_dataset, load_model, save_model, train
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import Settings
from nbgui.core.data.pictures import Frame
from nbgui.core.features import encoder
from nbgui.core.features.encoder import load_encoder
from nbgui.core.features.networks import BASE, NETWORKS, SMALL, Variant
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.weights import needs_download, weights_file
from nbgui.core.models.picture.training import fit_pictures
from tests.models import dinov2_oracle
from tests.models.making import drawing, striped


def float_tokens(weights, picture):
    """The last layer's tokens of DINOv2-small, class token first."""
    tokens = load_encoder(Variant(SMALL, "float32"), weights)(picture)
    return np.vstack([tokens.pooled, tokens.patches[-1]])


@pytest.mark.parametrize(("height", "width"), [(112, 112), (224, 224), (56, 98)])
def test_the_forward_pass_matches_the_reference_implementation(weights, height, width):
    tokens = float_tokens(weights, drawing(height, width))
    with np.load(Path(__file__).with_name("dinov2_reference.npz")) as reference:
        expected = reference[f"{height}x{width}"]
    assert expected.std() > 2
    np.testing.assert_allclose([tokens[0], tokens[1], tokens[-1], tokens[1:].mean(axis=0)], expected, atol=0.01)


def test_three_pictures_a_class_of_the_bundled_sample_are_enough(weights):
    fashion = load_dataset("fashion")
    wanted = [fashion.classes.index(name) for name in ("Trouser", "Sneaker", "Bag")]

    def some(samples, count):
        return samples.take(np.concatenate([np.flatnonzero(samples.labels == label)[:count] for label in wanted]))

    few = replace(fashion, train=some(fashion.train, 3), test=some(fashion.test, 7)).trainable()
    run = fit_pictures(few, Settings(features="pretrained", weights=weights))
    assert run.model.frame.shape == (196, 196, 1)
    assert run.metrics.accuracy > 0.9


def test_a_saved_model_without_its_weights_opens_and_says_how_to_get_them(weights, tmp_path):
    run = fit_pictures(striped((2, 2)), Settings(features="pretrained", weights=weights, size=28))
    save_model(run.model, tmp_path / "m.nbmodel")
    model = load_model(tmp_path / "m.nbmodel")
    with pytest.raises(NbguiError, match="training once"):
        model.predict(run.dataset.test.source)


def test_a_folder_with_no_weights_or_the_wrong_ones_is_refused(tmp_path):
    settings = Settings(features="pretrained", weights=str(tmp_path))
    with pytest.raises(NbguiError, match=r"There is no .*model\.safetensors"):
        fit_pictures(striped(), settings)
    (tmp_path / "model.safetensors").write_bytes(b"something else")
    with pytest.raises(NbguiError, match="is damaged, or is not the weights"):
        fit_pictures(striped(), settings)


def test_the_float_graph_matches_the_numpy_pass_on_every_token(weights):
    picture = drawing(42, 70)
    expected = dinov2_oracle.Network(load_file(weights_file(weights)))(picture[None])[0]
    np.testing.assert_allclose(float_tokens(weights, picture), expected, atol=0.005)


def cosines_of_eight_bits(network, folder):
    """Return the cosine between int8 and float32 for each of the last layer's three parts of the features."""
    sample = load_dataset("fashion").test.source.read(np.arange(2), frame := Frame(112, 112, 1))
    exact, rounded = (
        Pretrained(frame, Variant(network, precision, layers), folder).transform(sample)[:, : 3 * network.width]
        for precision, layers in (("float32", ()), ("int8", network.earlier_layers))
    )
    exact, rounded = (each.reshape(-1, network.width) for each in (exact, rounded))
    return np.vecdot(exact, rounded) / np.linalg.norm(exact, axis=1) / np.linalg.norm(rounded, axis=1)


def test_eight_bits_give_nearly_the_same_features(weights):
    assert cosines_of_eight_bits(SMALL, weights).min() > 0.97


def test_eight_bits_give_nearly_the_same_features_in_the_base_network():
    if not (folder := os.environ.get("NBGUI_BASE_WEIGHTS")):
        pytest.skip("the tests do not download the base network; NBGUI_BASE_WEIGHTS names a folder that holds it")
    assert cosines_of_eight_bits(BASE, folder).min() > 0.97


def test_features_do_not_depend_on_the_neighbours_in_a_batch(weights):
    features = Pretrained(Frame(28, 28, 3), Variant(SMALL, "int8", SMALL.earlier_layers), weights)
    batch = np.stack([drawing(28, 28), np.full((28, 28, 3), 255, np.uint8), drawing(28, 28) // 8])
    np.testing.assert_array_equal(features.transform(batch), [features.transform(each[None])[0] for each in batch])
    np.testing.assert_array_equal(features.transform(batch)[0], features.trace(batch[0]).values)


@pytest.fixture
def base(tmp_path, monkeypatch):
    """A folder with random weights of a narrow network, which stands in for the base one."""
    width, random = 64, np.random.default_rng(0)
    linear = {"attention.output.dense": (width, width), "mlp.fc1": (2 * width, width), "mlp.fc2": (width, 2 * width)}
    linear |= {f"attention.attention.{part}": (width, width) for part in ("query", "key", "value")}
    parts = {"embeddings.patch_embeddings.projection": (width, 3, 14, 14), "layernorm": (width,)}
    shapes = {"embeddings.cls_token": (1, 1, width), "embeddings.position_embeddings": (1, 1 + 37**2, width)}
    for layer in (f"encoder.layer.{number}" for number in range(12)):
        parts |= {f"{layer}.{name}": shape for name, shape in (linear | {"norm1": (width,), "norm2": (width,)}).items()}
        shapes |= {f"{layer}.layer_scale{number}.lambda1": (width,) for number in (1, 2)}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    content = save({name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()})
    weights_file(str(tmp_path)).write_bytes(content)
    network = replace(BASE, width=width, sha256=hashlib.sha256(content).hexdigest(), file_size=len(content))
    monkeypatch.setitem(NETWORKS, "base", network)
    return str(tmp_path)


def test_naming_a_network_trains_it_and_its_model_is_saved_and_explained(base, tmp_path):
    run = train(striped(), Settings(network="base", size=28, weights=base))
    assert (run.model.settings.features, run.model.features.width) == ("pretrained", 6 * 64)
    assert run.metrics.accuracy == 1
    save_model(run.model, tmp_path / "m.nbmodel")
    model, test = load_model(tmp_path / "m.nbmodel", base), run.dataset.test.source
    np.testing.assert_allclose(model.predict(test).probabilities, run.predictions.probabilities)
    trace = model.inspect(model.preprocess(test, 0).pixels).trace
    shares = np.random.default_rng(0).normal(size=model.features.width)
    placed, unplaced = trace.hand_back(shares, model.reference)
    assert placed.sum() + sum(unplaced.values()) == pytest.approx(shares @ (trace.values - model.reference), abs=1e-4)


def test_the_graph_is_built_once_and_again_if_it_is_damaged(base, home, monkeypatch):
    built, build = [], encoder.build_graph
    monkeypatch.setattr(encoder, "build_graph", lambda *arguments: built.append(1) or build(*arguments))

    def tokens_in_a_new_program():
        encoder._load.cache_clear()
        return load_encoder(Variant(NETWORKS["base"], "int8"), base)(drawing(28, 28)).patches[0]

    expected = tokens_in_a_new_program()
    np.testing.assert_array_equal(tokens_in_a_new_program(), expected)
    assert len(built) == 1
    (path,) = (home / "cache" / "graphs").iterdir()
    path.write_bytes(path.read_bytes()[:-5000] + bytes(5000))
    np.testing.assert_array_equal(tokens_in_a_new_program(), expected)
    assert len(built) == 2


def test_each_network_precision_and_set_of_layers_has_its_own_cached_features():
    variants = [Variant(*each) for each in product((SMALL, BASE), ("float32", "int8"), ((), (3, 6)))]
    assert len({variant.key for variant in variants}) == len(variants)


def test_one_networks_weights_are_not_taken_for_the_others(base):
    with pytest.raises(NbguiError, match="another network's"):
        train(striped(), Settings(network="small", weights=base))
    assert needs_download(Settings(network="small", weights=base))
    assert not needs_download(Settings(network="base", weights=base))


def test_the_base_network_with_other_features_is_refused_but_a_models_own_settings_can_be_reused():
    with pytest.raises(NbguiError, match="pretrained features only"):
        train(striped(), Settings(features="hog", network="base"))
    assert train(striped(), Settings(features="pixels", network="small")).model.settings.network is None
