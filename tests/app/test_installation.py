"""The self-test, the error log, and what differs in the packaged program."""

import os
import subprocess
import sys

import pytest

from nbgui import __version__
from nbgui.cli import selftest_commands
from nbgui.core import self_test
from nbgui.core.base import installation
from nbgui.core.base.installation import extra_needed, log_error, log_file
from nbgui.core.features import weights
from nbgui.core.features.networks import SMALL


def test_the_self_test_passes_without_a_screen_and_leaves_the_users_folder_alone(home):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    done = subprocess.run([sys.executable, "-m", "nbgui", "selftest"], env=bare, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith(f"nbgui {__version__}\n")
    for check in ("train, save and load a model", "through the child process", "open and close the window"):
        assert [line for line in done.stdout.splitlines() if line.startswith("ok") and check in line]
    assert not [path for path in home.rglob("*") if path.is_file() and "cache" not in path.parts]


def test_a_failed_check_is_named_and_logged_and_the_others_still_run(nbgui, monkeypatch):
    monkeypatch.setattr(self_test, "_train", lambda _: 1 / 0)
    monkeypatch.setattr(self_test, "_read_in_child", lambda _: False)
    monkeypatch.setattr(selftest_commands, "_open_window", lambda _: True)
    result = nbgui("selftest", "--json")
    assert result.status == 1
    assert [each["passed"] for each in result.json] == [False, True, False, True, True, True]
    assert result.json[0]["error"] == "ZeroDivisionError: division by zero"
    assert "ZeroDivisionError" in log_file().read_text()


def test_a_commands_unexpected_error_is_logged_but_a_refusal_is_not(nbgui, monkeypatch):
    assert nbgui("train", "absent.mat").status == 2 and not log_file().exists()
    monkeypatch.setattr(selftest_commands, "versions", lambda: {}["missing"])
    with pytest.raises(KeyError):
        nbgui("selftest")
    assert f"nbgui {__version__}" in (log := log_file().read_text()) and log.endswith("KeyError: 'missing'\n")


def test_the_log_drops_repeats_and_its_oldest_entries(monkeypatch):
    monkeypatch.setattr(installation, "_LOG_BYTES", 2000)
    for number in (1, 1, 2):
        log_error(ValueError(f"number {number}."))
    assert [log_file().read_text().count(f"number {number}.") for number in (1, 2)] == [1, 1]
    for number in range(3, 30):
        log_error(ValueError(f"number {number}."))
    assert len(log := log_file().read_text()) < 3000 and "number 29." in log and "number 1." not in log


def test_an_error_is_still_reported_when_the_log_cannot_be_written():
    log_file().mkdir()
    assert log_error(ValueError("lost")).endswith("ValueError: lost\n")


def test_the_packaged_program_does_not_advise_pip(monkeypatch):
    assert extra_needed("tiff", "imagecodecs") == "the extra nbgui[tiff]: pip install imagecodecs"
    monkeypatch.setattr(installation, "IS_PACKAGED", True)
    assert extra_needed("tiff", "imagecodecs") == "a part that this download of nbgui lacks (imagecodecs)"


def test_bundled_weights_are_used_unless_a_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "bundled", tmp_path.joinpath)
    own = weights.bundled_folder(SMALL) / SMALL.file_name
    assert weights.weights_file() != own
    own.parent.mkdir(parents=True)
    own.touch()
    assert weights.weights_file() == own
    assert weights.weights_file(str(tmp_path / "mine")) == tmp_path / "mine" / SMALL.file_name
