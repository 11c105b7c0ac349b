"""Projects of each format version open whole. Opening may write to a project, so each test has a copy."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from nbgui.core import Settings, keep_changed_labels, load_project, sort_pile, undo_sort
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.core.project.opening import open_project
from nbgui.core.project.runs import load_run
from tests.projects.looking import labels


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "fixtures" / "project-1", tmp_path / "stored")


@pytest.fixture
def released(tmp_path):
    """What commit 6257ba6 wrote."""
    return shutil.copytree(Path(__file__).parent / "fixtures" / "6257ba6", tmp_path / "released")


@pytest.mark.parametrize("name", ["pictures.nbproject", "pack.zip"])
def test_pictures_keep_their_labels_spot_check_settings_and_model(stored, name):
    project = load_project(stored / name)
    assert project.counts() == {"蓝 blue": 7, "green": 4, "red": 6, "lime": 2} and not project.missing
    given = labels(project)
    assert [given[each] for each in ("p0.png", "p3.png", "green0.png")] == ["蓝 blue", "red", "lime"]
    by_name = {project.pictures.name(row): label for row, label in enumerate(project.labels)}
    assert (by_name["p4.png"], by_name["p5.png"]) == (NONE_OF_THESE, UNLABELLED)
    assert by_name.get("red5.png", REMOVED) == REMOVED
    assert [project.pictures.name(row) for row in project.check_rows] == ["p3.png", "p1.png"]
    assert project.settings == Settings(features="pixels", priors="equal", size=8, seed=0) and project.options.seed == 3
    run = load_run(project).run
    assert run.model.classes == project.classes and run.metrics.accuracy == pytest.approx(16 / 18)
    assert [each.train_count for each in tuple(project.record.runs.values())] == [19]
    assert dict(project.record.view) == ({} if name == "pack.zip" else {"tab": "test"})


def test_a_table_keeps_its_settings_and_model(stored):
    project = load_project(stored / "table.nbproject")
    assert project.settings == Settings(variance="unbiased", min_std=0.01)
    assert load_run(project).run.metrics.accuracy == pytest.approx(14 / 15)


@pytest.mark.parametrize("name", ["pile.nbproject", "pack.zip"])
def test_a_pile_with_a_spot_check_sorts_as_it_did(released, name):
    expected, pile = json.loads((released / "sorted.json").read_text()), sort_pile(released / name)
    assert {Path(each["input"]).name: [each["label"], each["source"]] for each in pile.records()} == expected["answers"]
    assert [pile.project.pictures.name(row) for row in pile.project.check_rows] == expected["check"]
    assert (pile.estimate.accuracy, pile.estimate.checked) == (1.0, 6) and not pile.project.warnings


def test_an_older_project_is_copied_once_before_it_is_upgraded(released):
    path = released / "pile.nbproject"
    before, given = path.read_bytes(), labels(open_project(path))
    assert path.read_bytes() == before and not list(released.glob("*.v1*"))
    first, second = load_project(path), load_project(path)
    assert labels(first.labelled([0], UNLABELLED).save()) == labels(load_project(second)) != given
    assert [each.read_bytes() for each in released.glob("*.v1*")] == [before]
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_an_older_project_of_a_zip_forgets_its_cache(released):
    for _ in range(2):
        project = load_project(released / "zipped.nbproject")
        assert labels(project) == {"0020.png": "red", "2021.png": "blue"}
        assert project.sample_count() == 6 and not project.missing and not project.warnings


def test_a_label_that_an_older_project_kept_on_changed_content_awaits_the_user(released):
    project = load_project(released / "edited.nbproject")
    assert labels(project) == {"1030.png": "green"} and "0030.png" in project.warnings[0]
    assert labels(keep_changed_labels(project)) == {"0030.png": "red", "1030.png": "green"}


def test_a_project_of_version_2_keeps_its_work_and_its_journal(tmp_path):
    stored = shutil.copytree(Path(__file__).parent / "fixtures" / "project-2", tmp_path / "stored")
    expected, project = json.loads((stored / "expected.json").read_text()), load_project(stored / "p.nbproject")
    assert labels(project) == expected["labels"] and [Path(each).name for each in project.changed_files] == ["1001.JPG"]
    assert [project.pictures.name(row) for row in project.check_rows] == expected["check"]
    assert (len(project.edits.rejected), len(project.record.offers), project.options.burst_gap) == (1, 3, 2)
    assert project.originals.groups.max() >= 0 and [draw.pool.sum() for draw in project.samples.draws] == [9]
    assert not undo_sort(project).left and not (stored / "out").exists()
    assert sorted(each.name for each in stored.glob("pile/*/*")) == expected["files"]
