"""Filters on a pile, and its counts by folder."""

import csv
from datetime import date, datetime

import numpy as np
from PIL import Image

from nbgui.core import Settings, label_pictures, load_project, new_project, sort_pile
from nbgui.core.pile.filters import AnswerFilter, FileFilter
from nbgui.core.pile.worklist import NO_ROWS
from nbgui.core.project.provenance import Provenance
from nbgui.core.strategies import SemiSupervised
from tests.pictures import picture

FILES = {
    "north/gate/IMG [1].jpg": ("red", datetime(2024, 5, 3, 23, 59, 57)),
    "north/gate/IMG_2.jpg": ("red", datetime(2024, 5, 3, 23, 59, 59)),
    "north/yard/IMG_3.jpg": ("green", datetime(2024, 5, 4, 0, 0, 0)),
    "north 2/Été.jpg": ("green", datetime(2024, 6, 1, 8, 0, 0)),
}


def survey(tmp_path):
    for seed, (name, (colour, taken)) in enumerate(FILES.items()):
        (path := tmp_path / "=survey" / name).parent.mkdir(parents=True, exist_ok=True)
        (exif := Image.Exif()).get_ifd(34665)[36867] = f"{taken:%Y:%m:%d %H:%M:%S}"
        Image.fromarray(picture(colour, seed)).save(path, exif=exif)
    new_project(
        path := tmp_path / "p.nbproject", tmp_path / "=survey", unlabelled=True, settings=Settings(features="pixels")
    )
    label_pictures(path, {"IMG_2.jpg": "red", "IMG_3.jpg": "green"})
    return path


def test_files_are_filtered_by_name_folder_and_the_cameras_day(tmp_path):
    provenance = Provenance.of(project := load_project(survey(tmp_path)))

    def names(**conditions):
        mask = FileFilter(**conditions).passing(project, provenance, NO_ROWS)
        return {project.pictures.name(row) for row in np.flatnonzero(mask)}

    assert provenance.tree() == ["=survey/north", "=survey/north/gate", "=survey/north/yard", "=survey/north 2"]
    assert names(folder="=survey/north") == names(name="img") == {"IMG [1].jpg", "IMG_2.jpg", "IMG_3.jpg"}
    assert names(name="[1]") == {"IMG [1].jpg"} and names(name="ÉT*G") == {"Été.jpg"}
    assert names(since=date(2024, 5, 4), until=date(2024, 5, 4)) == {"IMG_3.jpg"}
    assert provenance.span == (date(2024, 5, 3), date(2024, 6, 1))


def test_no_filter_gives_away_the_guess_for_a_picture_of_the_spot_check(tmp_path):
    project = load_project(survey(tmp_path))
    predictions = SemiSupervised().pile_predictions(project, project.settings)
    hidden = np.flatnonzero(predictions.by_model)
    for condition in (AnswerFilter(0), AnswerFilter(source="model"), AnswerFilter(confidence=(0, 2))):
        assert condition.passing(project.labels, predictions, NO_ROWS)[hidden].any()
        assert not condition.passing(project.labels, predictions, hidden)[hidden].any()


def test_counts_take_a_burst_once_and_stay_the_same_after_a_move(command, tmp_path):
    path = survey(tmp_path)
    command("sort", path, "--counts", tmp_path / "before.csv", "--to", tmp_path / "sorted", "--how", "move", "--json")
    sort_pile(path).write_counts(tmp_path / "after.csv")
    before, after = ((tmp_path / f"{name}.csv").read_text("utf-8-sig") for name in ("before", "after"))
    assert before == after
    assert [*csv.reader(before.splitlines())] == [
        ["folder", "label", "pictures", "user", "model", "events"],
        ["'=survey/north 2", "green", "1", "0", "1", "1"],
        ["'=survey/north/gate", "red", "2", "1", "1", "1"],
        ["'=survey/north/yard", "green", "1", "1", "0", "1"],
    ]
