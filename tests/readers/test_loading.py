"""Data sets of several files, the bundled samples, and the options that pair and rename."""

import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.datasets import load_iris

from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.locations import bundled
from nbgui.core.base.progress import Progress
from nbgui.core.io.loading import SAMPLES, dataset_key, is_data_file, load_dataset, load_source
from nbgui.core.io.options import ReadOptions
from tests.readers import making
from tests.readers.making import cell, mat, names_of, photos, pixels_of, planar, write

PIXELS, GREY, CIFAR = photos(), photos(channels=1), photos(24, 32, 32)
ROWS = planar(PIXELS)
LABELS = np.array([1, 2, 3] * 4)
CIFAR_LABELS = np.arange(24) % 10


@pytest.fixture
def three(tmp_path):
    mat(tmp_path / "pets/train_data.mat", Data=ROWS[:9], Label=LABELS[:9])
    mat(tmp_path / "pets/test_data.mat", Data=ROWS[10:], Label=LABELS[10:])
    return mat(tmp_path / "pets/labels_name.mat", label_names=cell(["owl", "ant", "cat"])).parent


def assert_opens_alike(paths, train, test):
    for path in paths:
        dataset = load_dataset(path)
        assert dataset.key == dataset_key(path) == dataset_key(paths[0]) == dataset_key(dataset.key)
        for samples, (pixels, names) in [(dataset.train, train), (dataset.test, test)]:
            assert np.array_equal(pixels_of(samples.source), pixels)
            assert names_of(dataset, samples) == list(names)


def test_three_files_by_their_folder_or_any_one(three):
    paths = [three, *three.iterdir(), three.parent]
    mat(three / "data.mat", X=ROWS, y=LABELS)
    assert_opens_alike(paths, (PIXELS[:9], ["owl", "ant", "cat"] * 3), (PIXELS[10:], ["ant", "cat"]))
    assert load_dataset(three).name == "Pets"
    assert load_dataset(three / "data.mat").test is None


def test_without_a_names_file_classes_are_numbered(three):
    (three / "labels_name.mat").unlink()
    assert load_dataset(three).classes == ("1", "2", "3")


def test_a_missing_test_file_is_noted(three):
    (three / "test_data.mat").unlink()
    assert "no test file beside train_data.mat" in load_dataset(three).notes[0]


@pytest.mark.parametrize("name", ["", "test_data.mat", "labels_name.mat"])
def test_a_missing_training_file_is_named(three, name):
    (three / "train_data.mat").unlink()
    with pytest.raises(NbguiError, match=r"train_data\.mat is missing"):
        load_dataset(three / name)


@pytest.mark.parametrize(
    ("name", "variables", "message"),
    [
        ("test_data.mat", {"Data": planar(GREY), "Label": LABELS}, "pictures of 16×16×1, not pictures of 16×16×3"),
        ("test_data.mat", {"Data": ROWS[:, :5], "Label": LABELS}, "rows of 5 values, not pictures"),
        ("test_data.mat", {"Data": ROWS}, r"test_data\.mat has no labels"),
        ("labels_name.mat", {"label_names": cell(["a", "b"])}, r"labels_name\.mat has 2 class names"),
        ("labels_name.mat", {"label_names": LABELS}, r"labels_name\.mat has no class names"),
    ],
)
def test_a_mismatched_file(three, name, variables, message):
    mat(three / name, **variables)
    with pytest.raises(NbguiError, match=message):
        load_dataset(three)


def test_svhn(tmp_path):
    labels = np.array([10, 1, 9] * 4)
    for split, rows in [("train", slice(9)), ("test", slice(9, 12)), ("extra", slice(6))]:
        mat(tmp_path / f"{split}_32x32.mat", X=PIXELS[rows].transpose(1, 2, 3, 0), y=labels[rows])
    paths = [tmp_path, tmp_path / "test_32x32.mat"]
    assert_opens_alike(paths, (PIXELS[:9], ["0", "1", "9"] * 3), (PIXELS[9:], ["0", "1", "9"]))
    assert load_dataset(tmp_path).classes == ("1", "9", "0")
    assert load_dataset(mat(tmp_path / "other/a.mat", X=PIXELS, y=labels)).classes == ("1", "9", "10")


@pytest.mark.parametrize(
    "rename",
    [
        lambda name: name,
        lambda name: name.removesuffix(".gz"),
        lambda name: name.replace("-idx", ".idx").removesuffix(".gz"),
        lambda name: "kmnist-digits-" + name.replace("t10k", "test"),
    ],
)
@pytest.mark.parametrize("ending", [".gz", ""])
def test_idx(tmp_path, ending, rename):
    files = making.idx_files((GREY[:9], LABELS[:9]), (GREY[9:], LABELS[9:]), ending)
    folder = write(tmp_path / "MNIST/raw", {rename(name + ".gz" * (not ending)): data for name, data in files.items()})
    assert all(map(is_data_file, folder.iterdir()))
    assert_opens_alike([tmp_path / "MNIST", *folder.iterdir()], (GREY[:9], "123" * 3), (GREY[9:], "123"))


def test_idx_both_packed_and_unpacked(tmp_path):
    for ending in (".gz", ""):
        write(tmp_path, making.idx_files((GREY[:9], LABELS[:9]), (GREY[9:], LABELS[9:]), ending))
    assert_opens_alike([tmp_path, *tmp_path.iterdir()], (GREY[:9], "123" * 3), (GREY[9:], "123"))


@pytest.mark.parametrize(("gone", "message"), [("labels-idx1", "its labels file"), ("images-idx3", "its images file")])
def test_idx_needs_both_files(tmp_path, gone, message):
    files = making.idx_files((GREY, LABELS), (GREY, LABELS))
    write(tmp_path, {name: data for name, data in files.items() if gone not in name and "train" in name})
    with pytest.raises(NbguiError, match=message):
        load_dataset(tmp_path)


def test_npy_files_and_a_list_of_names(tmp_path):
    for name, array in {
        "x_train": GREY[:9],
        "y_train": LABELS[:9] - 1,
        "x_test": GREY[9:],
        "y_test": [2, 1, 0],
    }.items():
        np.save(tmp_path / name, array)
    write(tmp_path, {"class_names.txt": b"\xef\xbb\xbfa\r\nb\r\nc\r\n"})
    assert_opens_alike([tmp_path, *tmp_path.iterdir()], (GREY[:9], "abc" * 3), (GREY[9:], "cba"))


@pytest.mark.parametrize("kind", ["mat", "bin"])
def test_cifar10_packed_or_unpacked(tmp_path, kind):
    files = making.cifar_files(kind, CIFAR, CIFAR_LABELS)
    names = [making.CIFAR_NAMES[label] for label in CIFAR_LABELS]
    expected = (CIFAR[:20], names[:20]), (CIFAR[20:], names[20:])
    folder = write(tmp_path / f"cifar-10-batches-{kind}", files)
    assert_opens_alike([folder, tmp_path, *folder.iterdir()], *expected)
    archive = write(tmp_path, {"cifar-10-binary.tar.gz": making.archive_bytes(files)}) / "cifar-10-binary.tar.gz"
    assert_opens_alike([archive], *expected)
    assert load_dataset(archive).name == load_dataset(folder).name == "CIFAR-10"
    assert np.array_equal(pixels_of(load_source(archive)), CIFAR[20:])


@pytest.mark.parametrize("name", ["cifar-10-python.tar.gz", "unpacked", "unpacked/data_batch_1"])
def test_the_python_cifar10_is_refused(tmp_path, name):
    files = dict.fromkeys(["data_batch_1", "test_batch", "batches.meta"], pickle.dumps({}))
    write(tmp_path, {"cifar-10-python.tar.gz": making.archive_bytes(files)})
    write(tmp_path / "unpacked", files)
    with pytest.raises(NbguiError, match="Python version of CIFAR-10"):
        load_dataset(tmp_path / name)


def test_named_files_stand_for_themselves_when_paired(tmp_path):
    write(tmp_path, making.cifar_files("mat", CIFAR, np.arange(24) % 2))
    dataset = load_dataset(tmp_path / "data_batch_2.mat", ReadOptions(test=str(tmp_path / "data_batch_1.mat")))
    assert np.array_equal(pixels_of(dataset.train.source), CIFAR[4:8])
    assert np.array_equal(pixels_of(dataset.test.source), CIFAR[:4])


def test_a_data_set_given_as_the_test_lends_its_test_part(three, tmp_path):
    dataset = load_dataset(mat(tmp_path / "mine.mat", X=ROWS, y=LABELS), ReadOptions(test=str(three)))
    assert np.array_equal(pixels_of(dataset.test.source), PIXELS[10:])
    assert names_of(dataset, dataset.test) == ["2", "3"]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"y": [3, 2]}, ["cat", "ant"]),
        ({"y": [3, 7]}, ["cat", "7"]),
        ({"y": cell(["Cat", "owl"])}, ["cat", "owl"]),
        ({"y": [1, 2], "label_names": cell(["cat", "ant"])}, ["cat", "ant"]),
        ({"y": [1, 2], "label_names": cell(["Eule", "Ameise"])}, ["owl", "ant"]),
    ],
)
def test_test_labels_match_by_name_or_value(three, tmp_path, variables, expected):
    dataset = load_dataset(three, ReadOptions(test=str(mat(tmp_path / "other.mat", X=ROWS[:2], **variables))))
    assert names_of(dataset, dataset.test) == expected


def test_labels_counted_from_0_and_from_1_are_not_mixed(three, tmp_path):
    with pytest.raises(NbguiError, match="count from 1 and the test labels from 0"):
        load_dataset(three, ReadOptions(test=str(mat(tmp_path / "other.mat", X=ROWS, y=LABELS - 1))))


def test_test_none_never_reads_the_test_file(three):
    write(three, {"test_data.mat": b"damaged"})
    dataset = load_dataset(three, ReadOptions(test="none"))
    assert (len(dataset.train), dataset.test, dataset.evaluation) == (9, None, "none")


def test_a_table_as_the_test_set(tmp_path):
    write(tmp_path, {"a.csv": b"kind,size\nant,1\ncat,9\nant,2\n", "b.csv": b"size,kind\n8,cat\n"})
    dataset = load_dataset(tmp_path / "a.csv", ReadOptions(test=str(tmp_path / "b.csv"), class_column="kind"))
    assert names_of(dataset, dataset.test) == ["cat"]


def test_columns_without_names_are_matched_in_order(tmp_path):
    path = mat(tmp_path / "more.mat", meas=[[5, 3, 1, 0.2], [6, 3, 5, 2]], species=cell(["setosa", "virginica"]))
    dataset = load_dataset("iris", ReadOptions(test=str(path)))
    assert dataset.test.source.names == dataset.train.source.names
    assert dataset.test.labels.tolist() == [0, 2]


def test_class_names(three):
    write(three, {"labels_name.mat": b"damaged"})
    dataset = load_dataset(three, ReadOptions(class_names=("a", "b", "c")))
    assert names_of(dataset, dataset.test) == ["b", "c"]
    for names, message in [
        (("a", "b"), "2 class names are given, but Pets has 3"),
        (("a", "b", "a"), "a name of its own"),
    ]:
        with pytest.raises(NbguiError, match=message):
            load_dataset(three, ReadOptions(class_names=names))


def test_class_names_rename_after_the_test_set_is_matched(three, tmp_path):
    other = mat(tmp_path / "other.mat", X=ROWS[:2], y=cell(["cat", "owl"]))
    dataset = load_dataset(three, ReadOptions(test=str(other), class_names=("a", "b", "c")))
    assert names_of(dataset, dataset.test) == ["c", "a"]


@pytest.mark.parametrize(("name", "samples"), [("fashion", 7000), ("iris", 150), ("iris15", 15), ("tennis", 14)])
def test_bundled_sample(name, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = load_dataset(name)
    assert (dataset.key, dataset.name) == (name, SAMPLES[name])
    assert len(dataset.train) + len(dataset.test or ()) == samples
    assert dataset_key(bundled("data", name)) == name


def test_bundled_iris_is_fishers():
    dataset, iris = load_dataset("iris", ReadOptions(test="none")), load_iris()
    assert list(dataset.train.source.names) == iris.feature_names
    assert np.array_equal([column.numbers for column in dataset.train.source.columns], iris.data.T)
    assert names_of(dataset, dataset.train) == iris.target_names[iris.target].tolist()


def test_a_folder_wins_over_a_sample(three, monkeypatch):
    monkeypatch.chdir(three.rename(three.with_name("iris")).parent)
    assert load_dataset("iris").classes == ("owl", "ant", "cat")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nothing.mat", "no file, folder or sample"),
        ("a.png", "one picture"),
        ("a.pkl", "never loaded"),
        ("a.7z", "unpack it"),
        ("a.doc", "not a data set"),
        ("a.tar.gz", "not a CIFAR-10 archive"),
        ("a.mat", "it is empty"),
        ("octave.mat", "save -v7"),
        ("", r"more than one data set: open one of a\.mat, octave\.mat"),
        ("x" * 300, "Cannot open"),
    ],
)
def test_what_is_no_data_set(tmp_path, name, message):
    write(tmp_path, dict.fromkeys(["a.png", "a.pkl", "a.7z", "a.doc", "a.mat"], b""))
    write(tmp_path, {"octave.mat": b"# Created by Octave", "a.tar.gz": making.archive_bytes({"1.png": b""})})
    with pytest.raises(NbguiError, match=message):
        load_dataset(tmp_path / name)


@pytest.mark.parametrize("save", [mat, making.mat73])
def test_loading_stops_when_cancelled(tmp_path, save):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        load_dataset(save(tmp_path / "a.mat", X=ROWS, y=LABELS), progress=Progress(lambda _: cancel.set(), cancel))


def test_a_sample_opens_without_heavy_imports():
    code = "import sys, nbgui.core.io.downloads, nbgui.core as c; c.load_dataset('fashion'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "PIL", "h5py", "pooch"} & set(modules)
