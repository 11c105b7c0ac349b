"""A label stays on the content that it was given to, whatever happens to the files."""

import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from nbgui.core import (
    ReadOptions,
    export_labels,
    export_pack,
    keep_changed_labels,
    label_pictures,
    load_project,
    new_project,
    relink,
    sort_pile,
)
from nbgui.core.base.locations import cache_folder
from nbgui.core.project import packs
from nbgui.core.project.catalogue import ChangedPictures, with_digests
from nbgui.core.project.opening import open_project
from nbgui.core.project.picture_files import with_hashed
from nbgui.core.project.relinking import relink_project
from tests.pictures import write_folders, write_picture, write_pile
from tests.projects.looking import labels

GIVEN = {"p4.png": "warm", "p5.png": "warm", "p0.png": "cold"}
OTHERS = {"p5.png": "warm", "p0.png": "cold"}


@pytest.fixture
def path(pile):
    return label_pictures(new_project(pile.parent / "p.nbproject", pile), GIVEN)[0].path


@pytest.fixture
def zipped(pile):
    archive = Path(shutil.make_archive(pile, "zip", pile.parent, pile.name))
    shutil.rmtree(pile)
    return label_pictures(new_project(pile.parent / "p.nbproject", archive), GIVEN)[0].path


def test_files_of_one_size_and_time_keep_their_labels_when_restored_in_another_order(tmp_path):
    files = [write_picture(tmp_path / "pile" / f"{number}.bmp", "red", number) for number in range(60)]
    with tarfile.open("backup.tar", "w") as backup:
        for file in reversed(files):
            os.utime(file, (1e9, 1e9))
            backup.add(file, f"pile/{file.name}")
    given = {file.name: f"class {number % 7}" for number, file in enumerate(files)}
    label_pictures(new_project("p.nbproject", "pile"), given)
    shutil.rmtree("pile")
    with tarfile.open("backup.tar") as backup:
        backup.extractall(filter="data")
    project = load_project("p.nbproject")
    assert labels(project) == given and not project.warnings and not project.missing


@pytest.mark.parametrize("name", ["sort", "suggest"])
def test_commands_hold_back_and_report_the_label_of_an_overwritten_picture(path, pile, command, name):
    write_picture(pile / "p4.png", "green", 9)
    for _ in range(2):
        printed = command(name, path, "--json")
        assert "1 picture has changed" in command.errors and "p4.png" in command.errors
    if name == "sort":
        assert [each["source"] for each in printed["answers"] if each["input"].endswith("p4.png")] == ["model"]
    assert labels(load_project(path)) == OTHERS and not load_project(path).missing
    assert command("label", path, "--keep-changed", "--json")["labelled"] == 3 and not command.errors
    assert labels(load_project(path)) == GIVEN


def test_a_new_label_ends_the_report_and_the_old_one_returns_with_its_content(path, pile):
    original = (pile / "p4.png").read_bytes()
    write_picture(pile / "p4.png", "green", 9)
    project = label_pictures(path, {"p4.png": "cold"})[0]
    assert labels(project)["p4.png"] == "cold" and not project.warnings and project.sample_count() == 8
    (pile / "old.png").write_bytes(original)
    assert labels(load_project(path)) == OTHERS | {"p4.png": "cold", "old.png": "warm"}


def test_an_edit_that_is_taken_back_leaves_no_trace(path, pile):
    original = (pile / "p4.png").read_bytes()
    write_picture(pile / "p4.png", "green", 9)
    assert load_project(path).changed_files == (str(pile.resolve() / "p4.png"),)
    (pile / "p4.png").write_bytes(original)
    project = load_project(path)
    assert labels(project) == GIVEN and not project.warnings and not project.missing and project.sample_count() == 8


def test_a_label_that_is_held_back_travels_in_a_pack_and_not_in_a_table(path, pile):
    write_picture(pile / "p4.png", "green", 9)
    (pile / "p1.png").replace(pile / "p0.png")
    export_pack(path, "pack.zip")
    assert export_labels(path, "labels.csv") == 1 and "p5.png" in Path("labels.csv").read_text()
    assert labels(keep_changed_labels("pack.zip")) == {"p4.png": "warm", "p5.png": "warm"}


def test_relink_finds_the_content_that_was_overwritten(path, pile, tmp_path):
    shutil.copytree(pile, tmp_path / "backup")
    (tmp_path / "backup" / "p4.png").rename(tmp_path / "backup" / "old.png")
    write_picture(pile / "p4.png", "green", 9)
    load_project(path)
    project = relink(path, tmp_path / "backup")
    assert labels(project) == OTHERS | {"old.png": "warm"} and not project.warnings and len(project.pictures) == 9


def test_an_overwritten_picture_takes_its_folders_class_and_side_of_the_split(tmp_path):
    project = new_project("p.nbproject", write_folders(tmp_path / "photos", 20))
    tested = project.dataset.test.source.path(0)
    write_picture(tested, "green", 99)
    after = load_project("p.nbproject")
    assert tested.name in after.warnings[0] and labels(after) == labels(project) and after.counts() == project.counts()
    assert tested in map(after.dataset.test.source.path, range(len(after.dataset.test)))
    assert load_project("p.nbproject").warnings == after.warnings
    assert not keep_changed_labels(after).warnings and not load_project("p.nbproject").warnings


def test_a_picture_overwritten_while_the_project_is_open_gets_no_label_and_passes_none_on(path, pile):
    project = load_project(path)
    write_picture(pile / "p1.png", "green", 9)
    with pytest.raises(ChangedPictures, match=r"p1\.png"):
        project.labelled([1], 0)
    write_picture(pile / "p4.png", "green", 8)
    assert sort_pile(project).labels.from_user.sum() == 2


def test_a_file_that_is_cut_short_counts_as_missing(path, pile):
    (pile / "p4.png").write_bytes(b"\x89PNG")
    project = load_project(path)
    assert [Path(each).name for each in project.missing] == ["p4.png"] and not project.changed_files


def test_labels_on_test_pictures_wait_while_the_test_set_is_switched_off(tmp_path):
    for part in ("train", "test"):
        write_folders(tmp_path / "data" / part, 2)
    project = open_project("data")
    row = project.originals.tested.tolist().index(True)
    file = project.labelled([row], 1).save().pictures.path(row)
    off = open_project("data", ReadOptions(test="none")).save()
    assert len(off.pictures) == 6 and not off.missing and not off.warnings
    write_picture(file, "blue", 50)
    assert open_project("data", ReadOptions()).counts() == {"blue": 4, "green": 4, "red": 4}


@pytest.mark.parametrize("link", [False, True], ids=["copy", "snapshot"])
@pytest.mark.parametrize("by_relinking", [False, True])
def test_opening_a_backup_of_an_unplugged_folder_leaves_the_original_its_labels(photos, tmp_path, link, by_relinking):
    open_project(photos).labelled([0], 2).save()
    given = labels(project := open_project(photos))
    with_hashed(project, with_digests(project.record.files)).save()
    backup = shutil.copytree(photos, tmp_path / "backup", copy_function=os.link if link else shutil.copy2)
    away = photos.rename(tmp_path / "away")
    origin = relink_project(str(photos), backup) if by_relinking else backup
    assert labels(open_project(origin).save()) == given
    away.rename(photos)
    assert labels(open_project(photos)) == given == labels(open_project(backup))


def test_a_project_moves_with_its_zip_and_outlives_the_cache(zipped, tmp_path):
    path = zipped.parent.rename(tmp_path / "moved") / zipped.name
    for _ in range(2):
        project = load_project(path)
        assert labels(project) == GIVEN and project.sample_count() == 8 and not project.warnings
        shutil.rmtree(cache_folder())
    assert b"unpacked" not in path.read_bytes()


def test_a_zip_is_found_by_content_and_its_labels_go_out_and_in_by_its_own_paths(zipped, tmp_path):
    (tmp_path / "disk").mkdir()
    archive = zipped.with_name("pile.zip").rename(tmp_path / "disk" / "other.zip")
    assert len(load_project(zipped).missing) == 8
    assert labels(relink(zipped, "disk")) == GIVEN
    export_labels(zipped, "labels.csv")
    assert "disk/other.zip/pile/p0.png,cold" in Path("labels.csv").read_text()
    assert labels(label_pictures(new_project("q.nbproject", archive), "labels.csv")[0]) == GIVEN


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_zip_that_repeats_a_name_gives_every_different_picture(tmp_path):
    files = sorted(write_pile(tmp_path / "pile", 1).iterdir())
    with zipfile.ZipFile("pile.zip", "w") as archive:
        for file, name in zip([*files, files[0], files[0]], ["a.png"] * 4 + ["a (1).png"], strict=True):
            archive.write(file, name)
    pictures = new_project("p.nbproject", "pile.zip").pictures
    found = {pictures.name(row): pictures.path(row).read_bytes() for row in range(len(pictures))}
    assert len(found) == 4 and set(found.values()) == {file.read_bytes() for file in files}
    assert found["a (1).png"] == files[0].read_bytes()


def test_a_pack_that_is_opened_twice_at_once_keeps_the_first_ones_work(path, monkeypatch):
    export_pack(path, "pack.zip")
    unpack = packs.unpack

    def unpack_while_another_program_finishes(*arguments):
        monkeypatch.setattr(packs, "unpack", unpack)
        label_pictures("pack.zip", {"p1.png": "new"})
        unpack(*arguments)

    monkeypatch.setattr(packs, "unpack", unpack_while_another_program_finishes)
    label_pictures("pack.zip", {"p2.png": "new"})
    assert labels(load_project("pack.zip")) == GIVEN | {"p1.png": "new", "p2.png": "new"}


def test_unpacking_again_deletes_nothing(path):
    export_pack(path, "pack.zip")
    first = load_project("pack.zip").path
    first.unlink()
    pasted = write_picture(first.parent / "p pictures" / "pasted.png", "red")
    assert labels(load_project("pack.zip")) == GIVEN and pasted.exists()


def test_a_table_that_appears_does_not_change_the_classes_under_edits(tmp_path):
    folder = write_folders(tmp_path / "data", 4, ["red", "blue"])
    open_project(folder).labelled([0], 1).save()
    rows = (
        f"{file.relative_to(folder)},{'odd' if int(file.stem[-1]) % 2 else 'even'}" for file in folder.rglob("*.png")
    )
    (folder / "labels.csv").write_text("\n".join(["file,label", *rows]))
    project = open_project(folder).save()
    assert project.counts() == {"blue": 3, "red": 5} and "still the folders" in project.warnings[0]
    assert open_project(folder).counts() == {"blue": 3, "red": 5} and not open_project(folder).warnings
    assert set(open_project(folder, ReadOptions(labels_from="table")).classes) >= {"odd", "even"}


def test_a_table_with_the_folders_own_class_names_does_not_overrule_them_either(tmp_path):
    folder = write_folders(tmp_path / "data", 4, ["red", "blue"])
    open_project(folder).labelled([0], 1).save()
    rows = (f"{file.relative_to(folder)},{['red', 'blue'][int(file.stem[-1]) % 2]}" for file in folder.rglob("*.png"))
    (folder / "labels.csv").write_text("\n".join(["file,label", *rows]))
    assert labels(open_project(folder))["red1.png"] == "red"


@pytest.fixture
def tabled(pile):
    rows = (f"p{number}.png,{'cold' if number < 4 else 'warm'}" for number in range(8))
    (pile / "labels.csv").write_text("\n".join(["file,label", *rows]))
    return pile


def test_labels_from_a_table_follow_pictures_that_swap_names(tabled):
    given = labels(new_project("p.nbproject", tabled))
    for old, new in (("p0", "x"), ("p7", "p0"), ("x", "p7")):
        (tabled / f"{old}.png").rename(tabled / f"{new}.png")
    assert "2 pictures were renamed" in load_project("p.nbproject").warnings[0]
    assert labels(load_project("p.nbproject")) == given | {"p0.png": "warm", "p7.png": "cold"}


def test_answers_replace_earlier_answers_in_a_folder_but_not_its_labels(tabled, command):
    command("train", tabled, "--features", "pixels", "--out", "m.nbmodel")
    before = (tabled / "labels.csv").read_bytes()
    command("predict", "m.nbmodel", tabled, "--csv", tabled / "labels.csv", status=2)
    assert (tabled / "labels.csv").read_bytes() == before
    (tabled / "labels.csv").unlink()
    for _ in range(2):
        command("predict", "m.nbmodel", tabled, "--csv", tabled / "answers.csv")


def test_the_folders_own_class_overrules_a_label_that_is_held_back(photos):
    label_pictures(new_project("p.nbproject", photos), {"blue0.png": "red"})
    write_picture(photos / "blue" / "blue0.png", "blue", 70)
    assert not label_pictures("p.nbproject", {"blue0.png": "blue"})[0].warnings
    assert labels(keep_changed_labels("p.nbproject"))["blue0.png"] == "blue"


def test_a_retouch_that_was_kept_and_then_taken_back_leaves_nothing_missing(path, pile):
    original = (pile / "p4.png").read_bytes()
    write_picture(pile / "p4.png", "green", 9)
    keep_changed_labels(path)
    (pile / "p4.png").write_bytes(original)
    assert labels(project := load_project(path)) == GIVEN and project.sample_count() == 8


def test_a_folder_that_leaves_a_link_behind_is_not_listed_twice(path, pile, photos, tmp_path):
    open_project(photos).labelled([0], 2).save()
    for folder in (pile, photos):
        folder.symlink_to(folder.rename(tmp_path / f"big {folder.name}"))
    assert labels(project := load_project(path)) == GIVEN and project.sample_count() == 8
    assert labels(project := open_project(photos))["blue0.png"] == "red" and project.sample_count() == 12


def test_an_open_project_follows_its_zip(zipped, tmp_path):
    project, archive = load_project(zipped), zipped.with_name("pile.zip")
    archive.chmod(0o600)
    assert load_project(zipped).input(0) == project.input(0)
    shutil.rmtree(cache_folder())
    assert export_labels(project, "labels.csv") == 3 and project.pictures.path(0).exists()
    shutil.unpack_archive(archive, "again")
    write_picture(tmp_path / "again" / "pile" / "p0.png", "green", 9)
    shutil.make_archive(archive.with_suffix(""), "zip", "again")
    assert export_labels(project, "labels.csv") == 2


def test_an_older_copy_of_the_project_gets_the_open_ones_newer_labels(path):
    older = path.read_bytes()
    project = label_pictures(path, {"p1.png": "cold"})[0]
    path.write_bytes(older)
    load_project(project).save()
    assert labels(load_project(path)) == GIVEN | {"p1.png": "cold"}
