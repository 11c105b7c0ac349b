"""Finding the samples and the labels among a file's variables, with labels in each of their forms."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from scipy import sparse
from sklearn.datasets import load_iris

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT
from nbgui.core.io.formats import read_variables
from nbgui.core.io.loading import load_dataset, load_source
from nbgui.core.io.options import AmbiguousError, ReadOptions
from tests.readers.making import cell, mat, mat73, mat_bytes, names_of, npz, photos, pixels_of, planar, write

PIXELS = photos()
ROWS = planar(PIXELS)
LABELS = np.array([2, 0, 1] * 4)
WORDS = ["owl", "ant", "猫 cat"]
TEXT = [WORDS[label] for label in LABELS]
NUMBERED = [str(label + 1) for label in LABELS]

MATLAB = {
    "any names": ({"foo": ROWS, "bar": LABELS + 1, "id": np.arange(12), "note": "hello"}, NUMBERED),
    "gaps": ({"X": ROWS, "y": np.array([10, -1, 2])[LABELS] * 1.0}, [["10", "-1", "2"][each] for each in LABELS]),
    "logical": ({"X": ROWS, "y": LABELS > 0}, [str(int(label > 0)) for label in LABELS]),
    "one-hot rows": ({"X": ROWS, "T": np.eye(3)[LABELS].T}, NUMBERED),
    "sparse": ({"fea": sparse.csc_array(ROWS / 255), "gnd": sparse.csc_array(np.eye(3, dtype=bool)[LABELS])}, NUMBERED),
    "char matrix": ({"X": ROWS, "y": np.array(TEXT)}, TEXT),
    "cell of numbers": ({"X": ROWS, "y": cell(LABELS + 1.0)}, NUMBERED),
    "cell of pictures": ({"a": cell(PIXELS), "b": cell(TEXT)}, TEXT),
    "struct array": ({"s": np.array(list(zip(PIXELS, TEXT, strict=True)), [("im", "O"), ("kind", "O")])}, TEXT),
    "nested struct": (
        {"imdb": {"images": {"data": ROWS, "labels": LABELS + 1}, "meta": {"classes": cell(WORDS)}}},
        TEXT,
    ),
    "names from 0": ({"data": ROWS, "labels": LABELS, "classNames": np.array(WORDS)}, TEXT),
    "names of gaps": ({"data": ROWS, "labels": LABELS * 5 + 3, "names": cell(WORDS)}, TEXT),
    "spare names": ({"data": ROWS, "labels": LABELS + 2, "label_names": cell(["no", *WORDS, "no"])}, TEXT),
    "names by count": ({"data": ROWS, "labels": LABELS + 1, "animals": cell(WORDS)}, TEXT),
    "file names": ({"X": ROWS, "y": LABELS + 1, "file_names": cell(list("abcdefghijkl"))}, NUMBERED),
    "a mean picture": ({"pics": ROWS, "average": PIXELS[0], "y": LABELS + 1, "z": 1j}, NUMBERED),
}
ALSO_73 = ["logical", "cell of pictures", "struct array", "nested struct"]


@pytest.mark.parametrize(("save", "case"), [*((mat, case) for case in MATLAB), *((mat73, case) for case in ALSO_73)])
def test_mat_file(tmp_path, save, case):
    variables, expected = MATLAB[case]
    dataset = load_dataset(save(tmp_path / "a.mat", **variables))
    assert names_of(dataset, dataset.train) == expected
    assert np.array_equal(pixels_of(dataset.train.source), PIXELS)


def test_sparse_matrix_and_char_matrix_in_version_73(tmp_path):
    path, matrix = mat73(tmp_path / "a.mat", note="hello"), sparse.csc_array(ROWS * 1.0)
    with h5py.File(path, "a") as file:
        file["X/data"], file["X/ir"], file["X/jc"] = (
            matrix.data,
            matrix.indices.astype("u8"),
            matrix.indptr.astype("u8"),
        )
        file["X"].attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=12)
        file["y"] = np.array([[ord(letter) for letter in word.ljust(5)] for word in TEXT], np.uint16).T
        file["y"].attrs["MATLAB_class"] = np.bytes_("char")
    dataset = load_dataset(path)
    assert names_of(dataset, dataset.train) == TEXT
    assert np.array_equal(pixels_of(dataset.train.source), PIXELS)


def test_a_large_array_in_version_73_is_read_in_slabs(tmp_path):
    array = np.random.default_rng(0).integers(0, 3, (1500, 800)) * 1.0
    assert np.array_equal(read_variables(mat73(tmp_path / "a.mat", X=array), SILENT)["X"], array)


SCIPY_FILES = sorted(Path(scipy.io.matlab.__file__).parent.glob("tests/data/test*_[67].*.mat"))


@pytest.mark.skipif(not SCIPY_FILES, reason="this SciPy was installed without its test files")
def test_files_that_matlab_wrote_read_as_in_scipy():
    compared = 0
    for path in (path for path in SCIPY_FILES if "hdf5" not in path.name):
        ours = read_variables(path, SILENT)
        for name, theirs in scipy.io.loadmat(
            path, spmatrix=False, uint16_codec="utf-16-be" if "SOL" in path.name else "utf-16-le"
        ).items():
            theirs = np.asarray(theirs.toarray() if sparse.issparse(theirs) else theirs)
            if name[0] != "_" and theirs.dtype.kind in "iufU":
                assert np.array_equal(ours[name], np.strings.rstrip(theirs) if theirs.dtype.kind == "U" else theirs)
                compared += 1
    assert compared > 30


def test_categorical_labels_get_advice(tmp_path):
    body = struct.pack("<4I", 6, 8, 17, 0) + struct.pack("<HH4s", 1, 1, b"Y") + struct.pack("<HH4s", 1, 4, b"MCOS")
    write(tmp_path, {"a.mat": mat_bytes(X=ROWS, fold=LABELS) + struct.pack("<II", 14, len(body)) + body})
    with pytest.raises(NbguiError, match=r"no labels.*Y \(a MATLAB object.*cellstr"):
        load_dataset(tmp_path / "a.mat")


@pytest.mark.parametrize("save", [mat, mat73])
def test_fisheriris(tmp_path, save):
    iris = load_iris()
    species = iris.target_names[iris.target].tolist()
    options = ReadOptions(test="none", columns=(("Column 2", "off"),))
    dataset = load_dataset(save(tmp_path / "fisheriris.mat", meas=iris.data, species=cell(species)), options)
    assert names_of(dataset, dataset.train) == species
    assert np.array_equal([column.numbers for column in dataset.train.source.columns], iris.data.T)
    assert [column.kind for column in dataset.train.source.columns] == ["number", "off", "number", "number"]


@pytest.mark.parametrize(
    "names",
    [
        "x_train y_train x_test y_test",
        "trainX trainY testX testY",
        "XTrain YTrain XTest YTest",
        "Xtr ytr Xte yte",
        "traindata trainlabels testdata testlabels",
        "train_images train_labels val_images val_labels",
        "X y Xtest ytest",
        "train train_labels test test_labels",
    ],
)
@pytest.mark.parametrize("save", [mat, npz])
def test_training_and_test_in_one_file(tmp_path, names, save):
    arrays = [PIXELS[:6], LABELS[:6], PIXELS[6:], np.array([1, 2, 2, 1, 1, 1])]
    path = save(tmp_path / f"a.{save.__name__}", **dict(zip(names.split(), arrays, strict=True)))
    dataset = load_dataset(path)
    assert np.array_equal(pixels_of(dataset.train.source), PIXELS[:6])
    assert np.array_equal(pixels_of(dataset.test.source), PIXELS[6:])
    assert names_of(dataset, dataset.test) == list("122111")
    assert np.array_equal(pixels_of(load_source(path)), PIXELS[6:])


def test_training_and_test_in_two_structs(tmp_path):
    train, test = {"x": ROWS[:9], "y": LABELS[:9]}, {"x": ROWS[9:], "y": LABELS[9:]}
    dataset = load_dataset(mat(tmp_path / "a.mat", training=train, test=test, class_names=cell(WORDS)))
    assert names_of(dataset, dataset.train) + names_of(dataset, dataset.test) == TEXT


def test_test_samples_without_labels_never_borrow_the_training_labels(tmp_path):
    assert load_dataset(mat(tmp_path / "a.mat", X=ROWS, y=LABELS, Xtest=ROWS)).test is None


@pytest.mark.parametrize("labels", [np.array(TEXT), np.strings.encode(TEXT, "utf-8")])
def test_npz_with_positional_arrays(tmp_path, labels):
    np.savez(tmp_path / "a.npz", np.asfortranarray(PIXELS), labels)
    dataset = load_dataset(tmp_path / "a.npz")
    assert names_of(dataset, dataset.train) == TEXT
    assert np.array_equal(pixels_of(dataset.train.source), PIXELS)


def test_a_pickle_in_an_npz_is_not_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    with pytest.raises(NbguiError, match="pickled"):
        load_dataset(npz(tmp_path / "a.npz", X=PIXELS, y=np.array([Trap()] * 12)))
    assert not (tmp_path / "sprung").exists()


def test_two_sets_of_labels_are_asked_about_and_the_test_set_follows(tmp_path):
    variables = {"x": ROWS, "fine_labels": LABELS, "coarse_labels": LABELS // 2}
    path = npz(
        tmp_path / "a.npz", **{f"{s}_{name}": each for s in ("train", "test") for name, each in variables.items()}
    )
    with pytest.raises(AmbiguousError, match=r"labels in a\.npz could be") as raised:
        load_dataset(path)
    assert [reading.text for reading in raised.value.readings] == ["0, 1, 2", "0, 1"]
    for reading, labels in zip(raised.value.readings, (LABELS, LABELS // 2), strict=True):
        assert np.array_equal(load_dataset(path, reading.options).test.labels, labels)
    assert len(load_source(path)) == 12


def test_two_sets_of_samples_are_asked_about(tmp_path):
    path = mat(tmp_path / "a.mat", raw=ROWS, negative=255 - ROWS, y=LABELS)
    with pytest.raises(AmbiguousError, match="any of raw, negative") as raised:
        load_dataset(path)
    for reading, pixels in zip(raised.value.readings, (PIXELS, 255 - PIXELS), strict=True):
        assert np.array_equal(reading.pictures[0], pixels[0])
        assert np.array_equal(pixels_of(load_dataset(path, reading.options).train.source), pixels)


def test_samples_without_a_label_are_left_out(tmp_path):
    dataset = load_dataset(mat(tmp_path / "a.mat", X=ROWS, y=np.where(np.arange(12) == 1, np.nan, LABELS)))
    assert (len(dataset.train), dataset.train.source.id(1)) == (11, "train/2")
    assert dataset.notes == ("Left out of a.mat, having no label: 1 of 12.",)


def test_classes_that_share_a_name_stay_apart(tmp_path):
    path = mat(tmp_path / "a.mat", X=ROWS, y=LABELS + 1, label_names=cell(["cat", "cat", ""]))
    assert load_dataset(path).classes == ("cat 1", "cat 2", "3")


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"X": ROWS, "y": LABELS}, {"data_var": "Z"}, r"no variable Z: it holds X \(12×768\), y"),
        ({"X": ROWS, "y": LABELS}, {"label_var": "X"}, "not one label a sample"),
        ({"X": ROWS, "y": LABELS[:7], "fold": LABELS}, {}, "12 samples, but there are 7 labels"),
        ({"X": ROWS, "y": LABELS * np.nan}, {}, "Every label"),
        ({"X": ROWS, "y": LABELS, "label_names": cell(WORDS[:2])}, {}, "2 class names, which do not fit 3 labels"),
        ({"X": cell([PIXELS[0], PIXELS[1, :8]]), "y": [1, 2]}, {}, "differ in kind or size"),
        ({"X": np.zeros((1001, 2)), "y": np.arange(1001)}, {}, "1,001 classes, and the limit is 1,000"),
        ({"X": np.zeros((0, 0))}, {}, "no matrix of samples"),
    ],
)
def test_refusals(tmp_path, variables, options, message):
    with pytest.raises(NbguiError, match=message):
        load_dataset(mat(tmp_path / "a.mat", **variables), ReadOptions(**options))
