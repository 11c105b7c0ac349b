import shutil

from nbgui.core import ReadOptions, load_dataset
from nbgui.core.export.user_labels import user_labels
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.project.labels import NONE_OF_THESE, UNLABELLED
from nbgui.core.project.project import Project
from tests.pictures import write_picture, write_pictures


def test_a_picture_is_known_by_its_path_or_else_by_its_content(tmp_path):
    data = tmp_path / "data"
    for name in ("red", "blue"):
        write_pictures(data / name, name, 3)
    twin = shutil.copy(data / "red" / "red0.png", data / "blue" / "twin.png")
    gone = data / "red" / "red2.png"
    project = Project.of(load_dataset(data, ReadOptions(test="none")))
    gone.unlink()
    given = [
        data / "blue" / ".." / "red" / "red0.png",
        twin,
        shutil.copy(twin, tmp_path / "in two classes.png"),
        shutil.copy(data / "blue" / "blue1.png", tmp_path / "renamed.png"),
        write_picture(tmp_path / "blue1.png", "blue", 99),
        gone,
    ]
    assert user_labels(project, FilePictures(given)) == ["red", "blue", None, "blue", None, None]
    rows = {project.pictures.name(row): row for row in range(len(project.pictures))}
    project = project.labelled([rows["blue1.png"]], NONE_OF_THESE).labelled([rows["twin.png"]], UNLABELLED)
    assert user_labels(project, FilePictures(given)) == ["red", "red", "red", "", None, None]


def test_an_arrays_pictures_are_known_by_their_pixels(mats):
    both, alone = load_dataset(mats), load_dataset(mats, ReadOptions(test="none"))
    assert user_labels(Project.of(both), both.test.source) == [both.classes[label] for label in both.test.labels]
    assert set(user_labels(Project.of(alone), both.test.source)) == {None}
    assert user_labels(None, both.test.source) == user_labels(Project.of(both), load_dataset("iris").train.source) == []
