import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from nbgui.core.base import limits
from nbgui.core.base.errors import Cancelled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.pictures import Frame
from nbgui.core.features.cache import FeatureCache
from nbgui.core.features.pooling import PooledFeatures
from nbgui.core.features.tones import Contrasts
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
        return extract_all(Slow(frame), Preprocessor(frame, False), ArrayPictures(pixels, "any"), "Measuring", progress)

    return run


def test_only_new_content_or_a_new_frame_is_computed(extract, computed):
    pixels, _ = stripes((5, 5))
    first = extract(pixels[:8])
    again = extract(pixels[::-1])
    assert len(computed) == 10
    np.testing.assert_array_equal(again[::-1][:8], first)
    extract(pixels, Frame(16, 16, 3, "pad"))
    assert len(computed) == 20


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
    with FeatureCache() as cache:
        for key in keys:
            cache.put([(key, key * 5000)])
            cache.get(keys[:1])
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
