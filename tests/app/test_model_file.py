import errno
import io
import json
import os
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbgui.core import NbguiError, Settings, load_dataset, load_model, save_model, train
from nbgui.core.base import limits


def rewritten(path, change):
    """A copy in which `change(members, manifest)` has had its way."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    with zipfile.ZipFile(copy := path.with_name("changed.nbmodel"), "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return copy


@pytest.mark.parametrize("features", ["pixels", "hog", "patches", "tennis", "iris"])
def test_a_saved_model_answers_as_before(mats, tmp_path, features):
    table = features in ("tennis", "iris")
    dataset = load_dataset(features if table else mats)
    model = train(dataset, Settings() if table else Settings(features=features)).model
    save_model(model, tmp_path / "m.nbmodel")
    loaded = load_model(tmp_path / "m.nbmodel")
    assert (loaded.classes, loaded.settings) == (model.classes, model.settings)
    before, after = (each.predict(dataset.evaluated.source) for each in (model, loaded))
    assert np.array_equal(before.probabilities, after.probabilities)
    assert np.array_equal(before.unfamiliar, after.unfamiliar)


@pytest.mark.parametrize("data", ["pictures", "tennis"])
def test_damage_gives_the_same_model_or_a_refusal(mats, tmp_path, data):
    dataset, path = load_dataset(mats if data == "pictures" else data), tmp_path / "m.nbmodel"
    run = train(dataset)
    save_model(run.model, path)
    whole, expected = path.read_bytes(), run.model.predict(dataset.evaluated.source).probabilities
    places = st.integers(0, len(whole) - 1) | st.integers(len(whole) - 600, len(whole) - 1)

    @settings(max_examples=200)
    @given(places, st.none() | st.integers(1, 255))
    def check(place, flip):
        path.write_bytes(whole[:place] + (b"" if flip is None else bytes([whole[place] ^ flip]) + whole[place + 1 :]))
        try:
            model = load_model(path)
        except NbguiError as error:
            assert "m.nbmodel" in str(error)
        else:
            assert np.array_equal(model.predict(dataset.evaluated.source).probabilities, expected)

    check()


def test_a_pickle_inside_is_never_loaded(model_file, monkeypatch):
    np.save(buffer := io.BytesIO(), np.array([{}], object), allow_pickle=True)
    changed = rewritten(model_file, lambda members, _: members.update({"arrays/0.npy": buffer.getvalue()}))
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(NbguiError, match="damaged"):
        load_model(changed)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format_version": 3}, "newer"), ({"classes": ["a", "b"]}, "damaged"), ({"kind": "other"}, "damaged")],
)
def test_a_manifest_that_does_not_fit_is_refused(model_file, change, cause):
    with pytest.raises(NbguiError, match=cause):
        load_model(rewritten(model_file, lambda _, manifest: manifest.update(change)))


def test_every_model_is_saved_as_a_version_that_the_first_release_refuses(model_file):
    with zipfile.ZipFile(model_file) as archive:
        assert json.loads(archive.read("manifest.json"))["format_version"] == 2


def test_bells_are_not_taken_for_kernels(model_file):
    with pytest.raises(NbguiError, match="damaged"):
        load_model(rewritten(model_file, lambda _, manifest: manifest["settings"].update(likelihood="kernel")))


def test_an_array_that_claims_to_be_huge_is_damage_and_a_lack_of_memory_is_not(model_file, monkeypatch):
    header = {"descr": "<f8", "fortran_order": False, "shape": (2**50,)}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    with pytest.raises(NbguiError, match="damaged"):
        load_model(rewritten(model_file, lambda members, _: members.update({"arrays/0.npy": buffer.getvalue()})))
    monkeypatch.setattr(np.lib.format, "read_array", lambda *_, **__: np.empty(2**58))
    with pytest.raises(MemoryError):
        load_model(model_file)


def test_the_size_limit_is_checked_before_anything_is_read(model_file, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 1000)
    monkeypatch.setattr(zipfile.ZipFile, "read", None)
    with pytest.raises(NbguiError, match="limit"):
        load_model(model_file)


@pytest.mark.parametrize(
    ("where", "code"), [("os.fsync", errno.ENOSPC), ("numpy.save", errno.ENOSPC), ("pathlib.Path.replace", errno.EROFS)]
)
def test_a_failed_save_leaves_the_earlier_file_whole(model_file, monkeypatch, where, code):
    before, siblings, other = (
        model_file.read_bytes(),
        set(model_file.parent.iterdir()),
        train(load_dataset("iris")).model,
    )

    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch, pytest.raises(NbguiError, match=os.strerror(code)):
        patch.setattr(where, fail)
        save_model(other, model_file)
    assert model_file.read_bytes() == before and set(model_file.parent.iterdir()) == siblings
