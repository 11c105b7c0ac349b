"""Arrays as other programs publish them: other names, implied labels, other scales, other ways up."""

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbgui.core import NbguiError, ReadOptions, Settings, classify, load_model, save_model, train
from nbgui.core.io.arrays.reshaping import Arrangement
from nbgui.core.io.loading import read_dataset
from tests.readers.making import cell, idx_files, mat, names_of, npz, photos, pixels_of, planar, write

GREY, LABELS = photos(18, 12, 12, 1), np.arange(18) % 3
ROWS = planar(GREY)


def holds(dataset, samples, pixels, names):
    return np.array_equal(pixels_of(samples.source), pixels) and names_of(dataset, samples) == [*map(str, names)]


@pytest.mark.parametrize(
    ("pattern", "classes"), [("{split}{name}", (3, 7, 12)), ("digit_{name}_{split}", ("one", "six", "two"))]
)
@pytest.mark.parametrize("lay", [lambda x: planar(x), lambda x: planar(x).T, lambda x: x[..., 0].transpose(1, 2, 0)])
def test_a_variable_for_each_class(tmp_path, pattern, classes, lay):
    parts = zip([(s, c) for s in ("train", "test") for c in classes], np.split(GREY, [4, 7, 12, 14, 16]), strict=True)
    dataset = read_dataset(mat(tmp_path / "a.mat", **{pattern.format(split=s, name=c): lay(x) for (s, c), x in parts}))
    assert holds(dataset, dataset.train, GREY[:12], np.repeat(classes, [4, 3, 5]))
    assert holds(dataset, dataset.test, GREY[12:], np.repeat(classes, 2))
    assert "samples of one class" in dataset.notes[0]


@pytest.mark.parametrize("join", [lambda x, y: np.c_[x, y], lambda x, y: np.c_[y, x], lambda x, y: np.c_[y, x].T])
def test_labels_in_the_matrix(tmp_path, join):
    path = npz(tmp_path / "a.npz", whole=join(ROWS, LABELS))
    dataset = read_dataset(path)
    assert holds(dataset, dataset.train, GREY, LABELS) and "column of the matrix" in dataset.notes[0]
    model = train(dataset, Settings(features="pixels")).model
    assert np.array_equal(pixels_of(classify(model, [path]).batches[0].source), GREY)


def test_a_small_table_with_labels_at_either_end(tmp_path):
    path = npz(tmp_path / "a.npz", whole=np.c_[LABELS, ROWS[:, :3] / 7, LABELS % 2])
    assert read_dataset(path).classes == ("0", "1")
    assert read_dataset(path, ReadOptions(class_column="first")).classes == ("0", "1", "2")


def test_a_test_set_under_other_names_and_a_variable_left_over(tmp_path):
    variables = {"learn": ROWS[:9], "learnc": LABELS[:9], "mytestset": ROWS[9:15], "mytestsetc": LABELS[9:15]}
    dataset = read_dataset(mat(tmp_path / "a.mat", **variables, spare=ROWS[:5, :100]), ReadOptions(order="nhw"))
    assert holds(dataset, dataset.test, GREY[9:15], LABELS[9:15])
    assert dataset.notes == ("Not used in a.mat: spare (5×100).",)


def test_the_same_data_twice(tmp_path):
    variables = {"X": ROWS[:, :4] / 7, "y": cell(["a", "b", "c"] * 6)}
    dataset = read_dataset(mat(tmp_path / "a.mat", backup=variables, **variables))
    assert (dataset.classes, dataset.notes) == (("a", "b", "c"), ())


def test_plain_hdf5_with_groups_and_text(tmp_path):
    with h5py.File(tmp_path / "a.hdf5", "w") as file:
        for split, rows in (("train", slice(12)), ("test", slice(12, 18))):
            file.create_dataset(f"{split}/images", data=GREY[rows], compression="gzip")
            file[f"{split}/labels"] = LABELS[rows]
        file["class_names"] = ["ant", "猫", "owl"]
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/")
    dataset = read_dataset(tmp_path)
    assert holds(dataset, dataset.test, GREY[12:], ["ant", "猫", "owl"] * 2)


def test_faint_values_are_stretched_alike_in_training_and_test(tmp_path):
    faint = GREY // 16
    faint[0, 0, 0] = 15
    dataset = read_dataset(npz(tmp_path / "a.npz", x=faint, y=LABELS, x_test=faint // 2, y_test=LABELS))
    assert holds(dataset, dataset.train, faint * 17, LABELS) and holds(dataset, dataset.test, faint // 2 * 17, LABELS)


@pytest.mark.parametrize("norm", [1, 2])
def test_rows_of_unit_length(tmp_path, norm):
    dataset = read_dataset(npz(tmp_path / "a.npz", x=ROWS / np.linalg.norm(ROWS, norm, 1, True), y=LABELS))
    assert np.abs(planar(pixels_of(dataset.pictures)) - 255.0 * ROWS / ROWS.max(axis=1, keepdims=True)).max() < 0.51


@pytest.mark.parametrize("options", [{}, {"order": "nwh"}, {"turn": 270, "mirror": True}])
def test_emnist_is_turned_once(tmp_path, options):
    sideways = GREY.transpose(0, 2, 1, 3), LABELS
    write(tmp_path, {f"emnist-letters-{name}": content for name, content in idx_files(sideways, sideways).items()})
    dataset = read_dataset(tmp_path, ReadOptions(**options))
    assert holds(dataset, dataset.train, GREY, LABELS) and holds(dataset, dataset.test, GREY, LABELS)


def test_a_saved_model_reads_new_arrays_as_it_was_told_to_read_its_own(tmp_path):
    wide = photos(18, 10, 14, 1)
    path = npz(tmp_path / "a.npz", x=wide.transpose(0, 2, 1, 3).reshape(18, -1), y=LABELS)
    options = ReadOptions(shape="10x14", order="nwh", turn=90)
    save_model(train(read_dataset(path, options), Settings(features="pixels")).model, tmp_path / "a.nbmodel")
    upright = np.rot90(wide, -1, (1, 2))
    for new in (path, npz(tmp_path / "stack.npz", x=upright)):
        assert np.array_equal(pixels_of(classify(load_model(tmp_path / "a.nbmodel"), [new]).batches[0].source), upright)


STORED = {
    "flat": ROWS,
    "columns": ROWS.T,
    "stack": photos(18, 8, 12),
    "matlab": photos(18, 8, 12).transpose(1, 2, 3, 0),
}


@pytest.mark.parametrize("stored", STORED)
@given(st.integers(0, 12), st.lists(st.sampled_from([0, 90, 270]), max_size=3))
def test_a_preview_shows_what_its_options_give(tmp_path, stored, choice, steps):
    path, before = npz(tmp_path / "a.npz", x=STORED[stored], y=LABELS), ReadOptions(turn=90, mirror=True)
    offered = Arrangement.of(read_dataset(path, before)).reshaped()
    arrangement = offered[choice % len(offered)]
    for step in steps:
        seen = arrangement.previews
        arrangement = arrangement.turned(step) if step else arrangement.mirrored()
        assert np.array_equal(arrangement.previews, np.rot90(seen, -step // 90, (1, 2)) if step else seen[:, :, ::-1])
    options = arrangement.options(before, reshaped=choice % len(offered) > 0)
    assert np.array_equal(pixels_of(read_dataset(path, options).pictures)[0], arrangement.previews[0])


@pytest.mark.parametrize(
    "options",
    [
        {"read_as": "Table"},
        {"labels_from": "folder"},
        {"turn": 45},
        {"mirror": "no"},
        {"levels": "9:1"},
        {"levels": "nan:1"},
        {"columns": (("a", "text"),)},
        {"encoding": "rot13"},
    ],
)
def test_every_word_of_the_options_is_checked(options):
    with pytest.raises(NbguiError):
        ReadOptions(**options)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_matlab_objects_with_their_extra(tmp_path, version):
    matio = pytest.importorskip("matio", reason="the matlab extra is not installed")
    words = np.array(["ant", "猫", "owl"] * 6, np.dtypes.StringDType())
    frame = pd.DataFrame(
        {"a": ROWS[:, 0] / 7, "b": ROWS[:, 1] / 7, "site": words[::-1], "Species": pd.Categorical(words.tolist())}
    )
    matio.save_to_mat(tmp_path / "a.mat", {"T": frame}, version)
    dataset = read_dataset(tmp_path / "a.mat")
    assert (dataset.train.table.names, names_of(dataset, dataset.train)) == (("a", "b"), words.tolist())
    assert "T.site" in dataset.notes[0]
    matio.save_to_mat(tmp_path / "b.mat", {"Data": ROWS, "s": {"y": words[:, None]}}, version)
    dataset = read_dataset(tmp_path / "b.mat")
    assert holds(dataset, dataset.train, GREY, words.tolist())
