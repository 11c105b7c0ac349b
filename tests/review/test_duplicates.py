import shutil
import threading

import numpy as np
import pytest
from PIL import Image, ImageEnhance
from sklearn.datasets import load_digits

from nbgui.core.base.errors import Cancelled
from nbgui.core.base.progress import Progress
from nbgui.core.data import copies
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.loading import load_dataset
from nbgui.core.review.checklist import Duplicates, find_duplicates


def dataset_of(train, test=None):
    def samples(source):
        source = ArrayPictures(source, "set") if isinstance(source, np.ndarray) else FilePictures(source)
        return Samples(source, np.zeros(len(source), np.intp))

    if test is None:
        return Dataset("made", ("a",), samples(train), None, "none")
    return Dataset("made", ("a",), samples(train), samples(test), "test")


def scene(seed, size=(320, 240)):
    blotches = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC)


def scenes(count):
    return np.stack([scene(seed, (32, 32)) for seed in range(count)])


def test_copies_of_files_are_grouped_and_those_across_the_sets_come_first(tmp_path):
    train = [tmp_path / f"{number}.png" for number in range(8)]
    for seed, path in enumerate(train):
        scene(seed).save(path)
    scene(0).resize((100, 75)).save(tmp_path / "small.png")
    scene(0).resize((1200, 900)).save(tmp_path / "large.jpg")
    scene(5).save(tmp_path / "rough.jpg", quality=20)
    ImageEnhance.Brightness(scene(6)).enhance(1.1).save(tmp_path / "bright.png")
    scene(99).save(tmp_path / "other.png")
    shutil.copy(train[3], tmp_path / "same.png")
    train += [tmp_path / name for name in ("small.png", "large.jpg", "same.png")]
    test = [tmp_path / name for name in ("other.png", "bright.png", "rough.jpg")]
    assert find_duplicates(dataset_of(train, test)) == (
        Duplicates((5,), (2,), exact=False),
        Duplicates((6,), (1,), exact=False),
        Duplicates((3, 10), (), exact=True),
        Duplicates((0, 8, 9), (), exact=False),
    )


def test_a_file_is_found_among_an_arrays_rows(tmp_path):
    pictures = scenes(20)
    Image.fromarray(pictures[7]).resize((128, 128)).save(tmp_path / "copy.jpg")
    assert find_duplicates(dataset_of(pictures, [tmp_path / "copy.jpg"])) == (Duplicates((7,), (0,), exact=False),)


def test_copies_are_found_in_a_set_larger_than_the_window(monkeypatch):
    monkeypatch.setattr(copies, "_WINDOW", 100)
    pictures = scenes(1000)
    noise = np.random.default_rng(0).integers(-3, 4, pictures[::100].shape)
    noisy = np.clip(pictures[::100] + noise, 0, 255).astype(np.uint8)
    found = find_duplicates(dataset_of(pictures, noisy))
    assert found == tuple(Duplicates((100 * row,), (row,), exact=False) for row in range(10))


def test_many_frames_of_one_scene_make_one_group():
    frames = np.clip(scenes(1) + np.random.default_rng(0).integers(-4, 5, (3000, 32, 32, 3)), 0, 255)
    assert find_duplicates(dataset_of(frames.astype(np.uint8))) == (Duplicates(tuple(range(3000)), (), exact=False),)


def test_plain_pictures_are_told_apart_by_colour():
    colours = np.array([[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 0, 0], [0, 0, 0], [255, 255, 255]], np.uint8)
    pictures = np.tile(colours[:, None, None], (1, 8, 12, 1))
    assert find_duplicates(dataset_of(pictures)) == (Duplicates((0, 3), (), exact=True),)


def test_noise_one_picture_and_tables_have_no_copies():
    assert find_duplicates(dataset_of(np.random.default_rng(0).integers(0, 256, (500, 64, 64, 1), np.uint8))) == ()
    assert find_duplicates(dataset_of(scenes(1))) == ()
    assert find_duplicates(load_dataset("iris")) == ()


def test_similar_garments_are_seldom_called_copies():
    assert len(find_duplicates(load_dataset("fashion"))) <= 5


def test_tiny_handwritten_digits_are_not_copies():
    assert find_duplicates(dataset_of((load_digits().images[..., None] * 15).astype(np.uint8))) == ()


def test_different_objects_on_one_ground_are_not_copies(shared):
    assert find_duplicates(load_dataset(shared / "data" / "trashnet")) == ()


def test_it_can_be_cancelled():
    cancel = threading.Event()
    progress = Progress(lambda status: status.text == "Looking for copies" and cancel.set(), cancel)
    with pytest.raises(Cancelled):
        find_duplicates(dataset_of(scenes(300)), progress)
