import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbgui.core import ReadOptions, load_dataset, train
from nbgui.core.project import persistent_map
from nbgui.core.project.classes import EditedLabels
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.core.project.opening import PILE, open_project
from nbgui.core.project.originals import sample_key
from nbgui.core.project.persistent_map import ABSENT, PersistentMap
from nbgui.core.project.picture_files import prepare_addition
from nbgui.core.project.runs import Trained, renamed, with_run
from tests.pictures import write_folders, write_mats, write_picture, write_pictures
from tests.projects.looking import labels, names, training_counts


def with_classes(project, *classes):
    for name in classes:
        project = project.edited(project.edits.with_class(name)[0])
    return project


@given(st.lists(st.dictionaries(st.sampled_from("abcdefgh"), st.sampled_from([1, 2, None, ABSENT]))))
def test_a_persistent_map_acts_as_a_dictionary_and_knows_its_changes(monkeypatch, steps):
    monkeypatch.setattr(persistent_map, "_RECENT_CHANGES", 3)
    states, plain = [PersistentMap()], {}
    for step in steps:
        states.append(states[-1].updated(step))
        plain = {key: value for key, value in (plain | step).items() if value is not ABSENT}
        assert dict(states[-1]) == plain
        assert all(earlier.updated(states[-1].changes_since(earlier)) == plain for earlier in states)


def test_merges_chain_and_carry_moved_pictures_and_the_test_set(mats):
    project = open_project(mats)
    edits = project.edits.placing([sample_key(project.dataset.train.source, 59)], "red")
    edits, key = edits.merging(["red"], "green").with_class("both")
    project = project.edited(edits.merging(["green"], key))
    assert training_counts(project) == {"blue": 19, "both": 41}
    assert project.dataset.test.labels.tolist() == [1] * 10 + [0] * 5
    assert project.samples.edited.class_name("red") == "both"


def test_a_class_without_pictures_is_left_out_of_the_model(mats):
    run = train(open_project(mats).labelled(range(20), REMOVED).dataset)
    assert run.model.classes == ("green", "blue") and run.metrics.total == 10


def test_an_edit_never_lands_on_another_array_of_the_same_name(mats):
    open_project(mats).labelled([25], REMOVED).save()
    assert training_counts(open_project(mats))["green"] == 19
    write_mats(mats, train=30)
    assert set(training_counts(open_project(mats)).values()) == {30}


def test_an_earlier_model_never_has_two_classes_of_one_name(mats):
    before = open_project(mats)
    after = before.edited(before.edits.merging(["red"], None).renamed("green", "red"))
    assert renamed(Trained(train(before.dataset), before, before.settings), after).model.classes == (
        "red (before)",
        "red",
        "blue",
    )


def test_adding_a_picture_that_is_there_already_finds_it(photos, tmp_path):
    project, new = open_project(photos), write_picture(tmp_path / "new.png", "red", 50)
    project, keys = prepare_addition(project, [photos / "red" / "red0.png", new, new]).into(project)
    assert keys[0] == "red/red0.png" and len(keys) == 2 and len(project.pictures) == 13
    project.edited(project.placing(dict.fromkeys(keys, "blue"))).save()
    assert training_counts(open_project(photos)) == {"blue": 6, "green": 4, "red": 3}


def test_labels_given_one_by_one_are_those_worked_out_afresh_and_those_read_back(pile):
    start = with_classes(open_project(pile), "a", "b").save()

    @given(st.lists(st.tuples(st.sets(st.integers(0, 7)), st.integers(REMOVED, 1)), max_size=5))
    def check(steps):
        project = open_project(pile)
        expected = project.labels.copy()
        for rows, label in steps:
            project, expected[list(rows)] = project.labelled(rows, label).save(), label
        for found in (
            project.labels,
            EditedLabels.of(project.originals, project.edits).labels,
            open_project(pile).labels,
        ):
            assert found.tolist() == expected.tolist()

    check()
    assert start.is_pile and start.labelled([0], 1).pictures is start.pictures


def test_removing_a_class_of_a_pile_returns_its_pictures_to_the_pile(pile):
    project = with_classes(open_project(pile), "a", "b").labelled([0], 0).labelled([1], 1).labelled([2], NONE_OF_THESE)
    project = project.edited(project.edits.merging(project.samples.edited.keys_of(0, project.edits), None))
    assert project.labels[:4].tolist() == [UNLABELLED, 0, NONE_OF_THESE, UNLABELLED]


def test_each_draw_of_the_spot_check_keeps_its_pool_when_pictures_come_and_move(pile):
    project = with_classes(open_project(pile), "a", "b").labelled([0], 0).with_check([5, 2]).labelled([5, 1], 0)
    project.with_check([7]).labelled([3], 1).save()
    write_picture(pile / "more.png", "green")
    (pile / "p4.png").rename(pile / "renamed.png")
    draws = [(each.rows.tolist(), np.flatnonzero(each.pool).tolist()) for each in open_project(pile).samples.draws]
    assert draws == [([5, 2], [1, 2, 3, 4, 5, 6, 7]), ([7], [2, 3, 4, 6, 7])]


def test_a_pile_is_the_same_however_it_is_opened_and_whatever_is_sorted_inside_it(pile):
    with_classes(open_project(pile), "a").labelled([0], 0).save()
    write_folders(pile, 1)
    for project in map(open_project, (pile, f"{PILE}{pile}")):
        assert project.is_pile and project.classes == ("a",) and len(project.pictures) == 11


def test_the_sample_without_its_labels_is_a_project_of_its_own(mats):
    project = with_classes(open_project(f"{PILE}{mats}"), "a").labelled([70], 0).save()
    assert project.is_pile and np.bincount(open_project(f"{PILE}{mats}").labels + 1).tolist() == [74, 1]
    assert open_project(mats).classes == ("red", "green", "blue")


def test_the_split_is_that_of_the_folder_and_is_never_redrawn(tmp_path):
    folder = write_folders(tmp_path / "photos", 20)
    first = open_project(folder).save().dataset
    assert names(first.test) == names(load_dataset(folder).test) and len(first.test) == 12
    write_pictures(folder / "blue", "blue", 7, first=100)
    again = open_project(folder).dataset
    assert names(again.test) >= names(first.test) and names(again.train) >= names(first.train)
    assert (len(again.train), len(again.test)) == (54, 13)


def test_a_class_folder_added_or_renamed_later_is_tested_on_pictures_never_trained_on(tmp_path):
    folder = write_folders(tmp_path / "photos", 25, ["red", "blue"])
    first = open_project(folder)
    first = first.edited(first.edits.renamed("red", "cherry")).labelled([0], 1).save()
    (folder / "red").rename(folder / "warm")
    write_pictures(folder / "green", "green", 10)
    later = open_project(folder)
    assert later.classes == ("blue", "cherry", "green") and labels(later).items() >= labels(first).items()
    assert np.bincount(later.dataset.test.labels).min() >= 2
    assert not names(later.dataset.test) & names(first.dataset.train)


def test_a_class_that_the_user_adds_is_tested_and_a_correction_is_learnt_from(tmp_path):
    project = open_project(write_folders(tmp_path / "photos", 25, ["red", "blue"]))
    before, project = project.dataset, with_classes(project, "green")
    for colour, label in (("green", 2), ("red", 1)):
        paths = write_pictures(tmp_path / "more", colour, 10, first=100)
        project, keys = prepare_addition(project, paths).into(project)
        project = project.edited(
            project.placing(dict.fromkeys(keys, project.samples.edited.place_of(label)))
        ).with_split()
    assert np.bincount(project.dataset.test.labels).tolist() == [5, 5, 2]
    assert names(project.dataset.train) >= names(before.train)


def test_a_corrected_test_picture_is_learnt_from_and_never_scored(mats):
    dataset = open_project(mats).labelled([61], 1).dataset
    assert (len(dataset.test), dataset.taken_from_test, dataset.train.guessed.sum()) == (14, 1, 1)


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("age,smokes,ill\n31,no,no\n52,yes,yes\n47,no,yes\n")
    return path


def test_a_renamed_class_does_not_rename_another_columns(people):
    project = open_project(people)
    with_run(project.edited(project.edits.renamed("no", "healthy")), train(project.dataset)).save()
    same, other = (open_project(people, ReadOptions(class_column=name)) for name in ("ill", "smokes"))
    assert (same.classes, len(same.runs)) == (("healthy", "yes"), 1)
    assert (other.classes, other.runs) == (("no", "yes"), ())


def test_options_that_no_longer_fit_are_reported_and_kept_for_when_they_do(people):
    project, text = open_project(people, ReadOptions(class_column="smokes")), people.read_text()
    project.edited(project.edits.renamed("no", "never")).save()
    people.write_text(text.replace("smokes", "drinks"))
    changed = open_project(people).save()
    assert changed.classes == ("no", "yes") and "now “ill”, and no longer “smokes”" in changed.warnings[-1]
    people.write_text(text)
    assert open_project(people).classes == ("never", "yes")


def test_the_class_column_stays_when_only_another_column_has_gone(people):
    open_project(people, ReadOptions(class_column="smokes", columns=(("age", "category"),))).save()
    people.write_text(people.read_text().replace("age", "years"))
    project = open_project(people)
    assert project.dataset.class_column == "smokes" and "no longer be read as you chose" in project.warnings[0]


def test_a_new_last_column_does_not_become_the_class_without_a_word(people):
    open_project(people).save()
    people.write_text("age,smokes,ill,town\n31,no,no,a\n52,yes,yes,b\n47,no,yes,a\n")
    assert "no longer “ill”" in open_project(people).warnings[0]
