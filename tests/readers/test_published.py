"""Each example of a published layout in the reference data gives its right result on the command line."""

import json
import re

import pytest

from nbgui.cli import main
from nbgui.core import load_model
from tests.readers.making import published_cases

CASES = published_cases()


@pytest.mark.parametrize("name", CASES)
def test_a_published_layout(shared, tmp_path, capsys, name):
    case, folder, model = CASES[name], shared / "inputs/published" / name, str(tmp_path / "a.nbmodel")
    status = main(["train", str(folder / case["open"]), "--json", "--out", model, *case.get("flags", ())])
    out, err = capsys.readouterr()
    if "refused" in case:
        assert status and re.search(case["refused"], err)
        return
    assert not status, err
    run = json.loads(out)
    said = json.dumps([run["notes"], run["skipped"]], ensure_ascii=False)
    held = 0 if run["evaluation"] == "cross-validation" else run["test_count"]
    found = {"classes": sorted(run["classes"]), "count": run["train_count"] + held, "test_count": run["test_count"]}
    assert all(found[key] == case[key] for key in found.keys() & case.keys()), found
    assert "test_count" not in case or run["evaluation"] == "test"
    assert run["accuracy"] >= case.get("accuracy", 0)
    assert re.search(case.get("says", ""), said)
    assert load_model(model).input_frame or re.search(case.get("pictures_or_says", ""), said)
    if probes := case.get("probes"):
        assert not main(["predict", model, *(str(folder / probe) for probe in probes), "--json"])
        answers = [(answer["label"], answer["unfamiliar"]) for answer in json.loads(capsys.readouterr().out)]
        assert answers == [(label, False) for label in probes.values()]
