"""Sorting into folders more than once, and undoing it."""

import csv
import os
import shutil
import zlib
from pathlib import Path

import pytest

from nbgui.core import NbguiError, export_pack, label_pictures, load_project, new_project, sort_pile, undo_sort
from nbgui.core.export.sorting import destination, photos
from nbgui.core.project.journal import Journal, Step
from nbgui.core.project.saving import save_as
from tests.photos.making import PIXELS, labelled_project, sidecar, tree, write_collection, write_jpeg
from tests.pictures import colour_of, write_mats
from tests.projects.looking import labels


@pytest.fixture
def path(tmp_path):
    return labelled_project(tmp_path)


def by_class(files, keep_folders=False, **corrected):
    """Where those files of `write_collection` belong."""

    def place(name):
        return (
            f"{corrected.get('n' + Path(name).name[:4], colour_of(name))}/{name if keep_folders else Path(name).name}"
        )

    return {place(name): content for name, content in files.items()}


@pytest.mark.parametrize("keep_folders", [False, True])
@pytest.mark.parametrize("how", ["copy", "link", "move"])
def test_sorting_again_brings_the_folders_up_to_date_and_each_sort_is_undone(nbgui, path, tmp_path, how, keep_folders):
    pile, out = tmp_path / "pile", tmp_path / "out"
    first, flags = (
        tree(pile),
        ["--to", "out", "--how", how, "--json", "--csv", "a.csv", *["--keep-folders"] * keep_folders],
    )
    planned = nbgui("sort", path, *flags, "--dry-run").json["files"]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["p.nbproject", "pile"]
    assert nbgui("sort", path, *flags).json["files"] == planned and {each["action"] for each in planned} == {how}
    assert tree(out) == by_class(first, keep_folders) and tree(pile) == ({} if how == "move" else first)
    assert {each["to"] for each in planned} == {f"out/{name}" for name in tree(out)}

    files = first | (later := tree(write_collection(tmp_path / "later", 2, colours=["blue"])))
    shutil.copytree(tmp_path / "later", pile, dirs_exist_ok=True)
    label_pictures(path, {"0000.JPG": "green", "2000.JPG": "blue"})
    result = nbgui("sort", path, *flags)
    assert tree(out) == by_class(files, keep_folders, n0000="green") and not result.json["left"]
    rows = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert list(rows[0])[-1] == "sorted_to" and sorted(row["sorted_to"][4:] for row in rows) == sorted(
        name for name in tree(out) if name.endswith(".JPG")
    )
    assert {each["action"] for each in nbgui("sort", path, *flags).json["files"]} == {"keep"}
    given = labels(project := load_project(path))
    assert len(given) == 7 and project.sample_count() == 8 and not project.missing and not project.warnings
    if how == "link":
        assert next(out.rglob("0000.NEF")).samefile(pile / "north/0000.NEF")

    assert not nbgui("sort", path, "--undo", "--json").json["left"]
    assert tree(out) == by_class(first, keep_folders) and not (out / "blue").exists()
    nbgui("sort", path, "--undo")
    assert tree(pile) == first | later and not out.exists() and labels(load_project(path)) == given
    assert nbgui("sort", path, "--undo").status == 2 and not load_project(path).missing


def test_only_unchanged_copies_of_existing_originals_are_removed(nbgui, path, tmp_path):
    pile, out = tmp_path / "pile", tmp_path / "out"
    (out / "red").mkdir(parents=True)
    shutil.copy(pile / "south/0001.JPG", out / "red")
    sort_pile(path).copy_to(out)
    (out / "red/0000.NEF.xmp").write_bytes(sidecar(["edited in the sorted folder"]))
    write_jpeg(out / "green/1001.JPG", "blue")
    label_pictures(path, dict.fromkeys(["0000.JPG", "0001.JPG", "0002.JPG"], "green"))
    write_jpeg(pile / "north/0002.JPG", "green", 77)
    (pile / "north/1000.JPG").rename(pile / "north/renamed.jpeg")
    (pile / "north/1000.NEF").unlink()
    result = nbgui("sort", path, "--to", out, "--json")
    assert {each["input"][4:]: each["reason"] for each in result.json["left"]} == {
        "red/0001.JPG": "it is not from this sort",
        "red/0000.NEF.xmp": "it is no longer the same as its original",
        "green/1001.JPG": "it is no longer the same as its original",
        "red/0002.JPG": "it is no longer the same as its original",
        "green/1000.NEF": "its original is gone",
    }
    assert sorted(tree(out / "red")) == ["0000.NEF.xmp", "0001.JPG", "0002.JPG"] and "green/1000.JPG" not in tree(out)
    printed = nbgui("sort", path, "--to", out).out.splitlines()[-1].split()
    assert printed[:2] == ["red", "2"] and "1001 (2).JPG" not in tree(out / "green")


def test_a_changed_sidecar_follows_and_a_move_takes_the_place_of_the_copies(path, tmp_path):
    pile, out = tmp_path / "pile", tmp_path / "out"
    states = [(tree(pile), {})]
    for options in ({"how": "link"}, {"xmp": True}, {"how": "move", "xmp": True}):
        label_pictures(path, {"0000.JPG": ("red", "green")[len(states) % 2], "0002.JPG": "red"})
        plan = sort_pile(path).plan(out, **options).carry_out()
        assert not plan.left and not any("(2)" in name for name in tree(out))
        assert options.get("how") == "move" or sorted(tree(out).values()) == sorted(tree(pile).values())
        assert all((each.stat().st_nlink == 2) == (len(states) == 1) for each in out.glob("*/*"))
        states.append((tree(pile), tree(out)))
    assert not states.pop()[0]
    while states:
        assert not undo_sort(path).left and (tree(pile), tree(out)) == states.pop()


def test_moved_pictures_are_not_copied_beside_themselves_and_later_sidecars_come_back(path, tmp_path):
    sort_pile(path).plan(out := tmp_path / "out", how="move").carry_out()
    before = tree(out)
    label_pictures(path, {"0001.JPG": "green"})
    plan = sort_pile(path).plan(out).carry_out()
    assert tree(out) == before and "only a move" in plan.notes[0] and plan.counts == {"red": 3, "green": 3}
    export_pack(path, tmp_path / "pack.zip")
    assert labels(load_project(tmp_path / "pack.zip")) == labels(load_project(path))
    (out / "red/0001.JPG.xmp").write_bytes(b"from an editor")
    out.rename(tmp_path / "unplugged")
    with pytest.raises(NbguiError, match="connect its drive"):
        undo_sort(path)
    (tmp_path / "unplugged").rename(out)
    undo_sort(path)
    assert (tmp_path / "pile/south/0001.JPG.xmp").exists() and not out.exists()


@pytest.mark.parametrize("how", ["copy", "move"])
def test_clashing_names_are_numbered_together_and_fit_the_file_system(tmp_path, how):
    stem = "é" * 123 + "x"
    for seed in range(3):
        photo = write_jpeg(tmp_path / "pile" / str(seed) / f"{stem}.JPG", "red", seed)
        for tail in (".NEF", ".NEF.xmp")[:seed]:
            photo.with_suffix(tail).write_bytes(photo.read_bytes() + tail.encode())
    new_project(path := tmp_path / "p.nbproject", tmp_path / "pile", unlabelled=True, settings=PIXELS)
    label_pictures(path, dict.fromkeys((tmp_path / "pile").glob("*/*.JPG"), "red"))
    before = tree(tmp_path / "pile")
    for _ in range(2):
        sort_pile(path).plan(tmp_path / "out", how=how).carry_out()
    files = tree(tmp_path / "out/red")
    assert sorted(files.values()) == sorted(before.values())
    assert all(content.startswith(files[name.split(".")[0] + ".JPG"]) for name, content in files.items())
    assert not undo_sort(path).left and tree(tmp_path / "pile") == before


def test_many_files_of_one_name_are_each_read_a_few_times(tmp_path, monkeypatch):
    content = write_jpeg(tmp_path / "one.jpg", "red").read_bytes()
    for number in range(120):
        (folder := tmp_path / "pile" / str(number)).mkdir(parents=True)
        (folder / "a.jpg").write_bytes(content + b"%03d" % number)
    new_project(path := tmp_path / "p.nbproject", tmp_path / "pile", unlabelled=True, settings=PIXELS)
    label_pictures(path, dict.fromkeys((tmp_path / "pile").glob("*/a.jpg"), "red"))
    sort_pile(path).copy_to(tmp_path / "out")
    Journal().write(load_project(path).file)  # As if an earlier release had made the copies.
    read, digest = [], photos.file_digest
    for module in (photos, destination):
        monkeypatch.setattr(module, "file_digest", lambda name: read.append(name) or digest(name))
    plan = sort_pile(path).plan(tmp_path / "out")
    assert not plan.steps and plan.counts == {"red": 120} and len(read) <= 3 * 120


def test_nothing_is_sorted_into_the_pile_or_changed_in_a_library(nbgui, path, tmp_path):
    label_pictures(path, {"0000.JPG": "pile"})
    before = tree(tmp_path)
    assert "outside" in nbgui("sort", path, "--to", ".").err and tree(tmp_path) == before
    before = tree(library := write_collection(tmp_path / "Family.photoslibrary/originals").parent)
    assert "library" in nbgui("sort", path, "--to", library / "sorted").err
    new_project("q.nbproject", library, unlabelled=True, settings=PIXELS)
    label_pictures("q.nbproject", {"0000.JPG": "red", "1000.JPG": "green"})
    result = nbgui("sort", "q.nbproject", "--to", "out", "--how", "move", "--xmp")
    assert "6 pictures are copied instead" in result.err and "6 pictures get no keyword" in result.err
    assert tree(library) == before and tree(tmp_path / "out") == by_class(before)


def test_the_journal_goes_with_its_project_and_an_old_plan_is_refused(path, tmp_path):
    plan = sort_pile(path).plan(tmp_path / "out")
    sort_pile(path).copy_to(tmp_path / "out")
    with pytest.raises(NbguiError, match="sorted again"):
        plan.carry_out()
    save_as(load_project(path), tmp_path / "deeper/q.nbproject")
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + " moved"))
    undo_sort(moved / "deeper/q.nbproject")
    assert not (moved / "out").exists() and tree(tmp_path / "out")


def test_a_file_that_appears_or_changes_after_the_plan_is_not_lost(path, tmp_path):
    plan = sort_pile(path).plan(tmp_path / "out", how="move")
    late = write_jpeg(tmp_path / "out/red/0000.JPG", "blue").read_bytes()
    before = sorted([late, *tree(tmp_path / "pile").values()])
    with pytest.raises(NbguiError, match="Stopped at"):
        plan.carry_out()
    sort_pile(path).plan(tmp_path / "out", how="move").carry_out()
    assert sorted(tree(tmp_path / "out").values()) == before and (tmp_path / "out/red/0000.JPG").read_bytes() == late
    assert len(list((tmp_path / "out/red").glob("0000 (2).*"))) == 5


def test_an_arrays_pictures_are_sorted_again_too(tmp_path):
    new_project(path := tmp_path / "p.nbproject", write_mats(tmp_path / "mats", 3, 1), settings=PIXELS)
    sort_pile(path).copy_to(out := tmp_path / "out")
    before = tree(out)
    label_pictures(path, {"train/0": "blue"})
    assert sort_pile(path).copy_to(out) == {"red": 3, "green": 4, "blue": 5} and len(tree(out)) == 12
    assert not undo_sort(path).left and tree(out) == before


def test_a_journal_from_someone_else_cannot_write_what_it_likes(path, tmp_path):
    step = Step("remove", "", str(tmp_path / "start.desktop"), before=zlib.compress(b"a command"))
    Journal(((step,),)).write(load_project(path).file)
    with pytest.raises(NbguiError, match="journal"):
        undo_sort(path)
    assert not os.path.lexists(step.target) and len(labels(load_project(path))) == 6
