import threading
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest

from nbgui.core import load_dataset, load_model, save_model
from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.features.encoder import load_encoder
from nbgui.core.features.networks import SMALL, Variant
from nbgui.core.features.weights import download_weights, weights_file, weights_ready
from nbgui.core.models.picture.training import fit_pictures
from tests.models.making import drawing, striped


@pytest.mark.parametrize(("height", "width"), [(112, 112), (224, 224), (56, 98)])
def test_the_forward_pass_matches_the_reference_implementation(weights, height, width):
    picture = drawing(height, width)
    tokens = load_encoder(Variant(SMALL, "float32"), weights)(picture)[-1]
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


def test_the_download_reports_progress_and_happens_once(monkeypatch):
    reported, calls = threading.Event(), []

    def hub(repository, name, *, tqdm_class, **options):
        calls.append(options["revision"])
        with tqdm_class(total=88 * 10**6, initial=0) as bar:
            bar.update(SMALL.file_size // 2)
        assert reported.wait(10)
        weights_file().parent.mkdir(parents=True)
        weights_file().touch()

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub)
    assert not weights_ready()
    download_weights(Progress(lambda status: status.fraction == 0.5 and reported.set()))
    download_weights()
    assert weights_ready()
    assert calls == [weights_file().parent.name]


def test_a_stalled_download_can_be_cancelled(monkeypatch):
    cancel, over = threading.Event(), threading.Event()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: cancel.set() or over.wait(10))
    with pytest.raises(Cancelled):
        download_weights(Progress(cancel=cancel))
    over.set()


def test_a_failed_download_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(NbguiError, match="check the connection"):
        fit_pictures(striped(), Settings(features="pretrained"))
