"""Events: finding them, keeping them on one side of a split, and asking about each once."""

import numpy as np
import pytest

from nbgui.core import NbguiError, ReadOptions, label_pictures, load_dataset, new_project, suggest
from nbgui.core.data.bursts import find_events
from nbgui.core.project.opening import open_project
from tests.photos.making import PIXELS, write_jpeg


@pytest.mark.parametrize(
    ("times", "cameras", "gap", "expected"),
    [
        ([0, 60, 4, 9, None, 15], "aaaaaa", 5, [0, -1, 0, 0, -1, -1]),
        ([0, 1, 2, 3], "abab", 5, [0, 1, 0, 1]),
        ([0, 0, 90], "aaa", 0, [-1, -1, -1]),
        ([7] * 4, "aaaa", 5, [-1] * 4),
        ([0] * 31 + [900, 900], "a" * 33, 5, [-1] * 31 + [31, 31]),
        (range(150), "a" * 150, 5, [0] * 100 + [100] * 50),
    ],
)
def test_events(times, cameras, gap, expected):
    assert find_events(cameras, times, gap).tolist() == expected


@pytest.fixture
def bursts(tmp_path):
    """Sixty events of three frames, eight seconds apart, that look nothing like each other's copies."""
    for event in range(60):
        colour = ("red", "green")[event % 2]
        for frame in range(3):
            write_jpeg(
                tmp_path / "data" / colour / f"{event}_{frame}.jpg", colour, 3 * event + frame, 600 * event + 8 * frame
            )
    return tmp_path / "data"


def events(pictures, rows=None):
    return [pictures.name(row).split("_")[0] for row in (range(len(pictures)) if rows is None else rows)]


def parted(dataset):
    return set(events(dataset.train.pictures)) & set(events(dataset.test.pictures))


def test_an_event_stays_on_one_side_and_the_gap_is_a_setting(bursts, tmp_path):
    wide = ReadOptions(burst_gap=10)
    assert parted(load_dataset(bursts)) and not parted(load_dataset(bursts, wide))
    assert parted(new_project(path := tmp_path / "p.nbproject", bursts).dataset)
    assert not parted((project := open_project(path, wide).save()).dataset) and len(project.dataset.test) >= 9
    write_jpeg(bursts / "red" / "0_3.jpg", "red", 99, 24)
    assert not parted(open_project(path).dataset)
    with pytest.raises(NbguiError, match="gap"):
        ReadOptions(burst_gap=float("nan"))


def test_suggestions_ask_about_an_event_once(bursts, tmp_path):
    path, asked = tmp_path / "p.nbproject", []
    new_project(path, bursts, unlabelled=True, settings=PIXELS, options=ReadOptions(burst_gap=10))
    for count in (52, 8):
        found = suggest(path, count)
        asked += events(found.project.pictures, found.rows)
        label_pictures(path, {each["input"]: each["input"].split("/")[-2] for each in found.records()})
    assert sorted(map(int, asked)) == list(range(60))
    assert len(np.unique(suggest(path, 5).rows)) == 5
