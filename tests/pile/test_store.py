"""A pile's store on disk, reading each file once, and fitting a large pile on a sample."""

import io
import shutil
import struct
import threading
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageFile

from nbgui.core import NbguiError, Settings, label_pictures, load_project, new_project, sort_pile, suggest
from nbgui.core.base import limits, threads
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.features.cache import FeatureCache
from nbgui.core.features.hog import Hog
from nbgui.core.io.images import decode
from nbgui.core.pile import index as pile_index
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.predictions import predict
from nbgui.core.pile.store import PileStore
from nbgui.core.pile.thumbnails import thumbnail
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.core.project.saving import save_as
from tests.photos.making import write_jpeg
from tests.pictures import COLOURS, picture

HOG = Settings(features="hog")


@pytest.fixture
def photos(tmp_path):
    """Nine JPEGs of more than 200 kB."""
    for seed in range(9):
        write_jpeg(
            tmp_path / "pile" / f"{seed}.jpg", list(COLOURS)[seed % 3], seed, 60 * seed, shape=(450, 600), quality=98
        )
    return tmp_path / "pile"


@pytest.fixture
def uses(monkeypatch, photos):
    """How often the photos have been opened and decoded. Decoding a thumbnail does not count."""
    counts, open_path, load = Counter(), Path.open, ImageFile.ImageFile.load

    def opening(path, *given, **named):
        counts["opened"] += path.parent == photos and "r" in "".join((*given[:1], named.get("mode", "")))
        return open_path(path, *given, **named)

    def loading(image):
        counts["decoded"] += bool(image.tile) and image.width * (image.decoderconfig or (1,))[0] == 600
        return load(image)

    monkeypatch.setattr(Path, "open", opening)
    monkeypatch.setattr(ImageFile.ImageFile, "load", loading)
    return counts


@pytest.mark.parametrize("features", ["hog", "patches"])
def test_a_photo_is_read_and_decoded_once(photos, uses, tmp_path, features, quick_patches, monkeypatch):
    monkeypatch.setattr("nbgui.core.io.picture_folders.keyword_offer", lambda *_: ())  # That reads a few headers.
    project = new_project(
        path := tmp_path / "p.nbproject", photos, unlabelled=True, settings=Settings(features=features)
    )
    label_pictures(path, {"0.jpg": "red", "1.jpg": "green"})
    first = list(suggest(path).records())
    assert uses == {"opened": 9, "decoded": 9} and all(file.digest for file in project.record.files.values())
    write_jpeg(photos / "new.jpg", "red", 99, shape=(450, 600))
    save_as(load_project(project), elsewhere := tmp_path / "other/q.nbproject")
    project = suggest(elsewhere).project
    views = [thumbnail(project.pictures, row, 96, PileStore.of(project)) for row in range(10)]
    assert uses == {"opened": 10, "decoded": 10} and len(first) == 7
    assert np.abs(views[0].astype(int) - decode(photos / "0.jpg", 96, longer=True)).mean() < 3


def answers(path):
    return [(each["label"], round(each["confidence"], 6)) for each in sort_pile(path).records()]


@pytest.mark.parametrize("harm", ["delete", "truncate", "scramble"])
def test_a_store_may_be_deleted_or_damaged(photos, tmp_path, harm):
    store = PileStore.of(new_project(path := tmp_path / "p.nbproject", photos, settings=HOG))
    label_pictures(path, {"0.jpg": "red", "1.jpg": "green"})
    expected, files = answers(path), [each for each in store.folder.rglob("*") if each.is_file()]
    assert store.size() > 9 * 4000 and "MB" in store.summary()
    for file in files:
        for each in files:
            if each == file or each.name.startswith("index"):
                content = each.read_bytes() if each.exists() else b""
                half = len(content) // 2
                each.write_bytes(content[:half] + (content[half:][::-1] if harm == "scramble" else b""))
                each.unlink() if harm == "delete" else None
        assert answers(path) == expected


def test_stored_features_are_those_of_the_files_and_follow_their_content(photos, tmp_path):
    path = new_project(tmp_path / "p.nbproject", photos, settings=HOG).path
    write_jpeg(photos / "3.jpg", "blue", 77, shape=(300, 200))
    project = suggest(path).project
    features, rows = PileFeatures.start(project.pictures, HOG, project=project), np.arange(9)
    assert features.finished and isinstance(features.stage, Hog)
    assert np.array_equal(
        features.values[rows], features.stage.transform(features.preprocessor.read(project.pictures, rows))
    )


def test_a_disk_that_is_too_small_is_refused_and_an_unwritable_cache_is_not(photos, tmp_path, monkeypatch, home):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        path = new_project(tmp_path / "p.nbproject", photos, settings=HOG).path
        with pytest.raises(NbguiError, match="needs 1 MB in"):
            suggest(path)
    shutil.rmtree(home / "cache")
    (home / "cache").write_text("in the way")
    assert len(suggest(path).rows) == 9


def test_the_number_of_threads_can_be_set(monkeypatch):
    used, transform, together = set(), Hog.transform, threading.Barrier(5)

    def recording(stage, batch):
        if len(batch) > 1 and threading.get_ident() not in used:
            used.add(threading.get_ident())
            together.wait(30)
        return transform(stage, batch)

    monkeypatch.setattr(Hog, "transform", recording)
    monkeypatch.setenv("NBGUI_THREADS", "5")
    PileFeatures.start(ArrayPictures(np.zeros((320, 16, 16, 3), np.uint8), "pile"), HOG).advanced()
    assert len(used) == 5
    monkeypatch.setenv("NBGUI_THREADS", "many")
    with pytest.raises(NbguiError, match="NBGUI_THREADS"):
        threads.extraction_threads()


def test_a_full_feature_cache_keeps_what_a_scan_will_need_again(monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 2**20)
    keys, hits = [bytes([number]) for number in range(250)], []
    for _ in range(3):
        with FeatureCache() as cache:
            cache.reserve(keys)
            hits.append(sum(bool(cache.get([key])) or bool(cache.put([(key, bytes(9216))])) for key in keys))
    assert hits[0] == 0 and hits[1] == hits[2] > 100


def test_too_many_pictures_are_refused_before_any_is_read(photos, uses, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PICTURES", 8)
    with pytest.raises(NbguiError, match="limit of 8 pictures"):
        new_project(tmp_path / "p.nbproject", photos, unlabelled=True)
    assert not +uses


@pytest.mark.parametrize("classes", [1, 2])
def test_a_pile_that_is_fitted_on_a_sample_gets_the_answers_of_the_whole(monkeypatch, classes):
    truth = np.arange(900) % 3
    pixels = np.array([picture(list(COLOURS)[label], seed, (8, 8)) for seed, label in enumerate(truth)])
    features = PileFeatures.start(ArrayPictures(pixels, "pile"), Settings(features="pixels")).advanced()
    monkeypatch.setattr(pile_index, "FITTING_SAMPLE", 150)
    truth, labels = np.where(truth < classes, truth, NONE_OF_THESE), np.full(900, UNLABELLED)
    labels[:30], labels[30] = truth[:30], REMOVED
    predictions = predict(index := pile_index.PileIndex.of(features), labels, classes, rejected=np.array([[31, 0]]))
    assert len(index.sample) == 150 and np.array_equal(np.delete(predictions.answers, 30), np.delete(truth, 30))
    assert np.array_equal(predictions.out_of_fold[:30], truth[:30]) and predictions.probabilities[31, 0] == 0
    assert np.allclose(predictions.probabilities.sum(axis=1), 1) and predictions.fitted.pseudo_labels[30] == REMOVED


@pytest.mark.parametrize(("change", "is_used"), [("none", True), ("exposure", False), ("proportions", False)])
def test_an_embedded_preview_is_used_only_if_it_shows_the_photo(tmp_path, change, is_used):
    """The preview is marked by a white corner, which the photo lacks."""
    photo = Image.fromarray(picture("red", shape=(12, 16))).resize((1600, 1200), Image.Resampling.BICUBIC)
    preview = photo.resize((640, 427 if change == "proportions" else 480)).point(
        lambda v: v + 20 * (change == "exposure")
    )
    preview.paste("white", (500, 380, 640, 480))
    photo.save(file := io.BytesIO(), "MPO", save_all=True, append_images=[preview])
    content = bytearray(file.getvalue())
    entries = content.index(struct.pack("<LL", 0x030000, Image.open(file).mpinfo[0xB002][0]["Size"]))
    content[entries + 16 : entries + 20] = (0x010001).to_bytes(4, "little")  # The type of a large thumbnail.
    (tmp_path / "a.jpg").write_bytes(content)
    assert (decode(tmp_path / "a.jpg", 224)[-1, -1].min() > 240) == is_used
    assert decode(tmp_path / "a.jpg", 1200)[-1, -1].min() < 240
