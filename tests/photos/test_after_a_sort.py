"""What users do between two sorts: edit sidecars, rename folders, and refill the folder that a move has emptied."""

import pytest

from nbgui.core import ReadOptions, label_pictures, load_project, new_project, relink, sort_pile, undo_sort
from nbgui.core.io.xmp import read_keywords
from tests.photos.making import PIXELS, labelled_project, sidecar, tree, write_dng, write_jpeg
from tests.projects.looking import labels


def sort(path, **options):
    return sort_pile(path).plan(path.with_name("out"), **options).carry_out()


@pytest.mark.parametrize("source", ["folders", "keywords"])
def test_what_is_left_or_arrives_in_an_emptied_folder_gives_no_labels(tmp_path, source):
    pile = tmp_path / "pile"
    for seed in range(4):
        colour = ("red", "green")[seed % 2]
        write_jpeg(pile / colour / f"{seed}.jpg", colour, seed, xmp=sidecar(nested=[f"Colour|{colour}"]))
    options = ReadOptions(labels_from="keywords" if source == "keywords" else None)
    given = labels(new_project(path := tmp_path / "p.nbproject", pile, settings=PIXELS, options=options))
    sort(path, how="move")
    (pile / "sites.csv").write_text("site,height\nnorth,3\nsouth,4\n")
    assert labels(load_project(path)) == given
    for seed, folder in enumerate(("June", "July") if source == "keywords" else ("", "")):
        write_jpeg(pile / folder / f"new{seed}.jpg", "red", 9 + seed, xmp=sidecar(["holiday"] * seed))
        assert labels(project := load_project(path)) == given and len(project.pictures) == 5 + seed
    assert not undo_sort(path).left and labels(load_project(path)) == given


def test_a_photo_whose_old_name_is_taken_stays_together(tmp_path):
    sort(path := labelled_project(tmp_path), how="move")
    write_jpeg(tmp_path / "pile/north/0000.JPG", "blue")
    assert len(undo_sort(path).left) == len(tree(tmp_path / "out/red")) == 5
    assert len(list(tmp_path.glob("pile/north/0000*"))) == 1 and len(labels(load_project(path))) == 6


def test_a_jpeg_exported_beside_a_labelled_raw_file_is_its_companion(tmp_path):
    path, pile = labelled_project(tmp_path), tmp_path / "pile"
    label_pictures(path, {write_dng(pile / "a.dng"): "blue"})
    write_jpeg(pile / "a.jpg", "red", 9)
    assert sort(path, how="move", xmp=True).counts.total() == 7
    assert sorted(files := tree(tmp_path / "out/blue")) == ["a.dng", "a.jpg", "a.xmp"]
    assert read_keywords(files["a.xmp"]) == [("nbgui", "blue")]


def test_a_move_keeps_the_events(tmp_path):
    photos = [write_jpeg(tmp_path / "pile" / "ab"[n // 4] / f"{n}.jpg", "red", n, n % 4) for n in range(8)]
    new_project(path := tmp_path / "p.nbproject", tmp_path / "pile", unlabelled=True, settings=PIXELS)
    label_pictures(path, {photo: "xy"[number % 2] for number, photo in enumerate(photos)})
    sort(path, how="move")
    assert load_project(path).originals.groups.tolist() == [0] * 4 + [4] * 4


def test_a_linked_sidecar_that_is_edited_in_place_stays_up_to_date(tmp_path):
    sort(path := labelled_project(tmp_path), how="link")
    for name in ("0000", "0002"):
        (tmp_path / f"pile/north/{name}.NEF.xmp").write_bytes(sidecar([f"edited {name}"]))
    label_pictures(path, {"0000.JPG": "green"})
    assert not sort(path, how="link", xmp=True).left
    assert sorted(tree(tmp_path / "out").values()) == sorted(tree(tmp_path / "pile").values())


@pytest.mark.parametrize("how", ["copy", "move"])
def test_a_sidecar_made_in_the_destination_stays_with_its_photo(tmp_path, how):
    sort(path := labelled_project(tmp_path))
    (own := tmp_path / "out/red/0001.JPG.xmp").write_bytes(edits := sidecar(["from darktable"]))
    assert len(sort(path, how=how, xmp=True).left) == 1
    assert own.read_bytes() == edits and sorted(each.name for each in own.parent.glob("0001*")) == [
        "0001.JPG",
        own.name,
    ]


@pytest.mark.parametrize("how", ["copy", "move"])
def test_undoing_follows_a_renamed_folder(tmp_path, how):
    path, pile, out = labelled_project(tmp_path), tmp_path / "pile", tmp_path / "out"
    before = sorted(tree(pile).values())
    sort(path, how=how, xmp=True)
    if how == "copy":
        (pile / "north").rename(pile / "2024")
    else:
        out = out.rename(tmp_path / "album")
        label_pictures(relink(path, out), {"0001.JPG": "green"})
        assert "only a move" in sort_pile(path).plan(out).notes[0]
    assert not undo_sort(path).left and sorted(tree(pile).values()) == before and not tree(out)
