"""Pictures are known by path and by content."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from nbgui.core import NbguiError, label_pictures, load_project, new_project, relink
from nbgui.core.project import catalogue
from nbgui.core.project.opening import open_project
from tests.pictures import write_folders, write_mats, write_picture
from tests.projects.looking import labels

GIVEN = {"p4.png": "warm", "p5.png": "warm", "p0.png": "cold"}


@pytest.fixture
def path(pile):
    return label_pictures(new_project(pile.parent / "p.nbproject", pile), GIVEN)[0].path


@pytest.mark.parametrize("inside", [False, True])
def test_a_project_that_moves_with_its_pictures_opens_whole(pile, tmp_path, inside):
    home = pile if inside else pile.parent
    label_pictures(new_project(home / "p.nbproject", pile), GIVEN)
    shutil.copytree(home, tmp_path / "far" / "away")
    shutil.rmtree(home)
    write_picture(tmp_path / "far" / "away" / ("" if inside else "pile") / "new.png", "green")
    project = load_project("far/away/p.nbproject")
    assert labels(project) == GIVEN and not project.missing and not project.warnings and len(project.pictures) == 9
    assert tmp_path.name.encode() not in project.path.read_bytes()


@pytest.mark.parametrize("copied", [False, True])
def test_renamed_moved_and_swapped_files_keep_their_labels_and_their_order(path, pile, copied):
    def move(old, new):
        (pile / new).parent.mkdir(exist_ok=True)
        (shutil.copyfile if copied else Path.rename)(pile / old, pile / new)
        (pile / old).unlink(missing_ok=True)

    before = load_project(path).labels.tolist()
    for old, new in (
        ("p4.png", "deep/z.png"),
        ("p5.png", "x.png"),
        ("p0.png", "p5.png"),
        ("x.png", "p0.png"),
    ):
        move(old, new)
    project = load_project(path)
    assert labels(project) == {"z.png": "warm", "p0.png": "warm", "p5.png": "cold"}
    assert project.labels.tolist() == before and not project.warnings


def test_a_copy_is_a_new_picture(path, pile):
    shutil.copy(pile / "p4.png", pile / "a copy.png")
    project = load_project(path)
    assert labels(project) == GIVEN and len(project.pictures) == 9


def test_a_missing_picture_keeps_its_label_until_it_is_back(path, pile, tmp_path):
    (pile / "p4.png").rename(tmp_path / "away.png")
    project = load_project(path)
    assert project.missing == (str(pile.resolve() / "p4.png"),) and project.counts() == {"warm": 2, "cold": 1}
    assert "p4.png" in project.dataset.notes[0] and len(project.dataset.train) == 2
    (tmp_path / "away.png").rename(pile / "back.png")
    assert labels(load_project(path))["back.png"] == "warm"


def test_reopening_reads_no_unchanged_picture(tmp_path, monkeypatch):
    folder = write_folders(tmp_path / "photos", 20)
    write_picture(folder / "loose.png", "red", 70)
    path = new_project("p.nbproject", folder).path
    monkeypatch.setattr("nbgui.core.io.file_pictures._MINIATURES", None)
    monkeypatch.setattr(Image, "open", None)
    monkeypatch.setattr(catalogue, "digest_of", None)
    project = load_project(path)
    assert len(project.pictures) == 61 and len(project.dataset.test) == 12 and not project.unsaved


def test_relink_follows_a_folder_so_that_its_new_files_appear(path, pile, tmp_path):
    shutil.copytree(pile, moved := tmp_path / "disk" / "other name")
    shutil.rmtree(pile)
    assert len(load_project(path).missing) == 8
    write_picture(moved / "new.png", "green")
    project = relink(path, tmp_path / "disk")
    assert labels(project) == GIVEN and not project.missing and len(project.pictures) == 9


def test_relink_goes_by_content_and_never_by_name(photos, tmp_path):
    path = new_project("p.nbproject", photos).path
    (tmp_path / "dump").mkdir()
    for number, file in enumerate(sorted(photos.rglob("*.png"))):
        shutil.copyfile(file, tmp_path / "dump" / f"{number}.png")
    shutil.rmtree(photos)
    (tmp_path / "dump" / "0.png").unlink()
    write_picture(tmp_path / "dump" / "blue" / "blue0.png", "red", 77)
    relink(path, tmp_path / "dump")
    project = load_project(path)
    assert labels(project) == {f"{number}.png": ("blue", "green", "red")[number // 4] for number in range(1, 12)}
    assert [Path(each).name for each in project.missing] == ["blue0.png"]


def test_relink_finds_an_array_by_its_content(mats, tmp_path):
    path = new_project("p.nbproject", mats).labelled([0], 1).save().path
    write_mats(tmp_path / "disk" / "a", train=7)
    mats.rename(tmp_path / "disk" / "b")
    with pytest.raises(NbguiError, match="no longer at"):
        load_project(path)
    assert relink(path, tmp_path / "disk").counts() == {"red": 24, "green": 26, "blue": 25}


def test_the_work_on_a_folder_follows_it_when_it_is_renamed(photos):
    open_project(photos).labelled([0], 2).save()
    renamed = photos.rename(photos.with_name("holiday"))
    assert len(open_project(photos).missing) == 12
    project = open_project(renamed).save()
    assert (project.name, labels(project)["blue0.png"], project.missing) == ("Holiday", "red", ())


def test_a_broken_file_in_a_pile_is_listed_at_once_and_skipped_by_commands(pile):
    (pile / "broken.jpg").write_bytes(b"no picture")
    assert len(open_project(pile, quick=True).save().pictures) == 9
    project = open_project(pile)
    assert len(project.pictures) == 8 and not project.missing and "broken.jpg" in project.skipped[0].input
    project.with_check([1, 2]).save()
    project = open_project(pile, quick=True)
    assert len(project.pictures) == 8 and project.check_rows.tolist() == [1, 2] and not project.unsaved
