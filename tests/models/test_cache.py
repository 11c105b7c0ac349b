import os
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from nbgui.core import ReadOptions, Settings, load_dataset, train
from nbgui.core.base import limits
from nbgui.core.base.errors import Cancelled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.pictures import Frame, Pictures, PictureSubset
from nbgui.core.features.cache import FeatureCache
from nbgui.core.features.pooling import PooledFeatures
from nbgui.core.features.tones import Contrasts
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.models.picture.extraction import extract_all
from nbgui.core.models.picture.preprocessing import Preprocessor
from tests.models.making import stripes

FRAME = Frame(16, 16, 3)


@pytest.fixture
def computed():
    return []


@pytest.fixture
def extract(computed):
    """Runs a new, slow kind of features that notes each picture that it computes."""

    class Slow(PooledFeatures):
        layers = (Contrasts(1, 2),)
        cache_key = b"slow"
        seconds = staticmethod(lambda frame: 1)

        def transform(self, batch):
            computed.extend(batch)
            return super().transform(batch)

    def run(pixels, frame=FRAME, progress=SILENT):
        pictures = pixels if isinstance(pixels, Pictures) else ArrayPictures(pixels, "any")
        return extract_all(Slow(frame), Preprocessor(frame, False), pictures, "Measuring", progress)

    return run


def test_only_new_content_or_a_new_frame_is_computed(extract, computed):
    pixels, _ = stripes((5, 5))
    first = extract(pixels[:8])
    again = extract(pixels[::-1])
    assert len(computed) == 10
    np.testing.assert_array_equal(again[::-1][:8], first)
    extract(pixels, Frame(16, 16, 3, "pad"))
    assert len(computed) == 20


def write(path, pixels):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def faint(seed, dtype=np.uint16):
    return np.random.default_rng(seed).integers(900, 1100, (16, 16)).astype(dtype)


def uncached(pictures):
    class Plain(PooledFeatures):
        layers = (Contrasts(1, 2),)

        @classmethod
        def seconds(cls, frame):
            return 0.01

    return Plain(FRAME).transform(pictures.read(np.arange(len(pictures)), FRAME))


@pytest.mark.parametrize(("field", "dtype"), [("whole_levels", np.uint16), ("float_levels", np.float32)])
def test_each_file_of_a_mixed_collection_is_cached_with_its_own_levels(extract, computed, tmp_path, field, dtype):
    deep, array = write(tmp_path / "deep.tif", faint(0, dtype)), ArrayPictures(stripes((1, 1))[0], "any")
    wide, narrow = (FilePictures([deep], None, Conventions(**{field: each})) for each in [(0, 65535), (900, 1100)])
    extract(PictureSubset([array, wide]))
    mixed = PictureSubset([array, wide, narrow]).take(np.array([3, 2, 0]))
    values = extract(mixed)
    np.testing.assert_array_equal(values, uncached(mixed))
    assert len(computed) == 4 and not np.array_equal(values[0], values[1])


def test_training_with_other_levels_ignores_the_features_of_the_first(tmp_path, weights):
    for seed in range(12):
        pixels = 900 + faint(seed) % 20 + 100 * (np.indices((16, 16))[seed % 2] // 4 % 2)
        write(tmp_path / str(seed % 2) / f"{seed}.png", pixels.astype(np.uint16))
    settings = Settings(features="pretrained", size=28, weights=weights)
    train(load_dataset(tmp_path, ReadOptions(levels="0:65535")), settings)
    assert train(load_dataset(tmp_path, ReadOptions(levels="900:1100")), settings).metrics.accuracy == 1


def test_a_file_replaced_during_the_work_is_not_cached_as_its_old_content(extract, tmp_path):
    old, new = stripes((1, 1))[0]
    pictures = FilePictures([path := write(tmp_path / "picture.png", old)])

    class Replacing(Progress):
        def step(self, text, done=0, total=0):
            if text == "Measuring":
                write(path, new)

    extract(pictures, progress=Replacing())
    write(path, old)
    np.testing.assert_array_equal(extract(pictures), uncached(pictures))


@pytest.mark.skipif(os.name == "nt", reason="on Windows, st_ctime is the time of creation")
def test_a_file_restored_with_equal_size_time_and_number_is_decoded_again(tmp_path):
    old, new = stripes((1, 1))[0]
    pictures = FilePictures([path := write(tmp_path / "picture.bmp", old)])
    before = path.stat()
    pictures.read(np.arange(1), FRAME)
    write(path, new)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # The file system's clock moves in steps.
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    np.testing.assert_array_equal(pictures.read(np.arange(1), FRAME)[0], new)


def test_cancelled_work_resumes(extract, computed):
    pixels, cancel = stripes((100, 100))[0], threading.Event()

    class Impatient(Progress):
        def step(self, text, done=0, total=0):
            if text == "Measuring" and done == 50:
                cancel.set()
            self.check()

    with pytest.raises(Cancelled):
        extract(pixels, progress=Impatient(cancel=cancel))
    computed.clear()
    assert len(extract(pixels)) == 200
    assert len(computed) == 150


def test_the_entries_least_recently_used_go_first(monkeypatch, home):
    monkeypatch.setattr(limits, "CACHE_BYTES", 2**21)
    keys = [bytes([number % 256, number // 256]) for number in range(600)]
    for key in keys:
        with FeatureCache() as cache:
            cache.put([(key, key * 5000)])
            cache.reserve(keys[:1])
    with FeatureCache() as cache:
        assert cache.get([keys[0], keys[1], keys[-1]]) == {key: key * 5000 for key in (keys[0], keys[-1])}
    assert (home / "cache" / "features.sqlite").stat().st_size < 1.1 * 2**21


def test_a_damaged_cache_is_replaced(extract, computed, home):
    pixels, _ = stripes((2, 2))
    expected = extract(pixels)
    (home / "cache" / "features.sqlite").write_bytes(b"not a database" * 100)
    np.testing.assert_array_equal(extract(pixels), expected)
    extract(pixels)
    assert len(computed) == 8


@pytest.mark.parametrize(
    "damage",
    [
        "substr(value, 1, 20) || x'7fc00000' || substr(value, 25)",
        "substr(value, 1, length(value) - 4)",
        "zeroblob(length(value))",
        "x''",
        "'text'",
        "7",
        "(SELECT value FROM features WHERE rowid = 2)",
    ],
)
def test_a_damaged_value_is_computed_again_and_mended(extract, computed, home, damage):
    pixels, _ = stripes((2, 2))
    expected = extract(pixels)
    with closing(sqlite3.connect(home / "cache" / "features.sqlite")) as database, database:
        database.execute(f"UPDATE features SET value = {damage} WHERE rowid = 1")
    for _ in range(2):
        np.testing.assert_array_equal(extract(pixels), expected)
        assert len(computed) == 5


def test_features_are_computed_where_no_cache_can_be_written(extract, home):
    (home / "cache").write_text("a file in the folder's place")
    assert extract(stripes((2, 2))[0]).shape == (4, 40)
