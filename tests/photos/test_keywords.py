"""Writing classes into sidecars, and reading keywords as labels."""

import shutil
import subprocess

import pytest
from PIL import Image

from nbgui.core import NbguiError, ReadOptions, label_pictures, load_dataset, load_project, new_project, sort_pile
from nbgui.core.io.keywords import keywords_of
from nbgui.core.io.xmp import ClassKeyword, read_keywords, with_keyword
from tests.photos.making import PIXELS, labelled_project, sidecar, tree, write_collection, write_jpeg
from tests.projects.looking import labels

KEYWORDS = ReadOptions(labels_from="keywords")
ENTITIES = b'<!DOCTYPE x [<!ENTITY e SYSTEM "secret.txt">]>' + sidecar(["&e;"]).split(b"?>", 1)[1]


def test_a_sidecar_keeps_all_else_and_only_nbguis_keyword_is_replaced():
    packet = first = sidecar(["deer", "1952 (guess)", "Oslo"], ["Places|Oslo"], ["Places/Oslo"])
    own = [("Places", "Oslo"), ("deer",), ("1952 (guess)",)]
    for name, is_guess in (("fox", True), ("deer", False), ("<a|b/c> & 猫", False), ("fox", False)):
        packet = with_keyword(packet, keyword := ClassKeyword(name, is_guess), [])
        assert sorted(read_keywords(packet)) == sorted([*own, keyword.keyword])
        assert with_keyword(packet, keyword, []) is packet
    assert all(part in packet for part in (b"<!-- a remark -->", b'"a&#10;b"', b'xpacket end="w"', b'Rating="4"'))
    assert read_keywords(with_keyword(packet, None, [])) == read_keywords(first) == own


def test_the_earlier_keyword_also_leaves_a_sidecar_that_darktable_made_from_nbguis(tmp_path):
    path, pile = labelled_project(tmp_path), tmp_path / "pile/north"
    (pile / "0000.NEF.xmp").unlink()
    sort_pile(path).plan(xmp=True).carry_out()
    (pile / "0000.NEF.xmp").write_bytes(sidecar(["nbgui", "red", "sunny"], ["nbgui|red", "red", "sunny"]))
    label_pictures(path, {"0000.JPG": "green"})
    sort_pile(path).plan(xmp=True).carry_out()
    assert {*keywords_of(pile / "0000.JPG", [*pile.glob("0000*")])} == {("sunny",), ("nbgui", "green")}


@pytest.mark.parametrize("packet", [ENTITIES, b"", b"<a/>", sidecar(["x"])[:200]])
def test_unsound_sidecars_are_refused_and_left_alone(tmp_path, packet):
    path = labelled_project(tmp_path)
    (bad := tmp_path / "pile/north/0000.NEF.xmp").write_bytes(packet)
    plan = sort_pile(path).plan(xmp=True).carry_out()
    assert bad.read_bytes() == packet and "1 picture gets no keyword" in plan.notes[0] and "0000.JPG" in plan.notes[0]
    assert "0000.JPG" in " ".join(
        load_dataset(tmp_path / "pile", ReadOptions(labels_from="keywords", class_column="nbgui")).notes
    )


def test_labels_come_back_from_sidecars_and_guesses_never_do(nbgui, tmp_path):
    before = tree(pile := write_collection(tmp_path / "pile", 4))
    new_project("p.nbproject", pile, unlabelled=True, settings=PIXELS)
    label_pictures("p.nbproject", given := {"0000.JPG": "red", "1001.JPG": "green"})
    assert {each["action"] for each in nbgui("sort", "p.nbproject", "--xmp", "--dry-run", "--json").json["files"]} == {
        "write"
    }
    assert tree(pile) == before
    nbgui("sort", "p.nbproject", "--xmp")
    after = tree(pile)
    assert {name for name in after if after[name] != before.get(name)} == {
        name for name in after if name.endswith(".xmp")
    }
    assert read_keywords(after["south/0001.JPG.xmp"]) == [("nbgui guesses", "red (guess)")]
    assert {each["action"] for each in nbgui("sort", "p.nbproject", "--xmp", "--json").json["files"]} == {"keep"}

    refused = nbgui("new", "q.nbproject", pile, "--labels-from", "keywords")
    assert refused.status == 2 and "--class-column nbgui" in refused.err
    (pile / "south/1003.JPG.xmp").write_bytes(
        sidecar(["nbgui guesses", "green (guess)"])
    )  # As a flattening program does.
    nbgui("new", "q.nbproject", pile, "--labels-from", "keywords", "--class-column", "NBGUI")
    assert labels(load_project("q.nbproject")) == given
    assert "changed since" in nbgui("sort", "p.nbproject", "--undo").err
    assert tree(pile).keys() - before.keys() == {"south/1003.JPG.xmp"} and before.items() <= tree(pile).items()


def test_keywords_are_read_from_files_and_a_new_sidecar_hides_none(tmp_path):
    (windows := Image.Exif())[40094] = "猫;trip\0".encode("utf-16-le")
    folder = tmp_path / "pile"
    write_jpeg(folder / "a.jpg", "red", xmp=sidecar(["Deer", "trip"]))
    write_jpeg(folder / "b.jpg", "green", exif=windows)
    write_jpeg(folder / "c.jpg", "blue", xmp=sidecar(["outdated"]))
    (folder / "c.xmp").write_bytes(sidecar(["deer", "trip"], ["darktable|format|jpg"]))
    write_jpeg(folder / "d.jpg", "blue", 1, xmp=sidecar(["deer", "猫", "trip"]))
    with pytest.raises(NbguiError, match="have keywords") as refusal:
        load_dataset(folder)
    assert refusal.value.remedies[0].values == ("keywords",)
    project = new_project(path := tmp_path / "p.nbproject", folder, options=KEYWORDS, settings=PIXELS)
    assert labels(project) == (given := {"a.jpg": "Deer", "b.jpg": "猫", "c.jpg": "Deer"})
    assert "left unlabelled: “d.jpg”" in " ".join(project.dataset.notes)
    sort_pile(path).plan(xmp=True).carry_out()
    assert {*keywords_of(folder / "a.jpg", [folder / "a.jpg.xmp"])} == {("Deer",), ("trip",), ("nbgui", "Deer")}
    assert labels(load_project(path)) == given and not load_project(path).warnings


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
def test_exiftool_and_nbgui_read_each_other(tmp_path):
    def exiftool(*arguments):
        return subprocess.run(["exiftool", "-s3", *arguments], capture_output=True, text=True, check=True).stdout

    path, photo = labelled_project(tmp_path), tmp_path / "pile/south/0001.JPG"
    sort_pile(path).plan(xmp=True).carry_out()
    assert exiftool("-validate", "-Subject", "-HierarchicalSubject", f"{photo}.xmp").split("\n")[:3] == [
        "OK",
        "red",
        "nbgui|red",
    ]
    exiftool("-IPTC:Keywords=fox", "-IPTC:Keywords=night", photo)
    assert keywords_of(photo, []) == [("fox",), ("night",)]
