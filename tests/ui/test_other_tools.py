"""Collections from other tools, in the window."""

import pytest

from nbgui.core import ReadOptions, Settings, new_project
from nbgui.ui.panels.readings import ReadingsDialog
from tests.readers.making import write
from tests.readers.other_tools import TOOLS
from tests.readers.test_other_tools import survey
from tests.reference_collections import CASES, copy_case


def test_every_reference_collection_opens(shared, start, tmp_path):
    app = start("tennis")
    for name in CASES:
        case = copy_case(shared, name, tmp_path / name)
        flag, value = case.get("flags", ("--seed", 0))
        options, origin = ReadOptions(**{flag[2:].replace("-", "_"): value}), tmp_path / name / case["open"]
        app.session.open(
            f"{'pile:' * (case['how'] != 'train')}{origin}", options, settings=Settings(features="pixels", size=8)
        )
        app.settle()
        project = app.session.project
        assert project.origin.endswith(case["open"]) and name in project.origin
        assert project.counts() == case.get("classes", project.counts()), name
        assert project.is_table or len(project.pictures) == case.get("pictures", 36), name
        assert all(word in app.window.data.notes.text() for word in case.get("says", ()))
        for dialog in app.window.findChildren(ReadingsDialog):
            dialog.reject()


def test_another_source_of_classes_is_offered_with_its_classes_and_then_whole_sites(start, tmp_path):
    app = start(survey(tmp_path / "a", ("Marsh", "Ridge", "Wood")))
    previews = " ".join(label.text() for label in app.dialog.findChildren(type(app.window.data.notes)))
    assert "deer" in previews and "Marsh" in previews
    app.press("The folders at level 2", app.dialog)
    app.press("Open", app.dialog)
    assert app.session.classes == ("deer", "fox")
    app.press("Source of classes…")
    app.press("Test on whole folders: “Marsh”", app.dialog)
    app.press("OK", app.dialog)
    assert app.session.run.dataset.evaluation == "test" and len(app.session.run.dataset.test) == 4


@pytest.mark.parametrize(
    ("tool", "chosen"), [("yolo", "train/labels/0_jpg.rf.ab.txt"), ("cvat", "annotations.xml"), ("labelme", "2.json")]
)
def test_annotations_are_imported_into_a_pile(start, tmp_path, answer_dialogs, tool, chosen):
    folder = write(tmp_path / "data", TOOLS[tool]())
    new_project(path := tmp_path / "p.nbproject", folder, unlabelled=True, settings=Settings(features="pixels", size=8))
    app = start(path)
    answer_dialogs(folder / chosen)
    app.menu("File", "Import labels")
    assert app.session.project.counts() == {"fox": 2, "no": 2, "roe deer": 2}
