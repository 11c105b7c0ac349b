import numpy as np
from sklearn.neighbors import NearestNeighbors

from nbgui.core import Settings
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.pile.clustering import nearest_neighbours
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import find_groups
from nbgui.core.pile.pile_map import PileMap
from tests.pictures import write_pile
from tests.pile.playing import colour_pile


def neighbour_recall(count):
    random = np.random.default_rng(0)
    embeddings = random.normal(size=(40, 16))[random.integers(40, size=count)] + random.normal(size=(count, 16)) / 2
    embeddings = (embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)).astype(np.float32)
    exact = NearestNeighbors(n_neighbors=5).fit(embeddings).kneighbors(return_distance=False)
    return np.mean(nearest_neighbours(embeddings, 5, random)[0] == exact)


def test_neighbours_are_scikit_learns_in_a_small_pile_and_nearly_so_in_a_large_one():
    assert neighbour_recall(500) == 1 and neighbour_recall(12_000) > 0.99


def test_groups_cover_the_pile_once_and_do_not_mix_what_differs():
    index, truth = colour_pile(50, 30, 20)
    groups = find_groups(index)
    assert sorted(np.concatenate(groups)) == list(range(100)) and all(len(set(truth[each])) == 1 for each in groups)
    assert [len(each) for each in groups] == sorted(map(len, groups), reverse=True)


def test_neighbours_on_the_map_share_a_class_and_the_lasso_takes_what_it_circles(fashion):
    index, truth = fashion
    pile_map = PileMap.of(index)
    nearest = NearestNeighbors(n_neighbors=1).fit(pile_map.coordinates).kneighbors(return_distance=False)[:, 0]
    assert np.mean(truth[nearest] == truth) > 0.6
    x, y = pile_map.coordinates.T
    assert pile_map.inside([(-1, -1), (2.1, -1), (-1, 2.1)]).tolist() == np.flatnonzero(x + y < 1.1).tolist()


def test_features_in_steps_are_those_of_one_go_and_a_broken_file_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("NBGUI_THREADS", "1")
    paths = sorted(write_pile(tmp_path / "pile", 30).iterdir())
    paths[7].write_bytes(paths[7].read_bytes()[:60])
    whole = PileFeatures.start(FilePictures(paths), Settings(features="hog")).advanced()
    stepped = PileFeatures.start(FilePictures(paths), Settings(features="hog")).advanced(0, first=[88])
    assert stepped.ready[88] and not stepped.finished
    assert {row // 30 for row in np.flatnonzero(stepped.ready)} == {0, 1, 2}
    stepped = stepped.advanced()
    assert list(stepped.broken) == [7] and stepped.ready.sum() == 89 and np.array_equal(stepped.values, whole.values)
