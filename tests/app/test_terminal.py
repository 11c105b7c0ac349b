"""The command line where its surroundings fail it, or differ from Linux's."""

import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from nbgui.cli import arguments, main
from nbgui.cli.terminal import print_table
from nbgui.core import NbguiError
from nbgui.core.base import atomic
from tests.pictures import write_picture

NBGUI = [sys.executable, "-m", "nbgui"]


class FailingStream(io.StringIO):
    def __init__(self, code):
        super().__init__()
        self.code = code

    def write(self, text):
        raise OSError(self.code, os.strerror(self.code))


def test_a_closed_pipe_ends_the_command_quietly_with_its_files_written(tmp_path):
    command = [*NBGUI, "train", "tennis", "--out", "t.nbmodel"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
    assert (tmp_path / "t.nbmodel").is_file()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has a device that is always full")
def test_a_full_disk_under_standard_output_is_a_refusal():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*NBGUI, "train", "tennis", "--json"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and "standard output" in result.stderr


@pytest.mark.parametrize(("code", "status"), [(errno.EINVAL, 0), (errno.EPIPE, 0), (errno.ENOSPC, 2)])
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch, code, status):
    monkeypatch.setattr(sys, "stdout", FailingStream(code))
    monkeypatch.setattr(sys, "stderr", FailingStream(code))
    assert main(["train", "tennis"]) == status


def test_a_program_without_a_console_does_its_work(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["train", "nowhere"]) == 2
    assert main(["train", "tennis", "--out", str(tmp_path / "t.nbmodel")]) == 0 and (tmp_path / "t.nbmodel").exists()


def test_a_western_console_gets_escapes_and_whole_json(monkeypatch):
    def printed(*flags):
        monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp437"))
        assert main(["train", "tennis", "--class-names", "否,是", *flags]) == 0
        return stream.buffer.getvalue().decode("cp437")

    assert r"\u5426" in printed() and json.loads(printed("--json"))["classes"] == ["否", "是"]


def test_columns_line_up_under_wide_letters(capsys):
    print_table([["class", "猫"], ["小狗", 7], ["e\u0301", 123]])
    assert capsys.readouterr().out.splitlines() == ["class   猫", "小狗     7", "e\u0301      123"]


def test_wildcards_are_expanded_where_the_shell_does_not(nbgui, model_file, tmp_path, monkeypatch):
    for name in ("b[1].png", "b[2].png", "c.png"):
        write_picture(tmp_path / name, "red")
    monkeypatch.setattr(arguments, "_SHELL_EXPANDS_WILDCARDS", False)
    result = nbgui("predict", model_file, "c.png", "b[?].png", "*.gif", "--json")
    assert [each["input"] for each in result.json] == ["c.png", "b[1].png", "b[2].png", "*.gif"]
    assert result.status == 1 and "error" in result.json[-1]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), MemoryError(), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    (path := tmp_path / "kept").write_bytes(b"old")
    with pytest.raises((NbguiError, type(failure))), atomic.atomic_write(path) as file:
        file.write(b"new")
        raise failure
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (100, b"old")])
def test_windows_replaces_a_file_once_it_is_closed(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "open in Excel").write_bytes(b"old")
    locked, replace, attempts = PermissionError(errno.EACCES, "Access is denied"), Path.replace, iter(range(100))
    locked.winerror = 5

    def replace_later(draft, target):
        if next(attempts) < refusals:
            raise locked
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_later)
    monkeypatch.setattr(atomic.time, "sleep", lambda _: None)
    try:
        with atomic.atomic_write(path) as file:
            file.write(b"new")
    except NbguiError as error:
        assert content == b"old" and "open in another program" in str(error)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == content


def test_everything_stays_english_in_a_chinese_locale(tmp_path):
    (tmp_path / "day.csv").write_text("Outlook,Wind\nFog,Strong\n")
    script = """
from nbgui.cli import main
main("train tennis --out t.nbmodel --report t.html".split())
main("train tennis --json".split())
main("predict t.nbmodel day.csv gone.png --csv out.csv".split())
main("predict t.nbmodel day.csv gone.png --json".split())
main("explain t.nbmodel day.csv".split())
main("train nowhere".split())
"""

    def outputs(language):
        names = dict.fromkeys(["NBGUI_LANGUAGE", "LANGUAGE"], language) | {"LANG": f"{language}.UTF-8"}
        environment = os.environ | names | {"PYTHONUTF8": "1"}
        result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
        return result.returncode, result.stdout, result.stderr, (tmp_path / "out.csv").read_bytes()

    status, printed, warned, table = outputs("zh_CN")
    assert (status, printed, warned, table) == outputs("en")
    assert status == 0 and b" correct " in printed and b"never seen" in warned and b"input,row,label," in table
    assert "Confusion" in (tmp_path / "t.html").read_text("utf-8").title()
