import pytest
from PIL import Image

from nbgui.core import load_dataset, train
from nbgui.core.base.settings import Settings
from nbgui.core.explain.explanation import Query, explain
from nbgui.core.export import evidence_png
from nbgui.core.export.evidence_png import write_evidence_png
from tests.pictures import write_mats


def draw(folder, names):
    dataset = load_dataset(write_mats(folder, 4, 2, names))
    explanation = explain(train(dataset, Settings()).model, Query(dataset.test.source, 0))
    warnings = write_evidence_png(explanation, folder / "why.png")
    with Image.open(folder / "why.png") as image:
        return image.tobytes(), warnings


@pytest.mark.skipif(not evidence_png.font_for("猫", 16)[1], reason="no Chinese font is installed")
def test_chinese_names_are_drawn_as_themselves_and_not_as_boxes(tmp_path):
    first, second = draw(tmp_path / "a", ("猫", "狗", "鸟")), draw(tmp_path / "b", ("车", "船", "马"))
    assert first[0] != second[0] and first[1] == second[1] == []


def test_a_name_that_no_font_can_draw_brings_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(evidence_png, "_SYSTEM_FONTS", ())
    _, (warning,) = draw(tmp_path, ("猫", "dog", "bird"))
    assert "猫" in warning and "dog" not in warning
