from html.parser import HTMLParser

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_score, recall_score

from nbgui.core import ReadOptions, load_dataset, train
from nbgui.core.export.answers import Answers, Batch
from nbgui.core.export.report import write_report
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.models.metrics import Metrics
from nbgui.core.models.predictions import Predictions
from tests.pictures import write_picture, write_pictures


def answers(probabilities):
    return Predictions(np.zeros(np.shape(probabilities)), np.log(probabilities))


def sort_into_folders(pictures, final, target, unsure):
    return Answers(None, (), (Batch(None, pictures, None, ("a",) * len(final), final=final),), ()).copy_to(
        target, unsure
    )


def test_metrics_match_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    predictions, truth = answers(rng.dirichlet([1, 2, 3], 200)), rng.integers(0, 3, 200)
    metrics = Metrics.of(predictions, truth)
    assert np.array_equal(metrics.confusion, confusion_matrix(truth, predictions.labels))
    assert metrics.precision == pytest.approx(precision_score(truth, predictions.labels, average=None))
    assert metrics.recall == pytest.approx(recall_score(truth, predictions.labels, average=None))
    assert metrics.interval == pytest.approx(tuple(binomtest(metrics.correct, 200).proportion_ci(method="wilson")))


def test_calibration_error_weighs_each_bin_by_its_count():
    metrics = Metrics.of(answers([[0.9, 0.1], [0.9, 0.1], [0.9, 0.1], [0.45, 0.55]]), np.array([0, 0, 1, 1]))
    assert metrics.calibration_error == pytest.approx(0.75 * (0.9 - 2 / 3) + 0.25 * (1 - 0.55))


def test_sorting_stays_in_its_folder_and_overwrites_nothing(tmp_path):
    paths = [write_picture(tmp_path / str(seed) / "a.png", "red", seed) for seed in range(5)]
    predictions = answers(np.array([[8, 1, 1], [8, 1, 1], [1, 8, 1], [1, 1, 8], [4, 3, 3]]) / 10)
    target = tmp_path / "sorted"
    before = write_picture(target / "_up" / "a.png", "blue").read_bytes()
    for _ in range(2):
        sort_into_folders(
            FilePictures(paths), FinalLabels.from_model(["../up", "unsure", "CON"], predictions), target, 0.5
        )
    found = {path.relative_to(target).as_posix(): path.read_bytes() for path in target.rglob("*.png")}
    names = ["_up/a (2).png", "_up/a (3).png", "unsure (2)/a.png", "_CON/a.png", "Unsure/a.png"]
    assert found == {"_up/a.png": before} | {name: path.read_bytes() for name, path in zip(names, paths, strict=True)}


def test_sorted_names_are_ones_that_windows_and_macos_take(tmp_path):
    classes = ["nul.txt", "COM¹", "a:b. ", "café", "cafe\u0301", "CAFÉ", "..", "x" * 300]
    pictures = FilePictures([write_picture(tmp_path / "a.png", "red")] * len(classes))
    final = FinalLabels.from_model(classes, answers(np.eye(len(classes)) + 0.01))
    folders = ["_nul.txt", "_COM¹", "a_b", "café", "cafe\u0301 (2)", "CAFÉ (3)", "_", "x" * 60]
    assert sort_into_folders(pictures, final, tmp_path / "sorted", 0) == dict.fromkeys(folders, 1)
    assert len(list((tmp_path / "sorted").glob("*/a.png"))) == len(classes)


def test_sorted_copies_never_join_the_project(nbgui, tmp_path):
    for colour in ("red", "blue"):
        write_pictures(tmp_path / "photos" / colour, colour, 3)
    nbgui("new", "p.nbproject", "photos", "--features", "pixels")
    result = nbgui("sort", "p.nbproject", "--to", "photos/sorted")
    assert result.status == 2 and "outside" in result.err and not (tmp_path / "photos" / "sorted").exists()
    assert nbgui("sort", "p.nbproject", "--to", "photos sorted").status == 0


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_whole_and_names_stay_text(mats, tmp_path):
    names = ("<script>alert(1)</script>", '"><img src=x>', "汽车 & co")
    write_report(train(load_dataset(mats, ReadOptions(class_names=names))), tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert all(name in page.text for name in names) and "script" not in page.tags
    assert len(page.sources) == 2 and all(source.startswith("data:image/png") for source in page.sources)
    assert page.tags.count("svg") == 5 and "14 of 15" in page.text and "Image 1" in page.text


@pytest.mark.parametrize("test", [None, "none"])
def test_the_report_of_a_table(tmp_path, test):
    rows = "".join(f"<i>{row % 3},{row % 7}.5,{'ab'[row % 2]}\n" for row in range(30))
    (tmp_path / "odd.csv").write_text(f"<b>kind,<u>size,class\n{rows}")
    write_report(train(load_dataset(tmp_path / "odd.csv", ReadOptions(test=test))), tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert "<u>size" in page.text and "<i>1" in page.text and "u" not in page.tags
    assert ("worst mistakes" in page.text) == (test is None)
