"""The project file: crashes, several writers, damage, other people's files, and earlier versions."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbgui.core import NbguiError, Settings, export_pack, label_pictures, load_project, new_project, train
from nbgui.core.project.edits_file import edits_path
from nbgui.core.project.label_files import Judgements, with_labels
from nbgui.core.project.opening import TAUGHT, open_project
from nbgui.core.project.record import Changes, Record
from nbgui.core.project.runs import RUN_BLOB, Trained, load_run, save_run, with_run
from nbgui.core.project.saving import refreshed, save_as, with_work_of
from tests.pictures import write_folders, write_picture
from tests.projects.looking import labels, names

LABELLER = """
import random, sys
from nbgui.core.project.api import load_project
project, choices = load_project(sys.argv[1]), random.Random(int(sys.argv[2]))
while True:
    row, label = choices.randrange(12), choices.randrange(3)
    print(row, label, end=" ", flush=True)
    project = project.labelled([row], label).save()
    print("saved", flush=True)
"""


def run_sql(path, statement, *parameters):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, parameters).fetchall()


def test_every_acknowledged_label_outlives_a_kill(photos):
    path, moments = new_project("p.nbproject", photos).path, random.Random(0)
    for seed in range(4):
        expected = load_project(path).labels.tolist()
        with subprocess.Popen([sys.executable, "-c", LABELLER, path, str(seed)], stdout=subprocess.PIPE) as process:
            lines = [process.stdout.readline() for _ in range(moments.randrange(3, 30))]
            time.sleep(moments.random() / 100)
            process.kill()
            lines += process.stdout.readlines()
        found = load_project(path).labels.tolist()
        for row, label, *saved in (line.split() for line in lines if len(line.split()) > 1):
            if saved or found[int(row)] == int(label):  # The last may or may not have reached the disk.
                expected[int(row)] = int(label)
        assert found == expected and lines[2].strip().endswith(b"saved")
        assert run_sql(path, "PRAGMA integrity_check") == [("ok",)]


def test_two_writers_keep_each_others_changes_and_learn_of_them(photos):
    one, other = open_project(photos), open_project(photos)
    one = one.labelled([0], 1).save()
    other = with_run(other.labelled([1], 2), train(other.dataset)).save()
    one, outdated = refreshed(one.labelled([2], 1))
    assert one.labels[:4].tolist() == [1, 2, 1, 0] and len(one.runs) == 1 and not outdated
    one.save()
    assert refreshed(other)[0].labels.tolist() == open_project(photos).labels.tolist() == one.labels.tolist()
    write_picture(photos / "red" / "new.png", "red", 50)
    open_project(photos).save()
    assert refreshed(other)[1]


def test_a_class_that_two_writers_add_is_one_class(pile):
    one, other = new_project("p.nbproject", pile), load_project("p.nbproject")
    for row, project in enumerate((one, other)):
        project.edited(project.edits.with_class("cat")[0]).labelled([row], 0).save()
    project = load_project("p.nbproject")
    assert project.counts() == {"cat": 2} and len(project.samples.edited.keys_of(0, project.edits)) == 2


def test_the_record_comes_back_as_it_was_saved(photos):
    project = new_project("p.nbproject", photos, settings=Settings("hog", size=32))
    project = project.edited(project.edits.renamed("red", "'); DROP TABLE entries; \udce9"))
    project = project.changed(Changes(view={"tab": [1]}))
    project = with_run(project, train(project.dataset)).with_check([3]).labelled([3], 1).save()
    assert Record().changed(project.file.read()[0]) == project.record


def test_a_damaged_file_is_refused_and_left_as_it_is(photos):
    path = new_project("p.nbproject", photos).path
    whole = path.read_bytes()

    @given(st.integers(0, len(whole) - 4096))
    def check(length):
        path.write_bytes(whole[:length])
        with pytest.raises(NbguiError, match="damaged"):
            load_project(path)
        assert path.read_bytes() == whole[:length]

    check()


def test_a_value_of_the_wrong_form_is_refused_or_harmless(photos):
    path = new_project("p.nbproject", photos).labelled([0], 1).with_check([1]).save().path
    whole, entries = (
        path.read_bytes(),
        run_sql(path, "SELECT kind, min(key) FROM entries GROUP BY kind, iif(kind = 'project', key, '')"),
    )
    for kind, key in entries:
        for value in ("null", "-7", '"x"', "[[]]", '{"a": 1}', "{", '[{"path": 3}]'):
            path.write_bytes(whole)
            run_sql(path, "UPDATE entries SET value = ? WHERE kind = ? AND key = ?", value, kind, key)
            try:
                assert len(load_project(path).pictures) == 12
            except NbguiError as error:
                assert "damaged" in str(error)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "newer"),
        ("CREATE TRIGGER wipe AFTER INSERT ON entries BEGIN DELETE FROM entries; END", "not an nbgui project"),
    ],
)
def test_a_newer_file_and_one_with_its_own_code_are_refused_and_left_alone(photos, statement, message):
    path = new_project("p.nbproject", photos).path
    run_sql(path, statement)
    before = path.read_bytes()
    with pytest.raises(NbguiError, match=message):
        label_pictures(path, {"red0.png": "blue"})
    assert path.read_bytes() == before


def test_a_damaged_automatic_project_is_set_aside(photos):
    path = open_project(photos).save().file.path
    path.write_bytes(b"damaged" * 100)
    assert "could not be read" in open_project(photos).save().warnings[0]
    assert next(path.parent.glob("*.damaged-*")).read_bytes() == b"damaged" * 100


def write_version_1(origin, held_out=(), **edits):
    blank = {"names": {}, "merged": {}, "placed": {}, "added": [], "kept": []}
    stored = {"key": origin, "options": {}, "edits": blank | edits, "held_out": held_out, "runs": []}
    (path := edits_path(origin)).parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"format_version": 1, **stored}))
    return path


def test_version_1_edits_of_a_folder_migrate_once_and_their_file_stays(tmp_path):
    folder, added = write_folders(tmp_path / "photos", 20), str(write_picture(tmp_path / "x.png", "red", 90))
    held = [f"{colour}/{colour}{number}.png" for colour in ("red", "green", "blue") for number in range(3)]
    placed = {"red/red0.png": "blue", "red/red9.png": None, added: "new:1"}
    path = write_version_1(
        str(folder.resolve()), held, names={"new:1": "odd"}, placed=placed, added=[added], kept=held[4:5]
    )
    before, project = path.read_bytes(), open_project(folder).save()
    assert project.counts() == {"blue": 21, "green": 20, "red": 18, "odd": 1} and list(project.edits.kept) == held[4:5]
    assert names(project.dataset.test) == {Path(each).name for each in held[1:]}
    project.labelled([5], 1).save()
    assert open_project(folder).counts()["green"] == 21 and path.read_bytes() == before


def test_a_taught_data_set_of_version_1_migrates_and_a_damaged_one_is_reported(tmp_path):
    added = str(write_picture(tmp_path / "x.png", "red"))
    path = write_version_1(f"{TAUGHT}Mine", names={"new:1": "a"}, placed={added: "new:1"}, added=[added])
    assert labels(open_project(f"{TAUGHT}Mine")) == {"x.png": "a"}
    path.write_text("{")
    assert "could not be read" in open_project(f"{TAUGHT}Mine").warnings[0]


@pytest.mark.parametrize("data", ["photos", "mats", "iris"])
def test_the_saved_run_comes_back_until_the_samples_change(request, data):
    project = new_project("p.nbproject", data if data == "iris" else request.getfixturevalue(data))
    run = train(project.dataset)
    save_run(Trained(run, project, Settings()))
    project = project.edited(project.edits.renamed(project.samples.edited.keys[0], "first")).save()
    back = load_run(load_project(project.path)).run
    assert back.model.classes == ("first", *run.model.classes[1:]) == back.dataset.classes
    assert (back.predictions.probabilities == run.predictions.probabilities).all()
    assert (back.metrics.accuracy, back.metrics.interval) == (run.metrics.accuracy, run.metrics.interval)
    assert (
        load_run(project.edited(project.edits.merging(project.samples.edited.keys_of(2, project.edits), None))) is None
    )
    project.file.write_blobs({RUN_BLOB: project.file.read_blob(RUN_BLOB)[:-50]})
    assert load_run(project) is None


def test_the_saved_run_is_not_used_for_a_picture_or_a_table_that_has_changed(photos, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n1,a\n2,a\n8,b\n9,b\n")
    for data in (photos, table):
        project = new_project(f"{data.stem}.nbproject", data)
        save_run(Trained(train(project.dataset), project, Settings()))
    table.write_text("x,y\n1,a\n9,a\n8,b\n9,b\n")
    write_picture(photos / "red" / "red0.png", "red", 44)
    assert load_run(load_project("photos.nbproject")) is load_run(load_project("t.nbproject")) is None


CRASHER = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM entries;")
database.execute("INSERT INTO blobs VALUES ('x', zeroblob(9e5))")
os._exit(1)
"""


@pytest.mark.parametrize("deleted", [True, False])
def test_a_crashed_projects_journal_does_not_reach_a_new_project_of_its_name(photos, pile, deleted):
    path = new_project("p.nbproject", photos).path
    subprocess.run([sys.executable, "-c", CRASHER, path], check=False)
    assert Path("p.nbproject-journal").stat().st_size
    if deleted:
        path.unlink()
    new_project(path, pile) if deleted else save_as(open_project(pile), path)
    assert run_sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert load_project(path).sample_count() == 8


def test_a_project_that_was_saved_over_takes_no_labels_meant_for_the_old_one(pile, tmp_path):
    other = write_picture(tmp_path / "other" / "p0.png", "green").parent
    old = label_pictures(new_project("p.nbproject", pile), {"p1.png": "cold"})[0]
    save_as(open_project(other), old.path)
    for use in (old.labelled([0], 0).save, lambda: load_project(old), lambda: old.file.write_blobs({RUN_BLOB: b""})):
        with pytest.raises(NbguiError, match="Another project has been saved"):
            use()
    assert labels(load_project("p.nbproject")) == {}
    assert labels(load_project(save_as(old, Path("rescued.nbproject")).path)) == {"p1.png": "cold"}


def test_saving_needs_no_serialize(pile, monkeypatch):
    class Older(sqlite3.Connection):
        serialize = None

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Older))
    export_pack(new_project("p.nbproject", pile), "pack.zip")
    assert load_project("pack.zip").sample_count() == 8


def test_unsaved_labels_stay_on_their_content_when_the_project_is_read_again(pile):
    first = open_project(pile)
    first = first.edited(with_labels(first, Judgements({"p0.png": "cold", "p4.png": "warm"})))
    (pile / "p0.png").rename(pile / "moved.png")
    (pile / "p4.png").rename(pile / "p0.png")
    again = with_work_of(open_project(pile, unsaved=[first]), first)
    assert labels(again) == {"moved.png": "cold", "p0.png": "warm"}


def test_a_table_that_cuts_across_class_folders_leaves_the_first_releases_edits_as_they_were(tmp_path):
    folder = write_folders(tmp_path.resolve() / "data", 4, ["red", "blue"])
    rows = (f"{file.relative_to(folder)},{int(file.stem[-1]) % 2}" for file in folder.rglob("*.png"))
    (folder / "labels.csv").write_text("\n".join(["file,label", *rows]))
    assert open_project(folder).classes == ("0", "1")
    edits = {"names": {"red": "warm"}, "merged": {}, "placed": {"blue/blue0.png": "red"}, "added": [], "kept": []}
    edits_path(str(folder)).parent.mkdir()
    edits_path(str(folder)).write_text(json.dumps({"options": {}, "edits": edits, "held_out": [], "runs": []}))
    for _ in range(2):
        assert open_project(folder).save().counts() == {"blue": 3, "warm": 5}
